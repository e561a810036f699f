// Finds where each pointer of a kernel may lead. That gives its address space, what the kernel
// reads and writes, and the uses of host memory to refuse.
//
// The analysis ignores the order of statements, but tells calls apart: a function is analysed once
// for each distinct set of pointers that it is given.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/memory_model.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

/// Something that a pointer must stay inside.
struct Extent {
  ir::Variable* variable = nullptr;
  const ir::Argument* range = nullptr;  // if the variable only points to the elements
  bool is_checked = false;              // else it only tells what a pointer may also lead to
};

/// What an analysis is for. Only one for spaces refuses anything, and marks arguments.
enum class Tracing : std::uint8_t { spaces, addresses, extents_of_arrays, all_extents };

/// A function, as called with certain pointers.
struct Frame {
  using Key = std::vector<std::pair<std::int64_t, Pointer>>;

  struct Call {
    Frame* frame = nullptr;
    Key key;
    int changes = 0;
  };

  ir::Function* function = nullptr;
  const Frame* caller = nullptr;  // the first one, for error messages
  ir::Location call_location;
  std::size_t result = 0;
  int round = 0;
  std::unordered_map<const void*, std::size_t> objects;  // of variables, and of values with parts
  std::map<std::pair<const ir::Expr*, const ir::Function*>, Call> calls;
  std::unordered_map<const ir::Expr*, std::vector<ir::Function*>> callees;  // of indirect calls
  std::unordered_map<const ir::Expr*, Spaces> spaces;
  std::unordered_map<const ir::Expr*, Pointer> pointers;  // only when tracing extents

  [[nodiscard]] ir::CallChain chain() const;
};

class PointsTo {
 public:
  /// Runs the analysis, and marks the kernel's arguments as read or written.
  PointsTo(ir::Kernel& kernel, bool strict_aliasing, Tracing tracing = Tracing::spaces);

  [[nodiscard]] bool is_private(const Target& target) const {
    return memory_[target.object].space == bit_of(ir::Space::private_) &&
           memory_[target.object].argument == nullptr;
  }
  /// Whether it is memory that a pointer from the host's data leads to.
  [[nodiscard]] bool is_hosts(const Target& target) const {
    return target.object == stored_pointer_;
  }
  /// The captured variables whose pointers meet the host's own, and so must be the host's too.
  [[nodiscard]] const std::set<const ir::Variable*>& needing_addresses() const {
    return needing_addresses_;
  }
  [[nodiscard]] const Extent& extent(std::uint32_t number) const { return extents_[number]; }

  [[nodiscard]] Frame& entry() { return frames_.front(); }

  /// How the pointers in a variable, a result, or an aggregate's operand are represented.
  Spaces spaces_of(Frame& frame, const ir::Variable* variable);
  Spaces result_spaces(const Frame& frame);
  Spaces operand_spaces(Frame& frame, const ir::Expr* aggregate, std::size_t position);

 private:
  void analyse(Frame& frame);
  void statement(const ir::Stmt& statement);

  /// Each of these also accounts for the loads and calls inside the expression.
  Pointer pointer(const ir::Expr* value);
  Pointer compute_pointer(const ir::Expr* value);
  Pointer locate(const ir::Expr* place_or_aggregate);
  Pointer locate_read(const ir::Expr* value);
  void evaluate(const ir::Expr* value);
  Pointer call(const ir::Expr* node);
  Pointer call(const ir::Expr* node, ir::Function* callee);
  Frame& frame_for(const ir::Expr* node, ir::Function* callee, Frame::Key key);
  void builtin(const ir::Expr* node);

  // points_to_extents.cpp
  Pointer with_extent(Pointer address, ir::Variable* variable, const ir::Argument* range = nullptr);
  [[nodiscard]] Pointer after_step(Pointer pointer, const ir::Expr* node) const;
  [[nodiscard]] Pointer as_held_by(Pointer pointer, const ir::Variable* variable) const;

  std::size_t object_of(Frame& frame, const ir::Variable* variable);
  std::size_t temporary_for(Frame& frame, const ir::Expr* value);
  std::size_t argument_copy(const ir::Expr* call, std::size_t position, const ir::Type* type);
  std::size_t new_private(const ir::Type* type);
  Pointer load(const Pointer& from);
  Spaces store(const Pointer& to, const Pointer& value);
  Spaces initialise(const Pointer& to, const ir::Expr* value);
  void copy(const Pointer& to, const Pointer& from, const ir::Type* type, std::uint64_t size);
  void access_bytes(const ir::Expr* place, const Pointer& at, ir::Access how);
  void loosen();
  void meet_host_pointers(const Pointer& pointer, bool needs_identity);
  void access(const Pointer& at, ir::Access how, bool is_atomic = false);
  void check_write(Target target, bool is_only_target, bool is_atomic);
  void check_step(const ir::Expr* step, const Pointer& from);
  void refuse(const char* name, std::string message, std::string advice);
  void note_source(const Object& object);
  void refuse_host_pointer(std::string_view misuse);
  void report_refusals();

  ir::Kernel& kernel_;
  std::set<const ir::Variable*> needing_addresses_;
  std::vector<ir::Diagnostic> refusals_;
  bool strict_aliasing_;
  Tracing tracing_;
  std::vector<Extent> extents_ = {{}};
  std::unordered_map<const ir::Variable*, std::uint32_t> extent_numbers_;
  Memory memory_;
  std::deque<Frame> frames_;
  std::map<std::pair<const ir::Function*, Frame::Key>, Frame*> shared_frames_;
  std::unordered_map<const void*, std::size_t> globals_;
  std::map<Spaces, std::size_t> anonymous_;  // all the pointer-free objects of one space
  std::size_t plain_bytes_ = 0;              // the private ones, which may be given pointers
  std::size_t stored_pointer_ = 0;           // where any pointer from the host's data leads
  std::set<std::string> pointer_sources_;    // the captures that such pointers are read from

  std::vector<const ir::Function*> active_;
  Frame* frame_ = nullptr;
  ir::Location here_;
  int round_ = 0;
};

/// Whether a pointer that initialises the variable counts as used, so that it is checked there.
bool binds_reference(const ir::Variable* variable);

}  // namespace clkc::analysis
