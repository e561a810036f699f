// Under MANAGED, decides which captures a kernel knows by the host's own addresses.
//
// A pointer that is read from memory stays the host's address, and each access looks it up.
// Captures cross as ranges and copies instead, which is much faster. But one whose address is
// compared with such a pointer, shares a variable with one, or is stored, must be the host's
// address too.
#pragma once

#include "passes/bind/choose_arguments.hpp"

namespace clkc::passes {

/// The last part of `bind_captures`. It also finds the kernel's pointees.
void use_host_addresses(ir::Builder& build, ir::Kernel& kernel, const Assembled& assembled);

}  // namespace clkc::passes
