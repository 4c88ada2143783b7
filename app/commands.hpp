// Each command's options, and the function that carries it out.
#pragma once

#include <filesystem>
#include <optional>
#include <variant>
#include <vector>

#include "io/case/case_request.hpp"
#include "solver/run/run.hpp"
#include "study/scaling_model.hpp"
#include "study/study.hpp"

namespace halocline {

struct RunCommand {
  CaseRequest request;
  RunOptions options;
};

struct CheckCommand {
  CaseRequest request;
  int ranks = 1;
  bool resumes = false;
};

struct DevicesCommand {};

struct VerifyCommand {
  std::vector<std::string> names;  ///< If empty, all checks run.
  BackendChoice backend = BackendChoice::automatic;
  std::vector<Index> size;  ///< If empty, each check has its default size.
  bool json = false;
};

struct ListChecksCommand {};

struct BenchCommand {
  BackendChoice backend = BackendChoice::automatic;
  /// The sides of the squares and of the cubes. If both are empty, the back end's default sizes are used.
  std::vector<Index> sizes;
  std::vector<Index> cube_sizes;
  double seconds = 0.3;
  bool json = false;
};

struct ScaleCommand {
  StudyKind kind = StudyKind::strong;
  CaseRequest request;
  std::vector<int> ranks{1, 2, 4};
  int repeats = 3;
  std::filesystem::path output;  ///< If empty, the folder is named after the case.
  std::optional<std::string> launcher;
  bool dry_run = false;
  bool slurm = false;
  std::vector<std::string> sbatch_options;
};

struct ScaleReportCommand {
  std::filesystem::path folder;
  std::optional<int> project;
  std::optional<int> ranks_per_node;
  Network network;
};

struct ScaleCalibrateCommand {
  std::filesystem::path folder;
};

/// Prints the help or the version.
struct PrintCommand {
  std::string text;
};

// These run on all ranks.
ExitCode execute(const RunCommand& command, const Communicator& world);
ExitCode execute(const DevicesCommand& command, const Communicator& world);
ExitCode execute(const VerifyCommand& command, const Communicator& world);
ExitCode execute(const BenchCommand& command, const Communicator& world);
ExitCode execute(const ScaleCalibrateCommand& command, const Communicator& world);

// These need no MPI, so they work on login nodes. Under a launcher, the root alone runs them.
ExitCode execute(const CheckCommand& command);
ExitCode execute(const ListChecksCommand& command);
ExitCode execute(const ScaleCommand& command);
ExitCode execute(const ScaleReportCommand& command);
ExitCode execute(const PrintCommand& command);

using Command =
    std::variant<RunCommand, CheckCommand, DevicesCommand, VerifyCommand, ListChecksCommand, BenchCommand,
                 ScaleCommand, ScaleReportCommand, ScaleCalibrateCommand, PrintCommand>;

/// Throws InputError.
Command parse_command_line(int argument_count, const char* const* arguments);

}  // namespace halocline
