// Source locations, and the two ways in which compiling a kernel can fail.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace clkc::ir {

struct InlinedCall;

struct Location {
  std::uint32_t token = 0;  // the front end's own encoding; 0 is nowhere
  bool in_library = true;   // in a system header or one of clk's, where users cannot act
  const InlinedCall* inlined_at = nullptr;
};

/// A call on the way from a kernel to some code.
struct InlinedCall {
  std::string callee;
  Location location;
};

/// The outermost call comes first.
using CallChain = std::vector<InlinedCall>;

/// Text to put around the tokens from `start` to `end`.
struct FixIt {
  Location start;
  Location end;
  std::string before;
  std::string after;
  Location resume = {};  // if it has one, `after` replaces all between `end` and this token
};

/// An assignment, spelt with clk::atomic_ref.
struct AtomicFix {
  FixIt edit;
  bool only_stores = false;  // what the value reads of the target stays a step of its own
};

struct Diagnostic {
  const char* name;  // as listed in docs/diagnostics.md
  std::string message;
  std::string advice;
  Location location;
  CallChain calls = {};
  Location kernel = {};
  std::vector<std::pair<Location, std::string>> notes = {};
  std::optional<FixIt> fix = {};
};

/// Something in the user's program that clkc refuses.
struct UserError : std::exception {
  explicit UserError(Diagnostic what) : diagnostic(std::move(what)) {}
  Diagnostic diagnostic;
};

/// A fault of clkc's own.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

}  // namespace clkc::ir
