// Device headers hold no host code, so NVRTC can compile the kernels without a standard library.
#include <gmock/gmock.h>

#ifdef HALOCLINE_HAS_NVRTC
#include <nvrtc.h>
#endif

#include <filesystem>
#include <memory>
#include <optional>

namespace halocline::test {
namespace {

#ifdef HALOCLINE_HAS_NVRTC

namespace fs = std::filesystem;

/// NVRTC's log if it fails. `kernels` are instantiated and compiled.
std::optional<std::string> failure_to_compile(const std::string& source,
                                              const std::vector<std::string>& kernels = {}) {
  nvrtcProgram created = nullptr;
  if (nvrtcCreateProgram(&created, source.c_str(), "test.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS)
    return "no program";
  const std::shared_ptr<void> owner(nullptr,
                                    [&](void*) { EXPECT_EQ(nvrtcDestroyProgram(&created), NVRTC_SUCCESS); });
  for (const std::string& kernel : kernels)
    EXPECT_EQ(nvrtcAddNameExpression(created, kernel.c_str()), NVRTC_SUCCESS);
  const std::array options{"--std=c++20",     "--gpu-architecture=compute_90", "--fmad=false",
                           "-default-device", "-I" HALOCLINE_SOURCE_FOLDER,    "-I" HALOCLINE_CUDA_HEADERS};
  if (nvrtcCompileProgram(created, options.size(), options.data()) == NVRTC_SUCCESS) return {};
  std::size_t size = 0;
  EXPECT_EQ(nvrtcGetProgramLogSize(created, &size), NVRTC_SUCCESS);
  std::string log(size, '\0');
  EXPECT_EQ(nvrtcGetProgramLog(created, log.data()), NVRTC_SUCCESS);
  return log;
}

std::string include(const fs::path& header) { return "#include \"" + header.string() + "\"\n"; }

TEST(DeviceHeaders, EachCompilesAloneWithNvrtc) {
  int count = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(HALOCLINE_SOURCE_FOLDER "/kernels")) {
    if (file.extension() != ".cuh") continue;
    EXPECT_EQ(failure_to_compile(include(fs::relative(file, HALOCLINE_SOURCE_FOLDER))), std::nullopt) << file;
    ++count;
  }
  EXPECT_GT(count, 10);
}

TEST(DeviceHeaders, GiveWholeKernelsWithNvrtc) {
  std::string source =
      include("kernels/transport/diffusion.hpp") + include("kernels/transport/finite_volume.hpp");
  for (const std::string kernel : {"tile", "column", "pair", "stack", "strip"})
    source += include("kernels/cuda/transport/" + kernel + "_kernel.cuh");
  source += "using namespace halocline;\nusing namespace halocline::cuda;\n";
  source +=
      "using Formula = FiniteVolume<double, 3, true, false, true>;\nusing Shape = PairShape<double, Formula, "
      "true>;\n";
  EXPECT_EQ(
      failure_to_compile(source, {"advance_tiles<double, FiniteVolume<double, 2, true, true, true>, true>",
                                  "advance_cells<float, FiniteVolume<float, 3, true, false, true>>",
                                  "advance_stacks<float, FiniteVolume<float, 3, true, true, true>, true>",
                                  "advance_columns<double, true>",
                                  "advance_pairs<Shape, Formula, StreamedMedium<Shape, Formula>>",
                                  "advance_pairs<Shape, Formula, HeldMedium<Shape, Formula>>",
                                  "advance_pairs<Shape, Formula, LayeredMedium<Shape, Formula>>",
                                  "advance_strips<StripShape<double>, DiffusionStencil<double, 0>>"}),
      std::nullopt);
}

TEST(DeviceHeaders, AreToldFromHostHeadersByThatTest) {
  EXPECT_THAT(failure_to_compile(include("kernels/transport/pass.hpp")).value_or(""),
              testing::HasSubstr("cannot open source file \"span\""));
}

#else

TEST(DeviceHeaders, EachCompilesAloneWithNvrtc) { GTEST_SKIP() << "this build has no NVRTC"; }

#endif

}  // namespace
}  // namespace halocline::test
