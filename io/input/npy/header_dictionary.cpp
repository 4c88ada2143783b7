#include "io/input/npy/header_dictionary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace halocline::npy {
namespace {

constexpr std::size_t most_dimensions = 64;  // NumPy's own limit.
constexpr std::size_t key_count = 3;

class DictionaryParser {
 public:
  DictionaryParser(const DataFile& file, std::string_view text) : file_(file), rest_(text) {}

  HeaderDictionary parse() {
    HeaderDictionary dictionary;
    std::set<std::string_view> keys;
    parse_items("{", "}", [&] {
      const std::string_view key = parse_string();
      if (!keys.insert(key).second) fail("each key only once");
      expect(":");
      parse_value(key, dictionary);
    });
    if (keys.size() != key_count) fail_on_keys();
    skip_spaces();
    if (!rest_.empty()) fail("only spaces after its '}'");
    return dictionary;
  }

 private:
  void parse_value(std::string_view key, HeaderDictionary& dictionary) {
    if (key == "descr") {
      if (accept("[")) file_.refuse("holds a structured array; save one of its fields, as from a['name']");
      dictionary.type_code = parse_string();
    } else if (key == "fortran_order") {
      dictionary.is_fortran_order = accept("True");
      if (!dictionary.is_fortran_order && !accept("False")) fail("True or False for 'fortran_order'");
    } else if (key == "shape") {
      parse_items("(", ")", [&] { dictionary.shape.push_back(parse_length()); });
      if (dictionary.shape.size() > most_dimensions)
        fail(fmt::format("at most {} dimensions", most_dimensions));
    } else {
      fail_on_keys();
    }
  }

  /// Items between brackets, with commas between them and perhaps after the last.
  template <class ParseItem>
  void parse_items(std::string_view opening, std::string_view closing, const ParseItem& parse_item) {
    expect(opening);
    while (!accept(closing)) {
      parse_item();
      if (!accept(",")) return expect(closing);
    }
  }

  std::string_view parse_string() {
    const char quote = accept("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t length = rest_.find(quote);
    if (length == std::string_view::npos) fail("a closing quote");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  Index parse_length() {
    skip_spaces();
    Index length = 0;
    const auto [stop, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
    if (status != std::errc() || length < 0) fail("a shape of whole numbers from 0 to 2^63 - 1");
    rest_.remove_prefix(stop - rest_.data());
    accept("L");  // Python 2 marks long integers so.
    return length;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("a further \"{}\"", token));
  }

  [[noreturn]] void fail_on_keys() const { fail("just the keys 'descr', 'fortran_order' and 'shape'"); }

  [[noreturn]] void fail(std::string_view wanted) const {
    file_.refuse_as_damaged(fmt::format("its header should have {}", wanted));
  }

  const DataFile& file_;
  std::string_view rest_;
};

}  // namespace

HeaderDictionary parse_dictionary(const DataFile& file, std::string_view text) {
  return DictionaryParser(file, text).parse();
}

}  // namespace halocline::npy
