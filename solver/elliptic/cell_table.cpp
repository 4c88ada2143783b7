#include "solver/elliptic/cell_table.hpp"

#include "solver/elliptic/distinct_cells.hpp"
#include "solver/elliptic/multigrid.hpp"

namespace halocline::elliptic {

CellTable::CellTable(const Communicator& communicator, const GridLevel& level, const TermsOfCells& source)
    : layout_(level.layout) {
  communicator.together([&] {
    entries_ = HostArray<std::uint32_t>(level.layout.size());
    table_ = list_distinct_cells(level, source, entries_);
  });
  choose_unit(communicator);
}

HostArray<ExactStencil> CellTable::exact_stencils() const {
  HostArray<ExactStencil> stencils(table_.size());
#pragma omp parallel for schedule(static)
  for (Index entry = 0; entry < table_.size(); ++entry) {
    const CellTerms& terms = table_[entry];
    stencils[entry] = {terms.lower, terms.upper, total_sink(terms), terms.capacity};
  }
  return stencils;
}

bool CellTable::has_closed_cell() const {
  bool is_found = false;
#pragma omp parallel for schedule(static) reduction(|| : is_found)
  for (Index entry = 0; entry < table_.size(); ++entry) {
    const CellTerms& terms = table_[entry];
    const bool has_link = std::ranges::max(terms.lower) > 0 || std::ranges::max(terms.upper) > 0;
    is_found = is_found || (!has_link && total_sink(terms) == 0 && terms.capacity > 0);
  }
  return is_found;
}

void CellTable::choose_unit(const Communicator& communicator) {
  double conductance = 0;
  double capacity = 0;
#pragma omp parallel for schedule(static) reduction(max : conductance, capacity)
  for (Index entry = 0; entry < table_.size(); ++entry) {
    const CellTerms& terms = table_[entry];
    conductance = std::max({conductance, std::ranges::max(terms.lower), std::abs(total_sink(terms))});
    capacity = std::max(capacity, terms.capacity);
  }
  conductance = communicator.max(conductance);
  unit_ = unit_for(conductance > 0 ? conductance : communicator.max(capacity));
  inverse_unit_ = 1 / unit_;
}

}  // namespace halocline::elliptic
