#include "io/input/tiff/chunk_decoder.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <climits>

#include "core/text.hpp"

namespace halocline::tiff {
namespace {

bool is_deflated(const TiffFile& tiff) {
  const auto compression = tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  return compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
}

/// Returns the size of a deflated chunk, or nothing if it fails its checksum or is larger than `most_bytes`.
/// libtiff stops when it has enough pixels, so it misses all damage that makes a chunk longer.
std::optional<Index> verify_deflated(const TiffFile& tiff, std::uint32_t chunk, Index most_bytes) {
  std::vector<Bytef> packed(TIFFGetStrileByteCount(tiff.handle(), chunk));
  tiff.file().read(static_cast<Index>(TIFFGetStrileOffset(tiff.handle(), chunk)),
                   std::as_writable_bytes(std::span(packed)));
  if (tiff.number<std::uint16_t>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB)
    TIFFReverseBits(packed.data(), std::ssize(packed));
  std::vector<Bytef> unpacked(most_bytes);
  uLongf size = unpacked.size();
  if (uncompress(unpacked.data(), &size, packed.data(), packed.size()) != Z_OK) return {};
  return static_cast<Index>(size);
}

/// Some writers pad a page's last strip to the full height. libdeflate then leaves its last pixels unset.
void avoid_libdeflate([[maybe_unused]] const TiffFile& tiff) {
#ifdef TIFFTAG_DEFLATE_SUBCODEC
  if (TIFFSetField(tiff.handle(), TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB) != 1)
    tiff.file().refuse("has a padded strip that this libtiff cannot read; save it with LZW");
#endif
}

/// Fills `bytes`, which are fewer than `full_bytes` in a page's last strip. Returns what is wrong, if
/// anything.
std::optional<std::string> unpack(TiffFile& tiff, std::uint32_t chunk, Index full_bytes, Chunk& bytes) {
  if (is_deflated(tiff)) {
    const std::optional<Index> size = verify_deflated(tiff, chunk, full_bytes);
    if (!size || *size < std::ssize(bytes)) return "its deflate stream is broken";
    if (*size > std::ssize(bytes)) avoid_libdeflate(tiff);
  }
  return tiff.decode(chunk, bytes);
}

/// Gives a byte to each pixel of fewer than 8 bits. A stored row starts with the highest bits of a new byte.
Chunk widen_pixels(const Chunk& packed, const PageFormat& format, Index width) {
  const Index row_bytes = format.row_bytes(width);
  const Index rows = std::ssize(packed) / row_bytes;
  const auto mask = static_cast<std::byte>((1 << format.bits) - 1);
  Chunk pixels(rows * width);
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < width; ++column) {
      const Index bit = column * format.bits;
      const std::byte shared = packed[row * row_bytes + bit / CHAR_BIT];
      pixels[row * width + column] = shared >> (CHAR_BIT - format.bits - bit % CHAR_BIT) & mask;
    }
  }
  return pixels;
}

}  // namespace

Chunk decode_chunk(TiffFile& tiff, const PageList& list, Index page_number, Index chunk_number) {
  const PageFormat& format = list.format;
  const Page& page = list.pages[page_number];
  const std::string_view noun = page.is_tiled ? "tile" : "strip";
  const Index decoded_bytes = page.chunk_height * page.chunk_width * format.decoded_type().bytes;
  if (decoded_bytes > most_decoded_bytes) {
    tiff.file().refuse(fmt::format("has a {} that unpacks to {}; save it in strips or tiles of at most {}",
                                   noun, format_bytes(static_cast<double>(decoded_bytes)),
                                   format_bytes(most_decoded_bytes)));
  }
  tiff.go_to(page.directory);
  const Index row_bytes = format.row_bytes(page.chunk_width);
  Chunk bytes(page.rows_of_chunk(chunk_number, format) * row_bytes);
  if (const auto fault = unpack(tiff, chunk_number, page.chunk_height * row_bytes, bytes)) {
    tiff.file().refuse_as_damaged(
        fmt::format("{} {} of page {} cannot be unpacked ({})", noun, chunk_number, page_number, *fault));
  }
  if (format.bits < CHAR_BIT) return widen_pixels(bytes, format, page.chunk_width);
  return bytes;
}

}  // namespace halocline::tiff
