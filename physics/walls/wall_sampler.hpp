#pragma once

#include "core/gauss_rule.hpp"
#include "core/run_settings.hpp"
#include "physics/walls/piece_finder.hpp"

namespace halocline {

/// Evaluates a wall's data on faces, and refuses those that are invalid. One thread may use it at a time.
class WallSampler {
 public:
  WallSampler(const RunSettings& setup, const Wall& wall)
      : setup_(setup), wall_(wall), survey_(setup.grid, wall) {}

  WallSurvey& survey() { return survey_; }

  /// Prepares for `data_at`. Throws InputError if `part` is null, which says that no part matches the faces.
  void prepare(const WallPart* part, std::span<const WallFace> faces, std::span<const double> times);

  /// Calls `visit(number of the face, its data)` for one of the times. Invalid data are an InputError, or
  /// else are skipped.
  template <class Visit>
  void data_at(Index time_number, const Visit& visit, bool skip_invalid = false) {
    const Operand datum = datum_.at(time_number);
    const Operand transfer = transfer_.at(time_number);
    for (Index i = 0; i < std::ssize(faces_); ++i) {
      const WallData data{datum[i], transfer[i]};
      if (data.is_valid()) {
        visit(i, data);
      } else if (!skip_invalid) {
        refuse(faces_[i], times_[time_number], data);
      }
    }
  }

  /// Calls `visit(face, its closure, time, duration)` at the Gauss points of a piece. The durations add up to
  /// the piece's length.
  template <class Visit>
  void closures_in(const Piece& piece, GaussRule rule, const Visit& visit) {
    if (piece.is_sliver && piece.part == nullptr) return;
    piece_times_.clear();
    for (const GaussPoint& point : rule)
      piece_times_.push_back(piece.period.middle() + point.offset * piece.period.stride);
    prepare(piece.part, piece.faces, piece_times_);
    for (Index number = 0; number < std::ssize(rule); ++number) {
      const auto visit_face = [&](Index i, const WallData& data) {
        visit(faces_[i], faces_[i].closure(piece.part->kind, data), times_[number],
              rule[number].weight * piece.period.stride);
      };
      data_at(number, visit_face, piece.is_sliver);
    }
  }

  InputError error_at(const WallFace& face, double time, const std::string& problem) const;

 private:
  [[noreturn]] void refuse(const WallFace& face, double time, const WallData& data) const;

  const RunSettings& setup_;
  const Wall& wall_;
  WallSurvey survey_;
  PointEvaluator datum_;
  PointEvaluator transfer_;
  std::span<const WallFace> faces_;
  std::span<const double> times_;
  std::vector<double> piece_times_;
};

}  // namespace halocline
