#include "host/page_guard.hpp"

#include <sys/mman.h>

#include <clk/error.hpp>
#include <cstdint>

#include "support/arithmetic.hpp"

namespace clk::detail::host {
namespace {

constexpr int read_and_write = PROT_READ | PROT_WRITE;
constexpr std::size_t huge_page = 2 << 20;

void* reserve(std::size_t bytes) {
  void* const first =
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return first != MAP_FAILED ? first : nullptr;
}

/// The source stays mapped, so that no other thread's `mmap` can take its place.
bool move_pages(void* from, void* to, std::size_t bytes) {
  return mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) == to;
}

/// Linux before 5.7 cannot, nor can Valgrind.
bool can_move_pages() {
  static const bool can = [] {
    auto* const pair = static_cast<std::byte*>(reserve(2 * page_size()));
    if (pair == nullptr) return false;
    const bool moved = move_pages(pair, pair + page_size(), page_size());
    munmap(pair, 2 * page_size());
    return moved;
  }();
  return can;
}

[[noreturn]] void throw_out_of_mappings() {
  throw error("the host cannot map a buffer's pages: it is out of memory, or at vm.max_map_count");
}

}  // namespace

page_guard::~page_guard() {
  try {
    lift();
  } catch (const error&) {
    block_.leak();
  }
  if (reserved_ != nullptr) munmap(reserved_, reserved_bytes_);
}

interval page_guard::pages_of(interval bytes) {
  if (bytes.empty()) return {};
  const std::size_t last = page_size() - 1;
  return {bytes.begin & ~last, (bytes.end + last) & ~last};
}

bool page_guard::prepare() {
  works_ = works_ && block_.own_bytes() != 0 && can_move_pages() && catch_page_faults(serve_);
  if (!works_ || aside_ != nullptr) return works_;

  // Huge pages survive a move only if they keep their alignment.
  const std::size_t alignment = block_.own_bytes() >= huge_page ? huge_page : page_size();
  reserved_bytes_ = block_.own_bytes() + alignment;
  reserved_ = reserve(reserved_bytes_);
  if (reserved_ == nullptr) return works_ = false;
  const std::size_t distance =
      reinterpret_cast<std::uintptr_t>(block_.data()) - reinterpret_cast<std::uintptr_t>(reserved_);
  aside_ = static_cast<std::byte*>(reserved_) + distance % alignment;
  // Parts of a mapping that was never written would not join it again when they come back.
  madvise(block_.data(), page_size(), MADV_POPULATE_WRITE);
  return true;
}

bool page_guard::protect(interval pages, int protection) {
  const bool done = mprotect(block_.data() + pages.begin, pages.size(), protection) == 0;
  note_protection_changed();
  return done;
}

void page_guard::must_protect(interval pages, int protection) {
  if (!protect(pages, protection)) throw_out_of_mappings();
}

// A page is listed before it is protected, since a failing call may have done part of its work.

bool page_guard::forbid_writes(interval bytes) {
  if (!prepare()) return false;
  for (const interval pages : unwritable_.gaps(pages_of(bytes))) {
    unwritable_.add(pages);
    if (!protect(pages, PROT_READ)) return works_ = false;
  }
  return true;
}

bool page_guard::forbid_access(interval bytes) {
  if (!prepare()) return false;
  const interval pages = pages_of(bytes);
  unwritable_.add(pages);
  unreadable_.add(pages);
  return works_ = protect(pages, PROT_NONE);
}

bool page_guard::move_aside() { return is_aside_ = forbid_access(whole()) && take_aside(whole()); }

void page_guard::allow_reads(interval bytes) {
  for (const interval pages : unreadable_.within(pages_of(bytes))) {
    must_protect(pages, PROT_READ);
    unreadable_.remove(pages);
  }
}

void page_guard::allow_access(interval bytes) {
  for (const interval pages : unwritable_.within(pages_of(bytes))) {
    must_protect(pages, read_and_write);
    unreadable_.remove(pages);
    unwritable_.remove(pages);
  }
}

void page_guard::lift() {
  if (!is_aside_) return allow_access(whole());
  bring_back(whole());
  is_aside_ = false;
  unreadable_.remove(whole());
  unwritable_.remove(whole());
}

bool page_guard::take_aside(interval pages) {
  if (!works_) return false;
  if (!move_pages(block_.data() + pages.begin, aside_ + pages.begin, pages.size())) {
    reserved_ = nullptr;  // the attempt may have left a hole, which is no longer ours to unmap
    return works_ = false;
  }
  if (mprotect(aside_ + pages.begin, pages.size(), read_and_write) == 0) return true;
  bring_back(pages);
  return works_ = false;
}

/// They take their protection with them.
void page_guard::bring_back(interval pages) {
  if (!move_pages(aside_ + pages.begin, block_.data() + pages.begin, pages.size())) {
    throw_out_of_mappings();
  }
  note_protection_changed();
}

void page_guard::restore(interval pages) {
  for (const interval readable : unreadable_.gaps(pages)) {
    for (const interval part : unwritable_.within(readable)) must_protect(part, PROT_READ);
    for (const interval part : unwritable_.gaps(readable)) must_protect(part, read_and_write);
  }
}

void page_guard::write_unseen(interval bytes, const std::function<void(std::byte*)>& write) {
  const interval pages = pages_of(bytes);
  if (is_aside_) return write(aside_);
  if (!unwritable_.overlaps(pages)) return write(block_.data());

  // Only pages that are protected alike can be moved together.
  if (!unreadable_.contains(pages)) must_protect(pages, PROT_NONE);
  const bool is_moved = take_aside(pages);
  if (!is_moved) must_protect(pages, read_and_write);
  const auto put_back = [&] {
    if (is_moved) {
      mprotect(aside_ + pages.begin, pages.size(), PROT_NONE);
      bring_back(pages);
    } else {
      must_protect(pages, PROT_NONE);
    }
    restore(pages);
  };
  try {
    write(is_moved ? aside_ : block_.data());
  } catch (...) {
    put_back();
    throw;
  }
  put_back();
}

}  // namespace clk::detail::host
