// The top level of the output: which piece declares each thing, and under what name.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "opencl/print/names.hpp"
#include "opencl/print/pointer_facts.hpp"
#include "opencl/print/printer.hpp"

namespace clkc::opencl {

struct Piece {
  enum class Group : std::uint8_t { pragma, prelude, divider, type, constant, code, step };

  Group group = Group::code;
  std::string name = {};  // of what it declares; empty in the prelude
  std::string text = {};
  std::set<std::size_t> needs = {};
  bool uses_double = false;
  bool uses_printf = false;
};

/// Asking for a name prints its declaration, if that is the first use, and makes the piece being
/// written depend on it. So pieces come after all that they need.
class Declarations {
 public:
  Declarations(ir::Module& module, const Options& options);

  ir::Module& module;
  const Options& options;
  const PointerFacts pointers;
  Scope globals;
  std::vector<Piece> pieces;

  /// Writes a piece once for each key, and gives its number.
  std::size_t require(const void* key, Piece::Group group,
                      const std::function<std::string()>& write);
  [[nodiscard]] Piece& current() { return open_.back(); }

  /// Where a function's variables get their names, which may hide whatever it does not use.
  [[nodiscard]] Scope scope_of(const ir::Function& function);

  /// Any other name is taken to be one of OpenCL C's own.
  std::string prelude_name(const std::string& name);

  [[nodiscard]] const std::string& name_of(const void* declared) const {
    return names_.at(declared);
  }
  const std::string& function_name(const ir::Function* function);
  const std::string& table_name(const ir::Variable* table);
  const std::string& constant_name(const ir::Expr* literal);
  const std::string& field_name(const ir::Type* record, const ir::Field* field);

  struct Style {
    bool in_memory = true;  // where a bool is a uchar, as its size is not fixed
    bool points_to_const = false;
    bool is_member = false;
  };

  /// A C declaration of `declarator`; with none, the type's name.
  std::string spell(const ir::Type* type, const std::string& declarator, Style style);
  std::string spell(const ir::Type* type) { return spell(type, {}, {}); }

  /// A library's struct around one number, pointer or struct, such as an iterator, is printed as
  /// just that. This gives the member; null for any other type.
  static const ir::Field* wrapped_member(const ir::Type* type);

  /// Whether initialisers must name their members, because of padding.
  bool has_padding(const ir::Type* record);

 private:
  using ConstantKey = std::tuple<std::string_view, const ir::Type*, std::uint64_t>;

  ConstantKey key_of(const ir::Expr* literal);
  [[nodiscard]] const ir::Type* unwrapped(const ir::Type* type) const;
  void name_everything();
  void name_type(const ir::Type* type);
  void name_node(const ir::Expr* node);
  std::string record_name(const ir::Type* record);
  std::string aliasing_name(const ir::Type* number);
  std::string define_record(const ir::Type* record);

  Scope type_names_;
  std::set<const ir::Function*> entries_;
  std::vector<Piece> open_;
  std::unordered_map<const void*, std::size_t> numbers_;
  std::unordered_map<const void*, std::string> names_;
  std::map<ConstantKey, std::string> constants_;
  std::set<const ir::Type*> padded_;
};

}  // namespace clkc::opencl
