// The materials that a case names, and the contacts between them.
#pragma once

#include <cstdint>
#include <limits>

#include "core/field_input.hpp"
#include "core/wall.hpp"

namespace halocline {

/// A material's place in the case's list. The number after the last stands for the cells that none claims.
using MaterialNumber = std::uint8_t;

inline constexpr std::size_t max_materials = std::numeric_limits<MaterialNumber>::max();
inline constexpr std::size_t max_contacts = 1024;

/// What can be said of the medium in each cell.
enum class Property { conductivity_x, conductivity_y, conductivity_z, heat_capacity, source, decay };

inline constexpr std::array all_properties{Property::conductivity_x, Property::conductivity_y,
                                           Property::conductivity_z, Property::heat_capacity,
                                           Property::source,         Property::decay};

constexpr Property conductivity_along(int axis) { return all_properties.at(axis); }

/// What a unit of volume takes up, at an even rate, between the start and the end of its melting.
struct LatentHeat {
  double value = 0;
  double solidus = 0;
  double liquidus = 0;

  friend bool operator==(const LatentHeat&, const LatentHeat&) = default;
};

/// The properties that one section of a case gives.
struct Properties {
  std::vector<FieldInput> conductivity{};  ///< None, one for all axes, or one for each.
  std::optional<FieldInput> heat_capacity{};
  std::optional<FieldInput> source{};
  std::optional<FieldInput> decay{};
  std::optional<LatentHeat> latent_heat{};

  /// Null if the section leaves the property out.
  const FieldInput* find(Property property) const;

  std::vector<const FieldInput*> inputs() const;
};

/// A closed surface in an STL file. A vertex lies at `scale` times its stored position, plus `offset`.
struct SurfaceFile {
  std::filesystem::path file;
  double scale = 1;
  Position offset{};
};

/// The cells that hold one of some labels in a file.
struct LabelledCells {
  FieldInput image;
  std::vector<double> labels;
};

struct Material {
  std::string name;
  std::variant<Expression, SurfaceFile, LabelledCells> where;
  Properties properties{};
  std::optional<double> power{};  ///< The total of its source, which it replaces.
  std::optional<Wall> surface{};  ///< A void has one, and no other material does.

  // In a computed flow, a material is a body.
  std::vector<Expression> velocity{};  ///< With which its surface slides: one for each axis, or none.
  std::optional<Position> centre{};    ///< Of its torque.

  std::string key() const { return "materials." + name; }
  bool is_void() const { return surface.has_value(); }
  bool slides() const { return !velocity.empty(); }
  bool velocity_depends_on(Variable variable) const {
    return std::ranges::any_of(velocity,
                               [&](const Expression& one) { return one.inputs().contains(variable); });
  }
  const Expression* condition() const { return std::get_if<Expression>(&where); }
  const LabelledCells* labelled_cells() const { return std::get_if<LabelledCells>(&where); }

  bool shape_differs_along(int axis) const {
    return condition() == nullptr || condition()->inputs().differs_along(axis);
  }
};

struct Contact {
  std::array<MaterialNumber, 2> between{};  ///< In rising order.
  double resistance = 0;                    ///< For a unit of area.

  friend bool operator==(const Contact&, const Contact&) = default;
};

}  // namespace halocline
