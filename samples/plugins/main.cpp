// Runs a sound through effects whose kernels come from shared libraries.
//
//     plugins ./echo.so ./fade.so
#include <dlfcn.h>

#include <iostream>
#include <memory>
#include <span>

#include "effect.hpp"

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: plugins ./echo.so ./fade.so ...");
  clk::buffer<float> sound{8, 4, 0, 0, 0, 0, 0, 0};
  std::cout << "before: " << sound << '\n';

  for (const char* path : std::span(argv + 1, argv + argc)) {
    // Unloading need not wait: the runtime keeps what a launch in flight needs.
    const std::unique_ptr<void, int (*)(void*)> library(dlopen(path, RTLD_NOW), dlclose);
    void* effect = library != nullptr ? dlsym(library.get(), "apply_effect") : nullptr;
    if (effect == nullptr) throw std::runtime_error(dlerror());
    reinterpret_cast<decltype(&apply_effect)>(effect)(sound);
  }
  std::cout << "after:  " << sound << '\n';
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
