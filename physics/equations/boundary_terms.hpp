#pragma once

#include "physics/equations/enthalpy.hpp"

namespace halocline {

/// In any material, and along any axis.
bool conductivity_depends_on(const Physics& physics, Variable variable);

/// One face of a wall or of a void's surface, and the cell inside it. Its areas are over the grid's mean cell
/// volume.
struct BoundarySite {
  struct OfField {
    const Wall* wall = nullptr;  ///< Null if the face is no boundary for this field.
    Value is_exposed = 1;        ///< Not where the cell is void, or a void comes between it and a wall.
    Value inflow{};              ///< As FaceTerms::flow, but into the domain.
  };

  CellMedium cell;
  /// An expression of position on the face, as in ExpressionSite.
  std::function<Value(const Expression&)> sample;
  Value area;                ///< The part of the boundary's true area that this face stands for.
  Value area_over_distance;  ///< From the cell's centre.
  Value axis;
  std::vector<OfField> fields;
};

/// The formulas for what passes a face of a boundary.
///
/// Each field has a value on the face, at which what the cell conducts to it equals what the wall's data
/// give. Data see those values, and not the cells'. The fields find theirs in turn, and a second time if one
/// depends on another.
class BoundaryTerms {
 public:
  /// As WallArrays.
  struct Result {
    Value inflow;
    Value conducted;
    Value conductance;
    Value rise;
    Value share;
    Value mirror;
    Value conductivity;
  };

  /// The site must outlive it.
  explicit BoundaryTerms(const BoundarySite& site, Checks checks = nullptr);

  /// For a field whose boundary it is.
  const Result& operator[](int field) const { return results_[field]; }

 private:
  using OfPart = std::function<Value(const WallPart&, const Value& applies)>;

  /// A face's state for one field, given the values of the others.
  struct Balance {
    Value conductivity;
    Value conductance;  ///< From the centre to the face.
    Value transfer;  ///< By how much the given flux falls for a unit of the value on the face, if it falls.
    Value rise;
    Value conducted;
  };

  ExpressionSite site_with(const FieldValues& values) const;
  Value by_part(int field, const OfPart& of_part, const Value& if_none = 0) const;
  Value is_kind(int field, WallKind kind) const;
  Value datum(const Expression& expression, const FieldValues& values) const;
  Value given_flux(int field, const FieldValues& values, Checks checks = nullptr) const;
  Value flux_of(const Wall& wall, const WallPart& part, int field, const FieldValues& values, Checks checks,
                const Value& applies) const;
  Value conducted_flux(int field, const FieldValues& values) const;
  Value conductivity(int field, const FieldValues& values, Checks checks = nullptr) const;
  Value passes_flux(int field) const;
  bool depends_on(int field, int other) const;
  bool is_linear(int field) const;
  Balance balance(int field, FieldValues values) const;
  Result result_of(int field, const Balance& own, const FieldValues& on_face, Checks checks) const;

  const BoundarySite& site_;
  EquationSet& equations_;
  FieldValues inside_;
  std::vector<Result> results_;
};

}  // namespace halocline
