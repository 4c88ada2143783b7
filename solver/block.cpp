#include "solver/block.hpp"

namespace halocline {
namespace {

/// Ghost cells get their coefficients from the case too, so those are never exchanged.
void load_coefficients(Backend& backend, const Medium& medium, const Stepper& stepper) {
  const RightHandSide& terms = stepper.terms();
  if (!terms.kind.varying && !terms.kind.flows) return;
  const Box& stored = stepper.field().box;
  const Precision precision = stepper.field().precision;
  const std::vector<Box> pieces = medium.pieces_of(stored);
  const Memory staging = backend.allocate(pieces.front().volume() * bytes_per_value(precision), MemoryKind::staging);
  for (const Box& piece : pieces) {
    Medium::Coefficients values = medium.coefficients(piece);
    for (int index = 0; index < coefficient::count; ++index) {
      const FieldView& target = terms.coefficients[index];
      const Box box = target.pitch == 0 ? piece.intersection(stored.first_row()) : piece;
      if (!terms.kind.uses(index) || box.empty()) continue;
      const BoxCopy upload{FieldView::packed(staging.get(), box, precision), target, box};
      cpu::copy({values[index].view(), upload.from, box});
      backend.copy({&upload, 1});
      backend.wait();
    }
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
      walls(ranks.together([&] { return WallTables(device, given, medium, stepper.owned(), stepper.field().box); })),
      field(device, ranks, given.grid, stepper) {
  ranks.together([&] { load_coefficients(device, medium, stepper); });
  stepper.set_walls(walls.views());
}

}  // namespace halocline
