#include "io/output/summary_file.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

#include "core/build_info.hpp"
#include "core/halo_description.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"
#include "io/output/text_digest.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int summary_format_version = 1;

std::string_view name_of(StopReason reason) {
  constexpr std::array names{"end", "steady", "signal", "wall_time", "non_finite", "invalid_data"};
  return names.at(static_cast<std::size_t>(reason));
}

Json per_axis(const Index3& counts, const Grid& grid) {
  return std::vector(counts.begin(), counts.begin() + grid.dimensions);
}

Json describe_hardware(const Placement& placement) {
  return {{"devices", placement.device_names()},
          {"processor", placement.ranks.front().processor},
          {"host", placement.ranks.front().host},
          {"threads_per_rank", placement.ranks.front().threads},
          {"ranks_share_cores", placement.shares_cores()}};
}

Json describe_exchange(const ComputeSettings& compute, const HaloReport& report) {
  Json paths = Json::object();
  for (const auto& [path, bytes] : report.bytes)
    paths[std::string(name_of(path))] = static_cast<Index>(bytes);
  return {{"requested_route", name_of(compute.halo_route)},
          {"bytes", paths},
          {"bytes_between_nodes", static_cast<Index>(report.bytes_between_nodes)},
          {"fallbacks", report.fallbacks}};
}

Json describe_build() {
  const BuildInfo build = build_info();
  return {{"version", build.version}, {"commit", build.commit},    {"compiler", build.compiler},
          {"cuda", build.cuda},       {"mpi", mpi_library_name()}, {"hdf5", hdf5::library_version()}};
}

void add_nested(Json& object, const Attributes& attributes) {
  for (const Attributes::Entry& entry : attributes.entries) {
    Json* place = &object;
    std::istringstream keys(entry.name);
    for (std::string key; std::getline(keys, key, '.');) place = &(*place)[key];
    std::visit([&](const auto& value) { *place = value; }, entry.value);
  }
}

Json describe_timings(const Timings& timings) {
  return {{"setup", timings.setup},
          {"stepping", timings.stepping},
          {"halo_wait", timings.halo_wait},
          {"output", timings.output},
          {"total", timings.total}};
}

/// The cells, times `count`, over the time spent stepping.
double rate_of(Index count, const Grid& grid, const Timings& timings) {
  if (timings.stepping == 0) return 0;
  return static_cast<double>(grid.cell_count()) * static_cast<double>(count) / timings.stepping;
}

std::optional<std::uint64_t> checksum_in(const Json& summary, const char* key) {
  if (!summary.contains(key) || summary.at(key).is_null()) return {};
  return parse_checksum(summary.at(key));
}

Timings timings_in(const Json& summary) {
  const Json& seconds = summary.at("seconds");
  const Index steps = summary.at("timed_steps");
  return {.setup = seconds.at("setup"),
          .stepping = seconds.at("stepping"),
          .halo_wait = seconds.at("halo_wait"),
          .output = seconds.at("output"),
          .total = seconds.at("total"),
          .steps = steps,
          .stages = summary.value("timed_stages",
                                  estimate_timed_stages(steps, summary.at("steps"), summary.at("stages")))};
}

}  // namespace

std::string_view status_of(StopReason reason) {
  if (is_done(reason)) return "done";
  if (reason == StopReason::invalid_data) return "failed";
  return reason == StopReason::non_finite ? "diverged" : "interrupted";
}

double cell_stages_per_second(const Grid& grid, const Timings& timings) {
  return rate_of(timings.stages, grid, timings);
}

void write_summary(const std::filesystem::path& path, const RunSettings& setup, const Placement& placement,
                   const Outcome& outcome) {
  Json summary{{"format_version", summary_format_version},
               {"status", status_of(outcome.reason)},
               {"stop_reason", name_of(outcome.reason)},
               {"steps", outcome.clock.step},
               {"stages", outcome.stages},
               {"scheme", outcome.scheme},
               {"time", outcome.clock.time},
               {"dt", outcome.dt},
               {"cells", per_axis(setup.grid.cells, setup.grid)},
               {"backend", placement.backend_name()},
               {"precision", name_of(setup.compute.precision)},
               {"ranks", placement.ranks.size()},
               {"nodes", placement.nodes()},
               {"gpus", placement.distinct_gpus()},
               {"decomposition", per_axis(outcome.blocks, setup.grid)},
               {"fused_steps", outcome.fused_steps},
               {"halo_route", route_name(outcome.halos)},
               {"halos", describe_exchange(setup.compute, outcome.halos)},
               {"checksum", outcome.checksum ? Json(format_checksum(*outcome.checksum)) : Json()},
               {"initial_checksum", format_checksum(outcome.inputs.initial)}};
  if (!outcome.inputs.files.empty()) summary["input_checksums"] = format_checksums(outcome.inputs.files);
  summary["case_checksum"] = format_checksum(TextDigest().add(setup.text).hash);
  if (!outcome.failure.empty()) summary["failure"] = outcome.failure;
  add_nested(summary, outcome.results);
  summary["seconds"] = describe_timings(outcome.timings);
  summary["timed_steps"] = outcome.timings.steps;
  summary["cell_updates_per_second"] = rate_of(outcome.timings.steps, setup.grid, outcome.timings);
  summary["timed_stages"] = outcome.timings.stages;
  summary["cell_stages_per_second"] = cell_stages_per_second(setup.grid, outcome.timings);
  summary["hardware"] = describe_hardware(placement);
  summary["build"] = describe_build();
  write_whole_file(path, summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::optional<PastSummary> read_past_summary(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return {};
  try {
    const Json summary = Json::parse(read_file(path));
    return PastSummary{.done = summary.at("status") == "done",
                       .steady = summary.at("stop_reason") == "steady",
                       .clock = {.step = summary.at("steps"), .time = summary.at("time")},
                       .stages = summary.at("stages"),
                       .checksum = checksum_in(summary, "checksum"),
                       .inputs = {.initial = parse_checksum(summary.at("initial_checksum")),
                                  .files = parse_checksums(summary.value("input_checksums", ""))},
                       .case_checksum = checksum_in(summary, "case_checksum"),
                       .timings = timings_in(summary)};
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace halocline
