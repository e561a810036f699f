#include "opencl/print/entry.hpp"

#include <algorithm>

#include "analysis/cost.hpp"
#include "ir/walk.hpp"
#include "opencl/print/statements.hpp"
#include "opencl/print/text.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

class EntryPrinter {
 public:
  EntryPrinter(Declarations& declarations, const Kernel& kernel)
      : declarations_(declarations), kernel_(kernel), printer_(declarations, *kernel.entry) {}

  std::string run() {
    printer_.scope().reserve("launch");
    parameters_.push_back(prelude("clk_launch") + " launch" +
                          (kernel_.fault != nullptr ? " " + prelude("CLK_AND_FAULT_LOG") : ""));
    for (const Variable* shared : kernel_.group_variables) declare_local(shared);
    for (const Argument& argument : kernel_.arguments) add(argument);
    if (any_use([](const auto& use) { return use.layout == clk::detail::grid::split; }))
      parameters_.back() += " " + prelude("CLK_AND_PARTIALS");
    if (kernel_.sink != nullptr) {
      line(printer_.declaration(kernel_.sink) + " = " + prelude("CLK_SINK") + "(clk_faults) + " +
           std::to_string(sink_bytes(kernel_)) + ";");
    }
    set_up();
    fix_sizes();
    add_schedules();

    const SourceLine where = declarations_.options.locate(kernel_.location);
    const std::string file = where.file.substr(where.file.find_last_of('/') + 1);
    return "// " + commented(kernel_.display_name.substr(0, 200) + ", " + file) + ":" +
           std::to_string(where.line) + "\n" +
           wrapped((kernel_.chooses_private_pointers ? prelude("CLK_NO_VECTORS") + " " : "") +
                       (computes_much() ? prelude("CLK_WIDE_REGISTERS") + " " : "") +
                       "kernel void " + declarations_.name_of(kernel_.entry) + "(" +
                       joined(parameters_) + ") {",
                   0) +
           body_ + "}\n";
  }

  PrintedStep step() {
    PrintedStep printed{.function = declarations_.globals.take(kernel_.name + "_step")};
    for (const char* name : {"clk_launch", "CLK_RESTRICT", "CLK_OFFSET", "clk_begin"})
      prelude(name);  // for the fused entry
    for (const Variable* index : kernel_.entry->parameters)
      parameters_.push_back(printer_.declaration(index));
    for (const Argument& argument : kernel_.arguments) {
      const Type* type = argument.variable->type;
      const bool is_range = argument.kind == Argument::Kind::range;
      parameters_.push_back(printer_.declaration(argument.variable));
      printed.types.push_back(declarations_.spell(is_range ? type->element : type));
      if (!is_range) continue;
      assume_aligned(argument.variable);
      parameters_.push_back(argument.size != nullptr ? printer_.declaration(argument.size)
                                                     : "ulong " + printer_.scope().take("size"));
    }
    set_up();
    body_ += printer_.body(std::span(kernel_.entry->body).last(1));
    std::string result = "void";
    if (kernel_.faults_when_proved) {
      for (const char* name : {"CLK_AND_FAULT_LOG", "clk_report"}) prelude(name);
      result = prelude("clk_fault");
      line("return " + printer_.expressions.names.at(kernel_.fault) + ";");
    }
    printed.text =
        wrapped("static " + result + " " + printed.function + "(" + joined(parameters_) + ") {",
                0) +
        body_ + "}\n\n";
    return printed;
  }

 private:
  std::string prelude(const std::string& name) { return declarations_.prelude_name(name); }
  void line(const std::string& text, std::size_t indent = 2) { body_ += wrapped(text, indent); }

  template <class Test>
  [[nodiscard]] bool any_code(const Test& test) const {
    return std::ranges::any_of(reachable_functions(kernel_.top_functions()),
                               [&](const Function* each) { return test(each->body); });
  }

  /// Otherwise it only waits for memory, or its vectors are the driver's own affair.
  [[nodiscard]] bool computes_much() const {
    constexpr std::size_t highest_small_cost = 8;
    return !kernel_.item->effects.synchronises &&
           (!kernel_.is_light || analysis::cost_of(kernel_.item->body) > highest_small_cost);
  }

  /// All that comes before the call of the item.
  void set_up() {
    for (const Variable* object : kernel_.assembled) line(printer_.declaration(object) + " = {0};");
    const std::span setup(kernel_.entry->body);
    body_ += printer_.body(setup.first(setup.size() - 1));
    if (kernel_.fault != nullptr) line(printer_.declaration(kernel_.fault) + " = {0};");
  }

  void assume_aligned(const Variable* range) {
    const Type* element = range->type->element;
    // The hint costs NVIDIA's faster read-only loads, which kernels with groups never get.
    const bool gains = kernel_.grouped || (element->is_aggregate() && element->size % 8 == 0);
    if (gains && element->align < 16)
      line(prelude("CLK_ASSUME_ALIGNED") + "(" + printer_.expressions.names.at(range) + ");");
  }

  template <class Test>
  [[nodiscard]] bool any_use(const Test& test) const {
    return std::ranges::any_of(kernel_.schedules, [&](const Schedule& each) {
      return std::ranges::any_of(each.uses, test);
    });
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
      assume_aligned(variable);
    }
    const auto uses_size = [&](const Function* top) { return mentions(top->body, argument.size); };
    if (argument.size != nullptr && std::ranges::any_of(kernel_.top_functions(), uses_size))
      line(printer_.declaration(argument.size) + " = launch.sizes" + position + ";");
  }

  void fix_sizes() {
    if (!any_use(
            [](const auto& use) { return (use.needs & clk::detail::needs::fixed_sizes) != 0; }))
      return;
    line("#ifdef CLK_FIXED  // this build is for launches with these sizes", 0);
    for (std::size_t i = 0; i < kernel_.fixed_sizes.size(); ++i) {
      line(printer_.expressions.value(kernel_.fixed_sizes[i]) + " = CLK_SIZE_" + std::to_string(i) +
           ";");
    }
    line("#endif", 0);
  }

  void add_schedules() {
    const std::vector<Schedule>& all = kernel_.schedules;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::string test = "if CLK_SCHEDULE == " + std::to_string(i + 1);
      const std::string branch = i + 1 == all.size() ? "else" : i == 0 ? test : "el" + test;
      if (all.size() > 1) body_ += "#" + branch + "\n  // " + all[i].description + ".\n";
      body_ += printer_.alternative(*all[i].code);
    }
    if (all.size() > 1) line("#endif", 0);
  }

  Declarations& declarations_;
  const Kernel& kernel_;
  StatementPrinter printer_;
  std::vector<std::string> parameters_;
  std::string body_;
  std::size_t ranges_ = 0;
};

}  // namespace

std::uint64_t sink_bytes(const Kernel& kernel) { return (kernel.sink_bytes + 127) / 128 * 128; }

std::string print_entry(Declarations& declarations, const Kernel& kernel) {
  return EntryPrinter(declarations, kernel).run();
}

bool has_step(const Kernel& kernel) {
  const auto is_plain = [](const Argument& each) {
    return each.kind == Argument::Kind::value || each.kind == Argument::Kind::range;
  };
  return !kernel.own_elements.empty() && !kernel.crosses_rows && !kernel.chooses_private_pointers &&
         kernel.sink == nullptr && kernel.group_variables.empty() &&
         std::ranges::all_of(kernel.arguments, is_plain);
}

PrintedStep print_step(Declarations& declarations, const Kernel& kernel) {
  return EntryPrinter(declarations, kernel).step();
}

}  // namespace clkc::opencl
