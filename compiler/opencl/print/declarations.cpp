#include "opencl/print/declarations.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <ranges>

#include "ir/walk.hpp"
#include "opencl/print/expressions.hpp"
#include "opencl/print/prelude.hpp"
#include "opencl/print/statements.hpp"
#include "opencl/print/text.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

std::string number_name(const Type* type) {
  if (type->is_floating()) return type->size == 4 ? "float" : "double";
  constexpr std::array names = {"char", "short", "int", "long"};
  return (type->is_signed ? "" : "u") + std::string(names.at(std::countr_zero(type->size)));
}

std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

/// Tells overloads apart: `vec3_mul_float`.
std::string last_parameter_name(const Function& function) {
  for (const Variable* parameter : function.parameters | std::views::reverse) {
    const Type* type = parameter->type->is_pointer() ? parameter->type->element : parameter->type;
    if (type->is_in_prelude) continue;
    return type->is_record() ? "_" + type->name : type->is_number() ? "_" + number_name(type) : "";
  }
  return {};
}

/// A name of the prelude may be a macro that calls any function in its section, or in one it needs.
void add_called(const std::string& name, std::unordered_set<std::string>& called) {
  const auto provider = prelude().providers.find(name);
  if (!called.insert(name).second || provider == prelude().providers.end()) return;
  const Section& section = prelude().sections[provider->second];
  for (const std::string& needed : section.needs) add_called(needed, called);
  std::string word;
  for (const char c : section.text) {
    if (c == '(' && is_builtin_function(word)) called.insert(word);
    word += c;
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_') word.clear();
  }
}

bool may_be_short(const Type* type) { return type->is_pointer() && !type->is_slot(); }

}  // namespace

Declarations::Declarations(Module& module, const Options& options)
    : module(module), options(options), pointers(module) {
  open_.emplace_back();
  name_everything();
}

/// Locals must avoid all of these, so they are named before any function is printed.
void Declarations::name_everything() {
  for (const Kernel& kernel : module.kernels) {
    names_[kernel.entry] = globals.take(kernel.name);
    for (const Function* top : kernel.top_functions()) {
      names_[top] = names_[kernel.entry];
      entries_.insert(top);
    }
  }
  const std::vector<Function*> functions = module.functions();
  for (const Function* function : functions) {
    name_type(function->result);
    for (const Variable* parameter : function->parameters) name_type(parameter->type);
    for_each_statement(function->body, [&](const Stmt& statement) {
      if (statement.variable != nullptr) name_type(statement.variable->type);
    });
    for_each_node(function->body, [&](const Expr* node) { name_node(node); });
  }
  for (const Kernel& kernel : module.kernels) {
    for (const Argument& argument : kernel.arguments) name_type(argument.variable->type);
  }
  std::map<std::pair<const Type*, std::string>, std::set<std::string>> overloads;
  for (const Function* function : functions)
    overloads[{function->owner, function->name}].insert(last_parameter_name(*function));
  for (const Function* function : functions) {
    if (names_.contains(function)) continue;
    const Type* owner = function->owner;
    const std::string suffix = last_parameter_name(*function);
    // `vec3_dot` says more than `dot_`.
    if (owner == nullptr && legal_name(function->name).ends_with('_') &&
        !function->parameters.empty() && !function->parameters.front()->type->is_pointer()) {
      owner = function->parameters.front()->type;
    }
    const std::string prefix = owner == nullptr     ? ""
                               : owner->is_record() ? owner->name + "_"
                               : owner->is_number() ? number_name(owner) + "_"
                                                    : "pointer_";
    // An operator with a number on the left: `float_mul_vec3`.
    const bool needs_suffix =
        overloads[{function->owner, function->name}].size() > 1 ||
        (owner != nullptr && owner->is_number() && !function->parameters.empty() &&
         function->parameters.back()->type->is_record());
    const std::string name = globals.take(
        prefix + (prefix.empty() ? function->name : legal_name("x" + function->name).substr(1)) +
        (needs_suffix ? suffix : ""));
    names_[function] = name;
  }
}

void Declarations::name_type(const Type* type) {
  while (type->element != nullptr) type = type->element;
  if (!type->is_record() || names_.contains(type)) return;
  names_[type] = type->is_in_prelude ? type->name : globals.take(type->name);
  type_names_.reserve(names_[type]);
  Scope members;
  members.allow_hiding({});
  for (const Field& field : type->fields) {
    names_[&field] = members.take(field.name);
    if (!field.overlaid) name_type(pointers.declared_type(&field));
  }
}

Scope Declarations::scope_of(const Function& function) {
  // All of a kernel's schedules share its scope.
  if (entries_.contains(&function)) return Scope(&globals);
  Scope scope(&type_names_);
  std::unordered_set<std::string> called;
  for_each_node(function.body, [&](const Expr* node) {
    if (node->builtin != nullptr) add_called(node->builtin->name, called);
    if (node->is_literal() && !node->text.empty()) scope.reserve(constants_.at(key_of(node)));
    if (node->callee != nullptr) scope.reserve(names_.at(node->callee));
    if (names_.contains(node->variable)) scope.reserve(names_.at(node->variable));
  });
  scope.allow_hiding(std::move(called));
  return scope;
}

/// A whole number that fits an `int` is an enumerator, which C accepts wherever it does a literal.
Declarations::ConstantKey Declarations::key_of(const Expr* literal) {
  return {literal->text, fits_int(literal) ? module.types.i32() : literal->type, literal->bits};
}

void Declarations::name_node(const Expr* node) {
  name_type(node->type);
  if (node->is_literal() && !node->text.empty() && !constants_.contains(key_of(node))) {
    constants_[key_of(node)] = globals.take(node->text);
  }
  const Variable* table = node->variable;
  if (table == nullptr || table->space != Space::constant || names_.contains(table)) return;
  names_[table] = globals.take(table->name);
  for_each_node(table->initializer, [&](const Expr* entry) { name_node(entry); });
}

std::size_t Declarations::require(const void* key, Piece::Group group,
                                  const std::function<std::string()>& write) {
  constexpr std::size_t unfinished = -1;  // a table may point into itself
  if (numbers_.try_emplace(key, unfinished).second) {
    open_.push_back({group, names_.contains(key) ? names_.at(key) : ""});
    std::string text = write();
    numbers_[key] = pieces.size();
    pieces.push_back(std::move(open_.back()));
    pieces.back().text = std::move(text);
    open_.pop_back();
  }
  const std::size_t number = numbers_[key];
  if (number != unfinished) current().needs.insert(number);
  return number;
}

std::string Declarations::prelude_name(const std::string& name) {
  const auto provider = prelude().providers.find(name);
  if (provider == prelude().providers.end()) {
    if (name.starts_with("clk_")) throw InternalError("the prelude does not define " + name);
    return name;
  }
  const Section& section = prelude().sections[provider->second];
  require(&section, Piece::Group::prelude, [&] {
    for (const std::string& needed : section.needs) prelude_name(needed);
    return section.text;
  });
  return provider->first;
}

const std::string& Declarations::function_name(const Function* function) {
  require(function, Piece::Group::code,
          [&] { return StatementPrinter(*this, *function).definition(); });
  return names_.at(function);
}

const std::string& Declarations::table_name(const Variable* table) {
  require(table, Piece::Group::constant, [&] {
    const std::string declaration = spell(table->type, names_.at(table), {});
    return wrapped(
        "constant " + declaration + " = " +
            ExpressionPrinter(*this).static_initializer(table->type, table->initializer) + ";",
        0);
  });
  return names_.at(table);
}

const std::string& Declarations::constant_name(const Expr* literal) {
  const std::string& name = constants_.at(key_of(literal));
  require(&name, Piece::Group::constant, [&] {
    current().name = name;
    const std::string value = ExpressionPrinter(*this).static_initializer(literal->type, literal);
    return fits_int(literal) ? "enum { " + name + " = " + value + " };\n"
                             : "constant " + spell(literal->type, name, {}) + " = " + value + ";\n";
  });
  return name;
}

std::string Declarations::record_name(const Type* record) {
  if (record->is_in_prelude) return prelude_name(record->name);
  require(record, Piece::Group::type, [&] { return define_record(record); });
  return names_.at(record);
}

const std::string& Declarations::field_name(const Type* record, const Field* field) {
  record_name(record);
  return names_.at(field);
}

bool Declarations::has_padding(const Type* record) {
  record_name(record);
  return padded_.contains(record);
}

const Field* Declarations::wrapped_member(const Type* type) {
  if (!type->in_library || type->is_union || type->is_closure || type->fields.size() != 1)
    return nullptr;
  const Field& field = type->fields.front();
  const Type* inner = field.type;
  const bool may_be_cyclic =
      inner->is_pointer() && inner->element->in_library && inner->element->fields.size() == 1;
  const bool fills_it = !field.overlaid && inner->size == type->size && inner->align == type->align;
  return fills_it && !inner->is_array() && !may_be_cyclic ? &field : nullptr;
}

const Type* Declarations::unwrapped(const Type* type) const {
  while (const Field* member = wrapped_member(type)) type = pointers.declared_type(member);
  return type;
}

std::string Declarations::spell(const Type* type, const std::string& declarator, Style style) {
  if (wrapped_member(type) != nullptr)
    return spell(unwrapped(type), declarator, {.is_member = style.is_member});
  if (type->is_array()) {
    const std::string inner = declarator.starts_with('*') ? "(" + declarator + ")" : declarator;
    return spell(type->element, inner + "[" + std::to_string(type->count) + "]",
                 {.is_member = style.is_member});
  }
  if (type->is_pointer() && !type->is_slot()) {
    std::string prefix =
        type->space == Space::private_ ? "" : space_name(type->space) + std::string(" ");
    if (style.points_to_const && type->space != Space::constant) prefix += "const ";
    const Type* pointee = unwrapped(type->element);
    const std::string pointer = "*" + (declarator.empty() ? "" : " " + declarator);
    // By its tag, a member can point to a struct that is defined later.
    if (style.is_member && pointee->is_record())
      return prefix + (pointee->is_union ? "union " : "struct ") + names_.at(pointee) + pointer;
    if (pointee->is_array()) return prefix + spell(pointee, "*" + declarator, {});
    if (pointee->is_pointer() && !pointee->is_slot())
      return spell(pointee, prefix + pointer, {.is_member = style.is_member});
    return prefix +
           (module.strict_aliasing || !pointee->is_number() ? spell(pointee)
                                                            : aliasing_name(pointee)) +
           pointer;
  }
  current().uses_double |= type->is_floating() && type->size == 8;
  const std::string name = type->is_void()                            ? "void"
                           : type->is_slot()                          ? prelude_name("clk_pointer")
                           : type->is_record() || type->is_in_prelude ? record_name(type)
                           : type->is_bool() ? (style.in_memory ? "uchar" : "bool")
                                             : number_name(type);
  return declarator.empty() || declarator.starts_with('[') ? name + declarator
                                                           : name + " " + declarator;
}

/// Drivers have no option to turn strict aliasing off.
std::string Declarations::aliasing_name(const Type* number) {
  const Type* stored = number->is_bool() ? module.types.u8() : number;
  std::string name = "clk_any_" + spell(stored);
  require(stored, Piece::Group::type, [&] {
    return "typedef " + spell(stored) + " __attribute__((may_alias)) " + name + ";\n";
  });
  return name;
}

/// Padding and attributes appear only where C's own layout would differ from the host's.
std::string Declarations::define_record(const Type* record) {
  std::vector<const Field*> members;
  for (const Field& field : record->fields) {
    if (!field.overlaid) members.push_back(&field);
  }
  // `{0}` clears only a union's first member.
  if (record->is_union)
    std::ranges::stable_sort(members, std::greater{},
                             [](const Field* field) { return field->type->size; });
  const bool is_packed = std::ranges::any_of(members, [&](const Field* field) {
    return field->type->align > record->align || field->offset % field->type->align != 0;
  });

  const std::string& name = names_.at(record);
  std::string text =
      std::string("typedef ") + (record->is_union ? "union " : "struct ") + name + " {\n";
  std::uint64_t end = 0;
  std::uint64_t align = 1;
  const auto pad_to = [&](std::uint64_t offset) {
    text += "  uchar clk_padding_" + std::to_string(end) + "[" +
            std::to_string(record->is_union ? offset : offset - end) + "];\n";
    padded_.insert(record);
  };
  bool follows_short_pointer = false;
  for (const Field* field : members) {
    const Type* type = unwrapped(pointers.declared_type(field));
    const std::uint64_t own_align = is_packed ? 1 : type->align;
    if (!record->is_union && round_up(end, own_align) != field->offset) pad_to(field->offset);
    const bool needs_alignment =
        !is_packed &&
        (may_be_short(type) || (follows_short_pointer && own_align < 8 && field->offset == end));
    text += "  " + spell(type, names_.at(field), {.is_member = true}) +
            (needs_alignment ? " " + prelude_name("CLK_ALIGN_8") : "") + ";\n";
    follows_short_pointer = may_be_short(type);
    end = std::max(end, field->offset + type->size);
    align = std::max(align, own_align);
  }
  // Rusticl takes the size of a struct argument to be that of its members.
  if ((end != record->size && !follows_short_pointer) || members.empty())
    pad_to(std::max<std::uint64_t>(record->size, 1));

  std::vector<std::string> attributes;
  if (is_packed) attributes.emplace_back("packed");
  if (!module.strict_aliasing) attributes.emplace_back("may_alias");
  if (align != record->align)
    attributes.push_back("aligned(" + std::to_string(record->align) + ")");
  return text + "} " + (attributes.empty() ? "" : "__attribute__((" + joined(attributes) + ")) ") +
         name + ";\n";
}

}  // namespace clkc::opencl
