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

/// Safe against other processes and against being killed. Evicts the entries used least recently.
void store_cached_program(std::string_view key, std::string_view binary);

}  // namespace clk::detail::opencl
