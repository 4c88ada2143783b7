#include "solver/elliptic/graph.hpp"

#include <cstring>

#include "mpi/send_and_receive.hpp"

namespace halocline::elliptic {
namespace {

template <class Value>
void append_list(std::vector<std::byte>& message, const std::vector<Value>& values) {
  const std::size_t count = values.size();
  for (const auto bytes :
       {std::span<const std::byte>(std::as_bytes(std::span(&count, 1))), std::as_bytes(std::span(values))})
    message.insert(message.end(), bytes.begin(), bytes.end());
}

template <class Value>
void take_list(std::span<const std::byte>& message, std::vector<Value>& values) {
  const auto take = [&](std::span<std::byte> target) {
    std::ranges::copy(message.first(target.size()), target.begin());
    message = message.subspan(target.size());
  };
  std::size_t count = 0;
  take(std::as_writable_bytes(std::span(&count, 1)));
  values.resize(count);
  take(std::as_writable_bytes(std::span(values)));
}

}  // namespace

Graph Graph::with_ghosts(Graph restricted, const LevelShape& shape, const Communicator& communicator) {
  const BoxRoutes routes = shape.routes_of_equations();
  MessagesByRank sent;
  for (const auto& [peer, box] : routes.sends) {
    Graph(box, [&](const Index3& cell, GraphSegment& target) {
      restricted.copy_nodes(cell, target);
    }).append_to(sent[peer]);
  }
  std::set<int> sources;
  for (const PeerBox& one : routes.receives) sources.insert(one.peer);
  const MessagesByRank received = trade_messages(communicator, sent, sources);
  if (received.empty()) return restricted;

  std::map<int, std::span<const std::byte>> unread(received.begin(), received.end());
  std::vector<Graph> parts;
  parts.push_back(std::move(restricted));
  for (const auto& [peer, box] : routes.receives) parts.push_back(take_from(unread[peer], box));
  return {shape.stored(), [&, part = parts.begin()](const Index3& cell, GraphSegment& target) mutable {
            if (!part->box().contains(cell))
              part = std::ranges::find_if(parts, [&](const Graph& one) { return one.box().contains(cell); });
            part->copy_nodes(cell, target);
          }};
}

void Graph::number_nodes() {
  for (const GraphSegment& segment : segments_) {
    first_nodes_.push_back(first_nodes_.back() + std::ssize(segment.nodes));
    first_links_.push_back(first_links_.back() + std::ssize(segment.links));
  }
}

void Graph::copy_nodes(const Index3& cell, GraphSegment& target) const {
  visit_nodes(box_.offset_of(cell), [&](const Entry& entry) { target.add_node(entry.node, entry.links); });
}

void Graph::append_to(std::vector<std::byte>& message) const {
  for (const GraphSegment& segment : segments_) {
    append_list(message, segment.first_nodes);
    append_list(message, segment.nodes);
    append_list(message, segment.links);
  }
}

Graph Graph::take_from(std::span<const std::byte>& message, const Box& box) {
  Graph graph;
  graph.box_ = box;
  graph.segments_.resize(divide_up(box.volume(), segment_cells));
  for (GraphSegment& segment : graph.segments_) {
    take_list(message, segment.first_nodes);
    take_list(message, segment.nodes);
    take_list(message, segment.links);
  }
  graph.number_nodes();
  return graph;
}

}  // namespace halocline::elliptic
