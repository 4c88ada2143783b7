#pragma once

#include "core/range.hpp"
#include "physics/walls/wall_face.hpp"

namespace halocline {

/// Averages a face's closures over a step. For any fixed value of the cell inside, the mean closure lets as
/// much through the wall as they do together.
class StepMean {
 public:
  /// Adds a closure that holds for a `share` of the step, at an `offset` from its middle, in steps.
  void add(const WallFace& face, const WallClosure<double>& closure, double share, double offset);

  /// Its slope is that of the least-squares line, but limited so that the line stays within the data's range.
  WallClosure<double> closure(const WallFace& face) const;

 private:
  /// A weighted mean of data, with their trend.
  class Line {
   public:
    void add(double datum, double weight, double offset);
    double weight() const { return weight_; }
    double mean() const;
    double slope() const;

   private:
    double weight_ = 0;
    double weight_moment_ = 0;
    double sum_ = 0;
    double moment_ = 0;
    Range range_;
  };

  double weight_ = 0;
  double carried_share_ = 0;
  Line target_;  ///< The data of all closures but fluxes, weighted by how strongly each acts on the cell.
  Line flux_;    ///< The jump that fluxes give. It is zero while the face is of another kind.
};

}  // namespace halocline
