#include "solver/distributed_field.hpp"

#include "io/snapshot_writer.hpp"
#include "kernels/cpu/host_loops.hpp"

namespace halocline {
namespace {

/// Calls `update(error, value)` for each cell of two packed slabs.
template <class Update>
void update_errors(const FieldView& errors, const FieldView& values, const Update& update) {
  with_real_type(values.precision, [&]<class Real>(Real) {
    cpu::for_each_row(errors.box, [&](const Index3& start) {
      auto* error = errors.at<double>(start);
      const Real* value = values.at<Real>(start);
      for (Index x = 0; x < errors.box.extent(0); ++x)
        error[x] = update(error[x], static_cast<double>(value[x]));
    });
  });
}

}  // namespace

DistributedField::DistributedField(Backend& backend, const Communicator& communicator, const Grid& grid,
                                   const Stepper& stepper)
    : backend_(backend),
      communicator_(communicator),
      grid_(grid),
      stepper_(stepper),
      transfer_(backend, stepper.owned(), stepper.field().precision) {}

void DistributedField::fill(const SlabTransfer::Visitor& produce) {
  communicator_.together([&] { transfer_.upload(stepper_.field(), produce); });
}

Survey DistributedField::survey(const FieldView& field) {
  return communicator_.merge(backend_.survey(field, stepper_.owned(), grid_.cells));
}

double DistributedField::total(const FieldView& field) {
  const Survey extremes = survey(field);
  if (!extremes.finite()) return std::nan("");
  return communicator_.merge(backend_.sum(field, stepper_.owned(), extremes.magnitude())).mean(1);
}

HostField DistributedField::download(const Box& box) {
  HostField values(box);
  transfer_.download(stepper_.field(), box, [&](const FieldView& slab) {
    cpu::copy({slab, values.view(), slab.box});
  });
  return values;
}

double DistributedField::mean(const Survey& survey) {
  return communicator_.merge(backend_.sum(stepper_.field(), stepper_.owned(), survey.magnitude()))
      .mean(grid_.cell_count());
}

ErrorNorms DistributedField::errors_against(const Expression& exact, double time) {
  // Two passes, since a fixed-point sum needs a bound on its terms.
  Survey extremes;
  visit_errors(exact, time, [&](const FieldView& errors) {
    extremes.merge(cpu::survey(errors, errors.box, grid_.cells));
  });
  extremes = communicator_.merge(extremes);
  if (!extremes.finite()) return {.l2 = std::nan(""), .max = std::nan("")};
  const double largest = extremes.magnitude();
  if (largest == 0) return {};

  FixedPointSum squares(1);
  visit_errors(exact, time, [&](const FieldView& errors) {
    update_errors(errors, errors,
                  [&](double error, double) { return (error / largest) * (error / largest); });
    squares.merge(cpu::sum(errors, errors.box, 1));
  });
  return {.l2 = largest * std::sqrt(communicator_.merge(squares).mean(grid_.cell_count())), .max = largest};
}

void DistributedField::write(const std::filesystem::path& path, const SnapshotHeader& header) {
  write_snapshot(communicator_, path, header, grid_, stepper_.field(), transfer_);
}

void DistributedField::visit_errors(const Expression& exact, double time,
                                    const SlabTransfer::Visitor& visit) {
  std::vector<double> storage(transfer_.slabs().front().volume());
  transfer_.download(stepper_.field(), [&](const FieldView& slab) {
    const FieldView errors = FieldView::packed(storage.data(), slab.box, Precision::float64);
    cpu::sample(exact, grid_, time, errors);
    update_errors(errors, slab, [](double expected, double value) { return value - expected; });
    visit(errors);
  });
}

}  // namespace halocline
