#include "stubs/host_source.hpp"

#include <llvm/Support/FormatVariadic.h>

#include <filesystem>

#include "ir/constants.hpp"
#include "ir/walk.hpp"
#include "opencl/print/entry.hpp"
#include "opencl/print/text.hpp"
#include "stubs/bounds_checks.hpp"
#include "stubs/call_sites.hpp"
#include "stubs/declared_arrays.hpp"
#include "stubs/endings.hpp"
#include "stubs/execution_header.hpp"
#include "stubs/host_loops.hpp"
#include "stubs/local_memory.hpp"
#include "stubs/marshal.hpp"
#include "stubs/operand_order.hpp"
#include "stubs/schedule_tables.hpp"

namespace clkc::stubs {
namespace {

constexpr const char* footer_start = R"(
#include <clk/detail/stubs.hpp>
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma GCC diagnostic ignored "-Wuseless-cast"
#pragma GCC diagnostic ignored "-Wshadow"
#endif
)";

std::string raw_string(const std::string& text) {
  std::string delimiter = "cl";
  for (int attempt = 0; text.find(")" + delimiter + "\"") != std::string::npos; ++attempt)
    delimiter = "cl" + std::to_string(attempt);
  return "R\"" + delimiter + "(" + text + ")" + delimiter + "\"";
}

const char* truth(bool value) { return value ? "true" : "false"; }

std::string terms_of(const ir::Kernel& kernel) {
  std::string text;
  for (const auto& [operation, bytes, is_signed, first, second, value] : kernel.terms) {
    text += llvm::formatv("\n    {{footprint::op{{{0}}, {1}, {2}, {3}, {4}, std::int64_t({5}ULL)},",
                          static_cast<int>(operation), int{bytes}, is_signed, first, second,
                          static_cast<std::uint64_t>(value));
  }
  return text;
}

std::string touches_of(const ir::Kernel& kernel) {
  std::string text;
  for (const clk::detail::footprint::touch& each : kernel.touches) {
    text += llvm::formatv(
        "\n    {{{0}, {1}, {2}, {3}, {4}, {5}},", each.argument, each.condition, each.offset,
        each.bytes, each.writes,
        opencl::quoted(kernel.spellings.at(kernel.arguments[each.argument].captured)));
  }
  return text;
}

class FooterWriter {
 public:
  FooterWriter(frontend::Program& program, Sites& sites, const BoundsChecks& checks,
               const opencl::PrintedModule& code, const Options& options)
      : context_(program.context),
        sites_(sites),
        checks_(checks),
        code_(code),
        options_(options),
        layouts_(context_, program.types, sites),
        marshal_(program, sites, matchers_, layouts_) {}

  void add(const frontend::KernelSource& source, std::size_t number) {
    const ir::Kernel& kernel = *source.kernel;
    const std::string name = "kernel_" + std::to_string(number);
    null_checks_.insert(kernel.null_checks.begin(), kernel.null_checks.end());
    std::vector<std::string> pieces;
    for (const std::size_t piece : code_.kernels[number].pieces)
      pieces.push_back("piece_" + std::to_string(piece));
    data_ +=
        opencl::wrapped(
            "constexpr const char* " + name + "_source[] = {" + opencl::joined(pieces) + "};", 0) +
        "std::atomic<void*> " + name + "_state;\n";
    const std::string marshal = marshal_.write(source);
    const std::string tables =
        table("pointer_site", name + "_pointers", checks_.sites().table_of(kernel)) + ", {" +
        table("footprint::term", name + "_terms", terms_of(kernel)) + ", " +
        table("footprint::touch", name + "_touches", touches_of(kernel)) + ", " +
        truth(kernel.item->effects.synchronises) + "},\n      " + schedules_.add(kernel) + ", " +
        step_of(kernel, code_.kernels[number].step, name);
    const auto description = [&](const std::string& object_type) {
      return "{\n      " + opencl::quoted(kernel.display_name) + ", " +
             quoted_place(context_, kernel.location) + ", " +
             opencl::quoted(code_.kernels[number].entry) + ",\n      " + name + "_source, " +
             (kernel.fault != nullptr ? "fault_sites" : "{}") + ",\n      " +
             traits(kernel, code_.kernels[number]) + ",\n      " + index_limits(kernel) +
             ",\n      &stubs::" + marshal + "<" + object_type + ">, &" + name + "_state,\n      " +
             tables + "};\n";
    };
    source.function != nullptr ? bind_function(source, description("void"))
                               : bind_object(source, description);
  }

  /// Appends it to the rest of the file.
  std::string text(std::string text) {
    // Growing by steps would leave as much again behind.
    std::size_t room = text.size() + data_.size() + bindings_.size() + functions_.size();
    for (const std::string& piece : code_.pieces) room += piece.size();
    text.reserve(2 * room);
    text += footer_start;
    for (const std::string& name : sites_.hidden_names()) text += "#undef " + name + "\n";
    text += "\nnamespace clk::detail {\nnamespace {\n\n";
    for (const auto& [number, piece] : llvm::enumerate(code_.pieces)) {
      text +=
          "constexpr char piece_" + std::to_string(number) + "[] = " + raw_string(piece) + ";\n";
    }
    if (!context_.module.fault_sites.empty()) text += "constexpr fault_site fault_sites[] = {\n";
    for (const ir::FaultSite& site : context_.module.fault_sites) {
      const bool is_of_null = null_checks_.contains(site.location.token);
      const std::string message = site.message.empty() && is_of_null ? null_message : site.message;
      text += "    {" + quoted_place(context_, site.location) + ", " +
              (message.empty() ? "nullptr" : opencl::quoted(message)) + ", " +
              truth(site.signed_index) + "},\n";
    }
    if (!context_.module.fault_sites.empty()) text += "};\n";
    return std::move(text) + schedules_.text() + data_ + marshal_.tables() + matchers_.text +
           "\n}  // namespace\n\nstruct stubs {\n" + marshal_.members() + "};\n\nnamespace {\n\n" +
           bindings_ + "}  // namespace\n\n" + functions_ + layouts_.text() +
           "\n}  // namespace clk::detail\n";
  }

 private:
  /// Defines an array, and gives a span's initialiser for it.
  std::string table(const std::string& type, const std::string& name, const std::string& elements) {
    if (elements.empty()) return "{}";
    data_ += "constexpr " + type + " " + name + "[] = {" + elements + "};\n";
    return name;
  }

  std::string step_of(const ir::Kernel& kernel, const opencl::PrintedStep& step,
                      const std::string& name) {
    if (step.function.empty()) return "{}";
    std::string source;
    for (const std::size_t piece : step.pieces)
      source += llvm::formatv("{{{0}, piece_{1}}, ", opencl::quoted(code_.names[piece]), piece);
    source += "\n    {" + opencl::quoted(step.function) + ", " + raw_string(step.text) + "}";
    std::string parameters;
    for (std::size_t i = 0; i < step.types.size(); ++i) {
      const bool is_in_index = llvm::any_of(kernel.own_numbers, [&](const ir::Bound& node) {
        return node.kind == ir::Bound::Kind::argument && node.first == i;
      });
      const ir::Argument& argument = kernel.arguments[i];
      const bool is_range = argument.kind == ir::Argument::Kind::range;
      parameters +=
          llvm::formatv("{{{0}, {1}, {2}}, ", opencl::quoted(step.types[i]),
                        is_range ? argument.variable->type->element->size : 0, is_in_index);
    }
    const std::string pieces = table("source_piece", name + "_step", source);
    return "{" + pieces + ", " + table("step_parameter", name + "_parameters", parameters) + "}";
  }

  [[nodiscard]] std::string traits(const ir::Kernel& kernel,
                                   const opencl::PrintedKernel& printed) const {
    bool has_loops = false;
    bool uses_atomics = false;
    std::uint64_t private_bytes = 0;
    for (const ir::Function* function : ir::reachable_functions({kernel.entry})) {
      uses_atomics |= ir::any_node(function->body, [](const ir::Expr* node) {
        return node->op == ir::Op::builtin && node->builtin->atomic;
      });
      has_loops |= ir::has_statement(function->body, ir::Stmt::Kind::loop);
      ir::for_each_statement(function->body, [&](const ir::Stmt& statement) {
        if (statement.variable != nullptr) private_bytes += statement.variable->type->size;
      });
    }
    std::uint64_t local_bytes = 0;
    for (const ir::Variable* shared : kernel.group_variables) local_bytes += shared->type->size;
    const auto ranges = llvm::count_if(kernel.arguments, [](const ir::Argument& each) {
      return each.kind == ir::Argument::Kind::range || each.kind == ir::Argument::Kind::host_object;
    });
    return std::string("{.uses_double = ") + truth(printed.uses_double) +
           ", .uses_printf = " + truth(printed.uses_printf) +
           ", .uses_atomics = " + truth(uses_atomics) +
           ", .fast_math = " + truth(options_.fast_math) + ", .light = " + truth(kernel.is_light) +
           ", .has_vector_loops = " + truth(has_loops && !kernel.chooses_private_pointers) +
           ",\n       .takes_fault_log = " + truth(kernel.fault != nullptr) +
           ", .has_proof = " + truth(kernel.fault != nullptr && !kernel.proof.checks.empty()) +
           ", .has_groups = " + truth(kernel.grouped) +
           ", .faults_when_proved = " + truth(kernel.faults_when_proved) +
           ",\n       .crosses_rows = " + truth(kernel.crosses_rows) +
           ", .sink_bytes = " + std::to_string(opencl::sink_bytes(kernel)) +
           ", .private_bytes = " + std::to_string(private_bytes) +
           ", .local_bytes = " + std::to_string(local_bytes) +
           ", .rank = " + std::to_string(kernel.rank) + ", .ranges = " + std::to_string(ranges) +
           "}";
  }

  static std::string index_limits(const ir::Kernel& kernel) {
    std::vector<std::string> limits(3, "~0ULL");
    for (const auto& [dimension, index] : llvm::enumerate(kernel.entry->parameters)) {
      limits[dimension] =
          std::to_string(ir::low_mask(index->type->bits() - (index->type->is_signed ? 1 : 0))) +
          "ULL";
    }
    return "{{" + opencl::joined(limits) + "}}";
  }

  void bind_object(const frontend::KernelSource& source,
                   const std::function<std::string(const std::string&)>& description) {
    Pattern pattern(context_, &sites_, &matchers_);
    const std::string key = pattern.arguments(source.key);
    const std::string head = pattern.header() + "\nstruct binding<kernel_key<" + key + ">>";
    if (!heads_.insert(head).second) {
      context_.refuse(frontend::source_location(source.kernel->location), "ambiguous-kernel",
                      "two instances of this kernel differ only in template arguments that cannot "
                      "be named at the end of the file",
                      "name every template parameter, and declare enums and constants that are "
                      "arguments outside any function");
    }
    bindings_ += head + " {\n  static constexpr kernel_desc desc" +
                 description("object_of<binding>") + "};\n\n";
  }

  void bind_function(const frontend::KernelSource& source, const std::string& description) {
    Pattern pattern(context_);
    const std::string address = pattern.address(source.function);
    if (!pattern.is_exact()) {
      context_.refuse(
          source.function->getLocation(), "ambiguous-kernel",
          "this kernel cannot be named at the end of the file",
          "declare it, and its template arguments, outside any function; or call it from a lambda");
    }
    // Several files may see an inline definition, and each then has the kernel.
    functions_ += std::string("template <>\n[[") +
                  (source.function->isExternallyVisible() ? "gnu::weak" : "maybe_unused") +
                  "]] const kernel_desc& named_kernel<" + address + ", " +
                  std::to_string(source.leading) +
                  ">::compiled_by_add_gpu_kernels() {\n  static constexpr kernel_desc desc" +
                  description + "  return desc;\n}\n\n";
  }

  frontend::Context& context_;
  Sites& sites_;
  const BoundsChecks& checks_;
  const opencl::PrintedModule& code_;
  const Options& options_;
  Matchers matchers_;
  LayoutChecks layouts_;
  MarshalWriter marshal_;
  std::set<std::string> heads_;
  std::set<std::uint32_t> null_checks_;
  ScheduleTables schedules_;
  std::string data_;
  std::string bindings_;
  std::string functions_;
};

}  // namespace

HostSource write_host_source(frontend::Program& program, const Preprocessing& preprocessing,
                             const std::vector<frontend::KernelSource>& kernels,
                             const opencl::PrintedModule& code, const Options& options) {
  Rewriter rewriter(program.context, preprocessing);
  Sites sites(program.context, rewriter);
  pin_operand_order(program.context, program.order, rewriter);
  const BoundsChecks checks(program.context, program.order, rewriter);
  FooterWriter footer(program, sites, checks, code, options);
  for (const auto& [number, source] : llvm::enumerate(kernels)) {
    try {
      footer.add(source, number);
    } catch (ir::UserError& error) {
      error.diagnostic.kernel = source.kernel->location;
      throw;
    }
  }
  if (options.stdpar) include_execution_header(program.context, preprocessing, rewriter);
  const bool has_call_sites = mark_call_sites(program.context, options.sharing_calls, rewriter);
  sites.finish();
  intercept_noreturn_calls(program.context, rewriter);
  defuse_oversized_locals(program, preprocessing, rewriter);
  const bool has_host_loops = version_host_loops(program.context, rewriter);

  std::string text = "// Generated by clkc. Edit the source that it names below.\n";
  if (!program.context.options.check_bounds)
    text += "#ifndef CLK_UNCHECKED\n#define CLK_UNCHECKED\n#endif\n";
  if (!kernels.empty()) text.append(assert_redirection).append("#include <clk/detail/tags.hpp>\n");
  if (has_call_sites) text += "#include <clk/stdpar/call_site.hpp>\n";
  if (checks.are_used()) text += "#include <clk/detail/host_checks.hpp>\n";
  if (program.context.module.is_managed && !kernels.empty() &&
      announce_local_arrays(program.context, rewriter))
    text += "#include <clk/detail/declared_array.hpp>\n";
  text += rewriter.write((std::filesystem::current_path() / options.output).parent_path().string());
  if (kernels.empty()) return {text, has_host_loops};
  text += "#line " + std::to_string(std::ranges::count(text, '\n') + 2) + " " +
          opencl::quoted(options.output) + "\n";
  return {footer.text(std::move(text)), true};
}

}  // namespace clkc::stubs
