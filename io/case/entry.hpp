#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/expression/parser.hpp"
#include "io/case/setting.hpp"

namespace halocline {

/// What all the entries of one case share.
struct EntryContext {
  KeyLocations keys;
  Constants constants;
  TableCalls tables{};
  std::vector<std::string> field_names{"u"};
  bool uses_stand_ins = false;
  std::vector<std::string> warnings{};
  std::vector<std::filesystem::path> input_files{};
};

/// One key of a case, which may be absent, with accessors that read its value as a given type. A bad value is
/// an InputError that names the file, the line and the full key.
class Entry {
 public:
  Entry(Setting* setting, std::string key, EntryContext& context);

  const std::string& key() const { return key_; }
  bool given() const { return setting_ != nullptr; }
  bool is_map() const { return given() && setting_->kind == Setting::Kind::map; }
  bool is_list() const { return given() && setting_->kind == Setting::Kind::list; }
  bool is_word(std::string_view word) const;
  bool overridden() const { return given() && setting_->location.overridden; }

  const std::vector<std::string>& field_names() const { return context_->field_names; }

  /// Whether the case is that of an earlier run. A reader must then open no file, and makes do with stand-in
  /// data and with what it has `record`ed.
  bool uses_stand_ins() const { return context_->uses_stand_ins; }

  /// Sets a key of this map to a YAML value, so that the case's text keeps it: a file's checksum, say. The
  /// entries within this one are no longer valid afterwards.
  void record(const std::string& key, const std::string& value) const {
    apply_override(*setting_, key + "=" + value);
  }

  /// Whether the key is given as anything but `auto`.
  bool chosen() const { return given() && !is_word("auto"); }

  /// Checks that this entry is absent, or is a map with no keys other than `known`, and returns it.
  const Entry& section(const std::vector<std::string>& known) const;
  Entry operator[](const std::string& key) const;
  std::vector<std::string> keys() const;

  /// For two keys that exclude each other. If both are given and only one comes from --set, the other is
  /// removed. If both come from the file, or both from --set, this fails.
  void keep_one_of(const std::string& first, const std::string& second) const;

  /// For two groups of keys that may go together. If --set brings in a key of one group, and the file has
  /// only the other, that is removed.
  void displace_if_set_anew(const std::vector<std::string>& first,
                            const std::vector<std::string>& second) const;

  /// The items of a list, which must have one for each of `count` axes.
  std::vector<Entry> per_axis(int count) const;
  std::size_t list_size() const;

  /// The items of a list. `expected` says what to give, for the error if it is no list.
  std::vector<Entry> items(std::string_view expected) const;

  /// The items of a list, or else this entry alone.
  std::vector<Entry> one_or_more() const;

  const std::string& text() const;

  /// Notes that this entry names an input file, and writes the file's full path into the case.
  void name_input_file(const std::filesystem::path& path) const {
    setting_->text = path.string();
    context_->input_files.push_back(path);
  }

  Expression expression(const Variables& allowed) const;
  /// An expression of one variable with this name, which is evaluated as Variable::x.
  Expression function_of(const std::string& name) const;
  double number() const;
  double positive_number() const;
  double non_negative_number() const;
  Index whole_number(Index least, Index most) const;
  bool flag() const;
  std::uint64_t checksum() const;

  template <class Value>
  Value choice(const std::vector<std::pair<std::string, Value>>& choices) const {
    std::vector<std::string> words;
    for (const auto& [word, value] : choices) {
      if (is_word(word)) return value;
      words.push_back(word);
    }
    fail_choice(words);
  }

  [[noreturn]] void fail(const std::string& problem) const;
  void warn(const std::string& doubt) const { context_->warnings.push_back(key_ + ": " + doubt); }

  /// Returns what `work` does. If that throws an Error, this entry fails with its message.
  template <class Work>
  auto blamed_for(const Work& work) const {
    return context_->keys.blaming(key_, work);
  }

 private:
  const Setting& require(Setting::Kind kind, std::string_view expected) const;
  void require_whole_expressions(const std::vector<Setting>& list) const;
  [[noreturn]] void fail_choice(const std::vector<std::string>& words) const;

  Setting* setting_;
  std::string key_;
  KeyLocations::Location location_;
  EntryContext* context_;
};

}  // namespace halocline
