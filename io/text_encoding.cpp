#include "io/text_encoding.hpp"

#include <iconv.h>

#include <cstdint>
#include <memory>

namespace halocline {
namespace {

/// Converts UTF-16 to UTF-8. Returns the bytes unchanged if that fails.
std::string from_utf16(std::string bytes) {
  iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return bytes;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* input = bytes.data();
  char* output = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (iconv(converter.get(), &input, &unread, &output, &room) == static_cast<std::size_t>(-1)) return bytes;
  return text.substr(0, text.size() - room);
}

}  // namespace

std::string decode_text(std::string bytes) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = from_utf16(std::move(bytes));
  if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
  return bytes;
}

}  // namespace halocline
