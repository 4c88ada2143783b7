#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/index.hpp"

namespace halocline {

/// An array in a file, and how a case asks for it to be read.
struct DatasetReference {
  std::filesystem::path file;  ///< Absolute.
  std::string dataset;

  /// The position on each axis that the array has beyond the grid's. A negative one counts from the end.
  std::vector<Index> index{};

  /// The grid's axes in the order in which the array has them, slowest first. If empty, the file decides.
  std::vector<int> axes{};

  double scale = 1;
  double offset = 0;
  std::optional<double> missing{};  ///< What a missing cell gets. `scale` and `offset` do not apply to it.
};

/// A field that a case gives as an expression or a dataset, with its key in the case file.
struct FieldInput {
  std::string key;
  std::variant<Expression, DatasetReference> source;

  const Expression* expression() const { return std::get_if<Expression>(&source); }
  const DatasetReference* dataset() const { return std::get_if<DatasetReference>(&source); }
  bool is_from_file() const { return dataset() != nullptr; }
  std::optional<double> constant() const { return is_from_file() ? std::nullopt : expression()->constant(); }
  bool may_change() const { return !is_from_file() && expression()->inputs().may_change(); }
  bool differs_along(int axis) const { return is_from_file() || expression()->inputs().differs_along(axis); }
};

}  // namespace halocline
