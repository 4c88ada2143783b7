#pragma once

namespace halocline {

/// From now on SIGUSR1, SIGTERM and SIGINT only ask the run to stop, however often they come. A closed
/// pipe or a file size limit gives an error instead of ending the process.
void catch_stop_signals();

/// Whether one of those signals has reached this process.
bool stop_signal_received();

}  // namespace halocline
