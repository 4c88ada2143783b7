#include "io/input/hdf5/netcdf_encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/input/hdf5/any_attribute.hpp"
#include "io/input/hdf5/lookup.hpp"

namespace halocline::hdf5 {
namespace {

/// Interprets the attributes of one dataset.
class EncodingReader {
 public:
  explicit EncodingReader(const Handle& dataset)
      : dataset_(dataset),
        type_(H5Dget_type(dataset.id()), "reading a dataset's type"),
        kind_(H5Tget_class(type_.id())),
        bytes_(hdf5::size_of(type_)),
        is_signed_(kind_ == H5T_INTEGER && check(H5Tget_sign(type_.id()), "reading a type") == H5T_SGN_2) {}

  Encoding read() {
    read_signedness();
    if (has_attribute(dataset_, "scale_factor")) encoding_.packing.scale = finite_number("scale_factor");
    if (has_attribute(dataset_, "add_offset")) encoding_.packing.offset = finite_number("add_offset");
    read_missing_values();
    read_limit("valid_range", 2, &ValidRange::lowest);
    read_limit("valid_range", 2, &ValidRange::highest);
    read_limit("valid_min", 1, &ValidRange::lowest);
    read_limit("valid_max", 1, &ValidRange::highest);
    return encoding_;
  }

 private:
  [[noreturn]] void refuse(const char* attribute, std::string_view expected) const {
    throw Error(fmt::format("the attribute {} of '{}' in '{}' must be {}", attribute, path_of(dataset_),
                            file_of(dataset_).string(), expected));
  }

  double finite_number(const char* name) const {
    const std::vector<double> values = numbers_of(dataset_, name).values;
    if (values.size() != 1 || !std::isfinite(values[0])) refuse(name, "one finite number");
    return values[0];
  }

  /// Before `_Unsigned`, a range such as 0 to 255 was the way to say that bytes have no sign.
  bool range_implies_unsigned() const {
    const std::vector<double> range = numbers_of(dataset_, "valid_range").values;
    return bytes_ == 1 && !has_attribute(dataset_, "scale_factor") && range.size() == 2 && range[0] >= 0 &&
           range[1] > 127 && range[1] <= 255;
  }

  void read_signedness() {
    if (kind_ != H5T_INTEGER) return;
    const std::string said = lower_case(text_of(dataset_, "_Unsigned"));
    const bool said_true = said == "true" || numbers_of(dataset_, "_Unsigned").values == std::vector{1.0};
    const double count = std::ldexp(1.0, static_cast<int>(8 * bytes_));
    if (is_signed_ && (said_true || (said.empty() && range_implies_unsigned())))
      encoding_.integers = {0, count};
    if (!is_signed_ && said == "false") encoding_.integers = {-count / 2, count};
  }

  /// What a number in an attribute may have become in the data, whose type may be narrower or wider.
  std::vector<double> forms_of(double value, const NumberAttribute& attribute) const {
    if (const std::optional<IntegerRange>& meant = encoding_.integers) {
      const IntegerRange stored{is_signed_ ? -meant->count / 2 : 0, meant->count};
      return {stored.wrap(value) == value ? meant->wrap(value) : value};
    }
    if (kind_ != H5T_FLOAT) return {value};
    if (bytes_ < sizeof(double)) {
      check(H5Tconvert(H5T_NATIVE_DOUBLE, type_.id(), 1, &value, nullptr, H5P_DEFAULT), "rounding a number");
      check(H5Tconvert(type_.id(), H5T_NATIVE_DOUBLE, 1, &value, nullptr, H5P_DEFAULT), "rounding a number");
      return {value};
    }
    if (!attribute.is_single) return {value};
    const std::string shortest_decimal = fmt::format("{}", static_cast<float>(value));
    return {value, std::strtod(shortest_decimal.c_str(), nullptr)};
  }

  /// netCDF's fill value for the type. Bytes have too few values to give one up, and a reinterpreted
  /// integer's lies in the middle of its range.
  std::optional<double> default_fill_value() const {
    if (kind_ == H5T_FLOAT) return 9.9692099683868690e36;
    if (kind_ != H5T_INTEGER || bytes_ == 1 || encoding_.integers) return {};
    const double count = std::ldexp(1.0, static_cast<int>(8 * bytes_));
    const double marker = is_signed_ ? 1 - count / 2 : count - 1;
    // Old versions of the library leave no mark on a file but the fill value itself.
    if (!is_netcdf_variable(dataset_) && chosen_fill_value(dataset_) != marker) return {};
    return marker;
  }

  void read_missing_values() {
    std::vector<double>& markers = encoding_.missing_values;
    for (const char* name : {"_FillValue", "missing_value"}) {
      const NumberAttribute attribute = numbers_of(dataset_, name);
      for (const double value : attribute.values)
        std::ranges::copy(forms_of(value, attribute), std::back_inserter(markers));
    }
    std::erase_if(markers, [](double marker) { return std::isnan(marker); });
    if (has_attribute(dataset_, "_FillValue")) return;
    if (const std::optional<double> marker = default_fill_value()) markers.push_back(*marker);
  }

  /// A limit is for the stored numbers, unless it is a real number and they are packed into integers.
  void read_limit(const char* name, std::size_t count, double ValidRange::*limit) {
    const NumberAttribute attribute = numbers_of(dataset_, name);
    if (attribute.values.empty()) return;
    if (attribute.values.size() != count) refuse(name, count_of(static_cast<Index>(count), "number"));
    const bool is_lower = limit == &ValidRange::lowest;
    const double value = is_lower ? attribute.values.front() : attribute.values.back();
    if (std::isnan(value)) return;
    const LinearMap& packing = encoding_.packing;
    if (kind_ == H5T_INTEGER && attribute.is_real && (packing.scale != 1 || packing.offset != 0)) {
      const double rounding = std::abs(packing.scale) / 2;
      encoding_.valid_unpacked.*limit = is_lower ? value - rounding : value + rounding;
      return;
    }
    const std::vector<double> forms = forms_of(value, attribute);
    encoding_.valid_packed.*limit = is_lower ? std::ranges::min(forms) : std::ranges::max(forms);
  }

  const Handle& dataset_;
  Handle type_;
  H5T_class_t kind_;
  std::size_t bytes_;
  bool is_signed_;
  Encoding encoding_;
};

}  // namespace

bool is_netcdf_variable(const Handle& dataset) {
  const Handle root(H5Gopen2(dataset.id(), "/", H5P_DEFAULT), "opening the root group");
  return has_attribute(root, "_NCProperties") || has_attribute(root, "_nc3_strict") ||
         has_attribute(dataset, "_Netcdf4Dimid") || has_attribute(dataset, "_Netcdf4Coordinates");
}

std::optional<double> chosen_fill_value(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  H5D_fill_value_t status{};
  check(H5Pfill_value_defined(creation.id(), &status), "reading the fill value");
  if (status != H5D_FILL_VALUE_USER_DEFINED) return {};
  double value = 0;
  check(H5Pget_fill_value(creation.id(), H5T_NATIVE_DOUBLE, &value), "reading the fill value");
  return value;
}

Encoding read_encoding(const Handle& dataset) { return EncodingReader(dataset).read(); }

}  // namespace halocline::hdf5
