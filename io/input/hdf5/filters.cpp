#include "io/input/hdf5/filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <span>

#include "core/errors.hpp"
#include "io/input/foreign_formats.hpp"
#include "io/input/hdf5/lookup.hpp"
#include "io/process.hpp"

namespace halocline::hdf5 {
namespace {

constexpr H5Z_filter_t lzf_filter = 32000;

/// LZF data that decode to less than a chunk are damaged, unless another filter shrank the chunk first. HDF5
/// does not tell a filter about the others, so this records whether any dataset has had such a filter.
std::atomic<bool> chunks_may_be_shrunk = false;

std::vector<H5Z_filter_t> filters_of(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()), "reading a dataset's properties");
  std::vector<H5Z_filter_t> filters(check(H5Pget_nfilters(creation.id()), "listing filters"));
  for (unsigned number = 0; number < filters.size(); ++number) {
    filters[number] =
        check(H5Pget_filter2(creation.id(), number, nullptr, nullptr, nullptr, 0, nullptr, nullptr),
              "listing filters");
  }
  return filters;
}

/// Decodes Marc Lehmann's LZF format. The top three bits of each control byte are 0 for a run of literal
/// bytes, or else the length of a copy from earlier output. Empty if the input is damaged.
std::vector<unsigned char> decode_lzf(std::span<const unsigned char> input) {
  constexpr std::size_t length_continues = 7;
  std::vector<unsigned char> output;
  while (!input.empty()) {
    const std::size_t length = input[0] >> 5U;
    const std::size_t low_bits = input[0] & 31U;
    const std::size_t copy_bytes = length == length_continues ? 3 : 2;
    const std::size_t used = length == 0 ? low_bits + 2 : copy_bytes;
    if (used > input.size()) return {};
    if (length == 0) {
      output.insert(output.end(), input.data() + 1, input.data() + used);
    } else {
      const std::size_t distance = (low_bits << 8U) + input[used - 1] + 1;
      if (distance > output.size()) return {};
      const std::size_t first = output.size();
      output.resize(first + length + 2 + (length == length_continues ? input[1] : 0));
      for (std::size_t i = first; i < output.size(); ++i) output[i] = output[i - distance];
    }
    input = input.subspan(used);
  }
  return output;
}

/// HDF5's filter callback, which replaces `*buffer` and returns its new length, or 0 on failure. h5py gives
/// the size of a chunk as the third parameter.
std::size_t apply_lzf(unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                      std::size_t bytes, std::size_t* capacity, void** buffer) noexcept {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  const std::vector<unsigned char> decoded = decode_lzf({static_cast<unsigned char*>(*buffer), bytes});
  const std::size_t size = std::max<std::size_t>(decoded.size(), parameter_count > 2 ? parameters[2] : 0);
  if (decoded.empty() || (decoded.size() < size && !chunks_may_be_shrunk)) return 0;
  void* replacement = H5allocate_memory(size, true);
  if (replacement == nullptr) return 0;
  std::ranges::copy(decoded, static_cast<unsigned char*>(replacement));
  if (H5free_memory(std::exchange(*buffer, replacement)) < 0) return 0;
  *capacity = size;
  return decoded.size();
}

std::string filter_name(H5Z_filter_t filter) {
  static const std::map<H5Z_filter_t, std::string> names{{H5Z_FILTER_DEFLATE, "gzip"},
                                                         {H5Z_FILTER_SZIP, "szip"},
                                                         {307, "bzip2"},
                                                         {32001, "blosc"},
                                                         {32004, "lz4"},
                                                         {32008, "bitshuffle"},
                                                         {32013, "zfp"},
                                                         {32015, "zstd"},
                                                         {32017, "sz"},
                                                         {32026, "blosc2"}};
  return names.contains(filter) ? names.at(filter) : fmt::format("number {}", filter);
}

std::string repack_command(const std::filesystem::path& file) {
  return "HDF5_PLUGIN_PATH=\"$(python3 -c 'import hdf5plugin; print(hdf5plugin.PLUGIN_PATH)')\" " +
         format_command({"h5repack", "-f", "NONE", file, converted_name(file, file.extension())});
}

}  // namespace

void prepare_filters(const Handle& dataset) {
  static const H5Z_class2_t lzf{.version = H5Z_CLASS_T_VERS,
                                .id = lzf_filter,
                                .encoder_present = 0,
                                .decoder_present = 1,
                                .name = "lzf",
                                .can_apply = nullptr,
                                .set_local = nullptr,
                                .filter = apply_lzf};
  check(H5Zregister(&lzf), "registering the LZF filter");
  for (const H5Z_filter_t filter : filters_of(dataset)) {
    if (filter == H5Z_FILTER_SCALEOFFSET || filter == H5Z_FILTER_NBIT) chunks_may_be_shrunk = true;
  }
}

bool has_filters(const Handle& dataset) { return !filters_of(dataset).empty(); }

std::optional<std::string> describe_absent_filter(const Handle& dataset) {
  for (const H5Z_filter_t filter : filters_of(dataset)) {
    if (H5Zfilter_avail(filter) > 0) continue;
    return fmt::format(
        "the dataset '{}' in '{}' is compressed with the filter {}, which this HDF5 lacks; name a folder "
        "with "
        "its plugin in HDF5_PLUGIN_PATH, or install Python's hdf5plugin and convert the file with: {}",
        path_of(dataset), file_of(dataset).string(), filter_name(filter), repack_command(file_of(dataset)));
  }
  return {};
}

void fail_to_read(const Handle& dataset) {
  try {
    fail("reading");
  } catch (const Error& error) {
    throw Error(describe_absent_filter(dataset).value_or(
        fmt::format("the dataset '{}' in '{}' may be damaged; {}", path_of(dataset),
                    file_of(dataset).string(), error.what())));
  }
}

}  // namespace halocline::hdf5
