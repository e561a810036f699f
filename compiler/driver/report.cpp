#include "driver/report.hpp"

#include "frontend/context.hpp"

namespace clkc::driver {
namespace {

constexpr std::size_t most_calls = 10;
constexpr std::size_t longest_message = 400;

/// The cause, with no callee, and then each call outwards.
ir::CallChain frames_of(const ir::Diagnostic& diagnostic) {
  ir::CallChain frames;
  const auto add = [&](const ir::InlinedCall& frame) {
    for (const ir::InlinedCall* each = &frame; each != nullptr; each = each->location.inlined_at)
      frames.push_back(*each);
  };
  add({"", diagnostic.location});
  for (const ir::InlinedCall& call : llvm::reverse(diagnostic.calls)) add(call);
  std::erase_if(frames, [](const ir::InlinedCall& frame) { return frame.location.in_library; });
  return frames;
}

}  // namespace

void report(clang::DiagnosticsEngine& engine, const ir::Diagnostic& diagnostic, bool is_error) {
  const auto say = [&](clang::DiagnosticsEngine::Level level, clang::SourceLocation where,
                       const std::string& text) {
    engine.Report(where, engine.getCustomDiagID(level, "%0")) << text;
  };
  const auto note = [&](ir::Location where, const std::string& text) {
    say(clang::DiagnosticsEngine::Note, frontend::source_location(where), text);
  };

  ir::CallChain frames = frames_of(diagnostic);
  if (frames.empty())
    frames.push_back({"", diagnostic.kernel.in_library && diagnostic.location.token != 0
                              ? diagnostic.location
                              : diagnostic.kernel});
  const ir::InlinedCall& cause = frames.front();
  std::string message = diagnostic.message;
  if (message.size() > longest_message) message = message.substr(0, longest_message) + "...";

  const clang::SourceLocation where = frontend::source_location(cause.location);
  say(is_error ? clang::DiagnosticsEngine::Error : clang::DiagnosticsEngine::Warning, where,
      message + " [" + diagnostic.name + "]");

  for (const auto& [place, text] : diagnostic.notes) note(place, text);
  if (diagnostic.fix) {
    const clang::SourceManager& sources = engine.getSourceManager();
    const clang::SourceLocation start = frontend::source_location(diagnostic.fix->start);
    const clang::SourceLocation end = clang::Lexer::getLocForEndOfToken(
        frontend::source_location(diagnostic.fix->end), 0, sources, {});
    const clang::DiagnosticBuilder advice =
        engine.Report(start, engine.getCustomDiagID(clang::DiagnosticsEngine::Note, "%0"));
    const clang::SourceLocation resume = frontend::source_location(diagnostic.fix->resume);
    advice << diagnostic.advice << clang::FixItHint::CreateInsertion(start, diagnostic.fix->before)
           << clang::FixItHint::CreateReplacement(
                  clang::CharSourceRange::getCharRange(end, resume.isValid() ? resume : end),
                  diagnostic.fix->after);
  } else if (!diagnostic.advice.empty()) {
    note(cause.location, diagnostic.advice);
  }
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const bool is_shown = i < most_calls || i + 1 == frames.size();
    if (is_shown && frames[i].location.token != diagnostic.kernel.token)
      note(frames[i].location, "in '" + frames[i].callee + "', called here");
  }
  if (!diagnostic.kernel.in_library && diagnostic.kernel.token != cause.location.token)
    note(diagnostic.kernel, "in this kernel");
}

ir::Diagnostic host_call_warning(const ir::InlinedCall& call, const ir::Diagnostic& reason) {
  const ir::CallChain frames = frames_of(reason);
  ir::Location cause = frames.empty() ? call.location : frames.front().location;
  cause.inlined_at = nullptr;
  if (cause.token == 0) cause = reason.location;
  const bool has_place = call.location.token != 0;
  ir::Diagnostic warning{"on-host",
                         (has_place ? "'" + call.callee + "'" : "a parallel algorithm") +
                             " runs on the host: " + reason.message,
                         "", has_place ? call.location : cause};
  if (cause.token != warning.location.token && cause.token != reason.kernel.token)
    warning.notes.emplace_back(cause, "because of this");
  return warning;
}

void report_remarks(clang::ASTContext& ast, std::vector<ir::Diagnostic> remarks) {
  const auto key = [](const ir::Diagnostic& each) {
    return std::tie(each.location.token, each.message);
  };
  std::ranges::sort(remarks, {}, key);
  remarks.erase(std::ranges::unique(remarks, {}, key).begin(), remarks.end());
  clang::DiagnosticsEngine& engine = ast.getDiagnostics();
  for (const ir::Diagnostic& remark : remarks) {
    engine.Report(frontend::source_location(remark.location),
                  engine.getCustomDiagID(clang::DiagnosticsEngine::Remark, "%0 [%1]"))
        << remark.message << remark.name;
  }
}

}  // namespace clkc::driver
