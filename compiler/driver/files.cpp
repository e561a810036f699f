#include "driver/files.hpp"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace clkc::driver {
namespace {

std::string escaped(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

std::string listed(const std::vector<std::string>& dependencies) {
  std::string text;
  for (const std::string& path : dependencies) text += " \\\n " + escaped(path);
  return text;
}

}  // namespace

void write_file(const std::string& path, const std::string& text) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
    out << text;
    return llvm::Error::success();
  });
  if (error) throw std::runtime_error("cannot write " + llvm::toString(std::move(error)));
}

std::string dependency_rule(const std::string& target,
                            const std::vector<std::string>& dependencies) {
  return escaped(target) + ":" + listed(dependencies) + "\n";
}

void add_dependencies(const std::string& depfile, const std::vector<std::string>& dependencies) {
  const auto file = llvm::MemoryBuffer::getFile(depfile);
  if (!file)
    throw std::runtime_error("cannot read '" + depfile + "': " + file.getError().message());
  std::string rule = (*file)->getBuffer().str();
  const std::size_t colon = rule.find(": ");
  if (colon == std::string::npos) throw std::runtime_error("'" + depfile + "' has no rule");
  write_file(depfile, rule.insert(colon + 1, listed(dependencies)));
}

std::string own_path() {
  // Asked once, at the start, since a build may replace the file while this runs.
  static const std::string path =
      llvm::sys::fs::getMainExecutable("clkc", reinterpret_cast<void*>(&own_path));
  return path;
}

}  // namespace clkc::driver
