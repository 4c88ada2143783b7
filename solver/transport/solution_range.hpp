#pragma once

#include "mpi/communicator.hpp"
#include "physics/wall_patch.hpp"

namespace halocline {

/// Collective. The range of a field together with the values of its walls at one time.
inline Range range_with_walls(const Communicator& communicator, const FieldStatistics& field,
                              const std::vector<WallPatch>& walls, double time) {
  Range range{field.min(), field.max()};
  for (const WallPatch& patch : walls) range.merge(patch.values(time));
  return communicator.merge(range);
}

}  // namespace halocline
