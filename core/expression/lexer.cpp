#include "core/expression/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace halocline {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}
bool continues_name(char letter) { return is_letter(letter) || is_digit(letter); }

struct Spelling {
  std::string_view written;
  std::string_view meaning;  ///< Empty for white space.
};

/// Longer spellings come first, so that "**" is matched before "*". The last few are Unicode spaces, minus
/// signs and the multiplication sign, which a formula pasted from a document may contain.
constexpr std::array<Spelling, 25> spellings{{
    {"**", "^"},    {"<=", "<="},   {">=", ">="},    {"==", "=="},    {"!=", "!="},
    {"+", "+"},     {"-", "-"},     {"*", "*"},      {"/", "/"},      {"^", "^"},
    {"<", "<"},     {">", ">"},     {"(", "("},      {")", ")"},      {",", ","},
    {" ", ""},      {"\t", ""},     {"\n", ""},      {"\r", ""},      {"\u00A0", ""},
    {"\u202F", ""}, {"\u2009", ""}, {"\u2212", "-"}, {"\u2013", "-"}, {"\u00D7", "*"},
}};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  std::vector<Token> tokens() {
    std::vector<Token> tokens;
    while (position_ < text_.size()) {
      const std::size_t column = position_ + 1;
      Token token = next();
      token.column = column;
      if (!token.text.empty()) tokens.push_back(std::move(token));
    }
    tokens.push_back({Token::Kind::end, "", 0, text_.size() + 1});
    return tokens;
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }

  Token next() {
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    if (!is_letter(peek())) return {Token::Kind::symbol, std::string(symbol().meaning)};
    std::string name;
    while (continues_name(peek())) name += text_[position_++];
    const std::string word = lower_case(name);
    return {Token::Kind::name, std::ranges::count(operator_words, word) > 0 ? word : name};
  }

  const Spelling* spelling_here() const {
    const auto* found = std::ranges::find_if(spellings, [&](const Spelling& spelling) {
      return text_.substr(position_).starts_with(spelling.written);
    });
    return found == spellings.end() ? nullptr : found;
  }

  const Spelling& symbol() {
    const Spelling* spelling = spelling_here();
    if (spelling == nullptr) {
      std::size_t length = 1;
      while ((static_cast<unsigned char>(peek(length)) & 0xC0U) == 0x80U)
        ++length;  // The rest of a UTF-8 character.
      throw InputError(
          fmt::format("unexpected '{}' at character {}", text_.substr(position_, length), position_ + 1));
    }
    position_ += spelling->written.size();
    return *spelling;
  }

  /// Digits, without the underscores that may group them.
  std::string digits() {
    std::string result;
    for (; is_digit(peek()) || (peek() == '_' && !result.empty() && is_digit(peek(1))); ++position_) {
      if (peek() != '_') result += peek();
    }
    return result;
  }

  /// Reads an exponent written with e or with Fortran's d, and returns it in the form "e-3". Returns an empty
  /// string if there is none.
  std::string exponent() {
    if (std::string_view("eEdD").find(peek()) == std::string_view::npos) return "";
    const std::size_t start = position_++;
    const Spelling* sign = spelling_here();
    const bool has_sign = sign != nullptr && (sign->meaning == "+" || sign->meaning == "-");
    if (has_sign) position_ += sign->written.size();
    if (is_digit(peek())) return fmt::format("e{}{}", has_sign ? sign->meaning : "", digits());
    position_ = start;
    return "";
  }

  Token number() {
    Token token{Token::Kind::number, digits()};
    if (peek() == '.') {
      ++position_;
      token.text.append(1, '.').append(digits());
    }
    token.text += exponent();
    if (std::from_chars(token.text.data(), token.text.data() + token.text.size(), token.number).ec !=
        std::errc{}) {
      throw InputError(fmt::format("{} is outside the range of double precision", token.text));
    }
    return token;
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace

std::vector<Token> split_into_tokens(std::string_view text) { return Lexer(text).tokens(); }

bool is_name(std::string_view text) {
  return !text.empty() && is_letter(text.front()) && std::ranges::all_of(text, continues_name);
}

}  // namespace halocline
