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

FileSurvey survey_file(const RunSettings& setup, const FieldInput& input, const Box& box) {
  try {
    const auto field = std::make_shared<const FileField>(*input.dataset(), setup.grid);
    return {field, field->census(box)};
  } catch (const Error& error) {
    throw setup.keys.error(input.key, error.what());
  }
}

/// "9 cells of 256, the first at x = 0.5, y = 1".
std::string describe_cells(const Grid& grid, const CellCensus::Tally& tally) {
  const Index3 first =
      shifted(grid.box().row_start(tally.first / grid.cells[0]), 0, tally.first % grid.cells[0]);
  return fmt::format("{} of {}, {}at {}", count_of(tally.count, "cell"), grid.cell_count(),
                     tally.count > 1 ? "the first " : "", describe_position(grid, first));
}

/// Refuses a file, or returns its warnings. The survey's census must be of the whole grid.
std::vector<std::string> judge_file(const RunSettings& setup, const FieldInput& input,
                                    const FileSurvey& survey) {
  using enum CellState;
  const CellCensus& census = survey.census;
  const std::string dataset = describe_dataset(*input.dataset());
  const auto finding = [&](CellState state, std::string_view what, std::string_view advice) {
    return fmt::format("{} {} in {}; {}", dataset, what, describe_cells(setup.grid, census[state]), advice);
  };
  if (census[missing].count > 0) {
    throw setup.keys.error(input.key,
                           finding(missing, "has missing values",
                                   "such a cell is NaN, a fill value, out of the valid range or unwritten; "
                                   "give the value that it should have, as with 'missing: 0'"));
  }
  if (census[infinite].count > 0)
    throw setup.keys.error(input.key, finding(infinite, "is not finite", "it must be everywhere"));
  if (census[unwritten].count == setup.grid.cell_count())
    throw setup.keys.error(input.key, dataset + " was never written; if zeros are meant, give 'missing: 0'");
  std::vector<std::string> warnings = survey.field->warnings();
  if (census[unwritten].count > 0) {
    warnings.push_back(
        finding(unwritten, "was never written", "they read as 0 unless 'missing' gives their value"));
  }
  if (census[prefilled].count > 0) {
    const double prefill = survey.field->array().encoding().prefill.value();
    warnings.push_back(finding(prefilled, fmt::format("holds its HDF5 fill value, {:g},", prefill),
                               "they count as data unless 'missing' gives their value"));
  }
  if (census[replaced].count == setup.grid.cell_count())
    warnings.push_back(dataset + " has only missing values, so the whole field is the value of 'missing'");
  return warnings;
}

void add_file(const RunSettings& setup, const FieldInput& input, const FileSurvey& survey,
              InputReview& review) {
  for (const std::string& warning : judge_file(setup, input, survey)) {
    // The components of a velocity share one key, and may share a dataset.
    const std::string text = fmt::format("{}: {}", input.key, warning);
    if (std::ranges::count(review.warnings, text) == 0) review.warnings.push_back(text);
  }
  if (survey.field->array().is_compressed()) review.kept_open.push_back(survey.field);
}

}  // namespace

InputReview review_input_files(const RunSettings& setup, const std::vector<FieldInput>& files) {
  InputReview review;
  for (const FieldInput& input : files)
    add_file(setup, input, survey_file(setup, input, setup.grid.box()), review);
  return review;
}

InputReview review_input_files(const RunSettings& setup, const std::vector<FieldInput>& files,
                               const Communicator& communicator, const Box& owned) {
  InputReview review;
  for (const FieldInput& input : files) {
    FileSurvey survey = communicator.together([&] { return survey_file(setup, input, owned); });
    survey.census = communicator.merge(survey.census);
    communicator.together([&] { add_file(setup, input, survey, review); });
  }
  return review;
}

}  // namespace halocline
