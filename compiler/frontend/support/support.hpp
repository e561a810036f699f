// Device code that clkc brings to every file it parses. It is never compiled for the host.
//
//  - `c_NAME` stands in for the C library function or compiler built-in NAME.
//  - `std_NAME` stands in for the template std::NAME or std::__NAME, with the same template
//    parameters, and gives the same results.
//  - The rest implements `__int128` and `_Complex`.
//
// It comes before the user's first line, so it can include nothing.
#pragma clang system_header

namespace clk::detail::cl {

[[gnu::const]] unsigned clz(unsigned);
[[gnu::const]] unsigned long clz(unsigned long);
[[gnu::const]] unsigned popcount(unsigned);
[[gnu::const]] unsigned long popcount(unsigned long);
[[gnu::const]] unsigned long mul_hi(unsigned long, unsigned long);
template <class Real>
[[gnu::const]] int ilogb(Real);
template <class Real>
Real frexp(Real, int*);

}  // namespace clk::detail::cl

namespace std {

/// Makes argument-dependent lookup find the library's helpers, which are declared only later.
template <class Compare>
struct __clk_compare : Compare {};

}  // namespace std

namespace clk::support {

namespace cl = detail::cl;
using byte = unsigned char;
using size = decltype(sizeof 0);
using u64 = unsigned long;

/// A pointer to a member function.
struct method {
  void* function;
  long adjustment;
};

inline bool same_method(method a, method b) {
  return a.function == b.function && (a.function == nullptr || a.adjustment == b.adjustment);
}

// Bytes and strings.

inline void copy_bytes(byte* to, const byte* from, size count) {
  for (size i = 0; i < count; ++i) to[i] = from[i];
}

inline void move_bytes(byte* to, const byte* from, size count) {
  if (to <= from) {
    for (size i = 0; i < count; ++i) to[i] = from[i];
  } else {
    for (size i = count; i > 0; --i) to[i - 1] = from[i - 1];
  }
}

inline byte* c_memset(byte* to, int value, size count) {
  for (size i = 0; i < count; ++i) to[i] = value;
  return to;
}

inline int c_memcmp(const byte* a, const byte* b, size count) {
  for (size i = 0; i < count; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

inline const byte* c_memchr(const byte* bytes, int value, size count) {
  for (size i = 0; i < count; ++i) {
    if (bytes[i] == static_cast<byte>(value)) return bytes + i;
  }
  return nullptr;
}

inline const byte* c_char_memchr(const byte* bytes, int value, size count) {
  return c_memchr(bytes, value, count);
}

inline size c_strnlen(const byte* text, size most) {
  size count = 0;
  while (count < most && text[count] != 0) ++count;
  return count;
}

inline size c_strlen(const byte* text) { return c_strnlen(text, -1); }
inline const byte* c_strchr(const byte* text, int value) {
  return c_memchr(text, value, c_strlen(text) + 1);
}

inline int c_strncmp(const byte* a, const byte* b, size most) {
  for (size i = 0; i < most; ++i) {
    if (a[i] != b[i] || a[i] == 0) return a[i] - b[i];
  }
  return 0;
}

inline int c_strcmp(const byte* a, const byte* b) { return c_strncmp(a, b, -1); }

inline byte* c_strcpy(byte* to, const byte* from) {
  copy_bytes(to, from, c_strlen(from) + 1);
  return to;
}

inline byte* c_strncpy(byte* to, const byte* from, size count) {
  copy_bytes(c_memset(to, 0, count), from, c_strnlen(from, count));
  return to;
}

inline byte* c_strncat(byte* to, const byte* from, size most) {
  byte* end = to + c_strlen(to);
  const size count = c_strnlen(from, most);
  copy_bytes(end, from, count);
  end[count] = 0;
  return to;
}

inline byte* c_strcat(byte* to, const byte* from) { return c_strncat(to, from, -1); }

inline const byte* c_memrchr(const byte* bytes, int value, size count) {
  for (size i = count; i > 0; --i) {
    if (bytes[i - 1] == static_cast<byte>(value)) return bytes + i - 1;
  }
  return nullptr;
}

inline const byte* c_strrchr(const byte* text, int value) {
  return c_memrchr(text, value, c_strlen(text) + 1);
}

inline const byte* c_strstr(const byte* text, const byte* part) {
  for (const size count = c_strlen(part);; ++text) {
    if (c_strncmp(text, part, count) == 0) return text;
    if (*text == 0) return nullptr;
  }
}

inline size c_strspn(const byte* text, const byte* accepted) {
  size count = 0;
  while (text[count] != 0 && c_strchr(accepted, text[count]) != nullptr) ++count;
  return count;
}

inline size c_strcspn(const byte* text, const byte* rejected) {
  size count = 0;
  while (c_strchr(rejected, text[count]) == nullptr) ++count;  // the final zero is always found
  return count;
}

inline const byte* c_strpbrk(const byte* text, const byte* wanted) {
  text += c_strcspn(text, wanted);
  return *text != 0 ? text : nullptr;
}

// What std::char_traits<wchar_t> calls.

inline size c_wcslen(const wchar_t* text) {
  size count = 0;
  while (text[count] != 0) ++count;
  return count;
}

inline int c_wmemcmp(const wchar_t* a, const wchar_t* b, size count) {
  for (size i = 0; i < count; ++i) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

inline const wchar_t* c_wmemchr(const wchar_t* text, wchar_t value, size count) {
  for (size i = 0; i < count; ++i) {
    if (text[i] == value) return text + i;
  }
  return nullptr;
}

inline wchar_t* c_wmemset(wchar_t* to, wchar_t value, size count) {
  for (size i = 0; i < count; ++i) to[i] = value;
  return to;
}

inline wchar_t* c_wmemcpy(wchar_t* to, const wchar_t* from, size count) {
  for (size i = 0; i < count; ++i) to[i] = from[i];
  return to;
}

inline wchar_t* c_wmemmove(wchar_t* to, const wchar_t* from, size count) {
  if (to <= from) return c_wmemcpy(to, from, count);
  for (size i = count; i > 0; --i) to[i - 1] = from[i - 1];
  return to;
}

// Characters, in the "C" locale.

inline int c_isdigit(int c) { return c >= '0' && c <= '9'; }
inline int c_islower(int c) { return c >= 'a' && c <= 'z'; }
inline int c_isupper(int c) { return c >= 'A' && c <= 'Z'; }
inline int c_isalpha(int c) { return c_islower(c | 0x20); }
inline int c_isalnum(int c) { return c_isalpha(c) || c_isdigit(c); }
inline int c_isxdigit(int c) { return c_isdigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }
inline int c_isblank(int c) { return c == ' ' || c == '\t'; }
inline int c_isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline int c_iscntrl(int c) { return (c >= 0 && c < ' ') || c == 0x7f; }
inline int c_isprint(int c) { return c >= ' ' && c <= '~'; }
inline int c_isgraph(int c) { return c > ' ' && c <= '~'; }
inline int c_ispunct(int c) { return c_isgraph(c) && !c_isalnum(c); }
inline int c_tolower(int c) { return c_isupper(c) ? c + 0x20 : c; }
inline int c_toupper(int c) { return c_islower(c) ? c - 0x20 : c; }

// Integers.

inline int c_clz(unsigned x) { return cl::clz(x); }
inline int c_clzl(u64 x) { return cl::clz(x); }
inline int c_clzll(u64 x) { return cl::clz(x); }
inline int c_popcount(unsigned x) { return cl::popcount(x); }
inline int c_popcountl(u64 x) { return cl::popcount(x); }
inline int c_popcountll(u64 x) { return cl::popcount(x); }
inline int c_ctz(unsigned x) { return cl::popcount(~x & (x - 1)); }
inline int c_ctzl(u64 x) { return cl::popcount(~x & (x - 1)); }
inline int c_ctzll(u64 x) { return c_ctzl(x); }
inline int c_ffsll(u64 x) { return x == 0 ? 0 : c_ctzl(x) + 1; }
inline int c_ffsl(u64 x) { return c_ffsll(x); }
inline int c_ffs(unsigned x) { return c_ffsll(x); }
inline int c_clrsb(int x) { return c_clz(x < 0 ? ~x : x) - 1; }
inline int c_clrsbl(long x) { return c_clzl(x < 0 ? ~x : x) - 1; }
inline int c_clrsbll(long x) { return c_clrsbl(x); }
inline int c_parityll(u64 x) { return c_popcountl(x) & 1; }
inline int c_parityl(u64 x) { return c_parityll(x); }
inline int c_parity(unsigned x) { return c_popcount(x) & 1; }
inline unsigned short c_bswap16(unsigned short x) { return x << 8 | x >> 8; }
inline unsigned c_bswap32(unsigned x) {
  return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}
inline u64 c_bswap64(u64 x) { return u64{c_bswap32(x)} << 32 | c_bswap32(x >> 32); }
inline unsigned c_rotateleft32(unsigned x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
inline u64 c_rotateleft64(u64 x, u64 n) { return x << (n & 63) | x >> (-n & 63); }
inline unsigned c_rotateright32(unsigned x, unsigned n) { return c_rotateleft32(x, -n); }
inline u64 c_rotateright64(u64 x, u64 n) { return c_rotateleft64(x, -n); }

template <class Integer>
struct division {
  Integer quotient, remainder;
};
inline division<int> c_div(int a, int b) { return {a / b, a % b}; }
inline division<long> c_ldiv(long a, long b) { return {a / b, a % b}; }
inline division<long> c_lldiv(long a, long b) { return c_ldiv(a, b); }
inline division<long> c_imaxdiv(long a, long b) { return c_ldiv(a, b); }

#include "wide.inc"

#define CLK_REAL double
#define CLK_COMPLEX complex_double
#define CLK_NAME(name) name
#include "math.inc"

#define CLK_REAL float
#define CLK_COMPLEX complex_float
#define CLK_NAME(name) name##f
#include "math.inc"

// The standard library.

/// The library recurses into the right part and loops on the left. The parts are independent, so a
/// stack of its own gives the same order, for equal elements too.
template <class Iterator, class Size, class Compare>
void std_introsort_loop(Iterator first, Iterator last, Size depth_limit, Compare less) {
  struct part {
    decltype(last - first) begin, end;
    Size depth_limit;
  };
  const std::__clk_compare<Compare> compare{less};
  // Going on with the smaller part keeps the stack within the logarithm of the size.
  part waiting[40];
  int count = 0;
  for (part now{0, last - first, depth_limit};;) {
    if (now.end - now.begin > 16 && now.depth_limit > 0) {
      const auto cut = __unguarded_partition_pivot<Iterator, Compare>(first + now.begin,
                                                                      first + now.end, compare) -
                       first;
      const part left{now.begin, cut, now.depth_limit - 1};
      const part right{cut, now.end, now.depth_limit - 1};
      const bool left_is_smaller = cut - now.begin < now.end - cut;
      waiting[count++] = left_is_smaller ? right : left;
      now = left_is_smaller ? left : right;
      continue;
    }
    if (now.end - now.begin > 16)
      __partial_sort<Iterator, Compare>(first + now.begin, first + now.end, first + now.end,
                                        compare);
    if (count == 0) return;
    now = waiting[--count];
  }
}

/// The library's works out its constants in `long double` at run time.
template <class Real, size Bits, class Engine>
Real std_generate_canonical(Engine& engine) {
  constexpr size digits = sizeof(Real) == 4 ? 24 : 53;
  constexpr long double range = static_cast<long double>(Engine::max()) - Engine::min() + 1;
  struct scales {
    size draws = 0;
    Real values[digits + 1] = {1};
  };
  constexpr scales scale = [] {
    size bits_per_draw = 0;
    for (long double rest = range; rest >= 2; rest /= 2) ++bits_per_draw;
    scales result;
    result.draws =
        Bits == 0 ? 1 : ((Bits < digits ? Bits : digits) + bits_per_draw - 1) / bits_per_draw;
    for (size i = 0; i < result.draws; ++i) result.values[i + 1] = result.values[i] * range;
    return result;
  }();
  Real sum = 0;
  for (size i = 0; i < scale.draws; ++i)
    sum += static_cast<Real>(engine() - Engine::min()) * scale.values[i];
  const Real result = sum / scale.values[scale.draws];
  constexpr Real below_one = 1 - Real{1} / (u64{1} << digits);
  return result < 1 ? result : below_one;
}

}  // namespace clk::support
