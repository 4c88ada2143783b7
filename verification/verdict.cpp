#include "verification/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <map>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "io/table.hpp"
#include "mpi/gather.hpp"

namespace halocline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckResult, check, variant, size, error, tolerance, rate, unit, yardstick,
                                   yardstick_rate, why_skipped)

namespace {

constexpr double slow_fraction = 0.8;

std::string format_error(double error) {
  return error == non_finite_error ? "not finite" : fmt::format("{:.2g}", error);
}

/// The ranks on one card.
using Card = std::vector<int>;

/// Groups the cards that are of the same model, and are shared by as many ranks.
std::vector<std::vector<Card>> comparable_cards(const Placement& placement) {
  std::map<std::pair<std::string, std::size_t>, std::vector<Card>> groups;
  for (int rank = 0; rank < std::ssize(placement.ranks); ++rank) {
    const Card card = placement.ranks_sharing_memory_with(rank);
    const RankPlace& place = placement.ranks[rank];
    if (card.front() == rank)
      groups[{placement.on_gpu() ? place.gpu.name : place.processor, card.size()}].push_back(card);
  }
  std::vector<std::vector<Card>> comparable;
  comparable.reserve(groups.size());
  for (auto& group : groups) comparable.push_back(std::move(group.second));
  return comparable;
}

std::vector<std::string> table_row(const CheckResults& of_ranks) {
  const CheckResult& first = of_ranks.front();
  std::vector<double> rates;
  std::vector<double> ratios;
  double error = 0;
  double tolerance = 0;
  for (const CheckResult& result : of_ranks) {
    if (result.skipped()) continue;
    rates.push_back(result.rate);
    if (!result.yardstick.empty()) ratios.push_back(result.rate / result.yardstick_rate);
    error = std::max(error, result.error);
    tolerance = result.tolerance;
  }
  if (rates.empty())
    return {first.check, first.variant, first.size, "", "", "", "", "", "skipped: " + first.why_skipped};
  const Index failed = std::ranges::count_if(of_ranks, &CheckResult::failed);
  const Index skipped = std::ssize(of_ranks) - std::ssize(rates);
  std::string outcome = failed > 0 ? "FAILED on " + count_of(failed, "rank") : "ok";
  if (skipped > 0) outcome += ", skipped on " + count_of(skipped, "rank");
  const double rate = median(rates);
  const CheckResult& ran = *std::ranges::find_if_not(of_ranks, &CheckResult::skipped);
  return {first.check,
          first.variant,
          first.size,
          format_error(error),
          format_error(tolerance),
          fmt::format("{:.{}f}", rate, rate < 100 ? 2 : 0),
          first.unit,
          ratios.empty() ? "" : fmt::format("{:.2f} x {:<5}", median(ratios), ran.yardstick),
          outcome};
}

}  // namespace

std::string describe_rank(const Placement& placement, int rank) {
  const RankPlace& place = placement.ranks[rank];
  return fmt::format("rank {} on {}, {}", rank, place.host,
                     placement.on_gpu()
                         ? fmt::format("GPU {} ({}, {})", place.device, place.gpu.name, place.gpu.uuid)
                         : fmt::format("CPU ({})", place.processor));
}

Verdict Verdict::gather(const Communicator& world, const Placement& placement, const CheckResults& own) {
  return {placement, gather_values(world, own)};
}

std::vector<std::string> Verdict::failures() const {
  std::vector<std::string> lines;
  for (int rank = 0; rank < std::ssize(by_rank_); ++rank) {
    for (const CheckResult& result : by_rank_[rank]) {
      if (!result.failed()) continue;
      lines.push_back(fmt::format("{}: {} ({}) failed: the error is {}, and the tolerance {}",
                                  describe_rank(placement_, rank), result.check, result.variant,
                                  format_error(result.error), format_error(result.tolerance)));
    }
  }
  return lines;
}

std::vector<std::string> Verdict::slow_cards() const {
  std::map<int, std::vector<std::string>> slow_at;
  for (const std::vector<Card>& cards : comparable_cards(placement_)) {
    for (std::size_t row = 0; row < by_rank_.front().size(); ++row) {
      // Ranks on one card hold each other up, so a card's rate is that of its fastest rank.
      std::vector<double> rates(cards.size());
      for (std::size_t card = 0; card < cards.size(); ++card) {
        for (const int rank : cards[card]) rates[card] = std::max(rates[card], by_rank_[rank][row].rate);
      }
      const double usual = median(rates);
      for (std::size_t card = 0; card < cards.size(); ++card) {
        const CheckResult& result = by_rank_[cards[card].front()][row];
        if (result.skipped() || rates[card] >= slow_fraction * usual) continue;
        slow_at[cards[card].front()].push_back(
            fmt::format("{:.0f}% at {} ({})", 100 * rates[card] / usual, result.check, result.variant));
      }
    }
  }
  std::vector<std::string> lines;
  lines.reserve(slow_at.size());
  for (const auto& [rank, shortfalls] : slow_at) {
    lines.push_back(fmt::format("{} is slow. Of the median speed of its like, it reaches {}",
                                describe_rank(placement_, rank), fmt::join(shortfalls, ", ")));
  }
  return lines;
}

std::string Verdict::table() const {
  Table table{{"check", "variant", "size", "error", "tolerance", "rate", "", "compared", "result"}};
  for (std::size_t row = 0; row < by_rank_.front().size(); ++row) {
    CheckResults of_ranks;
    for (const CheckResults& results : by_rank_) of_ranks.push_back(results[row]);
    table.push_back(table_row(of_ranks));
  }
  return format_columns(table);
}

std::string Verdict::json() const {
  nlohmann::json results = nlohmann::json::array();
  for (std::size_t rank = 0; rank < by_rank_.size(); ++rank) {
    const RankPlace& place = placement_.ranks[rank];
    for (const CheckResult& result : by_rank_[rank]) {
      nlohmann::json entry = result;
      const std::string_view outcome = result.failed() ? "failed" : "passed";
      entry.update({{"rank", rank},
                    {"host", place.host},
                    {"device", placement_.on_gpu() ? place.gpu.name : place.processor},
                    {"uuid", place.gpu.uuid},
                    {"status", result.skipped() ? "skipped" : outcome}});
      results.push_back(entry);
    }
  }
  return nlohmann::json{{"format_version", 1},
                        {"passed", failures().empty()},
                        {"backend", placement_.backend_name()},
                        {"ranks", placement_.ranks.size()},
                        {"gpus", placement_.distinct_gpus()},
                        {"failures", failures()},
                        {"slow", slow_cards()},
                        {"results", results}}
      .dump(2);
}

}  // namespace halocline
