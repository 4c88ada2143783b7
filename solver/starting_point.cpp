#include "solver/starting_point.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/dataset_reader.hpp"
#include "io/run_folder.hpp"
#include "io/summary_file.hpp"
#include "solver/same_problem.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

class Resumption {
 public:
  Resumption(Block& block, const Plan& plan, const StartingPoint& fresh, Console& console)
      : block_(block),
        communicator_(block.communicator),
        setup_(block.setup),
        plan_(plan),
        field_(block.field),
        fresh_(fresh),
        console_(console),
        folder_(setup_.output.directory),
        summary_(communicator_.together([&] { return read_past_summary(folder_.summary()); })) {}

  StartingPoint find_start() {
    communicator_.on_root([&] { check_against_folder(); });
    if (summary_ && summary_->done &&
        (plan_.schedule.finished(summary_->clock) ||
         communicator_.together([&] { return is_steady_enough(); }))) {
      return {.clock = summary_->clock, .state = {}, .already_done = true};
    }
    communicator_.on_root([&] { list_candidates(); });
    StartingPoint start = load_newest();
    communicator_.on_root([&] {
      for (const fs::path& file : damaged_) fs::rename(file, file.string() + ".damaged");
    });
    return start;
  }

 private:
  void check_against_folder() const {
    if (fs::exists(folder_.case_file())) {
      EarlierRun earlier{parse_earlier_case(setup_, read_file(folder_.case_file()))};
      if (summary_) earlier.initial_checksum = summary_->initial_checksum;
      if (summary_) earlier.input_checksums = summary_->input_checksums;
      require_same_problem(setup_, plan_.survey, fresh_.state, earlier);
    }
    if (summary_ && summary_->done) require_end_not_passed(summary_->clock);
  }

  /// Whether the run stopped at a steady state, under a test that has not changed for the stricter.
  bool is_steady_enough() const {
    if (!summary_->steady || !setup_.until_steady || !fs::exists(folder_.case_file())) return false;
    const Case before = parse_earlier_case(setup_, read_file(folder_.case_file()));
    const bool same_end = before.end.time == setup_.end.time && before.end.steps == setup_.end.steps;
    return before.until_steady <= setup_.until_steady && (same_end || !setup_.physics.walls_change());
  }

  void require_end_not_passed(const Clock& clock) const {
    if (!plan_.schedule.overshot(clock)) return;
    throw setup_.keys.error(setup_.end.time ? "time.end" : "time.steps",
                            fmt::format("the run in '{}' is already past this, at step {} and t = {}; raise "
                                        "it, or start anew with --overwrite or --output",
                                        folder_.path().string(), clock.step, clock.time));
  }

  void pass_over(const fs::path& file, std::string_view cause) {
    console_.warn(fmt::format("passing over '{}', which is damaged: {}", file.string(), cause));
    damaged_.push_back(file);
  }

  void list_candidates() {
    for (const RunFolder::NumberedFiles& files : {folder_.checkpoints(), folder_.snapshots()}) {
      for (const auto& entry : files) consider(entry.second);
    }
  }

  void consider(const fs::path& file) {
    read_file(file, 1);  // A file that may not be read is not damaged, and must not be passed over.
    try {
      const SnapshotHeader header = read_snapshot_header(file);
      if (header.restart) candidates_.emplace(header.clock.step, file);
    } catch (const InputError&) {
      throw;
    } catch (const Error& error) {
      pass_over(file, error.what());
    }
  }

  /// The newest file not yet tried, or an empty path.
  fs::path next_candidate() {
    const std::string name =
        candidates_.empty() ? "" : candidates_.extract(std::prev(candidates_.end())).mapped().string();
    return communicator_.broadcast(name);
  }

  StartingPoint load_newest() {
    bool field_replaced = false;
    for (fs::path file = next_candidate(); !file.empty(); file = next_candidate()) {
      const SnapshotHeader header = communicator_.together([&] { return read_matching_header(file); });
      field_replaced = true;
      if (!load(file, header)) continue;
      console_.say(fmt::format("Resuming from {} at step {}, t = {:g}.", file.filename().string(),
                               header.clock.step, header.clock.time));
      RestartState state = header.restart.value();
      if (!state.timings && summary_ && summary_->clock.step == header.clock.step)
        state.timings = summary_->timings;
      return {.clock = header.clock, .state = state};
    }
    if (communicator_.is_root() && !folder_.run_files().empty())
      console_.say("No checkpoint to resume from; starting at the beginning.");
    return field_replaced ? start_afresh(block_, plan_) : fresh_;
  }

  SnapshotHeader read_matching_header(const fs::path& file) const {
    SnapshotHeader header = read_snapshot_header(file);
    const RestartState& state = header.restart.value();
    require_same_problem(setup_, plan_.survey, fresh_.state,
                         {parse_earlier_case(setup_, header.case_text), state.dt, state.initial_checksum,
                          state.input_checksums});
    require_end_not_passed(header.clock);
    return header;
  }

  bool load(const fs::path& file, const SnapshotHeader& header) {
    // Only a failure to read speaks against the file; one of the back end must end the run.
    std::optional<DatasetReader> reader;
    bool readable = true;
    field_.fill([&](const FieldView& slab) {
      try {
        if (!reader) reader.emplace(DatasetReference{file, field_dataset}, setup_.grid);
        reader->read(slab);
      } catch (const Error&) {
        readable = false;
      }
    });
    readable = communicator_.max(readable ? 0 : 1) == 0;
    if (readable && field_.survey().checksum() == header.checksum) return true;
    pass_over(file, readable ? "its field does not match its checksum" : "its field cannot be read");
    return false;
  }

  Block& block_;
  const Communicator& communicator_;
  const Case& setup_;
  const Plan& plan_;
  DistributedField& field_;
  const StartingPoint& fresh_;
  Console& console_;
  RunFolder folder_;
  std::optional<PastSummary> summary_;
  std::multimap<Index, fs::path> candidates_;  ///< By step, on the root.
  std::vector<fs::path> damaged_;
};

}  // namespace

StartingPoint start_afresh(Block& block, const Plan& plan) {
  const Case& setup = block.setup;
  const FieldSampler initial =
      block.communicator.together([&] { return FieldSampler(setup, setup.initial); });
  block.field.fill([&](const FieldView& slab) { initial.fill(slab); });
  StartingPoint start;
  start.state.dt = start.state.course.next_dt = plan.schedule.dt();
  start.state.initial_checksum = block.field.survey().checksum();
  start.state.input_checksums = format_input_checksums(setup, plan.survey);
  return start;
}

StartingPoint resume(Block& block, const Plan& plan, const StartingPoint& fresh, Console& console) {
  return Resumption(block, plan, fresh, console).find_start();
}

}  // namespace halocline
