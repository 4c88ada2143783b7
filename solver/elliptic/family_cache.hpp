// Where a medium has few kinds of cell, it has few kinds of family too: some 30,000 in random pores. What is
// worked out for one family then serves for all that are alike.
#pragma once

#include <omp.h>

#include <bit>

#include "solver/elliptic/family.hpp"
#include "solver/elliptic/word_hash.hpp"

namespace halocline::elliptic {

/// All that decides what becomes of a family on the finest level. It describes the eight corners of the
/// family, which coincide along an axis with one child.
class FamilyKey {
 public:
  using Corners = std::array<Index, Children::most>;

  /// Their offsets in the finest level's arrays.
  static Corners corners_of(const Children& children, const CellLayout& layout) {
    const Index first = layout.offset(children.first);
    const Index x = children.counts[0] - 1;
    const Index y = (children.counts[1] - 1) * layout.stride(1);
    const Index z = (children.counts[2] - 1) * layout.stride(2);
    return {first,     first + x,     first + y,     first + y + x,
            first + z, first + z + x, first + z + y, first + z + y + x};
  }

  /// It equals no family's key.
  FamilyKey() = default;

  /// Enough to decide how the family divides.
  FamilyKey(const Children& children, const Corners& corners, const std::uint32_t* entries) {
    words_[0] = children.counts[0] + 4 * children.counts[1] + 16 * children.counts[2];
    for (std::size_t pair = 0; pair < corners.size() / 2; ++pair)
      words_[1 + pair] = entries[corners[2 * pair]] | std::uint64_t{entries[corners[2 * pair + 1]]} << 32U;
  }

  /// With the slots of the cells around it, which its coarse links name.
  FamilyKey(const Children& children, const Corners& corners, const std::uint32_t* entries,
            const CellLayout& layout, const std::uint8_t* slots)
      : FamilyKey(children, corners, entries) {
    const auto& [first, counts] = children;
    const Index3 down = layout.site(first).down;
    const Index3 up =
        layout.site({first[0] + counts[0] - 1, first[1] + counts[1] - 1, first[2] + counts[2] - 1}).up;
    for (unsigned axis = 0; axis < axis_count; ++axis) {
      std::uint64_t word = 0;
      for (unsigned corner = 0; corner < corners.size(); ++corner)
        word = word << 8U | slots[corners[corner] + ((corner >> axis & 1U) != 0 ? up : down)[axis]];
      words_[words_.size() - axis_count + axis] = word;
    }
  }

  std::uint64_t hash() const { return hash_of_words(words_); }
  bool operator==(const FamilyKey& other) const { return are_same_words(words_, other.words_); }

 private:
  std::array<std::uint64_t, 1 + Children::most / 2 + axis_count> words_{};
};

/// Each thread's results for the families that it has met most recently.
template <class Result>
class FamilyCache {
 public:
  /// Its size follows how many cells share an entry of the table, since a cache is wasted on cells that
  /// differ.
  explicit FamilyCache(Index cells_per_entry)
      : places_(std::bit_ceil(static_cast<std::size_t>(std::min(cells_per_entry, most_places)))),
        of_threads_(omp_get_max_threads()) {}

  /// If the result is not known, `find(result)` must overwrite that of some other family.
  template <class Find>
  const Result& get(const FamilyKey& key, const Find& find) {
    std::vector<Known>& own = of_threads_[omp_get_thread_num()];
    if (own.empty()) own.resize(places_);
    Known& known = own[key.hash() & (places_ - 1)];
    if (known.key != key) {
      known.key = {};  // In case `find` throws.
      find(known.result);
      known.key = key;
    }
    return known.result;
  }

 private:
  static constexpr Index most_places = 1 << 14;

  struct Known {
    FamilyKey key;
    Result result;
  };

  std::size_t places_;
  std::vector<std::vector<Known>> of_threads_;
};

}  // namespace halocline::elliptic
