#include "tests/support/backend_test.hpp"
#include "verification/catalogue.hpp"

namespace halocline::test {
namespace {

constexpr double brief = 1e-5;

/// Flips one bit of one element in one of the results that reach the host.
class CorruptingWorkbench : public Workbench {
 public:
  CorruptingWorkbench(Backend& backend, const Communicator& world, int victim, double place)
      : Workbench(backend, world, brief), victim_(victim), place_(place) {}

  int arrivals() const { return arrivals_; }

 private:
  void on_arrival(std::span<std::byte> bytes, std::size_t value_bytes) override {
    if (arrivals_++ != victim_) return;
    const std::size_t last = bytes.size() / value_bytes - 1;
    const auto element = static_cast<std::size_t>(place_ * static_cast<double>(last));
    // This changes an 8-bit pixel by two grey levels, and flips a middle bit of any wider value.
    bytes[element * value_bytes + value_bytes / 2] ^= std::byte{2};
  }

  int victim_;
  double place_;
  int arrivals_ = 0;
};

class ParallelChecks : public BackendTest {
 protected:
  void expect_passes(const Check& check, const std::vector<Index>& numbers) {
    Workbench bench(backend(), world(), brief);
    const CheckResults results = check.run(bench, check.size_for(numbers, on_gpu()));
    EXPECT_FALSE(results.empty());
    for (const CheckResult& result : results) {
      EXPECT_FALSE(result.failed()) << result.check << ", " << result.variant << " at " << result.size << ": "
                                    << result.error << " > " << result.tolerance;
      EXPECT_TRUE(result.rate > 0 || result.variant.ends_with("cuBLAS") ||
                  result.variant == "no neighbours" || result.why_skipped == "MPI is not CUDA-aware");
    }
  }
};

TEST_P(ParallelChecks, PassInTheHaloExchange) {
  for (const std::vector<Index>& size : {std::vector<Index>{1}, {2, 17}, {131, 67}})
    expect_passes(find_check("halo"), size);
}

class Checks : public ParallelChecks {};

TEST_P(Checks, PassAtSizesOfOnePrimesAndOnePastATile) {
  const std::vector<std::vector<Index>> sizes{{1},  {1, 131, 1}, {131, 1, 7}, {2, 3, 5},      {17},
                                              {33}, {129},       {257, 5, 0}, {128, 16, 128}, {97, 211, 131}};
  for (const Check& check : all_checks()) {
    for (std::vector<Index> size : sizes) {
      if (check.name != "blur") std::ranges::replace(size, 0, 1);
      expect_passes(check, size);
    }
  }
}

TEST_P(Checks, FailWhenOneElementOfAnyResultIsCorrupted) {
  for (const Check& check : all_checks()) {
    const Index3 size = check.size_for({37, 19, 5}, on_gpu());
    CorruptingWorkbench clean(backend(), world(), -1, 0);
    check.run(clean, size);
    ASSERT_GT(clean.arrivals(), 0) << check.name;
    for (int victim = 0; victim < clean.arrivals(); ++victim) {
      for (const double place : {0.0, 0.43, 1.0}) {
        CorruptingWorkbench bench(backend(), world(), victim, place);
        EXPECT_TRUE(std::ranges::any_of(check.run(bench, size), &CheckResult::failed))
            << check.name << ", result " << victim << ", at " << place;
      }
    }
  }
}

TEST_P(Checks, MeasureIntegerDistancesBeyondSixtyFourBits) {
  Workbench bench(backend(), world(), brief);
  const auto points = bench.upload(std::vector(9, std::numeric_limits<std::int32_t>::min()), 9);
  const auto query = bench.upload(std::vector(9, std::numeric_limits<std::int32_t>::max()));
  const auto squared = bench.allocate<__uint128_t>(1);
  const auto plain = bench.allocate<double>(1);
  bench.kernels().measure(Distances<std::int32_t>{points, query.data(), squared.data(), plain.data()});
  EXPECT_TRUE(bench.download(squared).front() == __uint128_t{9} * 0xFFFFFFFFU * 0xFFFFFFFFU);
  EXPECT_DOUBLE_EQ(bench.download(plain).front(), 3 * 4294967295.0);
}

TEST_P(Checks, BlurAveragesOnlyThePixelsInside) {
  Workbench bench(backend(), world(), brief);
  const auto image = bench.upload(std::vector<std::uint8_t>{0, 10, 20, 30, 40, 200});
  const auto sums = bench.allocate<std::uint32_t>(6);
  const auto blurred = bench.allocate<std::uint8_t>(6);
  bench.kernels().blur({image.data(), sums.data(), blurred.data(), 3, 2, 1});
  EXPECT_EQ(bench.download(blurred), (std::vector<std::uint8_t>{20, 50, 68, 20, 50, 68}));
}

TEST(LargestError, CountsAnOutputThatWasNeverWritten) {
  EXPECT_EQ(largest_error(3, [](Index i) { return i == 1 ? std::nan("") : 0.5; }), non_finite_error);
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelChecks);
HALOCLINE_ON_BOTH_BACKENDS(Checks);

}  // namespace
}  // namespace halocline::test
