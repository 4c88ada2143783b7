#include "io/input/axis_clues.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace halocline {
namespace {

/// The three axes of space, and then time.
constexpr int time_axis = axis_count;

/// For each axis, the words that mean it, between blanks.
constexpr std::array<std::string_view, axis_count + 1> axis_words{
    " x nx ix xs xc xt xu xh xq xf xi xdim xaxis xcoord xpos dimx"
    " lon lons long longitude longitudes nlon rlon east easting ",
    " y ny iy ys yc yt yu yv yh yq yf yi ydim yaxis ycoord ypos dimy"
    " lat lats latitude latitudes nlat rlat north northing ",
    " z nz iz zs zc zt zw zl zf zdim zaxis zcoord zpos dimz depth depths deptht depthu depthv depthw"
    " lev level levels nlev plev height altitude alt elevation pressure bottom ",
    " t nt time times ntime month day year "};

/// The runs of letters in a name, in lower case: "nav_Lon2" has "nav" and "lon".
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char letter : lower_case(name)) {
    if (letter >= 'a' && letter <= 'z')
      words.back() += letter;
    else
      words.emplace_back();
  }
  std::erase(words, "");
  return words;
}

/// The axis that the words of a name point to, unless they point to several. A word for time counts only if
/// there is no other, since "x_t" is the x of a model's T points.
std::optional<int> axis_in_name(std::string_view name) {
  std::optional<int> found;
  for (int axis = 0; axis <= time_axis; ++axis) {
    const auto means_it = [&](const std::string& word) {
      return axis_words[axis].find(' ' + word + ' ') != std::string_view::npos;
    };
    if (std::ranges::none_of(words_of(name), means_it)) continue;
    if (found) return axis == time_axis ? found : std::nullopt;
    found = axis;
  }
  return found;
}

std::optional<int> axis_in_units(const std::string& units) {
  const std::vector<std::string> words = words_of(units);
  if (std::ranges::count(words, "since") > 0) return time_axis;
  if (words.empty() || !words.front().starts_with("degree")) return {};
  if (std::ranges::count(std::array{"east", "e", "degreee", "degreese"}, words.back()) > 0) return 0;
  if (std::ranges::count(std::array{"north", "n", "degreen", "degreesn"}, words.back()) > 0) return 1;
  return {};
}

}  // namespace

void identify_axis(const AxisClues& clues, Dimension& dimension) {
  const std::string positive = lower_case(clues.positive);
  std::optional<int> axis = axis_in_name(clues.axis);
  if (!axis) axis = axis_in_name(clues.standard_name);
  if (!axis) axis = axis_in_units(clues.units);
  for (const std::string& name : clues.names) {
    if (!axis) axis = axis_in_name(name);
  }
  if (!axis && (positive == "up" || positive == "down")) axis = 2;
  dimension.is_time = axis == time_axis;
  dimension.axis = dimension.is_time ? std::nullopt : axis;

  const auto is_depth = [](const std::string& name) { return lower_case(name).starts_with("depth"); };
  const bool called_depth = is_depth(clues.standard_name) || std::ranges::any_of(clues.names, is_depth);
  dimension.points_down = positive.empty() ? called_depth : positive == "down";
}

void identify_picture_axes(std::vector<Dimension>& dimensions) {
  const auto name_of = [](const Dimension& dimension) { return lower_case(dimension.name); };
  const auto width = std::ranges::find(dimensions, "width", name_of);
  const auto height = std::ranges::find(dimensions, "height", name_of);
  if (width == dimensions.end() || height == dimensions.end() || width->axis) return;
  width->axis = 0;
  height->axis = 1;
}

}  // namespace halocline
