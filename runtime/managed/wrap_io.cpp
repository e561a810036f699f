// Stands in for the functions of the C library and of MPI that hand memory to the system, and pins
// that memory for each call. Calls inside the C library cannot be replaced, so stdio is wrapped
// too.
//
// They all take integers and pointers in registers, so one signature serves for each of them.
#include <aio.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <climits>
#include <span>

#include "core/host_ranges.hpp"
#include "managed/arena.hpp"
#include "managed/library.hpp"
#include "managed/pins.hpp"
#include "support/own_allocations.hpp"

namespace clk::detail::heap {
namespace {

using word = std::uintptr_t;
constexpr access in = access::write;  // into the process
constexpr access out = access::read;

void buffer(pin& held, word first, word bytes, access how) {
  held.add(pointer_to(first), bytes, how);
}

/// For pointers whose lengths are not known: up to `most` bytes, or the end of the allocation.
void objects(pin& held, std::initializer_list<word> pointers, access how,
             word most = 2 * page_bytes) {
  for (const word first : pointers) {
    const interval whole = block_of(first).addresses;
    if (!whole.empty()) buffer(held, first, std::min(most, whole.end - first), how);
  }
}

void vectors(pin& held, word first, word count, access how) {
  if (first < null_bytes || static_cast<unsigned>(count) > IOV_MAX) return;
  const std::span all(static_cast<const iovec*>(pointer_to(first)), static_cast<unsigned>(count));
  held.add(all.data(), all.size_bytes(), out);
  for (const iovec& each : all) held.add(each.iov_base, each.iov_len, how);
}

void message(pin& held, word first, access how) {
  if (first < null_bytes) return;
  const auto& header = *static_cast<const msghdr*>(pointer_to(first));
  held.add(&header, sizeof(mmsghdr), in);
  held.add(header.msg_name, header.msg_namelen, how);
  held.add(header.msg_control, header.msg_controllen, how);
  vectors(held, number_of(header.msg_iov), header.msg_iovlen, how);
}

void messages(pin& held, word first, word count, access how) {
  for (unsigned i = 0; i < std::min<unsigned>(count, IOV_MAX); ++i)
    message(held, first + i * sizeof(mmsghdr), how);
}

/// For a call that returns before the transfer: its allocation stays on the host until it is freed.
void keep_home(pin& held, std::initializer_list<word> pointers) {
  if (has_own_allocations) return;
  for (const word first : pointers) {
    const auto [whole, owns_pages] = block_of(first);
    if (!owns_pages) {
      objects(held, {first}, in, SIZE_MAX);
    } else if (const std::uint8_t before = arena.flags_of(whole.begin).fetch_or(stays_home);
               (before & stays_home) == 0 && (before & known_to_device) != 0) {
      forget(whole, true);
    }
  }
}

void request(pin& held, word block) {
  if (block >= null_bytes)
    keep_home(held, {number_of(const_cast<const void*>(
                        static_cast<const aiocb*>(pointer_to(block))->aio_buf))});
}

}  // namespace

// Six registers are passed on as they are, and so are the words that follow them on the stack.
#define CLK_WRAP_WITH(name, parameters, arguments, ...)                         \
  [[gnu::visibility("default")]] word wrapped_##name parameters __asm__(#name); \
  word wrapped_##name parameters {                                              \
    static const auto next = next_definition<word parameters>(#name);           \
    pin held;                                                                   \
    __VA_ARGS__;                                                                \
    return next arguments;                                                      \
  }
#define CLK_WRAP(name, ...)                                                                 \
  CLK_WRAP_WITH(name, (word a, word b, word c, word d, word e, word f), (a, b, c, d, e, f), \
                __VA_ARGS__)
#define CLK_WRAP_MANY(name, ...)                                                                 \
  CLK_WRAP_WITH(name,                                                                            \
                (word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, \
                 word k, word l),                                                                \
                (a, b, c, d, e, f, g, h, i, j, k, l), __VA_ARGS__)

#include "managed/wrapped.def"

}  // namespace clk::detail::heap
