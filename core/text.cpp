#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace halocline {
namespace {

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  std::vector<std::size_t> above = costs;
  for (std::size_t row = 1; row <= from.size(); ++row) {
    const std::vector<std::size_t> two_above = std::exchange(above, costs);
    costs[0] = row;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t substitution = above[i - 1] + (from[row - 1] == to[i - 1] ? 0 : 1);
      costs[i] = std::min({substitution, above[i] + 1, costs[i - 1] + 1});
      if (row > 1 && i > 1 && from[row - 1] == to[i - 2] && from[row - 2] == to[i - 1])
        costs[i] = std::min(costs[i], two_above[i - 2] + 1);
    }
  }
  return costs.back();
}

/// How far a typed word is from a candidate, or nothing if nobody would type the one for the other. Both are
/// in lower case. A slip is allowed for every three letters, up to three, and so is an abbreviation.
std::optional<std::size_t> count_slips(std::string_view typed, std::string_view candidate) {
  constexpr std::size_t letters_per_slip = 3;
  constexpr std::size_t most_slips = 3;
  const std::size_t slips = edit_distance(typed, candidate);
  const std::size_t letters = std::max(typed.size(), candidate.size());
  if (slips <= std::min(letters / letters_per_slip, most_slips)) return slips;
  if (slips == 1 && std::ranges::is_permutation(typed, candidate)) return slips;
  if (typed.size() >= letters_per_slip && candidate.starts_with(typed)) return most_slips + 1;
  return {};
}

/// Removes a whole number and the `separator` after it from the front of `text`, and returns the number.
std::optional<unsigned> take_number(std::string_view& text, std::string_view separator = "") {
  unsigned value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  if (status != std::errc{} || !rest.starts_with(separator)) return {};
  text = rest.substr(separator.size());
  return value;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string list_choices(const std::vector<std::string>& choices) {
  return fmt::format("the choices are {}", fmt::join(choices, ", "));
}

std::optional<std::string> likely_meant(std::string_view word, const std::vector<std::string>& candidates) {
  std::map<std::size_t, std::set<std::string>> by_slips;
  for (const std::string& candidate : candidates) {
    if (const std::optional<std::size_t> slips = count_slips(lower_case(word), lower_case(candidate)))
      by_slips[*slips].insert(candidate);
  }
  if (by_slips.empty() || by_slips.begin()->second.size() > 1) return {};
  return *by_slips.begin()->second.begin();
}

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::optional<std::string> meant = likely_meant(word, candidates);
  return meant ? fmt::format("did you mean '{}'?", *meant) : list_choices(candidates);
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const std::size_t power = std::min(static_cast<std::size_t>(std::ilogb(bytes) / 10), units.size());
  return fmt::format("{:.2f} {}", bytes / std::pow(1024.0, power), units[power - 1]);
}

std::string format_duration(double seconds) {
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string format_checksum(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

std::uint64_t parse_checksum(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 16); }

std::optional<double> parse_duration(std::string_view text) {
  const unsigned days = take_number(text, "-").value_or(0);
  const auto hours = take_number(text, ":");
  const auto minutes = take_number(text, ":");
  const auto seconds = take_number(text);
  if (!hours || !minutes || !seconds || !text.empty() || *minutes >= 60 || *seconds >= 60) return {};
  return ((days * 24.0 + *hours) * 60 + *minutes) * 60 + *seconds;
}

}  // namespace halocline
