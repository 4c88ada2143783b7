// Formats a scaling report for the terminal, and as CSV, Markdown and LaTeX files.
#pragma once

#include "study/report.hpp"

namespace halocline {

/// The table and its notes, for a terminal. The report must have a row.
std::string format_report(const Report& report);

/// Writes scaling.csv, scaling.md and scaling.tex.
void write_report_files(const StudyFolder& folder, const Report& report);

}  // namespace halocline
