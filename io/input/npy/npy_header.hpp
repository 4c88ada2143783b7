// The start of a .npy file: a signature, a version, and a Python dictionary that describes the array.
#pragma once

#include <string_view>
#include <vector>

#include "io/input/data_file.hpp"
#include "io/input/number_type.hpp"

namespace halocline::npy {

inline constexpr std::string_view signature = "\x93NUMPY";

struct Header {
  NumberType type;
  std::vector<Index> shape;  ///< As NumPy shows it, whatever the order in the file.
  bool is_fortran_order = false;
  Index data_offset = 0;
  Index data_bytes = 0;
};

/// Throws Error unless the array is of real numbers, and the file is long enough for all of them.
Header read_header(const DataFile& file);

}  // namespace halocline::npy
