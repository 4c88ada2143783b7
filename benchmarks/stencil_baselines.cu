// Yardsticks for the 2D periodic 5-point stencil on one GPU, in Gcell-updates/s:
//   copy      a device-to-device copy: the ceiling for one step per pass over memory
//   textbook  one thread per cell, wrapping with %
//   fused     T steps per pass, each warp streaming down a strip with all levels in registers
// Every fused result is compared bit for bit with the textbook kernel on random data.
//
//   nvcc -O3 -std=c++20 -arch=sm_90 stencil_baselines.cu -o stencil_baselines
//   ./stencil_baselines [n = 16384, a multiple of 256]
#include <cuda_pipeline.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

// Written as an increment, so that a constant field stays exactly constant.
template <class Real>
__device__ Real diffuse(Real u, Real west, Real east, Real south, Real north, Real cx, Real cy) {
  const Real along_x = fma(Real(-2), u, west + east);
  const Real along_y = fma(Real(-2), u, south + north);
  return fma(cy, along_y, fma(cx, along_x, u));
}

template <class Real>
__global__ void fill_random(Real* u, size_t count) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  uint64_t h = (i + 1) * 0x9E3779B97F4A7C15ull;
  h = (h ^ (h >> 31)) * 0xBF58476D1CE4E5B9ull;
  if (i < count) u[i] = Real(double(h >> 11) / double(1ull << 53));
}

template <class Real>
__global__ void count_differences(const Real* a, const Real* b, size_t count, unsigned long long* total) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count && !(a[i] == b[i])) atomicAdd(total, 1ull);
}

template <class Real>
__global__ void textbook(const Real* u, Real* next, int n, Real cx, Real cy) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  auto at = [&](int i, int j) { return u[size_t((j + n) % n) * n + (i + n) % n]; };
  next[size_t(y) * n + x] = diffuse(at(x, y), at(x - 1, y), at(x + 1, y), at(x, y - 1), at(x, y + 1), cx, cy);
}

constexpr int kWarpsPerBlock = 4;
constexpr int kRowsInFlight = 6;

// A lane owns Vectors * 16 bytes of each row. The outer Steps columns of a strip become invalid, and are not
// stored.
template <class Real, int Vectors, int Steps>
__global__ void __launch_bounds__(32 * kWarpsPerBlock)
    fused(const Real* __restrict__ u, Real* __restrict__ next, int n, int strips, int band_rows, Real cx,
          Real cy) {
  constexpr int kPerVector = 16 / sizeof(Real);
  constexpr int kPerLane = Vectors * kPerVector;
  constexpr int kValid = 32 * kPerLane - 2 * Steps;
  static_assert(Steps % kPerVector == 0);
  struct alignas(16) Vector {
    Real v[kPerVector];
  };
  __shared__ Vector ring[kWarpsPerBlock][kRowsInFlight][32 * Vectors];

  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int task = blockIdx.x * kWarpsPerBlock + warp;
  const int x0 = task % strips * kValid, y0 = task / strips * band_rows;
  if (y0 >= n) return;
  const int x1 = min(x0 + kValid, n), y1 = min(y0 + band_rows, n);

  int source_column[Vectors];
  for (int v = 0; v < Vectors; ++v) source_column[v] = (x0 - Steps + (32 * v + lane) * kPerVector + n) % n;
  int source_row = (y0 - Steps + n) % n;
  auto prefetch = [&](int slot) {
    for (int v = 0; v < Vectors; ++v)
      __pipeline_memcpy_async(&ring[warp][slot][32 * v + lane], u + size_t(source_row) * n + source_column[v],
                              16);
    __pipeline_commit();
    source_row = source_row + 1 == n ? 0 : source_row + 1;
  };
  for (int slot = 0; slot < kRowsInFlight - 1; ++slot) prefetch(slot);

  Real south[Steps][kPerLane] = {}, centre[Steps][kPerLane] = {};
  for (int first = y0 - 2 * Steps; first < y1; first += kRowsInFlight) {
#pragma unroll
    for (int slot = 0; slot < kRowsInFlight; ++slot) {
      __pipeline_wait_prior(kRowsInFlight - 2);
      __syncwarp();
      prefetch((slot + kRowsInFlight - 1) % kRowsInFlight);
      Real row[kPerLane];
#pragma unroll
      for (int v = 0; v < Vectors; ++v) {
        const Vector loaded = ring[warp][slot][Vectors * lane + v];
        for (int k = 0; k < kPerVector; ++k) row[v * kPerVector + k] = loaded.v[k];
      }
#pragma unroll
      for (int t = 0; t < Steps; ++t) {
        const Real west = __shfl_up_sync(~0u, centre[t][kPerLane - 1], 1);
        const Real east = __shfl_down_sync(~0u, centre[t][0], 1);
        Real updated[kPerLane];
#pragma unroll
        for (int i = 0; i < kPerLane; ++i)
          updated[i] = diffuse(centre[t][i], i == 0 ? west : centre[t][i - 1],
                               i == kPerLane - 1 ? east : centre[t][i + 1], south[t][i], row[i], cx, cy);
#pragma unroll
        for (int i = 0; i < kPerLane; ++i) {
          south[t][i] = centre[t][i];
          centre[t][i] = row[i];
          row[i] = updated[i];
        }
      }
      const int y = first + slot;
#pragma unroll
      for (int v = 0; v < Vectors; ++v) {
        const int x = x0 - Steps + (Vectors * lane + v) * kPerVector;
        Vector stored;
        for (int k = 0; k < kPerVector; ++k) stored.v[k] = row[v * kPerVector + k];
        if (y >= y0 && y < y1 && x >= x0 && x < x1)
          *reinterpret_cast<Vector*>(next + size_t(y) * n + x) = stored;
      }
    }
  }
}

template <class Launch>
double median_seconds(Launch launch, int launches = 8) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> milliseconds(5);
  launch();
  for (float& elapsed : milliseconds) {
    check(cudaEventRecord(start));
    for (int i = 0; i < launches; ++i) launch();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&elapsed, start, stop));
  }
  check(cudaGetLastError());
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::ranges::sort(milliseconds);
  return milliseconds[2] * 1e-3 / launches;
}

template <class Real>
class Yardsticks {
 public:
  explicit Yardsticks(int n) : n_(n), cells_(size_t(n) * n) {
    for (Real** field : {&u_, &a_, &b_}) check(cudaMalloc(field, cells_ * sizeof(Real)));
    check(cudaMalloc(&differences_, sizeof *differences_));
    fill_random<<<cells_ / 256, 256>>>(u_, cells_);
    copy_rate_ = cells_ / median_seconds([&] { copy(u_, a_); });
    report("copy", copy_rate_);
    report("textbook", cells_ / median_seconds([&] { textbook_step(u_, a_); }));
  }
  ~Yardsticks() {
    for (Real* field : {u_, a_, b_}) cudaFree(field);
    cudaFree(differences_);
  }

  template <int Vectors, int Steps>
  void fused_steps() {
    copy(u_, a_);
    for (int t = 0; t < Steps; ++t) {
      textbook_step(a_, b_);
      std::swap(a_, b_);
    }
    constexpr int kValid = 32 * Vectors * 16 / sizeof(Real) - 2 * Steps;
    const int strips = (n_ + kValid - 1) / kValid;
    auto pass = [&](int band_rows) {
      const int tasks = strips * ((n_ + band_rows - 1) / band_rows);
      fused<Real, Vectors, Steps><<<(tasks + kWarpsPerBlock - 1) / kWarpsPerBlock, 32 * kWarpsPerBlock>>>(
          u_, b_, n_, strips, band_rows, kCx, kCy);
    };
    double best_seconds = 1e9;
    int best_rows = 0;
    for (int band_rows : {64, 128, 192, 256, 384, 512, 820, 1024}) {
      check(cudaMemset(b_, 0xFF, cells_ * sizeof(Real)));
      const double seconds = median_seconds([&] { pass(band_rows); });
      require_equal(a_, b_);
      if (seconds < best_seconds) best_seconds = seconds, best_rows = band_rows;
    }
    // Reported over a whole second, as a solver would run: short bursts read up to 13% higher.
    const double sustained = median_seconds([&] { pass(best_rows); }, 1 + int(0.2 / best_seconds));
    char name[64];
    std::snprintf(name, sizeof name, "fused T=%d, %d B/lane, %d rows", Steps, 16 * Vectors, best_rows);
    report(name, cells_ * Steps / sustained);
  }

 private:
  static constexpr Real kCx = Real(0.21), kCy = Real(0.17);

  void copy(const Real* from, Real* to) {
    check(cudaMemcpyAsync(to, from, cells_ * sizeof(Real), cudaMemcpyDeviceToDevice));
  }
  void textbook_step(const Real* from, Real* to) {
    textbook<<<dim3(n_ / 128, n_ / 2), dim3(128, 2)>>>(from, to, n_, kCx, kCy);
  }
  void require_equal(const Real* a, const Real* b) {
    unsigned long long wrong = 0;
    check(cudaMemset(differences_, 0, sizeof wrong));
    count_differences<<<cells_ / 256, 256>>>(a, b, cells_, differences_);
    check(cudaMemcpy(&wrong, differences_, sizeof wrong, cudaMemcpyDeviceToHost));
    if (wrong == 0) return;
    std::fprintf(stderr, "%llu cells differ from the textbook kernel\n", wrong);
    std::exit(1);
  }
  void report(const char* name, double rate) {
    std::printf("float%zu %5d^2  %-34s %7.0f Gcell/s  %5.2f x copy\n", 8 * sizeof(Real), n_, name,
                rate * 1e-9, rate / copy_rate_);
  }

  int n_;
  size_t cells_;
  Real *u_, *a_, *b_;
  unsigned long long* differences_;
  double copy_rate_;
};

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 16384;
  if (n <= 0 || n % 256 != 0) return std::fprintf(stderr, "n must be a positive multiple of 256\n"), 2;
  {
    Yardsticks<double> run(n);
    run.fused_steps<2, 4>();
    run.fused_steps<2, 6>();
    run.fused_steps<2, 8>();
    run.fused_steps<2, 10>();
    run.fused_steps<2, 12>();
    run.fused_steps<3, 8>();
  }
  Yardsticks<float> run(n);
  run.fused_steps<1, 8>();
  run.fused_steps<1, 12>();
  run.fused_steps<1, 16>();
  run.fused_steps<2, 8>();
  run.fused_steps<2, 12>();
}
