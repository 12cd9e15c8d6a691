// What LLVM's C interface lacks. Each function only forwards; `missing.rs` documents them.

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Metadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/X86TargetParser.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

using Visit = void (*)(void *list, const char *name, size_t length);

extern "C" {

void pragmacc_cpus(bool tune, Visit visit, void *list) {
  SmallVector<StringRef> names;
  tune ? X86::fillValidTuneCPUList(names, true) : X86::fillValidCPUArchList(names, true);
  for (StringRef name : names)
    visit(list, name.data(), name.size());
}

void pragmacc_cpu_features(const char *cpu, Visit visit, void *list) {
  SmallVector<StringRef> names;
  X86::getFeaturesForCPU(cpu, names);
  for (StringRef name : names)
    visit(list, name.data(), name.size());
}

void pragmacc_implied_features(const char *feature, bool enabled, Visit visit, void *list) {
  StringMap<bool> features;
  X86::updateImpliedFeatures(feature, enabled, features);
  for (StringRef name : features.keys())
    visit(list, name.data(), name.size());
}

// A program that is linked without `late_constructors.ld` has neither.
using Constructor = void (*)();
extern const Constructor __start_pragmacc_late_constructors[] __attribute__((weak));
extern const Constructor __stop_pragmacc_late_constructors[] __attribute__((weak));

void pragmacc_run_late_constructors() {
  for (auto *next = __start_pragmacc_late_constructors; next != __stop_pragmacc_late_constructors; next++)
    (*next)();
}

void pragmacc_set_sections(TargetMachine *machine, bool per_function, bool per_variable) {
  machine->Options.UseInitArray = true;
  machine->Options.EmitCallSiteInfo = machine->getOptLevel() != CodeGenOptLevel::None;
  machine->Options.FunctionSections = per_function;
  machine->Options.DataSections = per_variable;
}

void pragmacc_set_dso_local(LLVMValueRef global) { unwrap<GlobalValue>(global)->setDSOLocal(true); }

size_t pragmacc_instruction_count(LLVMValueRef function) { return unwrap<Function>(function)->getInstructionCount(); }

void pragmacc_delete_body(LLVMValueRef function) { unwrap<Function>(function)->deleteBody(); }

void pragmacc_keep(LLVMModuleRef module, LLVMValueRef *globals, size_t count) {
  appendToCompilerUsed(*unwrap(module), ArrayRef(unwrap<GlobalValue>(globals, count), count));
}

uint64_t pragmacc_memory_effects(bool reads) {
  return (reads ? MemoryEffects::readOnly() : MemoryEffects::none()).toIntValue();
}

LLVMMetadataRef pragmacc_distinct_node(LLVMContextRef context, LLVMMetadataRef *operands, size_t count) {
  MDNode *node = MDNode::getDistinct(*unwrap(context), ArrayRef(unwrap(operands), count));
  if (count > 0)
    node->replaceOperandWith(0, node);
  return wrap(node);
}

LLVMMetadataRef pragmacc_compile_unit(LLVMDIBuilderRef builder, LLVMMetadataRef file, const char *producer,
                                      bool optimized, DICompileUnit::DebugEmissionKind kind) {
  return wrap(unwrap(builder)->createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C11), unwrap<DIFile>(file),
                                                 producer, optimized, "", 0, "", kind, 0, false, false,
                                                 DICompileUnit::DebugNameTableKind::None));
}

LLVMMetadataRef pragmacc_pointer_type(LLVMDIBuilderRef builder, LLVMMetadataRef to) {
  return wrap(unwrap(builder)->createPointerType(cast_or_null<DIType>(unwrap(to)), 64));
}

LLVMMetadataRef pragmacc_variable_range(LLVMDIBuilderRef builder, LLVMMetadataRef count) {
  return wrap(unwrap(builder)->getOrCreateSubrange(0, unwrap(count)));
}

LLVMMetadataRef pragmacc_make_distinct(LLVMMetadataRef temporary) {
  return wrap(MDNode::replaceWithDistinct(TempMDNode(unwrap<MDNode>(temporary))));
}

void pragmacc_set_members(LLVMMetadataRef record, LLVMMetadataRef members) {
  unwrap<DICompositeType>(record)->replaceElements(unwrap<MDTuple>(members));
}

bool pragmacc_asm_diagnostic(LLVMDiagnosticInfoRef diagnostic, uint64_t *cookie) {
  if (auto *info = dyn_cast<DiagnosticInfoInlineAsm>(unwrap(diagnostic)))
    return *cookie = info->getLocCookie(), true;
  if (auto *info = dyn_cast<DiagnosticInfoSrcMgr>(unwrap(diagnostic)))
    return *cookie = info->getLocCookie(), true;
  return false;
}
}
