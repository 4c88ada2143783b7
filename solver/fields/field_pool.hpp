#pragma once

#include <memory>
#include <vector>

#include "kernels/fields/field.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Fields of one box that are borrowed and returned. All are allocated at the start, so a run that has begun
/// cannot run out of device memory. The pool must outlive what it lends.
class FieldPool {
 public:
  /// Goes back to the pool when it is destroyed. Work that is still queued on it does no harm, since the next
  /// borrower's work comes later in the same queue.
  class Loan {
   public:
    /// Holds no field, and its view does not exist.
    Loan() = default;
    Loan(Loan&& other) noexcept { swap(other); }
    Loan& operator=(Loan&&) = delete;
    ~Loan();

    const FieldView& view() const { return view_; }
    void swap(Loan& other) noexcept;

   private:
    friend FieldPool;
    Loan(FieldPool& pool, const FieldView& view) : pool_(&pool), view_(view) {}

    FieldPool* pool_ = nullptr;
    FieldView view_;
  };

  /// Collective.
  FieldPool(const Subdomain& subdomain, const Box& box, int count);
  FieldPool(const FieldPool&) = delete;
  FieldPool& operator=(const FieldPool&) = delete;

  const Box& box() const { return fields_.front().view().box; }

  /// Its values are whatever the last borrower left. Throws std::logic_error if all fields are out.
  Loan borrow(Location location = Location::centre);
  Loan borrow_if(bool wanted) { return wanted ? borrow() : Loan(); }

 private:
  std::vector<Field> fields_;
  std::vector<FieldView> free_;
};

}  // namespace halocline
