#include "opencl/loop_check.hpp"

#include <clk/error.hpp>

#include "support/text.hpp"

namespace clk::detail::opencl {

std::string with_loop_check(const kernel_info& kernel) {
  // The entry comes last, and returns early only after it has reported a fault.
  std::string source = kernel.source;
  const std::size_t entry = source.rfind(concat("void ", kernel.entry, "("));
  const std::size_t parameters_end = source.find(") {", entry);
  if (parameters_end == std::string::npos) {
    throw error(kernel.about("the device cuts loops short, and this kernel cannot be checked"));
  }
  // A compiler cannot work out the count of Collatz steps, so the loop stays. From 4 there are two.
  source.insert(source.rfind('}'), concat(R"(
  uint clk_value = clk_four;
  do {
    clk_value = clk_value % 2 == 0 ? clk_value / 2 : 3 * clk_value + 1;
  } while (clk_value != 1 && clk_value != clk_four);
  if (clk_value != 1) clk_log_words[clk_site_word] = )",
                                          fault_log::loops_cut_short, "u;\n"));
  source.insert(parameters_end, ", global uint* clk_log_words, uint clk_site_word, uint clk_four");
  return source;
}

void bind_loop_check(program::binder& bound, const fault_log& log, std::uint64_t serial) {
  bound.pointer(&log.on_device());
  for (const std::uint32_t value : {fault_log::site_word(serial), 4U})
    bound.value(&value, sizeof value);
}

}  // namespace clk::detail::opencl
