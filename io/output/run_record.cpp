#include "io/output/run_record.hpp"

#include <sstream>

#include "core/text.hpp"

namespace halocline {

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
