#include "core/spare_memory.hpp"

#include "core/lane.hpp"
#include "core/storage.hpp"
#include "host/memory.hpp"
#include "opencl/memory.hpp"

namespace clk::detail {

bool release_all_spare_memory() {
  bool freed = storage::abandoned_bytes() != 0;
  if (freed) {
    for (lane* each : lane::all()) each->drain();
  }
  for (const lane* each : lane::all()) {
    if (each->driver() != nullptr) freed |= opencl::release_spare_memory(*each->driver());
  }
  return host::release_spare_blocks() || freed;
}

}  // namespace clk::detail
