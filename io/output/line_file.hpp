#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/output_settings.hpp"
#include "io/console.hpp"
#include "io/files.hpp"

namespace halocline {

/// The CSV file of one line, which has a block of rows for each time.
///
/// A resume may start before the last block. The later ones stay as long as the run repeats them. Otherwise a
/// copy of the whole file is set aside, so no row is ever lost. A file that another program saves during the
/// run is set aside too, and a new one takes the rows from then on.
class LineFile {
 public:
  /// `kept_until` is the time of the last block that the run will not write again, if there is any.
  LineFile(std::filesystem::path path, SampledLine line, int dimensions,
           const std::vector<std::string>& fields, std::optional<double> kept_until, Console& console);

  /// `values` has those of each field at all the line's points. Does nothing if that time has its block.
  void add(double time, std::span<const std::span<const double>> values);

  void sync() const { OpenFile(path_, open_flags()).sync(); }

  /// For a run that is done.
  void finish();

 private:
  static int open_flags();
  std::string start_of_row(double time, Index point) const;
  std::optional<std::size_t> end_of_block(std::string_view text, double time) const;
  void keep_blocks(std::string_view text, double until);
  bool is_as_written(const OpenFile& file) const;
  void start_again();
  void set_aside_later_rows();

  std::filesystem::path path_;
  SampledLine line_;
  int dimensions_;
  Console& console_;
  std::string header_;
  std::size_t size_ = 0;  ///< Of the header and the blocks so far.
  std::string tail_;      ///< The last block so far, or the header if there is none.
  std::optional<double> last_time_;
};

}  // namespace halocline
