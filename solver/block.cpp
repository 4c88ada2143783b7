#include "solver/block.hpp"

#include "core/parallel.hpp"

namespace halocline {
namespace {

/// Ghost cells get their coefficients from the case too, so those are never exchanged.
void load_coefficients(Backend& backend, const Medium& medium, const Stepper& stepper) {
  const RightHandSide& terms = stepper.terms();
  if (!terms.kind.varying && !terms.kind.flows) return;
  const Box& stored = stepper.field().box;
  const Precision precision = stepper.field().precision;
  const std::vector<Box> slabs =
      cut_into_tiles(stored, terms.kind.dimensions == 2 ? Index3{4096, 256, 1} : Index3{256, 256, 16});
  const std::size_t slab_bytes = slabs.front().volume() * bytes_per_value(precision);
  const Memory staging = backend.allocate(coefficient::count * slab_bytes, MemoryKind::staging);
  for (const Box& slab : slabs) {
    const auto staged = [&](int index) {
      return FieldView::packed(staging.get() + index * slab_bytes, slab, precision);
    };
    for_each_in_parallel(Medium::pieces_of(slab), [&](const Box& piece) {
      Medium::Coefficients values = medium.coefficients(piece);
      for (int index = 0; index < coefficient::count; ++index) {
        if (terms.kind.uses(index)) cpu::copy({values[index].view(), staged(index), piece});
      }
    });
    for (int index = 0; index < coefficient::count; ++index) {
      const FieldView& target = terms.coefficients[index];
      const BoxCopy upload{staged(index), target,
                           target.pitch == 0 ? slab.intersection(stored.first_row()) : slab};
      if (terms.kind.uses(index) && !upload.box.empty()) backend.copy({&upload, 1});
    }
    backend.wait();
  }
}

}  // namespace

Block::Block(Backend& device, const Communicator& ranks, const Case& given, const HaloLayout& layout)
    : backend(device),
      communicator(ranks),
      setup(given),
      blocks(layout.decomposition().blocks()),
      equation(Equation::of(given)),
      medium(ranks.together([&] { return Medium(given); })),
      stepper(device, ranks, layout, equation, given.compute),
      walls(ranks.together(
          [&] { return WallTables(device, given, medium, stepper.owned(), stepper.field().box); })),
      field(device, ranks, given.grid, stepper) {
  ranks.together([&] { load_coefficients(device, medium, stepper); });
  stepper.set_walls(walls.views());
}

}  // namespace halocline
