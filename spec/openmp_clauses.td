// The clauses of OpenMP 6.0 for C. Any of them may also start with a directive's name as a modifier.

class OmpClause<string text, int version, Shape argument, Value kind = AnythingValue>
    : Clause<OpenMp, text, version, argument, kind>;
class OmpValue<string text, int version, Value kind> : OmpClause<text, version, Expression, kind>;
class OmpOptional<string text, int version, Value kind> : OmpValue<text, version, kind> {
  let optionalArgument = true;
}
// A clause that is on by its presence, unless a constant turns it off.
class OmpFlag<string text, int version> : OmpOptional<text, version, ConstantConditionValue>;
class OmpChoice<string text, int version, list<string> choices> : OmpClause<text, version, Keyword> {
  let keywords = Words<choices>.all;
}

defvar Iterator = Call<"iterator", 50>;
defvar Strict = Word<"strict", "", 51>;
defvar Categories = Words<["scalar", "aggregate", "pointer", "all"], "category">.all;

// Data sharing.
def OmpDefault : OmpClause<"default", 10, Keyword> {
  let keywords = Words<["shared", "none"]>.all # Words<["private", "firstprivate"], "", 51>.all;
  let after = Categories;
}
def OmpShared : OmpClause<"shared", 10, Variables>;
def OmpPrivate : OmpClause<"private", 10, Variables> { let placement = Innermost; }
def OmpFirstprivate : OmpClause<"firstprivate", 10, Variables> {
  let before = [Word<"saved", "", 60>];
  let placement = LikeFirstprivate;
}
def OmpLastprivate : OmpClause<"lastprivate", 10, Variables> { let before = [Word<"conditional", "", 50>]; }
def OmpLinear : OmpClause<"linear", 40, Variables> {
  let after = Words<["val", "ref", "uval"], "kind", 52>.all # [Call<"step", 52>];
  let operandAfter = ExpressionOperand;
  let placement = Innermost;
}
def OmpCopyin : OmpClause<"copyin", 10, Variables> { let placement = Outermost; }
def OmpCopyprivate : OmpClause<"copyprivate", 20, Variables> { let placement = Innermost; }
def OmpIsDevicePtr : OmpClause<"is_device_ptr", 45, Variables>;
def OmpHasDeviceAddr : OmpClause<"has_device_addr", 51, Items>;
def OmpUseDevicePtr : OmpClause<"use_device_ptr", 45, Variables>;
def OmpUseDeviceAddr : OmpClause<"use_device_addr", 50, Items>;

// Reductions and inductions.
let operandBefore = OperatorOperand in {
  def OmpReduction : OmpClause<"reduction", 10, Items> {
    let before = Words<["default", "inscan", "task"], "kind", 50>.all # [Call<"original", 60>];
    let placement = LikeReduction;
  }
  def OmpTaskReduction : OmpClause<"task_reduction", 50, Items>;
  def OmpInReduction : OmpClause<"in_reduction", 50, Items> { let placement = Outermost; }
  def OmpInduction : OmpClause<"induction", 60, Items> {
    let before = Words<["relaxed", "strict"], "kind">.all # [Call<"step">];
  }
}
def OmpCombiner : OmpClause<"combiner", 60, Special>;
def OmpInitializer : OmpClause<"initializer", 40, Special>;
def OmpInductor : OmpClause<"inductor", 60, Special>;
def OmpCollector : OmpClause<"collector", 60, Special>;
def OmpInclusive : OmpClause<"inclusive", 50, Items>;
def OmpExclusive : OmpClause<"exclusive", 50, Items>;
def OmpInitComplete : OmpFlag<"init_complete", 60>;

// Mapping.
def OmpMap : OmpClause<"map", 40, Items> {
  let before = Words<["to", "from", "tofrom", "alloc", "release"], "type">.all
             # [Word<"storage", "type", 60>, Word<"delete">, Word<"always", "", 45>, Word<"close", "", 50>,
                Word<"present", "", 51>, Word<"self", "", 60>, Call<"mapper", 50>, Iterator]
             # Words<["ref_ptr", "ref_ptee", "ref_ptr_ptee"], "reference", 60>.all;
}
let before = [Word<"present", "", 51>, Call<"mapper", 50>, Iterator] in {
  def OmpTo : OmpClause<"to", 40, Items>;
  def OmpFrom : OmpClause<"from", 40, Items>;
}
def OmpDefaultmap : OmpChoice<"defaultmap", 45, ["alloc", "to", "from", "tofrom", "firstprivate", "none",
                                                 "default", "present", "storage", "private", "self"]> {
  let after = Categories;
}
def OmpEnter : OmpClause<"enter", 40, Items> {
  let aliases = ["to"];
  let before = [Word<"automap", "", 60>];
}
def OmpLink : OmpClause<"link", 45, Variables>;
def OmpLocal : OmpClause<"local", 60, Variables>;
def OmpIndirect : OmpFlag<"indirect", 51>;
def OmpDevice : OmpValue<"device", 40, IntegerValue> {
  let before = Words<["ancestor", "device_num"], "kind", 50>.all;
}
def OmpDeviceType : OmpChoice<"device_type", 50, ["host", "nohost", "any"]>;

// Memory.
def OmpAlign : OmpValue<"align", 51, PositiveConstantValue>;
def OmpAllocator : OmpValue<"allocator", 50, IntegerValue>;
def OmpAllocateItems : OmpClause<"allocate", 50, Variables> {
  let before = [Call<"allocator", 51>, Call<"align", 51>];
  let operandBefore = ExpressionOperand;
}
def OmpUsesAllocators : OmpClause<"uses_allocators", 50, Special>;

// Threads and teams.
def OmpIf : OmpValue<"if", 10, ConditionValue>;
def OmpNumThreads : OmpClause<"num_threads", 20, Expressions, PositiveValue> {
  let before = [Word<"strict", "", 60>];
}
def OmpProcBind : OmpChoice<"proc_bind", 40, ["primary", "master", "close", "spread"]>;
def OmpSafesync : OmpOptional<"safesync", 60, PositiveValue>;
def OmpNumTeams : OmpValue<"num_teams", 40, PositiveValue> { let operandBefore = ExpressionOperand; }
def OmpThreadLimit : OmpValue<"thread_limit", 40, PositiveValue>;
def OmpFilter : OmpValue<"filter", 51, IntegerValue>;
def OmpNowait : OmpOptional<"nowait", 10, ConditionValue> { let placement = Outermost; }

// Loops.
def OmpCollapse : OmpValue<"collapse", 30, PositiveConstantValue>;
def OmpOrderedLoops : OmpOptional<"ordered", 10, PositiveConstantValue>;
def OmpOrder : OmpChoice<"order", 50, ["concurrent"]> {
  let before = Words<["reproducible", "unconstrained"], "kind", 51>.all;
}
def OmpSchedule : OmpClause<"schedule", 10, KeywordAndExpression, PositiveValue> {
  let keywords = Words<["static", "dynamic", "guided", "runtime"]>.all # [Word<"auto", "", 30>];
  let before = Words<["monotonic", "nonmonotonic"], "ordering", 45>.all # [Word<"simd", "", 45>];
}
def OmpDistSchedule : OmpClause<"dist_schedule", 40, KeywordAndExpression, PositiveValue> {
  let keywords = [Word<"static">];
}
def OmpBind : OmpChoice<"bind", 50, ["teams", "parallel", "thread"]>;
def OmpSafelen : OmpValue<"safelen", 40, PositiveConstantValue>;
def OmpSimdlen : OmpValue<"simdlen", 40, PositiveConstantValue>;
def OmpAligned : OmpClause<"aligned", 40, Variables> { let operandAfter = ExpressionOperand; }
def OmpNontemporal : OmpClause<"nontemporal", 50, Variables>;
def OmpUniform : OmpClause<"uniform", 40, Variables>;
def OmpInbranch : OmpFlag<"inbranch", 40>;
def OmpNotinbranch : OmpFlag<"notinbranch", 40>;

// Loop transformations.
def OmpApply : OmpClause<"apply", 60, Special>;
def OmpSizes : OmpClause<"sizes", 51, Expressions, PositiveValue>;
def OmpCounts : OmpClause<"counts", 60, Special>;
def OmpPermutation : OmpClause<"permutation", 60, Expressions, PositiveConstantValue>;
def OmpLooprange : OmpClause<"looprange", 60, Expressions, PositiveConstantValue>;
def OmpFull : OmpFlag<"full", 51>;
def OmpPartial : OmpOptional<"partial", 51, PositiveConstantValue>;

// Tasks.
def OmpFinal : OmpValue<"final", 31, ConditionValue>;
def OmpUntied : OmpFlag<"untied", 30>;
def OmpMergeable : OmpFlag<"mergeable", 31>;
def OmpPriority : OmpValue<"priority", 45, NonNegativeValue>;
def OmpAffinity : OmpClause<"affinity", 50, Items> { let before = [Iterator]; }
def OmpDetach : OmpClause<"detach", 50, Variables> { let placement = Innermost; }
def OmpDepend : OmpClause<"depend", 40, Items> {
  let before = Words<["in", "out", "inout", "sink"], "type">.all
             # Words<["mutexinoutset", "depobj"], "type", 50>.all # [Word<"inoutset", "type", 51>, Iterator];
  let placement = Outermost;
}
def OmpGrainsize : OmpValue<"grainsize", 45, PositiveValue> { let before = [Strict]; }
def OmpNumTasks : OmpValue<"num_tasks", 45, PositiveValue> { let before = [Strict]; }
def OmpNogroup : OmpOptional<"nogroup", 45, ConditionValue> { let placement = Outermost; }
def OmpReplayable : OmpFlag<"replayable", 60>;
def OmpThreadset : OmpChoice<"threadset", 60, ["omp_pool", "omp_team"]>;
def OmpTransparent : OmpOptional<"transparent", 60, IntegerValue>;
def OmpGraphId : OmpValue<"graph_id", 60, IntegerValue>;
def OmpGraphReset : OmpOptional<"graph_reset", 60, ConditionValue>;
def OmpDependenceUpdate : OmpClause<"update", 50, Special>;

// Synchronisation.
def OmpHint : OmpValue<"hint", 45, NonNegativeConstantValue>;
def OmpThreadsLevel : OmpFlag<"threads", 45>;
def OmpSimdLevel : OmpFlag<"simd", 45>;
def OmpDoacross : OmpClause<"doacross", 45, Special> { let aliases = ["depend"]; }
def OmpRead : OmpFlag<"read", 31>;
def OmpWrite : OmpFlag<"write", 31>;
def OmpUpdate : OmpFlag<"update", 31>;
def OmpCapture : OmpFlag<"capture", 31>;
def OmpCompare : OmpFlag<"compare", 51>;
def OmpWeak : OmpFlag<"weak", 51>;
def OmpFail : OmpChoice<"fail", 51, ["seq_cst", "acquire", "relaxed"]>;
def OmpSeqCst : OmpFlag<"seq_cst", 40>;
def OmpAcqRel : OmpFlag<"acq_rel", 50>;
def OmpAcquire : OmpFlag<"acquire", 50>;
def OmpRelease : OmpFlag<"release", 50>;
def OmpRelaxed : OmpFlag<"relaxed", 50>;
def OmpMemscope : OmpChoice<"memscope", 60, ["all", "cgroup", "device"]>;

// The construct that `cancel` and `cancellation point` name.
def OmpCancelParallel : OmpClause<"parallel", 40, Nothing>;
def OmpCancelFor : OmpClause<"for", 40, Nothing>;
def OmpCancelSections : OmpClause<"sections", 40, Nothing>;
def OmpCancelTaskgroup : OmpClause<"taskgroup", 40, Nothing>;

// Interoperability and variants.
def OmpInit : OmpClause<"init", 51, Special>;
def OmpUse : OmpClause<"use", 51, Variables>;
def OmpDestroy : OmpClause<"destroy", 50, Items> { let optionalArgument = true; }
def OmpInteropObjects : OmpClause<"interop", 60, Variables>;
def OmpMatch : OmpClause<"match", 50, Special>;
def OmpWhen : OmpClause<"when", 50, Special>;
def OmpOtherwise : OmpClause<"otherwise", 50, Special> {
  let aliases = ["default"];
  let optionalArgument = true;
}
def OmpAdjustArgs : OmpClause<"adjust_args", 51, Special>;
def OmpAppendArgs : OmpClause<"append_args", 51, Special>;
def OmpNovariants : OmpValue<"novariants", 51, ConditionValue>;
def OmpNocontext : OmpValue<"nocontext", 51, ConditionValue>;

// Requirements, assumptions and messages.
def OmpAtomicDefaultMemOrder
    : OmpChoice<"atomic_default_mem_order", 50, ["seq_cst", "acq_rel", "acquire", "release", "relaxed"]>;
def OmpDynamicAllocators : OmpFlag<"dynamic_allocators", 50>;
def OmpReverseOffload : OmpFlag<"reverse_offload", 50>;
def OmpUnifiedAddress : OmpFlag<"unified_address", 50>;
def OmpUnifiedSharedMemory : OmpFlag<"unified_shared_memory", 50>;
def OmpSelfMaps : OmpFlag<"self_maps", 60>;
def OmpDeviceSafesync : OmpFlag<"device_safesync", 60>;
def OmpAbsent : OmpClause<"absent", 51, Special>;
def OmpContains : OmpClause<"contains", 51, Special>;
def OmpHolds : OmpValue<"holds", 51, ConditionValue>;
def OmpNoOpenmp : OmpFlag<"no_openmp", 51>;
def OmpNoOpenmpConstructs : OmpFlag<"no_openmp_constructs", 60>;
def OmpNoOpenmpRoutines : OmpFlag<"no_openmp_routines", 51>;
def OmpNoParallelism : OmpFlag<"no_parallelism", 51>;
def OmpAt : OmpChoice<"at", 51, ["compilation", "execution"]>;
def OmpSeverity : OmpChoice<"severity", 51, ["fatal", "warning"]>;
def OmpMessage : OmpValue<"message", 51, AnythingValue>;
