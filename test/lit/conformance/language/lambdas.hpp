// Nested, generic and mutable lambdas keep value captures apart from reference captures.
#include <cstdint>

inline auto make_counter(unsigned start) {
  return [next = start](unsigned by) mutable { return next += by; };
}

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t h = 0;
  unsigned base = seed;
  auto fold = [&h](auto value) { h = h * 131 + static_cast<std::uint64_t>(value) + sizeof(value); };
  auto outer = [base, &fold](unsigned x) {
    auto inner = [&](unsigned y) { fold(base * x + y); };
    inner(1);
    inner(x);
  };
  auto live = [&] { return ++base; };
  fold(live());
  outer(3);
  auto counter = make_counter(base);
  fold(counter(2));
  auto fork = counter;
  fold(fork(10));
  fold(static_cast<std::int8_t>(counter(1)));
  return h;
}
