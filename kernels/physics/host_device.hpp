#pragma once

/// Marks a formula that both back ends compile.
#ifdef __CUDACC__
#define HALOCLINE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HALOCLINE_HOST_DEVICE [[gnu::always_inline]] inline
#endif
