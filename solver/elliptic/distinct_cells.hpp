#pragma once

#include "solver/elliptic/elliptic_operator.hpp"
#include "solver/elliptic/grid_level.hpp"

namespace halocline::elliptic {

/// Lists the terms that a level's stored cells have, and writes each cell's place in that list to `entries`.
/// Most cells that are alike share a place. The order of the list differs from run to run.
HostArray<CellTerms> list_distinct_cells(const GridLevel& level, const TermsOfCells& source,
                                         const HostArray<std::uint32_t>& entries);

}  // namespace halocline::elliptic
