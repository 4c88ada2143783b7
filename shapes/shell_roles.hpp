#pragma once

#include <cstdint>
#include <vector>

#include "shapes/facet_tree.hpp"
#include "shapes/mesh.hpp"
#include "shapes/shells.hpp"

namespace halocline::shapes {

/// A point is solid if more bodies than cavities enclose it.
enum class ShellRole : std::uint8_t { body, cavity };

/// A shell that lies in no other is a body, whichever way it faces. Any other has the role of the smallest
/// shell around it if the two face the same way, and otherwise the opposite role. Sample lines through each
/// shell find this out. Refuses a shell that has both roles over more than `tolerance`, and an empty solid.
std::vector<ShellRole> find_shell_roles(const Mesh& mesh, const std::vector<Shell>& shells,
                                        const FacetTree& tree, double tolerance);

}  // namespace halocline::shapes
