#include "solver/run/model_fields.hpp"

#include <functional>

#include "io/files.hpp"
#include "io/input/dataset_reader.hpp"

namespace halocline {

std::vector<FieldDescription> state_fields(const Problem& problem) {
  std::vector<FieldDescription> fields = problem.fields();
  std::erase_if(fields, std::not_fn(&FieldDescription::is_of_state));
  return fields;
}

std::vector<FieldDescription> fields_for_readers(const Problem& problem) {
  std::vector<FieldDescription> fields = problem.fields();
  std::erase_if(fields, std::not_fn(&FieldDescription::is_for_readers));
  return fields;
}

bool all_finite(const StateStatistics& state) { return std::ranges::all_of(state, &FieldStatistics::finite); }

std::uint64_t checksum_of(const StateStatistics& state) {
  std::vector<std::uint64_t> checksums(state.size());
  std::ranges::transform(state, checksums.begin(), &FieldStatistics::checksum);
  return combine_checksums(checksums);
}

StateStatistics ModelFields::statistics() const {
  StateStatistics state;
  for (const FieldDescription& field : state_) state.push_back(subdomain_.statistics(view_of(field)));
  return state;
}

std::optional<ReadFault> ModelFields::read_state(const std::filesystem::path& path,
                                                 std::uint64_t checksum) const {
  std::optional<ReadFault> fault;
  for (const FieldDescription& field : state_) {
    std::optional<DatasetReader> reader;
    subdomain_.fill(view_of(field), [&](const FieldView& slab) {
      if (fault) return;
      // Only a failure to read is the file's fault. A failure of the back end must end the run.
      try {
        if (!reader) {
          read_file(path, 1);  // This rank's node may not see the file, which is no damage.
          reader.emplace(DatasetReference{path, field.dataset()}, subdomain_.grid(), field.location);
        }
        reader->read(slab);
        if (field.has_voids) cpu::turn_nan_into_voids(slab);
      } catch (const Error& error) {
        fault = ReadFault::of(error);
      }
    });
  }
  const Communicator& ranks = subdomain_.communicator();
  const auto first =
      static_cast<int>(ranks.min(fault && fault->is_system_error ? ranks.rank() : ranks.size()));
  if (first < ranks.size())
    return ReadFault{.is_system_error = true, .cause = ranks.broadcast(fault ? fault->cause : "", first)};
  if (ranks.any(fault.has_value())) return ReadFault{.cause = "its field cannot be read"};
  if (checksum_of(statistics()) != checksum)
    return ReadFault{.cause = "its field does not match its checksum"};
  return {};
}

FieldView ModelFields::view_of(const FieldDescription& field) const {
  const FieldView view = model_.field(field.name);
  if (view.location != field.location || view.precision != subdomain_.precision())
    throw std::logic_error("the field '" + field.name + "' is not as its problem describes it");
  return view;
}

std::vector<FieldToWrite> ModelFields::for_snapshot(const StateStatistics& state,
                                                    bool is_restart_point) const {
  std::vector<FieldToWrite> fields = to_write(all_, state);
  if (!is_restart_point)
    std::erase_if(fields, [](const FieldToWrite& field) { return !field.description.is_for_readers(); });
  return fields;
}

std::vector<FieldToWrite> ModelFields::to_write(const std::vector<FieldDescription>& fields,
                                                const StateStatistics& state) const {
  std::vector<FieldToWrite> listed;
  auto known = state.begin();
  for (const FieldDescription& field : fields) {
    const FieldView view = view_of(field);
    const FieldStatistics statistics = field.is_of_state() ? *known++ : subdomain_.statistics(view);
    listed.push_back({field, view, subdomain_.owned(field.location), statistics.checksum()});
  }
  return listed;
}

}  // namespace halocline
