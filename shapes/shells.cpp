#include "shapes/shells.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "shapes/edges.hpp"

namespace halocline::shapes {
namespace {

using TriangleSets = DisjointSets<Number>;

/// At an edge of more than two triangles, unites the patches that are not closed there by themselves.
/// Returns one of their triangles, or no number.
Number unite_open_patches(TriangleSets& patches, TriangleSets& sets, std::span<const EdgeUse> uses) {
  std::map<Number, int> excesses;
  for (const EdgeUse& use : uses) excesses[patches.set_of(use.triangle)] += use.direction();
  Number united = no_number;
  for (const auto& [patch, excess] : excesses) {
    if (excess == 0) continue;
    if (united == no_number) united = patch;
    sets.unite(united, patch);
  }
  return united;
}

/// Unites the triangles of each shell. Returns triangles of the compound shells.
std::vector<Number> unite_shells(const Mesh& mesh, TriangleSets& sets) {
  bool has_crowded_edges = false;
  for_each_edge(mesh, [&](Number, std::span<const EdgeUse> uses) {
    if (uses.size() == 2) sets.unite(uses[0].triangle, uses[1].triangle);
    has_crowded_edges = has_crowded_edges || uses.size() > 2;
  });
  std::vector<Number> in_compounds;
  if (!has_crowded_edges) return in_compounds;
  TriangleSets patches = sets;
  for_each_edge(mesh, [&](Number, std::span<const EdgeUse> uses) {
    const Number united = uses.size() > 2 ? unite_open_patches(patches, sets, uses) : no_number;
    if (united != no_number) in_compounds.push_back(united);
  });
  return in_compounds;
}

void measure_shell(Shell& shell, const Mesh& mesh) {
  constexpr double tetrahedra_per_parallelepiped = 6;
  const Vector3& apex = mesh.vertices[mesh.triangles[shell.triangles.front()][0]];
  Extent extent = empty_extent;
  for (const Number triangle : shell.triangles) {
    const Corners corners = corners_of(mesh.triangles[triangle], mesh.vertices);
    for (const Vector3& corner : corners) extend(extent, corner);
    shell.volume += dot(difference(corners[0], apex), area_normal(corners)) / tetrahedra_per_parallelepiped;
  }
  for (const double side : sides_of(extent)) shell.size += side;
}

}  // namespace

std::vector<Shell> find_shells(const Mesh& mesh) {
  TriangleSets sets(mesh.triangles.size());
  const std::vector<Number> in_compounds = unite_shells(mesh, sets);

  std::vector<Shell> shells;
  std::vector<Number> shell_of_set(mesh.triangles.size(), no_number);
  for (Number triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    if (!has_area(corners_of(mesh.triangles[triangle], mesh.vertices))) continue;
    Number& shell = shell_of_set[sets.set_of(triangle)];
    if (shell == no_number) {
      shell = static_cast<Number>(shells.size());
      shells.emplace_back();
    }
    shells[shell].triangles.push_back(triangle);
  }
  for (const Number triangle : in_compounds) {
    const Number shell = shell_of_set[sets.set_of(triangle)];
    if (shell != no_number) shells[shell].is_compound = true;
  }
  for (Shell& shell : shells) measure_shell(shell, mesh);
  std::stable_sort(shells.begin(), shells.end(), [](const Shell& a, const Shell& b) {
    return std::pair(a.size, std::abs(a.volume)) > std::pair(b.size, std::abs(b.volume));
  });
  return shells;
}

}  // namespace halocline::shapes
