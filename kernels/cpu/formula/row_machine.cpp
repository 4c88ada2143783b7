#include "kernels/cpu/formula/row_machine.hpp"

#include <numeric>

namespace halocline::cpu {
namespace {

using formula::Instruction;
using formula::Operation;

template <auto Function>
[[gnu::always_inline]] inline void function_loop(double* __restrict results, const double* first,
                                                 const double* second, const double* third, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i)
    results[i] = formula::call_function<Function>(first[i], second[i], third[i]);
}

template <auto Function>
struct FunctionLoops {
  static void baseline(double* results, const double* first, const double* second, const double* third,
                       int count) {
    function_loop<Function>(results, first, second, third, count);
  }

  HALOCLINE_TARGET("avx2,fma")
  static void avx2(double* results, const double* first, const double* second, const double* third,
                   int count) {
    function_loop<Function>(results, first, second, third, count);
  }

  HALOCLINE_TARGET("avx512f")
  static void avx512(double* results, const double* first, const double* second, const double* third,
                     int count) {
    function_loop<Function>(results, first, second, third, count);
  }

  static auto with(InstructionSet instructions) {
    if (instructions == InstructionSet::avx512) return avx512;
    return instructions == InstructionSet::avx2 ? avx2 : baseline;
  }
};

struct TableLoop {
  const formula::Piecewise& table;

  [[gnu::always_inline]] void run(double* results, const double* arguments, int count) const {
    for (int i = 0; i < count; ++i)
      results[i] = math::piecewise(table.rows().data(), table.halvings(), table.degree(), arguments[i]);
  }
};

}  // namespace

#define HALOCLINE_LOOP(name, cost) FunctionLoops<math::name>::with(instructions),
RowMachine::RowMachine(const formula::Program& program, InstructionSet instructions)
    : program_(program),
      instructions_(instructions),
      loops_{HALOCLINE_FOR_EACH_FUNCTION(HALOCLINE_LOOP)},
      is_written_(program.arrays().size()),
      rows_(program.register_count()),
      searches_(most_cells) {
  for (const Row& row : rows_) registers_.push_back(row.values.data());
  for (const formula::Program::Result& result : program.results()) {
    if (result.kind != formula::Output::Kind::maximum) is_written_[result.target] = true;
  }
}
#undef HALOCLINE_LOOP

void RowMachine::begin_call(const Setting& setting) {
  setting_ = setting;
  for (std::size_t number = 0; number < setting.uniforms.size(); ++number) {
    const bool is_new = bits_of(rows_[number].values[0]) != bits_of(setting.uniforms[number]);
    if (is_new && program_.uniforms()[number].is_read_by_cells)
      rows_[number].values.fill(setting.uniforms[number]);
  }
  maxima_.assign(program_.maximum_count(), -math::infinity());
}

void RowMachine::run(const formula::Offset& start, int axis, int cells) {
  start_ = start;
  axis_ = axis;
  cells_ = cells;
  const std::vector<Instruction>& instructions = program_.instructions();
  for (std::size_t place = 0; place < instructions.size(); ++place) {
    const Instruction& instruction = instructions[place];
    const auto [first, second, third] = instruction.arguments;
    double* const row = rows_[instruction.result].values.data();
    registers_[instruction.result] = row;
    if (formula::is_function(instruction.operation)) {
      loops_[static_cast<int>(instruction.operation)](row, registers_[first], registers_[second],
                                                      registers_[third], cells);
    } else if (instruction.operation == Operation::load) {
      registers_[instruction.result] = load(instruction, row);
    } else if (instruction.operation == Operation::unknown) {
      for (int i = 0; i < cells; ++i) searches_[i] = math::RootSearch(row[i] = registers_[first][i]);
    } else if (instruction.operation == Operation::root) {
      if (continues_search(instruction)) place = instruction.source;
    } else {
      look_up(instruction, row);
    }
  }
  double* maximum = maxima_.data();
  for (const formula::Program::Result& result : program_.results()) deliver(result, maximum);
}

RowMachine::Line RowMachine::line_in(int array, const formula::Offset& offset) const {
  const auto& [number, varies, precision] = program_.arrays()[array];
  const auto place = [&, &along = varies](const formula::Offset& cell) {
    return setting_.layout.place(along[0], along[1], along[2], cell);
  };
  formula::Offset step{};
  step[axis_] = 1;
  return {setting_.arrays[number], precision, place(start_) + place(offset), place(step)};
}

/// Adjacent doubles are read where they are, unless the program may overwrite them.
const double* RowMachine::load(const Instruction& instruction, double* row) const {
  const Line line = line_in(instruction.source, instruction.offset);
  if (line.precision == Precision::float64 && line.stride == 1 && !is_written_[instruction.source])
    return static_cast<const double*>(line.data) + line.first;
  with_real_type(line.precision, [&]<class Real>(Real) {
    const Real* const values = static_cast<const Real*>(line.data) + line.first;
    if (line.stride == 0) {
      std::fill_n(row, cells_, *values);
    } else if (line.stride == 1) {
      std::copy_n(values, cells_, row);
    } else {
      for (int i = 0; i < cells_; ++i) row[i] = values[i * line.stride];
    }
  });
  return row;
}

/// For a gather or a table.
void RowMachine::look_up(const Instruction& instruction, double* row) const {
  const double* const arguments = registers_[instruction.arguments[0]];
  if (instruction.operation == Operation::piecewise) {
    const TableLoop loop{*program_.tables()[instruction.source]};
    return run_with_fma(instructions_, loop, row, arguments, cells_);
  }
  const formula::Array& array = program_.arrays()[instruction.source];
  with_real_type(array.precision, [&]<class Real>(Real) {
    const auto* const values = static_cast<const Real*>(setting_.arrays[array.number]);
    for (int i = 0; i < cells_; ++i) row[i] = values[static_cast<Index>(arguments[i])];
  });
}

/// A cell whose search is done keeps its root while the others go on.
bool RowMachine::continues_search(const Instruction& root) {
  bool continues = false;
  for (int i = 0; i < cells_; ++i) {
    searches_[i].step(registers_[root.arguments[1]][i], registers_[root.arguments[2]][i]);
    rows_[root.result].values[i] = searches_[i].place();
    continues = continues || !searches_[i].is_done();
  }
  return continues;
}

void RowMachine::deliver(const formula::Program::Result& result, double*& maximum) {
  const double* const values = registers_[result.value];
  if (result.kind == formula::Output::Kind::maximum) {
    *maximum = std::accumulate(values, values + cells_, *maximum, [](double greatest, double value) {
      return formula::raised_to(greatest, value);
    });
    ++maximum;
    return;
  }
  const Line line = line_in(result.target, {});
  with_real_type(line.precision, [&]<class Real>(Real) {
    auto* const target = static_cast<Real*>(line.data);
    if (result.kind == formula::Output::Kind::scatter) {
      for (int i = 0; i < cells_; ++i)
        target[static_cast<Index>(registers_[result.place][i])] = static_cast<Real>(values[i]);
    } else if (line.stride == 1) {
      std::copy_n(values, cells_, target + line.first);
    } else {
      for (int i = 0; i < cells_; ++i) target[line.first + i * line.stride] = static_cast<Real>(values[i]);
    }
  });
}

}  // namespace halocline::cpu
