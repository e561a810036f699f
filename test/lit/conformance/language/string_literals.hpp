// String literals keep escapes, embedded nulls and their terminator, and initialise arrays by copy.
#include <cstdint>

inline std::uint64_t digest(const char* text) {
  std::uint64_t h = 0;
  while (*text) h = h * 131 + *text++;
  return h;
}

inline std::uint64_t run(std::uint32_t seed) {
  const char* const words[] = {"alpha", "tab\there", "quote\"back\\slash",
                               "\x80\xfe"
                               "dge",
                               R"(raw\n)"};
  char buffer[12] = "mutable";
  buffer[seed % 8] = static_cast<char>('A' + seed % 26);
  std::uint64_t h = digest(words[seed % 5]);
  h = h * 131 + digest(buffer) + buffer[11];
  h = h * 131 + "ab\0cd"[seed % 6] + sizeof("ab\0cd");
  return h * 131 + digest(seed & 8 ? buffer + 2 : "fallback");
}
