// The hidden copy of history.csv, from which a run restores that file.
//
// It has the same lines, and among them seals: "# STEP CHECKSUM BYTES HASH". A seal says that when the run's
// state had that step and checksum, the history was that many bytes with that hash. A resume thus knows that
// the copy is whole and belongs to its checkpoint, and no snapshot need say anything about the history.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/index.hpp"
#include "io/output/text_digest.hpp"

namespace halocline {

/// Identifies a state of a run.
struct StateMark {
  Index step = 0;
  std::uint64_t checksum = 0;
};

/// A history, divided at some state of the run.
struct HistoryText {
  std::string past{};   ///< The header, and the rows up to that state.
  std::string ahead{};  ///< What an earlier start of the run wrote after it.
  std::string seals{};
  bool has_all_rows = true;  ///< False if `past` lacks rows that could not be recovered.
};

std::string seal_line(const StateMark& state, const TextDigest& history);

/// Separates the text of a spare copy into its seals and, as `past`, all its other lines.
HistoryText split_spare(std::string text);

/// Returns nothing unless the file has a seal for `state`, and lines that match that seal.
std::optional<HistoryText> read_spare(const std::filesystem::path& path, const StateMark& state);

}  // namespace halocline
