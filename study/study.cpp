#include "study/study.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/files.hpp"
#include "io/output/run_folder.hpp"
#include "study/point_case.hpp"

namespace halocline {
namespace {

constexpr int study_format_version = 1;

}  // namespace

std::filesystem::path StudyFolder::report(std::string_view extension) const {
  return path_ / fmt::format("scaling.{}", extension);
}

std::filesystem::path StudyFolder::point(int ranks) const {
  return path_ / fmt::format("ranks_{:04}", ranks);
}

std::filesystem::path StudyFolder::run(int ranks, int repeat) const {
  return point(ranks) / fmt::format("repeat_{}", repeat);
}

Study read_study(const StudyFolder& folder) {
  if (!std::filesystem::exists(folder.manifest())) {
    throw InputError(fmt::format("{} holds no study; start one with 'halocline scale strong' or 'weak'",
                                 folder.path().string()));
  }
  try {
    const auto manifest = nlohmann::json::parse(read_file(folder.manifest()));
    if (manifest.at("format_version") > study_format_version)
      throw InputError(fmt::format("{} is from a later release; use that", folder.manifest().string()));
    const int ranks_per_node = manifest.value("ranks_per_node", 0);
    return {.kind = manifest.at("kind") == "weak" ? StudyKind::weak : StudyKind::strong,
            .name = manifest.at("name"),
            .case_text = manifest.at("case"),
            .ranks = manifest.at("ranks"),
            .repeats = manifest.at("repeats"),
            .ranks_per_node = ranks_per_node > 0 ? std::optional(ranks_per_node) : std::nullopt};
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", folder.manifest().string(), error.what()));
  }
}

Study extend_study(const StudyFolder& folder, Study wanted) {
  const auto refuse = [&](const std::string& what) {
    return InputError(fmt::format("{} holds {}; choose another --output", folder.path().string(), what));
  };
  if (!RunFolder(folder.path()).run_files().empty()) throw refuse("a run");
  if (!std::filesystem::exists(folder.manifest())) return wanted;
  Study earlier = read_study(folder);
  if (earlier.kind != wanted.kind) throw refuse(fmt::format("a {} scaling study", name_of(earlier.kind)));
  if (earlier.case_text != wanted.case_text) throw refuse("a study of another case, or with another --set");
  wanted.ranks.merge(earlier.ranks);
  wanted.repeats = std::max(wanted.repeats, earlier.repeats);
  if (!wanted.ranks_per_node) wanted.ranks_per_node = earlier.ranks_per_node;
  return wanted;
}

void write_study(const StudyFolder& folder, const Study& study) {
  nlohmann::ordered_json manifest{{"format_version", study_format_version},
                                  {"kind", name_of(study.kind)},
                                  {"name", study.name},
                                  {"ranks", study.ranks},
                                  {"repeats", study.repeats},
                                  {"case", study.case_text}};
  if (study.ranks_per_node) manifest["ranks_per_node"] = *study.ranks_per_node;
  write_whole_file(folder.manifest(),
                   manifest.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  make_folder(folder.calibration());
  for (const int ranks : study.ranks) {
    make_folder(folder.point(ranks));
    if (!std::filesystem::exists(folder.point_case(ranks)))
      write_whole_file(folder.point_case(ranks), point_problem(study, ranks)->settings().text);
  }
}

}  // namespace halocline
