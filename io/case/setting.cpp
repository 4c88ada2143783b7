#include "io/case/setting.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "io/case/yaml_reader.hpp"

namespace halocline {
namespace {

void mark_overridden(Setting& setting, int line) {
  setting.location = {.line = line, .overridden = true};
  for (Setting& child : setting.children) mark_overridden(child, line);
}

void assign(Setting& map, std::string_view dotted_key, Setting value) {
  const std::size_t dot = dotted_key.find('.');
  const std::string key(dotted_key.substr(0, dot));
  const bool removes = value.kind == Setting::Kind::empty;
  if (removes && dot == std::string_view::npos) return map.erase(key);
  Setting* child = map.find(key);
  if (removes && (child == nullptr || child->kind != Setting::Kind::map)) return;
  if (child == nullptr) {
    child = &map.children.emplace_back();
    mark_overridden(*child, map.location.line);
  }
  if (dot == std::string_view::npos) {
    mark_overridden(value, child->location.line);
    value.replaces_value_in_file = !child->location.overridden || child->replaces_value_in_file;
    *child = std::move(value);
  } else {
    if (child->kind != Setting::Kind::map) child->children.clear();
    child->kind = Setting::Kind::map;
    assign(*child, dotted_key.substr(dot + 1), std::move(value));
  }
  child->key = key;
}

/// Text with a quote or a no-break space is quoted, since it would otherwise read back as something else.
YAML::Emitter& emit_text(YAML::Emitter& emitter, const std::string& text) {
  if (text.find_first_of("'\"") != std::string::npos || text.find("\u00A0") != std::string::npos)
    emitter << YAML::SingleQuoted;
  return emitter << text;
}

void emit(YAML::Emitter& emitter, const Setting& setting) {
  switch (setting.kind) {
    case Setting::Kind::empty:
      emitter << YAML::Null;
      break;
    case Setting::Kind::scalar:
      emit_text(emitter, setting.text);
      break;
    case Setting::Kind::list:
      emitter << YAML::Flow << YAML::BeginSeq;
      for (const Setting& child : setting.children) emit(emitter, child);
      emitter << YAML::EndSeq;
      break;
    case Setting::Kind::map:
      emitter << YAML::BeginMap;
      for (const Setting& child : setting.children)
        emit(emit_text(emitter << YAML::Key, child.key) << YAML::Value, child);
      emitter << YAML::EndMap;
      break;
  }
}

}  // namespace

const Setting* Setting::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &Setting::key);
  return found == children.end() ? nullptr : &*found;
}

Setting* Setting::find(std::string_view child_key) {
  const auto found = std::ranges::find(children, child_key, &Setting::key);
  return found == children.end() ? nullptr : &*found;
}

void Setting::erase(std::string_view child_key) {
  std::erase_if(children, [&](const Setting& child) { return child.key == child_key; });
}

void apply_override(Setting& root, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string key = assignment.substr(0, equals);
  try {
    if (equals == std::string::npos || ("." + key + ".").find("..") != std::string::npos ||
        std::ranges::count(key, '.') > max_nesting) {
      throw YamlFault{1, "expected KEY=VALUE, such as time.end=0.5"};
    }
    assign(root, key, parse_document(assignment.substr(equals + 1)));
  } catch (const YamlFault& fault) {
    throw InputError(fmt::format("--set {}: {}", assignment, fault.problem));
  }
}

std::string write_yaml(const Setting& root) {
  YAML::Emitter emitter;
  emit(emitter, root);
  return std::string(emitter.c_str()) + "\n";
}

}  // namespace halocline
