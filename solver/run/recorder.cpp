#include "solver/run/recorder.hpp"

#include "core/stopwatch.hpp"
#include "io/output/snapshot_layout.hpp"
namespace halocline {

Recorder::Recorder(const Communicator& communicator, const Problem& problem, const ModelFields& fields,
                   const Clock& clock, const OutputCount& written)
    : communicator_(communicator),
      setup_(problem.settings()),
      fields_(fields),
      folder_(setup_.output.directory),
      written_(written),
      series_(folder_.series(), setup_.grid, setup_.compute.precision) {
  communicator_.on_root([&] {
    folder_.remove_unfinished_files();
    std::filesystem::remove(folder_.summary());
    write_whole_file(folder_.case_file(), setup_.text);
    rewind_snapshots();
    const bool is_resumed = written_.count > 0;
    history_.emplace(folder_.history(), problem.history_columns(),
                     is_resumed ? std::optional(clock.step) : std::nullopt);
  });
}

void Recorder::add_row(const Clock& clock, const std::vector<double>& values) {
  communicator_.on_root([&] {
    if (!history_.value().has_row(clock.step)) history_.value().append(clock, values);
  });
}

void Recorder::add_snapshot(const Clock& clock, const StateStatistics& state,
                            const std::optional<RestartState>& restart) {
  if (written_.last_step == clock.step) return;
  const std::filesystem::path path = folder_.snapshot(written_.count++);
  written_.last_step = clock.step;
  if (!setup_.output.snapshots) return;
  if (restart) flush();
  const Stopwatch stopwatch;
  fields_.write_snapshot(path, header_of(clock, state, restart), state);
  note_write(stopwatch.seconds());
  communicator_.on_root([&] {
    series_.add(path, clock.time, fields_.descriptions());
    series_.write_if_grown();
  });
}

void Recorder::checkpoint(const Clock& clock, const StateStatistics& state, const RestartState& restart) {
  flush();
  const Stopwatch stopwatch;
  fields_.write_checkpoint(folder_.checkpoint(clock.step), header_of(clock, state, restart), state);
  note_write(stopwatch.seconds());
  communicator_.on_root([&] { remove_old_checkpoints(); });
}

void Recorder::flush() {
  communicator_.on_root([&] {
    history_.value().sync();
    series_.write_if_changed();
  });
}

/// Removes the snapshots that are later than the starting point. The XDMF index is rewritten first, since
/// ParaView aborts if a listed file is missing.
void Recorder::rewind_snapshots() {
  std::vector<std::filesystem::path> later;
  for (const auto& [number, path] : folder_.snapshots()) {
    if (number < written_.count) {
      // An earlier start may have written fewer derived fields.
      series_.add(path, read_snapshot_header(path).clock.time, fields_in_file(path, fields_.descriptions()));
    } else {
      later.push_back(path);
    }
  }
  series_.write();
  for (const std::filesystem::path& path : later) std::filesystem::remove(path);
}

SnapshotHeader Recorder::header_of(const Clock& clock, const StateStatistics& state,
                                   std::optional<RestartState> restart) const {
  if (restart) restart->outputs = written_;
  return {.clock = clock,
          .checksum = checksum_of(state),
          .case_text = setup_.text,
          .restart = std::move(restart)};
}

void Recorder::remove_old_checkpoints() const {
  RunFolder::NumberedFiles checkpoints = folder_.checkpoints();
  for (; std::ssize(checkpoints) > setup_.checkpoint.keep; checkpoints.erase(checkpoints.begin())) {
    std::filesystem::remove(checkpoints.begin()->second);
  }
}

}  // namespace halocline
