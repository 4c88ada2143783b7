#include "mpi/parallel_file.hpp"

#include <mpi.h>

#include "mpi/session.hpp"

namespace halocline {

void create_parallel_file(const std::string& name) {
  const std::string action = "creating '" + name + "'";
  MPI_File file = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_SELF, name.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file),
            action);
  check_mpi(MPI_File_close(&file), action);
}

}  // namespace halocline
