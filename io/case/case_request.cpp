#include "io/case/case_request.hpp"

#include "io/case/definitions.hpp"
#include "io/case/grid_reader.hpp"
#include "io/case/settings_reader.hpp"
#include "io/case/yaml_reader.hpp"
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

std::optional<OutputTimes> read_output_times(const std::string& case_text) try {
  Setting tree = parse_yaml(case_text, "case");
  EntryContext context{.keys = KeyLocations("case"), .constants = {}, .uses_stand_ins = true};
  const Entry root(&tree, "", context);
  if (root["time"]["scheme"].is_word("steady")) return {};
  Definitions definitions(root, context, {});
  const OutputSettings output = read_output(root["output"], read_grid(root["grid"], {}), {});
  return OutputTimes{.end = read_end(root["time"]), .snapshots = output.every, .rows = output.history_every};
} catch (const InputError&) {
  return {};
}

}  // namespace halocline
