// Lists the devices, tries a kernel on each, and says what to do about a missing driver.
#include <algorithm>
#include <clk/clk.hpp>
#include <iostream>
#include <string_view>

#include "diagnosis.hpp"
#include "self_test.hpp"

namespace {

constexpr std::string_view usage = R"(usage: clk-info [--help | --version]

Lists the devices that clk can use, runs a small kernel on each, and explains why a driver is missing.
The status is 0 if there is an OpenCL device, CLK_DEVICE matches, and every test kernel passes.
)";

/// Prints "ok" or the error, and says which.
template <class Check>
bool report(Check check) {
  try {
    std::cout << check() << '\n';
    return true;
  } catch (const clk::error& problem) {
    std::cout << "FAILED: " << problem.what() << '\n';
    return false;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    const std::string_view option = argv[1];
    if (argc == 2 && (option == "--help" || option == "-h" || option == "--version")) {
      std::cout << (option == "--version" ? "clk-info " CLK_VERSION "\n" : usage);
      return 0;
    }
    std::cerr << usage;
    return 2;
  }

  const std::vector<clk::device> devices = clk::devices();
  std::cout << clk::info() << '\n';
  bool healthy = !std::ranges::all_of(devices, &clk::device::is_host);
  if (healthy) {
    std::cout << "default device: ";
    healthy = report([] { return clk::current_device().name(); });
  }
  for (const clk::device& device : devices) {
    std::cout << "test kernel on " << device.name() << ": " << std::flush;
    healthy &= report([&] {
      run_test_kernel(device);
      return "ok";
    });
  }
  for (const std::string& finding : diagnose_drivers(devices)) std::cout << '\n' << finding << '\n';
  return healthy ? 0 : 1;
}
