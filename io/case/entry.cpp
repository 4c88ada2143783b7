#include "io/case/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace halocline {
namespace {

std::string describe(const Setting& setting) {
  constexpr std::size_t longest = 40;
  switch (setting.kind) {
    case Setting::Kind::empty:
      return "an empty value";
    case Setting::Kind::list:
      return "a list";
    case Setting::Kind::map:
      return "a map";
    case Setting::Kind::scalar:
      break;
  }
  const bool lacks_space = setting.text.find(':') != std::string::npos;
  return fmt::format("'{}{}'{}", setting.text.substr(0, longest), setting.text.size() > longest ? "..." : "",
                     lacks_space ? "; a key needs a space after its colon" : "");
}

bool is_split_expression(const Setting& item) {
  return std::ranges::count(item.text, '(') != std::ranges::count(item.text, ')');
}

}  // namespace

Entry::Entry(Setting* setting, std::string key, EntryContext& context)
    : setting_(setting), key_(std::move(key)), context_(&context) {
  if (!given()) return;
  location_ = setting->location;
  context.keys.add(key_, location_);
}

bool Entry::is_word(std::string_view word) const {
  return given() && setting_->kind == Setting::Kind::scalar && lower_case(setting_->text) == word;
}

const Entry& Entry::section(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::count(known, key) == 0) (*this)[key].fail("unknown key; " + suggest(key, known));
  }
  return *this;
}

Entry Entry::operator[](const std::string& key) const {
  return {given() ? setting_->find(key) : nullptr, key_.empty() ? key : key_ + "." + key, *context_};
}

std::vector<std::string> Entry::keys() const {
  std::vector<std::string> keys;
  if (!given()) return keys;
  for (const Setting& child : require(Setting::Kind::map, "keys with values").children)
    keys.push_back(child.key);
  return keys;
}

void Entry::keep_one_of(const std::string& first, const std::string& second) const {
  const Entry one = (*this)[first];
  const Entry other = (*this)[second];
  if (!one.given() || !other.given()) return;
  if (one.overridden() == other.overridden()) other.fail(fmt::format("give this or {}, not both", one.key_));
  setting_->erase(one.overridden() ? second : first);
}

void Entry::displace_if_set_anew(const std::vector<std::string>& first,
                                 const std::vector<std::string>& second) const {
  const auto is_in_file = [&](const std::string& key) {
    const Setting* child = setting_->find(key);
    return child != nullptr && (!child->location.overridden || child->replaces_value_in_file);
  };
  const auto is_given = [&](const std::string& key) { return (*this)[key].given(); };
  for (const auto& [newer, older] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    if (std::ranges::none_of(*newer, is_given) || std::ranges::any_of(*newer, is_in_file)) continue;
    for (const std::string& key : *older) {
      if (is_given(key) && !(*this)[key].overridden()) setting_->erase(key);
    }
  }
}

std::size_t Entry::list_size() const {
  const std::vector<Setting>& items =
      require(Setting::Kind::list, "a list with one value for each axis, such as [64, 32]").children;
  require_whole_expressions(items);
  return items.size();
}

std::vector<Entry> Entry::per_axis(int count) const {
  const std::size_t size = list_size();
  if (size != static_cast<std::size_t>(count)) {
    fail(fmt::format("expected {} values, one for each axis, not {}{}", count, size,
                     size > static_cast<std::size_t>(count)
                         ? "; a decimal comma splits a number in two, so use a point"
                         : ""));
  }
  return one_or_more();
}

std::vector<Entry> Entry::items(std::string_view expected) const {
  const std::vector<Setting>& children = require(Setting::Kind::list, expected).children;
  require_whole_expressions(children);
  return children.empty() ? std::vector<Entry>() : one_or_more();
}

std::vector<Entry> Entry::one_or_more() const {
  if (setting_->kind != Setting::Kind::list || setting_->children.empty()) return {*this};
  std::vector<Entry> items;
  for (Setting& item : setting_->children) items.emplace_back(&item, key_, *context_);
  return items;
}

const std::string& Entry::text() const {
  const std::string& text = require(Setting::Kind::scalar, "a single value").text;
  if (text.empty() || text.find('\0') != std::string::npos)
    fail("the value is empty or holds a null character");
  return text;
}

Expression Entry::expression(const Variables& allowed) const {
  const std::string& source =
      require(Setting::Kind::scalar, allowed.empty() ? "a number" : "an expression").text;
  if (is_word(".nan") || is_word(".inf") || is_word("-.inf") || is_word("+.inf"))
    fail("the value must be finite");
  try {
    return parse_expression(source, context_->constants, allowed, context_->tables, context_->field_names);
  } catch (const InputError& error) {
    fail(allowed.empty() ? fmt::format("expected a number: {}", error.what()) : error.what());
  }
}

Expression Entry::function_of(const std::string& name) const {
  const std::string& source = text();
  return blamed_for([&] { return parse_function(source, context_->constants, name); });
}

double Entry::number() const {
  const double value = expression({}).constant().value();
  if (!std::isfinite(value)) fail(fmt::format("the value must be finite, not {}", value));
  return value;
}

double Entry::positive_number() const {
  const double value = number();
  if (value <= 0) fail(fmt::format("the value must be above zero, not {}", value));
  return value;
}

double Entry::non_negative_number() const {
  const double value = number();
  if (value < 0) fail(fmt::format("the value must not be negative, but is {}", value));
  return value + 0.0;  // Turns -0 into 0.
}

Index Entry::whole_number(Index least, Index most) const {
  const double value = number();
  // An expression such as 0.3/0.1 may miss its whole number by round-off.
  const double rounded = std::round(value);
  if (std::abs(value - rounded) > 1e-14 * std::abs(rounded) || rounded < static_cast<double>(least) ||
      rounded > static_cast<double>(most)) {
    fail(fmt::format("expected a whole number from {} to {}, not {}", least, most, value));
  }
  return static_cast<Index>(rounded);
}

bool Entry::flag() const {
  if (is_word("yes") || is_word("on")) return true;
  if (is_word("no") || is_word("off")) return false;
  return choice<bool>({{"true", true}, {"false", false}});
}

std::uint64_t Entry::checksum() const { return parse_checksum(text()); }

void Entry::fail(const std::string& problem) const {
  // The items of a list share one key, so the line that was noted for it may be that of another item.
  if (given()) context_->keys.add(key_, location_);
  throw context_->keys.error(key_.empty() ? "case" : key_, problem);
}

const Setting& Entry::require(Setting::Kind kind, std::string_view expected) const {
  if (!given()) fail(fmt::format("this key is required; give it {}", expected));
  if (setting_->kind != kind) fail(fmt::format("expected {}, not {}", expected, describe(*setting_)));
  return *setting_;
}

void Entry::require_whole_expressions(const std::vector<Setting>& list) const {
  if (std::ranges::any_of(list, is_split_expression))
    fail("the parentheses of an item do not match; put an expression with commas in quotes");
}

void Entry::fail_choice(const std::vector<std::string>& words) const {
  fail(fmt::format("unknown value '{}'; {}", text(), list_choices(words)));
}

}  // namespace halocline
