// Finds a dataset in a file, or says why it is not there.
#pragma once

#include "core/field_input.hpp"
#include "io/hdf5.hpp"

namespace halocline::hdf5 {

/// Opens a dataset of real numbers. Its file stays open as long as it does.
Handle find_numbers(const DatasetReference& source, const Handle& access = dataset_access());

bool holds_numbers(const Handle& dataset);

/// The file in which an object lies. Through an external link, that is another than the one that was opened.
std::filesystem::path file_of(const Handle& object);

/// An object's path within its file.
std::string path_of(const Handle& object);

/// The text that `get(buffer, size)` gives. Like many of HDF5's functions, `get` returns the text's length.
template <class Get>
std::string fetch_text(const Get& get) {
  std::string text(check(get(nullptr, 0), "reading a name"), '\0');
  check(get(text.data(), text.size() + 1), "reading a name");
  return text;
}

}  // namespace halocline::hdf5
