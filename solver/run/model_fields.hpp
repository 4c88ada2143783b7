#pragma once

#include <filesystem>

#include "io/output/snapshot_writer.hpp"
#include "solver/run/damage.hpp"
#include "solver/run/problem.hpp"

namespace halocline {

/// Those of a problem's fields that are part of its state.
std::vector<FieldDescription> state_fields(const Problem& problem);
/// Those that every snapshot has.
std::vector<FieldDescription> fields_for_readers(const Problem& problem);

bool all_finite(const StateStatistics& state);
std::uint64_t checksum_of(const StateStatistics& state);

/// A model's fields taken together: measured, listed for a file, and read. Every operation is collective.
class ModelFields {
 public:
  ModelFields(const Problem& problem, Model& model, Subdomain& subdomain)
      : all_(problem.fields()), state_(state_fields(problem)), model_(model), subdomain_(subdomain) {}

  const std::vector<FieldDescription>& descriptions() const { return all_; }

  StateStatistics statistics() const;

  /// A snapshot has all fields if a run can restart from it, and a checkpoint has those of the state. `state`
  /// must be up to date.
  std::vector<FieldToWrite> for_snapshot(const StateStatistics& state, bool is_restart_point) const;
  std::vector<FieldToWrite> for_checkpoint(const StateStatistics& state) const {
    return to_write(state_, state);
  }

  /// Reads the state from a file. Returns the fault if any rank cannot read its part, or the state does not
  /// have this checksum. The state may then be partly overwritten.
  std::optional<ReadFault> read_state(const std::filesystem::path& path, std::uint64_t checksum) const;

 private:
  FieldView view_of(const FieldDescription& field) const;
  std::vector<FieldToWrite> to_write(const std::vector<FieldDescription>& fields,
                                     const StateStatistics& state) const;

  std::vector<FieldDescription> all_;
  std::vector<FieldDescription> state_;
  Model& model_;
  Subdomain& subdomain_;
};

}  // namespace halocline
