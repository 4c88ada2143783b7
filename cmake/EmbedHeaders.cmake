# Writes OUTPUT, a source file that holds the text of HEADERS. Their paths are relative to ROOT.
set(entries "")
foreach(header IN LISTS HEADERS)
  file(READ "${ROOT}/${header}" text)
  string(APPEND entries "      EmbeddedHeader{\"${header}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"kernels/cuda/formula/embedded_headers.hpp\"

#include <array>

std::span<const halocline::cuda::EmbeddedHeader> halocline::cuda::embedded_headers() {
  static constexpr std::array headers{
${entries}  };
  return headers;
}
")
