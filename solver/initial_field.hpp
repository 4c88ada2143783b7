#pragma once

#include <optional>

#include "core/case.hpp"
#include "io/dataset_reader.hpp"

namespace halocline {

/// Produces any part of a case's initial field on the host. Every fault, a value that is not finite
/// included, is an InputError about the key `initial`.
class InitialField {
 public:
  explicit InitialField(const Case& setup);

  void fill(const FieldView& slab) const;

 private:
  void require_finite(const FieldView& slab) const;

  const Case& setup_;
  std::optional<DatasetReader> reader_;
};

}  // namespace halocline
