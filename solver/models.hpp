// Turns a case into a Problem. This is the one place that knows every model.
#pragma once

#include "io/case/case_request.hpp"
#include "solver/run/problem.hpp"

namespace halocline {

/// Parses a case's text, with the files of its tables, but not those of its fields. Throws InputError.
std::unique_ptr<Problem> parse_problem(const std::string& text, const CaseRequest& request);

/// Reads and parses the case's file. Throws InputError.
std::unique_ptr<Problem> load_problem(const CaseRequest& request);

/// Collective. The root reads the file and broadcasts its text. Throws SharedError.
std::unique_ptr<Problem> load_problem(const Communicator& communicator, const CaseRequest& request);

}  // namespace halocline
