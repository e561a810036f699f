// The contract between the code that clkc generates and the runtime.
#pragma once

#include <array>
#include <atomic>
#include <clk/detail/footprint.hpp>
#include <clk/detail/interval.hpp>
#include <clk/detail/pointees.hpp>
#include <clk/detail/schedule.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

namespace clk::detail {

/// The bytes of local memory that a group may have on the host device.
inline constexpr std::size_t host_local_memory_size = 1 << 20;

/// A place where a kernel can fail. Faults name it by its position in the table, counting from 1.
struct fault_site {
  const char* location;  // C++ file:line
  const char* message;   // null for an index out of range
  bool signed_index;     // whether that index is printed as a signed number
};

/// What the pointers at one place in a kernel may lead to. See host_checks.hpp.
struct pointer_site {
  std::uint64_t number;     // sites are sorted by it, and one has a row for each of its tables
  std::uint64_t arguments;  // a bit for each
  std::uint64_t table;      // the key of an array with static storage, or 0
  bool has_other_private;
  bool has_other_memory;
  bool has_dropped_captures;  // which are among that memory, since a device has no use for them
  bool has_copies;            // which the host may make where a device does not
  bool is_member;             // the table is an array in a struct
};

/// What a launch must know about a kernel's code.
struct kernel_traits {
  bool uses_double;
  bool uses_printf;
  bool uses_atomics;
  bool fast_math;
  bool light;               // short and free of loops, so it mostly waits for memory
  bool has_vector_loops;    // it has loops, and a driver may run its items as vectors
  bool takes_fault_log;     // the entry has a `CLK_AND_FAULT_LOG` parameter
  bool has_proof;           // its stub may call `args::prove`
  bool has_groups;          // its launches do
  bool faults_when_proved;  // it can still fail with `proof::all`
  bool crosses_rows;        // neighbours in a row of items reach memory that is far apart
  std::size_t
      sink_bytes;  // scratch in the log for bad accesses of kernels that cannot return early
  std::size_t private_bytes;  // an estimate of one item's variables
  std::size_t local_bytes;    // of its CLK_LOCAL variables, without padding
  std::uint8_t rank;          // of its launches
  std::uint32_t ranges;       // how many `marshal` reports
};

/// A top-level declaration of OpenCL C.
struct source_piece {
  const char* name;  // empty in the prelude
  const char* text;
};

struct step_parameter {
  const char* type;          // in OpenCL C, of a value or of a range's elements
  std::size_t element_size;  // 0 for a value
  bool is_in_index;          // a value on which some `args::own` element depends
};

/// An element-wise kernel as a step of a fused one. The last piece is a function that runs one
/// work-item with `proof::all`. It takes the indexes and then the kernel's arguments, with each
/// range as a pointer and a count. It gives a `clk_fault` if the kernel `faults_when_proved`.
struct step_desc {
  std::span<const source_piece> source;  // empty if the kernel cannot be fused
  std::span<const step_parameter> parameters;
};

class args;

struct kernel_desc {
  const char* name;                     // for people: the function, or "lambda in main"
  const char* location;                 // C++ file:line
  const char* entry;                    // the OpenCL C kernel
  std::span<const char* const> source;  // pieces that join into a whole program
  std::span<const fault_site> fault_sites;
  kernel_traits traits;
  std::array<std::uint64_t, 3> max_index;  // the largest value each index parameter holds

  /// Reports the entry's arguments in order. `kernel` points to the function object or, for a named
  /// kernel, to an array of pointers to the arguments that follow its indices.
  void (*marshal)(const void* kernel, args& out);

  /// Starts null and belongs to the runtime. It is unloaded with the code, so it cannot go stale.
  std::atomic<void*>* state;

  std::span<const pointer_site> pointer_sites = {};
  footprint::formulas footprint = {};
  schedule_table schedules = {};
  step_desc step = {};
};

enum class access : std::uint8_t { none = 0, read = 1, write = 2, read_write = 3 };

/// Which checks hold for a whole launch. Each includes those before it.
enum class proof : std::uint8_t {
  none,
  arrays,    // those that `CLK_ARRAYS_IN_BOUNDS` turns off
  all,       // that its sizes can prove, which `CLK_IN_BOUNDS` turns off
  contents,  // also those on indexes from memory, and the kernel has no other way to fail
};

/// In each element of a range, `count` neighbouring integers of `bytes` each.
struct integer_fields {
  std::uint32_t stride;
  std::uint32_t offset;
  std::uint32_t count;
  std::uint8_t bytes;
  bool is_signed;

  friend bool operator==(const integer_fields&, const integer_fields&) = default;
};

/// The element of a work-item is `first`, plus each of its indexes times that dimension's stride.
struct own_element {
  std::uint64_t first;
  std::array<std::uint64_t, 3> strides;

  friend bool operator==(const own_element&, const own_element&) = default;
};

/// Collects the arguments of one launch.
class args {
 public:
  /// One parameter, passed by value.
  virtual void value(const void* bytes, std::size_t size) = 0;

  /// The same for a number that the stub has computed, and that does not outlive it.
  virtual void computed(std::int64_t number) { value(&number, sizeof number); }

  /// One parameter: a global pointer to a read-only copy of data too large to pass by value.
  virtual void large_value(const void* bytes, std::size_t size) = 0;

  /// A global pointer, and an offset from it and a count in the next places of `clk_launch`.
  /// `handle` points to a `clk::buffer` of any element type.
  virtual void buffer(const void* handle, std::size_t element_size, access how) = 0;

  /// The same for host memory, which may lie inside a buffer. A kernel may also
  /// read `terminator` elements past the count.
  virtual void host_range(const void* first, std::size_t count, std::size_t element_size,
                          access how, std::size_t terminator = 0) = 0;

  /// A local pointer, and a count likewise. `handle` points to a `clk::local_buffer`.
  virtual void local_buffer(const void* handle, std::size_t element_size) = 0;

  /// The size of the whole launch, and of one work-group; dimension 0 is the slowest.
  [[nodiscard]] virtual std::uint64_t extent(int dimension) const = 0;
  [[nodiscard]] virtual std::uint64_t group_extent(int dimension) const = 0;

  virtual void prove(proof what) = 0;

  /// Bounds on the integers in the range at `position` among the arguments, which the kernel only
  /// reads. This comes after all arguments.
  virtual bounds::interval contents(std::size_t /*position*/, const integer_fields& /*fields*/) {
    return bounds::anything;
  }

  /// Says that each work-item sets all of one element of the range at `position` among the
  /// arguments, and that the kernel uses it in no other way. `where` is right modulo 2^32. This
  /// comes after `prove`.
  virtual void output(std::size_t position, const own_element& where) = 0;

  /// Says that each work-item touches no other element of that range. Only kernels with a step
  /// report it, and they do so for each range that they write.
  virtual void own(std::size_t /*position*/, const own_element& /*where*/) {}

  /// Says that a value was reached through a reference, which may lead into a range that the kernel
  /// writes. This comes after `prove`.
  virtual void referenced(const void* /*bytes*/, std::size_t /*size*/) {}

  // These say how host ranges are used, and also come after `prove`.

  /// No scalar in the elements of a written range is narrower than `bytes`.
  virtual void unit(std::size_t /*position*/, std::size_t /*bytes*/) {}
  /// Work-item `i` stores to element `i`, which is one unit, and may read it too.
  virtual void update(std::size_t /*position*/) {}
  /// The kernel may measure the distance between two ranges.
  virtual void relate(std::size_t /*position*/, std::size_t /*other*/) {}

  // These are for kernels that follow the host's own pointers.

  /// The last `1 + heap_segments` parameters. This comes before `prove`.
  virtual void follow_pointers(const heap_use& /*use*/) {}
  /// The kernel is given a pointer to pointee number `type`.
  virtual void root(const void* /*pointer*/, std::uint32_t /*type*/) {}
  /// The range or large value at `position` holds objects with pointers in them.
  virtual void holds_pointers(std::size_t /*position*/, std::uint32_t /*type*/) {}

 protected:
  ~args() = default;
};

/// A function object of type `K`, called with `Index...`: a `std::size_t` per dimension, or an
/// item.
template <class K, class... Index>
struct kernel_key {};

namespace {
/// The generated footer gives this a `desc` for each kernel of the file.
template <class Key>
struct binding {};
}  // namespace

/// What one work-item does. This is the function that clkc lowers.
template <class K, class... Index>
void call_kernel(const K& kernel, Index... index) {
#ifdef __CLKC__
  // clkc refuses a mutable kernel itself, at the user's line.
  if constexpr (!requires { kernel(index...); }) {
    const_cast<K&>(kernel)(index...);
  } else
#endif
  {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
    kernel(index...);  // the launch has checked the indexes against `max_index`
#pragma GCC diagnostic pop
  }
}

[[gnu::error(
    "this file launches a kernel, but clkc has not compiled it: "
    "call add_gpu_kernels() on its CMake target")]] const kernel_desc&
missing_add_gpu_kernels();

/// Neither this nor its callers may be constexpr or return `auto`: it has to be instantiated at the
/// end of the file, after the footer.
template <class K, class... Index>
const kernel_desc& kernel_for() {
#ifdef __CLKC__
  static_cast<void>(&call_kernel<K, Index...>);
#endif
  if constexpr (requires { binding<kernel_key<K, Index...>>::desc; }) {
    return binding<kernel_key<K, Index...>>::desc;
  } else {
    return missing_add_gpu_kernels();
  }
}

/// The file that defines `Function` specialises the member. `Leading` counts the parameters that
/// the launch fills: the rank, or 1 for an item. The same rule on instantiation holds for its
/// callers.
template <auto Function, int Leading>
struct [[gnu::visibility("default")]] named_kernel {
  static const kernel_desc& compiled_by_add_gpu_kernels();
};

}  // namespace clk::detail

#ifdef __CLKC__
#define CLK_KERNEL __attribute__((annotate("clk.kernel")))
#else
#define CLK_KERNEL
#endif
