#include "io/output/share_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "io/files.hpp"
#include "kernels/cpu/fields/host_loops.hpp"

namespace halocline {
namespace {

/// Some bytes of a field that one system call writes.
struct Piece {
  std::size_t place = 0;
  Stretch bytes;
};

/// A piece in host memory, with the values that begin in it.
struct LoadedPiece {
  std::span<const std::byte> bytes;
  Stretch values;
  const std::byte* first_value;
  Precision precision;

  std::uint64_t checksum() const {
    FieldStatistics statistics;
    with_real_type(precision, [&]<class Real>(Real) {
      const auto* value = reinterpret_cast<const Real*>(first_value);
      for (Index index = values.begin; index < values.end; ++index) statistics.add(*value++, index);
    });
    return statistics.checksum();
  }
};

class ShareWriter {
 public:
  ShareWriter(const std::filesystem::path& path, WriteBuffer& buffer, std::span<const FieldPlace> places,
              int rank, const std::atomic<bool>& cancelled)
      : path_(path), buffer_(buffer), places_(places), rank_(rank), cancelled_(cancelled) {}

  /// Also sums the checksums, while the disk is busy.
  void write(std::span<ShareReport> reports) const {
    const OpenFile file(path_, O_WRONLY);
    for (const FieldPlace& place : places_) {
      for (const Stretch& bytes : bytes_of(place)) file.reserve(place.offset + bytes.begin, bytes.size());
    }
    for (const Piece& piece : pieces()) {
      if (cancelled_) return;
      const LoadedPiece loaded = load(piece);
      file.write_at(offset_of(piece), loaded.bytes);
      file.start_sync(offset_of(piece), piece.bytes.size());
      reports[piece.place].checksum += loaded.checksum();
    }
    file.sync();
  }

  void read_back(std::span<ShareReport> reports) const {
    const OpenFile file(path_, O_RDONLY);
    for (const Piece& piece : pieces()) {
      if (cancelled_) return;
      const std::span<const std::byte> held = load(piece).bytes;
      const std::size_t count = file.read_at(offset_of(piece), {buffer_.scratch(), held.size()});
      if (count != held.size() || std::memcmp(buffer_.scratch(), held.data(), count) != 0)
        reports[piece.place].differs = true;
    }
  }

 private:
  std::vector<Stretch> bytes_of(const FieldPlace& place) const {
    return buffer_.shares(place.field).written_bytes(rank_, place.offset);
  }

  Index offset_of(const Piece& piece) const { return places_[piece.place].offset + piece.bytes.begin; }

  /// Pieces end at multiples of their size in the file, as stripes do. They are half of what the buffer can
  /// load, which leaves room for the rest of the values that they cut.
  std::vector<Piece> pieces() const {
    const Index size = buffer_.piece_bytes() / 2;
    std::vector<Piece> pieces;
    for (std::size_t place = 0; place < places_.size(); ++place) {
      const Index offset = places_[place].offset;
      for (Stretch rest : bytes_of(places_[place])) {
        for (; rest.size() > 0; rest.begin = pieces.back().bytes.end) {
          const Index end = std::min(round_up(offset + rest.begin + 1, size) - offset, rest.end);
          pieces.push_back({place, {rest.begin, end}});
        }
      }
    }
    return pieces;
  }

  LoadedPiece load(const Piece& piece) const {
    const std::size_t field = places_[piece.place].field;
    const Index size = buffer_.shares(field).value_bytes();
    const Stretch touched{piece.bytes.begin / size, divide_up(piece.bytes.end, size)};
    const Stretch begun{divide_up(piece.bytes.begin, size), touched.end};
    std::byte* address = buffer_.load(field, touched);
    if (places_[piece.place].has_voids) {
      cpu::turn_voids_into_nan(
          FieldView::packed(address, {{}, {touched.size(), 1, 1}}, buffer_.shares(field).precision()));
    }
    return {.bytes = {address + piece.bytes.begin % size, static_cast<std::size_t>(piece.bytes.size())},
            .values = begun,
            .first_value = address + (begun.begin - touched.begin) * size,
            .precision = buffer_.shares(field).precision()};
  }

  const std::filesystem::path& path_;
  WriteBuffer& buffer_;
  std::span<const FieldPlace> places_;
  int rank_;
  const std::atomic<bool>& cancelled_;
};

}  // namespace

void ShareReport::merge(const ShareReport& other) {
  checksum += other.checksum;
  differs = differs || other.differs;
}

std::vector<ShareReport> write_share(const std::filesystem::path& path, WriteBuffer& buffer,
                                     std::span<const FieldPlace> places, int rank,
                                     const std::atomic<bool>& cancelled) {
  if (!std::filesystem::exists(path))
    throw FileError(fmt::format("cannot find '{}'; all ranks must share its folder", path.string()));
  const ShareWriter writer(path, buffer, places, rank, cancelled);
  std::vector<ShareReport> reports(places.size());
  writer.write(reports);
  writer.read_back(reports);
  return reports;
}

}  // namespace halocline
