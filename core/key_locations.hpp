#pragma once

#include <map>
#include <string>

#include "core/errors.hpp"

namespace halocline {

/// The line of each key in the case file, so that an error found after parsing can still cite its line.
class KeyLocations {
 public:
  struct Location {
    int line = 1;
    bool overridden = false;
  };

  /// For settings that come from no file: errors then give the problem alone.
  KeyLocations() = default;
  explicit KeyLocations(std::string file) : file_(std::move(file)) {}

  void add(const std::string& key, const Location& location) { locations_[key] = location; }

  bool contains(const std::string& key) const { return locations_.contains(key); }

  /// "FILE:LINE: key: problem". A key that was left out takes the line of its section.
  InputError error(const std::string& key, const std::string& problem) const;

  /// Returns what `work` does. If that throws an Error, it becomes an error of the key.
  template <class Work>
  auto blaming(const std::string& key, const Work& work) const {
    try {
      return work();
    } catch (const Error& failure) {
      throw error(key, failure.what());
    }
  }

 private:
  std::string file_;
  std::map<std::string, Location> locations_;
};

}  // namespace halocline
