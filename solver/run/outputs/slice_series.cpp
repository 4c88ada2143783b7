#include "solver/run/outputs/slice_series.hpp"

#include <fmt/format.h>

#include "io/case/case_request.hpp"
#include "solver/run/from_root.hpp"

namespace halocline {

SliceSeries::SliceSeries(const RunSettings& setup, const Slice& slice, const ModelFields& fields,
                         const StartingPoint& start, Console& console)
    : slice_(slice),
      fields_(fields),
      cutter_(fields.subdomain(), fields.model(), slice),
      names_(RunFolder(setup.output.directory).slice_names(slice)) {
  const Attributes& saved = start.state.model;
  written_ = from_root(fields.subdomain().communicator(), [&] {
    const SnapshotEntries found = find_files(RunFolder(setup.output.directory), console);
    const OutputCount count = saved.has(count_attribute()) ? OutputCount{saved.get<Index>(count_attribute()),
                                                                         saved.get<Index>(step_attribute())}
                                                           : count_among(found, start);
    files_.emplace(names_, cutter_.grid(), found, SnapshotSet::Start{start.clock.step, count.count},
                   RepeatRule::same_bits, console);
    return count;
  });
}

/// For a slice that the run left out for a while. Its series goes on, unless it lay elsewhere then.
OutputCount SliceSeries::count_among(const SnapshotEntries& found, const StartingPoint& start) const {
  OutputCount count;
  for (const auto& [number, entry] : found) {
    if (start.state.outputs.count > 0 && entry.clock.step <= start.clock.step)
      count = {number + 1, entry.clock.step};
  }
  if (count.count == 0) return count;
  const std::optional<OutputSettings> earlier =
      read_output_settings(header_from(read_snapshot_attributes(names_.file(count.count - 1))).case_text);
  const auto is_same = [&](const Slice& other) {
    return other.name == slice_.name && other.lies_in_plane_of(slice_);
  };
  return earlier && std::ranges::any_of(earlier->slices, is_same) ? count : OutputCount{};
}

void SliceSeries::add(SnapshotHeader header, FileWriter& writer) {
  const Communicator& communicator = fields_.subdomain().communicator();
  written_.note(header.clock.step);
  const Index number = written_.count - 1;
  const FieldDescriptions& shown = fields_.contents().shown;
  if (from_root(communicator, [&] { return files_.value().has_file_with(number, shown); })) return;

  std::vector<HostField> values;
  values.reserve(shown.size());
  std::vector<FieldToWrite> listed;
  for (const FieldDescription& field : shown)
    listed.push_back(
        cutter_.columns().to_write(field, values.emplace_back(cutter_.cut(field, fields_.view_of(field)))));
  header.further.entries = {{"normal", std::string{axis_names[slice_.axis]}}};
  const SnapshotEntry entry{header.clock, header.checksum, false, shown};
  communicator.on_root([&] { files_.value().make_room(number, entry); });
  writer.write_from_host(names_.file(number), header, cutter_.grid(), listed);
  communicator.on_root([&] { files_.value().add(number, entry); });
}

Attributes SliceSeries::save() const {
  if (!written_.last_step) return {};
  return {{{count_attribute(), written_.count}, {step_attribute(), *written_.last_step}}};
}

SnapshotEntries SliceSeries::find_files(const RunFolder& folder, Console& console) const {
  SnapshotEntries found;
  for (const auto& numbered : folder.slices(slice_)) {
    const std::filesystem::path& file = numbered.second;
    const std::optional<std::string> damage = find_damage(file, [&]() -> std::optional<ReadFault> {
      try {
        const SnapshotHeader header = header_from(read_snapshot_attributes(file));
        found[numbered.first] = {header.clock, header.checksum, false,
                                 fields_in_file(file, fields_.contents().shown)};
        return {};
      } catch (const Error& error) {
        return ReadFault::of(error);
      }
    });
    if (!damage) continue;
    console.warn(fmt::format("passing over '{}', which is damaged: {}", file.string(), *damage));
    set_aside(file, damaged_suffix);
  }
  return found;
}

}  // namespace halocline
