// Tells apart the calls that share their kernels. It comes before the user's first line, so it
// includes nothing.
#pragma once

namespace clk::detail::stdpar {

/// Stands for a call from when its policy is evaluated to the end of the full expression.
class call_site {
 public:
  call_site(const char* location) noexcept;  // NOLINT(google-explicit-constructor)
  call_site(const call_site&) = delete;
  ~call_site();

  /// The "file:line" of the call that is starting, or null. Calls in its arguments took theirs.
  static const char* take() noexcept;

 private:
  const char* location_;
  call_site* outer_;
};

/// clkc puts this around the policy.
template <class Policy>
Policy&& called_at(Policy&& policy, call_site&&) {
  return static_cast<Policy&&>(policy);
}

}  // namespace clk::detail::stdpar
