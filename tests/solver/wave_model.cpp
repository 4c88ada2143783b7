// A whole model in one file, which shows that the run knows no physics. It links to solver/run alone, and
// test_wave_model.py runs it as a program.
//
// It is sound in a channel with open ends, with the pressure p at cell centres and the velocity vx on faces:
//
//     dvx/dt = -dp/dx + viscosity d2vx/dy2,    dp/dt = -dvx/dx,    p = 0 at both ends of x,    y periodic
//
// dt adapts to the largest |vx|. The arithmetic runs on the host, where a real model would have kernels.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "kernels/fields/field.hpp"
#include "mpi/entry_point.hpp"
#include "mpi/halo/exchange.hpp"
#include "solver/fields/field_pool.hpp"
#include "solver/run/check.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/run.hpp"
#include "solver/run/same_problem.hpp"
#include "solver/run/signals.hpp"

namespace halocline::test {
namespace {

constexpr double viscosity = 0.01;
constexpr double first_dt = 1e-3;
constexpr Index renewal_period = 7;
/// So that a step needs only one exchange, the new vx is also computed on the first face beyond the
/// block, from ghost values.
constexpr int halo_depth = 2;

/// From when on one of the model's methods finds the case's data invalid.
struct InvalidData {
  std::string method;
  double time = 0;
};

class WaveModel final : public Model {
 public:
  WaveModel(Subdomain& subdomain, const HaloOptions& options, double amplitude, InvalidData invalid)
      : subdomain_(subdomain),
        grid_(subdomain.grid()),
        amplitude_(amplitude),
        invalid_(std::move(invalid)),
        pool_(subdomain, subdomain.layout().stored(subdomain.communicator().rank(), halo_depth), 3),
        exchange_(subdomain.backend(), subdomain.communicator(),
                  subdomain.layout().links(subdomain.communicator().rank(), halo_depth),
                  subdomain.precision(), options, 2) {}

  FieldView field(const std::string& name) override {
    if (name == "p") return p_.view();
    if (name == "vx") return vx_.view();
    const HostField p = subdomain_.download(p_.view(), subdomain_.owned());
    set(energy_, [&](const Index3& cell) { return p[cell] * p[cell] / 2; });
    return energy_.view();
  }

  void initialise() override {
    set(p_,
        [&](const Index3& cell) { return amplitude_ * grid_.centre(0, cell[0]) * grid_.centre(1, cell[1]); });
    set(vx_, [&](const Index3& face) { return grid_.edge(0, face[0]) - grid_.centre(1, face[1]); });
    renewals_ = 0;
  }

  Attributes save() const override { return {{{"renewals", renewals_}}}; }
  void restore(const Attributes& saved) override { renewals_ = saved.get<Index>("renewals"); }

  StepsTaken advance(const Clock& from, const Schedule& schedule, Index most_steps) override {
    const StepBatch batch = schedule.next_batch(from, most_steps);
    check_data("advance", batch.arrival);
    for (Index step = 0; step < batch.steps; ++step) take_step(batch.dt);
    return {batch, batch.steps};
  }

  double renew_step(const Clock& /*now*/) override {
    ++renewals_;
    return grid_.spacing(0) / 4 / (1 + subdomain_.statistics(vx_.view()).magnitude());
  }

  Index steps_to_next_test(Index step) const override { return steps_to_multiple(step, 100); }

  std::optional<StopReason> reason_to_stop(const Clock& now, const StateStatistics& /*state*/) override {
    check_data("reason_to_stop", now);
    return {};
  }

  std::vector<double> diagnostics(const Clock& now, const StateStatistics& state) override {
    check_data("diagnostics", now);
    return {state[0].min(), state[0].max(), subdomain_.mean(p_.view(), state[0]),
            state[1].min(), state[1].max(), subdomain_.mean(vx_.view(), state[1])};
  }

  Findings conclude(const Clock& /*now*/, StopReason /*reason*/) override {
    return {.summary = {{{"wave.renewals", renewals_}}}};
  }

  HaloReport halo_report() const override { return exchange_.report(); }
  double seconds_waited_for_halos() override { return exchange_.seconds_waited(); }

 private:
  /// Only the last rank notices, as with a wall that only it touches.
  void check_data(std::string_view method, const Clock& clock) const {
    const Communicator& ranks = subdomain_.communicator();
    if (method != invalid_.method || clock.time < invalid_.time) return;
    ranks.together([&] {
      if (ranks.rank() == ranks.size() - 1) throw InputError("wave: the data are not valid any more");
    });
  }

  template <class Value>
  void set(const FieldPool::Loan& field, const Value& value) {
    subdomain_.fill(field.view(), [&](const FieldView& slab) {
      cpu::copy({HostField(slab.box, value).view(), slab, slab.box});
    });
  }

  void take_step(double dt) {
    const std::array fields{p_.view(), vx_.view()};
    exchange_.begin(fields);
    exchange_.finish();
    const HostField p = subdomain_.download(p_.view(), pool_.box());
    const HostField vx = subdomain_.download(vx_.view(), pool_.box());
    const double dx = grid_.spacing(0);
    const double dy = grid_.spacing(1);
    // Beyond an end, the pressure is minus that of the cell inside.
    const auto pressure = [&](const Index3& cell) {
      const Index inside = grid_.image(0, cell[0]);
      return inside == cell[0] ? p[cell] : -p[{inside, cell[1], 0}];
    };
    const auto new_vx = [&](const Index3& face) {
      const double curvature = vx[shifted(face, 1, -1)] - 2 * vx[face] + vx[shifted(face, 1, 1)];
      return vx[face] + dt * (viscosity * curvature / (dy * dy) -
                              (pressure(face) - pressure(shifted(face, 0, -1))) / dx);
    };
    set(vx_, new_vx);
    set(p_,
        [&](const Index3& cell) { return p[cell] - dt * (new_vx(shifted(cell, 0, 1)) - new_vx(cell)) / dx; });
  }

  Subdomain& subdomain_;
  Grid grid_;
  double amplitude_;
  InvalidData invalid_;
  FieldPool pool_;
  HaloExchange exchange_;
  FieldPool::Loan p_ = pool_.borrow();
  FieldPool::Loan vx_ = pool_.borrow(Location::x_face);
  FieldPool::Loan energy_ = pool_.borrow();
  Index renewals_ = 0;
};

class WavePlan final : public Plan {
 public:
  WavePlan(const Problem& problem, double amplitude, InvalidData invalid)
      : Plan(problem, first_dt), amplitude_(amplitude), invalid_(std::move(invalid)) {}

  std::string scheme_name() const override { return "forward-backward"; }
  std::string describe_time() const override { return "steps that follow the speed"; }

  void require_same_problem(const EarlierRun& earlier, const InputChecksums& /*inputs*/) const override {
    // The grid is fixed here. A model with a case file would parse the earlier text, and pass it to
    // require_same_settings before it compares its own keys.
    require_same(settings(), "the case", earlier.case_text, settings().text);
  }

  std::unique_ptr<Model> make_model(Subdomain& subdomain) const override {
    return std::make_unique<WaveModel>(subdomain, settings().compute.halo_options(), amplitude_, invalid_);
  }

 private:
  double amplitude_;
  InvalidData invalid_;
};

struct WaveProblem final : Problem {
  RunSettings setup;
  double amplitude = 1;
  bool with_energy = false;
  InvalidData invalid;

  const RunSettings& settings() const override { return setup; }

  std::vector<FieldDescription> fields() const override {
    std::vector<FieldDescription> all{{"p"}, {"vx", Location::x_face}};
    if (with_energy) all.insert(all.begin(), {"energy", Location::centre, FieldRole::derived});
    return all;
  }

  std::vector<std::string> history_columns() const override {
    return {"p.min", "p.max", "p.mean", "vx.min", "vx.max", "vx.mean"};
  }
  std::optional<Index> step_renewal_period() const override { return renewal_period; }
  LeastBlock least_block() const override { return {halo_depth, "a block two cells wide"}; }

  double device_bytes(const HaloLayout& layout, int rank) const override {
    return 3 * Field::bytes(layout.stored(rank, halo_depth), setup.compute.precision);
  }

  std::unique_ptr<Plan> plan() const override {
    return std::make_unique<WavePlan>(*this, amplitude, invalid);
  }
};

/// The command line stands in for a case file.
void add_options(CLI::App& app, WaveProblem& problem, RunOptions& options) {
  RunSettings& setup = problem.setup;
  app.add_option("folder", setup.output.directory)->required();
  app.add_option("--end", setup.end.time)->required();
  app.add_option("--every", setup.output.every.time);
  app.add_option("--checkpoint-steps", setup.checkpoint.every.steps);
  app.add_option("--keep", setup.checkpoint.keep);
  app.add_option("--blocks", setup.compute.decomposition);
  app.add_option("--amplitude", problem.amplitude);
  app.add_option("--invalid-in", problem.invalid.method);
  app.add_option("--invalid-from", problem.invalid.time);
  app.add_flag("--energy", problem.with_energy);
  app.add_flag("--check");
  app.add_flag_callback("--gpu", [&] { setup.compute.backend = BackendChoice::gpu; });
  app.add_flag_callback("--single", [&] { setup.compute.precision = Precision::float32; });
  app.add_flag_callback("--resume", [&] { options.existing = ExistingRun::resume; });
}

ExitCode run_wave(int argument_count, char** arguments) {
  WaveProblem problem;
  problem.setup.grid = {.cells = {23, 14, 1}, .size = {2, 1, 1}, .walled = {true, false, false}};
  problem.setup.compute.backend = BackendChoice::cpu;
  problem.setup.compute.loopback = true;  // So that y has ghost cells on one rank too.
  RunOptions options;
  CLI::App app;
  add_options(app, problem, options);
  app.parse(argument_count, arguments);
  problem.setup.file = "wave";
  problem.setup.text = fmt::format("amplitude: {}\nprecision: {}\n", problem.amplitude,
                                   name_of(problem.setup.compute.precision));

  if (app.count("--check") > 0) {
    check_problem(problem, 4);
    return ExitCode::done;
  }
  catch_stop_signals();
  return on_all_ranks([&](const Communicator& world) { return run_problem(problem, options, world); });
}

}  // namespace
}  // namespace halocline::test

int main(int argument_count, char** arguments) try {
  return static_cast<int>(halocline::test::run_wave(argument_count, arguments));
} catch (const std::exception& error) {
  return static_cast<int>(halocline::report_failure(error));
}
