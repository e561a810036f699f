#include "driver/process.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <stdexcept>

namespace clkc::driver {
namespace {

int execute(const std::vector<std::string>& command,
            llvm::ArrayRef<std::optional<llvm::StringRef>> redirects) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) throw std::runtime_error("cannot find '" + command.front() + "'");
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string problem;
  const int status =
      llvm::sys::ExecuteAndWait(*program, words, std::nullopt, redirects, 0, 0, &problem);
  if (status < 0) throw std::runtime_error("cannot run '" + command.front() + "': " + problem);
  return status;
}

}  // namespace

int run(const std::vector<std::string>& command) { return execute(command, {}); }

std::string output_of(const std::vector<std::string>& command) {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("clkc", "txt", path)) {
    throw std::runtime_error("cannot create a temporary file: " + error.message());
  }
  const llvm::FileRemover remover(path);
  execute(command, {std::nullopt, path.str(), std::nullopt});
  const auto output = llvm::MemoryBuffer::getFile(path);
  return output ? (*output)->getBuffer().str() : "";
}

}  // namespace clkc::driver
