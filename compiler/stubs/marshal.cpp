#include "stubs/marshal.hpp"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

#include "analysis/pointees.hpp"
#include "frontend/lower/read_only_statics.hpp"
#include "ir/constants.hpp"
#include "opencl/print/entry.hpp"
#include "opencl/print/text.hpp"
#include "stubs/heap_use.hpp"
#include "stubs/host_range_facts.hpp"

namespace clkc::stubs {
namespace {

using ir::Step;

bool holds_closure(const ir::Type* type) {
  while (type->is_array()) type = type->element;
  return (type->is_closure && !type->is_empty) ||
         std::ranges::any_of(type->fields,
                             [](const ir::Field& field) { return holds_closure(field.type); });
}

bool may_be_null(const Step& step) { return step.kind == Step::Kind::follow && step.amount != 0; }

std::uint64_t offset_of(const ir::FieldPath& path) {
  std::uint64_t offset = 0;
  for (const ir::Field* field : path) offset += field->offset;
  return offset;
}

std::string located(const char* function, const std::string& address, std::int64_t offset) {
  return function + ("(" + address) + (offset != 0 ? ", " + std::to_string(offset) : "") + ")";
}

std::string access_of(const ir::Argument& argument) {
  return argument.written ? (argument.read ? "access::read_write" : "access::write")
         : argument.read  ? "access::read"
                          : "access::none";
}

std::string number_text(__int128 value) {
  if (value >= INT32_MIN && value <= INT32_MAX) return std::to_string(static_cast<int>(value));
  if (value >= 0 && value <= UINT64_MAX)
    return std::to_string(static_cast<std::uint64_t>(value)) + "ULL";
  return "bounds::number{" + std::to_string(static_cast<std::int64_t>(value >> 62)) +
         "} * (1LL << 62) + " +
         std::to_string(static_cast<std::uint64_t>(value) & ir::low_mask(62));
}

std::string first_of(const ir::Argument& range, const std::string& address) {
  if (range.held) return address + "_held.first";
  return located("follow", address, static_cast<std::int64_t>(offset_of(range.type->range->data)));
}

std::string host_range_facts(const ir::Kernel& kernel) {
  std::string text;
  for (const auto& [number, argument] : llvm::enumerate(kernel.arguments)) {
    const ir::Type* element = host_element_of(argument);
    if (element == nullptr || !argument.written) continue;
    const std::string position = std::to_string(number);
    text += "    out.unit(" + position + ", " + std::to_string(scalar_unit(element)) + ");\n";
    if (updates_own_element(kernel, argument)) text += "    out.update(" + position + ");\n";
  }
  for (const auto& [first, second] : measured_ranges(kernel))
    text += "    out.relate(" + std::to_string(first) + ", " + std::to_string(second) + ");\n";
  return text;
}

std::string references(const ir::Kernel& kernel) {
  std::string text;
  if (!kernel.heap.writes && std::ranges::none_of(kernel.arguments, &ir::Argument::written))
    return text;
  for (const auto& [number, argument] : llvm::enumerate(kernel.arguments)) {
    if (argument.is_referenced && argument.kind != ir::Argument::Kind::host_object) {
      text += "    out.referenced(a" + std::to_string(number) + ", " +
              std::to_string(argument.type->size) + ");\n";
    }
    const bool is_referenced_pointer =
        argument.kind == ir::Argument::Kind::range && argument.held &&
        argument.held->holder.kind == ir::Holder::Kind::allocation &&
        std::ranges::count(argument.path, Step::Kind::follow, &Step::kind) != 0;
    if (is_referenced_pointer && kernel.heap.writes && kernel.heap.stores_pointers)
      text += "    out.referenced(a" + std::to_string(number) + ", sizeof(void*));\n";
  }
  return text;
}

/// For the span of a `clk::view`, the start of an `if` that passes its buffer, should it have one.
/// A launch waits for a span, but not for a buffer.
std::string pass_owner(const ir::Argument& argument, const std::string& address) {
  const ir::Type* view = argument.path.empty() ? nullptr : argument.path.back().from;
  if (argument.kind != ir::Argument::Kind::range || view == nullptr || !view->in_library ||
      !view->name.starts_with("view_parts"))
    return {};
  const std::string owner =
      located("part_at", address, static_cast<std::int64_t>(view->fields[1].offset));
  return "if (read_at<buffer_layout>(" + owner + ").storage != nullptr) out.buffer(" + owner +
         ", " + std::to_string(argument.type->range->element->size) + ", " + access_of(argument) +
         ");\n    else ";
}

std::string hash_of(const std::string& text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), true);
}

/// After this declaration, the end of the file can name a local class as `local_type(id)`.
std::string announce_local(const std::string& id, const std::string& name) {
  return "static_assert(sizeof(::clk::detail::names_local<" + id + ", " + name + ">) != 0);";
}

std::string local_type(const std::string& id) {
  return "std::remove_pointer_t<decltype(pointer_to_local(local_name<" + id + ">{}))>";
}

}  // namespace

/// Every file defines `struct stubs` anew, so a name must always mean the same code.
std::string MarshalWriter::add_member(const std::string& kind, const std::string& before_name,
                                      const std::string& after_name) {
  std::string name = kind + "_" + hash_of(before_name + after_name);
  if (names_.insert(name).second) members_ += before_name + name + after_name;
  return name;
}

std::string MarshalWriter::by_offsets(std::string address, llvm::ArrayRef<Step> steps) {
  std::int64_t offset = 0;
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::member) offset += static_cast<std::int64_t>(step.field->offset);
    if (step.kind == Step::Kind::element)
      offset += step.amount * static_cast<std::int64_t>(step.from->element->size);
    if (step.kind == Step::Kind::shift) offset += step.amount;
    if (step.kind == Step::Kind::argument) offset += step.amount * 8;
    if (step.kind == Step::Kind::global) address = global_address(step.global);
    if (step.kind != Step::Kind::follow && step.kind != Step::Kind::argument) continue;
    const std::string follow =
        may_be_null(step) ? "follow_or_zeros<" + std::to_string(step.amount) + ">" : "follow";
    address = located(follow.c_str(), address, std::exchange(offset, 0));
  }
  return offset != 0 ? located("part_at", address, offset) : address;
}

/// Deduction finds the base, whose own name may have lambdas in it.
std::string MarshalWriter::base_of(const std::string& object, const clang::CXXRecordDecl* base) {
  Pattern pattern(context_, &sites_, &matchers_);
  const std::string type = pattern.type(record_type(base));
  const std::string header = pattern.is_exact() ? "" : "  " + pattern.header() + "\n";
  return add_member("base", header + "  static const auto& ",
                    "(const " + type + "& base) { return base; }\n") +
         "(" + object + ")";
}

std::string MarshalWriter::by_names(llvm::ArrayRef<Step> steps, const ir::Kernel& kernel) {
  std::string object = "object";
  std::string tuple;  // the std::tuple whose insides the steps are in
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::follow && !may_be_null(step)) continue;
    if (step.kind == Step::Kind::element) {
      object += "[" + std::to_string(step.amount) + "]";
      continue;
    }
    if (step.kind != Step::Kind::member || step.from->is_union) {
      context_.unsupported(
          frontend::source_location(kernel.location),
          "a lambda with captures in a named kernel's argument, a global or a union, or behind a "
          "pointer or a downcast,");
    }
    const clang::CXXRecordDecl* record = types_.declaration_of(step.from);
    const auto [member, base] = types_.source_of(step.field);
    if (tuple.empty() && frontend::plain_name(record) == "std::tuple") tuple = object;
    if (!tuple.empty()) {
      const auto* holder = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
      if (member == nullptr) continue;
      object = "std::get<" + llvm::toString(holder->getTemplateArgs()[0].getAsIntegral(), 10) +
               ">(" + std::exchange(tuple, {}) + ")";
    } else if (record->isLambda()) {
      object = sites_.capture_of(object, member);
    } else {
      const bool is_public = member != nullptr
                                 ? member->getAccess() == clang::AS_public
                                 : llvm::all_of(record->bases(), [](const auto& each) {
                                     return each.getAccessSpecifier() == clang::AS_public;
                                   });
      if (!is_public) sites_.befriend(record);
      if (member == nullptr) object = base_of(object, base);
      if (member != nullptr && !member->isAnonymousStructOrUnion())
        object += "." + member->getNameAsString();
    }
  }
  return "address_of(" + object + ")";
}

std::string MarshalWriter::address_of(const ir::Argument& argument, const ir::Kernel& kernel) {
  const llvm::ArrayRef<Step> steps = argument.path;
  std::size_t named = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].from != nullptr && holds_closure(steps[i].from)) named = i + 1;
  }
  // Naming a tuple's element or a reference goes all the way to the object.
  const auto is_inside_tuple = [&](const Step& step) {
    return step.kind == Step::Kind::member && types_.source_of(step.field).member == nullptr &&
           frontend::plain_name(types_.declaration_of(step.from)).starts_with("std::") &&
           llvm::StringRef(step.from->name).contains_insensitive("tuple");
  };
  while (named > 0 && named < steps.size() && !may_be_null(steps[named]) &&
         (steps[named].kind == Step::Kind::follow || is_inside_tuple(steps[named - 1])))
    ++named;
  for (const Step& step : steps.drop_front(named)) {
    if (step.from != nullptr) layouts_.check(step.from);
  }
  std::string plain = by_offsets("kernel", steps);
  if (named == 0) return plain;
  return "CLK_PER_COMPILER((" +
         by_offsets(by_names(steps.take_front(named), kernel), steps.drop_front(named)) + "), (" +
         plain + "))";
}

std::string MarshalWriter::global_address(const ir::Variable* variable) {
  if (const frontend::VtableAddress* vtable = hierarchy_.address_in(variable))
    return vtable_pointer(*vtable);
  const clang::VarDecl* global = constants_.source_of(variable);
  if (global->isStaticLocal()) {
    const std::string id =
        "0x" + hash_of(file_mark() + std::to_string(global->getLocation().getRawEncoding()));
    const std::string type = "clk_static_" + id;
    sites_.add_statement(frontend::statement_of(global),
                         "struct " + type +
                             " { static auto* clk_get() { return __builtin_addressof(" +
                             global->getNameAsString() + "); } }; " + announce_local(id, type));
    return local_type(id) + "::clk_get()";
  }
  Pattern pattern(context_);
  const std::string address = pattern.address(global);
  if (!pattern.is_exact() || isa<clang::VarTemplateSpecializationDecl>(global)) {
    context_.refuse(global->getLocation(), "mutable-global",
                    "the value of '" + variable->name + "' is not known at compile time",
                    "make it constexpr, or capture a local copy");
  }
  if (global->isStaticDataMember())
    sites_.befriend(cast<clang::CXXRecordDecl>(global->getDeclContext()));
  return "address_of(" + address.substr(1) + ")" + file_mark();
}

/// C++ cannot name a vtable. A weak reference also finds one that is private to the file, and is
/// null if the program has none.
std::string MarshalWriter::vtable_pointer(const frontend::VtableAddress& vtable) {
  const std::string table = "vtable_" + hash_of(vtable.symbol);
  const std::string pointer = table + "_" + std::to_string(vtable.offset);
  if (names_.insert(table).second) {
    tables_ += "static char " + table + "[1 << 20] __attribute__((weakref(" +
               opencl::quoted(vtable.symbol) + ")));\n";
  }
  if (names_.insert(pointer).second)
    tables_ +=
        "char* const " + pointer + " = " + table + " + " + std::to_string(vtable.offset) + ";\n";
  return "address_of(" + pointer + ")" + file_mark();
}

/// Another file may give a name another meaning, so a stub that has one must not be shared with it.
std::string MarshalWriter::file_mark() const {
  const clang::SourceManager& sources = context_.ast.getSourceManager();
  const llvm::StringRef main_file =
      sources.getFileEntryRefForID(sources.getMainFileID())->getName();
  return " /* " + hash_of(std::filesystem::absolute(main_file.str())) + " */";
}

/// The call that asks a class for the span behind one of its pointers.
std::string MarshalWriter::hold(const ir::Argument& argument, const ir::Kernel& kernel,
                                const std::string& address) {
  const ir::HeldPointer& held = *argument.held;
  if (held.holder.kind == ir::Holder::Kind::allocation) {
    return "elements::hold_managed(follow(" + address + "), " + std::to_string(held.element->size) +
           (held.is_indexed ? ", true)" : ", false)");
  }
  const clang::CXXRecordDecl* record = types_.declaration_of(held.record);
  const std::string& name = kernel.spellings.at(argument.captured);
  Pattern pattern(context_);
  std::string type = pattern.type(record_type(record));
  if (!pattern.is_exact() && is_plain_local_class(record)) {
    const std::string id =
        "0x" + hash_of(file_mark() + std::to_string(record->getLocation().getRawEncoding()));
    sites_.add_member(record, announce_local(id, record->getNameAsString()));
    type = local_type(id);
  } else if (!pattern.is_exact()) {
    context_.refuse(frontend::source_location(kernel.location), "captured-pointer",
                    "a launch cannot ask for the elements behind '" + name +
                        "', since the class has no name at the end of the file",
                    "declare the class and its template arguments outside any function, or "
                    "capture a std::span");
  }
  for (const clang::Decl* inner = record;
       pattern.is_exact() && isa<clang::CXXRecordDecl>(inner->getDeclContext());) {
    const auto* outer = cast<clang::CXXRecordDecl>(inner->getDeclContext());
    if (inner->getAccess() != clang::AS_public) sites_.befriend(outer);
    inner = outer;
  }
  layouts_.check_deeply(held.record);
  const bool is_users = held.holder.kind <= ir::Holder::Kind::sized;
  return "elements::hold<" + type + ">(" + address + ", " + std::to_string(held.offset) + ", " +
         std::to_string(held.element->size) +
         (is_users && (argument.read || argument.written) ? ", " + opencl::quoted(name) : "") +
         ")" + (record->isExternallyVisible() ? "" : file_mark());
}

std::string MarshalWriter::table(const ir::Variable* variable) {
  if (constants_.source_of(variable) != nullptr) {
    layouts_.check_deeply(variable->type);
    return global_address(variable);
  }
  const std::string bytes = *ir::bytes_of(variable->initializer);
  std::string name = "table_" + hash_of(bytes);
  if (!names_.insert(name).second) return name;
  tables_ += "constexpr char " + name + "[] =";
  for (std::size_t start = 0; start < bytes.size(); start += 32)
    tables_ += "\n    " + opencl::quoted(std::string_view(bytes).substr(start, 32));
  tables_ += ";\n";
  return name;
}

std::string MarshalWriter::size_of(const ir::Argument& argument, const std::string& address) {
  const ir::Range& range = *argument.type->range;
  if (argument.held) return address + "_held.count";
  if (range.is_one_object) return "std::size_t{follow(" + address + ") != nullptr}";
  const auto at = [&](const char* function, const ir::FieldPath& path) {
    return located(function, address, static_cast<std::int64_t>(offset_of(path)));
  };
  if (!range.size.empty()) return at("read_at<std::size_t>", range.size);
  if (range.ends.empty()) return std::to_string(range.fixed_size);
  return "static_cast<std::size_t>(" + at("follow", range.ends.front()) + " - " +
         at("follow", range.data) + ") / " + std::to_string(range.element->size);
}

void MarshalWriter::warn_of_copy(const ir::Argument& argument) {
  for (const Step& step : llvm::reverse(argument.path)) {
    if (step.from == nullptr || !step.from->is_closure) continue;
    context_.module.warnings.push_back(
        {"copied-vector",
         "the vector '" + argument.variable->name +
             "' is captured by copy, so it is copied on the host and then again to the device",
         "capture it by reference, or keep it on the device in a clk::buffer",
         context_.locate(types_.source_of(step.field).member->getLocation())});
    return;
  }
}

std::string MarshalWriter::pass(const ir::Argument& argument, const std::string& address) {
  const ir::Type* crossing = analysis::crossing_type(argument);
  const std::string size = std::to_string(crossing->size);
  if (argument.kind != ir::Argument::Kind::table) layouts_.check_deeply(crossing);
  switch (argument.kind) {
    case ir::Argument::Kind::value:
      if (argument.held) return "computed(read_at<std::int64_t>(" + address + "))";
      return "value(" + address + ", " + size + ")";
    case ir::Argument::Kind::table:
    case ir::Argument::Kind::large_value:
      return "large_value(" + address + ", " + size + ")";
    case ir::Argument::Kind::host_object:
      return "host_range(" + address + ", 1, " + size + ", " + access_of(argument) + ")";
    case ir::Argument::Kind::address:
      return "computed(reinterpret_cast<std::intptr_t>(" + address + "))";
    case ir::Argument::Kind::range:
    case ir::Argument::Kind::heap:
      break;
  }
  const ir::Range& range = *argument.type->range;
  if (range.kind == ir::Range::Kind::buffer)
    return "buffer(" + address + ", " + size + ", " + access_of(argument) + ")";
  if (range.kind == ir::Range::Kind::local_buffer)
    return "local_buffer(" + address + ", " + size + ")";
  if (argument.is_copy && !range.terminated && !argument.held) warn_of_copy(argument);
  layouts_.check_deeply(argument.type);
  return "host_range(" + first_of(argument, address) + ", " + size_of(argument, address) + ", " +
         size + ", " + access_of(argument) + (range.terminated ? ", 1)" : ")");
}

std::string MarshalWriter::intervals(const ir::Kernel& kernel, const std::vector<ir::Bound>& nodes,
                                     const std::string& prefix) {
  using Kind = ir::Bound::Kind;
  const auto node = [&](std::size_t number) { return prefix + std::to_string(number); };
  std::string text;
  for (const auto& [number, bound] : llvm::enumerate(nodes)) {
    const std::string address = "a" + std::to_string(bound.first);
    std::string value;
    if (bound.kind == Kind::between) {
      value = "{" + number_text(bound.low) + ", " + number_text(bound.high) + "}";
    } else if (bound.kind == Kind::operation) {
      value = "bounds::" + bound.name + "(" + node(bound.first) + ", " + node(bound.second) + ")";
    } else if (bound.kind == Kind::argument) {
      const std::string reader =
          (bound.type->is_signed ? "read_at<std::int" : "read_at<std::uint") +
          std::to_string(bound.type->bits()) + "_t>";
      value = "bounds::exactly(" +
              located(reader.c_str(), address, static_cast<std::int64_t>(bound.low)) + ")";
    } else if (bound.kind == Kind::contents) {
      value = llvm::formatv("out.contents({0}, {{{1}, {2}, {3}, {4}, {5}})", bound.first,
                            bound.second, number_text(bound.low), number_text(bound.high),
                            bound.type->size, bound.type->is_signed);
    } else if (bound.kind == Kind::range_size) {
      value = "bounds::exactly(" + size_of(kernel.arguments[bound.first], address) + ")";
    } else {
      value = (bound.kind == Kind::extent ? "bounds::exactly(out.extent("
                                          : "bounds::exactly(out.group_extent(") +
              number_text(bound.low) + "))";
    }
    text += "    const bounds::interval " + node(number) + " = " + value + ";\n";
  }
  return text;
}

std::string MarshalWriter::proof(const ir::Kernel& kernel) {
  if (kernel.fault == nullptr) return {};
  const auto all_hold = [](const ir::BoundsProof& proof, const char* prefix, bool of_arrays) {
    std::vector<std::string> checks;
    for (const ir::BoundsCheck& check : proof.checks) {
      if (check.is_of_array != of_arrays) continue;
      checks.push_back(
          llvm::formatv("bounds::is_index({0}{1}, {0}{2})", prefix, check.index, check.size));
    }
    return checks.empty() ? "true" : opencl::joined(checks, " && ");
  };
  std::string text = intervals(kernel, kernel.proof.nodes, "b");
  std::string holds = all_hold(kernel.proof, "b", false);
  if (std::ranges::any_of(kernel.proof.checks, &ir::BoundsCheck::is_of_array)) {
    const std::string for_arrays = all_hold(kernel.proof, "b", true);
    text += "    if (" + for_arrays + ") out.prove(proof::arrays);\n";
    holds = for_arrays + " && " + holds;
  }
  if (kernel.contents_proof.checks.empty()) {
    if (kernel.proof.checks.empty()) return {};
    return text + "    if (" + holds + ") out.prove(proof::all);\n";
  }
  if (!kernel.proof.checks.empty()) text += "    if (" + holds + ") out.prove(proof::all);\n";
  return text + "    if (" + holds + ") {\n" + intervals(kernel, kernel.contents_proof.nodes, "c") +
         "    if (" + all_hold(kernel.contents_proof, "c", false) +
         ") out.prove(proof::contents);\n    }\n";
}

std::string MarshalWriter::elements(const ir::Kernel& kernel, const std::string& report,
                                    const std::vector<ir::Output>& all,
                                    const std::vector<ir::Bound>& nodes) {
  std::string text = intervals(kernel, nodes, report);
  for (const ir::Output& output : all) {
    std::vector<std::string> numbers;
    numbers.reserve(output.index.size());
    for (const std::size_t node : output.index)
      numbers.push_back("bounds::residue(" + report + std::to_string(node) + ")");
    text += "    out." + report + "(" + std::to_string(output.argument) + ", {" + numbers[0] +
            ", {" + opencl::joined({numbers.begin() + 1, numbers.end()}) + "}});\n";
  }
  return text;
}

std::string MarshalWriter::write(const frontend::KernelSource& source) {
  const ir::Kernel& kernel = *source.kernel;
  std::string body;
  if (source.function == nullptr) {
    body = "    [[maybe_unused]] const Kernel& object = *static_cast<const Kernel*>(kernel);\n";
    if (holds_closure(kernel.roots.front().first->type)) {
      body += "    static_assert(CLK_PER_COMPILER((true), (sizeof(Kernel) == " +
              std::to_string(kernel.roots.front().first->type->size) +
              ")), \"this compiler captures other variables than clkc saw\");\n";
    }
  }
  for (const auto& [number, argument] : llvm::enumerate(kernel.arguments)) {
    if (argument.kind == ir::Argument::Kind::heap) continue;
    const std::string address = "a" + std::to_string(number);
    const bool is_offset = argument.held && argument.kind == ir::Argument::Kind::value;
    body += "    const void* const " + address + " = " +
            (argument.table != nullptr ? table(argument.table)
             : argument.of_range       ? first_of(kernel.arguments[*argument.of_range],
                                                  "a" + std::to_string(*argument.of_range))
             : is_offset ? "&a" + std::to_string(number - 1) + "_held.offset"  // after its range
                         : address_of(argument, kernel)) +
            ";\n";
    if (argument.held && !is_offset)
      body += "    const auto " + address + "_held = " + hold(argument, kernel, address) + ";\n";
    body += "    " + pass_owner(argument, address) + "out." + pass(argument, address) + ";\n";
  }
  return add_member("marshal", "  template <class Kernel>\n  static void ",
                    "([[maybe_unused]] const void* kernel, [[maybe_unused]] args& out) {\n" + body +
                        heap_use(kernel, types_, hierarchy_, layouts_) + proof(kernel) +
                        references(kernel) +
                        elements(kernel, "output", kernel.outputs, kernel.output_numbers) +
                        (opencl::has_step(kernel)
                             ? elements(kernel, "own", kernel.own_elements, kernel.own_numbers)
                             : "") +
                        host_range_facts(kernel) + "  }\n");
}

}  // namespace clkc::stubs
