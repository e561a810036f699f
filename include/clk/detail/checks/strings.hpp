// Checks calls of the C library's string functions, which read or write as far as their data says.
#pragma once

#include <clk/detail/checks/pointers.hpp>

namespace clk::detail::checks {

/// A pointer argument, with the reads of a function that goes through it.
struct text {
  const void* first;
  const place& where;

  void claim(size_type offset, size_type count) const {
    if (count != 0) check_bytes(static_cast<const char*>(first) + offset, count, first, where);
  }
  int operator[](size_type index) const {
    claim(index, 1);
    return static_cast<const unsigned char*>(first)[index];
  }
  /// Gives `most` if the byte is not there.
  [[nodiscard]] size_type find(int byte, size_type most = -1) const {
    size_type index = 0;
    while (index < most && (*this)[index] != (byte & 0xff)) ++index;
    return index;
  }
  [[nodiscard]] size_type length(size_type most = -1) const { return find(0, most); }
  [[nodiscard]] bool has(int byte) const {
    const size_type size = length() + 1;
    return find(byte, size) < size;
  }
};

/// Each touches what its namesake does on a device, changes nothing, and gives how far it went.
namespace walks {

inline size_type strlen(text a) { return a.length(); }
inline size_type strnlen(text a, size_type most) { return a.length(most); }
inline size_type strchr(text a, int /*byte*/) { return a.length(); }
inline size_type memchr(text a, int byte, size_type most) { return a.find(byte, most); }

inline size_type memrchr(text a, int byte, size_type count) {
  while (count > 0 && a[count - 1] != (byte & 0xff)) --count;
  return count;
}

inline size_type strncmp(text a, text b, size_type most) {
  size_type count = 0;
  while (count < most && a[count] == b[count] && a[count] != 0) ++count;
  return count;
}

inline size_type strncasecmp(text a, text b, size_type most) {
  const auto lower = [](int letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
  };
  size_type count = 0;
  while (count < most && lower(a[count]) == lower(b[count]) && a[count] != 0) ++count;
  return count;
}

inline size_type strcmp(text a, text b) { return walks::strncmp(a, b, -1); }
inline size_type strcasecmp(text a, text b) { return walks::strncasecmp(a, b, -1); }

inline size_type strncpy(text to, text from, size_type count) {
  to.claim(0, count);
  return from.length(count);
}

inline size_type strcpy(text to, text from) { return walks::strncpy(to, from, from.length() + 1); }

inline size_type strncat(text to, text from, size_type most) {
  const size_type count = from.length(most);
  to.claim(to.length(), count + 1);
  return count;
}

inline size_type strcat(text to, text from) { return walks::strncat(to, from, -1); }

inline size_type memccpy(text to, text from, int last, size_type most) {
  const size_type count = from.find(last, most);
  to.claim(0, count < most ? count + 1 : most);
  return count;
}

inline size_type strspn(text a, text accepted) {
  size_type count = 0;
  while (a[count] != 0 && accepted.has(a[count])) ++count;
  return count;
}

inline size_type strcspn(text a, text rejected) {
  size_type count = 0;
  while (!rejected.has(a[count])) ++count;
  return count;
}

inline size_type memmem(text a, size_type count, text part, size_type part_count) {
  for (size_type start = 0; start + part_count <= count; ++start) {
    size_type same = 0;
    while (same < part_count && a[start + same] == part[same]) ++same;
    if (same == part_count) return start;
  }
  return count;
}

inline size_type strstr(text a, text part) {
  const size_type count = part.length();
  for (size_type start = 0;; ++start) {
    size_type same = 0;
    while (same < count && a[start + same] == part[same]) ++same;
    if (same == count || a[start] == 0) return start;
  }
}

inline size_type atol(text a) {
  size_type count = 0;
  while (a[count] == ' ' || (a[count] >= '\t' && a[count] <= '\r')) ++count;
  if (a[count] == '-' || a[count] == '+') ++count;
  while (a[count] >= '0' && a[count] <= '9') ++count;
  return count;
}

}  // namespace walks

/// Converts numbers as the call would have, and leaves pointers for overloads to see.
template <class Parameter>
constexpr auto passed(auto argument) {
  if constexpr (__is_same(Parameter, text)) {
    return argument;
  } else {
    return static_cast<Parameter>(argument);
  }
}

template <class Parameter>
Parameter walked_as(auto argument, const place& where) {
  if constexpr (__is_same(Parameter, text)) {
    return {argument, where};
  } else {
    return static_cast<Parameter>(argument);
  }
}

/// Stands in for the name of a function, which `call` calls.
template <class... Parameters>
constexpr auto walking(size_type (*walk)(Parameters...), place where, auto call) {
  return [=](auto... arguments) {
    if (are_on()) walk(checks::walked_as<Parameters>(arguments, where)...);
    return call(checks::passed<Parameters>(arguments)...);
  };
}

}  // namespace clk::detail::checks
