// The C library's string, character and integer functions, and the compiler's bit built-ins.
// RUN: %{run-gcc}
#include <array>
#include <bit>
#include <cctype>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "expect.hpp"

namespace {

int sign(int order) { return (order > 0) - (order < 0); }

template <class Char>
long position(const Char* found, const Char* text) {
  return found == nullptr ? -1 : found - text;
}

constexpr char words[][12] = {"", "a", "ab", "abab", "banana", "an", "ba\xe9", "nab, ban"};

auto searches(unsigned seed) {
  const char* a = words[seed % 8];
  const char* b = words[seed / 8];
  const std::size_t most = seed % 5;
  return std::array<long, 15>{static_cast<long>(std::strlen(a)),
                              static_cast<long>(strnlen(a, most)),
                              sign(std::strcmp(a, b)),
                              sign(std::strncmp(a, b, most)),
                              sign(std::memcmp(a, b, most)),
                              position(std::strchr(a, b[0]), a),
                              position(std::strrchr(a, b[0]), a),
                              position(std::strstr(a, b), a),
                              position(std::strpbrk(a, b), a),
                              static_cast<long>(std::strspn(a, b)),
                              static_cast<long>(std::strcspn(a, b)),
                              position(static_cast<const char*>(std::memchr(a, b[2], most)), a),
                              position(static_cast<const char*>(memrchr(a, b[0], most)), a),
                              static_cast<long>(std::string_view(a).find(b)),
                              sign(std::string_view(a).compare(b))};
}

auto copies(unsigned seed) {
  const char* a = words[seed % 8];
  const char* b = words[seed / 8];
  std::array<char, 64> text;
  std::memset(text.data(), '#', text.size());
  std::strncat(std::strcat(std::strcpy(&text[0], a), b), a, seed % 5);
  std::strncpy(&text[32], b, seed % 11);
  std::memcpy(&text[48], a, seed % 7);
  std::memmove(&text[48 + seed % 3], &text[49], 8);
  return text;
}

auto wide_text(unsigned seed) {
  using traits = std::char_traits<wchar_t>;
  std::array<wchar_t, 16> text{};
  traits::copy(text.data(), L"gr\u00fc\u00dfe \u4e16\u754c", seed % 9);
  traits::move(&text[seed % 3], &text[1], 5);
  traits::assign(&text[9], seed % 4, L'\u20ac');
  const std::wstring_view view = text.data();
  text[13] = static_cast<wchar_t>(view.size());
  text[14] = static_cast<wchar_t>(view.find(L'\u00df'));
  text[15] = sign(view.compare(L"gr\u00fc"));
  return text;
}

auto characters(unsigned seed) {
  const int c = static_cast<int>(seed) - 1;  // EOF too
  const std::array<bool, 12> classes{
      std::isalnum(c) != 0, std::isalpha(c) != 0, std::isblank(c) != 0, std::iscntrl(c) != 0,
      std::isdigit(c) != 0, std::isgraph(c) != 0, std::islower(c) != 0, std::isprint(c) != 0,
      std::ispunct(c) != 0, std::isspace(c) != 0, std::isupper(c) != 0, std::isxdigit(c) != 0};
  return std::pair(classes, std::array{std::tolower(c), std::toupper(c)});
}

/// Has runs of zeros of every length at either end, and is never zero.
std::uint64_t pattern(unsigned seed) {
  const std::uint64_t bits = seed * 0x9E3779B97F4A7C15 | 0x8000000080000001;
  return seed % 2 == 0 ? bits >> (seed / 2 % 64) : bits << (seed / 2 % 64);
}

auto bit_counts(unsigned seed) {
  const std::uint64_t x = pattern(seed);
  const auto low = static_cast<unsigned>(x);
  const auto byte = static_cast<std::uint8_t>(x);
  return std::array{low == 0 ? 0 : __builtin_clz(low),
                    __builtin_clzl(x),
                    __builtin_clzll(x),
                    low == 0 ? 0 : __builtin_ctz(low),
                    __builtin_ctzl(x),
                    __builtin_ctzll(x),
                    __builtin_popcount(low),
                    __builtin_popcountl(x),
                    __builtin_popcountll(x),
                    __builtin_parity(low),
                    __builtin_parityl(x),
                    __builtin_parityll(x),
                    __builtin_ffs(low),
                    __builtin_ffsl(x),
                    __builtin_ffsll(x),
                    __builtin_clrsb(low),
                    __builtin_clrsbl(x),
                    __builtin_clrsbll(x),
                    std::countl_zero(byte),
                    std::countr_one(byte),
                    std::countr_zero(low)};
}

auto bit_moves(unsigned seed) {
  const std::uint64_t x = pattern(seed);
  const auto low = static_cast<unsigned>(x);
  const int turn = static_cast<int>(seed) - 70;
  return std::array<std::uint64_t, 8>{
      __builtin_bswap16(x), __builtin_bswap32(x),  __builtin_bswap64(x), std::rotl(low, turn),
      std::rotr(x, turn),   std::bit_ceil(x >> 1), std::bit_floor(low),  std::rotl(x, turn)};
}

auto divisions(unsigned seed) {
  const long a = static_cast<long>(pattern(seed) >> 1) * (seed % 3 == 0 ? -1 : 1);
  const int b = static_cast<int>(seed % 7) * 2 - 7, small = static_cast<int>(a % 1000);
  const std::div_t narrow = std::div(small, b);
  const std::ldiv_t wide = std::div(a, long{b});
  const std::lldiv_t widest = std::lldiv(a, b);
  return std::array<long long, 11>{narrow.quot,
                                   narrow.rem,
                                   wide.quot,
                                   wide.rem,
                                   widest.quot,
                                   widest.rem,
                                   std::abs(small),
                                   std::abs(a),
                                   std::llabs(a),
                                   std::imaxabs(a),
                                   std::imaxdiv(a, b).rem};
}

}  // namespace

int main() {
  expect_as_on_host(64, [](unsigned i) { return searches(i); });
  expect_as_on_host(64, [](unsigned i) { return std::pair(copies(i), wide_text(i)); });
  expect_as_on_host(257, [](unsigned i) { return characters(i); });
  expect_as_on_host(256, [](unsigned i) { return std::pair(bit_counts(i), bit_moves(i)); });
  expect_as_on_host(256, [](unsigned i) { return divisions(i); });
  return failures != 0;
}
