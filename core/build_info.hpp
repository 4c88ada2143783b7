#pragma once

#include <string_view>

namespace halocline {

struct BuildInfo {
  std::string_view version;
  std::string_view commit;
  std::string_view compiler;
  std::string_view libraries;  ///< Versions of the libraries that cannot be queried at run time.
  std::string_view cuda;       ///< The toolkit's version, or "none".
};

BuildInfo build_info();

}  // namespace halocline
