// Which functions call each other in a cycle, and how deep into each cycle the lowering is.
//
// OpenCL has no recursion, so a function in a cycle is lowered once for each depth. All of a
// cycle's functions share one count, or the copies would multiply.
#pragma once

#include <map>
#include <vector>

#include "frontend/clang.hpp"

namespace clkc::frontend {

/// How many calls of one cycle's functions may be under way at once.
inline constexpr int deepest_recursion = 64;

class Recursion {
 public:
  using Function = const clang::FunctionDecl*;

  /// A cycle has grown, so the copies made so far are for the wrong depths.
  struct Restart {};

  /// Keeps a function on the call chain while it is being lowered.
  class Call {
   public:
    Call(Recursion& owner, Function function, bool is_users) : owner_(owner) {
      owner_.chain_.push_back({function, is_users});
    }
    Call(const Call&) = delete;
    ~Call() { owner_.chain_.pop_back(); }

   private:
    Recursion& owner_;
  };

  [[nodiscard]] bool is_idle() const { return chain_.empty(); }

  /// Notes a call of a function that is on the chain, and may throw `Restart`. False if no function
  /// of that cycle is the user's.
  bool close_cycle(Function function);

  /// The function that stands for its cycle; null if it is in none.
  [[nodiscard]] Function cycle_of(Function function) const;
  [[nodiscard]] int depth_in(Function cycle) const;

 private:
  struct Link {
    Function function;
    bool is_users;
  };

  std::vector<Link> chain_;
  std::map<Function, Function> cycles_;
};

}  // namespace clkc::frontend
