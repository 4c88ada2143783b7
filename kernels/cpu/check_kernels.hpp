#pragma once

#include "kernels/backend.hpp"

namespace halocline::cpu {

std::unique_ptr<CheckKernels> make_check_kernels(Backend& backend);

}  // namespace halocline::cpu
