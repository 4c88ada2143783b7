#include "solver/recorder.hpp"

#include "core/stopwatch.hpp"
#include "kernels/gpu.hpp"
#include "solver/balance.hpp"
#include "solver/probes.hpp"

namespace halocline {

Recorder::Recorder(Block& block, const Clock& clock, RestartState state)
    : block_(block),
      communicator_(block.communicator),
      setup_(block.setup),
      folder_(setup_.output.directory),
      state_(std::move(state)),
      series_(folder_.series(), setup_.grid, setup_.compute.precision) {
  state_.timings.reset();
  communicator_.on_root([&] {
    folder_.remove_unfinished_files();
    std::filesystem::remove(folder_.summary());
    write_whole_file(folder_.case_file(), setup_.text);
    rewind_snapshots();
    std::vector<std::string> columns = balance_columns(setup_);
    for (const Probe& probe : setup_.output.probes) columns.push_back(probe.name);
    history_.emplace(folder_.history(), setup_.exact.has_value(), columns,
                     state_.outputs > 0 ? std::optional(clock.step) : std::nullopt);
  });
}

void Recorder::add_row(const Clock& clock, const Survey& survey) {
  const ProfilerRange range("history");
  HistoryRow row{.clock = clock,
                 .min = survey.min(),
                 .max = survey.max(),
                 .mean = block_.field.mean(survey),
                 .errors = errors(clock),
                 .further = measure_balance(block_, clock.time)};
  std::ranges::copy(read_probes(block_, clock.time), std::back_inserter(row.further));
  communicator_.on_root([&] {
    if (!history_.value().has_row(clock.step)) history_.value().append(row);
  });
  last_row_ = row;
}

void Recorder::add_snapshot(const Clock& clock, const Survey& survey, const std::optional<Course>& course) {
  if (state_.last_output_step == clock.step) return;
  const std::filesystem::path path = folder_.snapshot(state_.outputs++);
  state_.last_output_step = clock.step;
  if (!setup_.output.snapshots) return;

  SnapshotHeader header{
      .clock = clock, .checksum = survey.checksum(), .case_text = setup_.text, .restart = {}};
  if (course) {
    flush();
    header.restart.emplace(state_).course = *course;
  }
  write_field(path, header);
  communicator_.on_root([&] {
    series_.add(path, clock.time);
    series_.write_if_grown();
  });
}

void Recorder::checkpoint(const Clock& clock, const Survey& survey, const Course& course,
                          const Timings& timings) {
  flush();
  RestartState state = state_;
  state.course = course;
  state.timings = timings;
  write_field(folder_.checkpoint(clock.step),
              {.clock = clock, .checksum = survey.checksum(), .case_text = setup_.text, .restart = state});
  communicator_.on_root([&] { remove_old_checkpoints(); });
}

std::optional<ErrorNorms> Recorder::errors(const Clock& clock) {
  if (!setup_.exact) return {};
  if (last_row_ && last_row_->clock == clock) return last_row_->errors;
  return block_.field.errors_against(*setup_.exact, clock.time);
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
  block_.field.write(path, header);
  longest_write_ = std::max(longest_write_, stopwatch.seconds());
}

void Recorder::remove_old_checkpoints() const {
  RunFolder::NumberedFiles checkpoints = folder_.checkpoints();
  for (; std::ssize(checkpoints) > setup_.checkpoint.keep; checkpoints.erase(checkpoints.begin())) {
    std::filesystem::remove(checkpoints.begin()->second);
  }
}

}  // namespace halocline
