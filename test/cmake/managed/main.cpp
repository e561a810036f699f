// main [LIBRARY]: memory goes both ways across a library's border, and outlives the library.
#include <dlfcn.h>

#include <cstdio>

extern "C" [[gnu::weak]] int* sums_of_pairs(int** pairs, int count);

namespace {

constexpr int count = 10000;
int* const before_main = new int[2]{20, 22};

}  // namespace

int main(int argument_count, char** arguments) {
  void* const library = argument_count > 1 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
  auto* const function =
      library != nullptr
          ? reinterpret_cast<decltype(&sums_of_pairs)>(dlsym(library, "sums_of_pairs"))
          : sums_of_pairs;
  int on_stack[] = {3, 4};
  int** const pairs = new int*[count];
  for (int i = 0; i < count; ++i) pairs[i] = i % 2 == 0 ? before_main : on_stack;
  const int* const sums = function(pairs, count);
  if (library != nullptr) dlclose(library);
  std::printf("%d %d\n", sums[0], sums[count - 1]);
  delete[] sums;
}
