# Stops at once where the build would fail later. It asks the library, which clang++ shares with g++.

try_compile(is_recent SOURCE_FROM_CONTENT release.cpp [[
#include <version>
static_assert(_GLIBCXX_RELEASE >= 16);
int main() {}
]] NO_CACHE)
if(NOT is_recent)
  message(FATAL_ERROR "Building clk needs GCC 16 or later, or clang++ with its libstdc++, but the "
                      "compiler is ${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_VERSION}). "
                      "An installed clk also serves older compilers.")
endif()
