#include "solver/elliptic/aggregation.hpp"

#include <numeric>

#include "core/tiling.hpp"

namespace halocline::elliptic {
namespace {

/// A link is strong for a node if it has at least this share of the conductance of the node's strongest.
constexpr float strong_share = 0.2F;

/// Whether a node's value is held by a wall or a sink, beside which all of its links are weak.
bool is_held(const GraphNode& node, float strongest_link) {
  return strongest_link < strong_share * std::max(std::ranges::max(node.boundary), node.bulk_sink);
}

/// The finer nodes in one coarse cell. It keeps its memory from cell to cell.
template <class Finer>
class Family {
 public:
  static constexpr int outside = -1;

  struct Member {
    Index number;
    Index3 cell;
    GraphNode node;
    int end_tie;
    float strongest;
    bool is_held;
  };

  struct Tie {
    GraphLink link;
    int from;
    int to;  ///< A member, or `outside`.
  };

  Family(const Finer& finer, const LevelShape& coarse) : finer_(finer), coarse_(coarse) {}

  /// Returns false if the family differs from the last one only in its place.
  bool gather(const Index3& coarse_cell) {
    const Box children = coarse_.children_of(Box::of_cell(coarse_cell));
    if constexpr (std::is_same_v<Finer, CellTable>) {
      if (finer_.are_alike(children, children_)) {
        move_to(children);
        return false;
      }
    }
    members_.clear();
    ties_.clear();
    children_ = children;
    find_ways();
    std::size_t child = 0;
    Index3 cell = children_.lower;
    for (cell[2] = children_.lower[2]; cell[2] < children_.upper[2]; ++cell[2]) {
      for (cell[1] = children_.lower[1]; cell[1] < children_.upper[1]; ++cell[1]) {
        for (cell[0] = children_.lower[0]; cell[0] < children_.upper[0]; ++cell[0]) {
          first_members_[child++] = static_cast<int>(members_.size());
          finer_.visit_nodes(cell, [&](const Graph::Entry& entry) { add(cell, entry); });
        }
      }
    }
    for (Tie& tie : ties_) {
      if (tie.to != outside) tie.to = first_members_[tie.to] + static_cast<int>(tie.link.slot);
    }
    return true;
  }

  const std::vector<Member>& members() const { return members_; }
  const std::vector<Tie>& ties() const { return ties_; }
  std::span<const Tie> ties_of(int member) const {
    return {ties_.data() + (member == 0 ? 0 : members_[member - 1].end_tie),
            ties_.data() + members_[member].end_tie};
  }

 private:
  void move_to(const Box& children) {
    for (Member& member : members_) {
      for (int axis = 0; axis < axis_count; ++axis)
        member.cell[axis] += children.lower[axis] - children_.lower[axis];
      member.number = finer_.first_node(member.cell);
    }
    children_ = children;
  }

  /// Until all members are known, a tie names only the child cell to which it leads.
  void add(const Index3& cell, const Graph::Entry& entry) {
    const auto own = static_cast<int>(members_.size());
    const auto child = static_cast<int>(children_.offset_of(cell));
    float strongest = 0;
    for (const GraphLink& link : entry.links) {
      const Index position = cell[link.axis] - children_.lower[link.axis];
      ties_.push_back({link, own, child_beyond(child, position, link)});
      strongest = std::max(strongest, link.conductance);
    }
    Member& member = members_.emplace_back();  // It is much faster to fill in place than to copy.
    member.number = entry.number;
    member.cell = {cell[0], cell[1], cell[2]};
    member.node = entry.node;
    member.end_tie = static_cast<int>(ties_.size());
    member.strongest = strongest;
    member.is_held = is_held(entry.node, strongest);
  }

  int child_beyond(int child, Index position, const GraphLink& link) const {
    const int way = ways_[link.axis][position + link.step + 1];
    return way == no_way ? outside : child + way - static_cast<int>(position) * strides_[link.axis];
  }

  /// On an axis of one coarse cell, a link can leave that cell only to come back in on the other side.
  void find_ways() {
    for (int axis = 0, stride = 1; axis < axis_count; ++axis) {
      const auto count = static_cast<int>(children_.extent(axis));
      const bool wraps = coarse_.grid().cells[axis] == 1;
      ways_[axis] = {wraps ? (count - 1) * stride : no_way, 0, stride, no_way};
      ways_[axis][count + 1] = wraps ? 0 : no_way;
      strides_[axis] = stride;
      stride *= count;
    }
  }

  static constexpr int no_way = -1;

  const Finer& finer_;
  const LevelShape& coarse_;
  Box children_;
  std::array<int, axis_count> strides_{};
  /// What each position along an axis adds to a child's number, from the one before the first child on.
  std::array<std::array<int, 4>, axis_count> ways_{};
  std::array<int, 1 << axis_count> first_members_{};
  std::vector<Member> members_;
  std::vector<Tie> ties_;
};

/// Divides a family into the sets that become coarse nodes.
class Grouping {
 public:
  /// Joins two members whose link is strong for both. One that this leaves alone joins its strongest
  /// neighbour. As it joins only one, it cannot bridge two good conductors. A held member joins only its
  /// like, or it would hold a good conductor that is in truth free to drift.
  template <class Finer>
  void divide(const Family<Finer>& family) {
    const auto& members = family.members();
    leaders_.resize(members.size());
    std::iota(leaders_.begin(), leaders_.end(), 0);
    is_alone_.assign(members.size(), 1);
    for (const auto& [link, from, to] : family.ties()) {
      if (to <= from || members[from].is_held != members[to].is_held ||
          link.conductance < strong_share * std::max(members[from].strongest, members[to].strongest))
        continue;
      join(from, to);
      is_alone_[from] = is_alone_[to] = 0;
    }
    for (int member = 0; member < std::ssize(members); ++member) {
      if (is_alone_[member] != 0) join(member, strongest_neighbour(family, member));
    }
  }

  /// The first member of a member's set.
  int leader_of(int member) {
    while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
    return member;
  }

 private:
  /// The member itself if it has no strong link within the family.
  template <class Finer>
  static int strongest_neighbour(const Family<Finer>& family, int member) {
    int best = member;
    float to_beat = std::nextafter(strong_share * family.members()[member].strongest, 0.0F);
    for (const auto& tie : family.ties_of(member)) {
      if (tie.to == Family<Finer>::outside || tie.link.conductance <= to_beat) continue;
      if (family.members()[member].is_held && !family.members()[tie.to].is_held) continue;
      best = tie.to;
      to_beat = tie.link.conductance;
    }
    return best;
  }

  void join(int first, int second) {
    first = leader_of(first);
    second = leader_of(second);
    leaders_[std::max(first, second)] = std::min(first, second);
  }

  std::vector<int> leaders_;
  std::vector<std::uint8_t> is_alone_;
};

template <class Slot, class Finer>
HostArray<Slot> assign_slots(const Finer& finer, const LevelShape& coarse) {
  constexpr bool keeps_unlinked = std::is_same_v<Finer, CellTable>;
  HostArray<Slot> slots(finer.node_count());
#pragma omp parallel for schedule(static)
  for (Index node = 0; node < slots.size(); ++node) slots[node] = Aggregation<Slot>::no_parent;
  constexpr Index cells_per_task = 4096;
  for_each_in_parallel(cut_into_slabs(coarse.read(), cells_per_task), [&](const Box& slab) {
    Family family(finer, coarse);
    Grouping grouping;
    slab.for_each_cell([&](const Index3& cell) {
      if (family.gather(cell)) grouping.divide(family);
      const auto& members = family.members();
      Slot next = 0;
      for (int member = 0; member < std::ssize(members); ++member) {
        if (!keeps_unlinked && family.ties_of(member).empty()) continue;
        const int leader = grouping.leader_of(member);
        slots[members[member].number] = leader == member ? next++ : slots[members[leader].number];
      }
    });
  });
  return slots;
}

/// The resistance from a node's middle to the face of a link, which is half that between its children. The
/// limit keeps a coarse conductance from falling below half of its finer ones', as a W-cycle needs.
double resistance_within(float within, double least_conductance) {
  return within > 0 ? 0.5 / std::max<double>(within, least_conductance) : 0;
}

float in_series(double conductance, double resistance) {
  if (conductance == 0) return 0;
  return std::max(static_cast<float>(1 / (1 / conductance + resistance)), std::numeric_limits<float>::min());
}

/// Adds the nodes of coarse cells to a graph. Each link has the sum of the finer ones that it stands for.
template <class Slot, class Finer>
class NodeMerger {
 public:
  NodeMerger(const Finer& finer, const LevelShape& finer_shape, const LevelShape& coarse,
             const HostArray<Slot>& slots)
      : finer_(finer), finer_shape_(finer_shape), slots_(slots), family_(finer, coarse) {}

  void operator()(const Index3& cell, GraphSegment& segment) {
    family_.gather(cell);
    order_.clear();
    for (int member = 0; member < std::ssize(family_.members()); ++member) {
      if (slot_of(member) != Aggregation<Slot>::no_parent) order_.emplace_back(slot_of(member), member);
    }
    if (!std::ranges::is_sorted(order_)) std::ranges::sort(order_);
    for (std::size_t place = 0; place < order_.size(); ++place) {
      add_member(order_[place].second);
      if (place + 1 == order_.size() || order_[place + 1].first != order_[place].first) finish_node(segment);
    }
  }

 private:
  struct Sums {
    RegionTerms totals;
    std::array<double, axis_count> boundary{};
    std::array<double, axis_count> within{};
    double bulk_sink = 0;
  };

  Slot slot_of(int member) const { return slots_[family_.members()[member].number]; }

  void add_member(int number) {
    const auto& member = family_.members()[number];
    sums_.totals.sink += member.node.totals.sink;
    sums_.totals.capacity += member.node.totals.capacity;
    sums_.bulk_sink += member.node.bulk_sink;
    for (int axis = 0; axis < axis_count; ++axis) sums_.boundary[axis] += member.node.boundary[axis];
    for (const auto& [link, from, to] : family_.ties_of(number)) {
      if (to == Family<Finer>::outside) {
        Index3 beyond = member.cell;
        beyond[link.axis] = finer_shape_.image(link.axis, beyond[link.axis] + link.step);
        add_link({0, slots_[finer_.first_node(beyond) + link.slot], link.axis, link.step}, link.conductance);
      } else if (slot_of(to) != slot_of(number)) {
        add_link({0, slot_of(to), link.axis, 0}, link.conductance);
      } else {
        sums_.within[link.axis] += link.conductance / 2;  // It is met from both of its ends.
      }
    }
  }

  void add_link(const GraphLink& link, double conductance) {
    const auto known = std::ranges::find_if(links_, [&](const GraphLink& other) {
      return other.slot == link.slot && other.axis == link.axis && other.step == link.step;
    });
    if (known != links_.end()) {
      conductances_[known - links_.begin()] += conductance;
      return;
    }
    links_.push_back(link);
    conductances_.push_back(conductance);
  }

  void finish_node(GraphSegment& segment) {
    GraphNode node{.totals = sums_.totals, .bulk_sink = static_cast<float>(sums_.bulk_sink)};
    for (int axis = 0; axis < axis_count; ++axis) {
      const double boundary = sums_.boundary[axis];
      node.within[axis] = static_cast<float>(sums_.within[axis]);
      node.boundary[axis] = in_series(boundary, resistance_within(node.within[axis], boundary / 2));
    }
    for (std::size_t link = 0; link < links_.size(); ++link)
      links_[link].conductance = static_cast<float>(conductances_[link]);
    segment.add_node(node, links_);
    sums_ = {};
    links_.clear();
    conductances_.clear();
  }

  const Finer& finer_;
  const LevelShape& finer_shape_;
  const HostArray<Slot>& slots_;
  Family<Finer> family_;
  std::vector<std::pair<Slot, int>> order_;  ///< The members, by their slots.
  Sums sums_;
  std::vector<GraphLink> links_;
  std::vector<double> conductances_;
};

/// Puts the way through each link's two nodes in series with it.
void lengthen_links(Graph& graph, const LevelShape& shape) {
  graph.visit_cells([&](const Index3& cell) {
    graph.visit_nodes(cell, [&](const Graph::Entry& entry) {
      for (Index number = entry.first_link; const GraphLink& link : entry.links) {
        const std::optional<Index3> beyond = shape.stored_neighbour(cell, link.axis, link.step);
        const float other = beyond ? graph.nodes_of(*beyond)[link.slot].within[link.axis] : 0;
        const double resistance = resistance_within(entry.node.within[link.axis], link.conductance) +
                                  resistance_within(other, link.conductance);
        graph.set_conductance(cell, number++, in_series(link.conductance, resistance));
      }
    });
  });
}

template <class Slot, class Finer>
Aggregation<Slot> aggregate_nodes(const Finer& finer, const LevelShape& finer_shape, const LevelShape& coarse,
                                  const Communicator& communicator) {
  HostArray<Slot> slots = assign_slots<Slot>(finer, coarse);
  Graph restricted(coarse.restricted(), NodeMerger<Slot, Finer>(finer, finer_shape, coarse, slots));
  std::vector counts{static_cast<double>(restricted.node_count()),
                     static_cast<double>(restricted.link_count())};
  if (coarse.is_collective()) communicator.sum_each(counts);
  Graph stored = Graph::with_ghosts(std::move(restricted), coarse, communicator);
  lengthen_links(stored, coarse);
  return {std::move(slots), std::move(stored), static_cast<Index>(counts[0]), counts[1] > 0};
}

}  // namespace

Aggregation<std::uint8_t> aggregate(const CellTable& finer, const LevelShape& finer_shape,
                                    const LevelShape& coarse_shape, const Communicator& communicator) {
  static_assert(Aggregation<std::uint8_t>::no_parent == no_slot);
  return aggregate_nodes<std::uint8_t>(finer, finer_shape, coarse_shape, communicator);
}

Aggregation<std::uint32_t> aggregate(const Graph& finer, const LevelShape& finer_shape,
                                     const LevelShape& coarse_shape, const Communicator& communicator) {
  return aggregate_nodes<std::uint32_t>(finer, finer_shape, coarse_shape, communicator);
}

}  // namespace halocline::elliptic
