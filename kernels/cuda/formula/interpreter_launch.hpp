#pragma once

#include "kernels/cuda/formula/cell_tiles.hpp"
#include "kernels/cuda/queue.hpp"
#include "kernels/formula/interpreter.hpp"

namespace halocline::cuda {

/// The tiles must be for patches of one cell.
void interpret(const Queue& queue, const CellTiles& tiles, const formula::InterpretedProgram& program);

}  // namespace halocline::cuda
