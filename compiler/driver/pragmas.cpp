#include "driver/pragmas.hpp"

namespace clkc::driver {
namespace {

/// The tokens up to the end of the directive that the preprocessor is in, without using them up.
Words rest_of_directive(const clang::Preprocessor& preprocessor) {
  // Only Microsoft's `__pragma` is read from tokens rather than text.
  const auto* current = static_cast<const clang::Lexer*>(preprocessor.getCurrentLexer());
  if (current == nullptr) return {};
  const llvm::StringRef text = current->getBuffer();
  clang::Lexer lexer({}, preprocessor.getLangOpts(), text.begin(), current->getBufferLocation(),
                     text.end());
  lexer.setParsingPreprocessorDirective(true);
  Words words;
  while (true) {
    clang::Token token;
    lexer.LexFromRawLexer(token);
    if (token.isOneOf(clang::tok::eod, clang::tok::eof)) return words;
    words.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
}

}  // namespace

void Pragmas::optimize(llvm::StringRef options) {
  flags.wraps |= options.contains("wrapv") || options.contains("no-strict-overflow");
  flags.strict_aliasing &= !options.contains("no-strict-aliasing");
  flags.contract &= !options.contains("fp-contract=off");
  forbids_fast_math |= !options.contains("fast") || options.contains("no-");
  Words words;
  for (llvm::StringRef option : llvm::split(options.trim('"'), ',')) {
    option = option.trim();
    words.push_back((option.starts_with("-") ? "" : "-f") + option.str());
  }
  llvm::append_range(flags.refused, read_flags(words).refused);
}

void Pragmas::read_pragma(clang::SourceLocation where) {
  const Words words = rest_of_directive(preprocessor_);
  const std::string line = llvm::join(words, " ");
  if (line.starts_with("omp ") && has_openmp_)
    waiting_.push_back({where, {words.begin() + 1, words.end()}});
  if (line.starts_with("GCC optimize")) {
    for (const std::string& word : words) {
      if (word.starts_with('"')) optimize(word);
    }
  }
  if (line.starts_with("STDC FENV_ROUND") || line.starts_with("clang fp eval_method"))
    flags.refused.push_back("#pragma " + line);
  if (line == "STDC FP_CONTRACT OFF" ||
      (line.starts_with("clang fp") && llvm::StringRef(line).contains("contract ( off"))) {
    flags.contract = false;
  }
  forbids_fast_math |= line.starts_with("clang fp") || line.starts_with("float_control");
}

/// OpenMP has a second spelling, as in `[[omp::directive(atomic)]]`.
void Pragmas::read_attribute(const clang::Token& token) {
  const clang::tok::TokenKind previous = std::exchange(previous_, token.getKind());
  if (token.is(previous) && token.is(clang::tok::l_square)) attribute_.emplace();
  if (!attribute_) return;
  attribute_->push_back(preprocessor_.getSpelling(token));
  if (!token.is(previous) || token.isNot(clang::tok::r_square)) return;
  const Words words = *std::exchange(attribute_, std::nullopt);
  for (auto word = std::ranges::find(words, "omp"); word != words.end(); ++word) {
    if (*word == "directive" && word[1] == "(")
      waiting_.push_back({token.getLocation(), {word + 2, words.end()}});
  }
}

void Pragmas::read_token(const clang::Token& token) {
  if (token.isAnnotation()) return;
  if (!waiting_.empty()) openmp[token.getLocation()] = std::exchange(waiting_, {});
  if (has_openmp_) read_attribute(token);
  if (token.is(clang::tok::identifier)) {
    is_in_optimize_ = token.getIdentifierInfo()->isStr("__optimize__") ||
                      token.getIdentifierInfo()->isStr("optimize");
  } else if (is_in_optimize_ && token.is(clang::tok::string_literal)) {
    optimize({token.getLiteralData(), token.getLength()});
  } else if (!token.isOneOf(clang::tok::l_paren, clang::tok::comma, clang::tok::numeric_constant)) {
    is_in_optimize_ = false;
  }
}

}  // namespace clkc::driver
