#include "solver/flow/buoyant_fields.hpp"

namespace halocline {
namespace {

/// The terms of each buoyant field.
std::map<std::string, std::vector<Buoyancy>> terms_by_field(const Case& setup) {
  std::map<std::string, std::vector<Buoyancy>> terms;
  for (const Buoyancy& one : setup.flow.value().buoyancy) terms[one.field].push_back(one);
  return terms;
}

}  // namespace

BuoyantFields::BuoyantFields(const Case& setup, FlowSpace& space, bool is_box_closed) {
  for (const auto& [name, terms] : terms_by_field(setup))
    fields_.emplace_back(setup, terms, space, is_box_closed);
}

int BuoyantFields::field_count(const Case& setup) {
  int count = 0;
  for (const auto& [name, terms] : terms_by_field(setup)) count += BuoyantField::field_count(setup, terms);
  return count;
}

void BuoyantFields::start_from(const FieldOfName& field, double fluid_share) {
  for (BuoyantField& one : fields_) one.start_from(field(one.name()), fluid_share);
}

void BuoyantFields::save(Attributes& saved) const {
  for (const BuoyantField& one : fields_) saved.entries.push_back({name_of_level(one), one.level()});
}

void BuoyantFields::restore(const Attributes& saved) {
  for (BuoyantField& one : fields_) one.set_level(saved.get<double>(name_of_level(one)));
}

void BuoyantFields::follow(const FieldOfName& field) {
  for (BuoyantField& one : fields_) one.follow(field(one.name()));
}

void BuoyantFields::begin_step(const FieldOfName& field) {
  for (BuoyantField& one : fields_) one.begin_step(field(one.name()));
}

void BuoyantFields::follow_through_step(const FieldOfName& field, const StepTimes& times) {
  for (BuoyantField& one : fields_) one.follow_through_step(field(one.name()), times);
}

BodyForce::AtInstant BuoyantFields::added_to(BodyForce::AtInstant other, double time) {
  for (BuoyantField& one : fields_) other = one.added_to(other, time);
  return other;
}

double BuoyantFields::frequency() const {
  double sum = 0;
  for (const BuoyantField& one : fields_) sum = std::hypot(sum, one.frequency());
  return sum;
}

std::string BuoyantFields::name_of_level(const BuoyantField& one) const {
  return fields_.size() == 1 ? "buoyancy_level" : "buoyancy_level_" + one.name();
}

std::array<double, axis_count> BuoyantFields::sum_of(
    const std::array<double, axis_count>& (BuoyantField::*vector)() const) const {
  std::array<double, axis_count> sum = (fields_.front().*vector)();
  for (auto one = std::next(fields_.begin()); one != fields_.end(); ++one)
    std::ranges::transform(sum, ((*one).*vector)(), sum.begin(), std::plus());
  return sum;
}

}  // namespace halocline
