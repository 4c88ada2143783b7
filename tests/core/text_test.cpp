#include "core/text.hpp"

#include <gtest/gtest.h>

namespace halocline::test {
namespace {

TEST(Text, ReadsDurationsInOneFormOnly) {
  EXPECT_EQ(parse_duration("00:30:00"), 1800);
  EXPECT_EQ(parse_duration("2-03:04:05"), 183845);
  EXPECT_EQ(parse_duration("60:00:00"), 216000);
  for (const char* text : {"", "90", "10:00", "1-10", "0:60:00", "-1:00:00", "1:00:00x", "1:2:3:4"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Text, SuggestsANearWordOrListsAll) {
  EXPECT_EQ(suggest("difusivity", {"cells", "diffusivity"}), "did you mean 'diffusivity'?");
  EXPECT_EQ(suggest("DT", {"end", "dt"}), "did you mean 'dt'?");
  EXPECT_EQ(suggest("banana", {"end", "dt"}), "the choices are end, dt");
}

TEST(Text, ForgivesMoreSlipsInALongerWord) {
  const std::vector<std::string> words{"dt", "end", "steps", "scheme", "tolerance", "heat_capacity", "T"};
  const std::vector<std::pair<std::string, std::string>> slips{
      {"t", "T"},         {"td", "dt"},        {"edn", "end"},       {"ed", "end"},
      {"Stpes", "steps"}, {"shema", "scheme"}, {"tol", "tolerance"}, {"HeatCapasity", "heat_capacity"}};
  for (const auto& [typed, meant] : slips) EXPECT_EQ(likely_meant(typed, words), meant) << typed;
  for (const char* other : {"", "u", "d", "dx", "T0", "eps", "start", "source", "heat_source", "turbulence"})
    EXPECT_EQ(likely_meant(other, words), std::nullopt) << other;
}

TEST(Text, DoesNotGuessBetweenEquallyNearWords) {
  EXPECT_EQ(suggest("z_min", {"x_min", "y_min"}), "the choices are x_min, y_min");
  EXPECT_EQ(suggest("ymin", {"x_min", "y_min"}), "did you mean 'y_min'?");
  EXPECT_EQ(suggest("Pi", {"pi", "pi"}), "did you mean 'pi'?");
}

TEST(Text, WritesQuantitiesInFittingUnits) {
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(3.5 * (1 << 30)), "3.50 GiB");
  EXPECT_EQ(format_duration(187), "3 min 07 s");
  EXPECT_EQ(format_duration(93780), "26 h 03 min");
}

}  // namespace
}  // namespace halocline::test
