// What loads, stores and copies do in the points-to analysis, and which of them a kernel may not
// make.
#include <algorithm>
#include <span>

#include "analysis/capture_names.hpp"
#include "analysis/captures.hpp"
#include "analysis/points_to.hpp"
#include "ir/algorithm_kernel.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

/// Whether the place is in one of the user's unions, beside a pointer. A library's own, such as a
/// variant's, are read only as they were written.
bool overlaps_pointer(const Expr* place) {
  for (; place->is_part(); place = place->operand()) {
    const Type* whole = place->operand()->type;
    if (whole->is_union && whole->holds_pointers && !whole->in_library) return true;
  }
  return false;
}

constexpr const char* follows_stored_pointer = "a kernel cannot follow a pointer stored in ";

std::string one_of(const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "'" : " or '") + name + "'";
  return text.empty() ? "a buffer or other data from the host" : text;
}

}  // namespace

void PointsTo::refuse(const char* name, std::string message, std::string advice) {
  if (tracing_ == Tracing::spaces &&
      std::ranges::count(refusals_, message, &Diagnostic::message) == 0)
    refusals_.push_back({name, std::move(message), std::move(advice), here_, frame_->chain()});
}

void PointsTo::refuse_host_pointer(std::string_view misuse) {
  const std::size_t end = misuse.find('\n');
  refuse(misuse.starts_with("use std::function") ? "std-function" : "captured-pointer",
         "a kernel cannot " + std::string(misuse.substr(0, end)),
         std::string(misuse.substr(end + 1)));
}

/// A kernel has one error, so the refusals after its first become notes.
void PointsTo::report_refusals() {
  if (refusals_.empty()) return;
  // What is done with a refused pointer is often refused too, and that says nothing new.
  const auto is_named = [](const char* name) {
    return [name](const Diagnostic& each) { return each.name == std::string_view(name); };
  };
  if (is_named("captured-pointer")(refusals_.front()) && pointer_sources_.empty())
    std::erase_if(refusals_, is_named("stored-pointer"));
  for (Diagnostic& each : refusals_) {
    if (each.message == follows_stored_pointer) each.message += one_of(pointer_sources_);
  }
  Diagnostic first = refusals_.front();
  for (const Diagnostic& other : std::span(refusals_).subspan(1)) {
    Location where = other.location;
    for (auto call = other.calls.rbegin(); where.in_library && call != other.calls.rend(); ++call)
      where = call->location;
    if (where.in_library) where = kernel_.location;
    first.notes.emplace_back(where, "also, " + other.message + " [" + other.name + "]" +
                                        (other.advice != first.advice ? ": " + other.advice : ""));
  }
  throw UserError(std::move(first));
}

/// A pointer to one object may move only inside it.
void PointsTo::check_step(const Expr* step, const Pointer& from) {
  for (const Target target : from.targets) {
    Argument* argument = memory_[target.object].argument;
    if (argument == nullptr || argument->kind != Argument::Kind::range) continue;
    // The offset that leads to the first object is the next argument.
    if (tracing_ == Tracing::addresses && argument->held &&
        argument->held->holder.kind == Holder::Kind::allocation)
      argument->held->is_indexed |= step->operand(1)->variable != std::next(argument)->variable;
    if (!argument->type->range->is_one_object) continue;
    const Type* object = argument->type->range->element;
    const bool leaves = step->op == Op::pointer_add ? step->type->element->size >= object->size
                                                    : step->type->element->size > object->size;
    const bool is_sole_element =
        object->is_aggregate() && step->op == Op::pointer_add && step->type->element != object;
    if (leaves && !is_sole_element) {
      refuse_host_pointer(
          pointer_misuse(argument->path, kernel_.spellings.at(argument->variable), object));
    }
  }
}

void PointsTo::note_source(const Object& object) {
  if (object.holds_cells || object.argument == nullptr) return;
  const auto spelling = kernel_.spellings.find(object.argument->variable);
  if (spelling != kernel_.spellings.end()) pointer_sources_.insert(spelling->second);
}

Pointer PointsTo::load(const Pointer& from) {
  Pointer value;
  for (const Target target : from.targets) {
    note_source(memory_[target.object]);
    unite(value, memory_[target.object].holds_cells ? memory_.cell(target)
                                                    : memory_.address_of(stored_pointer_));
  }
  store(from, {{}, value.spaces});
  return value;
}

/// Gives the representation that all the cells written now share.
Spaces PointsTo::store(const Pointer& to, const Pointer& value) {
  Spaces spaces = value.spaces;
  const bool is_own = std::ranges::any_of(
      value.targets, [&](Target held) { return held.object != stored_pointer_; });
  for (const Target target : to.targets) {
    if (is_own && target.object == plain_bytes_) loosen();
    if (memory_[target.object].holds_cells) {
      memory_.join(memory_.cell(target), value);
      spaces |= memory_.cell(target).spaces;
      continue;
    }
    spaces |= host_space;
    if (!is_own) continue;
    meet_host_pointers({value.targets, host_space}, true);
    if (kernel_.heap.is_allowed) {
      refuse(
          "stored-pointer",
          "a kernel cannot store a pointer to its own variables or constants where others see it",
          "store an index or a copy instead");
    } else {
      refuse("stored-pointer", "a kernel cannot store a pointer in a buffer or in local memory",
             std::string("store an index instead") + or_managed);
    }
  }
  for (const Target target : to.targets) {
    if (memory_[target.object].holds_cells) memory_.widen(memory_.cell(target), spaces);
  }
  return spaces;
}

/// `type` is null for untyped bytes.
void PointsTo::copy(const Pointer& to, const Pointer& from, const Type* type, std::uint64_t size) {
  for (const Target source : from.targets) {
    for (const Target destination : to.targets) {
      const Object& object = memory_[destination.object];
      if (!memory_[source.object].holds_cells) {
        // Bytes that go from one array of numbers to another hold no pointer.
        if (!object.holds_cells || (type == nullptr && !source.is_punned && !destination.is_punned))
          continue;
        if (type != nullptr && type->holds_pointers) note_source(memory_[source.object]);
        if (object.type == nullptr) {
          if (type != nullptr || source.is_punned)
            store({{destination}}, memory_.address_of(stored_pointer_));
          continue;
        }
        const Pointer whole =
            type != nullptr ? Pointer{{destination}} : memory_.address_of(destination.object);
        for (const std::int64_t offset :
             Memory::pointer_offsets(type != nullptr ? type : object.type)) {
          store(memory_.moved(whole, offset), memory_.address_of(stored_pointer_));
        }
      } else if (object.holds_cells) {
        memory_.copy(destination, source, size);
      } else {
        for (const auto& [offset, held] : memory_[source.object].cells) {
          const bool is_copied = source.offset == Target::anywhere ||
                                 memory_[source.object].is_merged ||
                                 (offset >= source.offset &&
                                  static_cast<std::uint64_t>(offset - source.offset) < size);
          if (is_copied) store({{destination}}, held);
        }
      }
    }
  }
}

/// A private copy may share a variable with the host's pointers, until one is compared or stored.
void PointsTo::meet_host_pointers(const Pointer& pointer, bool needs_identity) {
  if (tracing_ != Tracing::addresses || (pointer.spaces & host_space) == 0) return;
  for (const Target target : pointer.targets) {
    const Object& object = memory_[target.object];
    if (object.variable != nullptr && object.variable->storage == Variable::Storage::captured &&
        (object.space == bit_of(Space::global) ||
         (needs_identity && object.space == bit_of(Space::private_))))
      needing_addresses_.insert(object.variable);
  }
}

/// From now on, any private bytes may hold any of the pointers that were put in some.
void PointsTo::loosen() {
  Object& bytes = memory_[plain_bytes_];
  memory_.changed |= !bytes.holds_cells;
  bytes.holds_cells = bytes.is_merged = true;
}

/// Code may copy a pointer as bytes or through a union, which pass through variables that the
/// analysis does not follow.
void PointsTo::access_bytes(const Expr* place, const Pointer& at, Access how) {
  const bool is_in_union = overlaps_pointer(place);
  const bool may_alias = place->type->size == 1 || !strict_aliasing_ || is_in_union;
  if (!may_alias || place->type->holds_pointers || place->type->is_bool() ||
      frame_->function->role == Function::Role::copy_bytes)
    return;
  const Pointer bytes = memory_.address_of(plain_bytes_);
  for (const Target target : at.targets) {
    if ((!target.is_punned && !is_in_union) || target.object == plain_bytes_) continue;
    if (how == Access::read) {
      loosen();
      copy(bytes, {{target}}, nullptr, place->type->size);
    } else if (memory_[plain_bytes_].holds_cells) {
      copy({{target}}, bytes, nullptr, place->type->size);
    }
  }
}

void PointsTo::check_write(Target target, bool is_only_target, bool is_atomic) {
  const Object& object = memory_[target.object];
  Argument* argument = object.argument;
  const bool is_range = argument != nullptr && argument->kind == Argument::Kind::range;
  const bool is_table =
      object.space == bit_of(Space::constant) || target.object == anonymous_[bit_of(Space::global)];
  const auto spelling = kernel_.spellings.find(object.variable);
  const std::string name = spelling != kernel_.spellings.end() ? "'" + spelling->second + "'" : "";
  if (is_range && argument->held && argument->held->holder.kind == Holder::Kind::bits) {
    refuse("captured-write", "a kernel cannot write to the std::vector<bool> " + name,
           "its elements share their bytes; use a std::vector<char> or a clk::buffer<bool>");
    return;
  }
  if (is_table || (is_range && argument->type->range->read_only)) {
    if (is_only_target)
      refuse("captured-write", "a kernel cannot write to constant data", "write to a copy");
    return;
  }
  if (object.variable == nullptr || object.variable->storage != Variable::Storage::captured) return;
  if (is_range && argument->is_copy) {
    refuse("captured-write", "a kernel cannot write to " + name + ", which it has by copy",
           "pass it by reference or as a std::span");
  }
  const bool is_in_place = argument != nullptr && argument->kind == Argument::Kind::host_object;
  if (argument != nullptr && !is_range && !is_in_place && is_in_global(argument->path)) {
    refuse("mutable-global", "a kernel cannot change the global variable " + name,
           "a launch brings only its value; write through a captured std::span of it, or to a "
           "clk::buffer");
    return;
  }
  const bool is_writable =
      is_range ||
      (is_in_place && (is_atomic || memory_.is_in_array(target) || runs_algorithm(kernel_)));
  if (!is_writable) {
    refuse(
        "captured-write", "a kernel cannot change the captured variable " + name,
        "all work-items share it; for a sum, a maximum or the like, return each item's value from "
        "clk::parallel_reduce; otherwise write to an element of a buffer, or use clk::atomic_ref "
        "on a variable captured by reference");
    return;
  }
  argument->written = true;
}

void PointsTo::access(const Pointer& at, Access how, bool is_atomic) {
  if (tracing_ == Tracing::addresses)
    kernel_.heap.is_used |= std::ranges::count(at.targets, stored_pointer_, &Target::object) != 0;
  if (tracing_ != Tracing::spaces) return;
  if (kernel_.heap.is_allowed && (at.spaces & host_space) != 0 &&
      (at.spaces & bit_of(Space::constant)) != 0) {
    refuse("address-space", "this pointer may lead to a constant of the kernel's or to host memory",
           "copy the constant to a local variable first");
  }
  for (const Target target : at.targets) {
    if (target.object == stored_pointer_ && kernel_.heap.is_allowed) {
      kernel_.heap.writes |= how == Access::write;
    } else if (target.object == stored_pointer_) {
      refuse("stored-pointer", follows_stored_pointer,
             std::string("it points to host memory; store an index into another buffer instead") +
                 or_managed);
    }
    if (how == Access::write) check_write(target, at.targets.size() == 1, is_atomic);
    if (Argument* argument = memory_[target.object].argument;
        argument != nullptr && how == Access::read) {
      argument->read = true;
    }
  }
}

}  // namespace clkc::analysis
