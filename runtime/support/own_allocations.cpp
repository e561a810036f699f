// The linker sends the shared runtime's own calls of `operator new` here.
#include "support/own_allocations.hpp"

#include <cstddef>

#ifdef CLK_WRAPS_NEW

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" void* __real__Znwm(std::size_t bytes);

extern "C" [[gnu::visibility("hidden")]] void* __wrap__Znwm(std::size_t bytes) {
  const clk::detail::own_allocations scope;
  return __real__Znwm(bytes);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#endif
