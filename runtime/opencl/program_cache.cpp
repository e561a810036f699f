#include "opencl/program_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <tuple>
#include <vector>

#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

namespace fs = std::filesystem;

std::uint64_t capacity_bytes() {
  const std::string_view setting = environment("CLK_CACHE_MB");
  std::uint32_t megabytes = 256;
  std::from_chars(setting.begin(), setting.end(), megabytes);
  return std::uint64_t{megabytes} << 20;
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  char text[33];
  std::snprintf(text, sizeof text, "%016llx%016llx", static_cast<unsigned long long>(hash.high64),
                static_cast<unsigned long long>(hash.low64));
  return text;
}

fs::path cache_folder() { return user_cache_folder() / "clk"; }

/// An entry is this line and then the binary. Naming the key ties the contents to the file's name.
std::string header_for(std::string_view key, std::string_view binary) {
  return concat("clk program 1 ", digest(key), " ", digest(binary), "\n");
}

/// Files left by killed writers age and go like any entry.
void evict() {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code listing;
  for (fs::directory_iterator entry(cache_folder(), listing), end; entry != end;
       entry.increment(listing)) {
    std::error_code gone;
    const std::uintmax_t size = entry->file_size(gone);
    if (gone) continue;
    entries.emplace_back(entry->last_write_time(gone), size, entry->path());
    total += size;
  }
  const std::uint64_t capacity = capacity_bytes();
  if (total <= capacity) return;
  std::ranges::sort(entries);
  for (const auto& [used, size, path] : entries) {
    fs::remove(path, listing);
    total -= size;
    if (total <= capacity) break;
  }
}

}  // namespace

fs::path user_cache_folder() {
  // The XDG specification says to ignore a relative path.
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg;
  const fs::path home = environment("HOME");
  return home.is_absolute() ? home / ".cache" : fs::path();
}

bool cache_is_enabled() { return capacity_bytes() != 0 && !user_cache_folder().empty(); }

std::optional<std::string> load_cached_program(std::string_view key) {
  const fs::path path = cache_folder() / digest(key);
  std::error_code problem;
  const std::uintmax_t size = fs::file_size(path, problem);
  if (problem || size > capacity_bytes()) return std::nullopt;
  std::string contents(size, '\0');
  std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size));

  std::string binary = contents.substr(contents.find('\n') + 1);
  if (!contents.starts_with(header_for(key, binary))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), problem);
  return binary;
}

build_turn::build_turn(std::string_view key) : path_(cache_folder() / (digest(key) + ".lock")) {
  std::error_code problem;
  fs::create_directories(cache_folder(), problem);
  file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  while (file_ >= 0 && flock(file_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

build_turn::~build_turn() {
  if (file_ < 0) return;
  unlink(path_.c_str());  // whoever comes later finds the entry instead
  flock(file_, LOCK_UN);  // a forked child may share the descriptor
  close(file_);
}

void store_cached_program(std::string_view key, std::string_view binary) {
  std::error_code problem;
  const fs::path path = cache_folder() / digest(key);
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkstemp(temporary.data());
  if (file < 0) return;
  const std::string contents = concat(header_for(key, binary), binary);
  const bool written = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) != 0 || !written || std::rename(temporary.c_str(), path.c_str()) != 0) {
    fs::remove(temporary, problem);
  }
  evict();
}

}  // namespace clk::detail::opencl
