#pragma once

namespace halocline {

/// When a resumed run's snapshot or row counts as repeating an earlier one, which it may then replace.
enum class RepeatRule {
  same_bits,
  same_time,  ///< For a folder of an older release, which may have rounded differently.
};

}  // namespace halocline
