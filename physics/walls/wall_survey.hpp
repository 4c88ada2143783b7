#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/expression/bounds_evaluator.hpp"
#include "physics/walls/face_places.hpp"
#include "physics/walls/wall_face.hpp"

namespace halocline {

/// A part of a wall that may apply to some faces.
struct Candidate {
  const WallPart* part = nullptr;
  bool covers_all = false;  ///< Whether its `where` is known to hold on all of those faces.
};

/// Some faces of a wall, and the parts that may apply to them.
struct FaceSet {
  std::span<WallFace> faces{};  ///< Dividing the set reorders them.
  Box box{};                    ///< Contains the faces, and does not depend on which of them a rank holds.
  std::vector<Candidate> candidates{};

  /// The part that applies to all faces, if that is known.
  const WallPart* only_part() const {
    return !candidates.empty() && candidates.front().covers_all ? candidates.front().part : nullptr;
  }
};

/// An interval of time, and the stride over which the roughness of data is judged.
struct Period {
  double start = 0;
  double end = 0;
  double stride = 0;

  static Period whole(double start, double end) { return {start, end, end - start}; }
  double middle() const { return start + (end - start) / 2; }
  std::array<Period, 2> halves() const { return {whole(start, middle()), whole(middle(), end)}; }
};

/// Bounds a wall's data over sets of faces, and divides sets whose faces need different treatment.
///
/// Every decision follows from a set's box and from the expressions, and never from which faces the set
/// holds. A face is thus treated alike on any decomposition.
class WallSurvey {
 public:
  using Visit = std::function<void(FaceSet)>;

  WallSurvey(const Grid& grid, const Wall& wall) : wall_(wall), places_(grid, wall) {}

  const FacePlaces& places() const { return places_; }

  /// From now on, data whose range is narrower than this count as smooth.
  void overlook_swings_below(double swing) { negligible_swing_ = swing; }

  /// Removes the candidates that apply nowhere in the period. Returns the bounds of the data if one part is
  /// left, and otherwise those of the first candidate's `where`.
  ExpressionBounds judge(FaceSet& set, const Period& period);

  /// If the faces differ in their part or in the roughness of their data, calls `visit` for subsets and
  /// returns true. `judged` is what `judge` gave.
  bool divide(const FaceSet& set, const ExpressionBounds& judged, const Period& period, const Visit& visit);

  /// Calls `visit` for the faces that the first candidate covers at `time`, and then for the others.
  void divide_by_first_candidate(const FaceSet& set, double time, const Visit& visit);

  /// Puts the faces that a part's `where` covers at `time` before the others, and returns their number.
  /// Throws InputError if it is NaN on a face.
  std::size_t move_covered_to_front(const WallPart& part, std::span<WallFace> faces, double time);

  /// Calls `visit` for subsets, with those candidates that may apply to them at some time in the period.
  void narrow_down(FaceSet set, const Period& period, const Visit& visit);

  /// Bounds over a box of faces, with the period's stride.
  ExpressionBounds bounds_of(const Expression& expression, const Box& box, const Period& period);

  /// The magnitude of an expression at the face and the time to which its bounds point as the greatest.
  double great_magnitude(const Expression& expression, Box box, Period period);

  /// The faces' centres, valid until the next call.
  std::span<const Point> points_of(std::span<const WallFace> faces);

 private:
  ExpressionBounds bounds_of_data(const WallPart& part, const Box& box, const Period& period);
  bool has_smoother_faces(const FaceSet& set, double roughness, const Period& period);
  static void halve(const FaceSet& set, int axis, const Visit& visit);

  const Wall& wall_;
  FacePlaces places_;
  double negligible_swing_ = 0;
  BoundsEvaluator bounds_;
  PointEvaluator values_;
  std::vector<Point> points_;
};

}  // namespace halocline
