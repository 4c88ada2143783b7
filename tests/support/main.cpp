// Runs the tests on any number of ranks. The root reports, and the others add their failures.
#include <gtest/gtest.h>

#include <iostream>

#include "mpi/communicator.hpp"
#include "mpi/session.hpp"

namespace {

class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "[rank " << rank_ << "] " << result << std::endl;
  }

 private:
  int rank_;
};

}  // namespace

int main(int argument_count, char** arguments) try {
  testing::InitGoogleTest(&argument_count, arguments);
  const halocline::MpiSession session;
  const auto world = halocline::Communicator::world();
  if (!world.is_root()) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(world.rank()));
  }
  return static_cast<int>(world.max(RUN_ALL_TESTS()));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
