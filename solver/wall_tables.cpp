#include "solver/wall_tables.hpp"

namespace halocline {
namespace {

/// Whole rounds at any usual depth, and few enough that the tables stay small beside a field.
Index slots_for(const Case& setup) {
  if (!setup.physics.walls_change()) return std::numeric_limits<int>::max() / 4;
  if (setup.scheme == Scheme::rkl2) return 1;
  return setup.grid.dimensions == 2 ? 96 : 6;
}

}  // namespace

WallTables::WallTables(Backend& backend, const Case& setup, const Medium& medium, const Box& owned,
                       const Box& stored)
    : backend_(backend), precision_(setup.compute.precision), slots_(slots_for(setup)) {
  for (const Wall& wall : setup.physics.walls) {
    // A halo may reach a wall too, but its outermost cells are never advanced.
    if (WallPatch::layer_of(setup.grid, wall, owned).empty()) continue;
    const WallPatch& patch = patches_.emplace_back(setup, medium, wall, stored);
    const bool changes = wall.changes_in_time();
    const std::size_t bytes =
        with_real_type(precision_, []<class Real>(Real) { return sizeof(WallClosure<Real>); });
    tables_.push_back(backend.allocate(bytes * patch.count() * (changes ? slots_ : 1), MemoryKind::device));
    views_[wall.axis][wall.side] = {tables_.back().get(), patch.strides(), changes ? patch.count() : 0};
    upload(patches_.size() - 1, 1, [](Index) { return Moment{}; });
  }
}

void WallTables::load(Index count, const std::function<Moment(Index)>& moment_of) {
  for (std::size_t number = 0; number < patches_.size(); ++number) {
    if (patches_[number].wall().changes_in_time()) upload(number, count, moment_of);
  }
}

void WallTables::load(const Moment& moment) {
  load(1, [&](Index) { return moment; });
}

void WallTables::upload(std::size_t number, Index count, const std::function<Moment(Index)>& moment_of) {
  with_real_type(precision_, [&]<class Real>(Real) {
    std::vector<WallClosure<Real>> table;
    table.reserve(count * patches_[number].count());
    for (Index slot = 0; slot < count; ++slot) {
      const Moment moment = moment_of(slot);
      for (const WallClosure<double>& closure : patches_[number].closures(moment.time, moment.length))
        table.push_back({static_cast<Real>(closure.weight), static_cast<Real>(closure.datum),
                         static_cast<Real>(closure.slope)});
    }
    backend_.copy_bytes(tables_[number].get(), table.data(), table.size() * sizeof(table.front()));
    backend_.wait();
  });
}

}  // namespace halocline
