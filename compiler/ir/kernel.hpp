// A kernel: its code, and how a launch finds its arguments on the host.
#pragma once

#include <algorithm>
#include <array>
#include <clk/detail/footprint.hpp>
#include <clk/detail/pointees.hpp>
#include <clk/detail/schedule.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/launch_shape.hpp"
#include "ir/nodes.hpp"

namespace clkc::ir {

/// One step from the launched object towards something that it captures.
struct Step {
  enum class Kind : std::uint8_t {
    argument,  // number `amount` of a named kernel
    member,    // `field` of `from`
    element,   // number `amount` of the array `from`
    follow,    // the reference or pointer just reached; to `amount` bytes, if it may be null
    global,    // the variable `global`, in place of the launched object
    shift,     // by `amount` bytes, from a base to the class around it
  };

  Kind kind = Kind::member;
  const Type* from = nullptr;
  const Field* field = nullptr;
  std::int64_t amount = 0;
  const Variable* global = nullptr;

  auto operator<=>(const Step&) const = default;
};

using Path = std::vector<Step>;

/// A pointer member that crosses as a range and an offset into it.
struct HeldPointer {
  Holder holder;
  const Type* record = nullptr;
  std::uint64_t offset = 0;  // of the member in the record
  const Type* element = nullptr;
  bool is_indexed = false;  // of an allocation: the pointer may leave its first object
};

/// Something that a launch hands to the device.
struct Argument {
  enum class Kind : std::uint8_t {
    value,        // plain data, as a parameter
    large_value,  // plain data, copied to global memory
    host_object,  // plain data in host memory that the kernel may change
    range,        // `variable` points to the elements, and `size` counts them
    table,        // constant data too large for the constant space, or known only at run time
    address,      // `variable` is the host's own pointer to the object, or to those of `of_range`
    heap,         // memory that holds what the host's pointers lead to
  };

  Kind kind = Kind::value;
  Path path = {};
  const Type* type = nullptr;  // of the object that `path` leads to
  Variable* variable = nullptr;
  Variable* size = nullptr;
  const Variable* table = nullptr;
  const Variable* captured = variable;  // what `variable` is until globals are lifted
  bool is_copy = false;  // a container captured by copy, whose elements nobody could read back
  bool is_referenced =
      false;  // a value that is reached through a reference, which a range may hold
  bool read = false;
  bool written = false;
  /// If set, `path` leads to its record. A range is then the span, and a value is the offset.
  std::optional<HeldPointer> held = {};
  std::optional<std::size_t> of_range = {};
};

/// A type that the host's pointers lead to, and the ways on from it. See detail/pointees.hpp.
struct Pointee {
  const Type* type = nullptr;
  std::uint64_t reach = 0;
  bool is_indexed = false;
  std::vector<clk::detail::pointee_link> links = {};
};

/// What a kernel does through pointers that it keeps as the host's addresses.
struct HeapUse {
  bool is_allowed = false;
  bool is_used = false;
  bool writes = false;
  bool stores_pointers = false;
  std::vector<Pointee> pointees;
};

/// A node of the interval arithmetic by which a launch proves its indexes in range.
struct Bound {
  enum class Kind : std::uint8_t {
    between,       // the constants `low` and `high`
    argument,      // the integer of `type` at `low` bytes into argument number `first`
    range_size,    // of argument number `first`
    contents,      // the `high` integers of `type` from `low` bytes into each `second` of that
    extent,        // of the launch in dimension `low`
    group_extent,  // of a group in dimension `low`
    operation,     // the function `name` of detail/interval.hpp, on nodes `first` and `second`
  };

  Kind kind = Kind::between;
  std::string name = {};
  std::size_t first = 0;
  std::size_t second = 0;
  __int128 low = 0;
  __int128 high = 0;
  const Type* type = nullptr;

  auto operator<=>(const Bound&) const = default;
};

struct BoundsCheck {
  std::size_t index = 0;  // nodes of the proof
  std::size_t size = 0;
  /// These are proved apart from the rest. They sit in the inner loops of tiled kernels, and hold
  /// even where a proof about a buffer fails.
  bool is_of_array = false;

  bool operator==(const BoundsCheck&) const = default;
};

struct BoundsProof {
  std::vector<Bound> nodes;  // operands come before their users
  std::vector<BoundsCheck> checks;
};

/// A range of which each work-item sets one whole element, and reads none.
struct Output {
  std::size_t argument = 0;
  /// Nodes of `output_numbers`: the first item's element, then the stride of each dimension. They
  /// hold modulo 2^32.
  std::array<std::size_t, 4> index{};
};

/// All that the pointers at one place in the source may lead to. The host device runs the C++
/// itself, and makes its checks from this.
struct Reach {
  std::vector<const Variable*> extents = {};  // arrays, and the variables of ranges
  bool has_check = false;
  bool has_other_private = false;  // a variable that is no array
  bool has_other_memory = false;

  void add(const Reach& other) {
    for (const Variable* extent : other.extents) {
      if (std::ranges::count(extents, extent) == 0) extents.push_back(extent);
    }
    has_check |= other.has_check;
    has_other_private |= other.has_other_private;
    has_other_memory |= other.has_other_memory;
  }
};

struct FaultSite {
  Location location;
  std::string message;  // empty for an index out of range
  bool signed_index = false;
};

/// One way to run a launch's indexes on work-items.
struct Schedule {
  std::string description;
  /// Stands in the entry in place of its call of the item, and declares the entry's parameters.
  Function* code = nullptr;
  /// Its rows in the runtime's table, best first. Only the kernel's last schedule has none.
  std::vector<clk::detail::schedule> uses = {};
};

struct Kernel {
  std::string name;
  std::string display_name;
  Location location;
  int rank = 1;
  bool grouped = false;                   // launched over work-groups
  bool launched = true;                   // known to be launched at this rank
  bool chooses_private_pointers = false;  // so items may point to different variables
  bool is_light = false;                  // short and free of loops, so it mostly waits for memory
  bool crosses_rows = false;  // neighbours in a row of items reach memory that is far apart

  const void* family = nullptr;  // the same for all ranks of one function or class
  std::vector<LaunchShape> shapes;

  /// One work-item. Its parameters are the indexes; a grouped kernel has none.
  Function* item = nullptr;

  /// What the front end gives `item`: the launched object, or each argument of a named kernel.
  std::vector<std::pair<Variable*, Path>> roots;

  std::vector<Argument> arguments;
  HeapUse heap;
  std::vector<Variable*> assembled;  // captured objects that the entry puts together again
  std::vector<Variable*> group_variables;
  std::map<const Variable*, std::string> spellings;  // of captured objects, as the user writes them

  /// The types of the single objects behind captured pointers, and the tokens that follow those.
  std::set<const Type*> single_objects;
  std::set<std::uint32_t> null_checks;

  /// Assembles those objects, then calls `item` with its own parameters, the indexes.
  Function* entry = nullptr;

  std::vector<Schedule> schedules;
  std::vector<clk::detail::given_size> sizes;  // that their limits are about
  std::vector<const Expr*> fixed_sizes;        // the first of those, which a variant may fix

  /// By the token of an access through a pointer, or of a call that hands pointers to a library.
  std::map<std::uint32_t, Reach> reaches;

  std::vector<clk::detail::footprint::term> terms;
  std::vector<clk::detail::footprint::touch> touches;

  BoundsProof proof;
  /// Of all the other checks, from the least and greatest indexes in its ranges. Empty if it cannot
  /// cover them, or if the kernel can fail in another way.
  BoundsProof contents_proof;
  std::vector<Output> outputs;
  std::vector<Bound> output_numbers;
  /// The ranges of which an item touches one element. Empty unless the kernel is element-wise.
  std::vector<Output> own_elements;
  std::vector<Bound> own_numbers;  // as `output_numbers`
  Variable* fault = nullptr;       // the entry's record of the first failure, if it can fail
  Variable* sink = nullptr;        // where bad accesses go, if it cannot return early
  bool faults_when_proved = false;
  std::uint64_t sink_bytes = 0;

  /// The entry, and the schedules that stand in it.
  [[nodiscard]] std::vector<Function*> top_functions() const {
    std::vector<Function*> all = {entry != nullptr ? entry : item};
    for (const Schedule& schedule : schedules) all.push_back(schedule.code);
    return all;
  }
};

}  // namespace clkc::ir
