#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "core/expression/expression.hpp"

namespace halocline {

struct DatasetReference {
  std::filesystem::path file;  ///< Absolute.
  std::string dataset;
};

/// A field that a case gives as an expression or a dataset, with its key in the case file.
struct FieldInput {
  std::string key;
  std::variant<Expression, DatasetReference> source;

  const Expression* expression() const { return std::get_if<Expression>(&source); }
  const DatasetReference* dataset() const { return std::get_if<DatasetReference>(&source); }
  bool is_from_file() const { return dataset() != nullptr; }
  std::optional<double> constant() const { return is_from_file() ? std::nullopt : expression()->constant(); }
};

}  // namespace halocline
