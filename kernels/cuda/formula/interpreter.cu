#include "kernels/cuda/formula/interpreter_launch.hpp"
#include "kernels/cuda/launcher.hpp"
#include "kernels/cuda/threads.cuh"

namespace halocline::cuda {
namespace {

__global__ void __launch_bounds__(CellTiles::threads)
    interpret_cells(const __grid_constant__ CellTiles tiles,
                    const __grid_constant__ formula::InterpretedProgram program) {
  const CellTiles::Entry& box = tiles.entry_of(blockIdx.x);
  const formula::Offset cell = CellTiles::first_cell(box, blockIdx.x, threadIdx.x, {1, 1, 1});
  await_previous_kernel();
  if (cell[0] < box.upper[0] && cell[1] < box.upper[1] && cell[2] < box.upper[2])
    program.run(tiles.layout, cell);
}

}  // namespace

void interpret(const Queue& queue, const CellTiles& tiles, const formula::InterpretedProgram& program) {
  Launcher<interpret_cells>::on(queue).launch(queue, tiles.tile_count, CellTiles::threads, 0, tiles, program);
}

}  // namespace halocline::cuda
