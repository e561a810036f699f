// Shows each file the predefined macros that it needs. The user's code and libraries see the host
// compiler's, so that kernels come from the program that the host compiler sees. The C and C++
// libraries and clk see Clang's, because they pick built-ins by compiler. The macros that differ
// are swapped whenever the preprocessor crosses from one kind of file to the other.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <set>

#include "driver/host_compiler.hpp"

namespace clkc::driver {

class MacroViews : public clang::PPCallbacks {
 public:
  MacroViews(clang::Preprocessor& preprocessor, const HostCompiler& host);

  /// Defines the host's macros under other names. It must be the first file that is included.
  static std::string definitions(const HostCompiler& host);

  /// Whether any code asked about a macro that tells compilers apart.
  [[nodiscard]] bool were_consulted() const { return !consulting_files_.empty(); }

  /// Whether the code there may have been chosen by such a macro. Libraries ask in one header, for
  /// all of their others.
  [[nodiscard]] bool may_have_chosen(clang::SourceLocation where) const;

  /// Text for the end of the host source. It stops a compiler that has other values for the macros
  /// that the user's code asked about.
  [[nodiscard]] std::string checks() const;
  [[nodiscard]] std::string check(const std::string& name) const;

 private:
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID previous,
                        clang::SourceLocation) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs* arguments) override;
  void Defined(const clang::Token& name, const clang::MacroDefinition&,
               clang::SourceRange) override;
  void Ifdef(clang::SourceLocation, const clang::Token& name,
             const clang::MacroDefinition&) override;
  void Ifndef(clang::SourceLocation, const clang::Token& name,
              const clang::MacroDefinition&) override;
  void If(clang::SourceLocation, clang::SourceRange condition, ConditionValueKind) override;
  void Elif(clang::SourceLocation, clang::SourceRange condition, ConditionValueKind,
            clang::SourceLocation) override;

  void find_differences();
  [[nodiscard]] bool is_toolchain(clang::FileID file) const;
  void swap();
  void consult(const clang::Token& name);
  void answer(const clang::Token& test, const clang::MacroArgs& arguments);

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const HostCompiler& host_;
  const Words private_folders_;

  /// For each macro that differs, its definition in the view that is not shown; null for none.
  llvm::DenseMap<clang::IdentifierInfo*, clang::MacroInfo*> hidden_;
  bool shows_host_ = false;
  int toolchain_depth_ = 0;  // of the open files. What such a file includes is one too.

  std::set<clang::FileID> consulting_files_;
  std::set<std::string> consulted_by_user_;
};

}  // namespace clkc::driver
