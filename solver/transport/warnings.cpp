#include "solver/transport/warnings.hpp"

#include <fmt/format.h>

namespace halocline {
namespace {

Warning unreachable_steadiness_warning(const Case& setup) {
  if (!setup.until_steady || setup.compute.precision != Precision::float32) return {};
  return "in single precision, round-off may keep the run from ever testing as steady; use double precision";
}

/// Whether a part is meant to let anything through.
bool is_active(const WallPart& part) {
  return part.kind == WallKind::value || part.transfer.constant() != 0 ||
         (part.kind != WallKind::transfer && part.datum.constant() != 0);
}

Warning idle_part_warning(const Wall& wall, const WallPart& part, const WallUse::OfPart& use) {
  if (use.faces == 0 && !part.moves() && !part.covers_whole_wall() && !wall.parts_move()) {
    return no_face_warning(wall.describe(part));
  }
  if (use.open_faces > 0 && use.open_strength < 0.01 * use.strength) {
    return fmt::format(
        "{}: all but {:.1g}% of its {} falls where the wall touches nothing that conducts, and is lost",
        wall.describe(part), 100 * use.open_strength / use.strength,
        part.kind == WallKind::transfer ? "transfer" : "flux");
  }
  if (use.faces == 0 || use.open_faces > 0 || !is_active(part) || wall.follows_flow) return {};
  return fmt::format(
      "{}: the wall touches nothing that conducts, so it does nothing: no {} passes {}", wall.describe(part),
      part.kind == WallKind::value ? "flow enters there, and nothing else" : "flux or transfer", wall.name());
}

/// `least_inflow` is the least volume in a unit of time that matters.
Warning inflow_warning(const Wall& wall, const WallPart& part, const WallUse::OfPart& use,
                       double least_inflow) {
  if (part.kind == WallKind::value || part.kind == WallKind::total_flux || use.inflow <= least_inflow)
    return {};
  return fmt::format(
      "{}: the flow enters here, but a {} gives it no value, so it brings in more of whatever the next cell "
      "holds; "
      "give a value, or a total_flux, which closes the wall if it is 0",
      wall.describe(part), part.kind == WallKind::flux ? "flux" : "transfer");
}

/// For each wall, the first part that does nothing, and the first that lets a flow in without a value.
std::vector<Warning> wall_warnings(const Case& setup, const MediumStatistics& medium, const WallUse& uses,
                                   double end) {
  // An inflow counts if it renews a thousandth of the domain during the run, and is more than round-off.
  const double volume = setup.grid.volume();
  std::vector<Warning> warnings;
  std::size_t number = 0;
  for (const Wall* boundary : setup.physics.boundaries()) {
    const Wall& wall = *boundary;
    const double least_inflow =
        volume * std::max(1e-3 / end, 1e-9 * medium.speed.magnitude() / setup.grid.size[wall.axis]);
    Warning idle;
    Warning inflow;
    for (const WallPart& part : wall.parts) {
      const WallUse::OfPart use = uses.of_part(number++);
      if (!idle && WallUse::covers(&wall)) idle = idle_part_warning(wall, part, use);
      if (!inflow) inflow = inflow_warning(wall, part, use, least_inflow);
    }
    warnings.insert(warnings.end(), {idle, inflow});
  }
  return warnings;
}

/// Where nothing conducts at all, k = 0 is not meant to mark a body.
std::vector<Warning> inert_cell_warnings(const Case& setup, const MediumStatistics& medium) {
  const std::string_view source = setup.physics.materials.empty() ? "physics.source" : "a source or a power";
  std::vector<Warning> warnings;
  if (medium.heated_without_capacity.count > 0) {
    warnings.emplace_back(fmt::format("{}: it is lost in {} without heat capacity; make it 0 there", source,
                                      describe(medium.heated_without_capacity, setup.grid)));
  }
  if (medium.conductivity.empty()) return warnings;
  if (medium.heated_without_conduction.count > 0) {
    warnings.emplace_back(
        fmt::format("{}: it acts on {} with a conductivity of 0, which are therefore not inert "
                    "and cannot pass it on; make it 0 there",
                    source, describe(medium.heated_without_conduction, setup.grid)));
  }
  if (medium.crossed_without_conduction.count > 0) {
    warnings.emplace_back(
        fmt::format("physics.{}: the flow goes through {} with a conductivity of 0, which are therefore not "
                    "inert; to make a body of "
                    "them, give a flow that goes around them",
                    setup.physics.stream_function ? "stream_function" : "velocity",
                    describe(medium.crossed_without_conduction, setup.grid)));
  }
  return warnings;
}

Warning divergence_warning(const Case& setup, const MediumStatistics& medium) {
  if (!medium.diverges_clearly(setup.grid)) return {};
  return fmt::format(
      "the velocity{} is not divergence-free: its divergence reaches {:.3g}. The amount is conserved, but "
      "piles up or thins out where the flow converges or spreads{}",
      setup.physics.constant(Property::heat_capacity) ? "" : " times the heat capacity", medium.divergence,
      setup.grid.dimensions == 2 && !setup.physics.stream_function
          ? "; a stream_function gives a flow without divergence"
          : "");
}

}  // namespace

std::vector<std::string> given_warnings(const std::vector<Warning>& warnings) {
  std::vector<std::string> given;
  for (const Warning& warning : warnings) {
    if (warning) given.push_back(*warning);
  }
  return given;
}

Warning coarse_decay_warning(const Case& setup, const MediumStatistics& medium, double dt) {
  const double share = dt * medium.decay.magnitude();
  if (setup.dt || setup.until_steady || share < 0.1) return {};
  return fmt::format(
      "the automatic step is stable but coarse: decay changes u by {:.0f}% in each; give a smaller dt, or "
      "use scheme: rkl2",
      100 * share);
}

Warning long_step_warning(double error, double time) {
  return fmt::format(
      "time.dt: the step is far too long: the field at t = {:g} may be off by {:.0f}% of its range. Long "
      "steps are stable, "
      "but follow sharp features poorly; give a shorter dt, or dt: auto",
      time, 100 * error);
}

std::string unsteady_end_warning(const MediumStatistics& medium) {
  if (medium.decay.lowest < 0)
    return "the run reached its end before it was steady; where decay is negative it may grow without limit";
  return fmt::format(
      "the run reached its end before it was steady; {}",
      medium.only_gains()
          ? "no wall holds a value or transfers, so it never will be unless its sources and fluxes cancel"
          : "raise the end and --resume");
}

std::string unconfirmed_stop_warning() {
  return "time.until_steady: there is no memory for the solve that confirms the stop, so the run may stop "
         "early where paths wind or sources are weak; use more GPUs or nodes";
}

std::string frozen_warning(double shortfall) {
  return fmt::format(
      "time.until_steady: rounding stopped the steps with {:.2g} of the range still to come; subtract a "
      "constant offset from the field, or use longer implicit steps",
      shortfall);
}

Warning sampled_wall_warning(std::optional<double> time) {
  if (!time) return {};
  return fmt::format(
      "boundaries: from t = {:g}, a wall's data may switch at any instant, as when a condition depends on "
      "noise or on round-off. They were sampled, so a short pulse may have been missed",
      *time);
}

std::vector<std::string> physics_warnings(const Case& setup, const MediumStatistics& medium,
                                          const WallUse& walls, double end) {
  std::vector<Warning> all{unreachable_steadiness_warning(setup), divergence_warning(setup, medium)};

  std::ranges::copy(wall_warnings(setup, medium, walls, end), std::back_inserter(all));
  std::ranges::copy(inert_cell_warnings(setup, medium), std::back_inserter(all));
  return given_warnings(all);
}

void save_step_warning(const Warning& warning, Attributes& saved) {
  if (warning) saved.entries.push_back({"step_warning", *warning});
}

Warning saved_step_warning(const Attributes& saved) {
  return saved.has("step_warning") ? Warning(saved.get<std::string>("step_warning")) : std::nullopt;
}

std::string no_face_warning(const std::string& part) {
  return part +
         ": this part applies to no face: its 'where' holds at the centre of none that the earlier parts "
         "leave; check it, or use more cells";
}

}  // namespace halocline
