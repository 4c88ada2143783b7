#include "io/input/tiff/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <mutex>

namespace halocline::tiff {
namespace {

constexpr std::size_t longest_message = 256;
using Message = std::array<char, longest_message>;

/// The first message of each kind that libtiff has had for this thread since `listen`.
struct Messages {
  Message error{};
  Message warning{};
  Message lost_tag{};  ///< A warning that a tag's value lies beyond the file's end.
};
thread_local Messages messages;

void keep_first(Message& message, const char* format, va_list arguments) {
  if (message.front() == '\0' && std::vsnprintf(message.data(), message.size(), format, arguments) <= 0)
    message = {"libtiff gives no cause"};
}

void note_error(const char* /*module*/, const char* format, va_list arguments) {
  keep_first(messages.error, format, arguments);
}

void note_warning(const char* /*module*/, const char* format, va_list arguments) {
  // These are about how sound data were encoded.
  constexpr std::array harmless{"Old-style LZW", "JPEG strip size exceeds", "The JPEG strip/tile is encoded"};
  const std::string_view text = format;
  if (std::ranges::any_of(harmless, [&](const char* start) { return text.starts_with(start); })) return;
  keep_first(text.starts_with("IO error") ? messages.lost_tag : messages.warning, format, arguments);
}

/// The handlers are those of the whole process, since a handle can have its own only from libtiff 4.5 on.
void listen() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    TIFFSetErrorHandler(note_error);
    TIFFSetWarningHandler(note_warning);
  });
  messages = {};
}

std::optional<std::string> first_of(std::initializer_list<Message> candidates) {
  for (const Message& message : candidates) {
    if (message.front() != '\0') return message.data();
  }
  return {};
}

/// libtiff takes a directory for the last one if the file ends in its link to the next.
void require_whole_directory(const TiffFile& tiff) {
  const auto read = [&](Index offset, int bytes) {
    return static_cast<Index>(tiff.file().read_unsigned(offset, bytes, TIFFIsBigEndian(tiff.handle()) != 0));
  };
  const bool is_big = read(offsetof(TIFFHeaderCommon, tiff_version), 2) == TIFF_VERSION_BIG;
  const int count_bytes = is_big ? 8 : 2;
  const int entry_bytes = is_big ? 20 : 12;
  const int link_bytes = is_big ? 8 : 4;
  const Index entries = read(tiff.directory(), count_bytes);
  if (tiff.directory() + count_bytes + entries * entry_bytes + link_bytes > tiff.file().size())
    tiff.file().refuse_as_damaged("it ends within the tags of a page");
}

}  // namespace

TiffFile::TiffFile(const DataFile& file) : file_(file), handle_(nullptr, TIFFCleanup) {
  listen();
  // 'm' turns off memory mapping, under which a failed read would be a signal.
  handle_.reset(TIFFFdOpen(file.descriptor(), file.path().filename().c_str(), "rm"));
  arrive(handle_ != nullptr);
}

bool TiffFile::go_to_next_directory() {
  if (TIFFLastDirectory(handle()) != 0) {
    require_whole_directory(*this);
    return false;
  }
  listen();
  arrive(TIFFReadDirectory(handle()) == 1);
  return true;
}

void TiffFile::go_to(Index directory) {
  if (directory == directory_) return;
  listen();
  arrive(TIFFSetSubDirectory(handle(), directory) == 1);
}

void TiffFile::arrive(bool has_succeeded) {
  directory_ = 0;
  if (!has_succeeded || messages.lost_tag.front() != '\0') {
    const auto cause = first_of({messages.error, messages.lost_tag, messages.warning});
    file_.refuse_as_damaged("the tags of a page cannot be read" + (cause ? " (" + *cause + ")" : ""));
  }
  directory_ = static_cast<Index>(TIFFCurrentDirOffset(handle()));
}

std::string TiffFile::text(std::uint32_t tag) const {
  const TIFFField* field = TIFFFindField(handle(), tag, TIFF_ASCII);
  if (field == nullptr) return "";
  const char* characters = nullptr;
  if (TIFFFieldPassCount(field) == 0)
    return TIFFGetField(handle(), tag, &characters) == 1 && characters != nullptr ? characters : "";
  // A tag that libtiff does not know comes with its length.
  std::uint32_t length = 0;
  if (TIFFGetField(handle(), tag, &length, &characters) != 1 || characters == nullptr) return "";
  return {characters, std::find(characters, characters + length, '\0')};
}

std::optional<std::string> TiffFile::decode(std::uint32_t chunk, std::span<std::byte> bytes) const {
  listen();
  const auto read = TIFFIsTiled(handle()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  const bool is_complete = read(handle(), chunk, bytes.data(), std::ssize(bytes)) == std::ssize(bytes);
  // The JPEG and fax decoders only warn of damage, and make up the pixels.
  if (auto cause = first_of({messages.error, messages.warning})) return cause;
  return is_complete ? std::nullopt : std::optional<std::string>("it has too few pixels");
}

}  // namespace halocline::tiff
