// Turns a touch of a protected page into a call on an ordinary thread, since a signal handler may
// neither take locks nor call a driver.
#pragma once

namespace clk::detail::host {

/// Makes `address` accessible, and says whether it is one that the runtime protects.
using fault_server = bool (*)(const void* address);

/// Call it before protecting pages. It puts a SIGSEGV handler in front of the program's, also if
/// that came later, and passes on every fault that is no server's. False if it cannot.
bool catch_page_faults(fault_server server);

/// Call it when a protection has changed. A fault that repeats without a change is the program's.
void note_protection_changed() noexcept;

}  // namespace clk::detail::host
