#include "kernels/cpu/transport/tile_sweeper.hpp"

#include "core/tiling.hpp"
#include "kernels/cpu/fields/lines.hpp"

namespace halocline::cpu {
namespace {

Index3 largest_tile(const Pass& pass, const Box& region, int axis) {
  constexpr Index width = TileSweeper<double>::max_tile_width;
  if (pass.terms.kind.dimensions == 2) return axis == 0 ? Index3{width / 2, 96, 1} : Index3{96, width / 2, 1};
  if (axis == 0) return {width, 16, 16};
  // A turned tile keeps its coefficients in cache too, so it is flatter where few stages need little margin.
  const Index flat = pass.depth() * std::max<Index>(64 / region.extent(0), 4);
  const Index across = pass.depth() == 1 || pass.terms.kind.fuses_in_pairs() ? flat : 16;
  return axis == 1 ? Index3{24, width / 2, across} : Index3{24, across, width / 2};
}

}  // namespace

int sweep_axis(const Pass& pass, const Box& region) {
  // Turning a tile costs the same for any number of stages, so deeper passes gain from it on longer rows.
  // A pair of stages is too few for that.
  const Index depth = pass.terms.kind.fuses_in_pairs() ? 1 : pass.depth();
  return loop_axis(region, std::clamp<Index>(16 * depth, 20, 96));
}

std::vector<SweptTile> sweeper_tiles(const Pass& pass) {
  std::vector<SweptTile> tiles;
  for (const Box& region : pass.regions) {
    const int along = sweep_axis(pass, region);
    const Index3 largest = largest_tile(pass, region, along);
    Index3 even{};
    for (int axis = 0; axis < axis_count; ++axis)
      even[axis] = divide_up(region.extent(axis), divide_up(region.extent(axis), largest[axis]));
    for (const Box& tile : cut_into_tiles(region, even)) tiles.push_back({tile, along});
  }
  return tiles;
}

template <class Real>
TileSweeper<Real>::TileSweeper() {
  ones_.fill(1);
}

template <class Real>
void TileSweeper<Real>::advance(const Pass& pass, const SweptTile& tile, const RowKernel<Real>& kernel) {
  pass_ = &pass;
  along_ = tile.axis;
  const Box widest = pass.reach(tile.box, pass.depth() - 1);
  load_coefficients(widest);
  Views source{load(pass.source.values, pass.reach(tile.box, pass.depth()), stage_values_[1]),
               load(pass.source.increments, widest, stage_increments_)};
  const Views result{View::of(pass.target.values), View::of(pass.target.increments)};
  const bool turns = pass.source.values.stride(along_) != 1;
  for (int stage = 0; stage < pass.depth(); ++stage) {
    const int to_come = pass.depth() - 1 - stage;
    const Views target =
        to_come == 0 && !turns
            ? result
            : Views{scratch(stage_values_[stage % 2], widest),
                    pass.terms.kind.multistage ? scratch(stage_increments_, widest) : View{}};
    job_.stage = pass.stages[stage].in<Real>();
    sweep(pass.reach(tile.box, to_come), source, target, kernel);
    source = target;
  }
  if (!turns) return;
  if (result.values.exists()) copy_turning(source.values, result.values, tile.box, along_);
  if (result.increments.exists() && source.increments.exists())
    copy_turning(source.increments, result.increments, tile.box, along_);
}

template <class Real>
auto TileSweeper<Real>::scratch(std::vector<Real>& storage, const Box& box) const -> View {
  storage.resize(std::max<std::size_t>(storage.size(), box.volume()));
  return View::packed(storage.data(), box, along_);
}

/// A view of the field's cells in `box`, in which the values of a row are adjacent. It is a copy in `storage`
/// only if they are not adjacent in the field itself.
template <class Real>
auto TileSweeper<Real>::load(const FieldView& field, const Box& box, std::vector<Real>& storage) const
    -> View {
  const View view = View::of(field);
  if (!view.exists() || view.strides[along_] == 1) return view;
  // Rows that are all the same are copied once.
  Box distinct = box;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (axis != along_ && !field.varies[axis]) distinct.upper[axis] = box.lower[axis] + 1;
  }
  View turned = scratch(storage, distinct);
  copy_turning(view, turned, distinct, along_);
  turned.box = box;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (distinct.extent(axis) == 1 && axis != along_) turned.strides[axis] = 0;
  }
  return turned;
}

template <class Real>
void TileSweeper<Real>::load_coefficients(const Box& cells) {
  for (int index = 0; index < coefficient::count; ++index) {
    if (!pass_->terms.kind.uses(index)) continue;
    Box box = cells;
    if (coefficient::is_on_faces(index)) ++box.upper[coefficient::axis_of(index)];
    coefficients_[index] = load(pass_->terms.coefficients[index], box, turned_coefficients_[index]);
  }
}

template <class Real>
void TileSweeper<Real>::sweep(const Box& box, const Views& source, const Views& target,
                              const RowKernel<Real>& kernel) {
  job_.count = static_cast<int>(box.extent(along_));
  const Box starts = box.with_range(along_, box.lower[along_], box.lower[along_] + 1);
  for (Index z = starts.lower[2]; z < starts.upper[2]; ++z) {
    for (Index y = starts.lower[1]; y < starts.upper[1]; ++y) {
      for (Index x = starts.lower[0]; x < starts.upper[0]; ++x) {
        start_ = {x, y, z};
        prepare_row(source, target);
        kernel(job_);
      }
    }
  }
}

template <class Real>
void TileSweeper<Real>::prepare_row(const Views& source, const Views& target) {
  const UpdateKind kind = pass_->terms.kind;
  const int radius = kind.radius();
  used_buffers_ = 0;
  gather_along_row(source.values);
  for (int axis = 0; axis < kind.dimensions; ++axis) {
    if (axis == along_) continue;
    for (int offset = -radius; offset <= radius; ++offset)
      job_.lines[axis][radius + offset] =
          offset == 0 ? job_.lines[along_][radius] : gather_across(source.values, axis, offset);
  }
  if (kind.varying || kind.flows) gather_coefficients();
  if (kind.flows) mark_walls();
  const auto output = [&](const View& view) { return view.exists() ? view.at(start_) : fresh_buffer(); };
  job_.increments =
      source.increments.exists() ? values_from(source.increments, start_, job_.count) : zeros_.data();
  job_.new_increments = output(target.increments);
  job_.new_values = output(target.values);
}

template <class Real>
void TileSweeper<Real>::gather_along_row(const View& values) {
  const int radius = pass_->terms.kind.radius();
  const Index3 first = moved(start_, along_, -radius);
  const Index count = job_.count + 2 * radius;
  const std::array overhangs{distance_beyond(along_, lower_side, first[along_]),
                             distance_beyond(along_, upper_side, first[along_] + count - 1)};
  const Real* line = nullptr;
  if (overhangs[lower_side] > 0 || overhangs[upper_side] > 0) {
    Real* with_ghosts = copy_of(values, first, count);
    const Index3 local = within(pass_->stored(), start_);
    for (const int side : {lower_side, upper_side}) {
      // Works around a GCC 12 miscompilation: if both branches below read `overhangs[side]`, it uses the
      // upper side's overhang for both sides.
      const Index overhang = overhangs[side];
      const Index inside = side == lower_side ? overhang : count - 1 - overhang;
      for (Index distance = 1; distance <= overhang; ++distance)
        with_ghosts[inside + outward(side) * distance] = pass_->terms.walls[along_][side]
                                                             .closure(job_.stage, local)
                                                             .ghosts(with_ghosts[inside])
                                                             .at(distance);
    }
    line = with_ghosts;
  } else {
    line = values_from(values, first, count);
  }
  for (int i = 0; i <= 2 * radius; ++i) job_.lines[along_][i] = line + i;
}

template <class Real>
const Real* TileSweeper<Real>::gather_across(const View& values, int axis, int offset) {
  const int side = offset > 0 ? upper_side : lower_side;
  const auto distance = static_cast<int>(distance_beyond(axis, side, start_[axis] + offset));
  if (distance <= 0) return values_from(values, moved(start_, axis, offset), job_.count);
  Real* ghosts = copy_of(values, moved(start_, axis, offset - outward(side) * distance), job_.count);
  const WallView wall = pass_->terms.walls[axis][side];
  const StageOf<Real> stage = job_.stage;
  const Index3 local = within(pass_->stored(), start_);
  const Index period = pass_->stored().extent(along_);
  const Index first = local[along_];
  for (int i = 0; i < job_.count; ++i) {
    const Index3 cell = moved(local, along_, wrap(first + i, period) - first);
    ghosts[i] = wall.closure(stage, cell).ghosts(ghosts[i]).at(distance);
  }
  return ghosts;
}

template <class Real>
void TileSweeper<Real>::gather_coefficients() {
  for (int index = 0; index < coefficient::count; ++index) {
    if (!pass_->terms.kind.uses(index)) continue;
    const View& view = coefficients_[index];
    const int axis = coefficient::axis_of(index);
    const bool is_face = coefficient::is_on_faces(index);
    job_.own[index] = values_from(view, start_, job_.count + (is_face && axis == along_ ? 1 : 0));
    if (is_face)
      job_.upper[index] =
          axis == along_ ? job_.own[index] + 1 : values_from(view, moved(start_, axis, 1), job_.count);
  }
}

template <class Real>
void TileSweeper<Real>::mark_walls() {
  for (int axis = 0; axis < pass_->terms.kind.dimensions; ++axis) {
    for (const int side : {lower_side, upper_side}) {
      const int end = axis == along_ && side == upper_side ? job_.count - 1 : 0;
      const bool touches = distance_beyond(axis, side, start_[axis] + end + outward(side)) > 0;
      job_.on_wall[axis][side] = touches ? ones_.data() : zeros_.data();
      if (!touches || axis != along_) continue;
      Real* marks = fresh_buffer();
      std::fill_n(marks, job_.count, 0);
      marks[end] = 1;
      job_.on_wall[axis][side] = marks;
    }
  }
}

/// `count` adjacent values of a row: in place, or copied if they wrap around.
template <class Real>
const Real* TileSweeper<Real>::values_from(const View& view, const Index3& first, Index count) {
  const Index3 local = within(view.box, first);
  return local[along_] + count <= view.box.extent(along_) ? view.at_local(local)
                                                          : copy_of(view, first, count);
}

template <class Real>
Real* TileSweeper<Real>::copy_of(const View& view, const Index3& first, Index count) {
  const Index3 local = within(view.box, first);
  const Real* const row = view.at_local(local) - local[along_];
  Real* const copy = fresh_buffer();
  for (Index from = local[along_], done = 0; done < count; from = 0) {
    const Index length = std::min(count - done, view.box.extent(along_) - from);
    std::copy_n(row + from, length, copy + done);
    done += length;
  }
  return copy;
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
