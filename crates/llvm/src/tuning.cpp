// Two changes to optimised code, where LLVM's code generator would lengthen a loop's critical path.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

// A scalar sum waits for each of its additions, and a fused one takes up to twice as long. Gives whether `value` is
// `sum` plus other terms. `budget` bounds the search.
static bool unfuse(Value *value, PHINode *sum, int &budget) {
  auto *step = dyn_cast<Instruction>(value);
  if (value == sum || !step || --budget < 0)
    return value == sum;
  auto *call = dyn_cast<IntrinsicInst>(step);
  if (call && call->getIntrinsicID() == Intrinsic::fmuladd && unfuse(call->getArgOperand(2), sum, budget)) {
    IRBuilder<> builder(call);
    Value *product = builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1));
    call->replaceAllUsesWith(builder.CreateFAdd(call->getArgOperand(2), product));
    call->eraseFromParent();
    return true;
  }
  auto leads_to_sum = [&](unsigned operand) { return unfuse(step->getOperand(operand), sum, budget); };
  bool adds = step->getOpcode() == Instruction::FAdd || step->getOpcode() == Instruction::FSub;
  if (!adds || !(leads_to_sum(0) || leads_to_sum(1)))
    return false;
  step->setHasAllowContract(false);
  return true;
}

// LLVM turns conditional moves in loops into branches. That suits a search, but not a minimum or maximum.
static void keep_branchless(MinMaxIntrinsic *call) {
  IRBuilder<> builder(call);
  Value *left = call->getLHS(), *right = call->getRHS();
  auto *choice = builder.Insert(SelectInst::Create(builder.CreateICmp(call->getPredicate(), left, right), left, right));
  choice->setMetadata(LLVMContext::MD_unpredictable, MDBuilder(call->getContext()).createUnpredictable());
  call->replaceAllUsesWith(choice);
  call->eraseFromParent();
}

extern "C" void pragmacc_tune(LLVMModuleRef module) {
  std::vector<PHINode *> sums;
  for (Function &function : *unwrap(module))
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      if (isa<PHINode>(instruction) && instruction.getType()->isFloatingPointTy())
        sums.push_back(cast<PHINode>(&instruction));
      auto *call = dyn_cast<MinMaxIntrinsic>(&instruction);
      if (call && call->getType()->isIntegerTy() && !isa<Constant>(call->getRHS()))
        keep_branchless(call);
    }
  for (PHINode *sum : sums)
    for (unsigned edge = 0; edge < sum->getNumIncomingValues(); edge++) {
      int budget = 64;
      unfuse(sum->getIncomingValue(edge), sum, budget);
    }
}
