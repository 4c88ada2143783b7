#pragma once

#include "core/nodes/block_graph.hpp"

namespace halocline {

/// Looks for groups of the same sizes with fewer cells between them, and returns `start` if it finds none.
///
/// It is a tabu search. Each of its `swaps` steps trades the two blocks that gain most or lose least, but may
/// not send both back to groups that they have lately left. A step looks at every pair of blocks.
Grouping improve_by_swaps(const BlockGraph& graph, Grouping start, int swaps);

}  // namespace halocline
