// The C library's string functions fail on a device and on the host alike, and only if they go
// past a range.
// RUN: %{run-gcc} -Wconversion
// RUN: env CLK_DEVICE=host %t
#include <strings.h>

#include <cstdlib>
#include <cstring>

#include "expect.hpp"

namespace {

/// The kernel gets the last four of "..1234", which no zero ends. It is right for 0, and not for 1.
template <class Kernel>
void attempt(Kernel kernel, int line = __builtin_LINE()) {
  for (const int wrong : {0, 1}) {
    const clk::buffer<char> text(std::vector{'.', '.', '1', '2', '3', '4'});
    const clk::buffer<long> out(1);
    bool failed = false;
    try {
      clk::parallel_for(1, [=](int) { out[0] = kernel(text.data() + 2, wrong); }).wait();
    } catch (const clk::error& failure) {
      failed = std::strstr(failure.what(), "out of range") != nullptr;
    }
    expect(failed == (wrong != 0), line);
  }
}

char* ended_unless(int wrong, char* text) {
  if (wrong == 0) text[3] = 0;
  return text;
}

std::size_t four_or_five(int wrong) { return wrong == 0 ? 4 : 5; }

constexpr char all[] = "1234";

struct handle {
  explicit handle(const char* text) : text(text) {}
  handle(const handle&) = delete;
  operator const char*() const { return text; }
  const char* text;
};

}  // namespace

int main() {
  attempt([](char* p, int wrong) { return std::strlen(ended_unless(wrong, p)) == 3; });
  attempt([](char* p, int wrong) { return std::strlen(handle(ended_unless(wrong, p))) == 3; });
  attempt([](char* p, int wrong) { return strnlen(p, four_or_five(wrong)) == 4; });
  attempt([](char* p, int wrong) { return std::strchr(ended_unless(wrong, p), '2') - p; });
  attempt([](char* p, int wrong) { return std::strrchr(ended_unless(wrong, p), '1') - p; });
  attempt([](char* p, int wrong) { return std::memchr(p, '4' + wrong, 9) != nullptr; });
  attempt([](char* p, int wrong) { return memrchr(p, '1', four_or_five(wrong)) != nullptr; });
  attempt([](char* p, int wrong) { return std::strcmp(p + 1 - wrong, all); });
  attempt([](char* p, int wrong) { return std::strncmp(all, p, four_or_five(wrong)); });
  attempt([](char* p, int wrong) { return strcasecmp(p + 1 - wrong, all); });
  attempt([](char* p, int wrong) { return std::strcpy(p, all + 1 - wrong)[0]; });
  attempt([](char* p, int wrong) { return std::strncpy(p, "a", four_or_five(wrong))[0]; });
  attempt([](char* p, int wrong) {
    p[1] = 0;
    return std::strcat(p, all + 2 - wrong)[0];
  });
  attempt([](char* p, int wrong) { return memccpy(p, all, wrong == 0 ? '4' : 0, 5) != nullptr; });
  attempt([](char* p, int wrong) { return std::strspn(p, all + 1 - wrong) == 0; });
  attempt([](char* p, int wrong) { return std::strpbrk(p, all + 3 + wrong) - p; });
  attempt([](char* p, int wrong) { return std::strstr(p, wrong == 0 ? "34" : "35") - p; });
  attempt([](char* p, int wrong) { return memmem(p, four_or_five(wrong), "x", 1) != nullptr; });
  attempt([](char* p, int wrong) { return std::atoi(ended_unless(wrong, p)); });
  attempt([](char* p, int wrong) { return mempcpy(p, all, four_or_five(wrong)) != nullptr; });
  attempt([](char* p, int wrong) {
    char word[4];
    return std::strcpy(word, ended_unless(0, p) - wrong)[0];
  });
  return failures != 0 ? 1 : 0;
}
