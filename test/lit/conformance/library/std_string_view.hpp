// std::string_view searches, trims and compares literals and local buffers.
#include <cstdint>
#include <string_view>

inline std::uint64_t run(std::uint32_t seed) {
  using namespace std::string_view_literals;
  std::string_view text = "the quick brown fox jumps over the lazy dog"sv;
  text.remove_prefix(seed % 20);
  text.remove_suffix(seed % 7);
  const char buffer[] = {static_cast<char>('a' + seed % 26), 'e', '\0'};
  const std::string_view needle(buffer);
  std::uint64_t h = text.size();
  h = h * 131 + text.find(needle);
  h = h * 131 + text.find(needle.front());
  h = h * 131 + text.rfind(' ');
  h = h * 131 + text.find_first_of("aeiou");
  return h * 131 + (text < needle) + 2 * text.ends_with("dog") + 4 * (needle == "he"sv);
}
