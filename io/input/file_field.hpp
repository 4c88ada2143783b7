#pragma once

#include <array>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "io/input/axis_alignment.hpp"
#include "io/input/axis_matching.hpp"
#include "io/input/cell_mask.hpp"
#include "io/input/tile_cache.hpp"

namespace halocline {

/// How many cells are in each state but the good one, and which comes first in the grid.
struct CellCensus {
  struct Tally {
    Index count = 0;
    Index first = std::numeric_limits<Index>::max();  ///< As global_index numbers it.

    void merge(const Tally& other) { *this = {count + other.count, std::min(first, other.first)}; }
  };

  const Tally& operator[](CellState state) const { return tallies[static_cast<std::size_t>(state)]; }
  Tally& operator[](CellState state) { return tallies[static_cast<std::size_t>(state)]; }
  void merge(const CellCensus& other) {
    for (std::size_t state = 0; state < tallies.size(); ++state) tallies[state].merge(other.tallies[state]);
  }

  std::array<Tally, cell_state_count> tallies{};
};

/// A field from a file of any format, decoded and laid on the grid as the file and the case mean it. Any
/// thread may read from it. Every failure is an Error.
class FileField {
 public:
  FileField(DatasetReference source, const Grid& grid);

  /// What the file's description of the array gives reason to doubt.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const StoredArray& array() const { return *array_; }

  /// Fills a view within the grid. A cell that is missing, and that the case does not replace, gets NaN.
  void fill(const FieldView& target) const;

  /// Of a box of any size. Unwritten and prefilled cells count as good if the case gives their value, and
  /// the `ignored` cells always do.
  CellCensus census(const Box& box, const CellMask& ignored = {}) const;

 private:
  /// A box whose cells are a rectangular part of the array.
  struct Piece;

  std::vector<Piece> pieces_of(const Box& box) const;
  StoredValues read(const Piece& piece) const;
  void load(const FieldView& target, const Box& box) const;

  /// Cuts a box into parts that are each worth one read.
  std::vector<Box> cut_for_reading(const Box& box) const;

  DatasetReference source_;
  Index3 cells_;
  std::unique_ptr<StoredArray> array_;
  AxisMatch match_;
  std::array<int, axis_count> fastest_first_;  ///< The grid's axes, in the array's order.
  std::array<AxisAlignment, axis_count> alignments_;
  std::vector<std::string> warnings_;
  mutable TileCache cache_;
};

}  // namespace halocline
