#pragma once

#include <nlohmann/json.hpp>

#include "mpi/communicator.hpp"

namespace halocline {

/// Collective. Gives every rank all ranks' values, of any type that converts to JSON and back.
template <class Value>
std::vector<Value> gather_values(const Communicator& communicator, const Value& value) {
  std::vector<Value> values;
  for (const std::string& text : communicator.gather_to_all(nlohmann::json(value).dump())) {
    values.push_back(nlohmann::json::parse(text).get<Value>());
  }
  return values;
}

}  // namespace halocline
