#pragma once

namespace muslin::cli {

// From here on, the first Ctrl-C or SIGTERM only asks the run to stop, so that its frames can be written. Another, two
// seconds later, ends the process at once.
void defer_interruptions();

bool is_interrupted();

// Ends the process by the signal that was deferred, if one was, so that a shell's loop stops too.
void finish_interruption();

}  // namespace muslin::cli
