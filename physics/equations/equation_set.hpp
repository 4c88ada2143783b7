#pragma once

#include "kernels/formula/program.hpp"
#include "kernels/transport/stage.hpp"
#include "physics/equations/antiderivative.hpp"
#include "physics/equations/array_catalogue.hpp"

namespace halocline {

/// The numbers that each call of a case's programs gives.
struct StageInputs {
  double middle = 0;  ///< Of the step, in time.
  double length = 0;
  /// In lengths from the middle: where sources and walls are read off their lines, and where all else is
  /// evaluated.
  double data_offset = 0;
  double coefficient_offset = 0;
  // As in Stage.
  double keep = 0;
  double gain = 0;
  double pull = 0;
  // Whether what the flow carries counts, and all other terms. Only implicit steps set either to 0.
  double with_flow = 1;
  double without_flow = 1;
  double choice = 0;  ///< As in EquationSet::one_into_scratch.
  /// For each field, the value from which a flow carries the difference. A program without a flow may
  /// have other numbers here.
  std::vector<double> others{};

  static StageInputs instant(double time) { return {.middle = time}; }

  StageInputs with(const Stage& stage) const {
    StageInputs inputs = *this;
    inputs.keep = stage.keep;
    inputs.gain = stage.gain;
    inputs.pull = stage.pull;
    inputs.data_offset = stage.wall_offset;
    return inputs;
  }

  static constexpr std::array members{&StageInputs::middle,       &StageInputs::length,
                                      &StageInputs::data_offset,  &StageInputs::coefficient_offset,
                                      &StageInputs::keep,         &StageInputs::gain,
                                      &StageInputs::pull,         &StageInputs::with_flow,
                                      &StageInputs::without_flow, &StageInputs::choice};

  static Value of(double StageInputs::*member) {
    return formula::input(static_cast<int>(std::ranges::find(members, member) - members.begin()));
  }

  static Value other(int number) { return formula::input(static_cast<int>(members.size()) + number); }
};

/// Something that can go wrong in a case's data during a run.
struct DataCheck {
  std::string key;
  std::string problem;
  Value fails;
};

/// Null where the checks are not wanted.
using Checks = std::vector<DataCheck>*;

/// What all formulas of Case::fields are built from.
class EquationSet {
 public:
  /// The case must outlive it. Throws InputError.
  explicit EquationSet(const Case& setup);
  EquationSet(const EquationSet&) = delete;
  EquationSet& operator=(const EquationSet&) = delete;

  const Case& setup() const { return setup_; }
  const Grid& grid() const { return setup_.grid; }
  int count() const { return static_cast<int>(setup_.fields.size()); }
  const Physics& physics(int field) const { return setup_.fields[field].physics; }
  const Case& stand_in(int field) const { return stand_ins_[field]; }
  /// As time_factor_of_flow gives it.
  const std::optional<Expression>& flow_time_factor(int field) const { return flow_time_factors_[field]; }
  const std::vector<double>& typical() const { return typical_; }

  ArrayCatalogue& arrays() { return arrays_; }
  const ArrayCatalogue& arrays() const { return arrays_; }

  bool flows() const { return physics(0).flows(); }

  /// Whether its amount is not proportional to it, so that the state holds its enthalpy too.
  bool has_enthalpy(int field) const {
    return physics(field).has_latent_heat() || physics(field).may_change(Property::heat_capacity);
  }

  /// Whether anything passes a side of the domain, which the grid must have.
  bool is_open(int axis, int side) const;

  const Wall& wall(int field, int axis, int side) const;

  /// Whether a surface close to a centre slows that cell, as slowing_factor says.
  bool slows_cells() const {
    return setup_.scheme != SchemeChoice::implicit && setup_.scheme != SchemeChoice::steady;
  }

  // The arrays of the state. A field's conserved quantity is its enthalpy if it has one, and otherwise its
  // value.
  Array value(int field) { return lent("value", field); }
  Array conserved(int field) { return has_enthalpy(field) ? lent("enthalpy", field) : value(field); }

  /// An array of the whole stored box, in the run's precision unless another is given.
  Array lent(const std::string& name, int number, std::optional<Precision> precision = {});

  /// v times the face's relative area over the mean spacing, on the lower faces.
  Array computed_flow(int axis) {
    return arrays_.array("flow " + std::to_string(axis), all_axes, ArrayCatalogue::Kept{},
                         setup_.compute.precision);
  }

  /// An array of doubles that any program may overwrite.
  Array scratch() { return arrays_.array("scratch", all_axes, ArrayCatalogue::Kept{}); }

  /// Stores the value whose place in the list is StageInputs::choice.
  formula::Output one_into_scratch(std::span<const Value> values);

  static StepTime step_time();
  static Value coefficient_time();
  static Value reference(int field) { return StageInputs::other(field); }

  /// The weight of what the flow carries, or of all other terms.
  Value weight_of(double StageInputs::*terms) const;

  /// The rule for sources that mix t with position or with the fields.
  GaussRule rule_for_sources() const;

  /// An array of an expression of position. `point_of` gives the place that a cell's value is for, and `name`
  /// stands for that function. Along `flat_axis` the array has one layer.
  Array sampled(const Expression& expression, const std::string& name,
                const std::function<Point(const Index3&)>& point_of, std::optional<int> flat_axis = {});

  /// An array from a field's stand-in, which may vary wherever these properties or the cells do.
  Array of_medium(int field, const std::string& name, const std::vector<Property>& properties,
                  const std::function<HostField(const Medium&, const Box&)>& fill);

  const Antiderivative& antiderivative(const FieldInput& heat_capacity, int field);

 private:
  const Case& setup_;
  std::vector<double> typical_;
  std::vector<Case> stand_ins_;
  std::vector<std::optional<Expression>> flow_time_factors_;
  ArrayCatalogue arrays_;
  std::map<const FieldInput*, Antiderivative> antiderivatives_;
};

}  // namespace halocline
