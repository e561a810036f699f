// The graph of the types that a kernel may reach through the host's pointers. It goes by types
// alone: a member counts if any code names it, and a type is indexed if any pointer to it moves.
#pragma once

#include <optional>
#include <vector>

#include "ir/kernel.hpp"

namespace clkc::analysis {

/// The cast of a virtual call holds only if the object has, `count` bytes in, the vtable pointer in
/// its `stride`. This stands for those until the stub names them.
inline constexpr std::uint64_t some_vtable = 1;

/// Starts from the kernel's arguments. Pointers must not have their spaces yet.
std::vector<ir::Pointee> find_pointees(const ir::Kernel& kernel);

std::optional<std::size_t> pointee_number(const ir::Kernel& kernel, const ir::Type* type);

/// The type of the object or the elements that the argument gives to the device.
const ir::Type* crossing_type(const ir::Argument& argument);

/// Whether it is one of the prelude's functions that take the host's pointers.
inline bool uses_heap(const ir::Builtin& builtin) { return builtin.name.starts_with("clk_heap_"); }

}  // namespace clkc::analysis
