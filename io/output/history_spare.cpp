#include "io/output/history_spare.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/text.hpp"
#include "io/files.hpp"

namespace halocline {
namespace {

std::string start_of_seal(const StateMark& state) {
  return fmt::format("# {} {} ", state.step, format_checksum(state.checksum));
}

}  // namespace

std::string seal_line(const StateMark& state, const TextDigest& history) {
  return fmt::format("{}{} {}\n", start_of_seal(state), history.bytes, format_checksum(history.hash));
}

HistoryText split_spare(std::string text) {
  std::string seals;
  std::size_t kept = 0;
  // The lines are moved up in place, since a history may take gigabytes.
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::size_t length = end + 1 - start;
    if (text[start] == '#') {
      seals.append(text, start, length);
    } else {
      std::char_traits<char>::move(&text[kept], &text[start], length);
      kept += length;
    }
  }
  text.resize(kept);
  return {.past = std::move(text), .seals = std::move(seals)};
}

std::optional<HistoryText> read_spare(const std::filesystem::path& path, const StateMark& state) {
  if (!std::filesystem::exists(path)) return {};
  HistoryText history = split_spare(read_file(path));
  const std::string start = start_of_seal(state);
  const std::size_t found = history.seals.rfind(start);
  if (found == std::string::npos) return {};
  const std::string_view seal = std::string_view(history.seals).substr(found);
  std::size_t bytes = 0;
  std::from_chars(seal.data() + start.size(), seal.data() + seal.size(), bytes);
  const TextDigest digest = TextDigest().add(std::string_view(history.past).substr(0, bytes));
  if (!seal.starts_with(seal_line(state, digest))) return {};
  history.ahead = history.past.substr(bytes);
  history.past.resize(bytes);
  return history;
}

}  // namespace halocline
