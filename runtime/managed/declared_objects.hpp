// The bounds of variables: the program's static ones from its symbol table, and the local arrays of
// functions that launch, which clkc makes announce themselves.
#pragma once

#include <cstdint>
#include <memory>

#include "support/known_objects.hpp"

namespace clk::detail::heap {

/// As `known_objects::around`.
interval variable_around(std::uintptr_t address);

/// The variables and the buffers. It gives the same object for as long as those are the same.
std::shared_ptr<const known_objects> all_known_objects();

}  // namespace clk::detail::heap
