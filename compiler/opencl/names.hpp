// Keeps the user's names wherever OpenCL C allows them.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace clkc::opencl {

/// A legal identifier close to `name` that means nothing to OpenCL C, a driver or the prelude.
std::string legal_name(std::string_view name);

/// Hands out names that differ from all others here and in the enclosing scope.
class Scope {
 public:
  explicit Scope(const Scope* outer = nullptr) : outer_(outer) {}

  std::string take(std::string_view wanted);
  void reserve(const std::string& name) { names_.insert(name); }

 private:
  [[nodiscard]] bool contains(const std::string& name) const;

  const Scope* outer_;
  std::unordered_set<std::string> names_;
  std::unordered_map<std::string, int> last_numbers_;
};

}  // namespace clkc::opencl
