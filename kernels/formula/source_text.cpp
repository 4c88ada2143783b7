#include "kernels/formula/source_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace halocline::formula {
namespace {

std::string literal_text(double number) {
  if (std::isnan(number)) return "math::not_a_number()";
  if (std::isinf(number)) return number > 0 ? "math::infinity()" : "-math::infinity()";
  return fmt::format("{:a}", number);
}

std::string type_text(const Program& program, int number) {
  const Array& array = program.arrays()[number];
  return fmt::format("ArrayType<{}, {}, {}>", number,
                     array.precision == Precision::float64 ? "double" : "float",
                     fmt::join(array.varies, ", "));
}

std::string register_declarations(const Program& program) {
  std::string text;
  for (const int number : program.uniforms_that_change(Change::never))
    text += fmt::format("    const double r{} = {};\n", number,
                        literal_text(program.uniforms()[number].value->number));
  for (const auto& [change, name] :
       {std::pair{Change::with_constants, "constant"}, {Change::with_call, "input"}}) {
    for (int place = 0; const int number : program.uniforms_that_change(change))
      text += fmt::format("    const double r{} = cell.{}({});\n", number, name, place++);
  }
  for (auto number = static_cast<int>(program.uniforms().size()); number < program.register_count(); ++number)
    text += fmt::format("    double r{};\n", number);
  return text;
}

std::string load_text(const Program& program, const Instruction& load) {
  const std::string arguments =
      fmt::format("{}{{}}, {}", type_text(program, load.source), fmt::join(load.offset, ", "));
  const auto part = std::ranges::find(program.results(), load.source, &Program::Result::source);
  if (part == program.results().end()) return fmt::format("cell.at({})", arguments);
  return fmt::format("cell.state({}, {})", part - program.results().begin(), arguments);
}

std::string value_text(const Program& program, const Instruction& instruction) {
  const int first = instruction.arguments[0];
  if (instruction.operation == Operation::load) return load_text(program, instruction);
  if (instruction.operation == Operation::gather)
    return fmt::format("cell.at({}{{}}, static_cast<Index>(r{}))", type_text(program, instruction.source),
                       first);
  if (instruction.operation == Operation::piecewise) {
    const Piecewise& table = *program.tables()[instruction.source];
    return fmt::format("math::piecewise(cell.table({}), {}, {}, r{})",
                       program.arrays().size() + instruction.source, table.halvings(), table.degree(), first);
  }
  return fmt::format(
      "math::{}(r{})", name_of(instruction.operation),
      fmt::join(std::span(instruction.arguments).first(argument_count(instruction.operation)), ", r"));
}

std::string statement_text(const Program& program, const Instruction& instruction) {
  const auto [first, second, third] = instruction.arguments;
  if (instruction.operation == Operation::unknown)
    return fmt::format("    r{0} = r{1};\n    for (math::RootSearch search(r{0}); !search.is_done();) {{\n",
                       instruction.result, first);
  if (instruction.operation == Operation::root)
    return fmt::format("    search.step(r{}, r{});\n    r{} = search.place();\n    }}\n", second, third,
                       first);
  return fmt::format("    r{} = {};\n", instruction.result, value_text(program, instruction));
}

std::string evaluation_text(const Program& program) {
  std::string text = register_declarations(program);
  for (const Instruction& instruction : program.instructions()) text += statement_text(program, instruction);
  for (int number = 0; const Program::Result& result : program.results())
    text += fmt::format("    values[{}] = {{r{}, r{}}};\n", number++, result.value, result.place);
  return text;
}

std::string storing_text(const Program& program) {
  std::string text;
  int maxima = 0;
  for (int number = 0; const Program::Result& result : program.results()) {
    if (result.kind == Output::Kind::maximum) {
      text +=
          fmt::format("    maxima[{0}] = greater_or_nan(maxima[{0}], values[{1}][0]);\n", maxima++, number++);
      continue;
    }
    const std::string place = result.kind == Output::Kind::scatter
                                  ? fmt::format("static_cast<Index>(values[{}][1])", number)
                                  : "0, 0, 0";
    text += fmt::format("    cell.at({0}{{}}, {1}) = static_cast<{0}::Real>(values[{2}][0]);\n",
                        type_text(program, result.target), place, number++);
  }
  return text;
}

}  // namespace

std::string source_text(const Program& program) {
  return fmt::format(R"(struct Formula {{
  static constexpr int address_count = {};
  static constexpr int constant_count = {};
  static constexpr int input_count = {};
  static constexpr int maximum_count = {};
  using Values = std::array<std::array<double, 2>, {}>;

  template <class Cell>
  HALOCLINE_HOST_DEVICE static void evaluate(const Cell& cell, Values& values) {{
{}  }}

  template <class Cell>
  HALOCLINE_HOST_DEVICE static void store(const Cell& cell, const Values& values, double* maxima) {{
{}  }}
}};
)",
                     program.arrays().size() + program.tables().size(),
                     program.uniforms_that_change(Change::with_constants).size(),
                     program.uniforms_that_change(Change::with_call).size(), program.maximum_count(),
                     program.results().size(), evaluation_text(program), storing_text(program));
}

std::vector<std::uint64_t> pack_arguments(const Program& program, std::span<void* const> addresses,
                                          std::span<const std::vector<double>> stages) {
  std::vector<std::uint64_t> words;
  for (void* const address : addresses) words.push_back(std::bit_cast<std::uint64_t>(address));
  words.push_back(0);
  for (const std::vector<double>& inputs : stages) {
    const std::vector<double> uniforms = program.evaluate_uniforms(inputs);
    const auto add_list = [&](Change change) {
      for (const int number : program.uniforms_that_change(change))
        words.push_back(bits_of(uniforms[number]));
      words.push_back(0);
    };
    if (&inputs == stages.data()) add_list(Change::with_constants);
    add_list(Change::with_call);
  }
  return words;
}

}  // namespace halocline::formula
