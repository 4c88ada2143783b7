#include "core/physics.hpp"

#include <iterator>
#include <numeric>

namespace halocline {

const FieldInput* Properties::find(Property property) const {
  const auto address = [](const std::optional<FieldInput>& input) { return input ? &*input : nullptr; };
  if (property == Property::heat_capacity) return address(heat_capacity);
  if (property == Property::source) return address(source);
  if (property == Property::decay) return address(decay);
  if (conductivity.empty()) return nullptr;
  return &conductivity[std::min(static_cast<std::size_t>(property), conductivity.size() - 1)];
}

std::vector<const FieldInput*> Properties::inputs() const {
  std::vector<const FieldInput*> all;
  for (const Property property : all_properties) {
    const FieldInput* input = find(property);
    if (input != nullptr && std::ranges::count(all, input) == 0) all.push_back(input);
  }
  return all;
}

std::vector<MaterialNumber> Physics::material_numbers() const {
  std::vector<MaterialNumber> numbers(materials.size() + 1);
  std::iota(numbers.begin(), numbers.end(), MaterialNumber{0});
  return numbers;
}

const FieldInput* Physics::input_of(MaterialNumber number, Property property) const {
  if (number == unclaimed()) return defaults.find(property);
  const Material& material = materials[number];
  if (material.is_void() || (property == Property::source && material.power)) return nullptr;
  const FieldInput* own = material.properties.find(property);
  return own != nullptr ? own : defaults.find(property);
}

LatentHeat Physics::latent_heat_of(MaterialNumber number) const {
  if (is_void(number)) return {};
  const bool has_own = number != unclaimed() && materials[number].properties.latent_heat;
  return (has_own ? materials[number].properties : defaults).latent_heat.value_or(LatentHeat{});
}

bool Physics::may_change(Property property) const {
  return std::ranges::any_of(material_numbers(), [&](MaterialNumber number) {
    const FieldInput* input = input_of(number, property);
    return input != nullptr && input->may_change();
  });
}

bool Physics::has_latent_heat() const {
  return std::ranges::any_of(material_numbers(),
                             [&](MaterialNumber number) { return latent_heat_of(number).value > 0; });
}

bool Physics::is_linear() const {
  const auto has_linear_parts = [](const Wall* wall) {
    return std::ranges::all_of(wall->parts, &WallPart::is_linear);
  };
  return !has_latent_heat() && std::ranges::none_of(inputs(), &FieldInput::may_change) &&
         std::ranges::all_of(boundaries(), has_linear_parts);
}

std::optional<double> Physics::constant(Property property) const {
  return materials.empty() ? defaults.find(property)->constant() : std::nullopt;
}

bool Physics::lacks(Property property) const {
  const auto gives_some = [&](const Material& material) {
    const FieldInput* own = material.properties.find(property);
    return (own != nullptr && own->constant() != 0) || (property == Property::source && material.power);
  };
  return defaults.find(property)->constant() == 0 && std::ranges::none_of(materials, gives_some);
}

bool Physics::differs_along(Property property, int axis) const {
  return defaults.find(property)->differs_along(axis) ||
         std::ranges::any_of(materials, [&](const Material& material) {
           const FieldInput* own = material.properties.find(property);
           return material.shape_differs_along(axis) || (own != nullptr && own->differs_along(axis));
         });
}

bool Physics::is_anisotropic() const {
  return defaults.conductivity.size() > 1 || std::ranges::any_of(materials, [](const Material& material) {
           return material.properties.conductivity.size() > 1;
         });
}

const Contact* Physics::find_contact(MaterialNumber first, MaterialNumber second) const {
  const std::array between{std::min(first, second), std::max(first, second)};
  const auto contact = std::ranges::find(contacts, between, &Contact::between);
  return contact == contacts.end() ? nullptr : &*contact;
}

double Physics::contact_resistance(MaterialNumber first, MaterialNumber second) const {
  const Contact* contact = find_contact(first, second);
  return contact != nullptr ? contact->resistance : 0;
}

bool Physics::has_only_diffusivity() const {
  const auto is_constant = [](const FieldInput& input) { return input.constant().has_value(); };
  return std::ranges::all_of(defaults.conductivity, is_constant) && constant(Property::heat_capacity) > 0 &&
         lacks(Property::source) && lacks(Property::decay);
}

bool Physics::is_uniform() const {
  return materials.empty() &&
         std::ranges::all_of(inputs(), [](const FieldInput* input) { return input->constant().has_value(); });
}

std::vector<const Wall*> Physics::open_surfaces() const {
  std::vector<const Wall*> open;
  for (const Material& material : materials) {
    if (material.surface && !material.surface->is_insulated()) open.push_back(&*material.surface);
  }
  return open;
}

std::vector<const Wall*> Physics::boundaries() const {
  std::vector<const Wall*> all(walls.size());
  std::ranges::transform(walls, all.begin(), [](const Wall& wall) { return &wall; });
  std::ranges::copy(open_surfaces(), std::back_inserter(all));
  return all;
}

std::vector<const FieldInput*> Physics::inputs() const {
  std::vector<const FieldInput*> all = defaults.inputs();
  for (const FieldInput& component : velocity) all.push_back(&component);
  if (stream_function) all.push_back(&*stream_function);
  for (const Material& material : materials) {
    if (const LabelledCells* cells = material.labelled_cells()) all.push_back(&cells->image);
    std::ranges::copy(material.properties.inputs(), std::back_inserter(all));
  }
  return all;
}

}  // namespace halocline
