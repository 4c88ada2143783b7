// What the `boundaries` of a field and those of a flow have in common. Each function throws InputError.
#pragma once

#include <filesystem>
#include <functional>

#include "core/grid.hpp"
#include "io/case/entry.hpp"

namespace halocline {

/// Checks that a section has only the keys of the grid's walls and axes, and `default`. Returns it.
const Entry& section_of_walls(const Entry& entry, const Grid& grid);

/// The key that gives a wall: its own, that of its axis, or the default. Empty if the wall is not there.
std::optional<Entry> entry_of_wall(const Entry& section, int axis, int side);

/// Whether an axis has walls. Fails unless it has both or neither. `example` is a plain wall, for that error.
bool has_walls(const Entry& section, const Grid& grid, int axis, std::string_view example);

/// Reads one of a wall's data.
using DatumReader = std::function<Expression(const Entry&)>;

/// For a side of the domain, whose data may be maps from files too. The arguments must outlive it.
DatumReader datum_reader(const Grid& grid, int axis, int side, const std::filesystem::path& case_file,
                         const Variables& allowed);

/// Reads a wall's parts with `read_part(entry, read)`.
template <class ReadPart>
auto read_wall_parts(const Entry& entry, const DatumReader& read, const ReadPart& read_part) {
  std::vector<decltype(read_part(entry, read))> parts;
  for (const Entry& item : entry.one_or_more()) {
    if (!parts.empty() && parts.back().covers_whole_wall())
      item.fail("this part can never apply, since the one before it has no 'where'");
    if (item.is_word("periodic")) item.fail("this is for a whole axis, as in 'x: periodic'");
    parts.push_back(read_part(item, read));
  }
  return parts;
}

}  // namespace halocline
