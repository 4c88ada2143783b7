#include "solver/run/starting_point.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/files.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/summary_file.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

class Resumption {
 public:
  Resumption(const Communicator& communicator, const Plan& plan, Model& model, const ModelFields& fields,
             const StartingPoint& fresh, Console& console)
      : communicator_(communicator),
        setup_(plan.settings()),
        plan_(plan),
        model_(model),
        fields_(fields),
        fresh_(fresh),
        console_(console),
        folder_(setup_.output.directory),
        summary_(communicator_.together([&] { return read_past_summary(folder_.summary()); })) {}

  std::optional<StartingPoint> find_start() {
    communicator_.on_root([&] { check_against_folder(); });
    if (communicator_.together([&] { return is_done_already(); })) return {};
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
      EarlierRun earlier{.case_text = read_file(folder_.case_file())};
      if (summary_) earlier.inputs = summary_->inputs;
      plan_.require_same_problem(earlier, fresh_.state.inputs);
    }
    if (summary_ && summary_->done) require_end_not_passed(summary_->clock);
  }

  bool is_done_already() const {
    if (!summary_ || !summary_->done) return false;
    if (plan_.schedule().finished(summary_->clock)) return true;
    return summary_->steady && fs::exists(folder_.case_file()) &&
           plan_.accepts_steady_state(read_file(folder_.case_file()));
  }

  void require_end_not_passed(const Clock& clock) const {
    if (!plan_.schedule().overshot(clock)) return;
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
    // This read throws if permission is lacking. Such a file is not damaged, and must not be skipped.
    read_file(file, 1);
    try {
      const SnapshotHeader header = read_snapshot_header(file);
      if (header.restart) candidates_.emplace(header.clock.step, file);
    } catch (const InputError&) {
      throw;
    } catch (const Error& error) {
      pass_over(file, error.what());
    }
  }

  /// The newest file not yet tried.
  std::optional<fs::path> next_candidate() {
    if (!communicator_.any(!candidates_.empty())) return {};
    return communicator_.broadcast(
        communicator_.is_root() ? candidates_.extract(std::prev(candidates_.end())).mapped().string() : "");
  }

  StartingPoint load_newest() {
    bool state_replaced = false;
    while (const std::optional<fs::path> candidate = next_candidate()) {
      const fs::path& file = *candidate;
      const SnapshotHeader header = communicator_.together([&] { return read_matching_header(file); });
      state_replaced = true;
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
    return state_replaced ? start_afresh(plan_, model_, fields_) : fresh_;
  }

  SnapshotHeader read_matching_header(const fs::path& file) const {
    SnapshotHeader header = read_snapshot_header(file);
    const RestartState& state = header.restart.value();
    plan_.require_same_problem({header.case_text, state.planned_dt, state.inputs}, fresh_.state.inputs);
    require_end_not_passed(header.clock);
    return header;
  }

  bool load(const fs::path& file, const SnapshotHeader& header) {
    const std::optional<std::string> damage = try_to_load(file, header);
    if (damage) pass_over(file, *damage);
    return !damage;
  }

  /// Gives the model a file's state, or says how the file is damaged.
  std::optional<std::string> try_to_load(const fs::path& file, const SnapshotHeader& header) {
    if (!fields_.read_state(file)) return "its field cannot be read";
    if (checksum_of(fields_.statistics()) != header.checksum) return "its field does not match its checksum";
    try {
      communicator_.together([&] { model_.restore(header.restart.value().model); });
      return {};
    } catch (const SharedError& error) {
      return error.what();
    }
  }

  const Communicator& communicator_;
  const RunSettings& setup_;
  const Plan& plan_;
  Model& model_;
  const ModelFields& fields_;
  const StartingPoint& fresh_;
  Console& console_;
  RunFolder folder_;
  std::optional<PastSummary> summary_;
  std::multimap<Index, fs::path> candidates_;  ///< By step, on the root.
  std::vector<fs::path> damaged_;
};

}  // namespace

StartingPoint start_afresh(const Plan& plan, Model& model, const ModelFields& fields) {
  model.initialise();
  StartingPoint start;
  start.state.planned_dt = plan.schedule().dt();
  start.state.next_dt =
      plan.problem().step_renewal_period() ? model.renew_step(start.clock) : plan.schedule().dt();
  start.state.inputs = {.initial = checksum_of(fields.statistics()), .files = plan.file_checksums()};
  return start;
}

std::optional<StartingPoint> resume(const Communicator& communicator, const Plan& plan, Model& model,
                                    const ModelFields& fields, const StartingPoint& fresh, Console& console) {
  return Resumption(communicator, plan, model, fields, fresh, console).find_start();
}

}  // namespace halocline
