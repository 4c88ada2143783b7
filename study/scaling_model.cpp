#include "study/scaling_model.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "io/files.hpp"

namespace halocline {
namespace {

using Cost = double BlockCost::*;

/// The keys that every release has written.
constexpr std::array<std::pair<const char*, Cost>, 9> cost_keys{{{"cells", &BlockCost::cells},
                                                                 {"face_cells", &BlockCost::face_cells},
                                                                 {"compute", &BlockCost::compute},
                                                                 {"rim", &BlockCost::rim},
                                                                 {"staging", &BlockCost::staging},
                                                                 {"mpi_self", &BlockCost::mpi_self},
                                                                 {"mpi_pair", &BlockCost::mpi_pair},
                                                                 {"exchanges", &BlockCost::exchanges},
                                                                 {"bytes", &BlockCost::bytes}}};

nlohmann::json costs_as_json(const BlockCosts& blocks) {
  nlohmann::json list = nlohmann::json::array();
  for (const BlockCost& block : blocks) {
    nlohmann::json& entry = list.emplace_back(nlohmann::json{{"overlap", block.overlap}});
    for (const auto& [key, cost] : cost_keys) entry[key] = block.*cost;
  }
  return list;
}

BlockCosts costs_in(const nlohmann::json& list) {
  BlockCosts blocks;
  for (const nlohmann::json& entry : list) {
    BlockCost& block = blocks.emplace_back();
    for (const auto& [key, cost] : cost_keys) block.*cost = entry.at(key);
    block.overlap = entry.value("overlap", block.overlap);
  }
  return blocks;
}

/// The value of `cost` for a block whose `size` is `at`. It is linear between the measured blocks, constant
/// below the first, and proportional to the size beyond the last.
double interpolate(const BlockCosts& blocks, Cost size, double at, Cost cost) {
  const auto above = std::ranges::find_if(blocks, [&](const BlockCost& block) { return block.*size >= at; });
  if (above == blocks.end()) return blocks.back().*cost * at / blocks.back().*size;
  if (above == blocks.begin()) return blocks.front().*cost;
  const BlockCost& low = *(above - 1);
  const BlockCost& high = *above;
  return std::lerp(low.*cost, high.*cost, (at - low.*size) / (high.*size - low.*size));
}

/// The costs of a halo of one size.
struct HaloCosts {
  const BlockCosts& blocks;
  double face_cells;

  double of(Cost cost) const { return interpolate(blocks, &BlockCost::face_cells, face_cells, cost); }

  /// For a ratio or a count, which does not grow beyond the largest measured block.
  double level_of(Cost cost) const {
    return face_cells > blocks.back().face_cells ? blocks.back().*cost : of(cost);
  }
};

struct StageModel {
  const Calibration& calibration;
  const Network& network;
  bool has_one_rank;

  const BlockCosts& on_node() const {
    return calibration.knows_nodes() ? calibration.on_node : calibration.blocks;
  }

  double exchange(const FaceCells& faces) const {
    const auto all = static_cast<double>(faces.total());
    const HaloCosts near{on_node(), all};
    const double near_seconds =
        static_cast<double>(faces.on_node) / all *
        (near.of(&BlockCost::staging) + near.of(has_one_rank ? &BlockCost::mpi_self : &BlockCost::mpi_pair));
    if (faces.between_nodes == 0) return near_seconds;
    const HaloCosts far{calibration.blocks, all};
    const double share = static_cast<double>(faces.between_nodes) / all;
    const double in_transit = share * far.of(&BlockCost::mpi_pair) +
                              far.level_of(&BlockCost::exchanges) * network.latency +
                              share * far.of(&BlockCost::bytes) / network.bandwidth;
    return near_seconds + share * far.of(&BlockCost::staging) + in_transit;
  }

  StagePrediction predict(const Box& block, const FaceCells& faces) const {
    // The stepper chooses its way to overlap by the slower of the two paths.
    const HaloCosts costs{faces.between_nodes > 0 ? calibration.blocks : on_node(),
                          static_cast<double>(faces.total())};
    const double compute = interpolate(costs.blocks, &BlockCost::cells, static_cast<double>(block.volume()),
                                       &BlockCost::compute);
    if (costs.face_cells == 0) return {.seconds = compute};
    const double interior = std::max(compute - costs.of(&BlockCost::rim), 0.0);
    const double overlap = calibration.overlaps ? costs.level_of(&BlockCost::overlap) : 0;
    const double wait = exchange(faces) - overlap * std::min(interior, exchange(faces));
    return {.seconds = compute + wait, .halo_seconds = wait};
  }
};

}  // namespace

void write_calibration(const std::filesystem::path& path, const Calibration& calibration) {
  const nlohmann::json document{{"format_version", 1},
                                {"overlaps", calibration.overlaps},
                                {"blocks", costs_as_json(calibration.blocks)},
                                {"on_node", costs_as_json(calibration.on_node)},
                                {"halo_route", calibration.route}};
  write_whole_file(path, document.dump(2) + '\n');
}

std::optional<Calibration> read_calibration(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return {};
  try {
    const auto document = nlohmann::json::parse(read_file(path));
    Calibration calibration{.overlaps = document.at("overlaps"),
                            .blocks = costs_in(document.at("blocks")),
                            .on_node = costs_in(document.value("on_node", nlohmann::json::array())),
                            .route = document.value("halo_route", "host")};
    return calibration.blocks.empty() ? std::nullopt : std::optional(std::move(calibration));
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

StagePrediction predict_stage(const Calibration& calibration, const HaloLayout& layout,
                              const NodeOfRank& nodes, const Network& network) {
  const Decomposition& decomposition = layout.decomposition();
  const StageModel model{calibration, network, decomposition.ranks() == 1};
  if (!calibration.knows_nodes()) {
    return model.predict(decomposition.largest(), model.has_one_rank
                                                      ? FaceCells{.on_node = layout.face_cells()}
                                                      : FaceCells{.between_nodes = layout.face_cells()});
  }
  StagePrediction slowest;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    const StagePrediction stage = model.predict(decomposition.owned(rank), layout.face_cells_of(rank, nodes));
    if (stage.seconds > slowest.seconds) slowest = stage;
  }
  return slowest;
}

}  // namespace halocline
