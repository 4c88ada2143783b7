#include "shapes/stl_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "core/errors.hpp"
#include "shapes/mesh_builder.hpp"
#include "shapes/word_reader.hpp"

namespace halocline::shapes {
namespace {

std::optional<double> parse_plain_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (status != std::errc{} || end != word.data() + word.size()) return {};
  return value;
}

/// Fortran writes 1.5d+02, and leaves out the letter before an exponent of three digits: 1.5-100.
std::optional<double> parse_fortran_number(std::string word) {
  constexpr std::size_t sign_and_three_digits = 4;
  std::replace(word.begin(), word.end(), 'd', 'e');
  if (word.size() > sign_and_three_digits && word.find('e') == std::string::npos) {
    const std::size_t sign = word.size() - sign_and_three_digits;
    if (word[sign] == '+' || word[sign] == '-') word.insert(sign, 1, 'e');
  }
  return parse_plain_number(word);
}

std::string printable_start(std::string_view word) {
  constexpr std::size_t most_letters = 40;
  std::string start(word.substr(0, most_letters));
  std::replace_if(
      start.begin(), start.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return start;
}

class TextStlParser {
 public:
  explicit TextStlParser(std::istream& stream) : words_(stream) {}

  Mesh parse() && {
    read_name();
    while (true) {
      while (accept("facet")) read_facet();
      if (words_.word() != "endsolid") refuse("'facet' or 'endsolid'");
      if (!find_next_solid()) return std::move(builder_).finish();
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) const {
    if (words_.word().empty()) {
      throw InputError(fmt::format("line {}: the file ends where {} should follow; copy or export it again",
                                   words_.line(), expected));
    }
    throw InputError(fmt::format("line {}: expected {}, but found '{}'; correct it or export the file again",
                                 words_.line(), expected, printable_start(words_.word())));
  }

  bool accept(std::string_view keyword) {
    if (words_.word() != keyword) return false;
    words_.advance();
    return true;
  }

  void expect(std::string_view keyword) {
    if (!accept(keyword)) refuse(fmt::format("'{}'", keyword));
  }

  /// Skips "solid" or "endsolid" and the name after it. The name ends with its line, or else at "facet
  /// normal". Returns whether it has read such a facet.
  bool read_name() {
    const std::int64_t line = words_.line();
    words_.advance();
    while (!words_.word().empty() && words_.line() == line) {
      if (!accept("facet")) {
        words_.advance();
      } else if (words_.word() == "normal") {
        read_facet();
        return true;
      }
    }
    return false;
  }

  /// Moves from an "endsolid" into the next solid, if there is one. Other text after a solid is ignored.
  bool find_next_solid() {
    if (read_name()) return true;
    for (; !words_.word().empty(); words_.advance()) {
      if (words_.word() == "facet") return true;
      if (words_.word() == "vertex") refuse("'solid'");
      if (words_.word() == "solid") {
        read_name();
        return true;
      }
    }
    return false;
  }

  void read_facet() {
    if (accept("normal")) {
      // Writers put all kinds of things where a triangle has no normal.
      for (int axis = 0; axis < axis_count && words_.word() != "outer"; ++axis) words_.advance();
    }
    expect("outer");
    expect("loop");
    Corners corners{};
    for (Vector3& corner : corners) {
      expect("vertex");
      for (double& coordinate : corner) coordinate = read_coordinate();
    }
    expect("endloop");
    expect("endfacet");
    builder_.add(corners);
  }

  double read_coordinate() {
    std::optional<double> value = parse_plain_number(words_.word());
    if (!value) value = parse_fortran_number(std::string(words_.word()));
    if (!value || !std::isfinite(*value)) refuse("a finite number");
    words_.advance();
    return *value;
  }

  WordReader words_;
  MeshBuilder builder_;
};

}  // namespace

Mesh read_text_stl(std::istream& stream) { return TextStlParser(stream).parse(); }

}  // namespace halocline::shapes
