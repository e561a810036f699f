#include "frontend/context.hpp"

#include <llvm/Support/Path.h>

#include "frontend/debug_mode.hpp"
#include "frontend/holders.hpp"

namespace clkc::frontend {

Context::Context(clang::ASTContext& ast, ir::Module& module, Options options,
                 Instantiator instantiate)
    : ast(ast),
      module(module),
      build(module),
      options(std::move(options)),
      instantiate(std::move(instantiate)) {
  if (const clang::NamedDecl* own = find("clk::detail::call_kernel")) {
    const llvm::StringRef abi_header = ast.getSourceManager().getFilename(own->getLocation());
    own_headers_ =
        llvm::sys::path::parent_path(llvm::sys::path::parent_path(abi_header)).str() + "/";
  }
  module.types.find_holder = [this](const ir::Type* record, const ir::Type* pointee) {
    return find_holder(*this, record, pointee);
  };
  if (find("__gnu_debug::_Error_formatter") == nullptr) return;
  strip_debug_mode(ast);
  this->instantiate = [&ast, plain = this->instantiate](auto* pattern, auto arguments) {
    const clang::FunctionDecl* instance = plain(pattern, arguments);
    strip_debug_mode(ast);
    return instance;
  };
}

ir::Location Context::locate(clang::SourceLocation where) const {
  if (where.isInvalid()) return {};
  const clang::SourceManager& sources = ast.getSourceManager();
  const clang::SourceLocation written = sources.getFileLoc(where);
  const auto [entry, is_new] = library_files_.try_emplace(sources.getFileID(written));
  if (is_new) {
    entry->second =
        sources.isInSystemHeader(written) || sources.getFilename(written).starts_with(own_headers_);
  }
  return {.token = where.getRawEncoding(), .in_library = entry->second};
}

void Context::refuse(clang::SourceLocation where, const char* name, std::string message,
                     std::string advice) const {
  throw ir::UserError({name, std::move(message), std::move(advice), locate(where), calls});
}

void Context::unsupported(clang::SourceLocation where, const std::string& what) const {
  refuse(where, "unsupported", what + " is not supported in a kernel",
         "write this another way, or do it on the host and capture the result");
}

clang::NamedDecl* Context::find(llvm::StringRef qualified_name) const {
  const clang::DeclContext* scope = ast.getTranslationUnitDecl();
  clang::NamedDecl* found = nullptr;
  for (const llvm::StringRef part : llvm::split(qualified_name, "::")) {
    if (scope == nullptr) return nullptr;
    const auto matches = scope->lookup(&ast.Idents.get(part));
    if (matches.empty()) return nullptr;
    found = matches.front();
    scope = dyn_cast<clang::NamespaceDecl>(found);
  }
  return found;
}

std::string Context::describe(clang::QualType type) const {
  return "'" + type.getUnqualifiedType().getAsString(ast.getPrintingPolicy()) + "'";
}

clang::SourceLocation source_location(ir::Location location) {
  return clang::SourceLocation::getFromRawEncoding(location.token);
}

std::string lambda_name(const clang::CXXRecordDecl* closure) {
  // The variable is declared just before its initialiser is parsed, or just after in a template.
  const clang::Decl* previous = nullptr;
  for (const clang::Decl* sibling : closure->getDeclContext()->decls()) {
    if (sibling == closure) break;
    previous = sibling;
  }
  for (const clang::Decl* neighbour : {previous, closure->getNextDeclInContext()}) {
    const auto* variable = dyn_cast_or_null<clang::VarDecl>(neighbour);
    if (variable != nullptr && variable->getType()->getAsCXXRecordDecl() == closure)
      return variable->getNameAsString();
  }
  return "lambda";
}

std::string plain_name(const clang::NamedDecl* declaration) {
  const auto* record = dyn_cast<clang::CXXRecordDecl>(declaration->getDeclContext());
  if (record != nullptr && record->isLambda()) return "lambda";
  std::string name = declaration->getNameAsString();
  if (isa<clang::CXXConstructorDecl>(declaration)) name = record->getNameAsString();
  for (const clang::DeclContext* scope = declaration->getDeclContext();
       scope != nullptr && !scope->isFunctionOrMethod(); scope = scope->getParent()) {
    const auto* named = dyn_cast<clang::NamedDecl>(scope);
    if (named != nullptr && named->getIdentifier() != nullptr && !scope->isInlineNamespace()) {
      name.insert(0, named->getNameAsString() + "::");
    }
  }
  return name;
}

}  // namespace clkc::frontend
