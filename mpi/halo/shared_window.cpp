// Shared segments of host memory.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <iostream>

#include "core/text.hpp"
#include "mpi/halo/shared_segments.hpp"
#include "mpi/session.hpp"

namespace halocline {
namespace {

/// If Open MPI's first rank cannot make the window's file, the other ranks wait for ever. So this looks
/// first. It leaves half of the free space to MPI's own buffers, which grow in the same folder.
void require_room_for_window(double bytes) {
  const std::filesystem::path folder = shared_window_folder();
  std::error_code failure;
  const auto free = static_cast<double>(std::filesystem::space(folder, failure).available);
  if (failure || access(folder.c_str(), W_OK) != 0)
    throw Error(fmt::format("{} cannot be written to", folder.string()));
  if (2 * bytes > free) {
    throw Error(fmt::format("it needs {} free in {}, which has {}", format_bytes(2 * bytes), folder.string(),
                            format_bytes(free)));
  }
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur != RLIM_INFINITY &&
      2 * bytes > static_cast<double>(file_size.rlim_cur))
    throw Error("the limit on the size of files is too low for it");
}

/// Every rank maps the whole window, and Open MPI also hangs if one of them cannot.
void require_address_space(double bytes) {
  const auto length = static_cast<std::size_t>(bytes) + (std::size_t{4} << 20);
  void* const address = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED || munmap(address, length) != 0)
    throw Error(fmt::format("the limit on virtual memory leaves no room for its {}", format_bytes(bytes)));
}

/// Gives each page of a range its memory now. Where the program's own first write would end in a bus error
/// for want of space, a system call that writes there only fails.
void commit_pages(std::byte* start, std::size_t bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> zeros(std::fopen("/dev/zero", "r"), std::fclose);
  if (!zeros) throw Error("/dev/zero cannot be read");
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = read(fileno(zeros.get()), start + done, bytes - done);
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw Error(fmt::format("{} is full", shared_window_folder().string()));
    }
  }
}

class Window {
 public:
  Window(const Communicator& node, std::size_t bytes) {
    void* own = nullptr;
    const int status = MPI_Win_allocate_shared(static_cast<MPI_Aint>(bytes), 1, MPI_INFO_NULL, node.handle(),
                                               &own, &handle_);
    node.together([&] {
      if (status != MPI_SUCCESS)
        throw Error("MPI cannot make one; with Open MPI, add sm to the components in OMPI_MCA_osc");
      check_mpi(MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN), "setting its error handler");
    });
  }

  ~Window() {
    // Freeing is collective, and the other ranks may not be unwinding.
    if (std::uncaught_exceptions() == 0 && MPI_Win_free(&handle_) != MPI_SUCCESS)
      std::cerr << "warning: MPI failed to free a window\n";
  }

  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// The first whole page of a rank's share. The ranks map the window at different addresses, but all at the
  /// start of a page, so they find the same one.
  std::byte* first_page(int node_rank) const {
    MPI_Aint bytes = 0;
    int unit = 0;
    std::byte* start = nullptr;
    check_mpi(MPI_Win_shared_query(handle_, node_rank, &bytes, &unit, static_cast<void*>(&start)),
              "finding a neighbour's share of it");
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    return start + (page - reinterpret_cast<std::uintptr_t>(start) % page) % page;
  }

 private:
  MPI_Win handle_ = MPI_WIN_NULL;
};

class WindowSegments final : public SharedSegments {
 public:
  WindowSegments(Backend& backend, const Communicator& node, std::size_t bytes)
      : backend_(backend), window_(node, bytes + granule) {}

  std::byte* start(int node_rank) const { return window_.first_page(node_rank); }

  std::byte* open(int node_rank, std::size_t offset, std::size_t bytes) override {
    return pinned_.emplace_back(backend_.pin(start(node_rank) + offset, bytes)).get();
  }

  bool is_local(int /*node_rank*/) const override { return !backend_.is_gpu(); }

 private:
  Backend& backend_;
  Window window_;
  std::vector<Memory> pinned_;
};

}  // namespace

std::unique_ptr<SharedSegments> share_host_memory(Backend& backend, const Communicator& node,
                                                  std::size_t bytes) {
  const double total = node.sum(static_cast<double>(bytes + SharedSegments::granule));
  // The window of a single rank is ordinary memory.
  if (node.size() > 1) node.on_root([&] { require_room_for_window(total); });
  node.together([&] { require_address_space(total); });
  auto segments = std::make_unique<WindowSegments>(backend, node, bytes);
  try {
    node.together([&] { commit_pages(segments->start(node.rank()), bytes); });
  } catch (const SharedError&) {
    segments.reset();  // Unwinding would keep the window, and MPI may need its space.
    throw;
  }
  return segments;
}

}  // namespace halocline
