// What the runtime and its build helper say to each other.
//
// The helper's arguments are a platform's name and the number of one of its devices. It has a
// socket for each of its threads, from descriptor 0 on. On each it sends an empty message once it
// is ready. Then it answers each pair of source and options with a binary, which is empty if it has
// none.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clk::detail::helper {

/// Part of a build runs beside another's.
inline constexpr int threads = 2;

inline bool send_message(int socket, std::string_view text) {
  const std::uint64_t size = text.size();
  return send(socket, &size, sizeof size, MSG_NOSIGNAL) == sizeof size &&
         send(socket, text.data(), size, MSG_NOSIGNAL) == std::ssize(text);
}

inline std::optional<std::string> receive_message(int socket) {
  std::uint64_t size = 0;
  if (recv(socket, &size, sizeof size, MSG_WAITALL) != sizeof size) return std::nullopt;
  std::string text(size, '\0');
  if (size != 0 && recv(socket, text.data(), size, MSG_WAITALL) != std::ssize(text))
    return std::nullopt;
  return text;
}

}  // namespace clk::detail::helper
