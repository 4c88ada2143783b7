#include "io/input/tiff/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <limits>

namespace halocline::tiff {
namespace {

constexpr std::uint32_t gdal_no_data_tag = 42113;

/// So that no count of a page's or a tile's bytes can overflow.
constexpr Index longest_side = Index{1} << 28;

void require_one_sample(const TiffFile& tiff) {
  const auto samples = tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  const auto colours = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (samples != 1) {
    tiff.file().refuse(fmt::format(
        "has {} samples in each pixel, as an RGB image or one with alpha has; save one channel, as grey or "
        "with a palette. tifffile takes an axis of length 3 or 4 for colours, unless it is given "
        "photometric='minisblack'",
        samples));
  }
  if (colours != PHOTOMETRIC_MINISBLACK && colours != PHOTOMETRIC_MINISWHITE &&
      colours != PHOTOMETRIC_PALETTE) {
    tiff.file().refuse(fmt::format(
        "has a page of photometric interpretation {}; save it as grey or with a palette, and without a mask",
        colours));
  }
  if (tiff.number<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1)
    tiff.file().refuse("holds a volume in a single page; save it with a page for each z");
}

NumberKind read_kind(const TiffFile& tiff) {
  switch (tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
      return NumberKind::unsigned_integer;
    case SAMPLEFORMAT_INT:
      return NumberKind::signed_integer;
    case SAMPLEFORMAT_IEEEFP:
      return NumberKind::real;
    default:
      tiff.file().refuse("holds complex numbers; save real ones");
  }
}

Index read_side(const TiffFile& tiff, std::uint32_t tag) {
  const Index side = tiff.number<std::uint32_t>(tag, 0);
  if (side < 1 || side > longest_side)
    tiff.file().refuse_as_damaged(fmt::format("a page or a tile claims a side of {} pixels", side));
  return side;
}

PageFormat read_format(const TiffFile& tiff) {
  require_one_sample(tiff);
  const PageFormat format{.width = read_side(tiff, TIFFTAG_IMAGEWIDTH),
                          .height = read_side(tiff, TIFFTAG_IMAGELENGTH),
                          .kind = read_kind(tiff),
                          .bits = tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)};
  const bool shares_bytes =
      format.kind == NumberKind::unsigned_integer && format.bits > 0 && CHAR_BIT % format.bits == 0;
  if (!shares_bytes && (format.bits % CHAR_BIT != 0 || !format.decoded_type().is_readable()))
    tiff.file().refuse(fmt::format("has {}; save it with 16, 32 or 64 bits", format.describe()));
  return format;
}

/// Refuses a chunk that the file lacks in whole or in part. Returns whether the chunks follow each other
/// without a gap, given that they are not compressed.
bool check_chunks(const TiffFile& tiff, const PageFormat& format, const Page& page, std::size_t number) {
  const Index count = divide_up(format.width, page.chunk_width) * divide_up(format.height, page.chunk_height);
  const auto size = static_cast<std::uint64_t>(tiff.file().size());
  bool is_gapless = true;
  std::uint64_t end = 0;
  for (Index chunk = 0; chunk < count; ++chunk) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff.handle(), chunk);
    const std::uint64_t bytes = TIFFGetStrileByteCount(tiff.handle(), chunk);
    const std::uint64_t plain_bytes = page.rows_of_chunk(chunk, format) * format.row_bytes(page.chunk_width);
    if (offset == 0 || bytes == 0) {
      tiff.file().refuse(fmt::format(
          "has no pixels for a part of page {}; it is sparse or unfinished, so write it in full", number));
    }
    if (offset > size || bytes > size - offset || (!page.is_compressed && bytes < plain_bytes))
      tiff.file().refuse_as_damaged(fmt::format("some pixels of page {} are lost", number));
    is_gapless = is_gapless && (chunk == 0 || offset == end);
    end = offset + plain_bytes;
  }
  return is_gapless;
}

Page read_page(const TiffFile& tiff, const PageFormat& format, std::size_t number) {
  const auto compression = tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0) {
    tiff.file().refuse(fmt::format(
        "uses TIFF compression {}, which this libtiff lacks; save it with deflate or LZW", compression));
  }
  Page page{.directory = tiff.directory(),
            .is_tiled = TIFFIsTiled(tiff.handle()) != 0,
            .is_compressed = compression != COMPRESSION_NONE};
  const Index strip_rows = tiff.number(TIFFTAG_ROWSPERSTRIP, std::numeric_limits<std::uint32_t>::max());
  page.chunk_width = page.is_tiled ? read_side(tiff, TIFFTAG_TILEWIDTH) : format.width;
  page.chunk_height =
      page.is_tiled ? read_side(tiff, TIFFTAG_TILELENGTH) : std::clamp<Index>(strip_rows, 1, format.height);
  const bool is_gapless = check_chunks(tiff, format, page, number);
  const bool has_plain_bytes =
      format.bits >= CHAR_BIT &&
      tiff.number<std::uint16_t>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) == FILLORDER_MSB2LSB;
  if (is_gapless && has_plain_bytes && !page.is_compressed && !page.is_tiled)
    page.raw_offset = static_cast<Index>(TIFFGetStrileOffset(tiff.handle(), 0));
  return page;
}

void add_page(const TiffFile& tiff, PageList& list) {
  const PageFormat format = read_format(tiff);
  const std::size_t number = list.pages.size();
  if (number == 0) {
    list.format = format;
    list.is_swapped = TIFFIsByteSwapped(tiff.handle()) != 0;
    list.description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
    list.no_data_text = tiff.text(gdal_no_data_tag);
  } else if (format != list.format) {
    tiff.file().refuse(
        fmt::format("has pages that differ: page 0 has {}, but page {} has {}; save a stack of like pages",
                    list.format.describe(), number, format.describe()));
  }
  list.pages.push_back(read_page(tiff, format, number));
}

}  // namespace

NumberType PageFormat::decoded_type() const { return {kind, static_cast<int>(row_bytes(1))}; }

Index PageFormat::row_bytes(Index pixels) const { return divide_up(pixels * bits, CHAR_BIT); }

std::string PageFormat::describe() const {
  const std::string_view integers = kind == NumberKind::signed_integer ? "integers" : "unsigned integers";
  return fmt::format("{} x {} pixels of {}-bit {}", width, height, bits,
                     kind == NumberKind::real ? "reals" : integers);
}

Index Page::rows_of_chunk(Index chunk, const PageFormat& format) const {
  return is_tiled ? chunk_height : std::min(chunk_height, format.height - chunk * chunk_height);
}

PageList list_pages(TiffFile& tiff) {
  PageList list;
  do {
    if ((tiff.number<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) == 0)
      add_page(tiff, list);
  } while (tiff.go_to_next_directory());
  if (list.pages.empty())
    tiff.file().refuse("has only previews of reduced resolution; save the full image as its own file");
  return list;
}

}  // namespace halocline::tiff
