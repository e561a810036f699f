// Writes the user's source again with text inserted at tokens, keeping its files, lines and
// columns.
//
// A macro invocation with an edit inside is replaced by its expansion. An edited header is copied
// in place of its #include, and so are those that lead to it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "frontend/context.hpp"
#include "stubs/preprocessing.hpp"

namespace clkc::stubs {

/// A directive that makes the next line count as the line of `where`.
std::string line_directive(const clang::SourceManager& sources, clang::SourceLocation where);

class Rewriter {
 public:
  Rewriter(const frontend::Context& context, const Preprocessing& preprocessing);

  /// Whether the token is outside system headers, and those that are precompiled or forced in.
  [[nodiscard]] bool can_edit(clang::SourceLocation token) const;

  void insert_before(clang::SourceLocation token, const std::string& text);
  void insert_after(clang::SourceLocation token, const std::string& text);

  /// Edits that share a token nest by their extent, whatever their order.
  void surround(clang::SourceLocation first, clang::SourceLocation last, std::string before,
                std::string after);

  /// Whether there is an edit from the one token of a file to the other.
  [[nodiscard]] bool has_edits(clang::SourceLocation first, clang::SourceLocation last) const;

  [[nodiscard]] std::vector<clang::Token> raw_tokens(clang::FileID file) const;

  /// The tokens of a range, on one line.
  [[nodiscard]] std::string text_of(clang::SourceRange range) const;

  [[nodiscard]] clang::SourceLocation closing_bracket(clang::SourceLocation opening) const;

  /// `folder` is where the result goes, which decides whether quoted includes still find their
  /// files.
  std::string write(llvm::StringRef folder);

 private:
  struct Replacement {
    unsigned length = 0;
    std::string text;
    clang::FileID inlined = {};
    bool is_within_directive = false;
  };
  using Replacements = std::map<unsigned, Replacement>;  // by offset

  struct Insertions {
    std::string before;
    std::string after;
  };

  struct Surrounding {
    clang::SourceLocation first;
    clang::SourceLocation last;
    std::string before;
    std::string after;
  };

  void place_surroundings();
  [[nodiscard]] std::string spelling(const clang::Token& token) const;
  [[nodiscard]] std::vector<clang::Token> tokens_from(clang::SourceLocation start) const;
  Replacement& replace(clang::SourceLocation start, clang::SourceLocation end);
  void place_insertions();
  void expand_invocation(clang::SourceLocation start);
  void inline_headers();
  void redirect_includes(clang::FileID file, llvm::StringRef folder);
  std::string write_file(clang::FileID file, llvm::StringRef folder);
  std::string write_inlined(clang::FileID file, llvm::StringRef folder);

  const frontend::Context& context_;
  const clang::SourceManager& sources_;
  const Preprocessing& preprocessing_;
  std::map<clang::SourceLocation, Insertions> insertions_;
  std::vector<Surrounding> surroundings_;
  std::map<clang::FileID, Replacements> replacements_;
  std::multimap<clang::SourceLocation, const clang::Token*> invocations_;
};

}  // namespace clkc::stubs
