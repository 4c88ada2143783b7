#include "physics/materials/material_shapes.hpp"

#include "core/images.hpp"

namespace halocline {
namespace {

std::unique_ptr<Shape> shape_of(const Case& setup, const Material& material) {
  const std::string key = material.key() + ".where";
  if (const Expression* condition = material.condition()) return Shape::of_condition(setup, key, *condition);
  if (const LabelledCells* cells = material.labelled_cells()) return Shape::of_labels(setup, *cells);
  return Shape::of_surface(setup, key, std::get<SurfaceFile>(material.where));
}

/// Gives a material those places that are inside its shape and still unclaimed. Returns how many they are.
Index claim(std::vector<MaterialNumber>& numbers, const InsideFlags& inside, MaterialNumber number,
            MaterialNumber unclaimed) {
  MaterialNumber* const places = numbers.data();
  const std::uint8_t* const flags = inside.data();
  Index claimed = 0;
  for (std::size_t i = 0, count = numbers.size(); i < count; ++i) {
    const auto takes =
        static_cast<std::uint8_t>(flags[i] & static_cast<std::uint8_t>(places[i] == unclaimed));
    places[i] = takes != 0 ? number : places[i];
    claimed += takes;
  }
  return claimed;
}

/// The materials, and the rest, on whose cells a field has an effect.
MaterialSet users_of(const Case& setup, const FieldInput& input) {
  const Physics& physics = setup.physics;
  const auto is_among = [&](const Properties& some) { return std::ranges::count(some.inputs(), &input) > 0; };
  const bool is_property =
      is_among(physics.defaults) || std::ranges::any_of(physics.materials, is_among, &Material::properties);
  MaterialSet users;
  for (const MaterialNumber number : physics.material_numbers()) {
    const auto comes_from_it = [&](Property one) { return physics.input_of(number, one) == &input; };
    users[number] =
        is_property ? std::ranges::any_of(all_properties, comes_from_it) : !physics.is_void(number);
  }
  return users;
}

}  // namespace

MaterialShapes::MaterialShapes(const Case& setup) : setup_(setup) {
  for (const Material& material : setup.physics.materials) shapes_.push_back(shape_of(setup, material));
}

MaterialMap MaterialShapes::map(const Box& box) const {
  if (shapes_.empty() || box.empty()) return {box, setup_.physics.unclaimed()};
  if (box.intersection(setup_.grid.box()) == box) return map_within_grid(box);
  std::vector<MaterialNumber> numbers(box.volume());
  MaterialSet present;
  for (const auto& [part, original] : images_of(setup_.grid, box)) {
    const MaterialMap of_part = map_within_grid(original);
    present |= of_part.present();
    for (Index row = 0; row < part.rows(); ++row)
      std::copy_n(&of_part[original.row_start(row)], part.extent(0),
                  &numbers[box.offset_of(part.row_start(row))]);
  }
  return {box, std::move(numbers), present};
}

MaterialMap MaterialShapes::map_within_grid(const Box& box) const {
  const MaterialNumber unclaimed = setup_.physics.unclaimed();
  std::vector numbers(box.volume(), unclaimed);
  MaterialSet present;
  Index left = box.volume();
  for (MaterialNumber number = 0; number < unclaimed && left > 0; ++number) {
    const std::optional<bool> covers = shapes_[number]->covers(box);
    if (covers == false) continue;
    const InsideFlags inside = covers ? InsideFlags(box.volume(), 1) : shapes_[number]->contains(box);
    const Index claimed = claim(numbers, inside, number, unclaimed);
    present[number] = claimed > 0;
    left -= claimed;
  }
  present[unclaimed] = left > 0;
  return {box, std::move(numbers), present};
}

std::vector<MaterialNumber> MaterialShapes::at(std::span<const Position> positions) const {
  const MaterialNumber unclaimed = setup_.physics.unclaimed();
  std::vector numbers(positions.size(), unclaimed);
  Index left = std::ssize(positions);
  for (MaterialNumber number = 0; number < unclaimed && left > 0; ++number)
    left -= claim(numbers, shapes_[number]->contains(positions), number, unclaimed);
  return numbers;
}

CellMask MaterialShapes::cells_that_ignore(const FieldInput& input) const {
  const auto has_it_as_labels = [&](const Material& material) {
    return material.labelled_cells() != nullptr && &material.labelled_cells()->image == &input;
  };
  if (shapes_.empty() || std::ranges::any_of(setup_.physics.materials, has_it_as_labels)) return {};
  return [this, users = users_of(setup_, input)](const Box& box) -> CellTest {
    return [users, materials = map(box)](const Index3& cell) { return !users[materials[cell]]; };
  };
}

double MaterialShapes::precision() const {
  double greatest = 0;
  for (const auto& shape : shapes_) greatest = std::max(greatest, shape->precision());
  return greatest;
}

std::vector<std::uint64_t> MaterialShapes::checksums() const {
  std::vector<std::uint64_t> all;
  for (const auto& shape : shapes_) {
    if (const std::optional<std::uint64_t> checksum = shape->checksum()) all.push_back(*checksum);
  }
  return all;
}

}  // namespace halocline
