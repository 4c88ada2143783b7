#include "solver/transport/wall_tables.hpp"

namespace halocline {
namespace {

/// If no wall changes in time, one load could serve any number of steps. It is limited only because
/// Stage::wall_slot holds the step's number as an int.
constexpr Index most_steps_per_load = std::numeric_limits<int>::max() / 4;

}  // namespace

WallTables::WallTables(const Subdomain& subdomain, const Case& setup, const Medium& medium, const Box& stored,
                       Index slots)
    : backend_(subdomain.backend()),
      precision_(subdomain.precision()),
      steps_per_load_(setup.physics.walls_change() ? slots : most_steps_per_load) {
  const std::size_t bytes =
      with_real_type(precision_, []<class Real>(Real) { return sizeof(WallClosure<Real>); });
  for (const Wall& wall : setup.physics.walls) {
    // A wall that the block itself does not touch needs no table. The halo can reach it only with its
    // outermost ghost cells, and those are read but never advanced.
    if (WallPatch::layer_of(setup.grid, wall, subdomain.owned()).empty()) continue;
    const WallPatch& patch = patches_.emplace_back(setup, medium, wall, stored);
    const bool changes = wall.changes_in_time();
    tables_.push_back(backend_.allocate(bytes * patch.count() * (changes ? slots : 1), MemoryKind::device));
    views_[wall.axis][wall.side] = {
        .closures = tables_.back().get(),
        .strides = patch.strides(),
        .slot_stride = changes ? patch.count() : 0,
        .inside = static_cast<int>(patch.layer().lower[wall.axis] - stored.lower[wall.axis])};
    upload(patches_.size() - 1, 1, [](Index) { return TimeSpan{}; });
  }
}

void WallTables::load(Index count, const std::function<TimeSpan(Index)>& span_of) {
  for (std::size_t number = 0; number < patches_.size(); ++number) {
    if (patches_[number].wall().changes_in_time()) upload(number, count, span_of);
  }
}

void WallTables::load(const TimeSpan& span) {
  load(1, [&](Index) { return span; });
}

void WallTables::upload(std::size_t number, Index count, const std::function<TimeSpan(Index)>& span_of) {
  with_real_type(precision_, [&]<class Real>(Real) {
    std::vector<WallClosure<Real>> table;
    table.reserve(count * patches_[number].count());
    for (Index slot = 0; slot < count; ++slot) {
      const TimeSpan span = span_of(slot);
      for (const WallClosure<double>& closure : patches_[number].closures(span.middle, span.length))
        table.push_back(closure.in<Real>());
    }
    backend_.copy_bytes(tables_[number].get(), table.data(), table.size() * sizeof(table.front()));
    backend_.wait();
  });
}

}  // namespace halocline
