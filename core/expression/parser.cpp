#include "core/expression/parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "core/errors.hpp"
#include "core/expression/lexer.hpp"
#include "core/text.hpp"

namespace halocline {
namespace {

constexpr std::array<std::string_view, 4> variable_names{"x", "y", "z", "t"};

/// How tightly operators bind, from loosest to tightest.
enum class Binding { none, disjunction, conjunction, negation, comparison, sum, product, sign, power };

Binding infix_binding(const Token& token) {
  const std::string& text = token.text;
  if (text == "or") return Binding::disjunction;
  if (text == "and") return Binding::conjunction;
  if (token.kind != Token::Kind::symbol) return Binding::none;
  if (text == "+" || text == "-") return Binding::sum;
  if (text == "*" || text == "/") return Binding::product;
  if (text == "^") return Binding::power;
  return text.find_first_of("<>=") == std::string::npos ? Binding::none : Binding::comparison;
}

bool is_built_in_function(std::string_view name) {
  return name == "random" || std::ranges::count(named_functions(), name, &Operation::name) > 0;
}

template <class... Arguments>
Expression combine(const Operation& operation, Arguments... arguments) {
  std::vector<Expression> list;
  (list.push_back(std::move(arguments)), ...);
  return {operation, std::move(list)};
}

/// A precedence-climbing parser.
class Parser {
 public:
  Parser(std::string_view text, const Constants& constants, const Variables& allowed,
         const TableCalls& tables, const std::vector<std::string>& fields,
         std::string_view name_of_x = variable_names[0])
      : tokens_(split_into_tokens(text)), constants_(constants), tables_(tables), allowed_(allowed) {
    names_[0] = name_of_x;
    names_.resize(variable_count);
    names_.insert(names_.end(), fields.begin(), fields.end());
  }

  Expression whole() {
    Expression result = tighter_than(Binding::none);
    if (peek().kind != Token::Kind::end) fail_expecting("an operator");
    return result;
  }

 private:
  const Token& peek() const { return tokens_[position_]; }

  bool accept(std::string_view text) {
    if (peek().text != text) return false;
    ++position_;
    return true;
  }

  [[noreturn]] void fail_expecting(std::string_view expected) const {
    if (peek().kind == Token::Kind::end) throw InputError(fmt::format("expected {} at the end", expected));
    const bool between_digits = peek().text == "," && tokens_[position_ + 1].kind == Token::Kind::number;
    throw InputError(fmt::format("expected {} at character {}, not '{}'{}", expected, peek().column,
                                 peek().text,
                                 between_digits ? "; use a decimal point, not a decimal comma" : ""));
  }

  Expression tighter_than(Binding floor) {
    if (++nesting_ > max_expression_nesting) {
      throw InputError(fmt::format("the expression is nested more than {} deep", max_expression_nesting));
    }
    Expression left = prefixed();
    while (infix_binding(peek()) > floor) left = infix(std::move(left));
    --nesting_;
    return left;
  }

  Expression infix(Expression left) {
    const Token& token = tokens_[position_++];
    const Binding binding = infix_binding(token);
    Expression right = tighter_than(binding == Binding::power ? Binding::sign : binding);
    if (binding == Binding::comparison && infix_binding(peek()) == Binding::comparison) {
      throw InputError("comparisons do not chain; write 'a < x and x < b'");
    }
    if (binding == Binding::power && right.constant() == 2)
      return combine(operator_named("square"), std::move(left));
    return combine(operator_named(token.text), std::move(left), std::move(right));
  }

  Expression prefixed() {
    if (accept("not")) return combine(operator_named("not"), tighter_than(Binding::negation));
    if (accept("-")) return combine(operator_named("negate"), tighter_than(Binding::sign));
    if (accept("+")) return tighter_than(Binding::sign);
    if (accept("(")) {
      Expression inner = tighter_than(Binding::none);
      if (!accept(")")) fail_expecting("')'");
      return inner;
    }
    if (peek().kind == Token::Kind::number) return Expression(tokens_[position_++].number);
    if (peek().kind != Token::Kind::name) fail_expecting("a number, a name or '('");
    const std::string& name = tokens_[position_++].text;
    return accept("(") ? call(name) : named_value(name);
  }

  Expression named_value(const std::string& name) const {
    if (const auto found = constants_.find(name); found != constants_.end()) return Expression(found->second);
    if (name == "pi") return Expression(std::numbers::pi);
    std::vector<std::string> known{"pi"};
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (names_[i].empty()) continue;
      const auto variable = static_cast<Variable>(i);
      if (allowed_.contains(variable) && name == names_[i]) return Expression(variable);
      if (allowed_.contains(variable)) known.emplace_back(names_[i]);
    }
    if (std::ranges::count(names_, name) + std::ranges::count(variable_names, name) > 0) {
      throw InputError(fmt::format("'{}' cannot be used here; this may depend only on {}{}constants", name,
                                   fmt::join(known.begin() + 1, known.end(), ", "),
                                   known.size() > 1 ? " and " : ""));
    }
    if (tables_.contains(name))
      throw InputError(fmt::format("'{0}' is a table; give it an argument, as in {0}({1})", name,
                                   known.back() == "pi" ? "1" : known.back()));
    if (is_built_in_function(name))
      throw InputError(fmt::format("'{0}' is a function; write {0}(...)", name));
    for (const auto& constant : constants_) known.push_back(constant.first);
    throw InputError(fmt::format("unknown name '{}'; {}", name, suggest(name, known)));
  }

  std::vector<Expression> arguments_of(const std::string& name, int arity) {
    std::vector<Expression> arguments;
    do {
      arguments.push_back(tighter_than(Binding::none));
    } while (accept(","));
    if (!accept(")")) fail_expecting("')'");
    if (std::ssize(arguments) != arity) {
      throw InputError(
          fmt::format("{}() takes {}, not {}", name, count_of(arity, "argument"), arguments.size()));
    }
    return arguments;
  }

  Expression call(const std::string& written) {
    if (const auto table = tables_.find(written); table != tables_.end())
      return table->second(std::move(arguments_of(written, 1)[0]));
    const std::string name = lower_case(written);
    if (name == "random") {
      if (!allowed_.contains(Variable::cell))
        throw InputError("random() varies from cell to cell, so only a field can use it");
      return combine(operator_named(name), std::move(arguments_of(name, 1)[0]), Expression(Variable::cell));
    }
    std::vector<std::string> known{"random"};
    for (const Operation& function : named_functions()) {
      if (function.name == name) return {function, arguments_of(name, function.arity)};
      known.emplace_back(function.name);
    }
    if (written == "pi" || constants_.contains(written) || std::ranges::count(names_, written) > 0)
      throw InputError(fmt::format("'{0}' is not a function; to multiply, write {0}*(...)", written));
    for (const auto& table : tables_) known.push_back(table.first);
    throw InputError(fmt::format("unknown function '{}'; {}", written, suggest(name, known)));
  }

  std::vector<Token> tokens_;
  const Constants& constants_;
  const TableCalls& tables_;
  Variables allowed_;
  /// Of each Variable. That of `cell` is empty.
  std::vector<std::string_view> names_{variable_names.begin(), variable_names.end()};
  std::size_t position_ = 0;
  int nesting_ = 0;
};

void check_name_of(std::string_view kind, std::string_view name, bool is_reserved_for_kind) {
  if (!is_name(name))
    throw InputError(
        fmt::format("a {}'s name is letters, digits and underscores, and starts with no digit", kind));
  if (is_reserved_for_kind ||
      std::ranges::count(variable_names, name) + std::ranges::count(operator_words, lower_case(name)) > 0)
    throw InputError(fmt::format("'{}' is reserved; give the {} another name", name, kind));
}

void check_length(std::string_view text) {
  if (text.size() > max_expression_length)
    throw InputError(fmt::format("the expression is longer than {} characters", max_expression_length));
}

}  // namespace

Expression parse_expression(std::string_view text, const Constants& constants, const Variables& allowed,
                            const TableCalls& tables, const std::vector<std::string>& fields) {
  check_length(text);
  return Parser(text, constants, allowed, tables, fields).whole();
}

Expression parse_function(std::string_view text, const Constants& constants, std::string_view variable) {
  check_length(text);
  return Parser(text, constants, {Variable::x}, {}, {"u"}, variable).whole();
}

void check_constant_name(std::string_view name) { check_name_of("constant", name, false); }

void check_field_name(std::string_view name) { check_name_of("field", name, name == "pi"); }

void check_table_name(std::string_view name) {
  check_name_of("table", name, is_built_in_function(lower_case(name)) || name == "pi" || name == "u");
}

}  // namespace halocline
