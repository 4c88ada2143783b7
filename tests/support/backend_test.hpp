#pragma once

#include <gtest/gtest.h>

#include "mpi/placement.hpp"

namespace halocline::test {

/// A test that runs on all ranks, once on each back end. Without a GPU, that run is skipped.
class BackendTest : public testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override {
    if (on_gpu()) {
      const GpuInventory inventory = find_gpus();
      if (inventory.gpus.empty()) GTEST_SKIP() << "no GPU: " << inventory.why_none;
    }
    backend_ = open_backend(world_, place_ranks(world_, GetParam()));
    ASSERT_EQ(std::holds_alternative<const cuda::Queue*>(backend_->target()), on_gpu());
  }

  static bool on_gpu() { return GetParam() == BackendChoice::gpu; }
  const Communicator& world() const { return world_; }
  Backend& backend() const { return *backend_; }

 private:
  Communicator world_ = Communicator::world();
  std::unique_ptr<Backend> backend_;
};

}  // namespace halocline::test

#define HALOCLINE_ON_BOTH_BACKENDS(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(Cpu, Suite, testing::Values(halocline::BackendChoice::cpu)); \
  INSTANTIATE_TEST_SUITE_P(Gpu, Suite, testing::Values(halocline::BackendChoice::gpu))
