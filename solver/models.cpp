#include "solver/models.hpp"

#include "core/text.hpp"
#include "io/case/case_reader.hpp"
#include "solver/equations/equation_problem.hpp"
#include "solver/flow/flow_problem.hpp"
#include "solver/transport/steady/steady_problem.hpp"
#include "solver/transport/transport_problem.hpp"

namespace halocline {
namespace {

/// Each rank reads a table's file for itself, perhaps while a logger still writes it.
void require_same_tables_on_all_ranks(const Communicator& communicator, const RunSettings& setup) {
  for (const auto& table : setup.table_checksums) {
    const std::string own = format_checksum(table.second);
    const bool is_same = communicator.broadcast(own) == own;
    communicator.together([&] {
      if (!is_same)
        throw setup.keys.error(
            "tables." + table.first,
            "the ranks read different rows; give them all the same file, and one that is not being written");
    });
  }
}

}  // namespace

std::unique_ptr<Problem> parse_problem(const std::string& text, const CaseRequest& request) {
  Case setup = parse_case(text, request);
  if (setup.flow) return std::make_unique<FlowProblem>(std::move(setup));
  if (!setup.fields.empty()) return std::make_unique<EquationProblem>(std::move(setup));
  if (setup.scheme == SchemeChoice::steady) return std::make_unique<SteadyProblem>(std::move(setup));
  return std::make_unique<TransportProblem>(std::move(setup));
}

std::unique_ptr<Problem> load_problem(const CaseRequest& request) {
  return parse_problem(read_case_text(request.file), request);
}

std::unique_ptr<Problem> load_problem(const Communicator& communicator, const CaseRequest& request) {
  const std::string text = read_case_text(communicator, request.file);
  std::unique_ptr<Problem> problem = communicator.together([&] { return parse_problem(text, request); });
  require_same_tables_on_all_ranks(communicator, problem->settings());
  return problem;
}

}  // namespace halocline
