// Any bytes are refused with an Error, or give an array that can be read in full, and whose last cell is the
// same when it is read alone.
#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cstdint>
#include <cstdlib>

#include "io/files.hpp"
#include "io/input/npy/npy_array.hpp"

namespace {

using namespace halocline;

/// Null if the bytes are refused.
std::unique_ptr<StoredArray> open_bytes(std::string_view bytes) {
  // It is removed when the fuzzer exits.
  static const PendingFile scratch(std::filesystem::temp_directory_path() /
                                   ("halocline-fuzz-" + std::to_string(getpid())));
  const OpenFile file(scratch.path(), O_WRONLY | O_CREAT);
  file.write(bytes);
  file.resize(bytes.size());
  try {
    return open_npy_array({.file = scratch.path(), .dataset = ""});
  } catch (const FileError&) {
    throw;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::unique_ptr<StoredArray> array = open_bytes({reinterpret_cast<const char*>(data), size});
  if (!array) return 0;
  ArrayPart whole;
  ArrayPart last_cell;
  for (const Dimension& dimension : array->dimensions()) {
    if (dimension.length == 0) return 0;
    whole.start.push_back(0);
    whole.count.push_back(dimension.length);
    last_cell.start.push_back(dimension.length - 1);
    last_cell.count.push_back(1);
  }
  array->prepare(whole);
  const double in_whole = array->read(whole).values.back();
  const double alone = array->read(last_cell).values.back();
  if (std::bit_cast<std::uint64_t>(in_whole) != std::bit_cast<std::uint64_t>(alone)) std::abort();
  return 0;
}
