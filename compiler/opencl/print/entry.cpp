#include "opencl/print/entry.hpp"

#include <algorithm>

#include "ir/walk.hpp"
#include "opencl/print/statements.hpp"
#include "opencl/print/text.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

/// With many loads, starting each block costs as much as streaming it saves.
bool gains_by_streams(const Kernel& kernel) {
  constexpr int most_loads = 6;
  if (kernel.outputs.empty() || kernel.faults_when_proved || !is_light(kernel)) return false;
  int loads = 0;
  for (const Function* function : reachable_functions({kernel.entry})) {
    for_each_statement(function->body, [&](const Stmt& statement) {
      for_each_access(statement, [&](const Expr* place, Access access) {
        const Expr* root = root_of(place);
        loads += access == Access::read && root->op == Op::deref &&
                 root->operand()->type->space == Space::global;
      });
    });
  }
  return loads <= most_loads;
}

class EntryPrinter {
 public:
  EntryPrinter(Declarations& declarations, const Kernel& kernel)
      : declarations_(declarations), kernel_(kernel), printer_(declarations, *kernel.entry) {}

  std::string run() {
    name_indexes();
    parameters_.push_back(prelude("clk_launch") + " launch" +
                          (kernel_.fault != nullptr ? " " + prelude("CLK_AND_FAULT_LOG") : ""));
    for (const Variable* shared : kernel_.group_variables) declare_local(shared);
    for (const Argument& argument : kernel_.arguments) add(argument);
    if (kernel_.sink != nullptr) {
      line(printer_.declaration(kernel_.sink) + " = " + prelude("CLK_SINK") + "(clk_faults) + " +
           std::to_string(sink_bytes(kernel_)) + ";");
    }
    for (const Variable* object : kernel_.assembled) line(printer_.declaration(object) + " = {0};");
    const Block& statements = kernel_.entry->body;
    const std::size_t setup = statements.size() - (kernel_.lockstep != nullptr ? 2 : 1);
    body_ += printer_.body(std::span(statements).first(setup));
    if (kernel_.lockstep != nullptr) run_in_lockstep(statements[setup]);
    const bool streams = gains_by_streams(kernel_);
    if (streams) run_in_blocks(statements.back());
    run_items(statements.back());
    if (kernel_.lockstep != nullptr || streams) line("#endif", 0);

    const SourceLine where = declarations_.options.locate(kernel_.location);
    const std::string file = where.file.substr(where.file.find_last_of('/') + 1);
    return "// " + commented(kernel_.display_name.substr(0, 200) + ", " + file) + ":" +
           std::to_string(where.line) + "\n" +
           wrapped((kernel_.chooses_private_pointers ? prelude("CLK_NO_VECTORS") + " " : "") +
                       (kernel_.lockstep != nullptr ? prelude("CLK_WIDE_REGISTERS") + " " : "") +
                       "kernel void " + declarations_.name_of(kernel_.entry) + "(" +
                       joined(parameters_) + ") {",
                   0) +
           body_ + "}\n";
  }

 private:
  std::string prelude(const std::string& name) { return declarations_.prelude_name(name); }
  void line(const std::string& text, std::size_t indent = 2) { body_ += wrapped(text, indent); }

  void name_indexes() {
    printer_.scope().reserve("launch");
    for (int d = 0; d < kernel_.rank; ++d) {
      const std::string index = "i" + std::to_string(d);
      // The prelude's macros make these from it.
      for (const char* suffix : {"", "_first", "_next", "_end"})
        printer_.scope().reserve(index + suffix);
      if (!kernel_.grouped) printer_.expressions.names[kernel_.entry->parameters[d]] = index;
      indexes_.push_back(
          kernel_.grouped ? "get_global_id(" + std::to_string(kernel_.rank - 1 - d) + ")" : index);
    }
  }

  void declare_local(const Variable* shared) {
    constexpr std::uint64_t widest_load = 16;
    const bool gains = shared->type->size % widest_load == 0 &&
                       std::max(shared->align, shared->type->align) < widest_load;
    line("local " + printer_.declaration(shared) + (gains ? " " + prelude("CLK_WIDE_LOADS") : "") +
         ";");
  }

  void add(const Argument& argument) {
    const Variable* variable = argument.variable;
    const bool is_range =
        argument.kind == Argument::Kind::range || argument.kind == Argument::Kind::host_object;
    const bool is_global = variable->type->space == Space::global;
    parameters_.push_back(
        printer_.declaration(variable, is_global ? prelude("CLK_RESTRICT") + " " : ""));
    if (!is_range) return;
    const std::string name = printer_.expressions.names.at(variable);
    const std::string position = "[" + std::to_string(ranges_++) + "]";
    if (is_global) {
      const std::string type = declarations_.spell(
          variable->type, {},
          {.points_to_const = declarations_.pointers.points_to_const(variable)});
      line(name + " = " + prelude("CLK_OFFSET") + "(" + type + ", " + name + ", launch.offsets" +
           position + ");");
      const Type* element = variable->type->element;
      // The hint costs NVIDIA's faster read-only loads, which kernels with groups never get.
      const bool gains = kernel_.grouped || (element->is_aggregate() && element->size % 8 == 0);
      if (gains && element->align < 16) line(prelude("CLK_ASSUME_ALIGNED") + "(" + name + ");");
    }
    if (argument.size != nullptr && mentions(kernel_.entry->body, argument.size))
      line(printer_.declaration(argument.size) + " = launch.sizes" + position + ";");
  }

  /// The same in each branch of an `#ifdef`.
  std::string fault_declaration() {
    if (fault_declaration_.empty())
      fault_declaration_ = printer_.declaration(kernel_.fault) + " = {0};";
    return fault_declaration_;
  }

  std::string for_each() {
    return prelude("CLK_FOR_EACH_" + std::to_string(kernel_.rank) + "D") + "(launch, " +
           joined(indexes_) + ", ";
  }

  void run_in_lockstep(const Stmt& call) {
    line("#ifdef CLK_LOCKSTEP  // CPUs: a row of items at once, so that their loops become vectors",
         0);
    if (std::ranges::any_of(call.value->operands, [&](const Expr* argument) {
          return kernel_.fault != nullptr && mentions(argument, kernel_.fault);
        }))
      line(fault_declaration());
    line(for_each() + printer_.expressions.value(call.value) + ");");
    line("#else", 0);
  }

  void run_in_blocks(const Stmt& call) {
    std::vector<const Variable*> outputs;
    for (const Output& output : kernel_.outputs) {
      const Variable* range = kernel_.arguments[output.argument].variable;
      if (output.index == kernel_.outputs.front().index) outputs.push_back(range);
    }
    const auto& names = printer_.expressions.names;
    std::vector<std::string> all_indexes = indexes_;
    all_indexes.resize(3, "0");

    line("#ifdef CLK_STREAM  // CPUs: outputs larger than the cache go straight to memory", 0);
    if (kernel_.fault != nullptr) line(fault_declaration());
    line(for_each() + "{");
    line(prelude("CLK_BLOCK") + "(launch, " + names.at(outputs.front()) + ", " + indexes_.back() +
             ", " + joined(all_indexes) + ");",
         4);
    for (const Variable* output : outputs) {
      line("CLK_STAGE(" + declarations_.spell(output->type->element) + ", " + names.at(output) +
               ");",
           4);
    }
    line("CLK_EACH_IN_BLOCK(" + indexes_.back() + ", " + printer_.expressions.value(call.value) +
             ");",
         4);
    for (const Variable* output : outputs) line("CLK_STREAM_OUT(" + names.at(output) + ");", 4);
    line("});");
    line("clk_end_streams();");
    line("#else", 0);
  }

  void run_items(const Stmt& call) {
    const std::string each = kernel_.grouped ? "" : for_each();
    if (kernel_.fault == nullptr)
      return line(each + printer_.expressions.value(call.value) + (kernel_.grouped ? ";" : ");"));
    const std::size_t indent = kernel_.grouped ? 2 : 4;
    if (!kernel_.grouped) line(each + "{");
    line(fault_declaration(), indent);
    line(printer_.expressions.value(call.value) + ";", indent);
    const std::string& fault = printer_.expressions.names.at(kernel_.fault);
    indexes_.resize(3, "0");
    line("if (" + fault + ".site != 0) {", indent);
    line(prelude("clk_report") + "(clk_faults, launch.fault_slot, " + fault + ", " +
             joined(indexes_) + ");",
         indent + 2);
    if (!kernel_.grouped) line("return;", indent + 2);
    line("}", indent);
    if (!kernel_.grouped) line("});");
  }

  Declarations& declarations_;
  const Kernel& kernel_;
  StatementPrinter printer_;
  std::vector<std::string> parameters_;
  std::vector<std::string> indexes_;
  std::string body_;
  std::string fault_declaration_;
  std::size_t ranges_ = 0;
};

}  // namespace

std::uint64_t sink_bytes(const Kernel& kernel) { return (kernel.sink_bytes + 127) / 128 * 128; }

bool is_light(const Kernel& kernel) {
  constexpr std::size_t heaviest_light = 300;
  std::size_t weight = 0;
  for (const Function* function : reachable_functions({kernel.entry})) {
    if (has_statement(function->body, Stmt::Kind::loop)) return false;
    weight += weight_of(function->body);
  }
  return weight < heaviest_light;
}

std::string print_entry(Declarations& declarations, const Kernel& kernel) {
  return EntryPrinter(declarations, kernel).run();
}

}  // namespace clkc::opencl
