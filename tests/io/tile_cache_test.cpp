#include "io/input/tile_cache.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <optional>

#include "core/errors.hpp"
#include "core/grid.hpp"
#include "core/parallel.hpp"
#include "core/tiling.hpp"

namespace halocline::test {
namespace {

/// A field of 3 x 3 x 3 tiles, the last ones smaller, in which each cell holds its own number.
class TileCacheTest : public testing::Test {
 protected:
  static constexpr Box whole{{}, {20, 11, 5}};
  static constexpr Index3 tile{8, 4, 2};

  TileCache cache_of(Index tiles) {
    return {whole, tile, tiles * product(tile), [this](const FieldView& view) {
              if (++loads == failing_load) throw Error("unreadable");
              view.box.for_each_cell([&](const Index3& cell) {
                *view.at<double>(cell) = static_cast<double>(global_index(cell, whole.upper));
              });
            }};
  }

  static void expect_numbers(TileCache& cache, const Box& box) {
    std::vector<float> values(box.volume());
    const FieldView view = FieldView::packed(values.data(), box, Precision::float32);
    cache.fill(view);
    box.for_each_cell(
        [&](const Index3& cell) { EXPECT_EQ(*view.at<float>(cell), global_index(cell, whole.upper)); });
  }

  static void sweep(TileCache& cache) {
    for_each_in_parallel(cut_into_tiles(whole, {3, 3, 1}), [&](const Box& box) {
      expect_numbers(cache, box.grown({1, 1, 1}).intersection(whole));
    });
  }

  std::atomic<int> loads = 0;
  std::optional<int> failing_load;
};

TEST_F(TileCacheTest, LoadsEachTileOnceIfAllFit) {
  TileCache cache = cache_of(27);
  sweep(cache);
  EXPECT_EQ(loads, 27);
}

TEST_F(TileCacheTest, GivesTheSameValuesWithRoomForOneTile) {
  TileCache cache = cache_of(1);
  sweep(cache);
  EXPECT_GT(loads, 27);
}

TEST_F(TileCacheTest, DropsTheTileThatWasUsedLeastRecently) {
  TileCache cache = cache_of(2);
  for (const Index x : {0, 8, 0, 16, 0}) expect_numbers(cache, Box::of_cell({x, 0, 0}));
  EXPECT_EQ(loads, 3);
  expect_numbers(cache, Box::of_cell({8, 0, 0}));
  EXPECT_EQ(loads, 4);
}

TEST_F(TileCacheTest, KeepsNothingOfALoadThatFailed) {
  failing_load = 1;
  TileCache cache = cache_of(27);
  EXPECT_THROW(expect_numbers(cache, whole), Error);
  expect_numbers(cache, whole);
}

}  // namespace
}  // namespace halocline::test
