#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace halocline {

inline constexpr std::array<std::string_view, 3> operator_words{"and", "or", "not"};

struct Token {
  enum class Kind { number, name, symbol, end };

  Kind kind = Kind::end;
  std::string text;
  double number = 0;
  std::size_t column = 0;  ///< From 1, in bytes.
};

/// Splits an expression into tokens, the last of which is an `end`. Throws InputError.
std::vector<Token> split_into_tokens(std::string_view text);

/// Whether `text` is a name: letters, digits and underscores, not starting with a digit.
bool is_name(std::string_view text);

}  // namespace halocline
