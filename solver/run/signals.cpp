#include "solver/run/signals.hpp"

#include <atomic>
#include <csignal>

#include "core/errors.hpp"

namespace halocline {
namespace {

std::atomic<bool> signal_received{false};
static_assert(std::atomic<bool>::is_always_lock_free);

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  if (sigaction(signal, &action, nullptr) != 0) throw Error("cannot install a signal handler");
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) handle(signal, [](int) { signal_received = true; });
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, SIG_IGN);
}

bool stop_signal_received() { return signal_received; }

}  // namespace halocline
