#include "solver/elliptic/cell_table.hpp"

#include <bit>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "core/tiling.hpp"
#include "solver/elliptic/multigrid.hpp"
#include "solver/elliptic/word_hash.hpp"

namespace halocline::elliptic {
namespace {

using Words = std::array<std::uint64_t, sizeof(CellTerms) / sizeof(std::uint64_t)>;

struct SameTerms {
  bool operator()(const CellTerms& first, const CellTerms& second) const {
    const auto one = std::bit_cast<Words>(first);
    const auto other = std::bit_cast<Words>(second);
    // This vectorises, where == would call memcmp.
    return std::inner_product(one.begin(), one.end(), other.begin(), std::uint64_t{0}, std::bit_or(),
                              std::bit_xor()) == 0;
  }
};

struct TermsHash {
  std::size_t operator()(const CellTerms& terms) const { return hash_of_words(std::bit_cast<Words>(terms)); }
};

/// Numbers the distinct terms among some cells.
class DistinctTerms {
 public:
  explicit DistinctTerms(Index cells)
      : buckets_(std::bit_ceil(static_cast<std::size_t>(2 * cells)), unused) {}

  std::uint32_t number_of(const CellTerms& terms) {
    if (!list_.empty() && SameTerms()(terms, list_[latest_])) return latest_;
    std::size_t bucket = TermsHash()(terms) & (buckets_.size() - 1);
    while (buckets_[bucket] != unused && !SameTerms()(terms, list_[buckets_[bucket]]))
      bucket = (bucket + 1) & (buckets_.size() - 1);
    if (buckets_[bucket] == unused) {
      buckets_[bucket] = static_cast<std::uint32_t>(list_.size());
      list_.push_back(terms);
    }
    return latest_ = buckets_[bucket];
  }

  std::vector<CellTerms> take_list() { return std::move(list_); }

 private:
  static constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();

  std::vector<std::uint32_t> buckets_;
  std::vector<CellTerms> list_;
  std::uint32_t latest_ = 0;
};

/// Collects the table from the lists that threads make of their pieces.
class TableBuilder {
 public:
  /// Returns the entry of each of the terms. Only a short list is compared with the earlier ones, since the
  /// other threads must wait for that.
  std::vector<std::uint32_t> add(std::vector<CellTerms> list) {
    constexpr std::size_t least_long_list = 512;
    std::vector<std::uint32_t> entries(list.size());
    const std::scoped_lock lock(adding_);
    if (count_ + std::ssize(list) > std::numeric_limits<int>::max())
      throw Error("a block has too many distinct cells; use more ranks");
    Part& part = parts_.emplace_back(Part{count_, {}});
    if (list.size() >= least_long_list) {
      std::iota(entries.begin(), entries.end(), count_);
      part.terms = std::move(list);
    } else {
      std::ranges::transform(list, entries.begin(), [&](const CellTerms& terms) {
        const auto [known, is_new] = shared_.try_emplace(terms, count_ + part.terms.size());
        if (is_new) part.terms.push_back(terms);
        return known->second;
      });
    }
    count_ += std::ssize(part.terms);
    return entries;
  }

  HostArray<CellTerms> finish() {
    HostArray<CellTerms> table(count_);
    for_each_in_parallel(parts_, [&](const Part& part) {
      std::ranges::copy(std::exchange(parts_[&part - parts_.data()].terms, {}),
                        table.data() + part.first_entry);
    });
    return table;
  }

 private:
  struct Part {
    Index first_entry;
    std::vector<CellTerms> terms;
  };

  std::mutex adding_;
  std::unordered_map<CellTerms, std::uint32_t, TermsHash, SameTerms> shared_;
  std::vector<Part> parts_;
  Index count_ = 0;
};

}  // namespace

CellTable::CellTable(const Communicator& communicator, const GridLevel& level, const CellTermsSource& source)
    : layout_(level.layout) {
  communicator.together([&] {
    entries_ = HostArray<std::uint32_t>(level.layout.size());
    fill(level.shape, source);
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

void CellTable::fill(const LevelShape& shape, const CellTermsSource& source) {
  const Box& stored = shape.stored();
  const Index3 usual = stored.extent(2) > 1 ? Index3{32, 16, 16} : Index3{128, 64, 1};
  TableBuilder builder;
  const auto add_piece = [&](const Box& piece) {
    thread_local std::vector<CellTerms> terms;
    terms.assign(piece.volume(), {});
    source(piece, terms);
    DistinctTerms distinct(piece.volume());
    std::vector<std::uint32_t> numbers(terms.size());
    std::ranges::transform(terms, numbers.begin(),
                           [&](const CellTerms& own) { return distinct.number_of(own); });
    const std::vector<std::uint32_t> entries = builder.add(distinct.take_list());
    for (Index row = 0; row < piece.rows(); ++row) {
      std::ranges::transform(std::span(numbers).subspan(row * piece.extent(0), piece.extent(0)),
                             &entries_[layout_.offset(shape.coordinates_of(piece.row_start(row)))],
                             [&](std::uint32_t number) { return entries[number]; });
    }
  };
  for_each_in_parallel(cut_into_tiles(stored, stretched_tile(stored, usual)), add_piece, spacing_of_pieces);
  table_ = builder.finish();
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
