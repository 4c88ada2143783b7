#include "solver/equations/implicit/anderson_mixing.hpp"

#include <fmt/format.h>

#include "core/small_system.hpp"

namespace halocline {

AndersonMixing::AndersonMixing(EquationSystem& system, FieldAlgebra& algebra)
    : system_(system), algebra_(algebra), first_(system, "first"), second_(system, "second") {
  Value sum;
  for (int field = 0; field < system.equations().count(); ++field)
    sum = fma(StageInputs::other(field) * load(first_[field]),
              StageInputs::other(field) * load(second_[field]), sum);
  multiply_ = system.store().prepare({formula::Output::stored(sum, system.equations().scratch())});
  for (std::size_t number = 0; number <= depth; ++number) {
    const std::string name = fmt::format(" {}", number);
    spare_.push_back({keep_field_arrays(system, "mixed correction" + name),
                      keep_field_arrays(system, "mixed target" + name)});
  }
}

void AndersonMixing::restart(std::vector<double> weights) {
  weights_ = std::move(weights);
  std::ranges::move(changes_, std::back_inserter(spare_));
  if (latest_) spare_.push_back(std::move(*latest_));
  changes_.clear();
  latest_.reset();
  least_response_ = 1;
}

/// Changes that are nearly parallel give no shares, and the oldest is then dropped.
void AndersonMixing::step(const FieldArrays& x, const FieldArrays& f) {
  algebra_.add(x, {x}, {f});
  if (latest_) add_change(x, f);
  const auto drop_oldest = [&] {
    spare_.push_back(std::move(changes_.front()));
    changes_.pop_front();
  };
  if (spare_.empty()) drop_oldest();
  latest_ = std::move(spare_.back());
  spare_.pop_back();
  algebra_.add(latest_->correction, {f}, {f, 0});
  algebra_.add(latest_->target, {x}, {x, 0});
  while (!shares()) drop_oldest();
  const std::array<double, depth> found = shares().value();
  for (std::size_t change = 0; change < changes_.size(); ++change)
    algebra_.add(x, {x}, {changes_[change].target, -found.at(change)});
}

double AndersonMixing::product(const FieldArrays& first, const FieldArrays& second) {
  first_.lend(first);
  second_.lend(second);
  system_.stepper().run(*multiply_, {.others = weights_});
  return system_.subdomain().total(system_.store().view(system_.equations().scratch()));
}

/// `x` holds x + f. The change of x itself is that of x + f less that of f.
void AndersonMixing::add_change(const FieldArrays& x, const FieldArrays& f) {
  Record& change = changes_.emplace_back(std::move(latest_).value());
  latest_.reset();
  algebra_.add(change.correction, {f}, {change.correction, -1});
  algebra_.add(change.target, {x}, {change.target, -1});
  change.products.clear();
  for (Record& other : changes_) {
    other.products.push_back(product(other.correction, change.correction));
    other.product_with_latest += other.products.back();
  }
  change.product_with_latest = product(change.correction, f);
  const double of_f = change.products.back();
  const double of_x =
      product(change.target, change.target) - 2 * product(change.target, change.correction) + of_f;
  if (of_x > 0) least_response_ = std::min(least_response_, std::sqrt(of_f / of_x));
}

std::optional<std::array<double, AndersonMixing::depth>> AndersonMixing::shares() const {
  constexpr double least_pivot = 1e-10;
  SmallMatrix<depth> matrix{};
  std::array<double, depth> values{};
  const auto norm = [&](std::size_t change) { return std::sqrt(changes_[change].products.front()); };
  for (std::size_t row = 0; row < depth; ++row) matrix.at(row).at(row) = 1;
  for (std::size_t row = 0; row < changes_.size(); ++row) {
    values.at(row) = changes_[row].product_with_latest / norm(row);
    for (std::size_t column = row; column < changes_.size(); ++column)
      matrix.at(row).at(column) = matrix.at(column).at(row) =
          changes_[row].products[column - row] / (norm(row) * norm(column));
  }
  std::optional<std::array<double, depth>> found = solve_small_system(matrix, values, least_pivot);
  for (std::size_t row = 0; found && row < changes_.size(); ++row) found->at(row) /= norm(row);
  return found;
}

}  // namespace halocline
