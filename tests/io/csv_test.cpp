#include <gmock/gmock.h>

#include "io/csv/table_rows.hpp"

namespace halocline {
namespace {

csv::Options by_names() { return {.columns = {"time", "level"}}; }

/// "LINE: problem".
std::string csv_fault_of(const std::string& text, const csv::Options& options) {
  try {
    csv::read_table_rows(text, options);
  } catch (const csv::Fault& fault) {
    return std::to_string(fault.line) + ": " + fault.problem;
  }
  return "(accepted)";
}

void expect_usual_rows(const std::string& text, const csv::Options& options) {
  ASSERT_EQ(csv_fault_of(text, options), "(accepted)") << text;
  EXPECT_EQ(csv::read_table_rows(text, options), (std::vector<TableRow>{{0, 1.5}, {2.5, -30}})) << text;
}

TEST(Csv, ReadsWhatLoggersAndSpreadsheetsSave) {
  for (const char* text : {
           "time,level\n0,1.5\n2.5,-30",
           "\uFEFFtime,level\r\n0,1.5\r\n2.5,-30\r\n",
           "time,level\r0,1.5\r2.5,-30\r",
           "sep=;\ntime;level\n0;1,5\n2,5;-30\n",
           "time\tlevel\n0\t1,5\n2,5\t\u221230\n",
           "  time   level\n  0   +1.5\n 2.5  -3.0D+01\n",
           "time level\n0 1,5\n2,5 -30\n",
           "time , level\n0 , 1.5\n2.5,\t-3e1\n",
           "\"time\",\"level\"\n\"0\",\"1,5\"\n\"2,5\",\"-30\"\n",
           "Run 3 of 12, 5\" pipe\nInterval,60\n\nTime,Level\n1/s,m\n0,1.5\n2.5,-30\n",
           "# time level\n0 1.5\n# 1 7\n% 1 7\n2.5 -30\n",
           "time,level,\n,,\n0,1.5,\n\n2.5,-30\n,,\n",
           "time,level,note\n0,1.5,\"a, \"\"b\"\";\n1,7,c\"\n2.5,-30,\n",
       }) {
    expect_usual_rows(text, {});
    expect_usual_rows(text, by_names());
  }
  expect_usual_rows("0,1.5\n2.5,-30\n", {});
  expect_usual_rows("level,date,time\n1.5,2024-01-01 10:00,0\n-30,2024-01-01 10:05,2.5\n", by_names());
  expect_usual_rows("a;1,5;0\nb;-30;2,5\n", {.columns = {std::size_t{2}, std::size_t{1}}});
}

TEST(Csv, ReadsUtf16) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : std::string_view("time\tlevel\r\n0\t1.5\r\n2.5\t-30\r\n")) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  expect_usual_rows(little, by_names());
  expect_usual_rows(big, by_names());
  EXPECT_THAT(csv_fault_of(little.substr(2), {}), testing::StartsWith("1: this is not a text file"));
}

TEST(Csv, AMarkThatMayBeOfThousandsNeedsEvidence) {
  EXPECT_EQ(csv::read_table_rows("0;1,234\n1;0,5\n", {})[0].value, 1.234);
  EXPECT_EQ(csv::read_table_rows("0;1,234\n", {.decimal_mark = ','})[0].value, 1.234);
  EXPECT_EQ(csv::read_table_rows("0,1.234\n", {})[0].value, 1.234);
  EXPECT_THAT(csv_fault_of("0;1.234\n", {.decimal_mark = ','}),
              testing::HasSubstr("asks for a decimal comma"));
}

TEST(Csv, RefusesWithTheLine) {
  for (const auto& [text, start] : std::initializer_list<std::pair<const char*, const char*>>{
           {"\n,,\n", "1: the file is empty"},
           {"level\n1\n2\n", "1: found no row"},
           {"0;7\n1;1,234\n", "2: the comma in '1,234' may mark"},
           {"0,7\n1,\"1,234\"\n", "2: the comma in '1,234' may mark"},
           {"0;7\n1;1.234\n", "2: the point in '1.234' may mark"},
           {"0;0,5\n1;1.234\n", "2: '1.234' has a point, but '0,5' on line 1 has a comma"},
           {"a;b\n1.000,5;1.234,5\n2;3\n", "2: '1.000,5' in column 1 is not a number"},
           {"0\t1 000\n1\t2\n", "1: '1 000' in column 2 is not"},
           {"a,b\n0,5,1,25\n1,5,2,75\n", "2: this row has 4 cells, but the header on line 1 has 2"},
           {"0,1\r\n\r\n1,2,5\r\n", "3: this row has 3 cells, but that on line 1 has 2"},
           {"0,1\n1,2\nEnd\n", "3: this row has 1 cell,"},
           {"a,b\n0,n/a\n1,NaN\n2,3\n", "2: 'n/a' in column 2"},
           {"a,b\n0,,5\n", "2: "},
           {"a,b\n,1\n2,3\n", "2: column 1 is empty"},
           {"0,1\n#N/A,2\n", "2: '#N/A' in column 1"},
           {"0,1\n1,inf\n", "2: 'inf' in column 2"},
           {"0,1\n1,1e999\n", "2: '1e999' in column 2"},
           {"a,b\n10:00,1\n10:05,2\n", "2: '10:00' in column 1"},
           {"\"a\nb\",c\n0,1\n2,1\n3,1\n1,1\n", "6: the argument 1 follows 3"},
       }) {
    EXPECT_THAT(csv_fault_of(text, {}), testing::StartsWith(start)) << text;
  }
}

TEST(Csv, RefusesColumnsThatItCannotTell) {
  for (const auto& [text, start] : std::initializer_list<std::pair<const char*, const char*>>{
           {"A title\ntime,levle\ns,m\n0,1\n", "2: no column is called 'level'; did you mean 'levle'?"},
           {"0,1\n", "1: there is no header"},
           {"time,level,level\n0,1,2\n", "1: columns 2 and 3 are both called 'level'"},
           {"time (s) level rate\n0 1 2\n", "2: this row has 3 cells, but the header on line 1 has 4"},
       }) {
    EXPECT_THAT(csv_fault_of(text, by_names()), testing::StartsWith(start)) << text;
  }
  EXPECT_THAT(csv_fault_of("0,1\n", {.columns = {std::size_t{0}, std::size_t{4}}}),
              testing::StartsWith("1: there is no column 5"));
}

}  // namespace
}  // namespace halocline
