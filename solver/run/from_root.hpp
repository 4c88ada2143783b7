// Ranks may see different versions of a shared folder. So the root alone looks at it, and tells the others.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "core/attributes.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

// Each `share` is collective, and returns the root's value.

inline std::string share(const Communicator& communicator, std::string text) {
  return communicator.broadcast(std::move(text));
}

template <class Value>
requires std::is_trivially_copyable_v<Value> std::vector<Value> share(const Communicator& communicator,
                                                                      std::vector<Value> values) {
  const std::string bytes = communicator.broadcast(
      std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)));
  values.resize(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values;
}

template <class Value>
requires std::is_trivially_copyable_v<Value> Value share(const Communicator& communicator, Value value) {
  const std::string bytes =
      communicator.broadcast(std::string(reinterpret_cast<const char*>(&value), sizeof value));
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  return value;
}

inline Attributes share(const Communicator& communicator, Attributes attributes) {
  attributes.entries.resize(share(communicator, attributes.entries.size()));
  for (auto& [name, value] : attributes.entries) {
    name = share(communicator, name);
    const bool is_real = share(communicator, std::holds_alternative<double>(value));
    const bool is_text = share(communicator, std::holds_alternative<std::string>(value));
    if (is_real && !communicator.is_root()) value = 0.0;
    if (is_text && !communicator.is_root()) value = std::string();
    std::visit([&](auto& held) { held = share(communicator, held); }, value);
  }
  return attributes;
}

/// Collective. Runs `work` as Communicator::on_root does, and returns its result on every rank.
template <class Work>
auto from_root(const Communicator& communicator, const Work& work) {
  std::invoke_result_t<Work> result{};
  communicator.on_root([&] { result = work(); });
  return share(communicator, std::move(result));
}

}  // namespace halocline
