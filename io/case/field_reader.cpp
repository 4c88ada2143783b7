#include "io/case/field_reader.hpp"

namespace halocline {

namespace fs = std::filesystem;

fs::path read_input_path(const Entry& entry, const fs::path& case_file) {
  fs::path path = case_file.parent_path() / entry.text();
  std::error_code ignored;
  if (entry.overridden() && !fs::exists(path, ignored) && fs::exists(entry.text(), ignored))
    path = entry.text();
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), ignored);
  path = resolved.empty() ? fs::absolute(path) : resolved;
  entry.replace_text(path.string());
  return path;
}

FieldInput read_field(const Entry& entry, const Variables& allowed, const fs::path& case_file) {
  if (!entry.is_map()) return {entry.key(), entry.expression(allowed)};
  const Entry& section = entry.section({"file", "dataset"});
  return {entry.key(),
          DatasetReference{.file = read_input_path(section["file"], case_file),
                           .dataset = section["dataset"].given() ? section["dataset"].text() : "u"}};
}

}  // namespace halocline
