#include <gtest/gtest.h>
#include <unistd.h>

#include <cctype>
#include <filesystem>
#include <fstream>

#include "tests/shapes/solids.hpp"

namespace halocline::test {
namespace {

using namespace std::string_literals;

std::string with_all_replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string in_capitals(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

class Stl : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(file); }

  std::string text_with(const std::string& from, const std::string& to) const {
    return with_all_replaced(text, from, to);
  }

  const Triangles solid = cube_between(0, 2.5) + cube_between(3, 4);
  const std::string text = text_stl(solid);
  const std::string binary = binary_stl(solid);
  const std::uint64_t checksum = parse_stl(text).checksum();
  const std::filesystem::path file = testing::TempDir() + fmt::format("halocline_{}.stl", getpid());
};

TEST_F(Stl, ReadsEveryFormOfText) {
  const std::string two_solids = text_stl(cube_between(0, 2.5)) + text_stl(cube_between(3, 4));
  for (const std::string& form :
       {in_capitals(text), text_with("\n", "\r\n"), text_with("\n", "\r"), text_with("\n", " "),
        text_with(" ", " \t "), "\xEF\xBB\xBF" + text, "\n  " + text, text + "\0\0\x1A"s,
        text + "made by a tool\n", text_with(" part", ""), text_with("part", "facet vertex solid"),
        text_with("part", std::string(90, '\0')), text_with("normal 0 0 0", "normal nan -1.#IND 1e999"),
        text_with("normal 0 0 0", ""), text_with("2.5", "+0.25D+01"), text_with("2.5", ".25E1"),
        text_with("2.5", "25.0-001"), two_solids, with_all_replaced(two_solids, "\n", " ")}) {
    ASSERT_EQ(stl_refusal(form), "(accepted)") << form;
    EXPECT_EQ(parse_stl(form).checksum(), checksum) << form;
  }
}

TEST_F(Stl, ReadsEveryFormOfBinary) {
  const std::string misleading = binary_stl(solid, "solid part\nfacet normal 0 0 0\nouter loop\n");
  for (const std::string& form :
       {binary, misleading, misleading + "\nendsolid\n", binary + std::string(100, '\0'),
        binary + std::string(134, '\0'), binary + std::string(50, '\xFF')})
    EXPECT_EQ(parse_stl(form).checksum(), checksum);
}

TEST_F(Stl, PlacesAFile) {
  std::ofstream(file, std::ios::binary) << binary;
  const ClosedSurface surface = read_stl(file, 2, {1, 0, -1});
  EXPECT_EQ(surface.triangles(), 24);
  EXPECT_EQ(surface.extent().lower, Vector3({1, 0, -1}));
  EXPECT_EQ(surface.extent().upper, Vector3({9, 8, 7}));
  EXPECT_EQ(positions_along(surface, 2, {1, 0, 0}), Positions({-1, 4}));
  EXPECT_NE(surface.checksum(), checksum);
  const auto placed = [](const Vector3& p) { return Vector3{2 * p[0] + 1, 2 * p[1], 2 * p[2] - 1}; };
  EXPECT_EQ(surface.checksum(), surface_of(mapped(solid, placed)).checksum());
}

TEST_F(Stl, NamesTheFileThatItRefuses) {
  const auto refusal = [](const std::filesystem::path& path) {
    return refusal_of([&] { read_stl(path, 1, {}); });
  };
  EXPECT_EQ(refusal(file), fmt::format("cannot read '{}': No such file or directory", file.string()));
  EXPECT_THAT(refusal(file.parent_path()), HasSubstr("Is a directory"));
  std::ofstream(file) << "";
  EXPECT_THAT(refusal(file), StartsWith(fmt::format("'{}': it is empty", file.string())));
}

TEST_F(Stl, RefusesAPlacementThatLeavesNoSolid) {
  const auto refusal = [&](double scale, double x) {
    return refusal_of([&] { parse_stl(text, scale, {x, 0, 0}); });
  };
  EXPECT_THAT(refusal(0, 0), HasSubstr("with the scale 0"));
  EXPECT_THAT(refusal(1, 1e30), HasSubstr("encloses no volume"));
  EXPECT_THAT(refusal(1e300, 0), HasSubstr("give the coordinate 2.5e+300"));
  EXPECT_THAT(refusal(1, std::nan("")), HasSubstr("give the coordinate nan"));
}

TEST_F(Stl, RefusesEveryTruncation) {
  for (const std::string& whole : {binary, binary_stl(solid, "solid"), text.substr(0, text.rfind(" part"))})
    for (std::size_t size = 0; size < whole.size(); ++size)
      ASSERT_NE(stl_refusal(whole.substr(0, size)), "(accepted)") << size;
  EXPECT_THAT(stl_refusal(binary_stl(solid, "solid").substr(0, 84 + 12 * 50)),
              HasSubstr("announces 24 triangles, but ends before the end of triangle 13"));
  EXPECT_THAT(stl_refusal(text.substr(0, text.find("endloop"))),
              HasSubstr("line 6: the file ends where 'endloop' should follow"));
}

TEST_F(Stl, RefusesBadNumbers) {
  for (const char* number : {"nan", "-inf", "1e999", "2,5", "2.5.0", "2.5e", "+-2", "2.5-1"}) {
    EXPECT_THAT(stl_refusal(with_all_replaced(text_with("2.5", number), "\n", "\r\n")),
                HasSubstr(fmt::format("line 4: expected a finite number, but found '{}'", number)));
  }
  EXPECT_THAT(stl_refusal(text_with("2.5", "1e200")), HasSubstr("triangle 1 has the coordinate 1e+200"));
  for (const double number : {std::nan(""), shapes::unbounded}) {
    Triangles spoilt = solid;
    spoilt[6][1][2] = number;
    EXPECT_THAT(stl_refusal(binary_stl(spoilt)),
                HasSubstr(fmt::format("triangle 7 has the coordinate {}", number)));
  }
}

TEST_F(Stl, RefusesAWrongCount) {
  const auto with_count = [&](const std::string& count) { return std::string(binary).replace(80, 4, count); };
  EXPECT_THAT(stl_refusal(with_count("\xFF\xFF\xFF\xFF")), HasSubstr("4294967295 triangles in 1284 bytes"));
  EXPECT_THAT(stl_refusal(with_count("\x0C\0\0\0"s)), HasSubstr("announces 12 triangles, but more follow"));
  EXPECT_THAT(stl_refusal(with_count("\0\0\0\0"s)), HasSubstr("announces 0 triangles, but more follow"));
  EXPECT_THAT(stl_refusal(binary + binary), HasSubstr("announces 24 triangles, but more follow"));

  std::ofstream(file, std::ios::binary) << with_count("\0\0\0\x02"s);
  std::filesystem::resize_file(file, 84 + (std::uintmax_t{50} << 25U));  // Sparse, so it takes no space.
  EXPECT_THAT(refusal_of([&] { read_stl(file, 1, {}); }), HasSubstr("33554432 triangles, and the limit is"));
}

TEST_F(Stl, RefusesWhatIsNoSolid) {
  EXPECT_THAT(stl_refusal(text_stl({})), HasSubstr("no triangles"));
  EXPECT_THAT(stl_refusal(binary_stl({})), HasSubstr("no triangles"));
  EXPECT_THAT(stl_refusal(binary_stl(Triangles(3))), HasSubstr("none of its triangles has an area"));
  EXPECT_THAT(stl_refusal("v 0 0 0\nv 1 0 0\n"), HasSubstr("does not start with 'solid'"));
  EXPECT_THAT(stl_refusal("\xFF\xFEs\0o\0"s), HasSubstr("UTF-16"));
  EXPECT_THAT(stl_refusal(text_with("endloop", "vertex 1 1 1")),
              HasSubstr("line 7: expected 'endloop', but found 'vertex'"));
  EXPECT_THAT(stl_refusal(text + "vertex 1 1 1"), HasSubstr("line 171: expected 'solid'"));
}

}  // namespace
}  // namespace halocline::test
