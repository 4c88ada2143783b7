#include "io/case/case_reader.hpp"

#include "tests/support/errors.hpp"

namespace halocline::test {
namespace {

constexpr std::string_view small_case = R"(grid:
  cells: [8, 4]
physics:
  diffusivity: 0.5
initial: x
time:
  end: 2
)";

Case read(const std::string& appended, const std::vector<std::string>& overrides = {}) {
  return parse_case(std::string(small_case) + appended, {"folder/a.yaml", overrides});
}

TEST(CaseReader, FillsInTheDefaults) {
  const Case setup = read("");
  EXPECT_EQ(setup.grid.cells, (Index3{8, 4, 1}));
  EXPECT_EQ(setup.grid.spacing(1), 0.25);
  EXPECT_EQ(setup.grid.centre(0, 0), 0.0625);
  EXPECT_FALSE(setup.dt);
  EXPECT_EQ(setup.output.directory, "out/a");
  EXPECT_EQ(setup.checkpoint.every.time, 1800);
  EXPECT_EQ(setup.compute.backend, BackendChoice::automatic);
  EXPECT_EQ(setup.scheme, SchemeChoice::euler);
}

TEST(CaseReader, TakesExpressionsOfEarlierConstantsForAnyNumber) {
  const Case setup =
      read("constants: {n: 2^4, pi: 3, m: n*pi}\n", {"grid.cells=[n, 'max(m, 1)']", "time.dt=1/n"});
  EXPECT_EQ(setup.grid.cells, (Index3{16, 48, 1}));
  EXPECT_EQ(setup.dt, 0.0625);
}

TEST(CaseReader, AnOverrideDisplacesTheKeyThatItExcludes) {
  const Case setup = read("exact: 0\n", {"time.steps=5", "exact=", "compute.precision=Single"});
  EXPECT_EQ(setup.end.steps, 5);
  EXPECT_FALSE(setup.end.time);
  EXPECT_FALSE(setup.exact);
  EXPECT_EQ(setup.compute.precision, Precision::float32);
}

TEST(CaseReader, WritesTextThatReadsBackAsTheSameCaseFromAnywhere) {
  const Case setup = read("output: {directory: 'a: #b'}\n",
                          {"initial={file: 'my, data.h5'}", "time.dt=auto", "grid.size=['min(1, 2)', 3]"});
  const Case again = parse_case(setup.text, {"/elsewhere/b.yaml", {}});
  EXPECT_EQ(again.text, setup.text);
  EXPECT_EQ(again.output.directory, "a: #b");
  EXPECT_EQ(std::get<DatasetReference>(again.initial.source).file,
            std::filesystem::current_path() / "folder/my, data.h5");
  EXPECT_THAT(setup.text, HasSubstr("dt: auto"));
}

TEST(CaseReader, ReadsHowAFileIsToBeRead) {
  const Case setup =
      read("constants: {zero: 273.15}\n",
           {"initial={file: a.nc, index: [2, -1], axes: XY, scale: 1/4, offset: zero, missing: 0}"});
  const DatasetReference& source = *setup.initial.dataset();
  EXPECT_EQ(source.index, (std::vector<Index>{2, -1}));
  EXPECT_EQ(source.axes, (std::vector{0, 1}));
  EXPECT_EQ(source.scale, 0.25);
  EXPECT_EQ(source.offset, 273.15);
  EXPECT_EQ(source.missing, 0);
  EXPECT_THAT(refusal_of([] { read("", {"initial={file: a.nc, index: 0.5}"}); }), HasSubstr("whole number"));
  EXPECT_THAT(refusal_of([] { read("", {"initial={file: a.nc, missing: .nan}"}); }), HasSubstr("finite"));
}

TEST(CaseReader, KeepsQuotesAndNoBreakSpacesInAPath) {
  for (const std::string written : {"Fick's - 'law", "\"Fick's - 'law\""})
    EXPECT_EQ(parse_case(read("output:\n  directory: " + written).text, {"b.yaml", {}}).output.directory,
              "Fick's - 'law");
  EXPECT_EQ(parse_case(read("output: {directory: 'a\u00A0b'}").text, {"b.yaml", {}}).output.directory,
            "a\u00A0b");
}

TEST(CaseReader, AppliesMerges) {
  EXPECT_EQ(read("compute:\n  <<: {fused_steps: 3, overlap: no}\n  fused_steps: 4\n").compute.fused_steps, 4);
  EXPECT_FALSE(read("compute:\n  <<: {overlap: no}\n").compute.overlap);
}

TEST(CaseReader, NamesTheLineTheKeyAndTheCause) {
  const std::vector<std::array<std::string, 3>> examples{
      {"  stpes: 3\n", ":8: time.stpes", "did you mean 'steps'"},
      {"ouptut: {}\n", ":8: ouptut", "did you mean 'output'"},
      {"  steps: 3\n", ":8: time.steps", "not both"},
      {"  dt: [1]\n", ":8: time.dt", "expected a number, not a list"},
      {"  dt: fast\n", ":8: time.dt", "expected a number"},
      {"  dt: -1\n", ":8: time.dt", "above zero"},
      {"  dt: .nan\n", ":8: time.dt", "finite"},
      {"  dt: 0,5\n", ":8: time.dt", "decimal comma"},
      {"  dt:\n\n\nexact: 0\n", ":8: time.dt", "empty value"},
      {"  end: 3\n", ":8: ", "twice, here and on line 7"},
      {"compute:\n  backend: cuda\n", ":9: compute.backend", "auto, gpu, cpu"},
      {"compute:\n  fused_steps: 2.5\n", ":9: compute.fused_steps", "whole number"},
      {"compute:\n  overlap:true\n", ":8: compute", "space after its colon"},
      {"compute:\n  decomposition: [1,5, 2,5]\n", ":9: compute.decomposition", "decimal comma"},
      {"compute:\n  decomposition: [min(1,2), 1]\n", ":9: compute.decomposition", "in quotes"},
      {"checkpoint: {every_wall_time: 30}\n", ":8: checkpoint.every_wall_time", "HH:MM:SS"},
      {"constants: {t: 1}\n", ":8: constants.t", "reserved"},
      {"constants: {a: b, b: 1}\n", ":8: constants.a", "unknown name 'b'"},
      {"exact: z\n", ":8: exact", "cannot be used here"},
      {"---\nexact: 0\n", ":8: ", "second YAML document"},
      {"exact: &a [*a]\n", ":8: ", "nested"},
      {"exact: [1, 2\n", ":", "not valid YAML"}};
  for (const auto& example : examples) {
    EXPECT_THAT(refusal_of([&] { read(example[0]); }),
                AllOf(StartsWith("folder/a.yaml" + example[1]), HasSubstr(example[2])));
  }
}

TEST(CaseReader, NamesAMissingKeyAndABadOverride) {
  EXPECT_THAT(refusal_of([] {
                parse_case("", {"a.yaml", {}});
              }),
              StartsWith("a.yaml:1: grid.cells: this key is required"));
  EXPECT_THAT(refusal_of([] { read("", {"grid.cells=[0, 1]"}); }),
              StartsWith("folder/a.yaml:2: grid.cells (from --set)"));
  EXPECT_THAT(refusal_of([] { read("", {"time.end"}); }), HasSubstr("KEY=VALUE"));
}

}  // namespace
}  // namespace halocline::test
