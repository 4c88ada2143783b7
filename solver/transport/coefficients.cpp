#include "solver/transport/coefficients.hpp"

#include "core/parallel.hpp"

namespace halocline {

Coefficients::Coefficients(const Subdomain& subdomain, const Equation& equation, const Box& stored)
    : subdomain_(subdomain),
      stored_(stored),
      terms_{.kind = equation.kind, .conductance = equation.conductance} {
  subdomain.communicator().together([&] {
    for (int index = 0; index < coefficient::count; ++index) {
      if (!equation.kind.uses(index)) continue;
      storage_.push_back(Field::varying_along(equation.varying_axes[index], subdomain.backend(), stored,
                                              subdomain.precision()));
      terms_.coefficients[index] = storage_.back().view();
    }
  });
}

void Coefficients::load(const Medium& medium) const {
  if (storage_.empty()) return;
  subdomain_.communicator().together([&] {
    const Index3 usual = terms_.kind.dimensions == 2 ? Index3{4096, 256, 1} : Index3{256, 256, 16};
    const Box cells = distinct_cells();
    const std::vector<Box> slabs = cut_into_tiles(cells, stretched_tile(cells, usual));
    const std::size_t slab_bytes = slabs.front().volume() * bytes_per_value(subdomain_.precision());
    const Memory staging =
        subdomain_.backend().allocate(coefficient::count * slab_bytes, MemoryKind::staging);
    for (const Box& slab : slabs) load_slab(medium, slab, staging.get(), slab_bytes);
  });
}

/// The least box that holds the distinct cells of every coefficient.
Box Coefficients::distinct_cells() const {
  VaryingAxes of_any{};
  for (const Field& field : storage_) {
    for (int axis = 0; axis < axis_count; ++axis) of_any[axis] = of_any[axis] || field.view().varies[axis];
  }
  return distinct_cells_of(stored_, of_any);
}

/// `staging` has room for a slab of each coefficient.
void Coefficients::load_slab(const Medium& medium, const Box& slab, std::byte* staging,
                             std::size_t slab_bytes) const {
  const auto on_host = [&](int index) {
    return FieldView::packed(staging + index * slab_bytes, slab, subdomain_.precision());
  };
  for_each_in_parallel(Medium::pieces_of(slab), [&](const Box& piece) {
    Medium::Coefficients values = medium.coefficients(piece);
    for (int index = 0; index < coefficient::count; ++index) {
      if (terms_.kind.uses(index)) cpu::copy({values[index].view(), on_host(index), piece});
    }
  });
  for (int index = 0; index < coefficient::count; ++index) {
    const FieldView& target = terms_.coefficients[index];
    const Box box = slab.intersection(target.distinct_cells());
    if (terms_.kind.uses(index) && !box.empty())
      subdomain_.backend().fields().copy_box({on_host(index), target, box});
  }
  subdomain_.backend().wait();
}

}  // namespace halocline
