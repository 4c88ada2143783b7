#include "kernels/fields/cell_reader.hpp"

#include <memory>

namespace halocline {

CellReader::CellReader(Backend& backend, std::span<const Index3> cells)
    : backend_(backend),
      count_(cells.size()),
      cells_(backend.allocate(cells.size_bytes(), MemoryKind::staging)),
      values_(backend.allocate(count_ * sizeof(double), MemoryKind::staging)) {
  std::uninitialized_copy(cells.begin(), cells.end(), reinterpret_cast<Index3*>(cells_.get()));
}

std::span<const double> CellReader::read(const FieldView& field) {
  if (count_ == 0) return {};
  auto* const values = reinterpret_cast<double*>(values_.get());
  backend_.fields().gather(field, {reinterpret_cast<const Index3*>(cells_.get()), count_}, values);
  backend_.wait();
  return {values, count_};
}

}  // namespace halocline
