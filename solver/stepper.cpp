#include "solver/stepper.hpp"

#include "kernels/gpu.hpp"

namespace halocline {
namespace {

Box stored_box(const HaloLayout& layout, const ComputeSettings& settings, int rank) {
  return layout.decomposition().owned(rank).grown(layout.margin(Stepper::depth_limit(layout, settings)));
}

}  // namespace

Stepper::Stepper(Backend& backend, const Communicator& communicator, const HaloLayout& layout,
                 const ComputeSettings& settings)
    : backend_(backend),
      owned_(layout.decomposition().owned(communicator.rank())),
      current_(communicator.together([&] {
        return Field(backend, stored_box(layout, settings, communicator.rank()), settings.precision);
      })),
      next_(communicator.together([&] { return Field(backend, field().box, settings.precision); })),
      depth_(choose_depth(communicator, depth_limit(layout, settings), !settings.fused_steps)),
      exchange_(backend, communicator, layout.links(communicator.rank(), depth_), settings.precision,
                settings.halo_route),
      interior_(settings.overlap ? choose_interior(layout) : Box{}),
      rim_(subtract(owned_, interior_)) {}

int Stepper::depth_limit(const HaloLayout& layout, const ComputeSettings& settings) {
  return layout.fitting_depth(std::min(settings.fused_steps.value_or(max_fused_steps), max_fused_steps));
}

double Stepper::device_bytes(const HaloLayout& layout, const ComputeSettings& settings, int rank) {
  return 2 * (Field::bytes(stored_box(layout, settings, rank), settings.precision) +
              HaloExchange::bytes(layout.links(rank, depth_limit(layout, settings)), settings.precision));
}

void Stepper::advance(Index steps, const DiffusionNumbers& numbers) {
  const ProfilerRange range("advance");
  for (; steps > 0; steps -= depth_) {
    rehearse(static_cast<int>(std::min<Index>(steps, depth_)), numbers);
    std::swap(current_, next_);
  }
}

void Stepper::rehearse(int steps, const DiffusionNumbers& numbers, const PassParts& parts) {
  const bool exchanges = parts.exchange && !exchange_.empty();
  if (exchanges) exchange_.begin(field());
  if (parts.interior && !interior_.empty()) backend_.advance(pass_over({&interior_, 1}, steps, numbers));
  if (exchanges) exchange_.finish(field());
  if (parts.rim && !rim_.empty()) backend_.advance(pass_over(rim_, steps, numbers));
}

/// Where ranks disagree the deeper wins, since it also needs fewer exchanges.
int Stepper::choose_depth(const Communicator& communicator, int limit, bool automatic) {
  if (!automatic) return limit;
  const int own = communicator.together([&] {
    return backend_.fastest_depth(pass_over({&owned_, 1}, limit, {}));
  });
  return static_cast<int>(communicator.max(own));
}

Box Stepper::choose_interior(const HaloLayout& layout) const {
  Index3 margin = layout.margin(backend_.rim_width(depth_));
  for (int axis = 0; axis < axis_count; ++axis) {
    // A small block keeps an interior to hide the exchange behind.
    if (margin[axis] > 0)
      margin[axis] = std::max<Index>(std::min(margin[axis], owned_.extent(axis) / 4), depth_);
  }
  return owned_.shrunk(margin);
}

Pass Stepper::pass_over(std::span<const Box> regions, int steps, const DiffusionNumbers& numbers) const {
  return {.source = current_.view(),
          .target = next_.view(),
          .regions = regions,
          .steps = steps,
          .numbers = numbers};
}

}  // namespace halocline
