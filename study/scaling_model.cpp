#include "study/scaling_model.hpp"

#include <nlohmann/json.hpp>

#include "io/files.hpp"

namespace halocline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlockCost, cells, face_cells, compute, rim, staging, mpi_self, mpi_pair,
                                   exchanges, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calibration, overlaps, blocks)

namespace {

using Cost = double BlockCost::*;

/// The value of `cost` for a block whose `size` is `at`. It is linear between the measured blocks, constant
/// below the first, and proportional to the size beyond the last.
double interpolate(const std::vector<BlockCost>& blocks, Cost size, double at, Cost cost) {
  const auto above = std::ranges::find_if(blocks, [&](const BlockCost& block) { return block.*size >= at; });
  if (above == blocks.end()) return blocks.back().*cost * at / blocks.back().*size;
  if (above == blocks.begin()) return blocks.front().*cost;
  const BlockCost& low = *(above - 1);
  const BlockCost& high = *above;
  return std::lerp(low.*cost, high.*cost, (at - low.*size) / (high.*size - low.*size));
}

}  // namespace

void write_calibration(const std::filesystem::path& path, const Calibration& calibration) {
  nlohmann::json document = calibration;
  document["format_version"] = 1;
  write_whole_file(path, document.dump(2) + '\n');
}

std::optional<Calibration> read_calibration(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return {};
  try {
    auto calibration = nlohmann::json::parse(read_file(path)).get<Calibration>();
    return calibration.blocks.empty() ? std::nullopt : std::optional(std::move(calibration));
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

StagePrediction predict_stage(const Calibration& calibration, const HaloLayout& layout,
                              const Network& network) {
  const auto cells = static_cast<double>(layout.decomposition().owned(0).volume());
  const double compute = interpolate(calibration.blocks, &BlockCost::cells, cells, &BlockCost::compute);
  const auto face_cells = static_cast<double>(layout.face_cells());
  if (face_cells == 0) return {.seconds = compute};

  const auto of_halo = [&](Cost cost, double at) {
    return interpolate(calibration.blocks, &BlockCost::face_cells, at, cost);
  };
  double exchange = of_halo(&BlockCost::staging, face_cells);
  if (layout.decomposition().ranks() == 1) {
    exchange += of_halo(&BlockCost::mpi_self, face_cells);
  } else {
    const double measured_faces = std::min(face_cells, calibration.blocks.back().face_cells);
    exchange += of_halo(&BlockCost::mpi_pair, face_cells) +
                of_halo(&BlockCost::exchanges, measured_faces) * network.latency +
                of_halo(&BlockCost::bytes, face_cells) / network.bandwidth;
  }
  const double interior = std::max(compute - of_halo(&BlockCost::rim, face_cells), 0.0);
  const double wait = calibration.overlaps ? std::max(exchange - interior, 0.0) : exchange;
  return {.seconds = compute + wait, .halo_seconds = wait};
}

}  // namespace halocline
