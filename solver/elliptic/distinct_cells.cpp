#include "solver/elliptic/distinct_cells.hpp"

#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "core/parallel.hpp"
#include "core/tiling.hpp"
#include "solver/elliptic/word_hash.hpp"

namespace halocline::elliptic {
namespace {

constexpr std::uint32_t no_entry = std::numeric_limits<std::uint32_t>::max();

using Words = std::array<std::uint64_t, sizeof(CellTerms) / sizeof(std::uint64_t)>;

struct SameTerms {
  bool operator()(const CellTerms& first, const CellTerms& second) const {
    return are_same_words(std::bit_cast<Words>(first), std::bit_cast<Words>(second));
  }
};

struct TermsHash {
  std::size_t operator()(const CellTerms& terms) const { return hash_of_words(std::bit_cast<Words>(terms)); }
};

/// Numbers the distinct terms among some cells.
class DistinctTerms {
 public:
  explicit DistinctTerms(Index cells)
      : buckets_(std::bit_ceil(static_cast<std::size_t>(2 * cells)), no_entry) {}

  std::uint32_t number_of(const CellTerms& terms) {
    if (!list_.empty() && SameTerms()(terms, list_[latest_])) return latest_;
    std::size_t bucket = TermsHash()(terms) & (buckets_.size() - 1);
    while (buckets_[bucket] != no_entry && !SameTerms()(terms, list_[buckets_[bucket]]))
      bucket = (bucket + 1) & (buckets_.size() - 1);
    if (buckets_[bucket] == no_entry) {
      buckets_[bucket] = static_cast<std::uint32_t>(list_.size());
      list_.push_back(terms);
    }
    return latest_ = buckets_[bucket];
  }

  std::vector<CellTerms> take_list() { return std::move(list_); }

 private:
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

std::vector<std::uint32_t> evaluate_piece(const TermsOfCells& source, const Box& piece,
                                          TableBuilder& builder) {
  thread_local std::vector<CellTerms> terms;
  terms.assign(piece.volume(), {});
  source.fill(piece, terms);
  DistinctTerms distinct(piece.volume());
  std::vector<std::uint32_t> numbers(terms.size());
  std::ranges::transform(terms, numbers.begin(),
                         [&](const CellTerms& own) { return distinct.number_of(own); });
  const std::vector<std::uint32_t> entries = builder.add(distinct.take_list());
  for (std::uint32_t& number : numbers) number = entries[number];
  return numbers;
}

/// The entry of each kind of cell that some thread has evaluated.
class KnownKinds {
 public:
  KnownKinds() : entries_(std::numeric_limits<std::uint16_t>::max() + 1) {
    std::ranges::fill(entries_, no_entry);
  }

  /// If some kind is new, `evaluate()` gives the entries.
  template <class Evaluate>
  std::vector<std::uint32_t> entries_of(const std::vector<std::uint16_t>& kinds, const Evaluate& evaluate) {
    std::vector<std::uint32_t> entries(kinds.size());
    std::ranges::transform(kinds, entries.begin(), [&](std::uint16_t kind) { return entries_[kind].load(); });
    if (std::ranges::count(entries, no_entry) == 0) return entries;
    entries = evaluate();
    for (std::size_t cell = 0; cell < kinds.size(); ++cell) {
      if (entries_[kinds[cell]] == no_entry) entries_[kinds[cell]] = entries[cell];
    }
    return entries;
  }

 private:
  std::vector<std::atomic<std::uint32_t>> entries_;
};

}  // namespace

HostArray<CellTerms> list_distinct_cells(const GridLevel& level, const TermsOfCells& source,
                                         const HostArray<std::uint32_t>& entries) {
  TableBuilder builder;
  const auto store = [&](const Box& piece, const std::vector<std::uint32_t>& own) {
    for (Index row = 0; row < piece.rows(); ++row) {
      std::copy_n(&own[row * piece.extent(0)], piece.extent(0),
                  &entries[level.layout.offset(level.shape.coordinates_of(piece.row_start(row)))]);
    }
  };
  const Box of_kinds = level.shape.stored().intersection(source.box_of_kinds);
  for (const Box& part : subtract(level.shape.stored(), of_kinds)) {
    const auto add_piece = [&](const Box& piece) { store(piece, evaluate_piece(source, piece, builder)); };
    for_each_in_parallel(pieces_of(part), add_piece, spacing_of_pieces);
  }
  if (!of_kinds.empty()) {
    KnownKinds known;
    for_each_in_parallel(pieces_of(of_kinds), [&](const Box& piece) {
      store(piece,
            known.entries_of(source.kinds(piece), [&] { return evaluate_piece(source, piece, builder); }));
    });
  }
  return builder.finish();
}

}  // namespace halocline::elliptic
