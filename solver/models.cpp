#include "solver/models.hpp"

#include "io/case/case_reader.hpp"
#include "solver/transport/transport_problem.hpp"

namespace halocline {

std::unique_ptr<Problem> parse_problem(const std::string& text, const CaseRequest& request) {
  return std::make_unique<TransportProblem>(parse_case(text, request));
}

std::unique_ptr<Problem> load_problem(const CaseRequest& request) {
  return parse_problem(read_case_text(request.file), request);
}

std::unique_ptr<Problem> load_problem(const Communicator& communicator, const CaseRequest& request) {
  const std::string text = read_case_text(communicator, request.file);
  return communicator.together([&] { return parse_problem(text, request); });
}

}  // namespace halocline
