// Keeps the user's names wherever OpenCL C allows them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace clkc::opencl {

bool is_builtin_function(const std::string& name);

/// A legal identifier close to `name` that means nothing to OpenCL C, a driver or the prelude.
std::string legal_name(std::string_view name);

/// Hands out names that differ from all others here and in the enclosing scope.
class Scope {
 public:
  explicit Scope(const Scope* outer = nullptr) : outer_(outer) {}

  std::string take(std::string_view wanted);
  void reserve(const std::string& name) { names_.insert(name); }

  /// Lets names here and in inner scopes hide OpenCL's functions, apart from these.
  void allow_hiding(std::unordered_set<std::string> called) { called_ = std::move(called); }

 private:
  [[nodiscard]] bool may_hide(const std::string& name) const;
  [[nodiscard]] bool contains(const std::string& name) const;

  const Scope* outer_;
  std::optional<std::unordered_set<std::string>> called_;
  std::unordered_set<std::string> names_;
  std::unordered_map<std::string, int> last_numbers_;
};

}  // namespace clkc::opencl
