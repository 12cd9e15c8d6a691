// LLVM's standard pipeline in its two halves, which its C interface does not offer. `passes.rs` documents these.

#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

// Many passes take quadratic time beyond these sizes, which only generated code has.
constexpr size_t MOST_BLOCKS = 16000, LONGEST_BLOCK = 8000, PIECE = 1000;

static bool is_long(const BasicBlock &block) { return hasNItemsOrMore(block, LONGEST_BLOCK); }

static bool is_affordable(StringRef pass, const Any &unit) {
  if (auto *loop = any_cast<const Loop *>(&unit))
    return !(*loop)->getHeader()->getParent()->hasOptNone();
  auto *function = any_cast<const Function *>(&unit);
  if (function && (*function)->hasOptNone())
    return pass == "SROAPass" || pass == "EarlyCSEPass";
  return !function || pass != "SLPVectorizerPass" || none_of(**function, is_long);
}

static void exempt_if_huge(Function &function) {
  if (function.size() > MOST_BLOCKS && !function.hasFnAttribute(Attribute::AlwaysInline)) {
    function.removeFnAttr(Attribute::OptimizeForSize);
    function.removeFnAttr(Attribute::MinSize);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::OptimizeNone);
  }
}

// An empty `asm goto` between two pieces keeps them from being merged again.
static void cut_into_pieces(BasicBlock &block) {
  auto *type = FunctionType::get(Type::getVoidTy(block.getContext()), false);
  std::vector<Instruction *> starts;
  for (auto [index, instruction] : enumerate(make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())))
    if (index % PIECE == PIECE - 1 && !instruction.isTerminator())
      starts.push_back(&instruction);
  for (Instruction *start : reverse(starts)) {
    BasicBlock *rest = block.splitBasicBlock(start);
    block.getTerminator()->eraseFromParent();
    IRBuilder<>(&block).CreateCallBr(type, InlineAsm::get(type, "", "", true), rest, {});
  }
}

static bool points_to_variables(const GlobalVariable &table) {
  return table.hasInitializer() && any_of(table.getInitializer()->operands(), [](const Value *element) {
           auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(element));
           return variable && !variable->isConstant();
         });
}

struct Passes {
  Module &module;
  Module empty{"", module.getContext()};
  bool is_part = false;
  const GlobalVariable *newest = nullptr;
  PassInstrumentationCallbacks callbacks;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager cycles;
  ModuleAnalysisManager modules;
  PassBuilder builder;

  Passes(Module &module, TargetMachine *machine, PipelineTuningOptions tuning)
      : module(module), builder(machine, tuning, std::nullopt, &callbacks) {
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(cycles);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, cycles, modules);
    callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, Any unit) {
      bool needs_whole = pass == "RecomputeGlobalsAAPass" || pass == "EliminateAvailableExternallyPass";
      return !(is_part && needs_whole) && is_affordable(pass, unit);
    });
    callbacks.registerBeforeNonSkippedPassCallback([this](StringRef, Any) {
      newest = this->module.global_empty() ? nullptr : &*std::prev(this->module.global_end());
    });
    callbacks.registerAfterPassCallback([this](StringRef pass, Any, const PreservedAnalyses &) {
      if (pass == "SimplifyCFGPass")
        check_new_tables();
    });
  }

  // Merging the arms of a `switch` can put variables in a table whose addresses the source never took. LLVM would go
  // on believing that no loaded pointer reaches them, so its facts become those of an empty module.
  void check_new_tables() {
    for (const GlobalVariable &table : reverse(module.globals())) {
      if (&table == newest)
        return;
      auto *facts = modules.getCachedResult<GlobalsAA>(module);
      if (!facts || !points_to_variables(table))
        continue;
      auto library = [this](Function &it) -> auto & { return functions.getResult<TargetLibraryAnalysis>(it); };
      empty.setDataLayout(module.getDataLayout());
      CallGraph calls(empty);
      std::destroy_at(facts);
      new (facts) GlobalsAAResult(GlobalsAAResult::analyzeModule(empty, library, calls));
    }
  }

  // The caller may change the module next. Only the facts about globals outlive this.
  void forget() { modules.invalidate(module, PreservedAnalyses::none()); }

  void run(ModulePassManager passes) {
    passes.run(module, modules);
    forget();
  }
};

static OptimizationLevel level_of(unsigned level) {
  using L = OptimizationLevel;
  return std::array{L::O0, L::O1, L::O2, L::O3, L::Os, L::Oz}[level];
}

extern "C" {

Passes *pragmacc_new_passes(LLVMModuleRef module, TargetMachine *machine, bool loops, bool blocks, bool unroll) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = loops;
  tuning.SLPVectorization = blocks;
  tuning.LoopUnrolling = tuning.LoopInterleaving = unroll;
  return new Passes(*unwrap(module), machine, tuning);
}

void pragmacc_delete_passes(Passes *passes) { delete passes; }

void pragmacc_run_named(Passes *passes, const char *text) {
  ModulePassManager named;
  cantFail(passes->builder.parsePassPipeline(named, text));
  passes->run(std::move(named));
}

void pragmacc_simplify(Passes *passes, unsigned level) {
  passes->run(passes->builder.buildModuleSimplificationPipeline(level_of(level), ThinOrFullLTOPhase::None));
}

void pragmacc_finish(Passes *passes, unsigned level) {
  passes->run(passes->builder.buildModuleOptimizationPipeline(level_of(level), ThinOrFullLTOPhase::None));
}

void pragmacc_exempt_huge_functions(Passes *passes) { for_each(passes->module, exempt_if_huge); }

void pragmacc_cut_long_blocks(Passes *passes) {
  for (Function &function : passes->module)
    for (BasicBlock &block : make_early_inc_range(make_filter_range(function, is_long)))
      cut_into_pieces(block);
}

void pragmacc_become_part(Passes *passes) {
  passes->modules.getResult<GlobalsAA>(passes->module);
  passes->is_part = true;
  passes->forget();
}
}
