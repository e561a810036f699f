#include "frontend/lower/hierarchy.hpp"

#include <clang/AST/Mangle.h>
#include <clang/AST/VTableBuilder.h>

namespace clkc::frontend {
namespace {

/// From a complete object inwards, each class with its offset.
using Ancestry = std::vector<std::pair<const clang::CXXRecordDecl*, std::int64_t>>;

/// Visits the last class of `way`, and each base of it that has virtual functions.
void for_each_dynamic_base(Ancestry& way, const std::function<void(const Ancestry&)>& visit) {
  visit(way);
  const auto [record, offset] = way.back();
  const clang::ASTRecordLayout& layout = record->getASTContext().getASTRecordLayout(record);
  for (const clang::CXXBaseSpecifier& specifier : record->bases()) {
    const clang::CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl()->getDefinition();
    if (!base->isDynamicClass()) continue;
    way.emplace_back(base, offset + layout.getBaseClassOffset(base).getQuantity());
    for_each_dynamic_base(way, visit);
    way.pop_back();
  }
}

/// Without virtual bases, the final overrider is the outermost on the way.
std::optional<Overrider> final_overrider(const clang::CXXMethodDecl* method, const Ancestry& way) {
  for (const auto& [record, offset] : way) {
    const clang::CXXMethodDecl* own = method->getCorrespondingMethodDeclaredInClass(record);
    if (own == nullptr) continue;
    // Making an object would have instantiated it.
    const bool is_unused = own->isTemplateInstantiation() && !own->hasBody() &&
                           own->getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation;
    if (own->isPureVirtual() || own->isDeleted() || is_unused) return std::nullopt;
    return Overrider{own, offset - way.back().second};
  }
  return std::nullopt;
}

}  // namespace

ir::FieldPath path_to_vtable(TypeLowering& types, const clang::CXXRecordDecl* record) {
  ir::FieldPath path;
  while (const clang::CXXRecordDecl* primary =
             record->getASTContext().getASTRecordLayout(record).getPrimaryBase())
    path.push_back(types.base(std::exchange(record, primary->getDefinition()), primary));
  for (const ir::Field& field : types.lower(record_type(record))->fields) {
    const FieldSource source = types.source_of(&field);
    if (field.offset == 0 && source.member == nullptr && source.base == nullptr)
      path.push_back(&field);
  }
  return path;
}

const std::vector<const clang::CXXRecordDecl*>& Hierarchy::dynamic_classes() {
  if (!dynamic_classes_.empty()) return dynamic_classes_;
  for (const clang::Type* type : context_.ast.getTypes()) {
    const clang::CXXRecordDecl* record =
        isa<clang::RecordType>(type) ? type->getAsCXXRecordDecl() : nullptr;
    record = record != nullptr ? record->getDefinition() : nullptr;
    if (record != nullptr && !record->isDependentContext() && !record->isInvalidDecl() &&
        record->isDynamicClass() && record->getNumVBases() == 0)
      dynamic_classes_.push_back(record);
  }
  return dynamic_classes_;
}

std::vector<Overrider> Hierarchy::overriders(const clang::CXXMethodDecl* method,
                                             const clang::CXXRecordDecl* known) {
  std::vector<Overrider> all;
  for (const clang::CXXRecordDecl* record : dynamic_classes()) {
    if (record != known && !record->isDerivedFrom(known)) continue;
    Ancestry start = {{record, 0}};
    for_each_dynamic_base(start, [&](const Ancestry& way) {
      const auto [base, offset] = way.back();
      const std::optional<Overrider> found =
          base == method->getParent() ? final_overrider(method, way) : std::nullopt;
      if (!found) return;
      auto same = llvm::find_if(all, [&](const Overrider& each) {
        return each.method == found->method && each.shift == found->shift;
      });
      if (same == all.end()) same = all.insert(same, *found);
      same->chosen_by.push_back({record, base, offset});
    });
  }
  return all;
}

/// An odd number is no vtable's address.
const ir::Expr* Hierarchy::own_mark(const Key& key) {
  const std::uint64_t mark = own_marks_.try_emplace(key, 2 * own_marks_.size() + 1).first->second;
  return context_.build.literal(context_.build.types.u64(), mark);
}

std::vector<std::pair<ir::FieldPath, const ir::Expr*>> Hierarchy::own_marks(
    const clang::CXXRecordDecl* record) {
  std::vector<std::pair<ir::FieldPath, const ir::Expr*>> marks;
  if (!record->isDynamicClass()) return marks;
  Ancestry start = {{record, 0}};
  for_each_dynamic_base(start, [&](const Ancestry& way) {
    const auto [base, offset] = way.back();
    if (context_.ast.getASTRecordLayout(base).getPrimaryBase() != nullptr) return;
    ir::FieldPath path;
    for (std::size_t i = 1; i < way.size(); ++i)
      path.push_back(types_.base(way[i - 1].first, way[i].first));
    llvm::append_range(path, path_to_vtable(types_, base));
    marks.emplace_back(std::move(path), own_mark({record, offset}));
  });
  return marks;
}

ir::Variable* Hierarchy::host_mark(const Subobject& part) {
  ir::Variable*& variable = host_marks_[{part.complete, part.offset}];
  if (variable != nullptr) return variable;
  variable = context_.module.add(
      ir::Variable{.name = types_.lower(record_type(part.complete))->name + "_vtable",
                   .type = context_.build.types.u64(),
                   .storage = ir::Variable::Storage::captured});
  const clang::VTableLayout& layout =
      cast<clang::ItaniumVTableContext>(context_.ast.getVTableContext())
          ->getVTableLayout(part.complete);
  const auto point =
      layout.getAddressPoint({part.base, clang::CharUnits::fromQuantity(part.offset)});
  VtableAddress& address = addresses_[variable];
  address.owner = part.complete;
  address.offset = 8 * (layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex);
  llvm::raw_string_ostream symbol(address.symbol);
  std::unique_ptr<clang::MangleContext>(context_.ast.createMangleContext())
      ->mangleCXXVTable(part.complete, symbol);
  return variable;
}

const ir::Expr* Hierarchy::is_mark_of(const ir::Expr* mark, const Subobject& part) {
  ir::Builder& build = context_.build;
  const ir::Expr* is_own =
      build.binary(ir::Op::equal, mark, own_mark({part.complete, part.offset}));
  return build.binary(ir::Op::logical_or,
                      build.binary(ir::Op::equal, mark, build.variable(host_mark(part))), is_own);
}

const VtableAddress* Hierarchy::address_in(const ir::Variable* variable) const {
  const auto found = addresses_.find(variable);
  return found != addresses_.end() ? &found->second : nullptr;
}

}  // namespace clkc::frontend
