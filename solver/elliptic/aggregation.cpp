#include "solver/elliptic/aggregation.hpp"

#include <numeric>

#include "core/disjoint_sets.hpp"
#include "core/tiling.hpp"
#include "solver/elliptic/family_cache.hpp"

namespace halocline::elliptic {
namespace {

/// A link is strong for a node if it has at least this share of the conductance of the node's strongest.
constexpr float strong_share = 0.2F;

/// Whether a node's value is held by a wall or a sink, beside which all of its links are weak.
template <class Member>
bool is_held(const Member& member) {
  const GraphNode& node = member.node;
  return member.strongest < strong_share * std::max(std::ranges::max(node.boundary), node.bulk_sink);
}

/// Divides a family into the sets that become coarse nodes.
class FamilyDivider {
 public:
  /// Joins two members whose link is strong for both. One that this leaves alone joins its strongest
  /// neighbour. As it joins only one, it cannot bridge two good conductors. A held member joins only its
  /// like, or it would hold a good conductor that is in truth free to drift.
  template <class Finer>
  void divide(const Family<Finer>& family) {
    const auto& members = family.members();
    sets_.reset(members.size());
    is_alone_.assign(members.size(), 1);
    is_held_.clear();
    for (const auto& member : members) is_held_.push_back(is_held(member));
    for (const auto& [link, from, to] : family.ties()) {
      if (to <= from || is_held_[from] != is_held_[to] ||
          link.conductance < strong_share * std::max(members[from].strongest, members[to].strongest))
        continue;
      sets_.unite(from, to);
      is_alone_[from] = is_alone_[to] = 0;
    }
    for (int member = 0; member < std::ssize(members); ++member) {
      if (is_alone_[member] != 0) sets_.unite(member, strongest_neighbour(family, member));
    }
  }

  /// The first member of a member's set.
  int leader_of(int member) { return sets_.set_of(member); }

 private:
  /// The member itself if it has no strong link within the family.
  template <class Finer>
  int strongest_neighbour(const Family<Finer>& family, int member) const {
    int best = member;
    float to_beat = std::nextafter(strong_share * family.members()[member].strongest, 0.0F);
    for (const auto& tie : family.ties_of(member)) {
      if (tie.to == Family<Finer>::outside || tie.link.conductance <= to_beat) continue;
      if (is_held_[member] != 0 && is_held_[tie.to] == 0) continue;
      best = tie.to;
      to_beat = tie.link.conductance;
    }
    return best;
  }

  DisjointSets<int> sets_;
  std::vector<std::uint8_t> is_alone_;
  std::vector<std::uint8_t> is_held_;
};

/// Gives the members of one family after another their slots. One without links gets none.
template <class Slot, class Finer>
class SlotAssigner {
 public:
  SlotAssigner(Family<Finer> family, const HostArray<Slot>& slots)
      : family_(std::move(family)), slots_(slots) {}

  void operator()(const Children& children) {
    family_.gather(children);
    grouping_.divide(family_);
    const auto& members = family_.members();
    Slot next = 0;
    for (int member = 0; member < std::ssize(members); ++member) {
      if (family_.ties_of(member).empty()) continue;
      const int leader = grouping_.leader_of(member);
      slots_[members[member].number] = leader == member ? next++ : slots_[members[leader].number];
    }
  }

 private:
  Family<Finer> family_;
  FamilyDivider grouping_;
  const HostArray<Slot>& slots_;
};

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
  NodeMerger(const Finer& finer, Family<Finer> family, const HostArray<Slot>& slots)
      : finer_(finer), slots_(slots), family_(std::move(family)) {}

  void operator()(const Children& children, GraphSegment& segment) {
    family_.gather(children);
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
    const Site site = family_.site_of(member);
    sums_.totals.sink += member.node.totals.sink;
    sums_.totals.capacity += member.node.totals.capacity;
    sums_.bulk_sink += member.node.bulk_sink;
    for (int axis = 0; axis < axis_count; ++axis) sums_.boundary[axis] += member.node.boundary[axis];
    for (const auto& [link, from, to] : family_.ties_of(number)) {
      if (to == Family<Finer>::outside) {
        const Index other = finer_.first_node(link.cell_from(site)) + link.slot;
        add_link({0, slots_[other], link.axis, link.step}, link.conductance);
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
  const HostArray<Slot>& slots_;
  Family<Finer> family_;
  std::vector<std::pair<Slot, int>> order_;  ///< The members, by their slots.
  Sums sums_;
  std::vector<GraphLink> links_;
  std::vector<double> conductances_;
};

/// Puts the way through each link's two nodes in series with it.
void lengthen_links(Graph& graph, const LevelShape& shape) {
  graph.visit_all_nodes(shape, [&](const Site& site, const Graph::Entry& entry) {
    for (GraphLink& link : graph.links_to_change(site.offset, entry)) {
      const float other =
          link.is_stored_from(site) ? graph.nodes_of(link.cell_from(site))[link.slot].within[link.axis] : 0;
      const double resistance = resistance_within(entry.node.within[link.axis], link.conductance) +
                                resistance_within(other, link.conductance);
      link.conductance = in_series(link.conductance, resistance);
    }
  });
}

/// Each task has its own copy of `assign`, and calls it with the children of each of its coarse cells.
template <class Slot, class Assign>
void assign_slots(const HostArray<Slot>& slots, const ChildFinder& children_of, const LevelShape& coarse,
                  const Assign& assign) {
#pragma omp parallel for schedule(static)
  for (Index node = 0; node < slots.size(); ++node) slots[node] = Aggregation<Slot>::no_parent;
  constexpr Index cells_per_task = 4096;
  for_each_in_parallel(cut_into_slabs(coarse.read(), cells_per_task), [&](const Box& slab) {
    Assign own = assign;
    slab.for_each_cell([&](const Index3& cell) { own(children_of(cell)); });
  });
}

template <class Slot>
Aggregation<Slot> complete(HostArray<Slot> slots, Graph restricted, const LevelShape& coarse,
                           const Communicator& communicator) {
  std::vector counts{static_cast<double>(restricted.node_count()),
                     static_cast<double>(restricted.link_count())};
  if (coarse.is_collective()) communicator.sum_each(counts);
  Graph stored = Graph::with_ghosts(std::move(restricted), coarse, communicator);
  lengthen_links(stored, coarse);
  return {std::move(slots), std::move(stored), static_cast<Index>(counts[0]), counts[1] > 0};
}

HostArray<std::uint8_t> slots_of_cells(const CellTable& table, const ChildFinder& children_of,
                                       const LevelShape& coarse) {
  static_assert(Aggregation<std::uint8_t>::no_parent == no_slot);
  using CornerSlots = std::array<std::uint8_t, Children::most>;
  HostArray<std::uint8_t> slots(table.node_count());
  FamilyCache<CornerSlots> cache(table.cells_per_entry());
  SlotAssigner assign(Family(table, table.layout(), coarse), slots);
  assign_slots(slots, children_of, coarse, [&, assign](const Children& children) mutable {
    const FamilyKey::Corners corners = FamilyKey::corners_of(children, table.layout());
    const CornerSlots found = cache.get({children, corners, table.entries().data()}, [&](CornerSlots& own) {
      assign(children);
      std::ranges::transform(corners, own.begin(), [&](Index corner) { return slots[corner]; });
    });
    for (std::size_t corner = 0; corner < corners.size(); ++corner) slots[corners[corner]] = found[corner];
  });
  return slots;
}

Graph merge_cells(const CellTable& table, const HostArray<std::uint8_t>& slots,
                  const ChildFinder& children_of, const LevelShape& coarse) {
  FamilyCache<GraphSegment> cache(table.cells_per_entry());
  NodeMerger merge(table, Family(table, table.layout(), coarse), slots);
  return {coarse.restricted(), [&, merge](const Index3& cell, GraphSegment& segment) mutable {
            const Children children = children_of(cell);
            const FamilyKey key(children, FamilyKey::corners_of(children, table.layout()),
                                table.entries().data(), table.layout(), slots.data());
            segment.add_nodes_of(cache.get(key, [&](GraphSegment& own) {
              own.clear();
              merge(children, own);
            }));
          }};
}

}  // namespace

Aggregation<std::uint8_t> aggregate(const CellTable& finer, const LevelShape& finer_shape,
                                    const LevelShape& coarse, const Communicator& communicator) {
  const ChildFinder children_of(finer_shape, coarse);
  HostArray<std::uint8_t> slots = slots_of_cells(finer, children_of, coarse);
  Graph restricted = merge_cells(finer, slots, children_of, coarse);
  return complete(std::move(slots), std::move(restricted), coarse, communicator);
}

Aggregation<std::uint32_t> aggregate(const Graph& finer, const LevelShape& finer_shape,
                                     const LevelShape& coarse, const Communicator& communicator) {
  const ChildFinder children_of(finer_shape, coarse);
  const Family family(finer, finer_shape.layout(1), coarse);
  HostArray<std::uint32_t> slots(finer.node_count());
  assign_slots(slots, children_of, coarse, SlotAssigner(family, slots));
  Graph restricted(coarse.restricted(), [&, merge = NodeMerger(finer, family, slots)](
                                            const Index3& cell, GraphSegment& segment) mutable {
    merge(children_of(cell), segment);
  });
  return complete(std::move(slots), std::move(restricted), coarse, communicator);
}

}  // namespace halocline::elliptic
