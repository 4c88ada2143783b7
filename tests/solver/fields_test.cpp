#include <unistd.h>

#include "core/expression/parser.hpp"
#include "io/input/dataset_reader.hpp"
#include "io/output/snapshot_writer.hpp"
#include "solver/fields/error_norms.hpp"
#include "solver/fields/field_pool.hpp"
#include "tests/support/backend_test.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/layouts.hpp"

namespace halocline::test {
namespace {

class ParallelFields : public BackendTest {
 protected:
  static inline const Grid grid{.cells = {16, 9, 1}, .walled = {true, false, false}};

  Subdomain subdomain_of(const Index3& blocks) {
    return {backend(), world(), grid, HaloLayout({grid.cells, blocks}, false, grid.walled),
            Precision::float64};
  }
};

TEST_P(ParallelFields, OnFacesHaveEachValueOnceAndTheWallsToo) {
  const Expression x = parse_expression("x", {}, {Variable::x});
  for (const Index3& blocks : all_arrangements(grid.cells, world().size())) {
    Subdomain subdomain = subdomain_of(blocks);
    FieldPool pool(subdomain, subdomain.layout().stored(world().rank(), 1), 1);
    const FieldPool::Loan field = pool.borrow(Location::x_face);
    subdomain.fill(field.view(), [&](const FieldView& slab) {
      cpu::sample(x, grid, 0, slab, stagger_of(Location::x_face));
    });
    const FieldStatistics statistics = subdomain.statistics(field.view());
    EXPECT_EQ(statistics.min(), 0);
    EXPECT_EQ(statistics.max(), 1);
    EXPECT_EQ(subdomain.total(field.view()), 17 * 9 * 0.5);
    EXPECT_EQ(subdomain.mean(field.view(), statistics), 0.5);
    const ErrorNorms errors =
        error_norms(subdomain, field.view(), parse_expression("x + t", {}, {Variable::x, Variable::t}), 2);
    EXPECT_EQ(errors.l2, 2);
    EXPECT_EQ(errors.max, 2);
  }
}

TEST_P(ParallelFields, APoolLendsEachFieldOnceAndGetsItBack) {
  const Subdomain subdomain = subdomain_of(all_arrangements(grid.cells, world().size()).front());
  FieldPool pool(subdomain, subdomain.owned(), 2);
  FieldPool::Loan kept = pool.borrow();
  void* const first = kept.view().data;
  {
    FieldPool::Loan other = pool.borrow();
    EXPECT_NE(other.view().data, first);
    EXPECT_THROW(pool.borrow(), std::logic_error);
    EXPECT_FALSE(pool.borrow_if(false).view().exists());
    kept.swap(other);
  }
  EXPECT_EQ(pool.borrow().view().data, first);
}

double label_of(std::size_t field, const Index3& at) {
  return static_cast<double>(field) + 0.001 * static_cast<double>(global_index(at, {20, 20, 20}));
}

/// The grid has walls on x and z, and is periodic in y.
TEST_P(ParallelFields, OfEveryLocationShareAFileInThreeDimensions) {
  const Grid cube{.dimensions = 3, .cells = {8, 7, 5}, .walled = {true, false, true}};
  constexpr std::array<Index3, 4> counts{{{8, 7, 5}, {9, 7, 5}, {8, 7, 5}, {8, 7, 6}}};
  constexpr std::size_t field_count = 21;
  const HaloLayout layout({cube.cells, all_arrangements(cube.cells, world().size()).front()}, false,
                          cube.walled);
  Subdomain subdomain(backend(), world(), cube, layout, Precision::float64);
  FieldPool pool(subdomain, layout.stored(world().rank(), 1), field_count);
  std::vector<FieldPool::Loan> loans;
  std::vector<FieldToWrite> fields;
  for (std::size_t number = 0; number < field_count; ++number) {
    const Location location = all_locations.at(number % 4);
    const FieldView view = loans.emplace_back(pool.borrow(location)).view();
    subdomain.fill(view, [&](const FieldView& slab) {
      slab.box.for_each_cell([&](const Index3& at) { *slab.at<double>(at) = label_of(number, at); });
    });
    const FieldDescription description{"field_" + std::to_string(number), location};
    fields.push_back({description, view, subdomain.owned(location), subdomain.statistics(view).checksum()});
  }
  const std::filesystem::path path =
      world().broadcast(testing::TempDir() + "fields_" + std::to_string(getpid()) + ".h5");
  write_snapshot(world(), path, {}, cube, fields, subdomain.transfer());

  for (std::size_t number = 0; number < field_count; ++number) {
    HostField whole(Box{{}, counts.at(number % 4)});
    DatasetReader({path, fields[number].description.name}, cube, fields[number].description.location)
        .read(whole.view());
    Index right = 0;
    whole.box().for_each_cell([&](const Index3& at) { right += whole[at] == label_of(number, at) ? 1 : 0; });
    EXPECT_EQ(right, whole.box().volume()) << number;
  }
  world().barrier();
  world().on_root([&] { std::filesystem::remove(path); });
}

HALOCLINE_ON_BOTH_BACKENDS(ParallelFields);

TEST(FieldNames, MustBePlainWordsThatNoOtherDatasetHas) {
  const auto refusal_of_name = [](const std::string& name) {
    return refusal_of([&] { check_field_names(std::vector<FieldDescription>{{"u"}, {name}}); });
  };
  EXPECT_EQ(refusal_of_name("salt_2"), "(accepted)");
  for (const std::string name : {"u", "time", "x", "y_edge", "z_face", "", "a/b", "a.b", "\"><b"})
    EXPECT_THAT(refusal_of_name(name), HasSubstr("a field cannot be called"));
}

}  // namespace
}  // namespace halocline::test
