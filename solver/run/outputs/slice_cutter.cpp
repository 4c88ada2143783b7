#include "solver/run/outputs/slice_cutter.hpp"

#include <cmath>

namespace halocline {

SliceCutter::Place SliceCutter::Place::of(const Grid& grid, const Slice& slice) {
  constexpr double round_off = 1e-9;
  const int axis = slice.axis;
  const Index cell = grid.cell_at(axis, slice.position);
  const double centre = grid.centre(axis, cell);
  const int towards = slice.position < centre ? lower_side : upper_side;
  const double distance = std::abs(slice.position - centre);
  if (grid.walled[axis] && cell == grid.next_to_wall(axis, towards)) return {centre, {cell, cell}};
  if (distance <= round_off * grid.width(axis, cell)) return {slice.position, {cell, cell}};
  const Index face = cell + towards;
  const double share = distance / grid.distance_across(axis, face);
  return {.position = slice.position,
          .layers = {grid.image(axis, face - 1), grid.image(axis, face)},
          .share = towards == upper_side ? share : 1 - share,
          .side = opposite(towards),
          .is_on_edge = distance >= (0.5 - round_off) * grid.width(axis, cell)};
}

SliceCutter::SliceCutter(Subdomain& subdomain, const Model& model, const Slice& slice)
    : subdomain_(subdomain),
      axis_(slice.axis),
      place_(Place::of(subdomain.grid(), slice)),
      columns_(subdomain, {axis_ == 0, axis_ == 1, axis_ == 2}),
      grid_(columns_.grid()),
      is_at_interface_(subdomain.communicator().together([&] { return find_interfaces(model); })) {
  grid_.origin[axis_] = place_.position;
  grid_.size[axis_] = 0;
}

std::vector<bool> SliceCutter::find_interfaces(const Model& model) const {
  std::vector<bool> differs(columns_.cells().volume());
  for (const Box& piece : pieces_of(columns_.cells())) {
    const auto materials_on = [&](int side) {
      return model.materials_in(piece.moved(shifted({}, axis_, place_.layers[side])));
    };
    const std::array materials{materials_on(lower_side), materials_on(upper_side)};
    piece.for_each_cell([&](const Index3& cell) {
      const Index place = piece.offset_of(cell);
      differs[columns_.cells().offset_of(cell)] =
          materials[lower_side].values()[place] != materials[upper_side].values()[place];
    });
  }
  return differs;
}

/// A field may jump or have a kink between two materials, so there the cell that holds the slice gives the
/// value. On the very face of a void, that is the other cell.
HostField SliceCutter::cut(const FieldDescription& field, const FieldView& view) const {
  if (place_.layers[lower_side] == place_.layers[upper_side])
    return layer_of(view, place_.layers[place_.side]);
  const std::array layers{layer_of(view, place_.layers[lower_side]),
                          layer_of(view, place_.layers[upper_side])};
  return {columns_.cells(), [&](const Index3& cell) {
            const double own = layers[place_.side][cell];
            const double other = layers[opposite(place_.side)][cell];
            if (field.is_discrete || is_void(own) || is_void(other) ||
                is_at_interface_[columns_.cells().offset_of(cell)])
              return is_void(own) && place_.is_on_edge ? other : own;
            return std::lerp(layers[lower_side][cell], layers[upper_side][cell], place_.share);
          }};
}

/// One of the sharers has the layer. The others add -0, which changes no number.
HostField SliceCutter::layer_of(const FieldView& view, Index layer) const {
  const Box own = subdomain_.owned().intersection(subdomain_.owned().with_range(axis_, layer, layer + 1));
  std::vector values(columns_.cells().volume(), -0.0);
  if (!own.empty()) std::ranges::copy(subdomain_.download(view, own).values(), values.begin());
  columns_.sharers().sum_each(values);
  HostField result(columns_.cells());
  std::ranges::copy(values, result.values().begin());
  return result;
}

}  // namespace halocline
