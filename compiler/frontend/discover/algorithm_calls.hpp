// The calls of standard algorithms with a parallel policy, and the kernels that each would launch.
//
// A refusal of one of those kernels is no error: the call loses all of its kernels, which sends it
// to the host. See clk/stdpar/dispatch.hpp.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/context.hpp"

namespace clkc::frontend {

class AlgorithmCalls {
 public:
  struct HostCall {
    ir::InlinedCall call;  // it has no name or place if a library makes it
    ir::Diagnostic reason;
  };

  explicit AlgorithmCalls(const Context& context);

  /// The main file with `clk::fn` around each function that a call is given by name, since a kernel
  /// must know from its type what it calls. Empty if there is none.
  [[nodiscard]] std::string with_function_objects(const clang::ASTContext& ast) const;

  /// The calls whose probe is also that of a call elsewhere, and so cannot say where they are.
  [[nodiscard]] std::vector<const clang::CallExpr*> calls_that_share() const;

  // A kernel is an instance of `clk::detail::call_kernel`.

  /// The first call that launches the kernel; null if none does. Its address is the kernel's own.
  [[nodiscard]] const ir::InlinedCall* caller_of(const clang::FunctionDecl* kernel) const;

  [[nodiscard]] bool is_left_out(const clang::FunctionDecl* kernel) const;

  /// False if the error stands: it is a race, or of a kernel that no such call launches.
  bool send_to_host(const ir::Diagnostic& error);

  /// One for each place in the source.
  [[nodiscard]] std::vector<HostCall> host_calls() const;

 private:
  /// An instance of `clk::detail::stdpar::offload`. Calls with the same types share one.
  struct Offload {
    std::vector<ir::InlinedCall> calls;
    std::optional<ir::Diagnostic> refusal;
  };

  struct Launched {
    ir::InlinedCall caller;
    std::vector<const clang::FunctionDecl*> offloads;
    bool is_refused = false;
  };

  llvm::MapVector<const clang::FunctionDecl*, Offload> offloads_;
  std::map<const clang::FunctionDecl*, Launched> kernels_;
  std::map<clang::SourceLocation, clang::SourceLocation> named_functions_;  // first and last token
  /// By the type of their probe, and then by their first token.
  llvm::MapVector<const clang::Type*, std::map<clang::SourceLocation, const clang::CallExpr*>>
      by_probe_;
  std::vector<HostCall> unsuited_;  // those that the library itself keeps on the host
};

}  // namespace clkc::frontend
