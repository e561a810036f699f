#include "ir/dump.hpp"

#include <map>
#include <sstream>

namespace clkc::ir {
namespace {

std::string applied(const std::string& name, const Expr* node) {
  std::string text = name + "(";
  for (std::size_t i = 0; i < node->operands.size(); ++i) {
    text += (i > 0 ? ", " : "") + dump(node->operand(i));
  }
  return text + ")";
}

std::string dump_literal(const Expr* literal) {
  std::ostringstream text;
  if (literal->type->is_floating()) {
    text << literal->floating_value();
  } else if (literal->type->is_signed) {
    text << literal->signed_value();
  } else {
    text << literal->bits;
  }
  return text.str() + ":" + dump(literal->type);
}

void dump_block(const Block& block, const std::string& indent, std::string& out) {
  using Kind = Stmt::Kind;
  static const std::map<Kind, const char*> keywords = {
      {Kind::declare, "let"},    {Kind::assign, "set"},
      {Kind::evaluate, "do"},    {Kind::if_, "if"},
      {Kind::loop, "loop"},      {Kind::loop_condition, "while"},
      {Kind::switch_, "switch"}, {Kind::case_, "case"},
      {Kind::break_, "break"},   {Kind::continue_, "continue"},
      {Kind::return_, "return"}, {Kind::label, "label"},
      {Kind::goto_, "goto"},     {Kind::fail, "fail"}};
  for (const Stmt& statement : block) {
    out += indent + keywords.at(statement.kind);
    if (statement.variable != nullptr) {
      out += " " + statement.variable->name + ": " + dump(statement.variable->type);
    }
    if (statement.target != nullptr) out += " " + dump(statement.target);
    if (statement.value != nullptr) {
      const bool stores = statement.variable != nullptr || statement.target != nullptr;
      out += (stores ? " = " : " ") + dump(statement.value);
    }
    if (!statement.text.empty()) out += " " + std::string(statement.text);
    out += '\n';
    dump_block(statement.head, indent + "  ", out);
    dump_block(statement.body, indent + "  ", out);
    if (!statement.other.empty()) out += indent + (statement.is(Kind::if_) ? "else\n" : "step\n");
    dump_block(statement.other, indent + "  ", out);
  }
}

}  // namespace

std::string dump(const Type* type) {
  switch (type->kind) {
    case Type::Kind::void_:
      return "void";
    case Type::Kind::boolean:
      return "bool";
    case Type::Kind::integer:
      return (type->is_signed ? "i" : "u") + std::to_string(type->bits());
    case Type::Kind::floating:
      return "f" + std::to_string(type->bits());
    case Type::Kind::pointer:
      return (type->is_slot() ? "" : space_name(type->space) + std::string(" ")) +
             dump(type->element) + "*";
    case Type::Kind::array:
      return dump(type->element) + "[" + std::to_string(type->count) + "]";
    case Type::Kind::record:
      break;
  }
  return type->name;
}

std::string dump(const Expr* expression) {
  const auto operand = [&](std::size_t i) { return dump(expression->operand(i)); };
  switch (expression->op) {
    case Op::variable:
      return expression->variable->name;
    case Op::deref:
      return "(*" + operand(0) + ")";
    case Op::member:
      return operand(0) + "." + expression->field->name;
    case Op::index:
      return operand(0) + "[" + operand(1) + "]";
    case Op::literal:
      return dump_literal(expression);
    case Op::zero:
      return "zero:" + dump(expression->type);
    case Op::text:
      return '"' + std::string(expression->text) + '"';
    case Op::function_address:
      return "&" + expression->callee->name;
    case Op::host_pointer:
      return "host_pointer";
    case Op::select:
      return applied("select", expression);
    case Op::cast:
    case Op::aggregate:
      return applied(dump(expression->type), expression);
    case Op::bit_cast:
      return applied("bits_as_" + dump(expression->type), expression);
    case Op::bounded:
      return applied("bounded", expression);
    case Op::address:
      return "&" + operand(0);
    case Op::byte_offset:
      return applied("offset:" + dump(expression->type), expression);
    case Op::builtin:
      return applied("@" + expression->builtin->name, expression);
    case Op::call:
      return applied(expression->callee->name, expression);
    case Op::indirect_call:
      return applied("call", expression);
    default:
      const std::string spelling = operator_spelling(expression->op);
      if (expression->operands.size() == 1) return spelling + operand(0);
      return "(" + operand(0) + " " + spelling + " " + operand(1) + ")";
  }
}

std::string dump(const Function& function) {
  std::string out = "function " + function.name + "(";
  for (const Variable* parameter : function.parameters) {
    if (parameter != function.parameters.front()) out += ", ";
    out += parameter->name + ": " + dump(parameter->type);
  }
  out += ") -> " + dump(function.result) + "\n";
  dump_block(function.body, "  ", out);
  return out;
}

std::string dump(const Module& module) {
  std::string out;
  for (const Function* function : module.functions()) out += dump(*function) + "\n";
  for (const Kernel& kernel : module.kernels) {
    out += "kernel " + kernel.name + " rank " + std::to_string(kernel.rank) + "\n";
    for (const Argument& argument : kernel.arguments) {
      out += "  argument " + argument.variable->name + ": " + dump(argument.variable->type) +
             (argument.read ? " read" : "") + (argument.written ? " written" : "") + "\n";
    }
  }
  return out;
}

}  // namespace clkc::ir
