// NVRTC needs no GPU, so the generated kernels are compiled wherever it is installed.
#include <gmock/gmock.h>

#ifdef HALOCLINE_HAS_CUDA
#include <fstream>
#include <future>

#include "kernels/cuda/formula/compiler.hpp"
#include "kernels/cuda/formula/kernel_cache.hpp"
#include "kernels/cuda/formula/kernel_source.hpp"
#include "kernels/formula/fusion.hpp"
#include "solver/equations/equation_programs.hpp"
#include "tests/support/equation_cases.hpp"
#include "tests/support/random_formulas.hpp"
#include "tests/support/scratch_folder.hpp"
#endif

namespace halocline::test {
namespace {

#ifdef HALOCLINE_HAS_NVRTC

void expect_to_compile(const std::string& source, int architecture = 90) {
  EXPECT_THAT(cuda::compile_kernel(source, architecture), testing::StartsWith("\177ELF"));
}

TEST(GeneratedKernels, OfRandomExpressionsCompile) {
  expect_to_compile(cuda::cell_kernel_source(RandomFormulas(9, 30).program(0, 30)));
}

TEST(GeneratedKernels, OfCasesCompileForNewAndOldCards) {
  const Case melting = case_of(join({nonlinear, x_radiates}), Precision::float32);
  const EquationPrograms of_melting(melting);
  for (const formula::Program* program :
       {&of_melting.stage(), &of_melting.survey(), &of_melting.walls().front().program})
    expect_to_compile(cuda::cell_kernel_source(*program));
  const Case reacting = case_of(gray_scott, Precision::float64);
  const EquationPrograms of_reacting(reacting);
  const formula::Program& stage = of_reacting.stage_without_walls();
  ASSERT_EQ(formula::fused_depth(stage, max_fused_steps), 8);
  for (const int architecture : {75, 90})
    expect_to_compile(cuda::strip_kernel_source(stage, strip_shape(stage, 8).value()), architecture);
}

TEST(GeneratedKernels, ThatDoNotCompileGiveTheLog) {
  EXPECT_THAT([] { cuda::compile_kernel("nonsense", 90); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("formula.cu(1)")));
}

#else

TEST(GeneratedKernels, OfRandomExpressionsCompile) { GTEST_SKIP() << "this build has no NVRTC"; }

#endif
#ifdef HALOCLINE_HAS_CUDA

TEST(GeneratedKernels, AreTheSameThroughoutASweep) {
  const auto source_with = [](const Overrides& overrides) {
    const Case setup = case_of(join({gray_scott, overrides}), Precision::float64);
    return cuda::cell_kernel_source(EquationPrograms(setup).stage());
  };
  EXPECT_EQ(source_with({}), source_with({"constants.F=0.0315", "fields.A.diffusivity=3e-5",
                                          "grid.cells=[90, 61]", "time.dt=0.1"}));
}

TEST(KernelCache, GivesBackOnlyWhatIsWholeAndHasItsKey) {
  const ScratchFolder folder;
  const cuda::KernelCache cache(folder / "new/cache");
  const std::string code("\0binary\n", 8);
  EXPECT_EQ(cache.find("key"), std::nullopt);
  cache.keep("key", code);
  EXPECT_EQ(cache.find("key"), code);
  const std::filesystem::path file = std::filesystem::directory_iterator(folder / "new/cache")->path();
  std::filesystem::copy(file, file.parent_path() / (cuda::digest_of("kez") + ".kernel"));
  EXPECT_EQ(cache.find("kez"), std::nullopt);
  for (std::uintmax_t size = std::filesystem::file_size(file); size-- > 0;) {
    std::filesystem::resize_file(file, size);
    EXPECT_EQ(cache.find("key"), std::nullopt);
  }
  cache.keep("key", code);
  EXPECT_EQ(cache.find("key"), code);
}

TEST(KernelCache, ThatCannotBeWrittenIsNoError) {
  const ScratchFolder folder;
  std::ofstream(folder / "file") << "in the way";
  for (const cuda::KernelCache& cache : {cuda::KernelCache(folder / "file/cache"), cuda::KernelCache({})}) {
    cache.keep("key", "code");
    EXPECT_EQ(cache.find("key"), std::nullopt);
  }
}

TEST(KernelCache, NeverShowsAReaderAHalfWrittenKernel) {
  const ScratchFolder folder;
  const cuda::KernelCache cache(folder / "cache");
  const std::string code(100000, 'c');
  cache.keep("key", code);
  std::vector<std::future<void>> jobs(4);
  std::ranges::generate(jobs, [&] {
    return std::async(std::launch::async, [&] {
      for (int turn = 0; turn < 20; ++turn) {
        cache.keep("key", code);
        EXPECT_TRUE(cache.find("key") == code);
      }
    });
  });
  jobs.clear();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "cache"), {}), 1);
}

#endif

}  // namespace
}  // namespace halocline::test
