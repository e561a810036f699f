// Lowers C++ types, keeping the layout that they have on the host.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

/// Where a bit-field lies in the integer, or array of integers, that holds its run.
struct Bits {
  unsigned offset = 0;
  unsigned width = 0;
};

struct Member {
  /// Null in an anonymous union whose members all have one type, which lowers to just that type.
  const ir::Field* field = nullptr;
  std::optional<Bits> bits;
};

/// What a field of the IR stands for: a member, or else a base. Neither for plain storage.
struct FieldSource {
  const clang::FieldDecl* member = nullptr;
  const clang::CXXRecordDecl* base = nullptr;
};

class TypeLowering {
 public:
  explicit TypeLowering(Context& context) : context_(context), types_(context.module.types) {}

  /// A type that devices lack becomes opaque bytes, so that it may lie unused inside another.
  const ir::Type* lower(clang::QualType type);

  /// The same for the type of a value that a kernel computes with, which refuses such a type.
  const ir::Type* lower_value(clang::QualType type, clang::SourceLocation where);

  /// Whether devices lack the type.
  static bool is_opaque(clang::QualType type);

  Member member(const clang::FieldDecl* field);
  const ir::Field* base(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base);
  void note_downcast(const clang::CXXRecordDecl* from);
  void note_virtual_call(const clang::CXXRecordDecl* through);

  /// Whether objects are passed and returned through a pointer, rather than as values.
  bool is_indirect(clang::QualType type);

  [[nodiscard]] const clang::CXXRecordDecl* declaration_of(const ir::Type* record) const;
  [[nodiscard]] FieldSource source_of(const ir::Field* field) const;

 private:
  struct Part;

  const ir::Type* lower_canonical(clang::QualType type, bool needs_fields);
  const ir::Type* lower_builtin(clang::QualType type);
  const ir::Type* lower_record(const clang::CXXRecordDecl* record, bool needs_fields);
  ir::Type* plain_record(clang::QualType type, const std::string& name,
                         const std::vector<std::pair<const char*, const ir::Type*>>& fields);
  void adopt_alias(clang::QualType written, const ir::Type* lowered);
  std::vector<Part> parts_of(const clang::CXXRecordDecl* record);
  void add_bit_storage(const clang::CXXRecordDecl* record, std::vector<Part>& parts);
  void fill(const clang::CXXRecordDecl* record);

  Context& context_;
  ir::Types& types_;
  llvm::DenseMap<const clang::Type*, const ir::Type*> others_;
  llvm::DenseMap<const clang::CXXRecordDecl*, ir::Type*> records_;
  llvm::DenseMap<const ir::Type*, const clang::CXXRecordDecl*> declarations_;
  llvm::DenseSet<const clang::CXXRecordDecl*> filled_;
  llvm::DenseSet<const ir::Type*> aliased_;
  std::vector<const clang::CXXRecordDecl*> pending_;  // so far only pointed to
  llvm::DenseMap<const clang::FieldDecl*, Member> members_;
  llvm::DenseMap<const ir::Field*, FieldSource> sources_;
};

}  // namespace clkc::frontend
