#include "kernels/fields/slab_transfer.hpp"

namespace halocline {

SlabTransfer::SlabTransfer(Backend& backend, const Box& block, Precision precision, Index slab_cells)
    : backend_(backend),
      precision_(precision),
      slab_cells_(first_slab(block, slab_cells).volume()),
      staging_(backend.allocate(slab_cells_ * bytes_per_value(precision), MemoryKind::staging)) {}

void SlabTransfer::upload(const FieldView& field, const Box& box, const Visitor& produce) {
  visit_scratch(box, [&](const FieldView& slab) {
    produce(slab);
    copy_now({.from = slab, .to = field, .box = slab.box});
  });
}

void SlabTransfer::download(const FieldView& field, const Box& box, const Visitor& consume) {
  visit_scratch(box, [&](const FieldView& slab) {
    copy_now({.from = field, .to = slab, .box = slab.box});
    consume(slab);
  });
}

void SlabTransfer::visit_scratch(const Box& box, const Visitor& visit) {
  for (const Box& slab : slabs_of(box)) visit(FieldView::packed(staging_.get(), slab, precision_));
}

void SlabTransfer::copy_now(const BoxCopy& copy) {
  backend_.fields().copy_box(copy);
  backend_.wait();
}

}  // namespace halocline
