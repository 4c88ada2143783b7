// An array of numbers as a file holds it, with what the file says about its meaning. It knows no grid.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/field_input.hpp"
#include "io/input/encoding.hpp"

namespace halocline {

/// One axis of a stored array.
struct Dimension {
  Index length = 0;
  std::string name{};         ///< Empty if the file gives none.
  std::optional<int> axis{};  ///< The axis in space that the file says this is.
  bool is_time = false;
  bool points_down = false;           ///< Whether its coordinate is a depth.
  std::vector<double> coordinates{};  ///< One for each position, or none.
  double coordinate_epsilon = 0;      ///< The relative precision in which they were stored.
};

/// A rectangular part of an array, with an entry for each dimension.
struct ArrayPart {
  std::vector<Index> start;
  std::vector<Index> count;

  Index volume() const {
    Index cells = 1;
    for (const Index length : count) cells *= length;
    return cells;
  }
};

class StoredArray {
 public:
  virtual ~StoredArray() = default;

  /// Slowest first, unless the array is column-major.
  virtual const std::vector<Dimension>& dimensions() const = 0;
  virtual const Encoding& encoding() const = 0;

  /// Whether MATLAB wrote it, which stores the axes in the reverse of the order that it shows.
  virtual bool is_from_matlab() const = 0;

  virtual bool is_compressed() const = 0;

  /// Whether its first dimension is the fastest, both in the file and in what `read` returns.
  virtual bool is_column_major() const { return false; }

  /// Must be called before `read`, with a part that holds all that will be read. Throws if some of its data
  /// are in other files that are lost or too short. Returns warnings.
  virtual std::vector<std::string> prepare(const ArrayPart& part) = 0;

  /// Any thread may call this.
  virtual StoredValues read(const ArrayPart& part) const = 0;
};

/// Opens an array with the reader for its file's format. Throws Error if there is no such reader or array.
std::unique_ptr<StoredArray> open_array(const DatasetReference& source);

/// "the dataset 'T' in '/data/a.nc'", or "the array in '/data/a.npy'".
std::string describe_dataset(const DatasetReference& source);

}  // namespace halocline
