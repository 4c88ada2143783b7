#include "physics/flow/probe_fit.hpp"

#include <numeric>
#include <set>

#include "core/small_system.hpp"
#include "physics/flow/surface_links.hpp"

namespace halocline {
namespace {

/// The fit takes the cells that are this many open faces from the nearest one.
constexpr Index most_steps = 3;

class ProbeFitter {
 public:
  ProbeFitter(const MaterialShapes& shapes, const Position& probe)
      : shapes_(shapes),
        grid_(shapes.setup().grid),
        probe_(probe),
        own_cell_(grid_.cell_at(probe)),
        closed_(shapes, cells_within(most_steps + 3)) {}

  ProbeFit fit(std::optional<int> component) {
    const std::optional<Index3> nearest = nearest_fluid_cell();
    if (!nearest || is_deep_in_body()) return {.is_within_body = true};
    const MaterialNumber material = shapes_.at({&probe_, 1}).front();
    if (component && material != shapes_.setup().physics.unclaimed())
      return {.on_surfaces = {{material, {probe_}, 1}}};
    const std::set<Index3> cells = cells_reached_from(*nearest);
    if (component) {
      add_faces(*component, cells);
    } else {
      for (const Index3& cell : cells) add_node(grid_.image(cell), grid_.centre(cell));
    }
    weigh();
    return std::move(fit_);
  }

 private:
  /// 1, the way from the probe to a node in units of the probe's cell, and the products of its components.
  static constexpr int term_count = 10;
  using Basis = std::array<double, term_count>;

  Box cells_within(Index reach) const { return Box::of_cell(own_cell_).grown(grid_.margin(reach)); }

  Basis basis_at(const Position& position) const {
    Basis basis{1};
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (grid_.varies_along(axis))
        basis[axis + 1] = (position[axis] - probe_[axis]) / grid_.width(axis, own_cell_[axis]);
    }
    for (int first = 1, term = axis_count + 1; first <= axis_count; ++first) {
      for (int second = first; second <= axis_count; ++second) basis[term++] = basis[first] * basis[second];
    }
    return basis;
  }

  static double distance_of(const Basis& basis) { return std::hypot(basis[1], basis[2], basis[3]); }

  std::optional<Index3> nearest_fluid_cell() const {
    std::optional<Index3> nearest;
    const auto distance = [&](const Index3& cell) { return distance_of(basis_at(grid_.centre(cell))); };
    within_walls(grid_, cells_within(1)).for_each_cell([&](const Index3& cell) {
      if (!closed_.is_solid(cell) && (!nearest || distance(cell) < distance(*nearest))) nearest = cell;
    });
    return nearest;
  }

  /// A probe that is meant to lie on the surface may miss it by a little.
  bool is_deep_in_body() const {
    constexpr double share_of_cell = 0.05;
    std::vector<Position> around;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      for (const double step : {-share_of_cell, share_of_cell}) {
        around.emplace_back(probe_)[axis] =
            std::clamp(probe_[axis] + step * grid_.width(axis, own_cell_[axis]), grid_.edge(axis, 0),
                       grid_.edge(axis, grid_.cells[axis]));
      }
    }
    return std::ranges::count(shapes_.at(around), shapes_.setup().physics.unclaimed()) == 0;
  }

  std::set<Index3> cells_reached_from(const Index3& first) const {
    std::set<Index3> reached{first};
    for (Index step = 0; step < most_steps; ++step) {
      for (const Index3& cell : std::set(reached)) {
        for (int axis = 0; axis < grid_.dimensions; ++axis) {
          for (int side = 0; side < side_count && grid_.varies_along(axis); ++side) {
            if (!closed_.is_closed(axis, face_of(cell, axis, side)) && !grid_.touches_wall(axis, side, cell))
              reached.insert(shifted(cell, axis, outward(side)));
          }
        }
      }
    }
    return reached;
  }

  void add_node(const Index3& index, const Position& position) {
    fit_.nodes.push_back({index, 0});
    of_nodes_.push_back(basis_at(position));
  }

  void add_faces(int axis, const std::set<Index3>& cells) {
    std::set<Index3> faces;
    for (const Index3& cell : cells) faces.insert({cell, face_of(cell, axis, upper_side)});
    const FaceKinds kinds(shapes_.setup(), &shapes_, cells_within(most_steps + 2));
    for (const Index3& face : faces) {
      if (closed_.is_closed(axis, face)) continue;
      Index3 index = grid_.image(face);
      if (grid_.walled[axis]) index[axis] = face[axis];
      Position position = grid_.centre(face);
      position[axis] = grid_.edge(axis, face[axis]);
      add_node(index, position);
      for (const BodyLink& link : surface_links(closed_, kinds, axis, Box::of_cell(face)))
        add_hit(link, position);
    }
  }

  void add_hit(const BodyLink& link, Position position) {
    if (!link.hit) return;
    position[link.direction] += outward(link.side) * link.hit->distance;
    fit_.on_surfaces.push_back({link.hit->body, {link.hit->position}, 0});
    of_surfaces_.push_back(basis_at(position));
  }

  static double importance_of(const Basis& basis) {
    return std::pow(0.25 + std::pow(distance_of(basis), 2), -2);
  }

  /// The weights are those of least squares. A slope or a curvature that the nodes hardly show comes out as
  /// zero.
  void weigh() {
    constexpr double penalty_on_slopes = 1e-9;
    constexpr double penalty_on_curvatures = 0.01;
    SmallMatrix<term_count> products{};
    for (int term = 1; term < term_count; ++term)
      products[term][term] = term <= axis_count ? penalty_on_slopes : penalty_on_curvatures;
    for (const std::vector<Basis>* bases : {&of_nodes_, &of_surfaces_}) {
      for (const Basis& basis : *bases) {
        for (int row = 0; row < term_count; ++row) {
          for (int column = 0; column < term_count; ++column)
            products[row][column] += importance_of(basis) * basis[row] * basis[column];
        }
      }
    }
    const Basis factors = solve_small_system(products, Basis{1}).value_or(Basis{});
    const auto weight_of = [&](const Basis& basis) {
      return importance_of(basis) * std::inner_product(basis.begin(), basis.end(), factors.begin(), 0.0);
    };
    for (std::size_t i = 0; i < of_nodes_.size(); ++i) fit_.nodes[i].weight = weight_of(of_nodes_[i]);
    for (std::size_t i = 0; i < of_surfaces_.size(); ++i)
      fit_.on_surfaces[i].weight = weight_of(of_surfaces_[i]);
  }

  const MaterialShapes& shapes_;
  const Grid& grid_;
  Position probe_;
  Index3 own_cell_;
  ClosedFaces closed_;
  ProbeFit fit_;
  std::vector<Basis> of_nodes_;
  std::vector<Basis> of_surfaces_;
};

}  // namespace

ProbeFit ProbeFit::of(const MaterialShapes& shapes, std::optional<int> component, const Position& probe) {
  return ProbeFitter(shapes, probe).fit(component);
}

}  // namespace halocline
