#pragma once

#include <map>

#include "physics/flow_diversion.hpp"
#include "physics/materials/materials.hpp"

namespace halocline {

/// Evaluates a case's material properties, sources and flow on any box. A bad value is an InputError.
class Medium {
 public:
  /// Both must outlive the medium. Without a diversion, its flow is the given one.
  explicit Medium(const Materials& materials, const FlowDiversion* diversion = nullptr);

  const Case& setup() const { return setup_; }
  const Materials& materials() const { return materials_; }
  const MaterialShapes& shapes() const { return materials_.shapes(); }

  const FlowDiversion* diversion() const { return diversion_; }

  /// A property in the cells of a map. It is zero in voids.
  HostField sample(Property property, const MaterialMap& map) const;
  HostField sample(Property property, const Box& box) const { return sample(property, shapes().map(box)); }

  /// One of the case's fields, as it is given.
  HostField at_centres(const FieldInput& input, const Box& box) const {
    return samplers_.at(&input).sample(box);
  }

  /// The given velocity's component along an axis, on the cells' lower faces. It is zero for a computed flow.
  HostField velocity(int axis, const Box& box) const;

  /// As FieldSampler::error_at, for the field that gives a property in a cell of a map.
  InputError error_at(Property property, const MaterialMap& map, const Index3& cell,
                      const std::string& problem, const std::string& rule) const;

 private:
  HostField values_of(Property property, const MaterialMap& map) const;
  std::optional<double> constant_of(Property property, MaterialNumber number) const;
  HostField velocity_from_stream_function(int axis, const Box& box) const;

  const Case& setup_;
  const Materials& materials_;
  const FlowDiversion* diversion_;
  std::map<const FieldInput*, FieldSampler> samplers_;
};

/// The velocity through a face, for a unit of rise of the stream function from one of its ends to the other.
double stream_function_factor(const Grid& grid, int axis, const Index3& face);

}  // namespace halocline
