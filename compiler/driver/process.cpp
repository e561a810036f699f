#include "driver/process.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

#include <stdexcept>

#include "driver/files.hpp"

namespace clkc::driver {
namespace {

int execute(const std::vector<std::string>& command,
            llvm::ArrayRef<std::optional<llvm::StringRef>> redirects,
            std::optional<llvm::ArrayRef<llvm::StringRef>> environment) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  if (!program) throw std::runtime_error("cannot find '" + command.front() + "'");
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::string problem;
  const int status =
      llvm::sys::ExecuteAndWait(*program, words, environment, redirects, 0, 0, &problem);
  if (status < 0) throw std::runtime_error("cannot run '" + command.front() + "': " + problem);
  return status;
}

class TemporaryFile {
 public:
  TemporaryFile() {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("clkc", "txt", path_))
      throw std::runtime_error("cannot create a temporary file: " + error.message());
    remover_.setFile(path_);
  }

  [[nodiscard]] llvm::StringRef path() const { return path_; }
  [[nodiscard]] std::string text() const {
    const auto file = llvm::MemoryBuffer::getFile(path_);
    return file ? (*file)->getBuffer().str() : "";
  }

 private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

}  // namespace

int run(const std::vector<std::string>& command) { return execute(command, {}, std::nullopt); }

Output output_of(const std::vector<std::string>& command, const std::string& input) {
  std::vector<llvm::StringRef> environment = {"LC_ALL=C"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!llvm::StringRef(*entry).starts_with("LC_ALL=")) environment.emplace_back(*entry);
  }
  const TemporaryFile in;
  const TemporaryFile out;
  const TemporaryFile errors;
  write_file(in.path().str(), input);
  const int status = execute(command, {in.path(), out.path(), errors.path()}, environment);
  return {status, out.text(), errors.text()};
}

}  // namespace clkc::driver
