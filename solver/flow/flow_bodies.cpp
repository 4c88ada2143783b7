#include "solver/flow/flow_bodies.hpp"

#include <mutex>

#include "physics/pieces.hpp"

namespace halocline {

/// Collects the tables from the pieces of a block, in any order.
class FlowBodies::HostTables {
 public:
  HostTables(const MaterialShapes& shapes, const FlowSpace& space)
      : blockages(space.layout().size()),
        entries(space.layout().size()),
        reaches(shapes.setup().physics.materials.size()),
        shapes_(shapes),
        space_(space) {
    const Subdomain& subdomain = space.subdomain();
    std::mutex adding;
    for_each_piece(subdomain.layout().stored(subdomain.communicator().rank(), 1),
                   [&](const Box& piece) { add_piece(piece, adding); });
  }

  std::vector<flow::Blockage> blockages;
  std::vector<std::uint32_t> entries;
  std::vector<flow::SurfaceBodies> cells{1};
  std::vector<double> drags = std::vector<double>(axis_count);
  std::vector<SurfacePiece::Pull> pulls;
  std::vector<Passage> passages;
  std::vector<Box> reaches;
  Box hull;

 private:
  Index offset_of(const Index3& cell) const {
    return space_.layout().offset(space_.cells_of(Box::of_cell(cell)).first);
  }

  void add_piece(const Box& piece, std::mutex& adding) {
    const Box around = piece.grown(one_layer(shapes_.setup().grid));
    ClosedFaces closed(shapes_, around.grown(one_layer(shapes_.setup().grid)));
    if (!closed.has_any()) return;
    closed.give_faces_to_outermost_bodies(around);
    Box blocked;
    piece.for_each_cell([&](const Index3& cell) {
      const flow::Blockage blockage = blockages[offset_of(cell)] = closed.blockage_of(cell);
      if (!blockage.is_free()) blocked = blocked.hull(Box::of_cell(cell));
    });
    const SurfacePiece surface = SurfacePiece::of(closed, piece.intersection(space_.with_wall_faces()));
    const std::scoped_lock lock(adding);
    hull = hull.hull(blocked);
    add_surface(surface);
  }

  void add_surface(const SurfacePiece& surface) {
    if (cells.size() + surface.entries.size() > std::numeric_limits<std::uint32_t>::max())
      throw Error("a block has too many cells beside bodies; use more ranks");
    for (const SurfacePiece::Pull& pull : surface.pulls) pulls.emplace_back(pull).entry += cells.size();
    std::ranges::copy(surface.passages, std::back_inserter(passages));
    for (const SurfacePiece::Entry& entry : surface.entries) {
      entries[offset_of(entry.cell)] = static_cast<std::uint32_t>(cells.size());
      cells.push_back(entry.loads);
      std::ranges::copy(entry.drags, std::back_inserter(drags));
      hull = hull.hull(Box::of_cell(entry.cell));
    }
    for (const auto& [body, box] : surface.reaches) reaches[body] = reaches[body].hull(box);
  }

  const MaterialShapes& shapes_;
  const FlowSpace& space_;
};

FlowBodies::FlowBodies(const MaterialShapes& shapes, FlowSpace& space) : subdomain_(space.subdomain()) {
  const Communicator& communicator = subdomain_.communicator();
  HostTables host = communicator.together([&] { return HostTables(shapes, space); });
  const bool slides = shapes.setup().physics.has_sliding_body();
  communicator.together([&] {
    Backend& backend = subdomain_.backend();
    blockages_ = DeviceArray<flow::Blockage>::copy_of(backend, host.blockages);
    entries_ = DeviceArray<std::uint32_t>::copy_of(backend, host.entries);
    cells_ = DeviceArray<flow::SurfaceBodies>::copy_of(backend, host.cells);
    const std::size_t bytes = host.drags.size() * bytes_per_value(subdomain_.precision());
    drags_ = backend.allocate(bytes, MemoryKind::device);
    upload(host.drags, drags_);
    if (slides) pulls_ = backend.allocate(bytes, MemoryKind::device);
  });
  reaches_ = std::move(host.reaches);
  space.note_bodies(blockages_.data(), host.hull);
  if (slides)
    sliding_.emplace(shapes.setup(), communicator, std::move(host.pulls), host.passages, host.cells.size());
}

/// In pores, a large share of the cells lies at a surface.
double FlowBodies::bytes(const Case& setup, const Box& stored) {
  constexpr double share_at_surfaces = 0.25;
  const double entry = sizeof(flow::SurfaceBodies) +
                       axis_count * static_cast<double>(bytes_per_value(setup.compute.precision));
  return static_cast<double>(stored.volume()) *
         (sizeof(flow::Blockage) + sizeof(std::uint32_t) + share_at_surfaces * entry);
}

flow::SurfaceTables FlowBodies::at(double time) {
  if (!sliding_) return tables();
  if (!sliding_->change()) time = 0;
  if (time_of_pulls_ != time) upload(sliding_->at(time).pulls, pulls_.value());
  time_of_pulls_ = time;
  return tables();
}

flow::SurfaceTables FlowBodies::rates_at(double time, double span) {
  if (sliding_) upload(sliding_->rates_at(time, span), pulls_.value());
  time_of_pulls_.reset();
  return tables();
}

flow::SurfaceTables FlowBodies::tables() const {
  return {entries_.data(), cells_.data(), {drags_.get()}, {pulls_ ? pulls_->get() : nullptr}};
}

/// The copy comes after the queued kernels that still read the target.
void FlowBodies::upload(std::span<const double> values, const Memory& target) const {
  with_real_type(subdomain_.precision(), [&]<class Real>(Real) {
    const std::vector<Real> rounded(values.begin(), values.end());
    subdomain_.backend().copy_bytes(target.get(), rounded.data(), std::span(rounded).size_bytes());
    subdomain_.backend().wait();
  });
}

}  // namespace halocline
