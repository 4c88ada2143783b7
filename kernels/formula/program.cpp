#include "kernels/formula/program.hpp"

#include <map>
#include <numeric>
#include <set>

#include "kernels/formula/formula_kernels.hpp"
#include "kernels/formula/interpreter.hpp"

namespace halocline::formula {
namespace {

struct FunctionTraits {
  std::string_view name;
  int arity;
  int cost;
};

#define HALOCLINE_TRAITS(name, cost) FunctionTraits{#name, arity_of<math::name>(), cost},
constexpr std::array function_traits{HALOCLINE_FOR_EACH_FUNCTION(HALOCLINE_TRAITS)};
#undef HALOCLINE_TRAITS

const FunctionTraits& traits_of(Operation function) { return function_traits.at(static_cast<int>(function)); }

template <class Item, class IsSame>
int place_in(std::vector<Item>& items, const Item& item, const IsSame& is_same) {
  const auto place = static_cast<int>(std::ranges::find_if(items, is_same) - items.begin());
  if (place == std::ssize(items)) items.push_back(item);
  return place;
}

}  // namespace

/// Lists the uniforms first, and then the other nodes. Each node gets a register of its own.
class Program::Scheduler {
 public:
  explicit Scheduler(Program& program) : program_(program) {}

  void list_uniforms(const Value& value) {
    if (!searched_.insert(value->identity).second) return;
    for (const Value& argument : value->arguments) list_uniforms(argument);
    if (value->change == Change::with_cell) return;
    Instruction instruction{value->operation, next_register(), registers_of(value->arguments)};
    registers_[value->identity] = instruction.result;
    program_.uniforms_.push_back({instruction, value});
  }

  int register_of(const Value& value) {
    if (const auto found = registers_.find(value->identity); found != registers_.end()) {
      if (value->change != Change::with_cell) program_.uniforms_[found->second].is_read_by_cells = true;
      return found->second;
    }
    return registers_[value->identity] =
               value->operation == Operation::root ? list_search(value) : list(value);
  }

  int number_of(const Array& array) {
    return place_in(program_.arrays_, array,
                    [&](const Array& other) { return other.number == array.number; });
  }

 private:
  int next_register() const {
    return static_cast<int>(program_.uniforms_.size() + program_.instructions_.size());
  }

  std::array<int, 3> registers_of(const std::vector<Value>& values) const {
    std::array<int, 3> found{};
    std::ranges::transform(values, found.begin(),
                           [&](const Value& one) { return registers_.at(one->identity); });
    return found;
  }

  int list(const Value& value) {
    for (const Value& argument : value->arguments) register_of(argument);
    Instruction instruction{value->operation, next_register(), registers_of(value->arguments), 0,
                            value->offset};
    if (value->operation == Operation::load || value->operation == Operation::gather)
      instruction.source = number_of(value->array);
    if (value->table) {
      instruction.source = place_in(program_.tables_, value->table, [&](const auto& other) {
        return other->checksum() == value->table->checksum();
      });
    }
    program_.instructions_.push_back(instruction);
    return instruction.result;
  }

  /// The root ends up in the register of its unknown.
  int list_search(const Value& root) {
    for (const Value& argument : root->arguments) list_invariants(argument);
    const int unknown = register_of(root[0]);
    const auto start = static_cast<int>(program_.instructions_.size()) - 1;
    const std::array arguments{unknown, register_of(root[1]), register_of(root[2])};
    program_.instructions_.push_back({Operation::root, unknown, arguments, start});
    return unknown;
  }

  void list_invariants(const Value& value) {
    if (!value->has_unknown) {
      register_of(value);
    } else if (within_searches_.insert(value->identity).second) {
      for (const Value& argument : value->arguments) list_invariants(argument);
    }
  }

  Program& program_;
  std::map<Value::Identity, int> registers_;
  std::set<Value::Identity> searched_;
  std::set<Value::Identity> within_searches_;
};

Program::Program(const std::vector<Output>& outputs) {
  Scheduler scheduler(*this);
  for (const Output& output : outputs) {
    scheduler.list_uniforms(output.value);
    scheduler.list_uniforms(output.place);
  }
  for (const Output& output : outputs) {
    const int value = scheduler.register_of(output.value);
    const int place = scheduler.register_of(output.place);
    const int target = output.kind == Output::Kind::maximum ? 0 : scheduler.number_of(output.target);
    const auto source = output.source ? std::optional(scheduler.number_of(*output.source)) : std::nullopt;
    results_.push_back({output.kind, value, target, place, source});
  }
  allocate_registers();
}

std::vector<double> Program::evaluate_uniforms(std::span<const double> inputs) const {
  std::vector<double> values(uniforms_.size());
  for (const auto& [instruction, value, is_read] : uniforms_) {
    const auto [first, second, third] = instruction.arguments;
    double& result = values[instruction.result];
    if (is_function(instruction.operation)) {
      result = apply_function(instruction.operation, values[first], values[second], values[third]);
    } else if (value->table) {
      result = (*value->table)(values[first]);
    } else {
      result =
          instruction.operation == Operation::input ? inputs[static_cast<int>(value->number)] : value->number;
    }
  }
  return values;
}

std::vector<int> Program::uniforms_that_change(Change change) const {
  std::vector<int> registers;
  for (const Uniform& uniform : uniforms_) {
    if (uniform.is_read_by_cells && uniform.value->change == change)
      registers.push_back(uniform.instruction.result);
  }
  return registers;
}

int Program::maximum_count() const {
  return static_cast<int>(std::ranges::count(results_, Output::Kind::maximum, &Result::kind));
}

int Program::reach(std::optional<int> array) const {
  int cells = 0;
  for (const Instruction& instruction : instructions_) {
    if (instruction.operation != Operation::load || instruction.source != array.value_or(instruction.source))
      continue;
    for (const int along : instruction.offset) cells = std::max(cells, std::abs(along));
  }
  return cells;
}

int Program::cost() const {
  constexpr int of_table = 12;
  constexpr int of_search = 200;
  int total = 0;
  for (const Instruction& instruction : instructions_) {
    if (is_function(instruction.operation)) total += traits_of(instruction.operation).cost;
    if (instruction.operation == Operation::piecewise) total += of_table;
    if (instruction.operation == Operation::root) total += of_search;
  }
  return total;
}

/// Gives a register to a later node once its own has been read for the last time, so that the CPU's rows of
/// registers stay in its cache. A result never takes the register of one of its arguments.
void Program::allocate_registers() {
  const auto first = static_cast<int>(uniforms_.size());
  const auto count = static_cast<int>(instructions_.size());
  std::vector<int> last_use(first + count);
  for (int place = 0; place < count; ++place) {
    const Instruction& instruction = instructions_[place];
    // What a search reads from outside must last through all its steps.
    for (int reader = instruction.operation == Operation::root ? instruction.source : place; reader <= place;
         ++reader) {
      for (const int argument : instructions_[reader].arguments) {
        if (reader == place || argument < first + instruction.source) last_use[argument] = place;
      }
    }
  }
  for (const Result& result : results_) last_use[result.value] = last_use[result.place] = count;

  std::vector<int> renamed(first + count);
  std::iota(renamed.begin(), renamed.end(), 0);
  std::multimap<int, int> by_last_use;
  register_count_ = first;
  for (int place = 0; place < count; ++place) {
    Instruction& instruction = instructions_[place];
    if (instruction.operation != Operation::root) {
      const bool has_free = !by_last_use.empty() && by_last_use.begin()->first < place;
      renamed[instruction.result] =
          has_free ? by_last_use.extract(by_last_use.begin()).mapped() : register_count_++;
      by_last_use.emplace(last_use[instruction.result], renamed[instruction.result]);
    }
    instruction.result = renamed[instruction.result];
    for (int& argument : instruction.arguments) argument = renamed[argument];
  }
  for (Result& result : results_) {
    result.value = renamed[result.value];
    result.place = renamed[result.place];
  }
}

bool is_interpretable(const Program& program) {
  const auto is_plain = [](const Instruction& instruction) {
    return instruction.operation != Operation::gather && instruction.operation != Operation::root;
  };
  const auto uniforms = std::ssize(program.uniforms());
  return std::ranges::all_of(program.instructions(), is_plain) &&
         std::ranges::count(program.results(), Output::Kind::scatter, &Program::Result::kind) ==
             std::ssize(program.results()) &&
         uniforms <= InterpretedProgram::most_uniforms &&
         program.register_count() - uniforms <= InterpretedProgram::most_registers &&
         program.arrays().size() + program.tables().size() <= InterpretedProgram::most_sources;
}

std::string_view name_of(Operation function) { return traits_of(function).name; }

int argument_count(Operation operation) {
  if (is_function(operation)) return traits_of(operation).arity;
  if (operation == Operation::root) return 3;
  return operation == Operation::gather || operation == Operation::piecewise ||
                 operation == Operation::unknown
             ? 1
             : 0;
}

}  // namespace halocline::formula
