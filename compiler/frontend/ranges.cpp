#include "frontend/ranges.hpp"

#include "frontend/context.hpp"

namespace clkc::frontend {
namespace {

struct Leaves {
  std::vector<ir::FieldPath> pointers;
  std::vector<ir::FieldPath> integers;
};

void collect(const ir::Type* type, ir::FieldPath& path, Leaves& leaves) {
  if (type->is_pointer()) leaves.pointers.push_back(path);
  if (type->is_integer() && type->size == 8) leaves.integers.push_back(path);
  if (type->is_union) return;
  for (const ir::Field& field : type->fields) {
    path.push_back(&field);
    collect(field.type, path, leaves);
    path.pop_back();
  }
}

ir::FieldPath named_field(const ir::Type* type, llvm::StringRef name) {
  for (const ir::Field& field : type->fields) {
    if (field.name == name) return {&field};
  }
  throw ir::InternalError("clk's headers do not match clkc: no member " + name.str());
}

}  // namespace

std::optional<ir::Range> find_range(const clang::CXXRecordDecl* record, ir::Type* lowered) {
  lowered->declaration = record;
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (instance == nullptr) return std::nullopt;
  std::string name = plain_name(record);
  // In libstdc++'s debug mode the vector proper is a base of std::vector.
  if (name == "std::vector" && record->getNumBases() > 1) return std::nullopt;
  if (name == "std::__cxx1998::vector") name = "std::vector";
  ir::Range range;
  if (name == "clk::buffer" || name == "clk::local_buffer") {
    range.kind = name == "clk::buffer" ? ir::Range::Kind::buffer : ir::Range::Kind::local_buffer;
    range.data = named_field(lowered, "data_");
    range.size = named_field(lowered, "size_");
  } else if (name == "std::vector" || name == "std::span" || name == "std::basic_string" ||
             name == "std::basic_string_view") {
    Leaves leaves;
    ir::FieldPath path;
    collect(lowered, path, leaves);
    const bool is_vector = name == "std::vector";
    // An allocator's own members come first, and a fancy pointer is not one of these leaves.
    const std::size_t own = is_vector ? 3 : 1;
    if (leaves.pointers.size() < own ||
        (is_vector && instance->getTemplateArgs()[0].getAsType()->isBooleanType()))
      return std::nullopt;
    leaves.pointers.erase(leaves.pointers.begin(), leaves.pointers.end() - std::ptrdiff_t(own));
    range.data = leaves.pointers.front();
    const llvm::StringRef first = range.data.back()->name;
    if ((is_vector && first != "_M_start") || (name == "std::basic_string" && first != "_M_p"))
      return std::nullopt;
    std::erase_if(leaves.integers, [&](const ir::FieldPath& each) {
      return each.size() > 1 && name == "std::basic_string";
    });
    range.terminated = name == "std::basic_string";
    range.owning = is_vector || range.terminated;
    range.read_only = name == "std::basic_string_view";
    if (is_vector) {
      range.ends = {leaves.pointers[1], leaves.pointers[2]};
    } else if (leaves.integers.size() == 1) {
      range.size = leaves.integers.front();
    } else if (name == "std::span") {
      range.fixed_size = instance->getTemplateArgs()[1].getAsIntegral().getZExtValue();
    } else {
      return std::nullopt;
    }
  } else {
    return std::nullopt;
  }
  range.element = range.data.back()->type->element;
  range.read_only |= instance->getTemplateArgs()[0].getAsType().isConstQualified();
  return range;
}

}  // namespace clkc::frontend
