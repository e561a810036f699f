// The types of the IR: scalars, pointers, arrays, and records with the host's exact layout.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace clkc::ir {

/// Where a pointer leads. It is `unknown` before inference, and stays so for a pointer in memory,
/// which is an 8-byte slot that each access views in the space it needs.
enum class Space : std::uint8_t { unknown, private_, global, constant, local };

const char* space_name(Space space);

struct Type;

struct Field {
  std::string name;
  const Type* type = nullptr;
  std::uint64_t offset = 0;
  /// Has no member of its own in the C struct: it is empty, or others live in its tail padding.
  bool overlaid = false;
  /// A C++ reference, or a lambda's `this`: when captured, the object behind it is captured too.
  bool is_reference = false;
  /// The bytes in which the overlaid field before it lives.
  bool is_storage = false;
};

using FieldPath = std::vector<const Field*>;

/// Marks a record whose elements a launch carries to the device, and says where it keeps them.
struct Range {
  enum class Kind : std::uint8_t { buffer, local_buffer, host };
  Kind kind = Kind::host;
  const Type* element = nullptr;
  FieldPath data;
  FieldPath size;               // a count; or else
  std::vector<FieldPath> ends;  // pointers past the last element; or else
  std::uint64_t fixed_size = 0;
  bool terminated = false;  // a readable null follows the last element
  bool owning = false;      // copying it copies the elements
  bool read_only = false;
  bool is_one_object = false;  // behind a plain pointer, which may be null but may not move
};

/// A class that a launch can ask for the span that one of its pointers leads into.
struct Holder {
  enum class Kind : std::uint8_t {
    declared,    // by `clk_elements`
    sized,       // by `data()` and `size()`
    library,     // by rules that clk/detail/elements.hpp has for its shape
    bits,        // `std::vector<bool>`
    allocation,  // no class: under MANAGED, the runtime knows what a pointer leads into
  };

  Kind kind = Kind::declared;
  bool starts_span = false;  // the pointer is always to the first element
  bool may_own = false;      // copying it may copy the elements
};

struct Type {
  enum class Kind : std::uint8_t { void_, boolean, integer, floating, pointer, array, record };

  Kind kind = Kind::void_;
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  bool is_signed = false;
  Space space = Space::unknown;
  const Type* element = nullptr;  // of an array, or what a pointer points to
  std::uint64_t count = 0;

  std::string name;
  std::deque<Field> fields;  // by offset
  std::optional<Range> range;
  const void* declaration = nullptr;  // the front end's own
  bool is_union = false;
  bool is_empty = false;
  bool is_closure = false;
  bool in_library = false;
  bool is_in_prelude = false;
  bool is_polymorphic = false;  // some code makes virtual calls through it
  bool is_downcast = false;     // some code goes from this base to the class around it

  /// Pointers are among its bytes, or it is raw storage that could be given some.
  bool holds_pointers = false;

  [[nodiscard]] bool is_void() const { return kind == Kind::void_; }
  [[nodiscard]] bool is_bool() const { return kind == Kind::boolean; }
  [[nodiscard]] bool is_integer() const { return kind == Kind::integer; }
  [[nodiscard]] bool is_floating() const { return kind == Kind::floating; }
  [[nodiscard]] bool is_pointer() const { return kind == Kind::pointer; }
  [[nodiscard]] bool is_array() const { return kind == Kind::array; }
  [[nodiscard]] bool is_record() const { return kind == Kind::record; }
  [[nodiscard]] bool is_number() const { return is_bool() || is_integer() || is_floating(); }
  [[nodiscard]] bool is_aggregate() const { return is_array() || is_record(); }
  [[nodiscard]] bool is_slot() const { return is_pointer() && space == Space::unknown; }
  [[nodiscard]] unsigned bits() const { return size * 8; }
};

/// Whether every value of the integer or bool type `from` is also one of `to`.
bool preserves_value(const Type* from, const Type* to);

/// Whether some field's bytes lie in a storage array, so the record cannot be built from its parts.
bool has_overlaid_data(const Type* type, bool at_any_depth = false);

/// Whether it is an array, or a library's struct of nothing else, as `std::array` is.
bool is_plain_array(const Type* type);

/// The position of `field` among the fields of `record`.
std::size_t field_position(const Type* record, const Field* field);

/// Owns the types. All but records are interned, so equal types are equal pointers.
class Types {
 public:
  const Type* void_type() { return intern(Type::Kind::void_, 0); }
  const Type* boolean() { return intern(Type::Kind::boolean, 1); }
  const Type* integer(std::uint64_t size, bool is_signed) {
    return intern(Type::Kind::integer, size, is_signed);
  }
  const Type* floating(std::uint64_t size) { return intern(Type::Kind::floating, size, true); }
  const Type* u8() { return integer(1, false); }
  const Type* i32() { return integer(4, true); }
  const Type* u32() { return integer(4, false); }
  const Type* i64() { return integer(8, true); }
  const Type* u64() { return integer(8, false); }
  /// The prelude's `CLK_INDEX`, whose width each launch picks. It holds at least 31 bits.
  const Type* launch_index();
  const Type* pointer(const Type* pointee, Space space = Space::unknown);
  const Type* array(const Type* element, std::uint64_t count);
  Type* new_record(std::string name, std::uint64_t size, std::uint64_t align);

  /// Gives arrays made while their element was incomplete the element's `holds_pointers`.
  void refresh_arrays();

  /// Whether `record` holds what its pointers to `pointee` lead to. The front end answers only when
  /// it is asked, since that instantiates templates.
  std::function<std::optional<Holder>(const Type* record, const Type* pointee)> find_holder;

 private:
  Type* intern(Type::Kind kind, std::uint64_t size, bool is_signed = false,
               const Type* element = nullptr, Space space = Space::unknown);

  std::deque<Type> types_;
  const Type* launch_index_ = nullptr;
  std::vector<Type*> fresh_arrays_;
  std::map<std::tuple<Type::Kind, std::uint64_t, bool, const Type*, Space>, Type*> interned_;
};

}  // namespace clkc::ir
