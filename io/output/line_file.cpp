#include "io/output/line_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "io/output/run_folder.hpp"

namespace halocline {
namespace {

/// It is shorter than `bytes` if the file ends first.
std::string text_at(const OpenFile& file, std::size_t offset, std::size_t bytes) {
  std::string text(bytes, '\0');
  text.resize(file.read_at(offset, std::as_writable_bytes(std::span(text))));
  return text;
}

}  // namespace

LineFile::LineFile(std::filesystem::path path, SampledLine line, int dimensions,
                   const std::vector<std::string>& fields, std::optional<double> kept_until, Console& console)
    : path_(std::move(path)),
      line_(std::move(line)),
      dimensions_(dimensions),
      console_(console),
      header_(fmt::format("time,{},{}\n", fmt::join(axis_names.begin(), axis_names.begin() + dimensions, ","),
                          fmt::join(fields, ","))),
      size_(header_.size()),
      tail_(header_) {
  const bool exists = std::filesystem::exists(path_);
  const std::string text = exists ? read_file(path_) : "";
  if (text.starts_with(header_)) {
    if (kept_until) keep_blocks(text, *kept_until);
    return;
  }
  if (exists)
    console_.warn(fmt::format("'{}' has other columns than this run writes, and is now kept as '{}'",
                              path_.string(), set_aside(path_, superseded_suffix).filename().string()));
  write_whole_file(path_, header_);
}

void LineFile::add(double time, std::span<const std::span<const double>> values) {
  if (last_time_ == time) return;
  std::string block;
  for (Index number = 0; number < line_.count; ++number) {
    block += start_of_row(time, number);
    for (const std::span<const double>& of_field : values) block += fmt::format(",{}", of_field[number]);
    block += '\n';
  }
  // The file stays open from the check to the write, so the block cannot go into one that has replaced it.
  std::optional<OpenFile> file(std::in_place, path_, open_flags());
  if (!is_as_written(*file)) {
    start_again();
    file.emplace(path_, open_flags());
  } else if (!block.starts_with(text_at(*file, size_, block.size()))) {
    set_aside_later_rows();
    file.emplace(path_, open_flags());
  }
  file->write_at(size_, std::as_bytes(std::span(block)));
  size_ += block.size();
  tail_ = std::move(block);
  last_time_ = time;
}

void LineFile::finish() {
  sync();
  if (is_as_written(OpenFile(path_, open_flags())) && std::filesystem::file_size(path_) > size_)
    set_aside_later_rows();
}

int LineFile::open_flags() { return O_RDWR | O_CREAT; }

std::string LineFile::start_of_row(double time, Index point) const {
  const Position position = line_.point(point);
  return fmt::format("{},{}", time, fmt::join(position.begin(), position.begin() + dimensions_, ","));
}

/// Returns nothing unless a whole block of this line follows the blocks so far.
std::optional<std::size_t> LineFile::end_of_block(std::string_view text, double time) const {
  std::size_t start = size_;
  for (Index point = 0; point < line_.count; ++point) {
    const std::size_t end = text.find('\n', start);
    if (end == std::string::npos || !text.substr(start).starts_with(start_of_row(time, point) + ","))
      return {};
    start = end + 1;
  }
  return start;
}

void LineFile::keep_blocks(std::string_view text, double until) {
  for (double time = 0;
       std::from_chars(text.data() + size_, text.data() + text.size(), time).ec == std::errc();) {
    const std::optional<std::size_t> end = end_of_block(text, time);
    if (!end || time > until) return;
    tail_ = text.substr(size_, *end - size_);
    size_ = *end;
    last_time_ = time;
  }
}

/// Reads only the tail, since a change in the length of any earlier row would move it.
bool LineFile::is_as_written(const OpenFile& file) const {
  return text_at(file, size_ - tail_.size(), tail_.size()) == tail_;
}

void LineFile::start_again() {
  const std::string fate = std::filesystem::file_size(path_) == 0
                               ? "was deleted during the run"
                               : fmt::format("was changed during the run, and is kept as '{}'",
                                             set_aside(path_, edited_suffix).filename().string());
  write_whole_file(path_, header_);
  tail_ = header_;
  size_ = header_.size();
  console_.warn(fmt::format("'{}' {}; it now has only the later rows", path_.string(), fate));
}

void LineFile::set_aside_later_rows() {
  const std::string kept = read_file(path_, size_);
  const std::filesystem::path copy = copy_aside(path_, superseded_suffix);
  write_whole_file(path_, kept);
  console_.warn(fmt::format("this run does not repeat the later rows of '{}', now kept in '{}'",
                            path_.string(), copy.filename().string()));
}

}  // namespace halocline
