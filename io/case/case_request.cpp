#include "io/case/case_request.hpp"

#include "io/files.hpp"

namespace halocline {

std::string read_case_text(const std::filesystem::path& file) {
  try {
    // One byte more than the limit is enough for the parser to refuse the file.
    return read_file(file, max_case_bytes + 1);
  } catch (const Error& error) {
    throw InputError(error.what());
  }
}

std::string read_case_text(const Communicator& communicator, const std::filesystem::path& file) {
  std::string text;
  communicator.on_root([&] { text = read_case_text(file); });
  return communicator.broadcast(std::move(text));
}

}  // namespace halocline
