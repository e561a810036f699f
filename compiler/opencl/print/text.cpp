#include "opencl/print/text.hpp"

#include <limits>

namespace clkc::opencl {
namespace {

constexpr std::size_t page_width = 100;

/// How loosely the code binds at the space at `position`; the loosest place is the best for a
/// break.
int looseness(std::string_view line, std::size_t position) {
  const std::string_view before = line.substr(0, position);
  const std::string_view after = line.substr(position + 1);
  if (before.ends_with(',') || before.ends_with(';')) return 5;
  if (after.starts_with("? ") || after.starts_with(": ")) return 4;
  if (before.ends_with("&&") || before.ends_with("||") || before.ends_with(')'))
    return before.back() == ')' ? 0 : 3;
  if (before.ends_with(" +") || before.ends_with(" -") || before.ends_with(" |") ||
      before.ends_with(" ^"))
    return 2;
  return before.ends_with(" *") || before.ends_with(" /") || before.ends_with('=') ||
                 before.ends_with('"')
             ? 1
             : 0;
}

/// The space at which to break a line that has `room` columns; npos if there is none.
std::size_t best_break(std::string_view line, std::size_t room) {
  std::size_t best = std::string_view::npos;
  int best_score = std::numeric_limits<int>::min();
  int depth = 0;
  for (std::size_t i = 0; i < line.size() && (i <= room || best == std::string_view::npos); ++i) {
    if (line[i] == '"') {
      for (++i; line[i] != '"'; ++i) i += line[i] == '\\' ? 1 : 0;
    }
    if (line[i] == '(' || line[i] == '[' || line[i] == '{') ++depth;
    if (line[i] == ')' || line[i] == ']' || line[i] == '}') --depth;
    if (line[i] != ' ' || looseness(line, i) == 0) continue;
    const int score = looseness(line, i) - 8 * depth - (i < room / 3 ? 1000 : 0);
    if (score < best_score) continue;
    best = i;
    best_score = score;
  }
  return best;
}

}  // namespace

std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    if (byte == '\n' || byte == '\t') {
      text += byte == '\n' ? "\\n" : "\\t";
    } else if (byte == '"' || byte == '\\' || (byte == '?' && text.back() == '?')) {
      text += {'\\', static_cast<char>(byte)};
    } else if (byte < ' ' || byte > '~') {
      text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
               static_cast<char>('0' + byte % 8)};
    } else {
      text += static_cast<char>(byte);
    }
  }
  return text + '"';
}

std::string commented(std::string_view text) {
  std::string safe;
  for (const unsigned char byte : text) {
    const bool is_risky = byte < ' ' || byte > '~' || byte == '\\' || byte == '?';
    safe += is_risky ? '_' : static_cast<char>(byte);
  }
  return safe;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string wrapped(std::string_view line, std::size_t indent) {
  std::string text;
  for (std::size_t margin = indent;; margin = indent + 4) {
    const std::size_t room = margin + 40 > page_width ? 40 : page_width - margin;
    const std::size_t end = line.size() > room ? best_break(line, room) : std::string_view::npos;
    text.append(margin, ' ').append(line.substr(0, end)) += '\n';
    if (end == std::string_view::npos) return text;
    line.remove_prefix(end + 1);
  }
}

}  // namespace clkc::opencl
