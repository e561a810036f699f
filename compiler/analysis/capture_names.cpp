#include "analysis/capture_names.hpp"

#include <algorithm>

namespace clkc::analysis {

using namespace ir;

namespace {

bool is_smart_pointer(const Step& step) {
  return step.from != nullptr &&
         (step.from->name.starts_with("unique_ptr") ||
          step.from->name.starts_with("__shared_ptr") || step.from->name.starts_with("__uniq_ptr"));
}

}  // namespace

bool is_base(const Field& field) { return field.name == "base" || field.name == field.type->name; }

std::string name_of(const Expr* place) {
  if (!place->is_part()) return place->variable->name;
  std::string outer = name_of(place->operand());
  std::string own =
      place->op == Op::member ? place->field->name : std::to_string(place->operand(1)->bits);
  if (own.starts_with('_') || (place->op == Op::member && is_base(*place->field))) return outer;
  if (place->operand()->type->in_library && own.starts_with("m_")) {
    own.erase(0, 2);
    if (own == "storage" || own == "data" || own == "value") return outer;
  }
  constexpr std::size_t longest = 24;
  const bool stands_alone =
      outer.empty() || outer == "self" || (outer.size() > longest && place->op == Op::member);
  return stands_alone ? own : outer + "_" + own;
}

std::string spelling_of(const Kernel& kernel, const Expr* place) {
  if (!place->is_part()) {
    const auto known = kernel.spellings.find(place->variable);
    return known != kernel.spellings.end() ? known->second : place->variable->name;
  }
  const Type* whole = place->operand()->type;
  std::string outer = spelling_of(kernel, place->operand());
  if (place->op == Op::index) return outer + "[" + std::to_string(place->operand(1)->bits) + "]";
  const std::string& own = place->field->name;
  if (whole->is_closure) return own == "self" ? "*this" : own;
  const bool is_private =
      own.starts_with('_') || own.starts_with("m_") || whole->name == "tuple" || whole->range;
  if (is_base(*place->field) || (whole->in_library && is_private)) return outer;
  if (outer.empty() || outer == "*this") return own;
  return outer.starts_with('*') ? outer.substr(1) + "->" + own : outer + "." + own;
}

std::string pointer_misuse(const Path& path, const std::string& spelling, const Type* pointee) {
  const std::string name = "'" + spelling + "'";
  const Type* owner = path.back().kind == Step::Kind::member ? path.back().from : nullptr;
  const bool is_member = owner != nullptr && !owner->is_closure;
  const std::string known_length = "\nonly data of a known length can go to the device; ";
  if (is_member && owner->in_library && std::ranges::any_of(path, is_smart_pointer)) {
    return "index, copy or keep the captured smart pointer " + name + known_length +
           "capture a std::span of its elements, or a reference to its object" + or_managed;
  }
  if (is_member && owner->in_library) {
    const std::string container = spelling.substr(spelling.starts_with('*') ? 1 : 0);
    return "use the pointers inside '" + container + "'" + known_length +
           "capture a std::span or a std::vector of its elements instead" + or_managed;
  }
  const std::string what = "use the captured raw pointer " + name;
  if (pointee->is_void())
    return what + "\npass a function as a lambda, and data as a std::span or a clk::buffer" +
           or_managed;
  if (pointee->holds_pointers) {
    return what +
           "\nit can be followed to one object, but not moved or kept; put linked or nested "
           "data in one std::vector, with indexes in place of pointers" +
           or_managed;
  }
  return what + known_length + "capture a std::span or a clk::buffer instead" +
         (is_member ? ", or declare clk_elements for its class" : "") + or_managed;
}

}  // namespace clkc::analysis
