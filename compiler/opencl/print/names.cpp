#include "opencl/print/names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include "opencl/embedded.hpp"

namespace clkc::opencl {
namespace {

constexpr std::size_t longest_name = 60;

const std::unordered_set<std::string>& reserved_names() {
  static const std::unordered_set<std::string> reserved = [] {
    // Reserved by the specification or predefined by drivers, though Clang's headers lack them.
    std::unordered_set<std::string> names = {"complex",   "imaginary", "quad",    "uniform",
                                             "ulonglong", "main",      "printf",  "uchar",
                                             "ushort",    "uint",      "ulong",   "linux",
                                             "unix",      "defined",   "INTTYPE", "CLANG_MAJOR"};
    std::istringstream text(reserved_names_text);
    for (std::string line; std::getline(text, line);) names.insert(line);
    return names;
  }();
  return reserved;
}

bool is_reserved(const std::string& name) {
  return reserved_names().contains(name) || name.ends_with("_t") || is_builtin_function(name);
}

/// Drivers and the prelude define macros of their own under these.
bool has_reserved_prefix(const std::string& name) {
  constexpr std::array prefixes = {"clk_",  "CLK_",  "cl_",  "CL_",          "cles_",       "POCL_",
                                   "pocl_", "LLVM_", "IMG_", "memory_order", "memory_scope"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

bool is_builtin_function(const std::string& name) { return reserved_names().contains(name + "()"); }

std::string legal_name(std::string_view name) {
  for (const std::string_view prefix : {"_M_", "_S_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  std::string legal;
  for (const unsigned char byte : name.substr(0, longest_name)) {
    if (byte >= 0x80) {
      // Not every driver's back end takes more than ASCII.
      if (byte >= 0xc0) legal += 'u';
      legal += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    } else if (std::isalnum(byte) != 0) {
      legal += static_cast<char>(byte);
    } else if (!legal.empty() && legal.back() != '_') {
      legal += '_';
    }
  }
  if (legal.empty() || std::isdigit(legal.front()) != 0 || has_reserved_prefix(legal))
    legal.insert(0, "v");
  return is_reserved(legal) ? legal + "_" : legal;
}

bool Scope::contains(const std::string& name) const {
  return names_.contains(name) || (outer_ != nullptr && outer_->contains(name));
}

/// A driver may make `native_sin` a macro for `sin`, so only simple names are safe.
bool Scope::may_hide(const std::string& name) const {
  if (!called_) return outer_ != nullptr && outer_->may_hide(name);
  return is_builtin_function(name) && name.find('_') == std::string::npos &&
         !called_->contains(name);
}

std::string Scope::take(std::string_view wanted) {
  if (const std::string name(wanted); may_hide(name) && !contains(name))
    return *names_.insert(name).first;
  const std::string stem = legal_name(wanted);
  std::string name = stem;
  while (contains(name) || is_reserved(name)) {
    name = stem + (stem.ends_with('_') ? "" : "_") + std::to_string(++last_numbers_[stem] + 1);
  }
  names_.insert(name);
  return name;
}

}  // namespace clkc::opencl
