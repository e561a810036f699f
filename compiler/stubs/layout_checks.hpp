// Makes the host's compiler confirm that each type which crosses as bytes has the layout that clkc
// assumed. g++ and Clang disagree about reusing some bases' padding.
#pragma once

#include <set>
#include <string>

#include "frontend/lower/types.hpp"
#include "stubs/sites.hpp"

namespace clkc::stubs {

/// Whether it has a name, and is declared in a function that is no template, so is just one type.
bool is_plain_local_class(const clang::CXXRecordDecl* record);

class LayoutChecks {
 public:
  LayoutChecks(frontend::Context& context, const frontend::TypeLowering& types, Sites& sites)
      : context_(context), types_(types), sites_(sites) {}

  /// Checks where this type's own members are.
  void check(const ir::Type* type);

  /// Checks those inside them too.
  void check_deeply(const ir::Type* type);

  /// For the end of the file.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[nodiscard]] std::string condition(const ir::Type* type, const std::string& name) const;

  frontend::Context& context_;
  const frontend::TypeLowering& types_;
  Sites& sites_;
  std::set<const ir::Type*> checked_;
  std::set<const ir::Type*> checked_deeply_;
  std::string text_;
};

}  // namespace clkc::stubs
