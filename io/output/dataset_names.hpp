// What the datasets of a snapshot are called.
#pragma once

#include <map>
#include <set>
#include <span>

#include "core/field_description.hpp"

namespace halocline {

inline constexpr const char* vector_group = "vectors";

/// The name of the dataset with a field's coordinates along an axis: "x" at centres, or "x_face".
std::string coordinates_name(int axis, Location location);

/// The name of the dataset with the positions of the cells' edges along an axis, such as "x_edge".
std::string edges_name(int axis);

/// Each vector's components, by the vector's name.
std::map<std::string, std::vector<FieldDescription>> vectors_among(std::span<const FieldDescription> fields);

/// The path of the dataset that shows a vector's components side by side, as ParaView needs them. It is
/// virtual, and so takes no space. It has three components in 2D too.
std::string vector_dataset(const std::string& name);

/// The names that a snapshot uses for its time, its coordinates and its groups.
std::set<std::string> reserved_dataset_names();

/// Throws InputError unless each name is a plain word, is used once, and is not that of a coordinate.
void check_field_names(std::span<const FieldDescription> fields);

}  // namespace halocline
