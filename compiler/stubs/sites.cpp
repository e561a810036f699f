#include "stubs/sites.hpp"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <deque>

#include "opencl/print/text.hpp"

namespace clkc::stubs {
namespace {

using Lists = std::deque<const clang::TemplateParameterList*>;

/// A definition outside its class names the class's parameters anew.
template <class Declaration>
void add_outer_lists(const Declaration* pattern, Lists& lists) {
  for (unsigned i = pattern->getNumTemplateParameterLists(); i > 0; --i) {
    if (pattern->getTemplateParameterList(i - 1)->size() > 0)
      lists.push_back(pattern->getTemplateParameterList(i - 1));
  }
}

/// Code cannot depend on a parameter without a name, so those are left out.
void add_parameters(const clang::TemplateParameterList* parameters,
                    llvm::ArrayRef<clang::TemplateArgument> arguments,
                    std::vector<SiteArgument>& out) {
  if (parameters == nullptr) return;
  for (const auto& [parameter, argument] : llvm::zip(*parameters, arguments)) {
    if (parameter->getName().empty() || parameter->isImplicit()) continue;
    const auto* as_template = dyn_cast<clang::TemplateTemplateParmDecl>(parameter);
    if (as_template != nullptr && !llvm::all_of(*as_template->getTemplateParameters(),
                                                llvm::IsaPred<clang::TemplateTypeParmDecl>))
      continue;
    const auto* as_value = dyn_cast<clang::NonTypeTemplateParmDecl>(parameter);
    if (as_value != nullptr && as_value->getType()->isReferenceType()) continue;
    const bool is_pack = argument.getKind() == clang::TemplateArgument::Pack;
    out.push_back({as_template != nullptr ? "templates"
                   : as_value != nullptr  ? "values"
                                          : "types",
                   parameter->getNameAsString() + (is_pack ? "..." : ""),
                   is_pack ? argument.getPackAsArray().vec() : std::vector{argument}});
  }
}

/// g++ calls the member for capture `x` `__x`, and these are its keywords.
bool is_gcc_keyword(clang::ASTContext& ast, const std::string& member) {
  return ast.Idents.get(member).getTokenID() != clang::tok::identifier ||
         member.starts_with("__builtin_") ||
         llvm::is_contained(
             {"__bases", "__direct_bases", "__constinit", "__transaction_atomic",
              "__transaction_cancel", "__transaction_relaxed", "__is_same_as", "__int128__"},
             member);
}

/// Which element of its pack a variable is.
std::size_t position_in_pack(const clang::ValueDecl* variable) {
  const auto* owner = cast<clang::FunctionDecl>(variable->getDeclContext());
  std::vector<const clang::ValueDecl*> siblings(owner->param_begin(), owner->param_end());
  if (!isa<clang::ParmVarDecl>(variable)) {
    for (const clang::LambdaCapture& capture :
         cast<clang::CXXMethodDecl>(owner)->getParent()->captures()) {
      if (capture.capturesVariable()) siblings.push_back(capture.getCapturedVar());
    }
  }
  return std::count_if(siblings.begin(), std::ranges::find(siblings, variable),
                       [&](const clang::ValueDecl* sibling) {
                         return sibling->getLocation() == variable->getLocation();
                       });
}

const clang::VarDecl* own_variable(const clang::LambdaCapture& capture) {
  const auto* variable =
      capture.capturesVariable() ? dyn_cast<clang::VarDecl>(capture.getCapturedVar()) : nullptr;
  return variable != nullptr && variable->isInitCapture() &&
                 variable->getLocation() == capture.getLocation()
             ? variable
             : nullptr;
}

clang::SourceLocation closing_brace(const clang::CXXRecordDecl* record) {
  const clang::CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
  return (pattern != nullptr ? pattern : record)->getBraceRange().getEnd();
}

}  // namespace

/// A parameter declared `auto` has no name for its type. The alias is made where no local can hide
/// it.
void Sites::add_function_arguments(const clang::FunctionDecl* function, clang::SourceLocation site,
                                   std::vector<SiteArgument>& out) {
  const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const clang::TemplateParameterList* parameters = pattern->getDescribedTemplateParams();
  add_parameters(parameters, function->getTemplateSpecializationArgs()->asArray(), out);
  if (parameters == nullptr ||
      llvm::none_of(*parameters, [](const auto* parameter) { return parameter->isImplicit(); }))
    return;

  SiteArgument argument{"types"};
  std::vector<std::string> names;
  for (const clang::ParmVarDecl* written : pattern->parameters()) {
    if (written->getName().empty()) continue;
    const std::string name =
        "decltype(" + written->getNameAsString() + (is_pack(written) ? ")..." : ")");
    if (llvm::is_contained(names, name)) continue;
    names.push_back(name);
    for (const clang::ParmVarDecl* given : function->parameters()) {
      if (given->getName() == written->getName()) argument.given.emplace_back(given->getType());
    }
  }
  argument.written = opencl::joined(names);
  const clang::SourceLocation body = function->getBody()->getBeginLoc();
  if (isa<clang::CompoundStmt>(function->getBody()) &&
      context_.ast.getSourceManager().isBeforeInTranslationUnit(body, site)) {
    const auto [alias, is_new] =
        aliases_.try_emplace(body, "clk_parameters_" + std::to_string(aliases_.size()));
    if (is_new)
      rewriter_.insert_after(
          body, " using " + alias->second + " = ::clk::detail::types<" + argument.written + ">;");
    argument.alias = alias->second;
  }
  out.push_back(std::move(argument));
}

std::vector<SiteArgument> Sites::arguments_of(const clang::CXXRecordDecl* record) {
  std::vector<SiteArgument> arguments;
  if (const auto* variable = dyn_cast_or_null<clang::VarTemplateSpecializationDecl>(
          record->isLambda() ? record->getLambdaContextDecl() : nullptr)) {
    if (const clang::VarDecl* pattern = variable->getTemplateInstantiationPattern();
        pattern != nullptr && !variable->isExplicitSpecialization()) {
      add_parameters(pattern->getDescribedTemplateParams(),
                     variable->getTemplateInstantiationArgs().asArray(), arguments);
    }
  }
  Lists renamed;
  for (const clang::DeclContext* scope = record; !scope->isFileContext();) {
    const auto* function = dyn_cast<clang::FunctionDecl>(scope);
    const auto* outer = dyn_cast<clang::CXXRecordDecl>(scope);
    if (function != nullptr) {
      if (!function->isTemplateInstantiation()) {
        const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
        if (method != nullptr &&
            function->getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization)
          break;
      } else {
        if (function->getTemplateSpecializationArgs() != nullptr)
          add_function_arguments(function, record->getLocation(), arguments);
        add_outer_lists(function->getTemplateInstantiationPattern(), renamed);
      }
    } else if (const clang::CXXRecordDecl* pattern =
                   outer != nullptr ? outer->getTemplateInstantiationPattern() : nullptr) {
      const bool is_renamed = !renamed.empty();
      if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(outer)) {
        add_parameters(is_renamed ? renamed.front() : pattern->getDescribedTemplateParams(),
                       instance->getTemplateInstantiationArgs().asArray(), arguments);
        if (is_renamed) renamed.pop_front();
      }
      if (!is_renamed) add_outer_lists(pattern, renamed);
    }
    const bool is_friend =
        function != nullptr && function->getFriendObjectKind() != clang::Decl::FOK_None;
    scope = is_friend ? scope->getLexicalParent() : scope->getParent();
  }
  return arguments;
}

std::uint64_t Sites::identify(const clang::CXXRecordDecl* record) {
  const auto [entry, is_new] =
      sites_.try_emplace(record->isLambda() ? record->getLocation() : closing_brace(record));
  Site& site = entry->second;
  if (!is_new) return site.id;
  // A header's lambda gets the same number in every file, so that its type does not vary.
  const clang::SourceManager& sources = context_.ast.getSourceManager();
  const clang::SourceLocation written = sources.getExpansionLoc(entry->first);
  site.id = static_cast<std::uint32_t>(
      llvm::xxh3_64bits(llvm::sys::path::filename(sources.getFilename(written))) +
      sources.getFileOffset(written));
  while (!ids_.insert(site.id).second) ++site.id;
  site.record = record;
  site.spelling = "::clk::detail::site<0x" + llvm::utohexstr(site.id, true);
  for (const SiteArgument& argument : arguments_of(record)) {
    site.spelling += ", " + (argument.alias.empty()
                                 ? "::clk::detail::" + argument.kind + "<" + argument.written + ">"
                                 : argument.alias);
  }
  site.spelling += ">";
  if (!record->isLambda()) {
    add_member(record, "public: auto clk_site() -> ::clk::detail::marker<decltype(this), " +
                           site.spelling + "> { return {}; }");
  }
  return site.id;
}

void Sites::add_member(const clang::CXXRecordDecl* record, const std::string& text) {
  if (members_.emplace(closing_brace(record), text).second)
    rewriter_.insert_before(closing_brace(record), " " + text + " ");
}

void Sites::add_statement(const clang::DeclStmt* after, const std::string& text) {
  if (members_.emplace(after->getEndLoc(), text).second)
    rewriter_.insert_after(after->getEndLoc(), " " + text + " ");
}

void Sites::befriend(const clang::CXXRecordDecl* record) {
  add_member(record, "friend struct ::clk::detail::stubs;");
}

/// An instance no longer knows that its variable came from a pack, but the source does.
bool Sites::is_pack(const clang::ValueDecl* variable) const {
  const clang::SourceManager& sources = context_.ast.getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(variable->getLocation());
  return sources.getBufferData(file).take_front(offset).rtrim().ends_with("...");
}

std::string Sites::explicit_capture(const clang::LambdaCapture& capture) const {
  if (capture.capturesThis()) return capture.getCaptureKind() == clang::LCK_This ? "this" : "*this";
  const clang::ValueDecl* variable = capture.getCapturedVar();
  const std::string start = capture.getCaptureKind() == clang::LCK_ByRef ? "&" : "";
  const std::string dots = is_pack(variable) ? "..." : "";
  const clang::VarDecl* own = own_variable(capture);
  if (own == nullptr) return start + variable->getNameAsString() + dots;
  return start + dots + own->getNameAsString() + " = " + rewriter_.text_of(initializer_of(own));
}

clang::SourceRange Sites::initializer_of(const clang::VarDecl* variable) {
  const clang::Expr* value = variable->getInit()->IgnoreImplicit();
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(value);
  const auto* list = dyn_cast<clang::InitListExpr>(value);
  if (variable->getInitStyle() != clang::VarDecl::CInit) {
    if (construction != nullptr && !isa<clang::CXXTemporaryObjectExpr>(value) &&
        construction->getNumArgs() > 0)
      value = construction->getArg(0);
    if (list != nullptr && list->getNumInits() == 1) value = list->getInit(0);
  }
  return value->getSourceRange();
}

Sites::MovedCapture Sites::moved(const clang::LambdaCapture& capture, bool is_pack) {
  const clang::ValueDecl* variable = capture.getCapturedVar();
  const std::string name = variable->getNameAsString();
  const bool by_reference = capture.getCaptureKind() == clang::LCK_ByRef;
  if (!by_reference && variable->getType().getNonReferenceType()->isArrayType()) {
    context_.refuse(capture.getLocation(), "capture-name",
                    "g++ gives no way to read the captured array '" + name + "'",
                    "rename it, or capture it by reference");
  }
  const clang::VarDecl* own = own_variable(capture);
  const std::string value = own != nullptr ? rewriter_.text_of(initializer_of(own)) : name;
  const std::string dots = is_pack ? "..." : "";
  return {name, (by_reference ? "&" : "") + dots + name + " = " + value,
          std::string("::clk::detail::types<decltype(::clk::detail::") +
              (by_reference ? "by_reference(" : "by_copy(") + value + "))" + dots + ">"};
}

std::string Sites::capture_of(const std::string& object, const clang::FieldDecl* field) {
  const auto* closure = cast<clang::CXXRecordDecl>(field->getParent());
  const clang::LambdaCapture& capture = closure->captures_begin()[field->getFieldIndex()];
  if (capture.capturesThis())
    return capture.getCaptureKind() == clang::LCK_This ? "(*" + object + ".__this)"
                                                       : object + ".__this";
  const clang::ValueDecl* variable = capture.getCapturedVar();
  const std::string member = "__" + variable->getNameAsString();
  const bool in_pack = is_pack(variable);
  if (!in_pack && !is_gcc_keyword(context_.ast, member)) {
    if (context_.ast.Idents.get(member).hadMacroDefinition()) hidden_names_.insert(member);
    return object + "." + member;
  }

  identify(closure);
  std::vector<MovedCapture>& front = sites_.at(closure->getLocation()).moved;
  const std::size_t group =
      std::ranges::find(front, variable->getNameAsString(), &MovedCapture::name) - front.begin();
  if (group == front.size()) front.push_back(moved(capture, in_pack));
  return "front_capture<" + std::to_string(group) + ", " +
         std::to_string(in_pack ? position_in_pack(variable) : 0) + ">(" + object + ")";
}

void Sites::tag(const Site& site) {
  const clang::CXXRecordDecl* closure = site.record;
  const clang::CXXMethodDecl* body = closure->getLambdaCallOperator();
  const clang::SourceLocation start = closure->getLocation();
  std::vector<std::string> types;
  std::vector<std::string> captures;
  if (closure->getLambdaCaptureDefault() != clang::LCD_None)
    captures.emplace_back(closure->getLambdaCaptureDefault() == clang::LCD_ByRef ? "&" : "=");
  for (const MovedCapture& capture : site.moved) {
    types.push_back(capture.type);
    captures.push_back(capture.capture);
  }
  rewriter_.insert_before(
      start, "::clk::detail::tag<" + site.spelling +
                 (types.empty() ? "" : ", ::clk::detail::types<" + opencl::joined(types) + ">") +
                 ">(");
  const clang::FunctionDecl* pattern = body->getTemplateInstantiationPattern();
  rewriter_.insert_after(
      (body->hasBody() || pattern == nullptr ? body : pattern)->getBody()->getEndLoc(), ")");
  if (site.moved.empty()) return;

  for (const clang::LambdaCapture& capture : closure->captures()) {
    const bool is_moved =
        capture.capturesVariable() &&
        std::ranges::count(site.moved, capture.getCapturedVar()->getNameAsString(),
                           &MovedCapture::name) > 0;
    if (capture.isExplicit() && !is_moved &&
        !llvm::is_contained(captures, explicit_capture(capture))) {
      captures.push_back(explicit_capture(capture));
    }
  }
  rewriter_.insert_before(start,
                          "\n#ifndef __clang__\n[" + opencl::joined(captures) + "]\n#else\n");
  rewriter_.insert_after(rewriter_.closing_bracket(start), "\n#endif\n");
}

void Sites::finish() {
  for (const auto& [where, site] : sites_) {
    if (site.record->isLambda()) tag(site);
  }
}

}  // namespace clkc::stubs
