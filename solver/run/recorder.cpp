#include "solver/run/recorder.hpp"

#include "io/files.hpp"
#include "solver/run/from_root.hpp"

namespace halocline {

Recorder::Recorder(Subdomain& subdomain, const Placement& placement, const Problem& problem,
                   const ModelFields& fields, const StartingPoint& start, EarlierOutputs earlier,
                   Console& console)
    : communicator_(subdomain.communicator()),
      setup_(problem.settings()),
      fields_(fields),
      folder_(setup_.output.directory),
      written_(start.state.outputs),
      writer_(subdomain, placement, setup_.output.snapshots ? problem.fields() : state_fields(problem),
              console) {
  communicator_.on_root([&] {
    folder_.remove_unfinished_files();
    write_whole_file(folder_.case_file(), setup_.text);
    snapshots_.emplace(setup_, earlier.snapshots, start.clock.step, written_.count, earlier.repeat_rule,
                       console);
    history_.emplace(folder_, problem.history_columns(), std::move(earlier.history), earlier.repeat_rule,
                     console);
  });
}

void Recorder::add_row(const Clock& clock, const std::vector<double>& values) {
  communicator_.on_root([&] {
    if (!history_.value().has_row(clock.step)) history_.value().append(clock, values);
  });
}

void Recorder::add_snapshot(const Clock& clock, const StateStatistics& state,
                            const std::optional<RestartState>& restart) {
  const bool is_repeated = written_.last_step == clock.step;
  if (is_repeated && !restart) return;
  if (!is_repeated) written_ = {.count = written_.count + 1, .last_step = clock.step};
  const Index number = written_.count - 1;
  const SnapshotHeader header = header_of(clock, state, restart);
  if (restart) seal_history(header);
  if (!setup_.output.snapshots) return;
  writer_.finish();
  if (restart) communicator_.on_root([&] { snapshots_.value().flush(); });
  // A snapshot that has become the run's last is written again, to give it a restart state.
  if (is_repeated && from_root(communicator_, [&] { return snapshots_.value().has_restart_state(number); }))
    return;

  const SnapshotEntry entry{clock, header.checksum, restart.has_value(), fields_.descriptions()};
  communicator_.on_root([&] { snapshots_.value().make_room(number, entry); });
  writer_.write({.path = folder_.snapshot(number),
                 .header = header,
                 .after = [this, number, entry] { snapshots_.value().add(number, entry); }},
                fields_.for_snapshot(state, restart.has_value()),
                restart ? AfterFile::run_stops : AfterFile::run_goes_on);
}

void Recorder::checkpoint(const Clock& clock, const StateStatistics& state, const RestartState& restart,
                          AfterFile after) {
  const SnapshotHeader header = header_of(clock, state, restart);
  seal_history(header);
  writer_.write({.path = folder_.checkpoint(clock.step),
                 .header = header,
                 .before = [this] { snapshots_.value().flush(); },
                 .after = [this] { remove_old_checkpoints(); }},
                fields_.for_checkpoint(state), after);
}

void Recorder::salvage() {
  try {
    writer_.finish();
  } catch (const SharedError&) {
    return;  // The first failure is the one to report.
  }
}

void Recorder::close(StopReason reason) {
  writer_.finish();
  communicator_.on_root([&] {
    snapshots_.value().flush();
    history_.value().close();
    if (!is_done(reason)) return;
    snapshots_.value().finish();
    history_.value().finish();
  });
}

void Recorder::seal_history(const SnapshotHeader& header) {
  communicator_.on_root([&] { history_.value().seal({header.clock.step, header.checksum}); });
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
