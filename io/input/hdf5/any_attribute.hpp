// Reads attributes in whatever type and shape other programs gave them.
#pragma once

#include <string>
#include <vector>

#include "io/hdf5.hpp"

namespace halocline::hdf5 {

bool has_attribute(const Handle& object, const char* name);

/// An attribute's strings, of fixed or variable length. Empty if it is absent or holds no text.
std::vector<std::string> texts_of(const Handle& object, const char* name);

/// The first of those strings without the blanks around it, or "".
std::string text_of(const Handle& object, const char* name);

struct NumberAttribute {
  std::vector<double> values;  ///< Empty if the attribute is absent or holds no numbers.
  bool is_real = false;        ///< Whether its type is a floating-point one.
  bool is_single = false;      ///< Whether that type is narrower than double.
};

/// Numbers that are written as text count too.
NumberAttribute numbers_of(const Handle& object, const char* name);

}  // namespace halocline::hdf5
