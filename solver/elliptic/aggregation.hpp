// Makes a coarse level's nodes. Within each coarse cell, the finer nodes that are strongly linked become one.
//
// What a wall or a poor conductor keeps apart thus stays apart on every level. A node that has no links left
// is a whole connected region, and has no parent.
#pragma once

#include "solver/elliptic/cell_table.hpp"

namespace halocline::elliptic {

template <class Slot>
struct Aggregation {
  static constexpr Slot no_parent = std::numeric_limits<Slot>::max();

  /// For each finer node, its parent's place among the nodes of its cell. Only the children of the cells that
  /// the finer level reads have one.
  HostArray<Slot> slots;
  Graph coarse;            ///< Of the stored cells.
  Index nodes_in_all = 0;  ///< Of the coarse level, over all ranks.
  bool has_links = false;  ///< Whether any coarse node, on any rank, has a link.
};

/// These are collective if the coarse level is.
Aggregation<std::uint8_t> aggregate(const CellTable& finer, const LevelShape& finer_shape,
                                    const LevelShape& coarse, const Communicator& communicator);

Aggregation<std::uint32_t> aggregate(const Graph& finer, const LevelShape& finer_shape,
                                     const LevelShape& coarse, const Communicator& communicator);

}  // namespace halocline::elliptic
