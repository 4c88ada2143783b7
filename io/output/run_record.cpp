#include "io/output/run_record.hpp"

#include <cmath>
#include <sstream>

#include "core/text.hpp"

namespace halocline {

Index estimate_timed_stages(Index timed_steps, Index steps, Index stages) {
  if (timed_steps >= steps) return stages;
  return std::llround(static_cast<double>(stages) * static_cast<double>(timed_steps) /
                      static_cast<double>(steps));
}

std::string format_checksums(const std::vector<std::uint64_t>& checksums) {
  std::string text;
  for (const std::uint64_t checksum : checksums) text += format_checksum(checksum) + ' ';
  return text;
}

std::vector<std::uint64_t> parse_checksums(const std::string& text) {
  std::vector<std::uint64_t> checksums;
  std::istringstream words(text);
  for (std::string word; words >> word;) checksums.push_back(parse_checksum(word));
  return checksums;
}

}  // namespace halocline
