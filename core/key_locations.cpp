#include "core/key_locations.hpp"

#include <fmt/format.h>

namespace halocline {

InputError KeyLocations::error(const std::string& key, const std::string& problem) const {
  if (file_.empty()) return InputError(problem);
  std::string written = key;
  while (!locations_.contains(written) && written.find('.') != std::string::npos)
    written.erase(written.rfind('.'));
  const Location location = locations_.contains(written) ? locations_.at(written) : Location{};
  return InputError(fmt::format("{}:{}: {}{}: {}", file_, location.line, key,
                                location.overridden && written == key ? " (from --set)" : "", problem));
}

}  // namespace halocline
