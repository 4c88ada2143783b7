#include "kernels/fields/field.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/reference.hpp"

namespace halocline::test {
namespace {

class Reductions : public BackendTest {
 protected:
  static constexpr Box box{{}, {1500, 7, 1}};

  Field field_of(const CellValue& value) {
    Field field(backend(), box, Precision::float64);
    fill_cells(backend(), field.view(), box, value);
    return field;
  }

  FieldStatistics statistics_of(const CellValue& value) {
    return backend().fields().statistics(field_of(value).view(), box, box.upper);
  }

  double mean_of(const CellValue& value) {
    return backend()
        .fields()
        .sum(field_of(value).view(), box, statistics_of(value).magnitude())
        .mean(box.volume());
  }
};

TEST_P(Reductions, FindTheExtremes) {
  const FieldStatistics statistics =
      statistics_of([](Index x, Index y) { return static_cast<double>(x - 1000 * y); });
  EXPECT_EQ(statistics.min(), -6000);
  EXPECT_EQ(statistics.max(), 1499);
  EXPECT_TRUE(statistics.finite());
}

TEST_P(Reductions, NoticeASingleValueThatIsNotFinite) {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double bad : {infinity, -infinity, std::nan(""), -std::nan("")}) {
    EXPECT_FALSE(statistics_of([&](Index x, Index y) { return x == 1499 && y == 3 ? bad : 1; }).finite());
  }
}

TEST_P(Reductions, TheChecksumNoticesAMovedValueAndASignedZero) {
  const auto with = [&](Index column, double value) {
    return statistics_of([&](Index x, Index y) { return x == column && y == 0 ? value : 0; }).checksum();
  };
  EXPECT_NE(with(1, 5), with(2, 5));
  EXPECT_NE(with(1, 0.0), with(1, -0.0));
}

TEST_P(Reductions, TheMeanOfAConstantIsThatConstant) {
  for (const double constant : {0.0, 0.1, -293.15, 1.7e308, 1e-280}) {
    EXPECT_EQ(mean_of([&](Index, Index) { return constant; }), constant);
  }
}

TEST_P(Reductions, TheMeanSurvivesCancellation) {
  // A floating-point sum would lose each 3 beside 2^60.
  EXPECT_EQ(mean_of([](Index x, Index) { return std::array{0x1p60, 3.0, -0x1p60}[x % 3]; }), 1);
}

HALOCLINE_ON_BOTH_BACKENDS(Reductions);

}  // namespace
}  // namespace halocline::test
