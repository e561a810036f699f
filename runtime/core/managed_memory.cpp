#include "core/managed_memory.hpp"

#include <clk/managed.hpp>

namespace clk {

using detail::managed_memory;

constinit std::atomic<managed_memory*> detail::managed{nullptr};

void bring_home(const void* first, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(first);
  if (managed_memory* memory = detail::managed) memory->bring_home({address, address + bytes});
}

bool detail::holds_device_memory() noexcept {
  const managed_memory* memory = managed;
  return memory != nullptr && memory->holds_device_memory;
}

bool detail::is_on_device(const void* address) {
  return holds_device_memory() &&
         managed.load()->is_on_device(reinterpret_cast<std::uintptr_t>(address));
}

}  // namespace clk
