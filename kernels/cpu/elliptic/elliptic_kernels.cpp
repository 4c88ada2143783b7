#include "kernels/elliptic/elliptic_kernels.hpp"

#include "kernels/cpu/cells/row_tasks.hpp"

namespace halocline::elliptic {
namespace {

template <class Operation, class Form>
constexpr bool sweeps_in =
    std::is_same_v<Operation, FirstSweep<Form>> || std::is_same_v<Operation, Sweep<Form>> ||
    std::is_same_v<Operation, Residual<Form>>;

/// Whether an operation never reads what it writes.
template <class Operation>
constexpr bool may_repeat = sweeps_in<Operation, SeparableForm> || sweeps_in<Operation, ApertureForm>;

template <class Operation>
struct OperationLoop {
  const Operation& given;

  [[gnu::always_inline]] void row(const Coordinates& cell, int length) const {
    // The compiler knows that no store in the loop changes this local copy, which lets it vectorise.
    const Operation operation = given;
    const CellLayout& layout = operation.cells.layout;
    const Site first = layout.site(cell);
    operation(first);
    cpu::visit_in_vectors(length - 2, may_repeat<Operation>,
                          [&](int x) HALOCLINE_INLINE_LAMBDA { operation(cpu::further(first, x + 1)); });
    if (length > 1) operation(layout.site({cell[0] + length - 1, cell[1], cell[2]}));
  }
};

/// Takes the terms of several cells' sums side by side, each in the order in which AxisTransform does.
template <>
struct OperationLoop<AxisTransform> {
  const AxisTransform& transform;

  [[gnu::always_inline]] void row(Coordinates cell, int length) const {
    const int end = cell[0] + length;
    take_groups<64>(cell, end);
    take_groups<32>(cell, end);
    take_groups<8>(cell, end);
    take_groups<1>(cell, end);
  }

  template <int Width>
  [[gnu::always_inline]] void take_groups(Coordinates& cell, int end) const {
    for (; cell[0] + Width <= end; cell[0] += Width) {
      const Index offset = transform.cells.layout.offset(cell);
      const AxisTransform::Terms terms = transform.terms_of(cell, offset);
      // Along x the cells share their values, and along another axis their weights.
      const AxisTransform::Series shared = transform.axis == 0 ? terms.values : terms.weights;
      const AxisTransform::Series own = transform.axis == 0 ? terms.weights : terms.values;
      std::array<float, Width> sums{};
      for (int term = 0; term < terms.count; ++term) {
#pragma omp simd
        for (int x = 0; x < Width; ++x) sums[x] = std::fma(shared[term], (&own[term])[x], sums[x]);
      }
      for (int x = 0; x < Width; ++x) transform.store(offset + x, sums[x]);
    }
  }
};

template <class Measured>
struct MeasurementLoop {
  const Measured& measured;
  Tally tally;

  [[gnu::always_inline]] void row(const Coordinates& cell, int length) {
    const Measured own = measured;
    const Tally scales = tally;
    const CellLayout& layout = own.cells.layout;
    const Site first = layout.site(cell);
    Tally::Part part;
    scales.add_to(part, own(first));
    for (int x = 1; x < length - 1; ++x) scales.add_to(part, own(cpu::further(first, x)));
    if (length > 1) scales.add_to(part, own(layout.site({cell[0] + length - 1, cell[1], cell[2]})));
    tally.add(part);
  }
};

class CpuEllipticKernels final : public EllipticKernels {
 public:
  explicit CpuEllipticKernels(cpu::InstructionSet instructions) : instructions_(instructions) {}

  void run(const SingleOperation& operation) override {
    std::visit([&](const auto& one) { run_on_threads(one); }, operation);
  }

  Tally measure(const Measurement& measurement, const Tally& empty) override {
    return std::visit([&](const auto& one) { return measure_on_threads(one, empty); }, measurement);
  }

  std::function<void()> prepare(const std::vector<CycleStep>& steps) override {
    std::vector<CycleOperation> operations;
    for (const CycleStep& step : steps) {
      std::ranges::copy(std::visit([](const auto& one) { return operations_of(one); }, step),
                        std::back_inserter(operations));
    }
    return [this, operations] {
      for (const CycleOperation& operation : operations)
        std::visit([&](const auto& one) { run_on_threads(one); }, operation);
    };
  }

 private:
  template <class Operation>
  void run_on_threads(const Operation& operation) const {
    cpu::for_each_row(instructions_, operation.cells, OperationLoop<Operation>{operation});
  }

  template <class Measured>
  Tally measure_on_threads(const Measured& measured, const Tally& empty) const {
    Tally total = empty;
    cpu::for_each_row(instructions_, measured.cells, MeasurementLoop<Measured>{measured, empty},
                      [&](const auto& loop) { total.merge(loop.tally); });
    return total;
  }

  cpu::InstructionSet instructions_;
};

}  // namespace

std::unique_ptr<EllipticKernels> EllipticKernels::for_cpu(cpu::InstructionSet instructions) {
  return std::make_unique<CpuEllipticKernels>(instructions);
}

}  // namespace halocline::elliptic
