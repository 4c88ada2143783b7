#include "io/input/tiff/stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/input/raw_array.hpp"

namespace halocline::tiff {

std::shared_ptr<const Stack> Stack::open(const std::filesystem::path& path) {
  static std::mutex opening;
  static std::map<std::filesystem::path, std::weak_ptr<const Stack>> open_stacks;
  const std::scoped_lock lock(opening);
  std::shared_ptr<const Stack> stack = open_stacks[path].lock();
  if (!stack || !stack->file_.is_unchanged()) {
    stack = std::make_shared<Stack>(path);
    open_stacks[path] = stack;
  }
  return stack;
}

Stack::Stack(const std::filesystem::path& path)
    : file_(path),
      tiff_(file_),
      list_(list_pages(tiff_)),
      description_(read_description(file_, list_)),
      cache_([this](Index page, Index chunk) { return decode_chunk(tiff_, list_, page, chunk); }) {
  reconcile_page_counts();
}

void Stack::reconcile_page_counts() {
  const Index described = description_.page_count();
  Index present = std::ssize(list_.pages);
  if (present > described && description_.dimensions.size() <= 1) {
    description_.dimensions = {page_dimension(present)};  // Pages were appended.
    return;
  }
  const Page& first = list_.pages.front();
  if (present == 1 && description_.may_have_one_directory && first.raw_offset > first.directory)
    present = std::min(described, (file_.size() - *first.raw_offset) / raw_page_bytes());
  if (present != described) {
    file_.refuse(
        fmt::format("has a description that counts {}, but it has {}; if it is cut short, copy it again, "
                    "and if it was edited, save it without the description",
                    count_of(described, "page"), present));
  }
}

void Stack::read(Index page_number, const ArrayPart& part, std::span<double> values) const {
  // A page without a directory follows the one before it.
  const std::optional<Index> offset =
      page_number < std::ssize(list_.pages)
          ? list_.pages[page_number].raw_offset
          : list_.pages.front().raw_offset.value() + page_number * raw_page_bytes();
  if (!offset) return read_from_chunks(page_number, part, values);
  RawArray page{*offset, {list_.format.height, list_.format.width}, list_.format.decoded_type()};
  page.type.is_swapped = list_.is_swapped;
  page.read(file_, part, values);
}

void Stack::read_from_chunks(Index page_number, const ArrayPart& part, std::span<double> values) const {
  const Page& page = list_.pages[page_number];
  const NumberType type = list_.format.decoded_type();
  const Index chunks_across = divide_up(list_.format.width, page.chunk_width);
  const Index end_row = part.start[0] + part.count[0];
  const Index end_column = part.start[1] + part.count[1];
  for (Index top = part.start[0], bottom = 0; top < end_row; top = bottom) {
    bottom = std::min(round_up(top + 1, page.chunk_height), end_row);
    for (Index left = part.start[1], right = 0; left < end_column; left = right) {
      right = std::min(round_up(left + 1, page.chunk_width), end_column);
      const std::shared_ptr<const Chunk> chunk =
          cache_.fetch(page_number, top / page.chunk_height * chunks_across + left / page.chunk_width);
      for (Index row = top; row < bottom; ++row) {
        const Index in_chunk = row % page.chunk_height * page.chunk_width + left % page.chunk_width;
        const Index in_part = (row - part.start[0]) * part.count[1] + left - part.start[1];
        type.convert(&(*chunk)[in_chunk * type.bytes], values.subspan(in_part, right - left));
      }
    }
  }
}

}  // namespace halocline::tiff
