// What the host compiler says about itself under the user's flags. Asking it, rather than working
// the answers out from the flags, holds for any version, target and vendor's defaults.
#pragma once

#include <array>
#include <map>

#include "driver/flags.hpp"

namespace clkc::driver {

class HostCompiler {
 public:
  /// Throws if the program is missing, or rejects the flags.
  HostCompiler(const std::string& program, const Flags& flags);

  [[nodiscard]] const std::string& program() const { return command_.front(); }

  /// By name, what follows the name in each predefined macro's `#define`.
  [[nodiscard]] const std::map<std::string, std::string>& macros() const { return macros_; }
  [[nodiscard]] bool defines(const std::string& name) const { return macros_.contains(name); }

  /// The value of a test such as `__has_builtin(__builtin_clzg)`.
  [[nodiscard]] std::string evaluate(const std::string& test) const;

  /// Give Clang the same target and the same system headers.
  [[nodiscard]] Words flags_for_clang() const;

  /// The folders of the C++ library, and of the compiler's own headers.
  [[nodiscard]] Words private_folders() const;

  [[nodiscard]] bool is_gcc() const { return !defines("__clang__"); }
  [[nodiscard]] bool has_fast_math() const;

  /// Whether devices can share its pointers' size and its byte order.
  [[nodiscard]] bool has_supported_target() const;

 private:
  Words command_;
  std::string target_;
  Words folders_;
  std::map<std::string, std::string> macros_;
  mutable std::map<std::string, std::string> answers_;
};

/// The operators of `#if` that only some compilers have, or whose answers depend on the compiler.
inline constexpr std::array feature_tests = {
    "__has_attribute", "__has_builtin",          "__has_cpp_attribute", "__has_c_attribute",
    "__has_feature",   "__has_extension",        "__has_warning",       "__has_declspec_attribute",
    "__is_identifier", "__has_constexpr_builtin"};

}  // namespace clkc::driver
