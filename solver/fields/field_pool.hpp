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
  /// A borrowed field, which returns to the pool when the loan is destroyed. Kernels may still be queued on
  /// it then. That is safe, since the next borrower's kernels come later in the same queue.
  class Loan {
   public:
    /// An empty loan, for which view().exists() is false.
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

  /// The field holds whatever its last borrower left. Throws std::logic_error if no field is free.
  Loan borrow(Location location = Location::centre);
  Loan borrow_if(bool wanted) { return wanted ? borrow() : Loan(); }

 private:
  std::vector<Field> fields_;
  std::vector<FieldView> free_;
};

}  // namespace halocline
