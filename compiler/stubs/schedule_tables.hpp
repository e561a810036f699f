// Writes the tables of detail/schedule.hpp. Most kernels have one of a few, and share it.
#pragma once

#include <map>
#include <string>

#include "ir/kernel.hpp"

namespace clkc::stubs {

class ScheduleTables {
 public:
  /// Gives the initialiser of the kernel's `schedule_table`.
  std::string add(const ir::Kernel& kernel);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string array(const std::string& type, const std::string& elements);

  std::map<std::string, std::string> names_;
  std::string text_;
};

}  // namespace clkc::stubs
