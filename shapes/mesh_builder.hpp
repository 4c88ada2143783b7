#pragma once

#include <cstddef>
#include <vector>

#include "shapes/mesh.hpp"

namespace halocline::shapes {

/// Makes a mesh from separate triangles, by giving equal vertices one number.
class MeshBuilder {
 public:
  explicit MeshBuilder(std::size_t expected_triangles = 0);

  /// Refuses a coordinate that is not finite or too large, and one triangle too many.
  void add(const Corners& corners);

  Mesh finish() &&;

 private:
  Number number_of(const Vector3& vertex);
  Number& slot_of(const Vector3& vertex);
  void double_slots();

  Mesh mesh_;
  /// A hash table of vertex numbers. Its size is a power of two, and it is at most half full.
  std::vector<Number> slots_;
};

}  // namespace halocline::shapes
