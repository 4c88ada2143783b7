#include "kernels/cuda/formula/kernel_source.hpp"

#include <fmt/format.h>

#include "kernels/formula/fusion.hpp"
#include "kernels/formula/source_text.hpp"

namespace halocline::cuda {
namespace {

std::string with_formula(std::string_view header, const formula::Program& program, const std::string& rest) {
  return fmt::format(R"(#include "kernels/cuda/formula/{}"

using namespace halocline;
using namespace halocline::cuda;
using namespace halocline::formula;

{}
{})",
                     header, formula::source_text(program), rest);
}

template <class OfPart>
std::string function_of_part(const formula::Program& program, std::string_view name, const OfPart& of_part) {
  std::string choices;
  for (int part = 0; const formula::Program::Result& result : program.results())
    choices += fmt::format("part == {} ? {} : ", part++, of_part(result));
  return fmt::format("  static constexpr int {}(int part) {{ return {}0; }}\n", name, choices);
}

}  // namespace

/// A patch pays only if its cells share loads, and if their work fits in the registers.
formula::Offset patch_of(const formula::Program& program) {
  formula::Offset patch{1, 1, 1};
  for (const int axis : {2, 1}) {
    const auto reads_along = [&](const formula::Instruction& instruction) {
      return instruction.offset[axis] != 0;
    };
    if (std::ranges::none_of(program.instructions(), reads_along)) continue;
    patch[axis] = std::clamp(640 / (program.cost() + 1), 1, 4);
    if (const char* tuned = std::getenv("TUNE_PATCH")) std::sscanf(tuned, "%d,%d", &patch[1], &patch[2]);
    break;
  }
  return patch;
}

std::string cell_kernel_source(const formula::Program& program) {
  const formula::Offset patch = patch_of(program);
  return with_formula("cell_formula.cuh", program,
                      fmt::format(R"(extern "C" __global__ void __launch_bounds__(CellTiles::threads{}) {}(
    const __grid_constant__ CellTiles tiles, const __grid_constant__ Arguments<Formula> arguments, double* maxima) {{
  evaluate_cells<Formula, {}, {}>(tiles, arguments, maxima);
}}
)",
                                  std::getenv("TUNE_BLOCKS") ? std::getenv("TUNE_BLOCKS") : "",
                                  generated_kernel_name, patch[1], patch[2]));
}

std::string strip_kernel_source(const formula::Program& program, const formula::StripShape& shape) {
  using Result = formula::Program::Result;
  const std::string functions =
      function_of_part(program, "source", [](const Result& part) { return part.source.value(); }) +
      function_of_part(program, "target", [](const Result& part) { return part.target; }) +
      function_of_part(program, "spreads", [&](const Result& part) { return program.reach(part.source); });
  return with_formula("strip_formula.cuh", program,
                      fmt::format(R"(struct State {{
  using Real = {};
  static constexpr StripShape shape() {{ return {{{}, {}, {}, {}, {}}}; }}
{}}};

extern "C" __global__ void __launch_bounds__({}{}) {}(
    const __grid_constant__ Strips strips, const __grid_constant__ Arguments<Formula, {}> arguments) {{
  advance_strip<Formula, State>(strips, arguments);
}}
)",
                                  formula::value_bytes(program) == sizeof(double) ? "double" : "float",
                                  shape.radius, shape.columns, shape.levels, shape.warps, shape.parts,
                                  functions, shape.warps * formula::StripShape::lanes,
                                  std::getenv("TUNE_SBLOCKS") ? std::getenv("TUNE_SBLOCKS") : "",
                                  generated_kernel_name, shape.depth()));
}

}  // namespace halocline::cuda
