#pragma once

#include <deque>

#include "kernels/formula/formula_kernels.hpp"
#include "physics/equations/equation_set.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

using Kernel = std::unique_ptr<formula::Kernel>;

/// The arrays of an EquationSet on a rank's device, and the running of programs on them. An array gets its
/// memory and its values when the first program that uses it is prepared.
class ArrayStore {
 public:
  /// The host gives values to the cells of `filled`. The media are those of the fields' stand-ins. All must
  /// outlive it.
  ArrayStore(Subdomain& subdomain, EquationSet& equations, const std::deque<Medium>& media, const Box& stored,
             const Box& filled);

  /// The memory of all that a set has listed so far, but for the lent arrays and the lists.
  static double bytes(const EquationSet& equations, const Box& stored);

  const Box& stored() const { return stored_; }
  const SurfaceFaces& surface_faces(int field) const { return surface_faces_[field]; }

  // These are collective.
  Kernel prepare(const formula::Program& program);
  Kernel prepare(const std::vector<formula::Output>& outputs) { return prepare(formula::Program(outputs)); }
  Kernel prepare_fused(const formula::Program& program, int depth);

  /// Collective. Gives an array its memory before any program needs it.
  FieldView keep(const Array& array);

  /// Gives a lent array its memory, for all later calls.
  void lend(const Array& array, const FieldView& memory);

  // These are for an array that a prepared program uses.
  FieldView view(const Array& array) const { return view(array, stored_); }

  /// `cells` may be empty, and has one layer along an axis on which the array does not vary.
  HostField download(const Array& array, const Box& cells) const;
  HostField download_list(const Array& list, Index count) const;

  /// Returns this rank's maxima.
  std::vector<double> run(formula::Kernel& kernel, std::span<const Box> regions,
                          std::span<const StageInputs> stages) const;
  void run_on_list(formula::Kernel& kernel, const Box& places, const StageInputs& inputs) const;

 private:
  /// Along an axis on which the array does not vary, it covers only the first of `layer`.
  FieldView view(const Array& array, const Box& layer) const;
  void provide(const formula::Program& program);
  void provide(const Array& array);
  void fill(const Array& array, const ArrayCatalogue::OfCells& source);
  void allocate(const Array& array, Index count);
  std::vector<double> numbers_of(const StageInputs& inputs) const;

  Subdomain& subdomain_;
  EquationSet& equations_;
  const std::deque<Medium>& media_;
  Box stored_;
  Box filled_;
  std::vector<SurfaceFaces> surface_faces_;
  std::unique_ptr<formula::FormulaKernels> kernels_;
  std::vector<Memory> memory_;
  std::vector<void*> addresses_;  ///< By Array::number.
};

}  // namespace halocline
