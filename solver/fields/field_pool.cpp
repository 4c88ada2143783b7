#include "solver/fields/field_pool.hpp"

#include <stdexcept>

namespace halocline {

FieldPool::Loan::~Loan() {
  if (pool_ != nullptr) pool_->free_.push_back(view_);
}

void FieldPool::Loan::swap(Loan& other) noexcept {
  std::swap(pool_, other.pool_);
  std::swap(view_, other.view_);
}

FieldPool::FieldPool(const Subdomain& subdomain, const Box& box, int count) {
  subdomain.communicator().together([&] {
    for (int number = 0; number < count; ++number)
      free_.push_back(fields_.emplace_back(subdomain.backend(), box, subdomain.precision()).view());
  });
}

FieldPool::Loan FieldPool::borrow(Location location) {
  if (free_.empty()) throw std::logic_error("more fields are borrowed than the model has planned for");
  FieldView view = free_.back();
  free_.pop_back();
  view.location = location;
  return {*this, view};
}

}  // namespace halocline
