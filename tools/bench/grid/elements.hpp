// The grid's elements and functions, which every contender compiles.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace bench::grid {

using word = std::uint32_t;

struct alignas(16) record {
  word a, b, c, d;

  ANYWHERE friend record operator+(const record& x, const record& y) {
    return {x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d};
  }
};

/// What `clk::sum` gives.
template <class T>
struct total_of {
  using type = std::uint64_t;
};
template <>
struct total_of<record> {
  using type = record;
};

/// No input's is 255.
ANYWHERE inline unsigned low_byte(std::uint64_t number) { return number % 256; }
ANYWHERE inline unsigned low_byte(const record& each) { return each.a % 256; }

/// It commutes, which the peers' reductions need.
struct custom_join {
  template <class T>
  ANYWHERE T operator()(const T& x, const T& y) const {
    return static_cast<T>(x ^ y);
  }
  ANYWHERE record operator()(const record& x, const record& y) const {
    return {x.a ^ y.a, x.b + y.b, x.c < y.c ? y.c : x.c, x.d | y.d};
  }
};

struct custom_less {
  template <class T>
  ANYWHERE bool operator()(const T& x, const T& y) const {
    return (x ^ 0x55U) < (y ^ 0x55U);
  }
  ANYWHERE bool operator()(const record& x, const record& y) const {
    return x.b != y.b ? x.b < y.b : x.c < y.c;
  }
};

struct is_half_of_all {
  template <class T>
  ANYWHERE bool operator()(const T& x) const {
    return low_byte(x) < 128;
  }
};

struct is_absent {
  template <class T>
  ANYWHERE bool operator()(const T& x) const {
    return low_byte(x) == 255;
  }
};

}  // namespace bench::grid
