#include "mpi/communicator.hpp"

#include <fmt/format.h>

#include <iostream>
#include <numeric>

#include "core/host.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

/// Owns an MPI object that is freed without communication.
template <class Handle, int (*Free)(Handle*)>
class Owned {
 public:
  Owned() = default;
  ~Owned() {
    if (handle_ != Handle{} && Free(&handle_) != MPI_SUCCESS)
      std::cerr << "warning: MPI failed to free an object\n";
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  Handle* address() { return &handle_; }
  Handle get() const { return handle_; }

 private:
  Handle handle_{};
};

}  // namespace

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  check_mpi(MPI_Comm_rank(handle_, &rank_), "asking for the rank");
  check_mpi(MPI_Comm_size(handle_, &size_), "asking for the rank count");
}

Communicator Communicator::world() { return Communicator(MPI_COMM_WORLD); }

Communicator Communicator::split(int colour) const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(handle_, colour, rank_, &part), "splitting the ranks");
  return Communicator(part);
}

Communicator Communicator::split_by_node() const {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
            "finding a node's ranks");
  const std::optional<int> pretended_size = number_in_environment("HALOCLINE_RANKS_PER_NODE");
  if (pretended_size.value_or(0) < 1) return Communicator(node);
  const Communicator whole(node);
  return whole.split(whole.rank() / pretended_size.value());
}

Communicator::~Communicator() {
  // Freeing is collective, and the other ranks may not be unwinding.
  if (handle_ == MPI_COMM_WORLD || handle_ == MPI_COMM_NULL || std::uncaught_exceptions() > 0) return;
  if (MPI_Comm_free(&handle_) != MPI_SUCCESS) std::cerr << "warning: MPI failed to free a communicator\n";
}

void Communicator::barrier() const {
  if (size_ > 1) check_mpi(MPI_Barrier(handle_), "waiting for all ranks");
}

double Communicator::min(double value) const { return reduce(value, MPI_MIN); }

double Communicator::max(double value) const { return reduce(value, MPI_MAX); }

double Communicator::sum(double value) const { return reduce(value, MPI_SUM); }

void Communicator::reduce_each(std::vector<double>& values, MPI_Op operation) const {
  if (size_ == 1) return;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation,
                          handle_),
            "reducing over the ranks");
}

std::string Communicator::broadcast(std::string text, int source) const {
  if (size_ == 1) return text;
  auto length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, source, handle_), "broadcasting");
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, source, handle_), "broadcasting");
  return text;
}

std::vector<std::string> Communicator::gather_to_all(const std::string& text) const {
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  check_mpi(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, handle_), "gathering");
  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(starts.back() + lengths.back(), '\0');
  check_mpi(MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(),
                           MPI_CHAR, handle_),
            "gathering");
  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank) texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

void Communicator::share_first(const std::optional<Error>& failure, bool name_the_rank) const {
  const auto first = static_cast<int>(min(failure ? rank_ : size_));
  if (first == size_) return;
  const bool everywhere = sum(failure ? 1 : 0) == size_;
  const auto code = static_cast<ExitCode>(max(rank_ == first ? static_cast<int>(failure.value().code()) : 0));
  std::string message = failure ? failure->what() : "";
  if (name_the_rank && !everywhere && code == ExitCode::failed) {
    message = fmt::format("rank {} on {}: {}", rank_, host_name(), message);
  }
  throw SharedError(Error(broadcast(message, first), code));
}

void Communicator::reduce_bytes(void* values, int count, int bytes, MPI_User_function* combine) const {
  if (size_ == 1) return;
  Owned<MPI_Datatype, MPI_Type_free> type;
  Owned<MPI_Op, MPI_Op_free> operation;
  check_mpi(MPI_Type_contiguous(bytes, MPI_BYTE, type.address()), "defining a type");
  check_mpi(MPI_Type_commit(type.address()), "defining a type");
  check_mpi(MPI_Op_create(combine, 1, operation.address()), "defining a reduction");
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values, count, type.get(), operation.get(), handle_), "reducing");
}

double Communicator::reduce(double value, MPI_Op operation) const {
  if (size_ == 1) return value;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, handle_), "reducing");
  return value;
}

}  // namespace halocline
