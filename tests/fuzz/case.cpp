// Any text is refused with an InputError, or gives a case whose own text reads back as the same.
// What follows a null character is an override.
#include <cstdint>
#include <cstdlib>

#include "io/case/case_reader.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocline;
  const std::string input(reinterpret_cast<const char*>(data), size);
  const std::size_t split = input.find('\0', 2);
  CaseRequest request{.file = "/nowhere/case.yaml", .overrides = {}};
  if (split != std::string::npos && split + 1 < size) request.overrides.emplace_back(&input[split + 1]);

  Case setup;
  try {
    setup = parse_case(input.substr(0, split), request);
  } catch (const InputError&) {
    return 0;
  }
  const Case again = parse_case(setup.text, {.file = request.file, .overrides = {}});
  if (again.text != setup.text || again.grid.cells != setup.grid.cells) std::abort();
  return 0;
}
