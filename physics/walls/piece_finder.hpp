#pragma once

#include "physics/walls/wall_survey.hpp"

namespace halocline {

/// An interval of time in which one part applies to some faces, and its data are smooth enough to be sampled.
struct Piece {
  std::span<WallFace> faces{};
  const WallPart* part = nullptr;  ///< Null if no part matches.
  Period period;
  bool varies = false;
  /// Whether this is the few units of round-off around a switch, where the data may be undefined.
  bool is_sliver = false;
};

/// Cuts an interval of time into pieces at the switches and around the peaks of a wall's data. It finds them
/// from bounds on the expressions, so it misses none, however narrow.
class PieceFinder {
 public:
  /// Returns whether to go on.
  using Visit = std::function<bool(const Piece&)>;

  enum class Outcome {
    complete,
    sampled,   ///< Bounds could not locate a switch, as in random(t) > 0.5. The data there are only sampled.
    stopped,   ///< By the visitor.
    too_many,  ///< There are more pieces than the limit, and the rest were not visited.
  };

  /// `most_pieces` is for any one face.
  PieceFinder(WallSurvey& survey, Index most_pieces, Visit visit)
      : survey_(survey), most_pieces_(most_pieces), visit_(std::move(visit)) {}

  /// Visits pieces that cover the period for every face, in no particular order.
  Outcome find(const FaceSet& set, const Period& period);

 private:
  /// What the search has met so far, for one set of faces. Subsets each go on with a copy, so that no face's
  /// pieces depend on which other faces there are.
  struct Progress {
    Index pieces = 0;
    double integral = 0;  ///< Roughly, of the data's magnitude.
  };

  void search(FaceSet set, Period period, Progress& progress);
  void search_halves(const FaceSet& set, const Period& period, Progress& progress);
  static bool is_resolved(const ExpressionBounds& judged, const Period& period, const Progress& progress);
  double last_time_before_switch(const FaceSet& set, const Period& period, double least_length,
                                 std::optional<double> likely_share);
  double cross_switch(const FaceSet& set, const Period& period, double length, Progress& progress);
  void emit(const FaceSet& set, Piece piece, Progress& progress);
  double sliver_length(double time) const;
  bool has_ended() const { return outcome_ == Outcome::stopped || outcome_ == Outcome::too_many; }

  WallSurvey& survey_;
  Index most_pieces_;
  Visit visit_;
  double whole_length_ = 0;
  Outcome outcome_ = Outcome::complete;
};

}  // namespace halocline
