#include "io/input/hdf5/any_attribute.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <sstream>

namespace halocline::hdf5 {
namespace {

struct OpenAttribute {
  OpenAttribute(const Handle& object, const char* name)
      : handle(H5Aopen(object.id(), name, H5P_DEFAULT), "opening an attribute"),
        type(H5Aget_type(handle.id()), "reading an attribute's type"),
        kind(H5Tget_class(type.id())),
        width(hdf5::size_of(type)) {
    const Handle space(H5Aget_space(handle.id()), "reading an attribute's shape");
    count = check(H5Sget_simple_extent_npoints(space.id()), "reading an attribute's shape");
  }

  void read(hid_t memory_type, void* values) const {
    if (count > 0) check(H5Aread(handle.id(), memory_type, values), "reading an attribute");
  }

  Handle handle;
  Handle type;
  H5T_class_t kind;
  std::size_t width;
  std::size_t count = 0;
};

std::vector<std::string> read_variable_texts(const OpenAttribute& attribute) {
  std::vector<char*> pointers(attribute.count);
  attribute.read(attribute.type.id(), pointers.data());
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    const std::unique_ptr<char, herr_t (*)(void*)> owned(pointer, H5free_memory);
    texts.emplace_back(owned ? owned.get() : "");
  }
  return texts;
}

std::vector<std::string> read_fixed_texts(const OpenAttribute& attribute) {
  std::string all(attribute.count * attribute.width, '\0');
  attribute.read(attribute.type.id(), all.data());
  std::vector<std::string> texts;
  for (std::size_t number = 0; number < attribute.count; ++number) {
    const std::string padded = all.substr(number * attribute.width, attribute.width);
    texts.push_back(padded.substr(0, padded.find('\0')));
  }
  return texts;
}

/// The numbers in a text such as "0, 100" or "-999.f". Empty if it holds anything else.
std::vector<double> parse_numbers(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  std::vector<double> numbers;
  for (std::string word; words >> word;) {
    char* end = nullptr;
    numbers.push_back(std::strtod(word.c_str(), &end));
    const std::string_view rest(end);
    if (end == word.c_str() || !(rest.empty() || rest == "f")) return {};
  }
  return numbers;
}

}  // namespace

bool has_attribute(const Handle& object, const char* name) {
  return check(H5Aexists(object.id(), name), "looking for an attribute") > 0;
}

std::vector<std::string> texts_of(const Handle& object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const OpenAttribute attribute(object, name);
  if (attribute.kind != H5T_STRING) return {};
  const bool is_variable = check(H5Tis_variable_str(attribute.type.id()), "reading an attribute's type") > 0;
  return is_variable ? read_variable_texts(attribute) : read_fixed_texts(attribute);
}

std::string text_of(const Handle& object, const char* name) {
  const std::vector<std::string> texts = texts_of(object, name);
  std::string text = texts.empty() ? "" : texts.front();
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

NumberAttribute numbers_of(const Handle& object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const OpenAttribute attribute(object, name);
  if (attribute.kind == H5T_STRING) return {.values = parse_numbers(text_of(object, name))};
  if (attribute.kind != H5T_FLOAT && attribute.kind != H5T_INTEGER && attribute.kind != H5T_ENUM) return {};
  const bool is_real = attribute.kind == H5T_FLOAT;
  NumberAttribute numbers{std::vector<double>(attribute.count), is_real,
                          is_real && attribute.width < sizeof(double)};
  attribute.read(H5T_NATIVE_DOUBLE, numbers.values.data());
  return numbers;
}

}  // namespace halocline::hdf5
