#include "solver/starting_point.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/dataset_reader.hpp"
#include "io/run_folder.hpp"
#include "io/summary_file.hpp"
#include "solver/initial_field.hpp"
#include "solver/same_problem.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

class Resumption {
 public:
  Resumption(const Communicator& communicator, const Case& setup, const Plan& plan, DistributedField& field,
             const StartingPoint& fresh, Console& console)
      : communicator_(communicator),
        setup_(setup),
        plan_(plan),
        field_(field),
        fresh_(fresh),
        console_(console),
        folder_(setup.output.directory),
        summary_(communicator.together([&] { return read_past_summary(folder_.summary()); })) {}

  StartingPoint find_start() {
    communicator_.on_root([&] { check_against_folder(); });
    if (summary_ && summary_->done && plan_.schedule.finished(summary_->clock)) {
      return {.clock = summary_->clock, .state = {}, .already_done = true};
    }
    communicator_.on_root([&] { list_candidates(); });
    const StartingPoint start = load_newest();
    communicator_.on_root([&] {
      for (const fs::path& file : damaged_) fs::rename(file, file.string() + ".damaged");
    });
    return start;
  }

 private:
  void check_against_folder() const {
    if (fs::exists(folder_.case_file())) {
      EarlierRun earlier{.case_text = read_file(folder_.case_file()), .dt = {}, .initial_checksum = {}};
      if (summary_) earlier.initial_checksum = summary_->initial_checksum;
      require_same_problem(setup_, fresh_.state.initial_checksum, earlier);
    }
    if (summary_ && summary_->done) require_end_not_passed(summary_->clock);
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
    return field_replaced ? start_afresh(communicator_, setup_, plan_, field_) : fresh_;
  }

  SnapshotHeader read_matching_header(const fs::path& file) const {
    SnapshotHeader header = read_snapshot_header(file);
    const RestartState& state = header.restart.value();
    require_same_problem(
        setup_, fresh_.state.initial_checksum,
        {.case_text = header.case_text, .dt = state.dt, .initial_checksum = state.initial_checksum});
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

StartingPoint start_afresh(const Communicator& communicator, const Case& setup, const Plan& plan,
                           DistributedField& field) {
  const InitialField initial = communicator.together([&] { return InitialField(setup); });
  field.fill([&](const FieldView& slab) { initial.fill(slab); });
  StartingPoint start;
  start.state.dt = plan.schedule.dt();
  start.state.initial_checksum = field.survey().checksum();
  return start;
}

StartingPoint resume(const Communicator& communicator, const Case& setup, const Plan& plan,
                     DistributedField& field, const StartingPoint& fresh, Console& console) {
  return Resumption(communicator, setup, plan, field, fresh, console).find_start();
}

}  // namespace halocline
