#include "stubs/rewriter.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>

#include "opencl/print/text.hpp"

namespace clkc::stubs {
namespace {

bool is_word(const clang::Token& token, llvm::StringRef word) {
  return token.is(clang::tok::raw_identifier) && token.getRawIdentifier() == word;
}

bool is_directive(const std::vector<clang::Token>& tokens, std::size_t i, llvm::StringRef name) {
  return i + 2 < tokens.size() && tokens[i].is(clang::tok::hash) && tokens[i].isAtStartOfLine() &&
         is_word(tokens[i + 1], name);
}

}  // namespace

std::string line_directive(const clang::SourceManager& sources, clang::SourceLocation where) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(where);
  return "#line " + std::to_string(presumed.getLine()) + " " +
         opencl::quoted(presumed.getFilename()) + "\n";
}

Rewriter::Rewriter(const frontend::Context& context, const Preprocessing& preprocessing)
    : context_(context), sources_(context.ast.getSourceManager()), preprocessing_(preprocessing) {}

bool Rewriter::can_edit(clang::SourceLocation token) const {
  if (context_.locate(token).in_library) return false;
  while (token.isValid() && !sources_.isWrittenInMainFile(sources_.getExpansionLoc(token)))
    token = sources_.getIncludeLoc(sources_.getFileID(sources_.getExpansionLoc(token)));
  return token.isValid();
}

void Rewriter::insert_before(clang::SourceLocation token, const std::string& text) {
  insertions_[token].before += text;
}

void Rewriter::insert_after(clang::SourceLocation token, const std::string& text) {
  insertions_[token].after.insert(0, text);
}

void Rewriter::surround(clang::SourceLocation first, clang::SourceLocation last, std::string before,
                        std::string after) {
  surroundings_.push_back({first, last, std::move(before), std::move(after)});
}

bool Rewriter::has_edits(clang::SourceLocation first, clang::SourceLocation last) const {
  const auto is_inside = [&](clang::SourceLocation token) {
    token = sources_.getExpansionLoc(token);
    return first <= token && token <= last;
  };
  return llvm::any_of(llvm::make_first_range(insertions_), is_inside) ||
         llvm::any_of(surroundings_,
                      [&](const Surrounding& each) { return is_inside(each.first); });
}

/// They go outside the other insertions, which are about a lambda or a call that they may contain.
void Rewriter::place_surroundings() {
  std::ranges::stable_sort(surroundings_, [&](const Surrounding& a, const Surrounding& b) {
    return a.first != b.first
               ? sources_.isBeforeInTranslationUnit(a.first, b.first)
               : a.last != b.last && sources_.isBeforeInTranslationUnit(b.last, a.last);
  });
  for (const Surrounding& each : llvm::reverse(surroundings_)) {
    insertions_[each.first].before.insert(0, each.before);
    insertions_[each.last].after += each.after;
  }
}

std::string Rewriter::spelling(const clang::Token& token) const {
  clang::Token spelled = token;
  spelled.setLocation(sources_.getSpellingLoc(token.getLocation()));
  return clang::Lexer::getSpelling(spelled, sources_, context_.ast.getLangOpts());
}

std::vector<clang::Token> Rewriter::raw_tokens(clang::FileID file) const {
  clang::Lexer lexer(file, sources_.getBufferOrFake(file), sources_, context_.ast.getLangOpts());
  std::vector<clang::Token> tokens;
  do {
    lexer.LexFromRawLexer(tokens.emplace_back());
  } while (tokens.back().isNot(clang::tok::eof));
  return tokens;
}

/// To the end of the file, or of the macro invocation if `start` is in one.
std::vector<clang::Token> Rewriter::tokens_from(clang::SourceLocation start) const {
  std::vector<clang::Token> tokens;
  if (start.isFileID()) tokens = raw_tokens(sources_.getFileID(start));
  for (const clang::Token& token :
       start.isFileID() ? std::vector<clang::Token>() : preprocessing_.expanded_tokens) {
    if (sources_.getExpansionLoc(token.getLocation()) == sources_.getExpansionLoc(start))
      tokens.push_back(token);
  }
  tokens.erase(tokens.begin(), std::ranges::find(tokens, start, &clang::Token::getLocation));
  return tokens;
}

std::string Rewriter::text_of(clang::SourceRange range) const {
  const bool is_inside_macro =
      range.getBegin().isMacroID() &&
      sources_.getExpansionLoc(range.getBegin()) == sources_.getExpansionLoc(range.getEnd());
  if (!is_inside_macro) range = sources_.getExpansionRange(range).getAsRange();
  std::vector<std::string> words;
  for (const clang::Token& token : tokens_from(range.getBegin())) {
    words.push_back(spelling(token));
    if (token.getLocation() == range.getEnd()) break;
  }
  return opencl::joined(words, " ");
}

clang::SourceLocation Rewriter::closing_bracket(clang::SourceLocation opening) const {
  int depth = 0;
  for (const clang::Token& token : tokens_from(opening)) {
    if (token.is(clang::tok::l_square)) ++depth;
    if (token.is(clang::tok::r_square) && --depth == 0) return token.getLocation();
  }
  context_.unsupported(opening, "a capture list that begins in a macro and ends outside it");
}

Rewriter::Replacement& Rewriter::replace(clang::SourceLocation start, clang::SourceLocation end) {
  const auto [file, offset] = sources_.getDecomposedLoc(start);
  Replacement& replacement = replacements_[file][offset];
  replacement.length = std::max(replacement.length, sources_.getFileOffset(end) - offset);
  return replacement;
}

void Rewriter::expand_invocation(clang::SourceLocation start) {
  if (invocations_.empty()) {
    for (const clang::Token& token : preprocessing_.expanded_tokens) {
      invocations_.emplace(sources_.getExpansionLoc(token.getLocation()), &token);
    }
  }
  std::string text;
  clang::SourceLocation end = start;
  unsigned line = sources_.getPresumedLineNumber(start);
  for (const auto& [unused, token] : llvm::make_range(invocations_.equal_range(start))) {
    const clang::SourceLocation where = token->getLocation();
    end = std::max(end, sources_.getExpansionRange(where).getEnd());
    // CLK_KERNEL means something only to clkc.
    if (sources_.getFilename(sources_.getSpellingLoc(where)).ends_with("clk/detail/abi.hpp"))
      continue;
    const clang::SourceLocation written = sources_.getFileLoc(where);
    if (std::exchange(line, sources_.getPresumedLineNumber(written)) != line)
      text += "\n" + line_directive(sources_, written);
    const auto edit = insertions_.find(where);
    text += " " + (edit != insertions_.end()
                       ? edit->second.before + spelling(*token) + edit->second.after
                       : spelling(*token));
  }
  // The host's compiler must count past the numbers that the expansion has used.
  for (const clang::SourceLocation use : preprocessing_.counters) {
    if (sources_.getExpansionLoc(use) == start) text += "\n#if __COUNTER__\n#endif";
  }
  replace(start, clang::Lexer::getLocForEndOfToken(end, 0, sources_, context_.ast.getLangOpts()))
      .text += text;
}

void Rewriter::place_insertions() {
  std::set<clang::SourceLocation> invocations;
  for (const auto& [token, insertion] : insertions_) {
    if (token.isMacroID()) {
      invocations.insert(sources_.getExpansionLoc(token));
      continue;
    }
    // Without the space, it could join the token before it, as in `for (int x:v[i])`.
    if (!insertion.before.empty()) replace(token, token).text += " " + insertion.before;
    const clang::SourceLocation end =
        clang::Lexer::getLocForEndOfToken(token, 0, sources_, context_.ast.getLangOpts());
    if (!insertion.after.empty()) replace(end, end).text += insertion.after;
  }
  for (const clang::SourceLocation start : invocations) expand_invocation(start);
}

/// A copy does not count for `#pragma once`, so the includes that relied on that have to go.
void Rewriter::inline_headers() {
  std::set<clang::FileID> done = {sources_.getMainFileID()};
  for (auto next = replacements_.begin(); next != replacements_.end();) {
    const clang::FileID file = next++->first;
    if (!done.insert(file).second) continue;
    const std::vector<clang::Token> tokens = raw_tokens(file);
    bool is_once = false;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (!is_directive(tokens, i, "pragma") || !is_word(tokens[i + 2], "once")) continue;
      is_once = true;
      replace(tokens[i].getLocation(), tokens[i + 2].getEndLoc());
    }
    for (const Inclusion& inclusion : preprocessing_.inclusions) {
      if (inclusion.entered != file &&
          !(is_once && inclusion.file == sources_.getFileEntryRefForID(file)))
        continue;
      if (!sources_.getFileEntryRefForID(sources_.getFileID(inclusion.hash))) {
        context_.refuse(
            sources_.getLocForStartOfFile(file), "forced-include",
            "a kernel's lambda is in a header that is precompiled or given with -include",
            "include this header from the source file only");
      }
      replace(inclusion.hash, inclusion.end).inlined = inclusion.entered;
    }
    next = replacements_.begin();
  }
}

/// A quoted include looks beside the file that has it, and the copy is somewhere else.
void Rewriter::redirect_includes(clang::FileID file, llvm::StringRef folder) {
  const std::string home =
      std::filesystem::absolute(sources_.getFileEntryRefForID(file)->getName().str()).parent_path();
  if (llvm::sys::fs::equivalent(home, folder)) return;
  const auto neighbour = [&](llvm::StringRef name) {
    const std::string path = home + "/" + name.str();
    if (llvm::sys::path::is_absolute(name) || !llvm::sys::fs::is_regular_file(path))
      return std::string();
    return path.find('"') == std::string::npos ? '"' + path + '"' : '<' + path + '>';
  };
  for (const Inclusion& inclusion : preprocessing_.inclusions) {
    if (!inclusion.is_quoted || sources_.getFileID(inclusion.hash) != file ||
        neighbour(inclusion.name).empty())
      continue;
    if (!replacements_[file].contains(sources_.getFileOffset(inclusion.hash))) {
      replace(inclusion.hash, inclusion.end).text = "#include " + neighbour(inclusion.name);
    }
  }
  // The host's compiler may take branches that Clang skipped.
  const std::vector<clang::Token> tokens = raw_tokens(file);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool includes =
        is_directive(tokens, i, "include") &&
        !replacements_[file].contains(sources_.getFileOffset(tokens[i].getLocation()));
    const clang::Token& name = tokens[i + 2];
    if ((!includes && !is_word(tokens[i], "__has_include")) ||
        name.isNot(clang::tok::string_literal))
      continue;
    const std::string path = neighbour(llvm::StringRef(spelling(name)).drop_front().drop_back());
    if (!path.empty())
      replace(name.getLocation(), name.getEndLoc()) = {name.getLength(), path, {}, true};
  }
}

/// Clang takes anything after a plain #line for the main file, and warns about what it leaves
/// unused.
std::string Rewriter::write_inlined(clang::FileID file, llvm::StringRef folder) {
  const clang::SourceLocation start = sources_.getLocForStartOfFile(file);
  const std::string name = opencl::quoted(sources_.getPresumedLoc(start).getFilename());
  const bool is_system = sources_.isInSystemHeader(start);
  const auto marker = [&](const std::string& for_clang, const std::string& for_gcc) {
    return "\n#ifdef __clang__\n#pragma clang diagnostic push\n"
           "#if __has_warning(\"-Wgnu-line-marker\")\n"
           "#pragma clang diagnostic ignored \"-Wgnu-line-marker\"\n#endif\n" +
           for_clang + "\n#pragma clang diagnostic pop\n" +
           (is_system ? "#else\n" + for_gcc + "\n" : "") + "#endif\n";
  };
  const std::string leaves =
      sources_.isInSystemHeader(sources_.getIncludeLoc(file)) ? "# 1 \"\" 2 3" : "# 1 \"\" 2";
  return marker("# 1 " + name + (is_system ? " 1 3" : " 1"),
                "#include <clk/detail/enter_system_header.inc>\n# 1 " + name + " 3") +
         write_file(file, folder) + marker(leaves, leaves);
}

std::string Rewriter::write_file(clang::FileID file, llvm::StringRef folder) {
  redirect_includes(file, folder);
  const llvm::StringRef original = sources_.getBufferData(file);
  const clang::SourceLocation start = sources_.getLocForStartOfFile(file);
  const std::size_t first = original.starts_with("\xef\xbb\xbf") ? 3 : 0;
  std::size_t position = first;
  std::string text =
      "#line 1 " + opencl::quoted(sources_.getPresumedLoc(start).getFilename()) + "\n";
  for (const auto& [offset, replacement] : replacements_[file]) {
    text += original.slice(position, offset);
    text += replacement.inlined.isValid() ? write_inlined(replacement.inlined, folder)
                                          : replacement.text;
    position = offset + replacement.length;
    if (replacement.is_within_directive) continue;
    text += "\n" + line_directive(sources_, start.getLocWithOffset(static_cast<int>(position)));
    const std::size_t line_start =
        std::max(original.take_front(position).find_last_of("\r\n") + 1, first);
    text.append(std::min<std::size_t>(position - line_start, 200), ' ');
  }
  return text + original.drop_front(position).str() + "\n\n";
}

std::string Rewriter::write(llvm::StringRef folder) {
  place_surroundings();
  place_insertions();
  inline_headers();
  return write_file(sources_.getMainFileID(), folder);
}

}  // namespace clkc::stubs
