#include "driver/instantiate.hpp"

#include <clang/Sema/Sema.h>

namespace clkc::driver {

frontend::Instantiator instantiator(clang::Sema& sema) {
  return [&sema](clang::FunctionTemplateDecl* pattern,
                 llvm::ArrayRef<clang::TemplateArgument> arguments) -> const clang::FunctionDecl* {
    if (pattern->getTemplateParameters()->size() != arguments.size()) return nullptr;
    const clang::SourceLocation where = pattern->getLocation();
    clang::FunctionDecl* instance = sema.InstantiateFunctionDeclaration(
        pattern, clang::TemplateArgumentList::CreateCopy(sema.Context, arguments), where);
    if (instance != nullptr) sema.InstantiateFunctionDefinition(where, instance, true, true, true);
    return instance != nullptr && !sema.getDiagnostics().hasErrorOccurred() ? instance : nullptr;
  };
}

}  // namespace clkc::driver
