// Formats that OpenCL's printf lacks are rewritten, and text stays text.
// RUN: %{run-gcc} -O2 | FileCheck %s
#include <cinttypes>

#include "expect.hpp"

int main() {
  clk::parallel_for(1, [](std::size_t i) {
    // CHECK: 0 -5000000000 18446744073709551615 ff 7
    std::printf("%zu %lld %" PRIu64 " %hhx %td\n", i, -5'000'000'000LL, std::uint64_t{i - 1}, 0x1ff,
                std::ptrdiff_t{7});
    // CHECK: [  1.50] [x] [a"b\c] [   42] 100%
    std::printf("[%6.2f] [%c] [%s] [%*d] 100%%\n", 1.5F + static_cast<float>(i), 'x', "a\"b\\c", 5,
                42);
    // CHECK: 0.10000000000000001 123456789012.5
    std::printf("%.17g %.1lf\n", 0.1 * static_cast<double>(i + 1), 123456789012.5);
    // CHECK: zero, even 3
    std::printf("%s, %s %zu\n",
                i > 1    ? "many"
                : i == 1 ? "one"
                         : "zero",
                i % 2 ? "odd" : "even", i + 3);
    // CHECK: >first
    std::putchar('>');
    std::puts(i == 0 ? "first" : "later");
    // CHECK: größe */ )cl" ??/ 50%d
    std::puts("größe */ )cl\" ?\?/ 50%d");
  }).wait();
}
