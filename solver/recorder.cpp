#include "solver/recorder.hpp"

#include "core/stopwatch.hpp"
#include "kernels/gpu.hpp"

namespace halocline {

Recorder::Recorder(const Communicator& communicator, const Case& setup, DistributedField& field,
                   const Clock& clock, const RestartState& state)
    : communicator_(communicator),
      setup_(setup),
      field_(field),
      folder_(setup.output.directory),
      state_(state),
      series_(folder_.series(), setup.grid, setup.compute.precision) {
  state_.timings.reset();
  communicator_.on_root([&] {
    folder_.remove_unfinished_files();
    std::filesystem::remove(folder_.summary());
    write_whole_file(folder_.case_file(), setup_.text);
    rewind_snapshots();
    history_.emplace(folder_.history(), setup_.exact.has_value(),
                     state_.outputs > 0 ? std::optional(clock.step) : std::nullopt);
  });
}

void Recorder::output(const Clock& clock, const Survey& survey, bool last) {
  const ProfilerRange range("output");
  const HistoryRow row{.clock = clock,
                       .min = survey.min(),
                       .max = survey.max(),
                       .mean = field_.mean(survey),
                       .errors = errors(clock)};
  communicator_.on_root([&] { history_.value().append(row); });
  last_row_ = row;
  const std::filesystem::path path = folder_.snapshot(state_.outputs++);
  state_.last_output_step = clock.step;
  if (!setup_.output.snapshots) return;

  if (last) flush();
  write_field(path, {.clock = clock,
                     .checksum = survey.checksum(),
                     .case_text = setup_.text,
                     .restart = last ? std::optional(state_) : std::nullopt});
  communicator_.on_root([&] {
    series_.add(path, clock.time);
    series_.write_if_grown();
  });
}

void Recorder::checkpoint(const Clock& clock, const Survey& survey, const Timings& timings) {
  flush();
  RestartState state = state_;
  state.timings = timings;
  write_field(folder_.checkpoint(clock.step),
              {.clock = clock, .checksum = survey.checksum(), .case_text = setup_.text, .restart = state});
  communicator_.on_root([&] { remove_old_checkpoints(); });
}

std::optional<ErrorNorms> Recorder::errors(const Clock& clock) {
  if (!setup_.exact) return {};
  if (last_row_ && last_row_->clock == clock) return last_row_->errors;
  return field_.errors_against(*setup_.exact, clock.time);
}

void Recorder::flush() {
  communicator_.on_root([&] {
    history_.value().sync();
    series_.write_if_changed();
  });
}

/// The series is rewritten first, since ParaView aborts on a listed file that is missing.
void Recorder::rewind_snapshots() {
  std::vector<std::filesystem::path> later;
  for (const auto& [number, path] : folder_.snapshots()) {
    if (number < state_.outputs) {
      series_.add(path, read_snapshot_header(path).clock.time);
    } else {
      later.push_back(path);
    }
  }
  series_.write();
  for (const std::filesystem::path& path : later) std::filesystem::remove(path);
}

void Recorder::write_field(const std::filesystem::path& path, const SnapshotHeader& header) {
  const Stopwatch stopwatch;
  field_.write(path, header);
  longest_write_ = std::max(longest_write_, stopwatch.seconds());
}

void Recorder::remove_old_checkpoints() const {
  RunFolder::NumberedFiles checkpoints = folder_.checkpoints();
  for (; std::ssize(checkpoints) > setup_.checkpoint.keep; checkpoints.erase(checkpoints.begin())) {
    std::filesystem::remove(checkpoints.begin()->second);
  }
}

}  // namespace halocline
