// Device code that clkc brings to every file it parses. It is never compiled for the host.
//
//  - `c_NAME` stands in for the C library function or compiler built-in NAME.
//  - twins.inc replaces the library functions that stand_ins.cpp lists.
//  - The rest implements `__int128` and `_Complex`.
//
// It comes before the user's first line, so it can include nothing.
#pragma clang system_header

// Libraries use these under g++'s macros, and Clang lacks them.
#define __builtin_isinff(x) __builtin_isinf(static_cast<float>(x))
#define __builtin_isinfl(x) __builtin_isinf(x)
#define __builtin_isnanf(x) __builtin_isnan(static_cast<float>(x))
#define __builtin_isnanl(x) __builtin_isnan(x)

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
unsigned atomic_add(unsigned*, unsigned);

}  // namespace clk::detail::cl

namespace std {

/// Makes argument-dependent lookup find the library's helpers, which are declared only later.
template <class Value>
struct __clk_argument {
  Value value;
  operator Value() const { return value; }
};

namespace ranges {
struct __stable_sort_fn;
struct __stable_partition_fn;
struct __inplace_merge_fn;
}  // namespace ranges

}  // namespace std

namespace __gnu_cxx::__ops {
struct _Iter_less_iter;
}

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

/// Whether the host's compiler keeps `_Float16` arithmetic in `float`. g++ does from version 13.
#if defined(__clkc_host___AVX512FP16__) ||                       \
    defined(__clkc_host___ARM_FEATURE_FP16_SCALAR_ARITHMETIC) || \
    __clkc_host___FLT_EVAL_METHOD_TS_18661_3__ == 16 ||          \
    (!defined(__clkc_host___clang__) && __clkc_host___GNUC__ < 13)
constexpr bool half_excess_precision = false;
#else
constexpr bool half_excess_precision = true;
#endif

constexpr int gcc_release = __clkc_host___GNUC__;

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

inline byte* c_stpcpy(byte* to, const byte* from) { return c_strcpy(to, from) + c_strlen(from); }
inline int c_strcoll(const byte* a, const byte* b) { return c_strcmp(a, b); }
inline int c_bcmp(const byte* a, const byte* b, size count) { return c_memcmp(a, b, count); }
inline void c_bzero(byte* to, size count) { c_memset(to, 0, count); }

inline byte* c_mempcpy(byte* to, const byte* from, size count) {
  copy_bytes(to, from, count);
  return to + count;
}

inline byte* c_memccpy(byte* to, const byte* from, int last, size most) {
  const byte* found = c_memchr(from, last, most);
  byte* end = c_mempcpy(to, from, found != nullptr ? found - from + 1 : most);
  return found != nullptr ? end : nullptr;
}

inline const byte* c_memmem(const byte* bytes, size count, const byte* part, size part_count) {
  for (size i = 0; i + part_count <= count; ++i) {
    if (c_memcmp(bytes + i, part, part_count) == 0) return bytes + i;
  }
  return nullptr;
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

inline int c_strncasecmp(const byte* a, const byte* b, size most) {
  for (size i = 0; i < most; ++i) {
    if (c_tolower(a[i]) != c_tolower(b[i]) || a[i] == 0) return c_tolower(a[i]) - c_tolower(b[i]);
  }
  return 0;
}

inline int c_strcasecmp(const byte* a, const byte* b) { return c_strncasecmp(a, b, -1); }

inline long c_atol(const byte* text) {
  while (c_isspace(*text)) ++text;
  const bool is_negative = *text == '-';
  if (is_negative || *text == '+') ++text;
  u64 number = 0;
  for (; c_isdigit(*text); ++text) number = number * 10 + (*text - '0');
  return is_negative ? -number : number;
}

inline long c_atoll(const byte* text) { return c_atol(text); }
inline int c_atoi(const byte* text) { return c_atol(text); }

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

#include "twins.inc"

}  // namespace clk::support
