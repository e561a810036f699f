// Writes the function that hands a kernel's captures to the runtime.
//
// A closure is never copied as bytes: g++ and Clang order captures differently, and do not always
// capture the same ones. Each part that the kernel uses is read on its own. Under Clang, clkc's own
// offsets are right. Under g++, members are named as far as the last closure on the way.
#pragma once

#include <string>

#include "frontend/discover/kernels.hpp"
#include "stubs/layout_checks.hpp"
#include "stubs/patterns.hpp"

namespace clkc::stubs {

class MarshalWriter {
 public:
  MarshalWriter(frontend::Program& program, Sites& sites, Matchers& matchers, LayoutChecks& layouts)
      : context_(program.context),
        types_(program.types),
        constants_(program.constants),
        hierarchy_(program.hierarchy),
        sites_(sites),
        matchers_(matchers),
        layouts_(layouts) {}

  /// The name of a function in `struct stubs`. It is a template of the launched object's type.
  std::string write(const frontend::KernelSource& source);

  /// The members of `struct stubs`, and the tables that they pass.
  [[nodiscard]] const std::string& members() const { return members_; }
  [[nodiscard]] const std::string& tables() const { return tables_; }

 private:
  std::string add_member(const std::string& kind, const std::string& before_name,
                         const std::string& after_name);
  std::string by_offsets(std::string address, llvm::ArrayRef<ir::Step> steps);
  std::string by_names(llvm::ArrayRef<ir::Step> steps, const ir::Kernel& kernel);
  std::string base_of(const std::string& object, const clang::CXXRecordDecl* base);
  std::string address_of(const ir::Argument& argument, const ir::Kernel& kernel);
  std::string global_address(const ir::Variable* variable);
  std::string vtable_pointer(const frontend::VtableAddress& vtable);
  [[nodiscard]] std::string file_mark() const;
  std::string hold(const ir::Argument& argument, const ir::Kernel& kernel,
                   const std::string& address);
  std::string table(const ir::Variable* variable);
  void warn_of_copy(const ir::Argument& argument);
  std::string pass(const ir::Argument& argument, const std::string& address);
  static std::string size_of(const ir::Argument& argument, const std::string& address);
  static std::string intervals(const ir::Kernel& kernel, const std::vector<ir::Bound>& nodes,
                               const std::string& prefix);
  static std::string proof(const ir::Kernel& kernel);
  /// Calls of the member `report` of `args`, one for each of `all`.
  static std::string elements(const ir::Kernel& kernel, const std::string& report,
                              const std::vector<ir::Output>& all,
                              const std::vector<ir::Bound>& nodes);

  frontend::Context& context_;
  const frontend::TypeLowering& types_;
  const frontend::ConstantLowering& constants_;
  const frontend::Hierarchy& hierarchy_;
  Sites& sites_;
  Matchers& matchers_;
  LayoutChecks& layouts_;
  std::set<std::string> names_;
  std::string members_;
  std::string tables_;
};

}  // namespace clkc::stubs
