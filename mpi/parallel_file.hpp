#pragma once

#include <string>

namespace halocline {

/// Creates an empty file through MPI-IO, so that it gets the striping that the MPI library's hints ask for.
/// Lustre fixes a file's striping when it is created, and a plain `open` knows no hints. Not collective.
void create_parallel_file(const std::string& name);

}  // namespace halocline
