#pragma once

#include <memory>
#include <span>

#include "io/console.hpp"
#include "io/output/background_writer.hpp"
#include "mpi/placement.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Whether a run takes more steps after a file.
enum class AfterFile { run_goes_on, run_stops };

/// Writes a run's snapshots and checkpoints in order. It does so in the background if all ranks have memory
/// to spare, and otherwise makes the run wait.
///
/// It takes that memory for the first file after which the run goes on, and keeps it.
class FileWriter {
 public:
  /// `fields` are all that any file will have.
  FileWriter(Subdomain& subdomain, const Placement& placement, std::vector<FieldDescription> fields,
             Console& console);

  bool would_wait(Index step) const { return background_ && background_->would_wait(step); }
  WriteProgress progress() const;

  // These are collective, and as in BackgroundWriter.
  void write(FileRequest request, std::span<const FieldToWrite> fields, AfterFile after);
  void poll();
  void finish();

 private:
  void choose_memory();
  bool try_background(MemoryKind kind, std::span<const FileShares> shares);

  Subdomain& subdomain_;
  const Placement& placement_;
  std::vector<FieldDescription> fields_;
  Console& console_;
  Communicator communicator_;  ///< Its own, so that its messages cannot be taken for halos.
  bool has_chosen_memory_ = false;
  WriteProgress waited_for_;
  std::unique_ptr<BackgroundWriter> background_;
};

}  // namespace halocline
