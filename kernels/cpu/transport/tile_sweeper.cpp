#include "kernels/cpu/transport/tile_sweeper.hpp"

#include "core/tiling.hpp"

namespace halocline::cpu {
namespace {

/// A cell's index from the start of `box`, wrapped around it.
Index3 within(const Box& box, Index3 cell) {
  for (int axis = 0; axis < axis_count; ++axis)
    cell[axis] = wrap(cell[axis] - box.lower[axis], box.extent(axis));
  return cell;
}

template <class Real>
const Real* row_at(const FieldView& view, const Index3& local) {
  return static_cast<const Real*>(view.data) + (local[2] * view.box.extent(1) + local[1]) * view.pitch;
}

}  // namespace

std::vector<Box> sweeper_tiles(const Pass& pass) {
  constexpr Index width = TileSweeper<double>::max_tile_width;
  const Index3 largest = pass.terms.kind.dimensions == 2 ? Index3{width / 2, 96, 1} : Index3{width, 16, 16};
  std::vector<Box> tiles;
  for (const Box& region : pass.regions) {
    Index3 even{};
    for (int axis = 0; axis < axis_count; ++axis)
      even[axis] = divide_up(region.extent(axis), divide_up(region.extent(axis), largest[axis]));
    std::ranges::copy(cut_into_tiles(region, even), std::back_inserter(tiles));
  }
  return tiles;
}

template <class Real>
TileSweeper<Real>::TileSweeper() {
  ones_.fill(1);
}

template <class Real>
void TileSweeper<Real>::advance(const Pass& pass, const Box& tile, const RowKernel<Real>& kernel) {
  pass_ = &pass;
  const Box widest = pass.reach(tile, pass.depth() - 1);
  const auto scratch = [&](std::vector<Real>& storage) {
    storage.resize(std::max<std::size_t>(storage.size(), widest.volume()));
    return FieldView::packed(storage.data(), widest, pass.source.values.precision);
  };
  StageFields source = pass.source;
  for (int stage = 0; stage < pass.depth(); ++stage) {
    const int to_come = pass.depth() - 1 - stage;
    const StageFields target =
        to_come == 0 ? pass.target
                     : StageFields{scratch(stage_values_[stage % 2]),
                                   pass.terms.kind.multistage ? scratch(stage_increments_) : FieldView{}};
    const Box box = pass.reach(tile, to_come);
    job_.count = static_cast<int>(box.extent(0));
    job_.stage = pass.stages[stage].in<Real>();
    for (Index z = box.lower[2]; z < box.upper[2]; ++z) {
      for (Index y = box.lower[1]; y < box.upper[1]; ++y) {
        start_ = {box.lower[0], y, z};
        prepare_row(source, target);
        kernel(job_);
      }
    }
    source = target;
  }
}

template <class Real>
void TileSweeper<Real>::prepare_row(const StageFields& source, const StageFields& target) {
  const UpdateKind kind = pass_->terms.kind;
  used_buffers_ = 0;
  gather_along_row(source.values);
  for (int axis = 1; axis < kind.dimensions; ++axis) {
    for (int offset = -kind.radius(); offset <= kind.radius(); ++offset) {
      if (offset != 0) job_.lines[axis][kind.radius() + offset] = gather_across(source.values, axis, offset);
    }
  }
  if (kind.varying || kind.flows) gather_coefficients();
  if (kind.flows) mark_walls();
  const auto output = [&](const FieldView& view) {
    return view.exists() ? view.at<Real>(start_) : fresh_buffer();
  };
  job_.increments =
      source.increments.exists() ? values_from(source.increments, start_, job_.count) : zeros_.data();
  job_.new_increments = output(target.increments);
  job_.new_values = output(target.values);
}

template <class Real>
void TileSweeper<Real>::gather_along_row(const FieldView& values) {
  const int radius = pass_->terms.kind.radius();
  const Index3 first = shifted(start_, 0, -radius);
  const Index count = job_.count + 2 * radius;
  const std::array overhangs{distance_beyond(0, lower_side, first[0]),
                             distance_beyond(0, upper_side, first[0] + count - 1)};
  const Real* line = nullptr;
  if (overhangs[lower_side] > 0 || overhangs[upper_side] > 0) {
    Real* with_ghosts = copy_of(values, first, count);
    for (const int side : {lower_side, upper_side}) {
      // Works around a GCC 12 miscompilation: if both branches below read `overhangs[side]`, it uses the
      // upper side's overhang for both sides.
      const Index overhang = overhangs[side];
      const Index inside = side == lower_side ? overhang : count - 1 - overhang;
      for (Index distance = 1; distance <= overhang; ++distance)
        with_ghosts[inside + outward(side) * distance] =
            ghosts_of(0, side, start_, with_ghosts[inside]).at(distance);
    }
    line = with_ghosts;
  } else {
    line = values_from(values, first, count);
  }
  for (int i = 0; i <= 2 * radius; ++i) job_.lines[0][i] = line + i;
}

template <class Real>
const Real* TileSweeper<Real>::gather_across(const FieldView& values, int axis, int offset) {
  const int side = offset > 0 ? upper_side : lower_side;
  const auto distance = static_cast<int>(distance_beyond(axis, side, start_[axis] + offset));
  if (distance <= 0) return values_from(values, shifted(start_, axis, offset), job_.count);
  Real* ghosts = copy_of(values, shifted(start_, axis, offset - outward(side) * distance), job_.count);
  for (int x = 0; x < job_.count; ++x)
    ghosts[x] = ghosts_of(axis, side, shifted(start_, 0, x), ghosts[x]).at(distance);
  return ghosts;
}

template <class Real>
void TileSweeper<Real>::gather_coefficients() {
  for (int index = 0; index < coefficient::count; ++index) {
    if (!pass_->terms.kind.uses(index)) continue;
    const FieldView& view = pass_->terms.coefficients[index];
    const int axis = coefficient::axis_of(index);
    const bool is_face = coefficient::is_on_faces(index);
    job_.own[index] = values_from(view, start_, job_.count + (is_face && axis == 0 ? 1 : 0));
    if (is_face)
      job_.upper[index] =
          axis == 0 ? job_.own[index] + 1 : values_from(view, shifted(start_, axis, 1), job_.count);
  }
}

template <class Real>
void TileSweeper<Real>::mark_walls() {
  for (int axis = 0; axis < pass_->terms.kind.dimensions; ++axis) {
    for (const int side : {lower_side, upper_side}) {
      const int end = axis == 0 && side == upper_side ? job_.count - 1 : 0;
      const bool touches = distance_beyond(axis, side, start_[axis] + end + outward(side)) > 0;
      job_.on_wall[axis][side] = touches ? ones_.data() : zeros_.data();
      if (!touches || axis != 0) continue;
      Real* marks = fresh_buffer();
      std::fill_n(marks, job_.count, 0);
      marks[end] = 1;
      job_.on_wall[axis][side] = marks;
    }
  }
}

/// `count` adjacent values of a row: in place, or copied if they wrap around.
template <class Real>
const Real* TileSweeper<Real>::values_from(const FieldView& view, const Index3& first, Index count) {
  const Index3 local = within(view.box, first);
  return local[0] + count <= view.box.extent(0) ? row_at<Real>(view, local) + local[0]
                                                : copy_of(view, first, count);
}

template <class Real>
Real* TileSweeper<Real>::copy_of(const FieldView& view, const Index3& first, Index count) {
  const Index3 local = within(view.box, first);
  Real* const copy = fresh_buffer();
  for (Index x = local[0], done = 0; done < count; x = 0) {
    const Index length = std::min(count - done, view.box.extent(0) - x);
    std::copy_n(row_at<Real>(view, local) + x, length, copy + done);
    done += length;
  }
  return copy;
}

template <class Real>
GhostValues<Real> TileSweeper<Real>::ghosts_of(int axis, int side, const Index3& cell, Real inside) const {
  return pass_->terms.walls[axis][side].closure(job_.stage, within(pass_->stored(), cell)).ghosts(inside);
}

/// How many cells a position lies beyond a wall: zero or less if it is inside, or if there is no wall.
template <class Real>
Index TileSweeper<Real>::distance_beyond(int axis, int side, Index position) const {
  const WallView& wall = pass_->terms.walls[axis][side];
  return wall.exists() ? outward(side) * (position - pass_->stored().lower[axis] - wall.inside) : 0;
}

template class TileSweeper<float>;
template class TileSweeper<double>;

}  // namespace halocline::cpu
