#include "kernels/formula/formula_kernels.hpp"

#include <map>

#include "kernels/cuda/formula/interpreter_launch.hpp"
#include "kernels/cuda/formula/kernel_source.hpp"
#include "kernels/cuda/formula/loaded_kernel.hpp"
#include "kernels/formula/fusion.hpp"
#include "kernels/formula/source_text.hpp"

namespace halocline::cuda {
namespace {

using formula::Call;
using formula::Offset;
using formula::Program;

template <class Value>
Memory uploaded(const Queue& queue, const std::vector<Value>& values) {
  Memory memory = allocate(std::max<std::size_t>(values.size() * sizeof(Value), 1), MemoryKind::device);
  check(cudaMemcpyAsync(memory.get(), values.data(), values.size() * sizeof(Value), cudaMemcpyDefault,
                        queue.stream.get()),
        "copying a formula's data");
  queue.wait();
  return memory;
}

/// A tile is as wide as a warp where the box allows that, and takes its other threads along y before z.
CellTiles::Entry entry_for(const Box& region, const Box& stored, const Offset& patch, int& tile_count) {
  CellTiles::Entry entry{};
  Index3 patches{};
  for (int axis = 0; axis < axis_count; ++axis) {
    entry.lower[axis] = static_cast<int>(region.lower[axis] - stored.lower[axis]);
    entry.upper[axis] = static_cast<int>(region.upper[axis] - stored.lower[axis]);
    patches[axis] = divide_up(region.extent(axis), patch[axis]);
  }
  int bits_left = std::countr_zero(unsigned{CellTiles::threads});
  constexpr int warp_bits = 5;
  for (const auto& [axis, most_bits] :
       {std::pair{0, warp_bits}, {1, bits_left}, {2, bits_left}, {0, bits_left}}) {
    for (int& bits = entry.thread_bits[axis];
         bits_left > 0 && bits < most_bits && (Index{1} << bits) < patches[axis]; ++bits)
      --bits_left;
  }
  entry.thread_bits[2] += bits_left;
  const auto tiles_along = [&](int axis) {
    return static_cast<int>(divide_up(patches[axis], Index{1} << entry.thread_bits[axis]));
  };
  entry.tiles_along_x = tiles_along(0);
  entry.tiles_along_y = tiles_along(1);
  entry.first_tile = std::exchange(tile_count, tile_count + tiles_along(0) * tiles_along(1) * tiles_along(2));
  return entry;
}

/// One for each launch.
std::vector<CellTiles> tiles_of(const Call& call, const Offset& patch) {
  std::vector<CellTiles> launches;
  for (const Box& region : call.regions) {
    if (region.empty()) continue;
    if (launches.empty() || launches.back().entry_count == CellTiles::most_boxes)
      launches.push_back({call.layout(), {}, 0, 0});
    CellTiles& tiles = launches.back();
    tiles.entries[tiles.entry_count++] = entry_for(region, call.stored, patch, tiles.tile_count);
  }
  return launches;
}

/// A program, with its tables on the card.
class ProgramOnGpu : public formula::Kernel {
 protected:
  ProgramOnGpu(const Queue& queue, Program program) : queue_(queue), program_(std::move(program)) {
    for (const auto& table : program_.tables()) tables_.push_back(uploaded(queue, table->rows()));
  }

  const Queue& queue() const { return queue_; }
  const Program& program() const { return program_; }

  std::vector<void*> addresses_for(const Call& call) const {
    std::vector<void*> addresses;
    for (const formula::Array& array : program_.arrays()) addresses.push_back(call.arrays[array.number]);
    for (const Memory& table : tables_) addresses.push_back(table.get());
    return addresses;
  }

  std::vector<std::uint64_t> arguments_for(const Call& call) const {
    return formula::pack_arguments(program_, addresses_for(call), call.stages);
  }

 private:
  const Queue& queue_;
  Program program_;
  std::vector<Memory> tables_;
};

class CellKernel final : public ProgramOnGpu {
 public:
  CellKernel(const Queue& queue, const Program& program)
      : ProgramOnGpu(queue, program),
        kernel_(queue, cell_kernel_source(program), CellTiles::threads),
        patch_(patch_of(program)),
        least_(program.maximum_count(), -math::infinity()),
        maxima_(uploaded(queue, least_)) {}

  std::vector<double> run(const Call& call) override {
    std::vector<std::uint64_t> arguments = arguments_for(call);
    void* maxima = maxima_.get();
    for (CellTiles& tiles : tiles_of(call, patch_)) {
      std::array<void*, 3> addresses{&tiles, arguments.data(), static_cast<void*>(&maxima)};
      kernel_.launch(
          least_.empty() ? tiles.tile_count : std::min(tiles.tile_count, kernel_.resident_blocks()),
          addresses);
    }
    std::vector<double> found(least_.size());
    if (found.empty()) return found;
    const std::size_t bytes = found.size() * sizeof(double);
    check(cudaMemcpyAsync(found.data(), maxima, bytes, cudaMemcpyDefault, queue().stream.get()),
          "reading maxima");
    check(cudaMemcpyAsync(maxima, least_.data(), bytes, cudaMemcpyDefault, queue().stream.get()),
          "clearing maxima");
    queue().wait();
    return found;
  }

 private:
  LoadedKernel kernel_;
  Offset patch_;
  std::vector<double> least_;
  Memory maxima_;  ///< Between calls they are `least_`.
};

class StripKernel final : public ProgramOnGpu {
 public:
  StripKernel(const Queue& queue, const Program& program, const formula::StripShape& shape)
      : ProgramOnGpu(queue, program),
        shape_(shape),
        kernel_(queue, strip_kernel_source(program, shape), shape.warps * formula::StripShape::lanes,
                shape.shared_bytes(formula::value_bytes(program))) {}

  std::vector<double> run(const Call& call) override {
    std::vector<std::uint64_t> arguments = arguments_for(call);
    for (const Box& region : call.regions) {
      if (region.empty()) continue;
      const auto within = [&](const Index3& corner, int axis) {
        return static_cast<int>(corner[axis] - call.stored.lower[axis]);
      };
      Strips strips{call.layout(),
                    within(region.lower, 0),
                    within(region.upper, 0),
                    within(region.lower, 1),
                    within(region.upper, 1),
                    0,
                    0};
      strips.strips_across = static_cast<int>(
          divide_up(region.extent(0) + strips.left % formula::fused_alignment, shape_.core_width()));
      strips.strip_height = quickest_height(strips.strips_across, region.extent(1));
      std::array<void*, 2> addresses{&strips, arguments.data()};
      kernel_.launch(
          strips.strips_across * static_cast<int>(divide_up(region.extent(1), strips.strip_height)),
          addresses);
    }
    return {};
  }

 private:
  /// Tall strips spend less on filling their pipeline, but may leave a part of the card idle.
  int quickest_height(Index across, Index rows) const {
    constexpr Index most_waves = 8;
    const Index filling = 2 * shape_.depth() * shape_.radius + (shape_.warps + 1) * shape_.window();
    std::pair<Index, Index> best{std::numeric_limits<Index>::max(), rows};
    for (Index waves = 1; waves <= most_waves; ++waves) {
      const Index height =
          divide_up(rows, std::clamp<Index>(waves * kernel_.resident_blocks() / across, 1, rows));
      const Index blocks = across * divide_up(rows, height);
      best = std::min(best, {divide_up(blocks, kernel_.resident_blocks()) * (height + filling), height});
    }
    return static_cast<int>(best.second);
  }

  formula::StripShape shape_;
  LoadedKernel kernel_;
};

class InterpretedGpuKernel final : public ProgramOnGpu {
 public:
  InterpretedGpuKernel(const Queue& queue, const Program& program)
      : ProgramOnGpu(queue, program),
        instructions_(uploaded(queue, program.instructions())),
        results_(uploaded(queue, results_of(program))) {}

  std::vector<double> run(const Call& call) override {
    const Program& own = program();
    const auto count = [](const auto& list) { return static_cast<int>(list.size()); };
    formula::InterpretedProgram interpreted{
        reinterpret_cast<const formula::Instruction*>(instructions_.get()),
        reinterpret_cast<const Result*>(results_.get()),
        count(own.instructions()),
        count(own.results()),
        count(own.uniforms()),
        count(own.arrays()),
        {},
        {}};
    const std::vector<void*> addresses = addresses_for(call);
    std::size_t number = 0;
    for (const formula::Array& array : own.arrays()) {
      interpreted.sources.at(number) = {addresses[number], array.varies,
                                        array.precision == Precision::float32, 0, 0};
      ++number;
    }
    for (const auto& table : own.tables()) {
      interpreted.sources.at(number) = {addresses[number], {}, false, table->halvings(), table->degree()};
      ++number;
    }
    std::ranges::copy(own.evaluate_uniforms(call.stages.front()), interpreted.uniforms.begin());
    for (const CellTiles& tiles : tiles_of(call, {1, 1, 1})) interpret(queue(), tiles, interpreted);
    return {};
  }

 private:
  using Result = formula::InterpretedProgram::Result;

  static std::vector<Result> results_of(const Program& program) {
    std::vector<Result> results;
    for (const Program::Result& result : program.results())
      results.push_back({result.value, result.place, result.target});
    return results;
  }

  Memory instructions_;
  Memory results_;
};

class GpuFormulaKernels final : public formula::FormulaKernels {
 public:
  explicit GpuFormulaKernels(const Queue& queue) : queue_(queue) {}

  std::unique_ptr<formula::Kernel> prepare(const Program& program,
                                           formula::Translation translation) override {
    if (translation == formula::Translation::compiled) return std::make_unique<CellKernel>(queue_, program);
    if (!is_interpretable(program)) throw std::logic_error("the program is too large to be interpreted");
    return std::make_unique<InterpretedGpuKernel>(queue_, program);
  }

  std::unique_ptr<formula::Kernel> prepare_fused(const Program& program, int depth) override {
    const std::optional<formula::StripShape> shape = strip_shape(program, depth);
    return shape ? std::make_unique<StripKernel>(queue_, program, *shape) : nullptr;
  }

 private:
  const Queue& queue_;
};

}  // namespace
}  // namespace halocline::cuda

std::unique_ptr<halocline::formula::FormulaKernels> halocline::formula::FormulaKernels::for_gpu(
    const cuda::Queue& queue) {
  return std::make_unique<cuda::GpuFormulaKernels>(queue);
}
