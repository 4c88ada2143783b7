#include "kernels/slab_transfer.hpp"

namespace halocline {

SlabTransfer::SlabTransfer(Backend& backend, const Box& block, Precision precision, Index slab_cells)
    : backend_(backend),
      precision_(precision),
      slabs_(cut_into_slabs(block, slab_cells)),
      staging_(backend.allocate(slabs_.front().volume() * bytes_per_value(precision), MemoryKind::staging)) {}

void SlabTransfer::upload(const FieldView& field, const Visitor& produce) {
  visit_scratch([&](const FieldView& slab) {
    produce(slab);
    copy_now({.from = slab, .to = field, .box = slab.box});
  });
}

void SlabTransfer::download(const FieldView& field, const Visitor& consume) {
  download(field, {slabs_.front().lower, slabs_.back().upper}, consume);
}

void SlabTransfer::download(const FieldView& field, const Box& part, const Visitor& consume) {
  for (const Box& box : cut_into_slabs(part, slabs_.front().volume())) {
    const FieldView slab = FieldView::packed(staging_.get(), box, precision_);
    copy_now({.from = field, .to = slab, .box = box});
    consume(slab);
  }
}

void SlabTransfer::visit_scratch(const Visitor& visit) {
  for (const Box& box : slabs_) visit(FieldView::packed(staging_.get(), box, precision_));
}

void SlabTransfer::copy_now(const BoxCopy& copy) {
  backend_.copy({&copy, 1});
  backend_.wait();
}

}  // namespace halocline
