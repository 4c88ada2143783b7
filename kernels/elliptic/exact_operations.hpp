// The operations of conjugate gradients on the finest level, which take its equations in double precision.
#pragma once

#include "kernels/cells/tally.hpp"
#include "kernels/elliptic/level_forms.hpp"
#include "kernels/fields/field_view.hpp"
#include "kernels/fields/void_value.hpp"

namespace halocline::elliptic {

/// A cell's equation is its stencil times its weight.
struct ExactSeparable {
  std::array<AxisTerms<double>, 2> axes;
  const PlaneTerms<double>* planes;
  double sink;
  double capacity;

  HALOCLINE_HOST_DEVICE double weight(const Site& site) const {
    return axes[0].volume[site.cell[0]] * (axes[1].volume[site.cell[1]] * planes[site.cell[2]].volume);
  }

  HALOCLINE_HOST_DEVICE ExactStencil stencil(const Site& site) const {
    const int x = site.cell[0];
    const int y = site.cell[1];
    const PlaneTerms<double> plane = planes[site.cell[2]];
    return {{axes[0].lower[x], axes[1].lower[y], plane.lower},
            {axes[0].upper[x], axes[1].upper[y], plane.upper},
            axes[0].sink[x] + (axes[1].sink[y] + plane.sink + sink),
            capacity};
  }
};

struct ExactTabled {
  const std::uint32_t* entries;
  const ExactStencil* table;

  HALOCLINE_HOST_DEVICE static double weight(const Site& /*site*/) { return 1; }
  HALOCLINE_HOST_DEVICE ExactStencil stencil(const Site& site) const { return table[entries[site.offset]]; }
};

/// Takes the left-hand side from a load. Without the fluxes between cells, the result has the same sum over
/// each region, but none of their round-off.
template <class Exact>
struct Subtraction {
  Cells cells;
  Exact form;
  double shift;
  bool with_fluxes;
  const double* solution;
  double* residual;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const ExactStencil stencil = form.stencil(site);
    const double outflow = with_fluxes ? stencil.outflow(CellValues<double>::around(solution, site), shift)
                                       : stencil.sink_at(shift) * solution[site.offset];
    residual[site.offset] = std::fma(-form.weight(site), outflow, residual[site.offset]);
  }
};

/// The preconditioner's load for a residual. The scale brings it into the range of single precision.
HALOCLINE_HOST_DEVICE float narrowed(double residual, double scale, double weight) {
  return static_cast<float>(residual * scale) * inverse_or_zero(static_cast<float>(weight));
}

template <class Exact>
struct Narrowing {
  Cells cells;
  Exact form;
  double scale;
  const double* residual;
  float* load;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    load[site.offset] = narrowed(residual[site.offset], scale, form.weight(site));
  }
};

/// Moves the solution along a direction, and updates the residual and the preconditioner's load.
template <class Exact>
struct Descent {
  Cells cells;
  Exact form;
  double shift;
  double length;
  double scale;
  const float* direction;
  double* solution;
  double* residual;
  float* load;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const auto along = CellValues<double>::around(direction, site);
    const double weight = form.weight(site);
    const double value = std::fma(length, along.centre, solution[site.offset]);
    const double left =
        std::fma(-length * weight, form.stencil(site).outflow(along, shift), residual[site.offset]);
    solution[site.offset] = value;
    residual[site.offset] = left;
    load[site.offset] = narrowed(left, scale, weight);
  }
};

/// Makes the next direction from a correction and the last direction.
struct Redirection {
  Cells cells;
  float kept_share;
  const float* correction;
  float* direction;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const float own = correction[site.offset];
    direction[site.offset] = kept_share == 0 ? own : std::fma(kept_share, direction[site.offset], own);
  }
};

enum class Weight { one, capacity, inverse_capacity };

/// A field of any precision, times a factor and a weight for each cell.
struct Term {
  FieldView field{};  ///< If it does not exist, it counts as 1.
  double factor = 1;
  Weight weight = Weight::one;
  bool in_magnitude = false;
};

/// Sets a field to a sum of terms, of which it may be one.
template <class Exact>
struct Summation {
  static constexpr int most_terms = 4;

  Cells cells;
  Exact form;
  Index3 origin;  ///< The global index of the first stored cell.
  FieldView target;
  std::array<Term, most_terms> terms;
  int count;
  bool keeps_voids;  ///< Whether a void in any term makes the sum a void. Otherwise that term counts as zero.

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const Index3 cell{origin[0] + site.cell[0], origin[1] + site.cell[1], origin[2] + site.cell[2]};
    double sum = 0;
    bool has_void = false;
    for (int number = 0; number < most_terms && number < count; ++number) {
      const Term& term = terms[number];
      const double value = value_of(term.field, cell);
      has_void = has_void || is_void(value);
      sum += is_void(value)
                 ? 0
                 : term.factor * weight_of(term, site) * (term.in_magnitude ? std::abs(value) : value);
    }
    if (has_void && keeps_voids) sum = void_value<double>;
    if (target.precision == Precision::float64) {
      *target.at<double>(cell) = sum;
    } else {
      *target.at<float>(cell) = static_cast<float>(sum);
    }
  }

  HALOCLINE_HOST_DEVICE double weight_of(const Term& term, const Site& site) const {
    if (term.weight == Weight::one) return 1;
    const double capacity = form.weight(site) * form.stencil(site).capacity;
    return term.weight == Weight::inverse_capacity && capacity > 0 ? 1 / capacity : capacity;
  }

  HALOCLINE_HOST_DEVICE static double value_of(const FieldView& field, const Index3& cell) {
    if (!field.exists()) return 1;
    return field.precision == Precision::float64 ? *field.at<double>(cell) : *field.at<float>(cell);
  }
};

template <class Value>
struct Clearing {
  Cells cells;
  Value* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const { target[site.offset] = 0; }
};

/// Adds to some cells, of which none is listed twice.
struct SparseAddition {
  struct Entry {
    Index offset;
    double value;
  };

  Cells cells;
  const Entry* entries;
  double* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    target[entries[site.offset].offset] += entries[site.offset].value;
  }
};

// The rest are measurements, each of which gives a Sample for a cell.

/// The load times the correction, the load's square, and the correction.
template <class Exact>
struct Alignment {
  Cells cells;
  Exact form;
  const float* load;
  const float* correction;

  HALOCLINE_HOST_DEVICE Sample operator()(const Site& site) const {
    const double own = load[site.offset] * form.weight(site);
    return {own * correction[site.offset], own * own, correction[site.offset]};
  }
};

template <class Exact>
struct Energy {
  Cells cells;
  Exact form;
  double shift;
  const float* direction;

  HALOCLINE_HOST_DEVICE Sample operator()(const Site& site) const {
    return {form.weight(site) *
            form.stencil(site).energy(CellValues<double>::around(direction, site), shift)};
  }
};

struct Magnitudes {
  Cells cells;
  const double* field;

  HALOCLINE_HOST_DEVICE Sample operator()(const Site& site) const { return {.watched = field[site.offset]}; }
};

}  // namespace halocline::elliptic
