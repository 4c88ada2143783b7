#pragma once

#include <bitset>
#include <vector>

#include "core/material.hpp"

namespace halocline {

using MaterialSet = std::bitset<max_materials + 1>;

/// The material of each cell of a small box.
class MaterialMap {
 public:
  MaterialMap(const Box& box, MaterialNumber everywhere) : box_(box), numbers_(box.volume(), everywhere) {
    present_.set(everywhere);
  }

  /// `numbers` has x fastest.
  MaterialMap(const Box& box, std::vector<MaterialNumber> numbers, const MaterialSet& present)
      : box_(box), numbers_(std::move(numbers)), present_(present) {}

  const Box& box() const { return box_; }
  const std::vector<MaterialNumber>& numbers() const { return numbers_; }
  const MaterialSet& present() const { return present_; }
  bool is_uniform() const { return present_.count() == 1; }

  const MaterialNumber& operator[](const Index3& cell) const { return numbers_[box_.offset_of(cell)]; }

 private:
  Box box_;
  std::vector<MaterialNumber> numbers_;
  MaterialSet present_;
};

}  // namespace halocline
