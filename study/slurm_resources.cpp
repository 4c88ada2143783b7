#include "study/slurm_resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>

#include "core/errors.hpp"
#include "core/index.hpp"

namespace halocline {
namespace {

constexpr std::array<std::string_view, 8> counting_options{
    "--ntasks-per-node", "--tasks-per-node", "--ntasks-per-gpu",  "--gpus",
    "--gpus-per-task",   "--gpus-per-node",  "--gpus-per-socket", "--gres"};

int parse_count(const std::string& option, const std::string& value) {
  if (!std::regex_match(value, std::regex(R"(\d{1,6})")))
    throw InputError(fmt::format("sbatch's {} needs a whole number, not '{}'", option, value));
  return std::stoi(value);
}

int divide_rounding_up(int total, int part) { return static_cast<int>(divide_up(total, part)); }

Words joined(std::initializer_list<Words> parts) {
  Words words;
  for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

/// The fewest nodes that hold the ranks, filled evenly.
Words node_options(int ranks, int most_per_node) {
  const int nodes = divide_rounding_up(ranks, most_per_node);
  return {fmt::format("--nodes={}", nodes),
          fmt::format("--ntasks-per-node={}", divide_rounding_up(ranks, nodes))};
}

/// Spells the short option -G as --gpus.
std::string in_long_form(const std::string& word) {
  if (!word.starts_with("-G")) return word;
  return word == "-G" ? "--gpus" : "--gpus=" + word.substr(2);
}

}  // namespace

SlurmResources::SlurmResources(const Words& options, bool needs_gpus) {
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::string word = in_long_form(options[index]);
    const std::string option = word.substr(0, word.find('='));
    if (std::ranges::count(counting_options, option) == 0) {
      others_.push_back(options[index]);
    } else if (option != word) {
      take(option, word.substr(option.size() + 1));
    } else {
      take(option, ++index < options.size() ? options[index] : "");
    }
  }
  if (needs_gpus && !others_give_gpus_ && !gpus_per_task_ && !gpus_per_job_ && !tasks_per_gpu_)
    gpus_per_task_ = GpuCount{.type = "", .count = 1};
}

SlurmResources::GpuCount SlurmResources::parse_gpu_count(const std::string& option,
                                                         const std::string& value) {
  const std::size_t colon = value.rfind(':');
  const std::string type = colon == std::string::npos ? "" : value.substr(0, colon + 1);
  return {.type = type, .count = parse_count(option, value.substr(type.size()))};
}

void SlurmResources::take(const std::string& option, const std::string& value) {
  if (option == "--ntasks-per-node" || option == "--tasks-per-node") {
    tasks_per_node_ = parse_count(option, value);
  } else if (option == "--ntasks-per-gpu") {
    tasks_per_gpu_ = parse_count(option, value);
  } else if (option == "--gpus") {
    gpus_per_job_ = parse_gpu_count(option, value);
  } else if (option == "--gpus-per-task") {
    gpus_per_task_ = parse_gpu_count(option, value);
  } else if (option == "--gres") {
    take_generic_resources(value);
  } else {
    others_.push_back(option + '=' + value);
    others_give_gpus_ = true;
    if (option == "--gpus-per-node") gpus_per_node_ = parse_gpu_count(option, value).count;
  }
}

/// The list is like "gpu:4", "gpu:a100:4,nvme:1" or "gpu", which means one.
void SlurmResources::take_generic_resources(const std::string& list) {
  others_.push_back("--gres=" + list);
  std::smatch gpus;
  if (!std::regex_search(list, gpus, std::regex(R"((?:^|,)gpu(?::[^:,]*)??(?::(\d{1,6}))?(?:,|$))"))) return;
  others_give_gpus_ = true;
  gpus_per_node_ = gpus[1].matched ? std::stoi(gpus.str(1)) : 1;
}

Words SlurmResources::gpus_for(int ranks) const {
  Words words;
  if (gpus_per_task_)
    words.push_back(fmt::format("--gpus-per-task={}{}", gpus_per_task_->type, gpus_per_task_->count));
  if (gpus_per_job_)
    words.push_back(fmt::format("--gpus={}{}", gpus_per_job_->type, std::min(gpus_per_job_->count, ranks)));
  if (tasks_per_gpu_) words.push_back(fmt::format("--ntasks-per-gpu={}", std::min(*tasks_per_gpu_, ranks)));
  return words;
}

Words SlurmResources::one_gpu() const {
  if (others_give_gpus_ || (!gpus_per_task_ && !gpus_per_job_ && !tasks_per_gpu_)) return {};
  return {
      fmt::format("--gpus-per-node={}1", gpus_per_task_.value_or(gpus_per_job_.value_or(GpuCount{})).type)};
}

std::optional<int> SlurmResources::ranks_per_node() const {
  if (tasks_per_node_ > 0) return tasks_per_node_;
  return gpus_per_node_ > 0 ? gpus_per_node_ : std::nullopt;
}

std::vector<Words> SlurmResources::for_point(int ranks) const {
  const Words anywhere = joined({others_, gpus_for(ranks), {fmt::format("--ntasks={}", ranks)}});
  if (tasks_per_node_ > 0) return {joined({anywhere, node_options(ranks, *tasks_per_node_)})};
  // Slurm places tasks by CPUs alone, so it would crowd them onto the GPUs of the first node.
  if (gpus_per_node_ > 0) return {joined({anywhere, node_options(ranks, *gpus_per_node_)}), anywhere};
  return {anywhere};
}

std::vector<Words> SlurmResources::for_calibration() const {
  return {joined({others_, one_gpu(), {"--ntasks=2", "--nodes=1"}})};
}

std::vector<Words> SlurmResources::for_report() const {
  const Words plain = joined({others_, {"--ntasks=1", "--nodes=1"}});
  if (one_gpu().empty()) return {plain};
  return {plain, joined({plain, one_gpu()})};
}

}  // namespace halocline
