// A family is the finer nodes that lie in one coarse cell.
#pragma once

#include "solver/elliptic/graph.hpp"

namespace halocline::elliptic {

/// The one or two finer cells along each axis, counted from the start of the finer level's stored box.
struct Children {
  static constexpr int most = 1 << axis_count;

  Coordinates first;
  Coordinates counts;
};

/// Finds the children of the coarse cells that a rank reads.
class ChildFinder {
 public:
  ChildFinder(const LevelShape& finer, const LevelShape& coarse) : origin_(coarse.read().lower) {
    for (int axis = 0; axis < axis_count; ++axis) {
      for (Index cell = origin_[axis]; cell <= coarse.read().upper[axis]; ++cell)
        firsts_[axis].push_back(
            static_cast<int>(coarse.first_child(axis, cell) - finer.stored().lower[axis]));
    }
  }

  Children operator()(const Index3& cell) const {
    const int* const x = &firsts_[0][cell[0] - origin_[0]];
    const int* const y = &firsts_[1][cell[1] - origin_[1]];
    const int* const z = &firsts_[2][cell[2] - origin_[2]];
    return {{x[0], y[0], z[0]}, {x[1] - x[0], y[1] - y[0], z[1] - z[0]}};
  }

 private:
  Index3 origin_;
  std::array<std::vector<int>, axis_count> firsts_;
};

/// The nodes and links of one family after another. `Finer` is a Graph or a CellTable.
template <class Finer>
class Family {
 public:
  static constexpr int outside = -1;

  struct Member {
    Index number;
    GraphNode node;
    int child;
    int end_tie;
    float strongest;  ///< The conductance of its strongest link.
  };

  struct Tie {
    GraphLink link;
    int from;
    int to;  ///< A member, or `outside`.
  };

  Family(const Finer& finer, const CellLayout& finer_layout, const LevelShape& coarse)
      : finer_(finer), layout_(finer_layout), coarse_cells_(coarse.grid().cells) {}

  void gather(const Children& children) {
    members_.clear();
    ties_.clear();
    find_ways(children.counts);
    const auto& [first, counts] = children;
    for (int z = 0, child = 0; z < counts[2]; ++z) {
      for (int y = 0; y < counts[1]; ++y) {
        for (int x = 0; x < counts[0]; ++x, ++child) {
          first_members_[child] = static_cast<int>(members_.size());
          cells_[child] = {first[0] + x, first[1] + y, first[2] + z};
          finer_.visit_nodes(layout_.offset({first[0] + x, first[1] + y, first[2] + z}),
                             [&](const Graph::Entry& entry) { add(child, entry); });
        }
      }
    }
    for (Tie& tie : ties_) {
      if (tie.to != outside) tie.to = first_members_[tie.to] + static_cast<int>(tie.link.slot);
    }
  }

  const std::vector<Member>& members() const { return members_; }
  const std::vector<Tie>& ties() const { return ties_; }
  std::span<const Tie> ties_of(int member) const {
    return {ties_.data() + (member == 0 ? 0 : members_[member - 1].end_tie),
            ties_.data() + members_[member].end_tie};
  }

  Site site_of(const Member& member) const { return layout_.site(cells_[member.child]); }

 private:
  /// Until all members are known, a tie names only the child to which it leads.
  void add(int child, const Graph::Entry& entry) {
    const auto own = static_cast<int>(members_.size());
    float strongest = 0;
    for (const GraphLink& link : entry.links) {
      Tie& tie = ties_.emplace_back();  // It is much faster to fill in place than to copy.
      tie.link = link;
      tie.from = own;
      tie.to = ways_[child][link.axis][link.step + 1];
      strongest = std::max(strongest, link.conductance);
    }
    Member& member = members_.emplace_back();
    member.number = entry.number;
    member.node = entry.node;
    member.child = child;
    member.end_tie = static_cast<int>(ties_.size());
    member.strongest = strongest;
  }

  /// On an axis of one coarse cell, a link can leave that cell only to come back in on the other side.
  void find_ways(const Coordinates& counts) {
    if (std::exchange(counts_, counts) == counts) return;
    for (int axis = 0, stride = 1; axis < axis_count; stride *= counts[axis++]) {
      for (int child = 0; child < Children::most; ++child) {
        const int position = child / stride % counts[axis];
        for (const int step : {-1, 0, 1}) {
          const int beyond = wrap(position + step, counts[axis]);
          const bool stays = beyond == position + step || coarse_cells_[axis] == 1;
          ways_[child][axis][step + 1] = stays ? child + (beyond - position) * stride : outside;
        }
      }
    }
  }

  const Finer& finer_;
  CellLayout layout_;
  Index3 coarse_cells_;
  Coordinates counts_{};
  /// For each child and axis, the child that a step of -1, 0 or 1 leads to.
  std::array<std::array<std::array<int, 3>, axis_count>, Children::most> ways_{};
  std::array<Coordinates, Children::most> cells_{};
  std::array<int, Children::most> first_members_{};
  std::vector<Member> members_;
  std::vector<Tie> ties_;
};

}  // namespace halocline::elliptic
