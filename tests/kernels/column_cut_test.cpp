#include "kernels/cuda/column_cut.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace halocline::test {
namespace {

/// How many pieces take each plane of each column.
std::vector<int> times_taken(const cuda::ColumnCut& cut, int columns, int planes) {
  std::vector<int> counts(Index{columns} * planes);
  for (int number = 0; number < cut.pieces(); ++number) {
    const cuda::ColumnPiece piece = cut.piece(number);
    EXPECT_LT(piece.first_plane, piece.end_plane);
    for (int plane = piece.first_plane; plane < piece.end_plane; ++plane)
      ++counts.at(Index{piece.column} * planes + plane);
  }
  return counts;
}

TEST(ColumnCut, TakesEachPlaneOfEachColumnOnce) {
  for (const int columns : {1, 5, 132, 133, 200, 266}) {
    for (const int planes : {1, 2, 31, 150}) {
      for (const int wave : {1, 40, 132})
        EXPECT_THAT(times_taken(cuda::best_column_cut(columns, planes, wave, 8), columns, planes),
                    testing::Each(1));
    }
  }
}

TEST(ColumnCut, CutsOnlyTheColumnsThatWholeWavesLeaveOver) {
  const cuda::ColumnCut cut = cuda::best_column_cut(266, 768, 132, 8);
  EXPECT_EQ(cut.whole_columns, 264);
  EXPECT_EQ(cut.band_planes, 12);
  EXPECT_EQ(cuda::best_column_cut(264, 768, 132, 8).pieces(), 264);
}

/// In thirds, the columns fill four waves of 256 planes. So does one whole wave and a third, with fewer
/// starts.
TEST(ColumnCut, PrefersFewerStarts) { EXPECT_EQ(cuda::best_column_cut(176, 768, 132, 8).pieces(), 2 * 132); }

}  // namespace
}  // namespace halocline::test
