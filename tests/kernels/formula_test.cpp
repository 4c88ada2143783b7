// The CPU's evaluator, the generated source and the GPU's interpreter must give the same bits, and mean what
// the expression language does.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "core/expression/point_evaluator.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/formula/source_text.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/random_formulas.hpp"
#include "tests/support/scratch_folder.hpp"

namespace halocline::test {
namespace {

using Arrays = std::vector<std::vector<double>>;

Arrays on_cpu(const RandomFormulas& formulas, const formula::Program& program,
              cpu::InstructionSet instructions) {
  return formulas.after(*make_cpu_backend(), [&](const formula::Call& call) {
    formula::FormulaKernels::for_cpu(instructions)
        ->prepare(program, formula::Translation::compiled)
        ->run(call);
  });
}

/// NaNs count as alike, since processors differ in their signs. Most values must be numbers.
void expect_same_bits(const RandomFormulas& formulas, const Arrays& actual, const Arrays& expected) {
  const auto canonical = [](double value) {
    return bits_of(std::isnan(value) ? math::not_a_number() : value);
  };
  Index numbers = 0;
  for (std::size_t one = 0; one < formulas.texts().size(); ++one) {
    const std::size_t array = RandomFormulas::first_result + one;
    EXPECT_TRUE(std::ranges::equal(actual[array], expected[array], {}, canonical, canonical))
        << formulas.texts()[one];
    numbers +=
        std::ranges::count_if(actual[array], [](double value) { return std::isfinite(value) && value != 0; });
  }
  EXPECT_GT(numbers, std::ssize(formulas.texts()) * RandomFormulas::cells / 2);
}

TEST(Formulas, HaveTheSameBitsWithEachInstructionSet) {
  const RandomFormulas formulas(1, 200);
  const formula::Program program = formulas.program(0, 200);
  for (const cpu::InstructionSet instructions : cpu::available_instruction_sets())
    expect_same_bits(formulas, on_cpu(formulas, program, instructions),
                     on_cpu(formulas, program, cpu::InstructionSet::baseline));
}

/// Round-off may flip a condition or cancel badly in a few cells.
TEST(Formulas, MeanWhatTheirExpressionsDo) {
  const RandomFormulas formulas(2, 300);
  const Arrays results = on_cpu(formulas, formulas.program(0, 300), cpu::available_instruction_sets().back());
  std::vector<Point> points;
  for (Index cell = 0; cell < RandomFormulas::cells; ++cell)
    points.push_back({{formulas.arrays()[2][cell], formulas.arrays()[0][cell], formulas.arrays()[1][cell]},
                      static_cast<double>(cell)});
  PointEvaluator evaluator;
  for (std::size_t one = 0; const std::string& text : formulas.texts()) {
    const Expression of_position = RandomFormulas::parsed(text).substituted([](Variable variable) {
      return Expression(field_of(variable) ? static_cast<Variable>(1 + *field_of(variable)) : variable);
    });
    const Operand expected = evaluator(of_position, points, RandomFormulas::time);
    int differences = 0;
    for (Index cell = 0; const double value : results[RandomFormulas::first_result + one++]) {
      const double other = expected[cell++];
      differences +=
          std::isfinite(value) && !(std::abs(value - other) <= 1e-9 * (1 + std::abs(other))) ? 1 : 0;
    }
    if (text.find("random") == std::string::npos) {
      EXPECT_LE(differences, 6) << text;
    }
  }
}

double value_of(const Value& value, double a) {
  std::array<double, 2> values{a};
  const Box cell = Box::of_cell({});
  const formula::Program program({formula::Output::stored(value, RandomFormulas::array(1))});
  formula::FormulaKernels::for_cpu(cpu::InstructionSet::baseline)
      ->prepare(program, formula::Translation::compiled)
      ->run(
          {cell, std::array<void*, 2>{values.data(), &values[1]}, {&cell, 1}, std::array{std::vector{0.0}}});
  return values[1];
}

TEST(Formulas, AreNanWhereverAFunctionThatCountsIsOutsideItsDomain) {
  for (const char* text : {"sqrt(A) > 1", "if(log(A), 1, 2)", "not sqrt(A)", "A < 0 and log(A) < 1",
                           "max(sqrt(A), 0)", "table(A^1.5)"})
    EXPECT_TRUE(std::isnan(value_of(RandomFormulas::lowered(text), -2))) << text;
  for (const char* text : {"if(A > 0, sqrt(A), 0)", "A > 0 and log(A) < 1", "not (A < 0 or log(A) < 1)"})
    EXPECT_EQ(value_of(RandomFormulas::lowered(text), -2), 0) << text;
}

TEST(Formulas, DivideByAConstantAsADivisionDoes) {
  for (const double divisor : {49.0, -49.0, 3.0, 0.1, 1000.0, 0.25, -7e-31, 1e300, 0.0}) {
    const Value quotient = RandomFormulas::lowered(fmt::format("A / ({})", divisor));
    for (const double dividend : {49.0, 1.0, -0.3, 3e3, 1e-9, 1 / 3.0, math::infinity()})
      EXPECT_EQ(value_of(quotient, dividend), dividend / divisor) << dividend << " / " << divisor;
  }
}

TEST(Formulas, HaveTheSlopesOfTheirDifferences) {
  std::vector<std::string> texts{"A^2.5", "1.7^A", "1/A", "table(A)", "-A^3", "mod(3, A)", "atan2(1, A)"};
  for (const Operation& function : named_functions())
    texts.push_back(
        fmt::format("{}({})", function.name,
                    std::array{"A*A + 0.2", "A, 0.9*A + 0.4", "A, A*A, 2"}.at(function.arity - 1)));
  for (const std::string& text : texts) {
    const Value value = RandomFormulas::lowered(text);
    const double slope = (value_of(value, 0.7 + 1e-6) - value_of(value, 0.7 - 1e-6)) / 2e-6;
    EXPECT_NEAR(value_of(derivative(value, load(RandomFormulas::array(0))), 0.7), slope, 1e-8) << text;
  }
}

TEST(Formulas, KeepTheSlopeOfOneTermWhereThatOfAnotherIsNotFinite) {
  for (const char* other : {"sqrt(max(A - 1, 0))", "max(A - 1, 0)^0.7", "1/(1 + exp((1 - A)/0.001))",
                            "exp(-5/A)", "sqrt(A)", "hypot(A, A)", "1/cosh(1000 + A)"}) {
    const Value value = RandomFormulas::lowered(fmt::format("-3*A + {}", other));
    EXPECT_EQ(value_of(derivative(value, load(RandomFormulas::array(0))), 0), -3) << other;
  }
}

TEST(FormulaSource, HoldsNoNameAndNoConstant) {
  const auto source_of = [](const std::string& text) {
    return formula::source_text(
        formula::Program({formula::Output::maximised(RandomFormulas::lowered(text))}));
  };
  const std::string source = source_of("0.04*(1 - A) + table(B*7.5) * exp(-t/3)");
  EXPECT_EQ(source, source_of("0.055*(2 - A) + table(B*1e-9) * exp(-t/11)"));
  EXPECT_NE(source, source_of("0.04*(1 + A) + table(B*7.5) * exp(-t/3)"));
}

/// With a root and a distinct copy of a literal too, which no expression has.
formula::Program with_root(const RandomFormulas& formulas) {
  std::vector<formula::Output> outputs;
  for (const std::string& text : formulas.texts()) {
    Value value = RandomFormulas::lowered(text);
    if (outputs.size() % 10 == 0)
      value = formula::root_of(
          [&](const Value& x) { return x * x * x + Value::of(formula::Operation::tanh, {9 * x}) - value; },
          1);
    if (outputs.size() % 10 == 1) value = value + formula::distinct(0);
    outputs.push_back(formula::Output::stored(
        value, RandomFormulas::array(RandomFormulas::first_result + static_cast<int>(outputs.size()))));
  }
  return formula::Program(outputs);
}

TEST(FormulaSource, CompiledForTheHostHasTheBitsOfTheEvaluator) {
  const RandomFormulas formulas(3, 80);
  const formula::Program program = with_root(formulas);
  const ScratchFolder folder;
  std::ofstream(folder / "formula.cpp") << "#include \"kernels/formula/memory_cell.hpp\"\nusing namespace "
                                           "halocline;\nusing namespace formula;\n"
                                        << formula::source_text(program) << R"(
extern "C" void run(const Arguments<Formula>* arguments, int cells) {
  for (int x = 0; x < cells; ++x) {
    const MemoryCell<Formula> cell{*arguments, {cells, 1}, {x, 0, 0}};
    Formula::Values values;
    Formula::evaluate(cell, values);
    Formula::store(cell, values, nullptr);
  }
})";
  const std::string command =
      fmt::format("'{}' -std=c++20 -O1 {} -shared -fPIC -I'{}' '{}' -o '{}'", HALOCLINE_COMPILER,
                  HALOCLINE_ARITHMETIC_FLAGS, HALOCLINE_SOURCE_FOLDER, (folder / "formula.cpp").string(),
                  (folder / "formula.so").string());
  ASSERT_EQ(std::system(command.c_str()), 0) << command;
  const std::unique_ptr<void, int (*)(void*)> library(dlopen((folder / "formula.so").c_str(), RTLD_NOW),
                                                      dlclose);
  ASSERT_NE(library, nullptr) << dlerror();
  const Arrays compiled = formulas.after(*make_cpu_backend(), [&](const formula::Call& call) {
    std::vector<void*> addresses;
    for (const formula::Array& array : program.arrays()) addresses.push_back(call.arrays[array.number]);
    for (const auto& table : program.tables()) addresses.push_back(const_cast<double*>(table->rows().data()));
    reinterpret_cast<void (*)(const void*, int)>(dlsym(library.get(), "run"))(
        pack_arguments(program, addresses, call.stages).data(), RandomFormulas::cells);
  });
  expect_same_bits(formulas, compiled, on_cpu(formulas, program, cpu::available_instruction_sets().back()));
}

class FormulaKernelsTest : public BackendTest {};

TEST_P(FormulaKernelsTest, HaveTheBitsOfTheEvaluatorWhenCompiled) {
  const auto kernels = make_kernels<formula::FormulaKernels>(backend());
  for (const int seed : {4, 5, 6}) {
    const RandomFormulas formulas(seed, 60);
    const formula::Program program = with_root(formulas);
    const auto kernel = kernels->prepare(program, formula::Translation::compiled);
    expect_same_bits(formulas,
                     formulas.after(backend(), [&](const formula::Call& call) { kernel->run(call); }),
                     on_cpu(formulas, program, cpu::InstructionSet::baseline));
  }
}

TEST_P(FormulaKernelsTest, HaveTheBitsOfTheEvaluatorWhenInterpreted) {
  const auto kernels = make_kernels<formula::FormulaKernels>(backend());
  const RandomFormulas formulas(7, 400);
  const Arrays results = formulas.after(backend(), [&](const formula::Call& call) {
    for (std::size_t first = 0; first < 400; first += 8)
      kernels->prepare(formulas.program(first, 8), formula::Translation::interpreted)->run(call);
  });
  expect_same_bits(formulas, results,
                   on_cpu(formulas, formulas.program(0, 400), cpu::InstructionSet::baseline));
}

TEST_P(FormulaKernelsTest, FindMaximaOfEitherSignAndCountNanAsInfinite) {
  const RandomFormulas formulas(8, 0);
  const Value a = load(RandomFormulas::array(0));
  const formula::Program program({formula::Output::maximised(a), formula::Output::maximised(-9 - a),
                                  formula::Output::maximised(sqrt(a))});
  const auto kernels = make_kernels<formula::FormulaKernels>(backend());
  const auto kernel = kernels->prepare(program, formula::Translation::compiled);
  const auto [least, greatest] = std::ranges::minmax(formulas.arrays()[0]);
  const std::vector expected{greatest, -9 - least, math::infinity()};
  for (int call = 0; call < 2; ++call)
    formulas.after(backend(), [&](const formula::Call& own) { EXPECT_EQ(kernel->run(own), expected); });
}

HALOCLINE_ON_BOTH_BACKENDS(FormulaKernelsTest);

}  // namespace
}  // namespace halocline::test
