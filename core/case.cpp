#include "core/case.hpp"

namespace halocline {

Case Case::with_only(Scalar field) const {
  Case single = *this;
  static_cast<Scalar&>(single) = std::move(field);
  single.has_scalar = true;
  single.fields.clear();
  return single;
}

}  // namespace halocline
