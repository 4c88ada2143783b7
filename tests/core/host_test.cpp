#include "core/host.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace halocline::test {
namespace {

/// A folder that stands in for the root of a machine's file system.
class PretendHost : public testing::Test {
 protected:
  void SetUp() override { write("proc/meminfo", "MemTotal:  9000 kB\nMemAvailable:    8000 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  const std::filesystem::path root = testing::TempDir() + "halocline_host_" + std::to_string(getpid());
};

TEST_F(PretendHost, HasNoLimitsWithoutControlGroups) {
  EXPECT_EQ(available_host_bytes(root), 8000 * 1024);
  EXPECT_EQ(processor_quota(root), std::nullopt);
}

TEST_F(PretendHost, TakesTheLeastLimitOfAVersion2GroupAndItsAncestors) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/memory.max", "5000\n");
  write("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/step/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/other/memory.max", "1\n");
  EXPECT_EQ(available_host_bytes(root), 5000);
  EXPECT_EQ(processor_quota(root), 2.5);
}

TEST_F(PretendHost, FindsEachVersion1ControllersOwnGroup) {
  write("proc/self/cgroup", "12:cpuset:/wrong\n7:memory:/slurm/job_7/step_0\n3:cpuacct,cpu:/batch\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "4096\n");
  write("sys/fs/cgroup/memory/slurm/job_7/step_0/memory.limit_in_bytes", "8192\n");
  for (const auto& [group, quota] : {std::pair{"", "-1"}, {"wrong/", "1000"}, {"batch/", "150000"}}) {
    write(std::string("sys/fs/cgroup/cpu/") + group + "cpu.cfs_quota_us", quota);
    write(std::string("sys/fs/cgroup/cpu/") + group + "cpu.cfs_period_us", "50000");
  }
  EXPECT_EQ(available_host_bytes(root), 4096);
  EXPECT_EQ(processor_quota(root), 3);
}

TEST_F(PretendHost, ReadsAContainerThatSeesItsVersion1GroupAtTheTop) {
  write("proc/self/cgroup", "7:memory:/docker/0123\n3:cpu,cpuacct:/docker/0123\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_host_bytes(root), 4096);
  EXPECT_EQ(processor_quota(root), std::nullopt);
}

TEST_F(PretendHost, NamesTheProcessorOfEachArchitecture) {
  const auto name_from = [&](const std::string& text) {
    write("proc/cpuinfo", "processor\t: 0\n" + text);
    return processor_name(root);
  };
  EXPECT_EQ(name_from("cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763\n"), "AMD EPYC 7763");
  EXPECT_EQ(name_from("CPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: 0xd4f\n"), "Arm Neoverse V2");
  EXPECT_EQ(name_from("CPU implementer\t: 0xc0\nCPU part\t: 0xac3\n"), "Arm core 0xac3 of implementer 0xc0");
  EXPECT_EQ(name_from("cpu\t\t: POWER9, altivec supported\n"), "POWER9, altivec supported");
  EXPECT_EQ(name_from(""), "unknown processor");
}

}  // namespace
}  // namespace halocline::test
