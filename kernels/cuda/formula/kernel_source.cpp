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
  constexpr int most_cost = 900;
  formula::Offset patch{1, 1, 1};
  int cells = std::clamp(most_cost / (program.cost() + 1), 1, 8);
  for (const int axis : {2, 1}) {
    const auto reads_along = [&](const formula::Instruction& instruction) {
      return instruction.offset[axis] != 0;
    };
    if (std::ranges::any_of(program.instructions(), reads_along)) patch[axis] = std::min(cells, 4);
    cells /= patch[axis];
  }
  return patch;
}

/// Left to itself, the compiler gives a large patch so many registers that too few warps run.
std::string cell_kernel_source(const formula::Program& program) {
  const formula::Offset patch = patch_of(program);
  const bool is_large = patch[1] * patch[2] > 4;
  return with_formula("cell_formula.cuh", program,
                      fmt::format(R"(extern "C" __global__ void __launch_bounds__(CellTiles::threads{}) {}(
    const __grid_constant__ CellTiles tiles, const __grid_constant__ Arguments<Formula> arguments, double* maxima) {{
  evaluate_cells<Formula, {}, {}>(tiles, arguments, maxima);
}}
)",
                                  is_large ? ", 4" : "", generated_kernel_name, patch[1], patch[2]));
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

extern "C" __global__ void __launch_bounds__({}) {}(
    const __grid_constant__ Strips strips, const __grid_constant__ Arguments<Formula, {}> arguments) {{
  advance_strip<Formula, State>(strips, arguments);
}}
)",
                                  formula::value_bytes(program) == sizeof(double) ? "double" : "float",
                                  shape.radius, shape.columns, shape.levels, shape.warps, shape.parts,
                                  functions, shape.warps * formula::StripShape::lanes,

                                  generated_kernel_name, shape.depth()));
}

}  // namespace halocline::cuda
