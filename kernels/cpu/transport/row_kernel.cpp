#include "kernels/cpu/transport/row_kernel.hpp"

#include "kernels/transport/formula_choice.hpp"

namespace halocline::cpu {

template <class Real, class Update>
struct RowLoop {
  static constexpr UpdateKind kind = Update::kind;
  using Cell = Neighbourhood<Real, kind.radius()>;

  Update formula;

  [[gnu::always_inline]] void run(const RowJob<Real>& given) const {
    // The compiler knows that no store in the loop changes these local copies, which lets it vectorise.
    const RowJob<Real> job = given;
    const Update update = formula;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int x = 0; x < job.count; ++x) {
      Real increment = kind.multistage ? job.increments[x] : 0;
      job.new_values[x] = update(gather(job, x), job.stage, increment);
      if constexpr (kind.multistage) job.new_increments[x] = increment;
    }
  }

  [[gnu::always_inline]] static Cell gather(const RowJob<Real>& job, int x) {
    constexpr int radius = kind.radius();
    Cell cell{};
#pragma GCC unroll 3
    for (int axis = 0; axis < kind.dimensions; ++axis) {
#pragma GCC unroll 5
      for (int i = 0; i <= 2 * radius; ++i) cell.lines[axis][i] = job.lines[i == radius ? 0 : axis][i][x];
      if constexpr (kind.flows) {
        cell.faces[axis][lower_side].lower_wall = job.on_wall[axis][lower_side][x] != 0;
        cell.faces[axis][upper_side].upper_wall = job.on_wall[axis][upper_side][x] != 0;
      }
    }
#pragma GCC unroll 11
    for (int index = 0; index < coefficient::count; ++index) {
      if (kind.uses(index)) cell.own[index] = job.own[index][x];
      if (kind.uses(index) && coefficient::is_on_faces(index)) cell.upper[index] = job.upper[index][x];
    }
    return cell;
  }
};

template <class Real>
RowKernel<Real> make_row_kernel(const Pass& pass, InstructionSet instructions) {
  RowKernel<Real> kernel;
  const auto choose = [&]<class Update>(const Update& update) {
    kernel = [instructions, loop = RowLoop<Real, Update>{update}](const RowJob<Real>& job) {
      run_with(instructions, loop, job);
    };
  };
  if (pass.terms.kind.dimensions == 2) {
    with_update<Real, 2>(pass, choose);
  } else {
    with_update<Real, 3>(pass, choose);
  }
  return kernel;
}

template RowKernel<float> make_row_kernel(const Pass&, InstructionSet);
template RowKernel<double> make_row_kernel(const Pass&, InstructionSet);

}  // namespace halocline::cpu
