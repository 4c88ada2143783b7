#pragma once

#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"
#include "study/scaling_model.hpp"
#include "study/study.hpp"

namespace halocline {

/// Collective over two ranks. Times the study's case on square blocks, from tiny ones up to the block size
/// at the study's smallest rank count, with halos as they travel within a node and between nodes. Only the
/// root computes, so the other rank's back end may be the CPU's. Only the root's result is valid.
Calibration calibrate(Backend& backend, const Communicator& pair, const Study& study);

}  // namespace halocline
