// Builds programs for another process, whose driver would build only one at a time. See
// opencl/build_helpers.hpp.
#include <CL/cl.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "helper/protocol.hpp"
#include "opencl/binary.hpp"

namespace clk::detail::helper {
namespace {

cl_device_id find_device(std::string_view platform_name, std::size_t number) {
  std::array<cl_platform_id, 64> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    if (platform == nullptr) break;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
    if (name.data() != platform_name) continue;
    std::array<cl_device_id, 256> devices{};
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
    return number < devices.size() ? devices[number] : nullptr;
  }
  return nullptr;
}

std::string build(cl_context context, cl_device_id device, const std::string& source,
                  const std::string& options) {
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  if (program == nullptr) return {};
  const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
  std::string binary = status == CL_SUCCESS ? opencl::binary_of(program) : "";
  clReleaseProgram(program);
  return binary;
}

[[noreturn]] void serve(int socket, cl_context context, cl_device_id device) {
  // A forked child of the program may keep the other end open.
  const timeval patience{.tv_sec = 60, .tv_usec = 0};
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  for (std::string answer; send_message(socket, answer);) {
    const std::optional<std::string> source = receive_message(socket);
    const std::optional<std::string> options = source ? receive_message(socket) : std::nullopt;
    if (!options) break;
    answer = build(context, device, *source, *options);
  }
  _exit(EXIT_SUCCESS);
}

[[noreturn]] void run(std::string_view platform_name, std::size_t number) {
  // Drivers print on the standard streams, and the program's other files are none of its business.
  constexpr int first_socket = 3;
  closefrom(threads);
  for (int i = 0; i < threads; ++i) dup2(i, first_socket + i);
  const int nowhere = open("/dev/null", O_RDWR);
  for (int stream = 0; stream < first_socket; ++stream) dup2(nowhere, stream);

  std::thread([] {
    pollfd hangup{.fd = first_socket, .events = POLLRDHUP, .revents = 0};
    while (poll(&hangup, 1, -1) <= 0) {
    }
    _exit(EXIT_SUCCESS);  // also in the middle of a build
  }).detach();

  cl_device_id device = find_device(platform_name, number);
  cl_context context =
      device != nullptr ? clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr) : nullptr;
  if (context == nullptr) _exit(EXIT_FAILURE);
  for (int i = 1; i < threads; ++i) std::thread(serve, first_socket + i, context, device).detach();
  serve(first_socket, context, device);
}

}  // namespace
}  // namespace clk::detail::helper

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  clk::detail::helper::run(argv[1], std::strtoul(argv[2], nullptr, 10));
}
