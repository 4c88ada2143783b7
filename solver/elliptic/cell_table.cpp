#include "solver/elliptic/cell_table.hpp"

#include <bit>

#include "core/tiling.hpp"
#include "solver/elliptic/multigrid.hpp"

namespace halocline::elliptic {
namespace {

/// Numbers the distinct terms among some cells.
class DistinctTerms {
 public:
  explicit DistinctTerms(Index cells)
      : buckets_(std::bit_ceil(static_cast<std::size_t>(2 * cells)), unused) {}

  std::uint32_t number_of(const CellTerms& terms) {
    if (!list_.empty() && are_same(terms, list_[latest_])) return latest_;
    std::size_t bucket = hash_of(terms) & (buckets_.size() - 1);
    while (buckets_[bucket] != unused && !are_same(terms, list_[buckets_[bucket]]))
      bucket = (bucket + 1) & (buckets_.size() - 1);
    if (buckets_[bucket] == unused) {
      buckets_[bucket] = static_cast<std::uint32_t>(list_.size());
      list_.push_back(terms);
    }
    return latest_ = buckets_[bucket];
  }

  std::vector<CellTerms> take_list() { return std::move(list_); }

 private:
  using Words = std::array<std::uint64_t, sizeof(CellTerms) / sizeof(std::uint64_t)>;
  static constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();

  static bool are_same(const CellTerms& first, const CellTerms& second) {
    return first.lower == second.lower && first.upper == second.upper && first.boundary == second.boundary &&
           first.sink == second.sink && first.capacity == second.capacity;
  }

  static std::uint64_t hash_of(const CellTerms& terms) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : std::bit_cast<Words>(terms)) hash = std::rotl(hash, 5) + word;
    return split_mix(hash, 0);
  }

  std::vector<std::uint32_t> buckets_;
  std::vector<CellTerms> list_;
  std::uint32_t latest_ = 0;
};

struct TablePiece {
  Box box;
  std::vector<CellTerms> terms{};
  Index first_entry = 0;
};

}  // namespace

CellTable::CellTable(const Communicator& communicator, const GridLevel& level, const CellTermsSource& source)
    : view_(level.view_of<float>(nullptr)) {
  communicator.together([&] {
    entries_ = HostArray<std::uint32_t>(level.layout.size());
    fill(source);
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

void CellTable::fill(const CellTermsSource& source) {
  const Box& stored = view_.box;
  std::vector<TablePiece> pieces;
  const Index3 usual = stored.extent(2) > 1 ? Index3{32, 16, 16} : Index3{128, 64, 1};
  for (const Box& box : cut_into_tiles(stored, stretched_tile(stored, usual))) pieces.push_back({box});
  const auto list_terms = [&](const TablePiece& piece) {
    thread_local std::vector<CellTerms> terms;
    terms.assign(piece.box.volume(), {});
    source(piece.box, terms);
    DistinctTerms distinct(piece.box.volume());
    const CellTerms* next = terms.data();
    piece.box.for_each_cell(
        [&](const Index3& cell) { entries_[first_node(cell)] = distinct.number_of(*next++); });
    pieces[&piece - pieces.data()].terms = distinct.take_list();
  };
  for_each_in_parallel(pieces, list_terms, spacing_of_pieces);
  Index count = 0;
  for (TablePiece& piece : pieces) piece.first_entry = std::exchange(count, count + std::ssize(piece.terms));
  if (count > std::numeric_limits<int>::max())
    throw Error("a block has too many distinct cells; use more ranks");
  table_ = HostArray<CellTerms>(count);
  for_each_in_parallel(pieces, [&](const TablePiece& piece) {
    std::ranges::copy(std::exchange(pieces[&piece - pieces.data()].terms, {}), &table_[piece.first_entry]);
    piece.box.for_each_cell([&](const Index3& cell) {
      entries_[first_node(cell)] += static_cast<std::uint32_t>(piece.first_entry);
    });
  });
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
