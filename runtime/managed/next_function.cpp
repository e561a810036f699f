#include "managed/next_function.hpp"

#include <dlfcn.h>

#include <string>
#include <string_view>

#include "support/own_allocations.hpp"
#include "support/text.hpp"

namespace clk::detail::heap {

void* find_next(const char* name, const void* caller) {
  const own_allocations for_loader;
  // Before glibc 2.36, `dlsym` gives the oldest version.
  void* found = std::string_view(name).starts_with("pthread_cond")
                    ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2")
                    : nullptr;
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  if (Dl_info object{}; found == nullptr && dladdr(caller, &object) != 0) {
    const std::string profiling_name =
        std::string_view(name).starts_with("MPI_") ? concat("P", name) : name;
    found = dlsym(dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD), profiling_name.c_str());
  }
  return found;
}

}  // namespace clk::detail::heap
