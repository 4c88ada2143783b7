#include "io/input/input_review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/input/field_sampler.hpp"
#include "io/input/file_field.hpp"

namespace halocline {
namespace {

/// What one rank finds in one file.
struct FileSurvey {
  std::shared_ptr<const FileField> field;
  CellCensus census;
};

FileSurvey survey_file(const RunSettings& setup, const FileToReview& file, const Box& box) {
  return setup.keys.blaming(file.input->key, [&] {
    const auto field = std::make_shared<const FileField>(*file.input->dataset(), setup.grid);
    return FileSurvey{field, field->census(box, file.ignored)};
  });
}

/// "9 cells of 256, the first at x = 0.5, y = 1".
std::string describe_cells(const Grid& grid, const CellCensus::Tally& tally) {
  const Index3 first =
      shifted(grid.box().row_start(tally.first / grid.cells[0]), 0, tally.first % grid.cells[0]);
  return fmt::format("{} of {}, {}at {}", count_of(tally.count, "cell"), grid.cell_count(),
                     tally.count > 1 ? "the first " : "", describe_position(grid, first));
}

void add_file(const RunSettings& setup, const FieldInput& input, const FileSurvey& survey,
              InputReview& review) {
  const auto judge = [&] { return judge_file(*input.dataset(), *survey.field, setup.grid, survey.census); };
  for (const std::string& warning : setup.keys.blaming(input.key, judge)) {
    // The components of a velocity share one key, and may share a dataset.
    const std::string text = fmt::format("{}: {}", input.key, warning);
    if (std::ranges::count(review.warnings, text) == 0) review.warnings.push_back(text);
  }
  if (survey.field->array().is_compressed()) review.kept_open.push_back(survey.field);
}

}  // namespace

std::vector<std::string> judge_file(const DatasetReference& source, const FileField& field, const Grid& grid,
                                    const CellCensus& census) {
  using enum CellState;
  const std::string dataset = describe_dataset(source);
  const auto finding = [&](CellState state, std::string_view what, std::string_view advice) {
    return fmt::format("{} {} in {}; {}", dataset, what, describe_cells(grid, census[state]), advice);
  };
  if (census[missing].count > 0) {
    throw Error(finding(missing, "has missing values",
                        "such a cell is NaN, a fill value, out of the valid range or unwritten; "
                        "give the value that it should have, as with 'missing: 0'"));
  }
  if (census[infinite].count > 0) throw Error(finding(infinite, "is not finite", "it must be everywhere"));
  if (census[unwritten].count == grid.cell_count())
    throw Error(dataset + " was never written; if zeros are meant, give 'missing: 0'");
  std::vector<std::string> warnings = field.warnings();
  if (census[unwritten].count > 0) {
    warnings.push_back(
        finding(unwritten, "was never written", "they read as 0 unless 'missing' gives their value"));
  }
  if (census[prefilled].count > 0) {
    const double prefill = field.array().encoding().prefill.value();
    warnings.push_back(finding(prefilled, fmt::format("holds its HDF5 fill value, {:g},", prefill),
                               "they count as data unless 'missing' gives their value"));
  }
  if (census[replaced].count == grid.cell_count())
    warnings.push_back(dataset + " has only missing values, so the whole field is the value of 'missing'");
  return warnings;
}

InputReview review_input_files(const RunSettings& setup, const std::vector<FileToReview>& files) {
  InputReview review;
  for (const FileToReview& file : files)
    add_file(setup, *file.input, survey_file(setup, file, setup.grid.box()), review);
  return review;
}

InputReview review_input_files(const RunSettings& setup, const std::vector<FileToReview>& files,
                               const Communicator& communicator, const Box& owned) {
  InputReview review;
  for (const FileToReview& file : files) {
    FileSurvey survey = communicator.together([&] { return survey_file(setup, file, owned); });
    survey.census = communicator.merge(survey.census);
    communicator.together([&] { add_file(setup, *file.input, survey, review); });
  }
  return review;
}

}  // namespace halocline
