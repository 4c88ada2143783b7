#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

namespace halocline {
namespace {

/// The fewest insertions, deletions and substitutions that turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t substitution = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = costs[i];
      costs[i] = std::min({substitution, costs[i] + 1, costs[i - 1] + 1});
    }
  }
  return costs.back();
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

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string typed = lower_case(word);
  const auto distance = [&](const std::string& candidate) {
    return edit_distance(typed, lower_case(candidate));
  };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest != candidates.end() && 2 * distance(*nearest) <= std::max(typed.size(), nearest->size()) + 1) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return list_choices(candidates);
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
