#pragma once

#include "kernels/backend.hpp"
#include "mpi/communicator.hpp"
#include "study/scaling_model.hpp"
#include "study/study.hpp"

namespace halocline {

/// Collective over two ranks. Times the study's case on square blocks, from tiny ones up to the size of its
/// first point's. The root alone uses its device and has the result, so both ranks may share a card.
Calibration calibrate(Backend& backend, const Communicator& pair, const Study& study);

}  // namespace halocline
