// The OpenCL loader skips a broken driver in silence, so this retraces its steps.
#include "diagnosis.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

namespace {

namespace fs = std::filesystem;

constexpr const char* nvidia_library = "libnvidia-opencl.so.1";
constexpr const char* packages =
    "  Install a driver: pocl-opencl-icd for any CPU, nvidia-opencl-icd for NVIDIA GPUs,\n"
    "  intel-opencl-icd for Intel GPUs, or mesa-opencl-icd or ROCm for AMD GPUs.";

struct registration {
  std::string origin;  // an ICD file, or a variable
  std::string library;
};

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The variable that moves the loader away from its usual folder, or null.
const char* overriding_variable() {
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (!environment(name).empty()) return name;
  }
  return nullptr;
}

fs::path vendors() {
  const char* variable = overriding_variable();
  return variable != nullptr ? environment(variable) : "/etc/OpenCL/vendors";
}

registration read_icd_file(const fs::path& path) {
  std::string library;
  std::getline(std::ifstream(path), library);
  return {path, library};
}

/// OCL_ICD_VENDORS may name a folder, one ICD file, or a library.
std::vector<registration> registrations() {
  std::vector<registration> found;
  std::error_code ignored;
  const fs::path place = vendors();
  if (fs::is_directory(place, ignored)) {
    for (const fs::path& path : fs::directory_iterator(place, ignored)) {
      if (path.extension() == ".icd") found.push_back(read_icd_file(path));
    }
  } else if (place.extension() == ".icd") {
    found.push_back(
        read_icd_file(fs::exists(place, ignored) ? place : "/etc/OpenCL/vendors" / place));
  } else if (place.filename().string().find(".so") != std::string::npos) {
    found.push_back({"OCL_ICD_VENDORS", place});
  }
  return found;
}

std::optional<std::string> why_unusable(const std::string& library) {
  if (library.empty()) return "the file is empty or unreadable";
  void* loaded = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (loaded == nullptr) return dlerror();
  if (dlsym(loaded, "clGetExtensionFunctionAddress") == nullptr) return "it is no OpenCL driver";
  return std::nullopt;
}

std::string package_of(const std::string& library) {
  const std::pair<const char*, const char*> known[] = {
      {"pocl", "pocl-opencl-icd"},    {"nvidia", "nvidia-opencl-icd"},
      {"igdrcl", "intel-opencl-icd"}, {"MesaOpenCL", "mesa-opencl-icd"},
      {"Rusticl", "mesa-opencl-icd"}, {"amdocl", "rocm-opencl-icd"}};
  for (const auto& [part, package] : known) {
    if (library.find(part) != std::string::npos) return package;
  }
  return "the driver's package";
}

std::optional<std::string> diagnose_nvidia(const std::vector<registration>& registered) {
  const auto entry = std::ranges::find_if(registered, [](const registration& each) {
    return each.library.find("nvidia") != std::string::npos;
  });
  if (entry != registered.end()) {
    if (why_unusable(entry->library)) return std::nullopt;  // already reported
    return "NVIDIA's OpenCL driver loads but offers no GPU.\n"
           "  Check that nvidia-smi works and that CUDA_VISIBLE_DEVICES hides nothing.";
  }
  if (!why_unusable(nvidia_library)) {
    return std::string("NVIDIA's OpenCL driver is present but not registered.\n") +
           "  Install nvidia-opencl-icd, set OCL_ICD_VENDORS=" + nvidia_library + ", or run:\n" +
           "  mkdir -p /etc/OpenCL/vendors && echo " + nvidia_library +
           " > /etc/OpenCL/vendors/nvidia.icd";
  }
  if (std::error_code ignored; fs::exists("/dev/nvidiactl", ignored)) {
    return std::string("There is an NVIDIA GPU, but no ") + nvidia_library + ".\n" +
           "  Install nvidia-opencl-icd; in a container, set "
           "NVIDIA_DRIVER_CAPABILITIES=compute,utility.";
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> diagnose_drivers(const std::vector<clk::device>& devices) {
  std::vector<std::string> findings;
  const std::vector<registration> registered = registrations();
  for (const auto& [origin, library] : registered) {
    if (const auto reason = why_unusable(library)) {
      std::string& finding = findings.emplace_back(origin);
      finding += " names a library that does not load: " + *reason;
      finding += "\n  Reinstall " + package_of(library) + ", or remove the file.";
    }
  }

  if (std::ranges::all_of(devices, &clk::device::is_host)) {
    std::string finding = registered.empty()
                              ? "There is no ICD file in " + vendors().string() + "."
                              : "No driver in " + vendors().string() + " offers a device.";
    finding += " Kernels run on the host.\n";
    if (const char* variable = overriding_variable()) {
      finding +=
          std::string("  ") + variable + " chose that place; unset it to use the usual one.\n";
    }
    findings.push_back(finding + packages);
  }

  if (std::ranges::none_of(devices, &clk::device::is_nvidia)) {
    if (auto finding = diagnose_nvidia(registered)) findings.push_back(std::move(*finding));
  }
  return findings;
}
