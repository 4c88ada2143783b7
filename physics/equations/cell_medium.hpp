#pragma once

#include "physics/equations/equation_set.hpp"

namespace halocline {

/// A value for each field.
using FieldValues = std::vector<Value>;

/// The formulas for what one cell holds and is made of.
class CellMedium {
 public:
  using Reader = std::function<Value(const Array&)>;

  /// `read` gives an array's value in the cell. The set must outlive it.
  CellMedium(EquationSet& equations, Reader read) : equations_(&equations), read_(std::move(read)) {}

  /// A neighbour of the cell that a program is run for.
  static CellMedium at(EquationSet& equations, const formula::Offset& offset = {}) {
    return {equations, [offset](const Array& array) { return load(array, offset); }};
  }

  EquationSet& equations() const { return *equations_; }
  Value read(const Array& array) const { return read_(array); }

  /// As expressions see them: a field is 0 in its voids.
  FieldValues values() const;

  Value material() const;
  Value is_void(int field) const;

  /// The cell's volume over the grid's mean cell volume.
  Value volume() const;

  /// The stand-in's heat capacity times the volume, including what a cut cell gains from its neighbour. A
  /// cell in which this is zero never changes.
  Value linear_capacity(int field) const;

  /// A property, where the fields have these values. It is 0 in a void, and NaN if it is invalid.
  Value property(int field, Property property, const FieldValues& values, Checks checks = nullptr) const;

  /// `of_input(input)` in the materials whose input for the property may change, and `otherwise()` in the
  /// rest.
  Value by_material(int field, Property property,
                    const std::function<Value(const FieldInput&, const Value& applies)>& of_input,
                    const std::function<Value()>& otherwise) const;

  /// `of_material(number)` for the cell's material.
  Value by_material(int field, const std::function<double(MaterialNumber)>& of_material) const;

  ExpressionSite site(const FieldValues& values) const;

 private:
  Value is_among(int field, const std::function<bool(MaterialNumber)>& is_wanted) const;
  Value steady_property(int field, Property property) const;

  EquationSet* equations_;
  Reader read_;
};

/// The value where it lies within `range`, and NaN elsewhere. The check counts where `applies` holds.
Value required_within(const Value& value, const Range& range, Checks checks, const std::string& key,
                      const std::string& problem, const Value& applies = 1);

/// Adds a check that a value is finite, and returns the value.
Value checked(const Value& value, Checks checks, const std::string& key, const Value& applies = 1);

}  // namespace halocline
