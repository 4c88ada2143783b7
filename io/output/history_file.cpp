#include "io/output/history_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <stdexcept>

#include "core/errors.hpp"
#include "io/output/history_text.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// After a crash, a file may end in zero bytes where its last writes did not reach the disk.
std::string_view without_final_zeros(std::string_view text) {
  return text.substr(0, text.find_last_not_of('\0') + 1);
}

/// Whether `text` is no more than the beginning of a row, which is what a kill leaves. A row may hold
/// "nan" and "inf".
bool is_torn_row(std::string_view text) {
  return without_final_zeros(text).find_first_not_of(row_characters) == std::string_view::npos;
}

/// The time in the first of `rows`, as it is written there.
std::string_view first_time_in(std::string_view rows) {
  rows.remove_prefix(rows.find(',') + 1);
  return rows.substr(0, rows.find_first_of(",\n"));
}

/// Sets aside a history that has changed, unless it has only lost its end. Returns what happened, in words.
std::string put_away_changed(const fs::path& path, const std::optional<std::string>& text,
                             std::string_view original) {
  if (!text) return "is missing";
  if (original.starts_with(without_final_zeros(*text))) return "was cut short";
  return fmt::format("is not as the run wrote it, and is kept as '{}'",
                     set_aside(path, edited_suffix).filename().string());
}

}  // namespace

HistoryFile::HistoryFile(RunFolder folder, const std::vector<std::string>& columns,
                         std::optional<HistoryText> resumed, RepeatRule rule, Console& console)
    : folder_(std::move(folder)), column_count_(columns.size()), rule_(rule), console_(console) {
  HistoryText history = std::move(resumed).value_or(HistoryText{.past = history_header(columns)});
  history.ahead.resize(leading_rows(history.ahead, column_count_).size());
  last_step_ = last_step_of(history.past);
  past_.add(history.past);
  take_over_file(history);
  open_files(history);
}

void HistoryFile::append(const Clock& clock, const std::vector<double>& values) {
  if (values.size() != column_count_)
    throw std::logic_error("a row of the history does not match its columns");
  const std::string line = history_line(clock, values);
  if (rows_ahead().starts_with(line)) {
    repeated_bytes_ += line.size();
  } else {
    set_aside_rows_ahead();
    restore_if_disturbed();
    spare_->write(line);
    file_->write(line);
    compare_with_superseded(line);
  }
  past_.add(line);
  last_step_ = clock.step;
}

void HistoryFile::seal(const StateMark& state) {
  restore_if_disturbed();
  spare_->write(seal_line(state, past_));
  spare_->sync();
  file_->sync();
}

void HistoryFile::close() {
  verify();
  warn_of_superseded();
}

void HistoryFile::finish() {
  set_aside_rows_ahead();
  warn_of_superseded();
  if (folder_.snapshots().empty() && folder_.checkpoints().empty()) fs::remove(folder_.history_spare());
}

/// Compares the file with `history`, to which it adds the file's later rows, and warns of any difference.
void HistoryFile::take_over_file(HistoryText& history) {
  const fs::path path = folder_.history();
  const std::optional<std::string> text = fs::exists(path) ? std::optional(read_file(path)) : std::nullopt;
  if (text && text->starts_with(history.past)) {
    const std::string_view rest = std::string_view(*text).substr(history.past.size());
    const std::string_view rows = leading_rows(rest, column_count_);
    if (!history.ahead.starts_with(rows)) history.ahead = rows;
    if (is_torn_row(rest.substr(rows.size()))) return;
  } else if (!last_step_ && (!text || history.past.starts_with(without_final_zeros(*text)))) {
    return;  // The run starts at step 0, and there are no rows to lose.
  }
  std::string remedy = "it is written anew";
  if (last_step_) remedy = fmt::format("its rows up to step {} are restored", *last_step_);
  if (!history.has_all_rows) remedy = "it now has the rows that could be recovered";
  const std::string fate = put_away_changed(path, text, history.past + history.ahead);
  console_.warn(fmt::format("'{}' {}; {}", path.string(), fate, remedy));
}

void HistoryFile::open_files(const HistoryText& history) {
  write_whole_file(folder_.history_spare(), {history.past, history.ahead, history.seals});
  write_whole_file(folder_.history(), {history.past, history.ahead});
  spare_.emplace(folder_.history_spare(), O_RDWR | O_APPEND);
  file_.emplace(folder_.history(), O_RDWR | O_APPEND);
  ahead_ = history.ahead;
  repeated_bytes_ = 0;
}

/// It is read through the open descriptor, which outlives a deletion.
HistoryText HistoryFile::read_own_spare() const {
  std::string text;
  spare_->read_in_pieces([&](std::string_view piece) { text += piece; });
  HistoryText history = split_spare(std::move(text));
  history.past.resize(past_.bytes);
  if (TextDigest().add(history.past) != past_) {
    throw Error(fmt::format("'{}' was changed while the run was using it; continue with --resume",
                            folder_.history_spare().string()));
  }
  return history;
}

/// A cheap test, which misses only a change in place that keeps the size. `verify` finds that one.
void HistoryFile::restore_if_disturbed() {
  if (file_->size_if_still_named() != past_.bytes + rows_ahead().size()) restore();
}

/// Reads the whole file to make sure that it is as the run wrote it, and syncs it to the disk.
void HistoryFile::verify() {
  restore_if_disturbed();
  TextDigest found;
  file_->read_in_pieces([&](std::string_view piece) { found.add(piece); });
  if (found != TextDigest(past_).add(rows_ahead())) restore();
  file_->sync();
}

/// The file is always kept, since an editor may be in the middle of writing it.
void HistoryFile::restore() {
  HistoryText history = read_own_spare();
  history.ahead = rows_ahead();
  const fs::path path = folder_.history();
  const std::string fate = fs::exists(path) ? fmt::format("was changed during the run, and is kept as '{}'",
                                                          set_aside(path, edited_suffix).filename().string())
                                            : "was deleted during the run";
  open_files(history);
  console_.warn(fmt::format("'{}' {}; all its rows are restored", path.string(), fate));
}

void HistoryFile::set_aside_rows_ahead() {
  if (rows_ahead().empty()) return;
  verify();
  const HistoryText history = read_own_spare();
  superseded_ = {.path = set_aside(folder_.history(), superseded_suffix), .rows = std::string(rows_ahead())};
  open_files(history);
}

void HistoryFile::compare_with_superseded(std::string_view line) {
  if (!superseded_) return;
  const std::string_view rows = superseded_->rows_left();
  if (rule_ == RepeatRule::same_bits || first_time_in(rows) != first_time_in(line))
    return warn_of_superseded();
  superseded_->repeated_bytes += rows.find('\n') + 1;
  if (!superseded_->rows_left().empty()) return;
  file_->sync();
  fs::remove(superseded_->path);
  superseded_.reset();
}

void HistoryFile::warn_of_superseded() {
  if (!superseded_) return;
  const std::string_view rows = superseded_->rows_left();
  console_.warn(fmt::format("'{}' had rows from step {} on that this run does not repeat; it is kept as '{}'",
                            folder_.history().string(), rows.substr(0, rows.find(',')),
                            superseded_->path.filename().string()));
  superseded_.reset();
}

}  // namespace halocline
