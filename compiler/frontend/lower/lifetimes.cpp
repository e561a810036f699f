// Scopes, temporaries, and the destructor calls on each way out of them.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {

FunctionLowering::Value FunctionLowering::full_expression(const std::function<Value()>& lower) {
  const llvm::SaveAndRestore start(expression_block_, block_);
  const std::size_t depth = temporaries_.size();
  Value result = lower();
  if (result != nullptr && temporaries_.size() > depth) result = save(result);
  unwind(temporaries_, depth);
  temporaries_.resize(depth);
  return result;
}

void FunctionLowering::scoped(const clang::Stmt* scope, const std::function<void()>& lower) {
  const llvm::SaveAndRestore current(scope_, scope);
  const std::size_t depth = cleanups_.size();
  lower();
  if (!ir::leaves(*block_)) unwind(cleanups_, depth);
  cleanups_.resize(depth);
}

/// A block within the current full-expression, which runs only sometimes.
ir::Block FunctionLowering::branch(const std::function<void()>& lower) {
  ir::Block block;
  const llvm::SaveAndRestore current(block_, &block);
  lower();
  return block;
}

void FunctionLowering::destroy(Value object, clang::QualType type) {
  if (type.isDestructedType() == clang::QualType::DK_none) return;
  const clang::ConstantArrayType* array = context_.ast.getAsConstantArrayType(type);
  if (array == nullptr) {
    invoke(type->getAsCXXRecordDecl()->getDestructor(), {build_.address(object)}, here_);
    return;
  }
  repeat(0, array->getZExtSize(), [&](Value step) {
    Value last = build_.literal(step->type, array->getZExtSize() - 1);
    destroy(build_.index(object, build_.binary(ir::Op::subtract, last, step)),
            array->getElementType());
  });
}

void FunctionLowering::destroy_later(std::vector<Cleanup>& stack, Value object,
                                     clang::QualType type) {
  if (type.isDestructedType() == clang::QualType::DK_none) return;
  Cleanup cleanup{object, type, scope_};
  if (block_ != expression_block_) {
    cleanup.is_alive = context_.module.temporary(build_.types.boolean(), "is_alive");
    expression_block_->push_back(
        ir::declare(cleanup.is_alive, build_.boolean(false), context_.locate(here_)));
    store(build_.variable(cleanup.is_alive), build_.boolean(true));
  }
  stack.push_back(cleanup);
}

void FunctionLowering::unwind(const std::vector<Cleanup>& stack, std::size_t depth) {
  for (std::size_t i = stack.size(); i > depth; --i) {
    const Cleanup cleanup = stack[i - 1];
    if (cleanup.is_alive == nullptr) {
      destroy(cleanup.object, cleanup.type);
    } else {
      ir::Block body = nested([&] { destroy(cleanup.object, cleanup.type); });
      emit(ir::if_then(build_.variable(cleanup.is_alive), std::move(body), {}, {}));
    }
  }
}

FunctionLowering::Value FunctionLowering::materialize(Node initializer, bool outlives_expression) {
  Value temporary = new_temporary(type_of(initializer));
  initialize(temporary, initializer);
  destroy_later(outlives_expression ? cleanups_ : temporaries_, temporary, initializer->getType());
  return temporary;
}

}  // namespace clkc::frontend
