#include "io/input/hdf5/dimension_scales.hpp"

#include <hdf5_hl.h>

#include <limits>
#include <sstream>

#include "io/input/axis_clues.hpp"
#include "io/input/hdf5/any_attribute.hpp"
#include "io/input/hdf5/filters.hpp"
#include "io/input/hdf5/lookup.hpp"
#include "io/input/hdf5/netcdf_encoding.hpp"

namespace halocline::hdf5 {
namespace {

herr_t keep_scale(hid_t /*dataset*/, unsigned /*position*/, hid_t scale, void* kept) {
  *static_cast<hid_t*>(kept) = scale;
  return H5Iinc_ref(scale);  // A positive result ends the iteration.
}

/// Whether the attribute DIMENSION_LIST has a list of references for each dimension. HDF5 assumes so, and
/// overruns its buffers if the attribute was copied from a dataset of another rank, or turned into text.
bool has_list_of_scales(const Handle& dataset) {
  if (!has_attribute(dataset, "DIMENSION_LIST")) return false;
  const Handle list(H5Aopen(dataset.id(), "DIMENSION_LIST", H5P_DEFAULT), "opening an attribute");
  const Handle type(H5Aget_type(list.id()), "reading an attribute's type");
  if (H5Tget_class(type.id()) != H5T_VLEN) return false;
  const Handle item(H5Tget_super(type.id()), "reading an attribute's type");
  const Handle space(H5Aget_space(list.id()), "reading an attribute's shape");
  const hssize_t count = check(H5Sget_simple_extent_npoints(space.id()), "reading an attribute's shape");
  return H5Tget_class(item.id()) == H5T_REFERENCE && count == std::ssize(shape_of(dataset));
}

/// The first scale that is attached to a dimension. A dataset that was copied without its scales has
/// references that lead nowhere, or to something else.
std::optional<Handle> attached_scale(const Handle& dataset, unsigned position) {
  hid_t kept = H5I_INVALID_HID;
  if (!has_list_of_scales(dataset) || H5DSget_num_scales(dataset.id(), position) <= 0 ||
      H5DSiterate_scales(dataset.id(), position, nullptr, keep_scale, &kept) <= 0)
    return {};
  Handle scale(kept, "opening a dimension scale");
  if (H5Iget_type(scale.id()) != H5I_DATASET || text_of(scale, "CLASS") != "DIMENSION_SCALE") return {};
  return scale;
}

std::string own_name(const Handle& object) { return std::filesystem::path(path_of(object)).filename(); }

/// netCDF gives a scale without values to a dimension that has no coordinate variable.
bool is_bare_dimension(const Handle& scale) {
  return text_of(scale, "NAME").starts_with("This is a netCDF dimension but not a netCDF variable");
}

AxisClues clues_in(const Handle& variable) {
  return {.names = {own_name(variable), is_bare_dimension(variable) ? "" : text_of(variable, "NAME")},
          .axis = text_of(variable, "axis"),
          .standard_name = text_of(variable, "standard_name"),
          .units = text_of(variable, "units"),
          .positive = text_of(variable, "positive")};
}

bool is_position_or_time(const Handle& variable) {
  Dimension dimension;
  identify_axis(clues_in(variable), dimension);
  return dimension.axis || dimension.is_time;
}

/// A variable along `scale` alone that the dataset's attribute `coordinates` names, such as lat(j).
std::optional<Handle> auxiliary_coordinate(const Handle& dataset, const Handle& scale) {
  const std::filesystem::path group = std::filesystem::path(path_of(dataset)).parent_path();
  std::istringstream names(text_of(dataset, "coordinates"));
  for (std::string name; names >> name;) {
    const hid_t found = H5Dopen2(dataset.id(), (group / name).c_str(), H5P_DEFAULT);
    if (found < 0) continue;
    Handle variable(found, "opening a coordinate");
    if (shape_of(variable).size() != 1 || !is_position_or_time(variable)) continue;
    const std::optional<Handle> its_scale = attached_scale(variable, 0);
    if (its_scale && path_of(*its_scale) == path_of(scale)) return variable;
  }
  return {};
}

/// A variable with one value more than the dimension holds the edges of the cells.
void read_coordinates(const Handle& variable, Dimension& dimension) {
  const Shape shape = shape_of(variable);
  const auto length = static_cast<hsize_t>(dimension.length);
  if (!holds_numbers(variable) || length < 2 || (shape != Shape{length} && shape != Shape{length + 1}))
    return;
  StoredValues stored{std::vector<double>(shape[0])};
  if (H5Dread(variable.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.values.data()) < 0)
    fail_to_read(variable);
  // Many files give a valid range that their own coordinates break, such as -180 to 180 for 0 to 360.
  Encoding encoding = read_encoding(variable);
  encoding.valid_packed = encoding.valid_unpacked = {};
  encoding.decode(stored);
  const auto at = [&](std::size_t i) {
    return stored.state(i) == CellState::good ? stored.values[i] : std::numeric_limits<double>::quiet_NaN();
  };
  for (std::size_t i = 0; i < length; ++i)
    dimension.coordinates.push_back(shape[0] == length ? at(i) : (at(i) + at(i + 1)) / 2);
  const Handle type(H5Dget_type(variable.id()), "reading a dataset's type");
  const bool is_double = hdf5::size_of(type) >= sizeof(double);
  dimension.coordinate_epsilon = epsilon_of(is_double ? Precision::float64 : Precision::float32);
}

void describe_by_scale(const Handle& dataset, const Handle& scale, Dimension& dimension) {
  if (dimension.name.empty()) dimension.name = own_name(scale);
  const std::optional<Handle> auxiliary =
      is_bare_dimension(scale) ? auxiliary_coordinate(dataset, scale) : std::nullopt;
  const Handle& variable = auxiliary ? *auxiliary : scale;
  AxisClues clues = clues_in(variable);
  clues.names.insert(clues.names.begin(), dimension.name);
  identify_axis(clues, dimension);
  if (!is_bare_dimension(variable)) read_coordinates(variable, dimension);
}

}  // namespace

std::vector<Dimension> read_dimensions(const Handle& dataset) {
  Shape shape = shape_of(dataset);
  Shape greatest(shape.size());
  const Handle space(H5Dget_space(dataset.id()), "reading a dataset's shape");
  check(H5Sget_simple_extent_dims(space.id(), nullptr, greatest.data()), "reading a dataset's shape");
  std::vector<std::string> labels = texts_of(dataset, "DIMENSION_LABELS");
  // Labels of another count were copied from another dataset, and would name the wrong dimensions.
  if (labels.size() != shape.size()) labels.assign(shape.size(), "");

  std::vector<Dimension> dimensions;
  for (unsigned position = 0; position < shape.size(); ++position) {
    const std::optional<Handle> scale = attached_scale(dataset, position);
    if (scale && greatest[position] == H5S_UNLIMITED && is_netcdf_variable(dataset) &&
        !shape_of(*scale).empty())
      shape[position] = std::max(shape[position], shape_of(*scale).front());
    Dimension dimension{.length = static_cast<Index>(shape[position]), .name = labels[position]};
    if (scale)
      describe_by_scale(dataset, *scale, dimension);
    else
      identify_axis({.names = {dimension.name}}, dimension);
    dimensions.push_back(std::move(dimension));
  }
  identify_picture_axes(dimensions);
  return dimensions;
}

}  // namespace halocline::hdf5
