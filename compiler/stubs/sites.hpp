// Gives lambdas and local classes an identity that the end of the file can name: their place in the
// source, and the arguments of the templates around them. A compiler's own name for them will not
// do, since it differs between compilers and collides between files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stubs/rewriter.hpp"

namespace clkc::stubs {

/// One argument of a site: a list, since a parameter may be a pack.
struct SiteArgument {
  std::string kind;          // "types", "values" or "templates"
  std::string written = {};  // how code at the site names it
  std::vector<clang::TemplateArgument> given = {};
  std::string alias = {};  // for the whole list, if it has one
};

class Sites {
 public:
  Sites(frontend::Context& context, Rewriter& rewriter) : context_(context), rewriter_(rewriter) {}

  /// Has the lambda tagged, or the class marked, and gives the number of its site.
  std::uint64_t identify(const clang::CXXRecordDecl* record);

  std::vector<SiteArgument> arguments_of(const clang::CXXRecordDecl* record);

  /// How g++ lets the end of the file reach `capture` of the closure `object`.
  std::string capture_of(const std::string& object, const clang::FieldDecl* capture);

  void befriend(const clang::CXXRecordDecl* record);
  void add_member(const clang::CXXRecordDecl* record, const std::string& text);
  void add_statement(const clang::DeclStmt* after, const std::string& text);

  /// Names of captures that a macro would hide.
  [[nodiscard]] const std::set<std::string>& hidden_names() const { return hidden_names_; }

  /// Makes the edits, once everything has been asked for.
  void finish();

 private:
  struct MovedCapture {
    std::string name;
    std::string capture;
    std::string type;
  };

  struct Site {
    const clang::CXXRecordDecl* record = nullptr;
    std::uint64_t id = 0;
    std::string spelling;
    std::vector<MovedCapture> moved = {};
  };

  void add_function_arguments(const clang::FunctionDecl* function, clang::SourceLocation site,
                              std::vector<SiteArgument>& out);
  MovedCapture moved(const clang::LambdaCapture& capture, bool is_pack);
  [[nodiscard]] std::string explicit_capture(const clang::LambdaCapture& capture) const;
  static clang::SourceRange initializer_of(const clang::VarDecl* variable);
  [[nodiscard]] bool is_pack(const clang::ValueDecl* variable) const;
  void tag(const Site& site);

  frontend::Context& context_;
  Rewriter& rewriter_;
  std::map<clang::SourceLocation, Site> sites_;
  std::set<std::uint64_t> ids_;
  std::map<clang::SourceLocation, std::string> aliases_;
  std::set<std::pair<clang::SourceLocation, std::string>> members_;
  std::set<std::string> hidden_names_;
};

}  // namespace clkc::stubs
