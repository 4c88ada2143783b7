#include "solver/run/file_writer.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solver/run/spare_memory.hpp"

namespace halocline {
namespace {

FileShares shares_of(const Subdomain& subdomain, const FieldDescription& field) {
  std::vector<Box> blocks(subdomain.communicator().size());
  for (int rank = 0; rank < std::ssize(blocks); ++rank)
    blocks[rank] = subdomain.layout().owned(rank, field.location);
  return {subdomain.grid().counts(field.location), std::move(blocks), subdomain.precision()};
}

}  // namespace

FileWriter::FileWriter(Subdomain& subdomain, const Placement& placement, std::vector<FieldDescription> fields,
                       Console& console)
    : subdomain_(subdomain),
      placement_(placement),
      fields_(std::move(fields)),
      console_(console),
      communicator_(subdomain.communicator().split(0)) {}

WriteProgress FileWriter::progress() const {
  WriteProgress progress = waited_for_;
  if (background_) progress.merge(background_->progress());
  return progress;
}

void FileWriter::write(FileRequest request, std::span<const FieldToWrite> fields, AfterFile after) {
  if (!has_chosen_memory_ && after == AfterFile::run_goes_on) choose_memory();
  if (background_) return background_->write(std::move(request), fields);
  communicator_.on_root(request.before);
  const Stopwatch stopwatch;
  write_snapshot(communicator_, request.path, request.header, subdomain_.grid(), fields,
                 subdomain_.transfer());
  waited_for_.add_finished(stopwatch.seconds());
  communicator_.on_root(request.after);
}

void FileWriter::poll() {
  if (background_) background_->poll();
}

void FileWriter::finish() {
  if (background_) background_->finish();
}

void FileWriter::choose_memory() {
  has_chosen_memory_ = true;
  std::vector<FileShares> shares;
  for (const FieldDescription& field : fields_) shares.push_back(shares_of(subdomain_, field));
  if (try_background(MemoryKind::device, shares)) return;
  const std::string size = format_bytes(communicator_.max(WriteBuffer::bytes(shares, communicator_.rank())));
  const bool is_on_host = placement_.on_gpu() && try_background(MemoryKind::staging, shares);
  console_.say("writes",
               is_on_host ? fmt::format("go through host memory, as a GPU cannot spare {} for a rank", size)
                          : fmt::format("make the run wait, as the memory cannot spare {} for a rank", size));
}

bool FileWriter::try_background(MemoryKind kind, std::span<const FileShares> shares) {
  const int rank = communicator_.rank();
  if (!can_spare(communicator_, placement_, kind, WriteBuffer::bytes(shares, rank))) return false;
  const bool is_on_gpu = placement_.on_gpu() && kind == MemoryKind::device;
  std::vector<std::string> names(fields_.size());
  std::ranges::transform(fields_, names.begin(), &FieldDescription::name);
  const auto bind = [&] {
    if (is_on_gpu) bind_to_gpu(placement_.ranks[rank].device);
  };
  try {
    communicator_.together([&] {
      WriteBuffer buffer(subdomain_.backend(), kind, is_on_gpu ? make_gpu_backend() : nullptr, shares, rank);
      subdomain_.backend().wait();  // Binding changes a limit of the device, so nothing may be running.
      background_ = std::make_unique<BackgroundWriter>(communicator_, subdomain_.grid(), names,
                                                       std::move(buffer), bind);
    });
  } catch (const SharedError&) {
    // Some rank was refused its memory or its thread after all. The run can do without them.
    background_.reset();
  }
  return background_ != nullptr;
}

}  // namespace halocline
