#include "io/table.hpp"

#include "io/process.hpp"
#include "tests/support/errors.hpp"

namespace halocline::test {
namespace {

TEST(Table, KeepsTextAsTextInEveryFormat) {
  EXPECT_EQ(format_csv({{"=1+1", "a,\"b\"", "1.5"}}), "'=1+1,\"a,\"\"b\"\"\",1.5\n");
  EXPECT_EQ(escape_markdown("a|b_*<x>\n#"), R"(a\|b\_\*\<x\> \#)");
  EXPECT_EQ(escape_latex("\\input{x} 5% & a_b"), R"(\textbackslash{}input\{x\} 5\% \& a\_b)");
}

TEST(Process, PassesWordsOnWithoutAShell) {
  const Words words = split_words(R"( printf  "%s|" 'a b' $HOME;x "" )");
  EXPECT_EQ(run_process(words).output, "a b|$HOME;x||");
  EXPECT_EQ(run_process({"sh", "-c", format_command({"printf", "%s|", "it's $x", ""})}).output, "it's $x||");
  EXPECT_EQ(run_process({"sh", "-c", "exit 7"}).status, 7);
  EXPECT_THAT(refusal_of([] { split_words("a 'b"); }), HasSubstr("not closed"));
}

}  // namespace
}  // namespace halocline::test
