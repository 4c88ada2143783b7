#include "kernels/formula/fusion.hpp"

#include "kernels/formula/formula_kernels.hpp"

namespace halocline::formula {
namespace {

static_assert(StripShape::alignment == fused_alignment);

constexpr int most_warps = 4;
constexpr int most_shared_bytes = 64 << 10;

/// Of a thread's 255 registers, those for the rows that wait between two steps of the pipeline.
constexpr int most_held_registers = 128;

/// The arithmetic of a warp's unrolled loop. More takes long to compile, and leaves the instruction cache.
constexpr int most_unrolled_cost = 2400;

/// The additions that take as long as loading and storing one value does.
constexpr int cost_of_memory = 90;

int held_rows(const Program& program, int radius) {
  int rows = 0;
  for (const Program::Result& result : program.results())
    rows += program.reach(result.source.value()) > 0 ? 2 * radius : radius;
  return rows;
}

}  // namespace

int value_bytes(const Program& program) {
  return static_cast<int>(bytes_per_value(program.arrays()[program.results().front().target].precision));
}

std::optional<StripShape> strip_shape(const Program& program, int depth) {
  const int radius = std::max(program.reach(), 1);
  for (const int columns : {4, 2}) {
    for (int warps = 1; warps <= most_warps && columns * value_bytes(program) >= 16; ++warps) {
      const StripShape shape{radius, columns, depth / warps, warps,
                             static_cast<int>(program.results().size())};
      const bool fits = 2 * shape.levels * columns * held_rows(program, radius) <= most_held_registers &&
                        shape.levels * columns * shape.window() * program.cost() <= most_unrolled_cost &&
                        shape.shared_bytes(value_bytes(program)) <= most_shared_bytes;
      if (shape.depth() == depth && fits && 3 * shape.core_width() >= 2 * shape.width()) return shape;
    }
  }
  return {};
}

int fused_depth(const Program& program, int most) {
  constexpr int deepest = 8;
  const auto parts = static_cast<int>(program.results().size());
  int depth = std::min(
      {most, deepest, static_cast<int>(divide_up(Index{cost_of_memory} * parts, program.cost() + 1))});
  while (depth > 1 && !strip_shape(program, depth)) --depth;
  return depth;
}

}  // namespace halocline::formula
