// Parses text such as {'descr': '<f8', 'fortran_order': False, 'shape': (22, 37), }.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/input/data_file.hpp"

namespace halocline::npy {

struct HeaderDictionary {
  std::string type_code;
  bool is_fortran_order = false;
  std::vector<Index> shape;  ///< No length is negative.
};

/// Refuses `file` if the text has another form, or describes a structured array.
HeaderDictionary parse_dictionary(const DataFile& file, std::string_view text);

}  // namespace halocline::npy
