#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/expression/data_function.hpp"

namespace halocline {

/// Sums and differences of a few such numbers cannot overflow.
inline constexpr double greatest_in_table = 1e300;

struct TableRow {
  double argument = 0;
  double value = 0;

  friend bool operator==(const TableRow&, const TableRow&) = default;
};

struct TableFault {
  std::size_t row = 0;  ///< From 0.
  std::string problem;
};

/// The first row that keeps these from making a table. The arguments must rise throughout or fall throughout,
/// and none may be given more than twice.
std::optional<TableFault> find_table_fault(std::span<const TableRow> rows);

/// A function that is linear between rows, and level beyond the ends. Two rows with the same argument make a
/// jump, at which it has the value from the side of greater arguments. Every query takes O(log n).
class LinearTable final : public DataFunction {
 public:
  /// A straight line over an interval.
  struct Line {
    double mean = 0;
    double rise = 0;
  };

  /// There must be at least one row, and no fault.
  explicit LinearTable(std::vector<TableRow> rows);

  /// With rising arguments.
  const std::vector<TableRow>& rows() const { return rows_; }

  double operator()(double argument) const override;
  Bounds over(const Bounds& argument) const override;
  std::uint64_t checksum() const override { return checksum_; }
  std::optional<double> first_switch(double from, double to) const override;

  /// The least-squares line, as the argument goes up or down from `from` to `to`. Its rise is limited, so
  /// that it stays within the range of the values that it stands for.
  Line line(double from, double to) const;

 private:
  /// What is known of the function over an interval. Means, unlike differences of a running integral, keep
  /// their precision beside a far greater peak.
  struct Stretch {
    double length = 0;
    Line line{};
    Range range{};
    double steepest = 0;  ///< Infinite if there is a jump.

    /// This one followed by the next.
    Stretch then(const Stretch& next) const;
  };

  std::size_t first_row_above(double argument) const;
  std::size_t first_row_from(double argument) const;
  double value_before(std::size_t row, double argument) const;
  Stretch part_before(std::size_t row, double from, double to) const;
  Stretch scan(std::size_t first, std::size_t last) const;
  Stretch between_rows(std::size_t first, std::size_t last) const;
  Stretch between(double from, double to) const;

  std::vector<TableRow> rows_;
  /// A binary tree. The second half has a leaf for each block of rows, and node n joins 2 n and 2 n + 1.
  std::vector<Stretch> tree_;
  std::uint64_t checksum_ = 0;
};

}  // namespace halocline
