// The abstract memory of the points-to analysis: objects, and the pointers stored in them.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <vector>

#include "ir/kernel.hpp"

namespace clkc::analysis {

/// The kinds of thing that a pointer may lead to. With one of OpenCL's spaces it is a plain
/// pointer, and with anything else a 64-bit integer.
using Spaces = std::uint8_t;
constexpr Spaces bit_of(ir::Space space) { return 1U << static_cast<unsigned>(space); }
constexpr Spaces host_space = 1U << 5;
constexpr Spaces function_space = 1U << 6;

struct Object;

struct Target {
  static constexpr std::int64_t anywhere = std::numeric_limits<std::int64_t>::min();

  std::size_t object = 0;   // its number in the memory
  std::int64_t offset = 0;  // all elements of an array count as the first
  bool is_punned = false;   // reached by a cast from a type with pointers to one without

  /// Only `check_pointers` asks for these: the range or variable that the pointer came from,
  /// counting from 1, and how it may have left that.
  std::uint32_t extent = 0;
  enum class Stray : std::uint8_t { no, by_elements, by_bytes } stray = Stray::no;

  auto operator<=>(const Target&) const = default;
};

struct Pointer {
  std::vector<Target> targets;  // sorted
  Spaces spaces = 0;  // may be wider than the targets need, to match the pointers it is stored with

  auto operator<=>(const Pointer&) const = default;
};

struct Object {
  const ir::Type* type = nullptr;  // null if offsets into it are not kept
  Spaces space = 0;
  const ir::Variable* variable = nullptr;
  ir::Argument* argument = nullptr;
  ir::Function* function = nullptr;
  std::string_view misuse = {};  // of a captured raw pointer
  bool holds_cells = false;      // otherwise a pointer read from it is the host's
  bool is_merged = false;        // all its pointers share one cell
  std::map<std::int64_t, Pointer> cells = {};
};

class Memory {
 public:
  /// Whether any cell has grown since this was last cleared.
  bool changed = false;

  std::size_t add(Object object);
  Object& operator[](std::size_t number) { return objects_[number]; }
  const Object& operator[](std::size_t number) const { return objects_[number]; }
  [[nodiscard]] Pointer address_of(std::size_t number) const;

  [[nodiscard]] Pointer moved(const Pointer& pointer, std::int64_t bytes) const;

  /// After adding an unknown number of elements of `size` bytes.
  [[nodiscard]] Pointer stepped(const Pointer& pointer, std::uint64_t size) const;

  /// The cell of the pointer at `target`, whose object must hold cells.
  Pointer& cell(Target target);

  /// Adds `value` to `into`.
  void join(Pointer& into, const Pointer& value);
  void widen(Pointer& pointer, Spaces spaces);

  /// Copies the pointers among `size` bytes. Both sides end with one representation for each.
  void copy(Target to, Target from, std::uint64_t size);

  /// The offsets of the pointers that a type has, with all elements of an array as the first.
  static std::vector<std::int64_t> pointer_offsets(const ir::Type* type);

  /// Whether a place at `target` is, or is in, an element of an array.
  [[nodiscard]] bool is_in_array(Target target) const;

 private:
  void merge_cells(Object& object);

  std::deque<Object> objects_;
};

/// Sorts the targets, and drops repeats.
void normalise(Pointer& pointer);

/// Adds `value` to `into`, and says whether that grew.
bool unite(Pointer& into, const Pointer& value);

}  // namespace clkc::analysis
