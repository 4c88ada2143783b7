#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/expression/expression.hpp"

namespace halocline {

using Constants = std::map<std::string, double>;

/// For each table's name, what makes its call from the argument. That may throw InputError.
using TableCalls = std::map<std::string, std::function<Expression(Expression)>>;

inline constexpr std::size_t max_expression_length = 20000;
inline constexpr int max_expression_nesting = 200;

/// Parses an expression that may depend on the `allowed` variables only. `fields` has the names of the
/// case's fields. Throws InputError.
Expression parse_expression(std::string_view text, const Constants& constants, const Variables& allowed,
                            const TableCalls& tables = {}, const std::vector<std::string>& fields = {"u"});

/// Parses an expression of one variable with this name, which is evaluated as Variable::x. Throws InputError.
Expression parse_function(std::string_view text, const Constants& constants, std::string_view variable);

/// Throws InputError if a constant cannot have this name.
void check_constant_name(std::string_view name);

/// Throws InputError if a field cannot have this name.
void check_field_name(std::string_view name);

/// Throws InputError if a table cannot have this name.
void check_table_name(std::string_view name);

}  // namespace halocline
