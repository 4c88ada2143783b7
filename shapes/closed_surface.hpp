#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "shapes/vector3.hpp"

namespace halocline {

namespace shapes {
struct Mesh;
}

struct SurfaceCrossing {
  double position;  ///< Along the line's axis.
  Vector3 normal;   ///< The triangle's unit normal, of either sign.
};

/// A solid that triangles bound: the union of its bodies, less their cavities. Copies share their data.
class ClosedSurface {
 public:
  /// Puts each vertex at `scale * vertex + offset`. Throws an InputError if the mesh bounds no solid.
  ClosedSurface(shapes::Mesh mesh, double scale, const Vector3& offset);

  /// Where the line along `axis` through `point` enters and leaves the solid, in strictly rising order:
  /// always an even number. `point[axis]` is ignored. A position p is inside if `found[2n].position <= p <
  /// found[2n + 1].position`. A line that grazes the surface counts as moved towards positive coordinates, so
  /// a box holds its lower faces and not its upper ones. Clears `found`. Threads may call this at the same
  /// time.
  void crossings(int axis, const Vector3& point, std::vector<SurfaceCrossing>& found) const;

  Extent extent() const;

  /// Of the placed triangles, in their order.
  std::uint64_t checksum() const;

  /// As many as the file has.
  std::size_t triangles() const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace halocline
