// LLVM's standard pipeline in its two halves, which its C interface does not offer. `passes.rs` documents these.

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

struct Passes {
  Module &module;
  bool is_part = false;
  PassInstrumentationCallbacks callbacks;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager cycles;
  ModuleAnalysisManager modules;
  PassBuilder builder;

  Passes(Module &module, TargetMachine *machine, PipelineTuningOptions tuning)
      : module(module), builder(machine, tuning) {
    modules.registerPass([&] { return PassInstrumentationAnalysis(&callbacks); });
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(cycles);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, cycles, modules);
    callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, Any) {
      return !is_part || (pass != "RecomputeGlobalsAAPass" && pass != "EliminateAvailableExternallyPass");
    });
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

void pragmacc_become_part(Passes *passes) {
  passes->modules.getResult<GlobalsAA>(passes->module);
  passes->is_part = true;
  passes->forget();
}
}
