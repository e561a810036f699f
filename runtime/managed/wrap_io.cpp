// Stands in for the functions of the C library and of MPI that hand memory to the system, and pins
// that memory. Calls inside the C library cannot be replaced, so stdio is wrapped
// too.
//
// They all take integers and pointers in registers, so one signature serves for each of them.
#include <aio.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <threads.h>

#include <climits>
#include <span>
#include <string_view>

#include "core/host_ranges.hpp"
#include "managed/arena.hpp"
#include "managed/next_function.hpp"
#include "managed/pins.hpp"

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
    if (holds(whole, first)) buffer(held, first, std::min(most, whole.end - first), how);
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

/// A futex fails on a protected page, and the C library then aborts.
void waits_on(word first, word bytes) {
  if (arena.holds(first)) keep_home(pointer_to(first), bytes);
}

void request(word block) {
  if (block < null_bytes) return;
  const auto& asked = *static_cast<const aiocb*>(pointer_to(block));
  keep_home(const_cast<const void*>(asked.aio_buf), asked.aio_nbytes);
}

void system_call(pin& held, word number, std::initializer_list<word> arguments) {
  number == SYS_futex ? waits_on(*arguments.begin(), sizeof(int))
                      : objects(held, arguments, in, SIZE_MAX);
}

/// To the end of the allocation, for a size that only MPI's communicator would tell.
void keep_all_home(std::initializer_list<word> pointers) {
  for (const word first : pointers) {
    const interval whole = block_of(first).addresses;
    if (holds(whole, first)) keep_home(pointer_to(first), whole.end - first);
  }
}

/// The bytes from the first to the last that `count` elements of an MPI datatype take.
interval mpi_bytes(word first, word count, word type, const void* caller) {
  using query = int(word, std::ptrdiff_t*, std::ptrdiff_t*);
  static constinit next_function<query> extent;
  static constinit next_function<query> true_extent;
  std::ptrdiff_t lowest = 0;
  std::ptrdiff_t stride = 0;
  std::ptrdiff_t size = 0;
  if (static_cast<int>(count) <= 0 ||
      extent.get("MPI_Type_get_extent", caller)(type, &lowest, &stride) != 0 ||
      true_extent.get("MPI_Type_get_true_extent", caller)(type, &lowest, &size) != 0)
    return {};
  const std::ptrdiff_t last = (static_cast<int>(count) - 1) * stride;
  return intersection({first + lowest + std::min<std::ptrdiff_t>(last, 0),
                       first + lowest + std::max<std::ptrdiff_t>(last, 0) + size},
                      {arena.first, arena.first + arena.bytes});
}

void elements(pin& held, interval bytes, access how) {
  if (!bytes.empty()) buffer(held, bytes.begin, bytes.size(), how);
}

void keep_elements_home(interval bytes) {
  if (!bytes.empty()) keep_home(pointer_to(bytes.begin), bytes.size());
}

}  // namespace

#define CLK_CALLER __builtin_return_address(0)
#define CLK_MPI(first, count, type) mpi_bytes(first, count, type, CLK_CALLER)

// Each is looked up at the start: that needs the loader's lock, whose holder may wait for a call.
// Six registers are passed on as they are, and so are the words that follow them on the stack.
#define CLK_WRAP_WITH(name, parameters, arguments, ...)                         \
  static constinit next_function<word parameters> next_##name;                  \
  [[maybe_unused]] static const bool has_##name =                               \
      !std::string_view(#name).starts_with("MPI_") && next_##name.get(#name);   \
  [[gnu::visibility("default")]] word wrapped_##name parameters __asm__(#name); \
  word wrapped_##name parameters {                                              \
    pin held;                                                                   \
    __VA_ARGS__;                                                                \
    return next_##name.get(#name, CLK_CALLER) arguments;                        \
  }
#define CLK_WRAP(name, ...)                                                                 \
  CLK_WRAP_WITH(name, (word a, word b, word c, word d, word e, word f), (a, b, c, d, e, f), \
                __VA_ARGS__)
#define CLK_WRAP_MANY(name, ...)                                                                 \
  CLK_WRAP_WITH(name,                                                                            \
                (word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, \
                 word k, word l, word m, word n),                                                \
                (a, b, c, d, e, f, g, h, i, j, k, l, m, n), __VA_ARGS__)

#include "managed/wrapped.def"

}  // namespace clk::detail::heap
