// What all parts of the front end share: the AST, the module, and how to refuse.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "frontend/clang.hpp"
#include "ir/builder.hpp"

namespace clkc::frontend {

/// A `#pragma omp`, with the tokens that follow those words.
struct OpenMpDirective {
  clang::SourceLocation where;
  std::vector<std::string> words;
};

/// By the token that they precede.
using OpenMpDirectives = std::map<clang::SourceLocation, std::vector<OpenMpDirective>>;

struct Options {
  bool check_bounds = true;
  bool wraps = false;  // whether signed overflow is defined
  bool host_is_gcc = false;
  bool host_reverses_arguments = false;
  OpenMpDirectives openmp = {};
};

/// Instantiates a function template with given arguments, which takes Clang's Sema.
using Instantiator = std::function<const clang::FunctionDecl*(
    clang::FunctionTemplateDecl*, llvm::ArrayRef<clang::TemplateArgument>)>;

class Context {
 public:
  Context(clang::ASTContext& ast, ir::Module& module, Options options, Instantiator instantiate);

  clang::ASTContext& ast;
  ir::Module& module;
  ir::Builder build;
  Options options;
  Instantiator instantiate;

  /// The calls being lowered, from the kernel inwards.
  ir::CallChain calls;

  [[nodiscard]] ir::Location locate(clang::SourceLocation where) const;

  [[noreturn]] void refuse(clang::SourceLocation where, const char* name, std::string message,
                           std::string advice = {}) const;
  [[noreturn]] void unsupported(clang::SourceLocation where, const std::string& what) const;

  /// A declaration by its qualified name, such as "clk::detail::call_kernel"; null if none.
  [[nodiscard]] clang::NamedDecl* find(llvm::StringRef qualified_name) const;

  [[nodiscard]] std::string describe(clang::QualType type) const;

 private:
  std::string own_headers_;  // the folder of clk's headers
  mutable llvm::DenseMap<clang::FileID, bool> library_files_;
};

clang::SourceLocation source_location(ir::Location location);

/// The variable that a lambda initialises, as in `auto name = [...]`, or else "lambda".
std::string lambda_name(const clang::CXXRecordDecl* closure);

/// A name with its namespaces and classes, without inline namespaces and template arguments.
std::string plain_name(const clang::NamedDecl* declaration);

}  // namespace clkc::frontend
