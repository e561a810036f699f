#include "stubs/check_writer.hpp"

#include "opencl/print/text.hpp"
#include "stubs/access_forms.hpp"

namespace clkc::stubs {

bool CheckWriter::can_edit(const clang::Expr* node) const {
  return node->getBeginLoc().isValid() && rewriter.can_edit(node->getBeginLoc()) &&
         rewriter.can_edit(node->getEndLoc());
}

std::string CheckWriter::place(clang::SourceLocation site, bool is_pointer) const {
  const clang::SourceManager& sources = context.ast.getSourceManager();
  const clang::PresumedLoc where = sources.getPresumedLoc(sources.getFileLoc(site));
  return checks + ("place{" + opencl::quoted(where.getFilename())) + ", " +
         std::to_string(where.getLine()) +
         (is_pointer ? ", " + std::to_string(sites_.number_of(site)) + "ULL}" : "}");
}

bool CheckWriter::surround(const clang::Expr* node, const std::string& before,
                           const std::string& after) {
  if (!can_edit(node)) return false;
  if (edited_.emplace(node->getBeginLoc(), node->getEndLoc(), before).second)
    rewriter.surround(node->getBeginLoc(), node->getEndLoc(), before, after);
  return true;
}

bool CheckWriter::wrap(const clang::Expr* node, const std::string& function,
                       const std::string& arguments) {
  return surround(node, checks + function + "((", ")" + arguments + ")");
}

bool CheckWriter::enclose(const clang::Expr* node, const std::string& type,
                          const std::string& arguments) {
  return surround(node, checks + type + "{(", ")" + arguments + "}");
}

void CheckWriter::check_pointee(const clang::Expr* pointer, clang::SourceLocation site) {
  pointer = as_written(pointer);
  if (pointer->getType()->isObjectPointerType() && can_bind(pointer))
    wrap(pointer, "pointee", ", " + place(site, true));
}

}  // namespace clkc::stubs
