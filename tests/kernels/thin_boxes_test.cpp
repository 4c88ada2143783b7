// Tests the kernels for thin boxes against a plain loop over the cells, for every formula, bit for bit.
#include <gmock/gmock.h>

#include <random>

#include "kernels/cpu/fields/host_field.hpp"
#include "kernels/fields/field.hpp"
#include "kernels/fields/slab_transfer.hpp"
#include "kernels/transport/formula_choice.hpp"
#include "kernels/transport/transport_kernels.hpp"
#include "tests/support/backend_test.hpp"

namespace halocline::test {
namespace {

using Axes = std::array<bool, axis_count>;

/// A pass over random values, coefficients and walls, which are held on the host and on a device.
template <class Real>
class RandomPass {
 public:
  RandomPass(Backend& backend, const UpdateKind& kind, const Box& cells, const Axes& walled)
      : backend_(backend),
        cells_(cells),
        stored_(values_of_every_location(cells, walled)),
        transfer_(backend, stored_, precision),
        terms_{.kind = kind, .conductance = {0.11, 0.07, 0.13}},
        values_(random_field()),
        increments_(random_field()),
        source_{upload(values_), kind.multistage ? upload(increments_) : FieldView{}},
        target_{new_field(), kind.multistage ? new_field() : FieldView{}} {
    for (int index = 0; index < coefficient::count; ++index) add_coefficient(index);
    for (int axis = 0; axis < kind.dimensions; ++axis) {
      for (int side = 0; side < side_count && walled[axis]; ++side) add_wall(axis, side);
    }
  }

  /// Expects the plain loop's bits in `region`, and nothing written outside it. Returns the kernels that ran.
  std::set<TransportKernel> check(const Box& region, int depth) {
    std::vector<Stage> stages(depth, {.gain = 0.3});
    for (Stage& stage : stages) {
      if (terms_.kind.multistage) stage = {random(), random(), random(), random()};
    }
    const Pass pass{terms_, source_, target_, {&region, 1}, stages};
    const auto kernels = make_kernels<TransportKernels>(backend_);
    kernels->advance(pass);
    const auto take_stages = [&](const auto& update) {
      for (const Stage& stage : stages) take_stage(update, stage.in<Real>());
    };
    if (terms_.kind.dimensions == 2) with_update<Real, 2>(pass, take_stages);
    if (terms_.kind.dimensions == 3) with_update<Real, 3>(pass, take_stages);
    EXPECT_EQ(differences(target_.values, values_, region), 0);
    EXPECT_EQ(terms_.kind.multistage ? differences(target_.increments, increments_, region) : 0, 0);
    return kernels->used();
  }

 private:
  static constexpr Precision precision = sizeof(Real) == 8 ? Precision::float64 : Precision::float32;

  static Box values_of_every_location(Box box, const Axes& walled) {
    for (int axis = 0; axis < axis_count; ++axis) box.upper[axis] += walled[axis] ? 1 : 0;
    return box;
  }

  Real random() { return std::uniform_real_distribution<Real>(-0.25, 0.5)(generator_); }

  HostField random_field() {
    HostField field(stored_);
    stored_.for_each_cell([&](const Index3& cell) { field[cell] = random(); });
    return field;
  }

  FieldView new_field() { return fields_.emplace_back(backend_, stored_, precision).view(); }

  FieldView upload(const HostField& values) {
    const FieldView field = new_field();
    transfer_.upload(field, stored_, [&](const FieldView& slab) {
      slab.box.for_each_cell(
          [&](const Index3& cell) { *slab.at<Real>(cell) = static_cast<Real>(values[cell]); });
    });
    return field;
  }

  /// Every fourth coefficient is uniform.
  void add_coefficient(int index) {
    if (!terms_.kind.uses(index)) return;
    const bool uniform = index % 4 == 0;
    coefficients_[index] = uniform ? HostField(stored_, [](const Index3&) { return 0.125; }) : random_field();
    const FieldView view = upload(coefficients_[index]);
    terms_.coefficients[index] = uniform ? FieldView::uniform(view.data, stored_, precision) : view;
  }

  /// The table is in staging memory, where the plain loop can read it too.
  void add_wall(int axis, int side) {
    const Memory& table = tables_.emplace_back(
        backend_.allocate(stored_.volume() * sizeof(WallClosure<Real>), MemoryKind::staging));
    auto* const closures = reinterpret_cast<WallClosure<Real>*>(table.get());
    constexpr std::array kinds{WallKind::value, WallKind::flux, WallKind::transfer};
    for (Index i = 0; i < stored_.volume(); ++i)
      closures[i] = {
          .kind = kinds.at(generator_() % 3), .weight = random(), .datum = random(), .slope = random()};
    Index3 strides{1, stored_.extent(0), stored_.extent(0) * stored_.extent(1)};
    strides[axis] = 0;
    terms_.walls[axis][side] = {.closures = closures,
                                .strides = strides,
                                .inside = side == lower_side ? 0 : static_cast<int>(cells_.extent(axis)) - 1};
  }

  Real at(const HostField& field, Index3 cell, int axis, Index offset) const {
    cell[axis] = wrap(cell[axis] + offset, stored_.extent(axis));
    return static_cast<Real>(field[cell]);
  }

  Real value_or_ghost(const Index3& cell, int axis, int offset, const StageOf<Real>& stage) const {
    const int side = offset > 0 ? upper_side : lower_side;
    const WallView& wall = terms_.walls[axis][side];
    const Index beyond = outward(side) * (cell[axis] + offset - wall.inside);
    if (!wall.exists() || beyond <= 0) return at(values_, cell, axis, offset);
    return wall.closure(stage, cell).ghosts(at(values_, cell, axis, wall.inside - cell[axis])).at(beyond);
  }

  template <class Update>
  void take_stage(const Update& update, const StageOf<Real>& stage) {
    constexpr int radius = Update::kind.radius();
    HostField next(stored_);
    cells_.for_each_cell([&](const Index3& cell) {
      Neighbourhood<Real, radius> around{};
      for (int axis = 0; axis < Update::kind.dimensions; ++axis) {
        for (int i = -radius; i <= radius; ++i)
          around.lines[axis][radius + i] = value_or_ghost(cell, axis, i, stage);
        around.faces[axis][lower_side].lower_wall = cell[axis] == terms_.walls[axis][lower_side].inside;
        around.faces[axis][upper_side].upper_wall = cell[axis] == terms_.walls[axis][upper_side].inside;
      }
      for (int index = 0; index < coefficient::count; ++index) {
        if (!Update::kind.uses(index)) continue;
        around.own[index] = static_cast<Real>(coefficients_[index][cell]);
        if (coefficient::is_on_faces(index))
          around.upper[index] = at(coefficients_[index], cell, coefficient::axis_of(index), 1);
      }
      auto increment = static_cast<Real>(increments_[cell]);
      next[cell] = update(around, stage, increment);
      increments_[cell] = increment;
    });
    values_ = std::move(next);
  }

  /// New device memory holds NaNs, and so must every cell outside the region.
  Index differences(const FieldView& field, const HostField& expected, const Box& region) {
    Index count = 0;
    transfer_.download(field, stored_, [&](const FieldView& slab) {
      slab.box.for_each_cell([&](const Index3& cell) {
        const double value = *slab.at<Real>(cell);
        count += (region.contains(cell) ? value == expected[cell] : std::isnan(value)) ? 0 : 1;
      });
    });
    return count;
  }

  Backend& backend_;
  Box cells_;
  Box stored_;
  SlabTransfer transfer_;
  std::mt19937 generator_{7};
  std::vector<Field> fields_;
  std::vector<Memory> tables_;
  RightHandSide terms_;
  std::array<HostField, coefficient::count> coefficients_;
  HostField values_;
  HostField increments_;
  StageFields source_;
  StageFields target_;
};

std::vector<UpdateKind> every_kind(int dimensions) {
  return {{dimensions, false, false, false}, {dimensions, false, false, true},
          {dimensions, true, false, false},  {dimensions, true, false, true},
          {dimensions, false, true, true},   {dimensions, true, true, true}};
}

class ThinBoxes : public BackendTest {
 protected:
  /// Each formula takes its deepest pass over the whole box, and a shallower one over a part that is as thin.
  void check(int dimensions, const Index3& cells, TransportKernel on_cpu = TransportKernel::turned_sweeps) {
    const Box whole{{}, cells};
    const Box part{{cells[0] / 3, cells[1] / 5, cells[2] / 7}, cells};
    const std::set expected{on_gpu() ? TransportKernel::bricks : on_cpu};
    const bool solid = dimensions == 3;
    for (const UpdateKind& kind : every_kind(dimensions)) {
      for (const Axes& walled :
           {Axes{}, Axes{true, false, solid}, Axes{false, true, false}, Axes{true, true, solid}}) {
        SCOPED_TRACE(
            testing::PrintToString(std::tuple(cells, walled, kind.varying, kind.flows, kind.multistage)));
        const int depth = kind.deepest_pass();
        EXPECT_EQ(RandomPass<double>(backend(), kind, whole, walled).check(whole, depth), expected);
        EXPECT_EQ(RandomPass<float>(backend(), kind, whole, walled).check(part, (depth + 1) / 2), expected);
      }
    }
  }
};

TEST_P(ThinBoxes, MatchAPlainLoopInTwoDimensions) {
  for (const Index3& cells : {Index3{1, 3301, 1}, Index3{2, 601, 1}, Index3{5, 1303, 1}}) check(2, cells);
  check(2, {1303, 1, 1}, TransportKernel::sweeps);
}

TEST_P(ThinBoxes, MatchAPlainLoopInThreeDimensions) {
  for (const Index3& cells :
       {Index3{1, 1, 3301}, Index3{1, 601, 1}, Index3{2, 3, 601}, Index3{1, 101, 37}, Index3{5, 19, 271}})
    check(3, cells);
}

HALOCLINE_ON_BOTH_BACKENDS(ThinBoxes);

TEST(ThinFields, TakeNoMoreMemoryThanTheirValues) {
  EXPECT_EQ(Field::bytes({{}, {1, 1, 1000}}, Precision::float32), 4000);
  EXPECT_EQ(Field::bytes({{}, {3, 1000, 1}}, Precision::float64), 24000);
}

TEST(ThinTiles, HoldAsManyCellsAsUsualOnes) {
  constexpr Index3 usual{64, 16, 8};
  EXPECT_EQ(stretched_tile({{}, {500, 500, 500}}, usual), usual);
  EXPECT_EQ(stretched_tile({{}, {1, 1, 100'000}}, usual), (Index3{1, 1, 8192}));
  EXPECT_EQ(stretched_tile({{}, {2, 1000, 1000}}, usual), (Index3{2, 64, 64}));
  EXPECT_EQ(stretched_tile({{}, {3, 5, 7}}, usual), (Index3{3, 5, 7}));
}

}  // namespace
}  // namespace halocline::test
