// Formatting and parsing of the text that users read and write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocline {

std::string lower_case(std::string_view text);

/// "the choices are a, b, c".
std::string list_choices(const std::vector<std::string>& choices);

/// The candidate for which `word` is a plausible slip, unless another one is as plausible.
std::optional<std::string> likely_meant(std::string_view word, const std::vector<std::string>& candidates);

/// "did you mean 'x'?" if one candidate is likely meant, and otherwise the full list.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

/// "1 rank", "4 ranks".
std::string count_of(std::int64_t count, std::string_view noun);

/// "2.00 GiB".
std::string format_bytes(double bytes);

/// "0.25 s", "3 min 07 s", "26 h 03 min".
std::string format_duration(double seconds);

/// Sixteen hexadecimal digits.
std::string format_checksum(std::uint64_t checksum);

/// The reverse of format_checksum.
std::uint64_t parse_checksum(const std::string& text);

/// The seconds in "[D-]HH:MM:SS", or nothing if the text has another form.
std::optional<double> parse_duration(std::string_view text);

}  // namespace halocline
