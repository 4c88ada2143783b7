#include "io/case/yaml_reader.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "io/case/yaml_text.hpp"

namespace halocline {
namespace {

constexpr std::size_t max_expanded_bytes = 16 << 20;

int line_of(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

/// Notes where documents start. YAML::Load would silently drop all but the first.
class DocumentFinder final : public YAML::EventHandler {
 public:
  int line() const { return line_; }

  void OnDocumentStart(const YAML::Mark& mark) override { line_ = line_of(mark); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}

 private:
  int line_ = 1;
};

void require_one_document(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  DocumentFinder finder;
  if (parser.HandleNextDocument(finder) && parser.HandleNextDocument(finder)) {
    throw YamlFault{
        finder.line(),
        "a second YAML document starts here; look for a '---', a stray comma, or an indented first line"};
  }
}

/// Within {...} a comma ends a value, so YAML reads {a: 0,5} or {a: min(1,2)} as a shortened value followed
/// by a key without one. This detects those two mistakes.
void refuse_split_value(const Setting& before, const Setting& entry) {
  if (entry.kind != Setting::Kind::empty || before.kind != Setting::Kind::scalar) return;
  if (std::ranges::count(before.text, '(') > std::ranges::count(before.text, ')'))
    throw YamlFault{before.location.line,
                    fmt::format("{}: put an expression with commas in quotes", before.key)};
  if (entry.key.find_first_of("0123456789") == 0)
    throw YamlFault{before.location.line,
                    fmt::format("{}: use a decimal point, not a decimal comma", before.key)};
}

/// Copies yaml-cpp's graph into a tree. Its size and depth are limited, since aliases can expand
/// exponentially or form cycles.
class TreeBuilder {
 public:
  Setting build(const YAML::Node& node, int line, int depth = 0) {
    Setting setting;
    setting.location.line = line;
    setting.kind = kind_of(node);
    if (node.IsScalar()) setting.text = node.Scalar();
    spend(sizeof setting + setting.text.size(), line);
    if (depth > max_nesting)
      throw YamlFault{line, fmt::format("values are nested more than {} deep", max_nesting)};
    if (node.IsMap()) add_entries(setting, node, depth);
    if (node.IsSequence()) {
      for (const YAML::Node& item : node)
        setting.children.push_back(build(item, item.IsNull() ? line : line_of(item.Mark()), depth + 1));
    }
    return setting;
  }

 private:
  static Setting::Kind kind_of(const YAML::Node& node) {
    if (node.IsMap()) return Setting::Kind::map;
    if (node.IsSequence()) return Setting::Kind::list;
    return node.IsScalar() ? Setting::Kind::scalar : Setting::Kind::empty;
  }

  void spend(std::size_t bytes, int line) {
    bytes_ += bytes;
    if (bytes_ > max_expanded_bytes)
      throw YamlFault{line, "the case has too many values, with its aliases expanded"};
  }

  void add_entries(Setting& map, const YAML::Node& node, int depth) {
    std::map<std::string, int> lines;
    std::vector<Setting> merged;
    for (const auto& entry : node) {
      const int line = line_of(entry.first.Mark());
      if (!entry.first.IsScalar()) throw YamlFault{line, "a key must be a plain word"};
      Setting child = build(entry.second, line, depth + 1);
      child.key = entry.first.Scalar();
      spend(child.key.size(), line);
      if (node.Style() == YAML::EmitterStyle::Flow && !map.children.empty())
        refuse_split_value(map.children.back(), child);
      if (const auto [first, added] = lines.emplace(child.key, line); !added) {
        throw YamlFault{line,
                        fmt::format("'{}' is given twice, here and on line {}", child.key, first->second)};
      }
      if (child.key != "<<") {
        map.children.push_back(std::move(child));
      } else {
        merged =
            child.kind == Setting::Kind::list ? std::move(child.children) : std::vector{std::move(child)};
      }
    }
    for (Setting& source : merged) {
      if (source.kind != Setting::Kind::map) throw YamlFault{source.location.line, "'<<' merges maps only"};
      for (Setting& child : source.children) {
        if (lines.emplace(child.key, 0).second) map.children.push_back(std::move(child));
      }
    }
  }

  std::size_t bytes_ = 0;
};

/// yaml-cpp's message, and the usual cause.
std::string explain(const YAML::Exception& error) {
  if (error.msg != YAML::ErrorMsg::MAP_VALUE && error.msg != YAML::ErrorMsg::END_OF_MAP) return error.msg;
  return error.msg +
         "; indent with spaces, not tabs, line up the keys of a section, and put a space after each colon";
}

Setting parse_prepared(const std::string& text) {
  try {
    require_one_document(text);
    return TreeBuilder().build(YAML::Load(text), 1);
  } catch (const YAML::DeepRecursion& error) {
    throw YamlFault{line_of(error.mark), fmt::format("values are nested more than {} deep", max_nesting)};
  } catch (const YAML::Exception& error) {
    throw YamlFault{line_of(error.mark), "not valid YAML: " + explain(error)};
  }
}

}  // namespace

Setting parse_document(const std::string& bytes) {
  const YamlText prepared = prepare_yaml(bytes);
  const auto open_quote = [&] {
    return YamlFault{prepared.line_of_open_quote.value(), "a quote opens here and is not closed"};
  };
  if (prepared.ends_in_quote) throw open_quote();
  try {
    return parse_prepared(prepared.text);
  } catch (const YamlFault& fault) {
    if (prepared.line_of_open_quote && fault.line >= *prepared.line_of_open_quote) throw open_quote();
    throw;
  }
}

Setting parse_yaml(const std::string& text, const std::string& file_name) {
  try {
    if (text.size() > max_case_bytes)
      throw YamlFault{1, "the file is larger than the 1 MiB that a case may have"};
    return parse_document(text);
  } catch (const YamlFault& fault) {
    throw InputError(fmt::format("{}:{}: {}", file_name, fault.line, fault.problem));
  }
}

}  // namespace halocline
