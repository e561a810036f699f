// Spells types for the end of the file. What has no name there becomes a template parameter, held
// to its site.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stubs/sites.hpp"

namespace clkc::stubs {

/// The declarations that patterns rely on, each written once.
struct Matchers {
  std::map<const clang::CXXRecordDecl*, std::string> names;
  std::string text;
};

class Pattern {
 public:
  /// Without `sites` the source is never edited, and anything that would need it is a wildcard.
  explicit Pattern(frontend::Context& context, Sites* sites = nullptr, Matchers* matchers = nullptr)
      : context_(context), sites_(sites), matchers_(matchers) {}

  std::string type(clang::QualType type);
  std::string arguments(llvm::ArrayRef<clang::TemplateArgument> arguments);
  std::string address(const clang::ValueDecl* declaration);

  [[nodiscard]] bool is_exact() const { return parameters_.empty(); }

  /// `template <...>`, with any constraints.
  [[nodiscard]] std::string header() const;

 private:
  std::string wildcard(const char* kind);
  std::string argument(const clang::TemplateArgument& argument);
  void require_value(const std::string& object, const clang::APValue& value, clang::QualType type);
  std::string unqualified(const clang::Type* type);
  std::string function(const clang::FunctionProtoType* type);
  std::string tag(const clang::TagDecl* declaration);
  std::string marked(const clang::CXXRecordDecl* record);
  std::string site(const clang::CXXRecordDecl* record);
  std::optional<std::string> exact_type(clang::QualType type) const;
  std::optional<std::string> qualified_name(const clang::NamedDecl* declaration) const;

  frontend::Context& context_;
  Sites* sites_;
  Matchers* matchers_;
  std::vector<std::string> parameters_;
  std::vector<std::string> constraints_;
  std::map<const clang::TagDecl*, std::string> spelled_;
};

}  // namespace clkc::stubs
