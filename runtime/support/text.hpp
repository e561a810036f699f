// Building messages, whatever the locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace clk::detail {

/// Joins strings and integers.
template <class... Part>
std::string concat(const Part&... parts) {
  std::string result;
  const auto append = [&](const auto& part) {
    if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(part)>>) {
      result += std::to_string(part);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

inline std::string join(std::span<const std::uint64_t> numbers, std::string_view separator) {
  std::string result;
  for (const std::uint64_t number : numbers) {
    if (!result.empty()) result += separator;
    result += std::to_string(number);
  }
  return result;
}

inline std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

/// "512 B", "48 KiB", "21.5 GiB".
inline std::string readable_bytes(std::uint64_t bytes) {
  const char* const units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  while (unit < 4 && bytes >> (10 * unit) >= 1024) ++unit;
  const std::uint64_t scale = std::uint64_t{1} << (10 * unit);
  const std::uint64_t tenth = bytes % scale * 10 / scale;
  return concat(bytes / scale, tenth != 0 ? concat(".", tenth) : "", units[unit]);
}

}  // namespace clk::detail
