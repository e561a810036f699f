// Built programs, kept on disk between runs. The cache is only ever an optimisation: nothing that
// is wrong with it is an error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clk::detail::opencl {

/// XDG_CACHE_HOME, else ~/.cache, else empty.
std::filesystem::path user_cache_folder();

bool cache_is_enabled();

/// `key` is everything that the binary depends on. A damaged or foreign entry counts as none, since
/// a bad binary can crash a driver.
std::optional<std::string> load_cached_program(std::string_view key);

/// Waits until no other process or thread is building this program, and keeps them waiting in turn.
/// That saves work, and PoCL crashes if it is asked for a binary while another builds the same.
class build_turn {
 public:
  explicit build_turn(std::string_view key);
  build_turn(const build_turn&) = delete;
  build_turn& operator=(const build_turn&) = delete;
  ~build_turn();

 private:
  std::filesystem::path path_;
  int file_;
};

/// Call it during a `build_turn`. It is safe against being killed, and evicts the entries used
/// least recently.
void store_cached_program(std::string_view key, std::string_view binary);

}  // namespace clk::detail::opencl
