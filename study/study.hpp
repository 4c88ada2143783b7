#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace halocline {

enum class StudyKind { strong, weak };

constexpr std::string_view name_of(StudyKind kind) { return kind == StudyKind::strong ? "strong" : "weak"; }

/// What a scaling study is to measure.
struct Study {
  StudyKind kind = StudyKind::strong;
  std::string name;       ///< The stem of the case file.
  std::string case_text;  ///< With the overrides applied.
  std::set<int> ranks;
  int repeats = 3;
  std::optional<int> ranks_per_node{};  ///< From the options for sbatch, if they say.
};

/// The names of the files in a study's folder. A point is one rank count.
class StudyFolder {
 public:
  explicit StudyFolder(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path manifest() const { return path_ / "study.json"; }
  std::filesystem::path report(std::string_view extension) const;
  std::filesystem::path point(int ranks) const;
  std::filesystem::path point_case(int ranks) const { return point(ranks) / "case.yaml"; }
  std::filesystem::path run(int ranks, int repeat) const;
  std::filesystem::path calibration() const { return path_ / "calibration"; }
  std::filesystem::path calibration_file() const { return calibration() / "calibration.json"; }

  /// The file in a point's or the calibration's folder that collects the output of its runs.
  static std::filesystem::path log_in(const std::filesystem::path& folder) { return folder / "log.txt"; }

 private:
  std::filesystem::path path_;
};

/// Throws InputError if the folder holds no study.
Study read_study(const StudyFolder& folder);

/// The study in the folder, if any, extended by the points and repeats of `wanted`. Throws InputError if
/// the folder holds a different study, or something else.
Study extend_study(const StudyFolder& folder, Study wanted);

/// Writes the manifest, and each point's case.
void write_study(const StudyFolder& folder, const Study& study);

}  // namespace halocline
