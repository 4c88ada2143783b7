#pragma once

#include <memory>
#include <span>

#include "kernels/backend.hpp"
#include "kernels/cpu/memory.hpp"

namespace halocline {

/// A large array on the host that starts without values, so that the threads which fill it touch it first.
template <class Value>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(Index count)
      : memory_(cpu::allocate(count * sizeof(Value), MemoryKind::staging)), count_(count) {}

  Index size() const { return count_; }
  Value* data() const { return reinterpret_cast<Value*>(memory_.get()); }
  Value& operator[](Index index) const { return data()[index]; }

 private:
  Memory memory_{nullptr, [](std::byte* /*address*/) {}};
  Index count_ = 0;
};

/// An array in a back end's memory.
template <class Value>
class DeviceArray {
 public:
  DeviceArray() = default;
  DeviceArray(Backend& backend, Index count)
      : memory_(backend.allocate(count * sizeof(Value), MemoryKind::device)), count_(count) {}

  /// A copy of a std::vector or a HostArray.
  template <class Values>
  static DeviceArray copy_of(Backend& backend, const Values& values) {
    DeviceArray array;
    array.memory_ = copy_to_device(backend, std::span<const Value>(values.data(), values.size()));
    array.count_ = static_cast<Index>(values.size());
    return array;
  }

  Index size() const { return count_; }
  std::size_t bytes() const { return count_ * sizeof(Value); }
  Value* data() const { return reinterpret_cast<Value*>(memory_.get()); }

 private:
  Memory memory_{nullptr, [](std::byte* /*address*/) {}};
  Index count_ = 0;
};

}  // namespace halocline
