// The leaf directives of OpenMP 6.0 for C. A name of several words may also be joined by underscores.

class OmpLeaf<string text, int version, Association follows> : Leaf<OpenMp, text, version, follows>;

// Parallelism.
def OmpParallel : OmpLeaf<"parallel", 10, Block> {
  let allowed = [OmpAllocateItems, OmpCopyin, OmpDefault, OmpFirstprivate, OmpPrivate, OmpReduction, OmpShared];
  let once = [OmpIf, OmpMessage, OmpNumThreads, OmpProcBind, OmpSafesync, OmpSeverity];
  let later = [Later<OmpMessage, 60>, Later<OmpSeverity, 60>];
}
def OmpTeams : OmpLeaf<"teams", 40, Block> {
  let allowed = [OmpAllocateItems, OmpDefault, OmpFirstprivate, OmpPrivate, OmpReduction, OmpShared];
  let once = [OmpIf, OmpNumTeams, OmpThreadLimit];
  let later = [Later<OmpIf, 52>];
}
def OmpSimd : OmpLeaf<"simd", 40, Loop> {
  let allowed = [OmpAligned, OmpInduction, OmpLastprivate, OmpLinear, OmpNontemporal, OmpPrivate, OmpReduction];
  let once = [OmpCollapse, OmpIf, OmpOrder, OmpSafelen, OmpSimdlen];
  let later = [Later<OmpSimdlen, 45>, Later<OmpIf, 50>];
}
def OmpMasked : OmpLeaf<"masked", 51, Block> { let once = [OmpFilter]; }
// Gone from 6.0, and kept because programs use it.
def OmpMaster : OmpLeaf<"master", 10, Block>;

// Work distribution.
def OmpFor : OmpLeaf<"for", 10, Loop> {
  let allowed = [OmpAllocateItems, OmpFirstprivate, OmpInduction, OmpLastprivate, OmpLinear, OmpPrivate,
                 OmpReduction];
  let once = [OmpCollapse, OmpNowait, OmpOrder, OmpOrderedLoops, OmpSchedule];
  let exclusive = [[OmpOrder, OmpOrderedLoops]];
  let later = [Later<OmpLinear, 45>];
}
def OmpSections : OmpLeaf<"sections", 10, Block> {
  let allowed = [OmpAllocateItems, OmpFirstprivate, OmpLastprivate, OmpPrivate, OmpReduction];
  let once = [OmpNowait];
}
def OmpSection : OmpLeaf<"section", 10, Separator>;
def OmpSingle : OmpLeaf<"single", 10, Block> {
  let allowed = [OmpAllocateItems, OmpCopyprivate, OmpFirstprivate, OmpPrivate];
  let once = [OmpNowait];
  let exclusive = [[OmpCopyprivate, OmpNowait]];
}
def OmpScope : OmpLeaf<"scope", 51, Block> {
  let allowed = [OmpAllocateItems, OmpFirstprivate, OmpPrivate, OmpReduction];
  let once = [OmpNowait];
  let later = [Later<OmpAllocateItems, 52>, Later<OmpFirstprivate, 52>];
}
def OmpDistribute : OmpLeaf<"distribute", 40, Loop> {
  let allowed = [OmpAllocateItems, OmpFirstprivate, OmpInduction, OmpLastprivate, OmpPrivate];
  let once = [OmpCollapse, OmpDistSchedule, OmpOrder];
  let later = [Later<OmpLastprivate, 45>, Later<OmpOrder, 51>];
}
def OmpLoop : OmpLeaf<"loop", 50, Loop> {
  let allowed = [OmpLastprivate, OmpPrivate, OmpReduction];
  let once = [OmpBind, OmpCollapse, OmpOrder];
}
def OmpScan : OmpLeaf<"scan", 50, Separator> {
  let once = [OmpExclusive, OmpInclusive, OmpInitComplete];
  let exclusive = [once];
  let required = [once];
}

// Loop transformations.
class OmpTransformation<string text, int version, list<Clause> own = []> : OmpLeaf<text, version, Loop> {
  let allowed = [OmpApply];
  let once = own;
}
def OmpTile : OmpTransformation<"tile", 51, [OmpSizes]> { let required = [once]; }
def OmpStripe : OmpTransformation<"stripe", 60, [OmpSizes]> { let required = [once]; }
def OmpSplit : OmpTransformation<"split", 60, [OmpCounts]> { let required = [once]; }
def OmpUnroll : OmpTransformation<"unroll", 51, [OmpFull, OmpPartial]> { let exclusive = [once]; }
def OmpInterchange : OmpTransformation<"interchange", 60, [OmpPermutation]>;
def OmpFuse : OmpTransformation<"fuse", 60, [OmpLooprange]>;
def OmpReverse : OmpTransformation<"reverse", 60>;

// Tasks.
defvar TaskSharing = [OmpAllocateItems, OmpDefault, OmpFirstprivate, OmpInReduction, OmpPrivate, OmpShared];
defvar TaskControl = [OmpFinal, OmpIf, OmpMergeable, OmpPriority, OmpReplayable, OmpThreadset, OmpTransparent,
                      OmpUntied];
def OmpTask : OmpLeaf<"task", 30, Block> {
  let allowed = TaskSharing # [OmpAffinity, OmpDepend];
  let once = TaskControl # [OmpDetach];
  let exclusive = [[OmpDetach, OmpMergeable]];
  let without = [Without<OmpDepend, ["sink"]>];
}
def OmpTaskloop : OmpLeaf<"taskloop", 45, Loop> {
  let allowed = TaskSharing # [OmpInduction, OmpLastprivate, OmpReduction];
  let once = TaskControl # [OmpCollapse, OmpGrainsize, OmpNogroup, OmpNumTasks];
  let exclusive = [[OmpGrainsize, OmpNumTasks], [OmpNogroup, OmpReduction]];
  let later = [Later<OmpReduction, 50>];
}
def OmpTaskIteration : OmpLeaf<"task iteration", 60, Standalone> {
  let allowed = [OmpAffinity, OmpDepend];
  let once = [OmpIf];
  let required = [allowed];
}
def OmpTaskyield : OmpLeaf<"taskyield", 31, Standalone>;
def OmpTaskgraph : OmpLeaf<"taskgraph", 60, Block> { let once = [OmpGraphId, OmpGraphReset, OmpIf, OmpNogroup]; }
def OmpTaskgroup : OmpLeaf<"taskgroup", 40, Block> { let allowed = [OmpAllocateItems, OmpTaskReduction]; }
def OmpTaskwait : OmpLeaf<"taskwait", 30, Standalone> {
  let allowed = [OmpDepend];
  let once = [OmpNowait, OmpReplayable];
  let later = [Later<OmpDepend, 50>, Later<OmpNowait, 51>];
  let without = [Without<OmpDepend, ["mutexinoutset", "sink"]>];
}
def OmpDepobj : OmpLeaf<"depobj", 50, Standalone> {
  let argument = Items;
  let optionalArgument = true;
  let allowed = [OmpDependenceUpdate, OmpDestroy, OmpInit];
  let once = [OmpDepend];
  let required = [allowed # once];
}

// Devices.
defvar TargetTask = [OmpDevice, OmpIf, OmpNowait, OmpPriority, OmpReplayable];
defvar NoRelease = [Without<OmpMap, ["release", "delete"]>];
def OmpTarget : OmpLeaf<"target", 40, Block> {
  let allowed = [OmpAllocateItems, OmpDefault, OmpDefaultmap, OmpDepend, OmpFirstprivate, OmpHasDeviceAddr,
                 OmpInReduction, OmpIsDevicePtr, OmpMap, OmpPrivate, OmpUsesAllocators];
  let once = TargetTask # [OmpDeviceType, OmpThreadLimit];
  let later = !foreach(clause, [OmpDepend, OmpFirstprivate, OmpNowait, OmpPrivate], Later<clause, 45>)
            # [Later<OmpThreadLimit, 51>]
            # !foreach(clause, [OmpDefault, OmpDeviceType, OmpPriority], Later<clause, 60>);
  let without = NoRelease;
}
def OmpTargetData : OmpLeaf<"target data", 40, Block> {
  defvar ofTask = TaskSharing # [OmpAffinity, OmpDepend];
  defvar onceOfTask = [OmpDetach, OmpMergeable, OmpNogroup, OmpNowait, OmpPriority, OmpTransparent];
  let allowed = ofTask # [OmpMap, OmpUseDeviceAddr, OmpUseDevicePtr];
  let once = onceOfTask # [OmpDevice, OmpIf];
  let required = [[OmpMap, OmpUseDeviceAddr, OmpUseDevicePtr]];
  let later = !foreach(clause, ofTask # onceOfTask, Later<clause, 60>);
  let without = NoRelease;
}
class OmpDataMotion<string text, int version, list<Clause> motion> : OmpLeaf<text, version, Standalone> {
  let allowed = motion # [OmpDepend];
  let once = TargetTask;
  let required = [motion];
  let later = [Later<OmpDepend, 45>, Later<OmpNowait, 45>, Later<OmpPriority, 60>];
}
def OmpTargetEnterData : OmpDataMotion<"target enter data", 45, [OmpMap]> {
  let without = [Without<OmpMap, ["from", "release", "delete"]>];
}
def OmpTargetExitData : OmpDataMotion<"target exit data", 45, [OmpMap]> {
  let without = [Without<OmpMap, ["to", "alloc"]>];
}
def OmpTargetUpdate : OmpDataMotion<"target update", 40, [OmpFrom, OmpTo]>;
def OmpInterop : OmpLeaf<"interop", 51, Standalone> {
  let allowed = [OmpDepend, OmpDestroy, OmpInit, OmpUse];
  let once = [OmpDevice, OmpNowait];
  let required = [[OmpDestroy, OmpInit, OmpUse]];
}

// Synchronisation.
defvar MemoryOrders = [OmpAcqRel, OmpAcquire, OmpRelaxed, OmpRelease, OmpSeqCst];
def OmpCritical : OmpLeaf<"critical", 10, Block> {
  let argument = Name;
  let optionalArgument = true;
  let once = [OmpHint];
}
def OmpBarrier : OmpLeaf<"barrier", 10, Standalone>;
def OmpAtomic : OmpLeaf<"atomic", 10, Block> {
  let once = MemoryOrders
           # [OmpCapture, OmpCompare, OmpFail, OmpHint, OmpMemscope, OmpRead, OmpUpdate, OmpWeak, OmpWrite];
  let exclusive = [MemoryOrders, [OmpRead, OmpUpdate, OmpWrite], [OmpCapture, OmpRead, OmpWrite],
                   [OmpCompare, OmpRead, OmpWrite], [OmpRead, OmpRelease], [OmpAcquire, OmpWrite]];
  let later = [Later<OmpHint, 50>];
}
def OmpFlush : OmpLeaf<"flush", 10, Standalone> {
  let argument = Variables;
  let optionalArgument = true;
  let once = MemoryOrders # [OmpMemscope];
  let exclusive = [MemoryOrders];
  let later = [Later<OmpSeqCst, 51>, Later<OmpRelaxed, 60>];
}
// With `doacross` it stands alone.
def OmpOrdered : OmpLeaf<"ordered", 10, Block> {
  let allowed = [OmpDoacross];
  let once = [OmpSimdLevel, OmpThreadsLevel];
  let exclusive = [[OmpDoacross, OmpSimdLevel], [OmpDoacross, OmpThreadsLevel]];
}
class OmpCancellation<string text, list<Clause> own> : OmpLeaf<text, 40, Standalone> {
  defvar constructs = [OmpCancelFor, OmpCancelParallel, OmpCancelSections, OmpCancelTaskgroup];
  let once = constructs # own;
  let exclusive = [constructs];
  let required = [constructs];
}
def OmpCancel : OmpCancellation<"cancel", [OmpIf]>;
def OmpCancellationPoint : OmpCancellation<"cancellation point", []>;

// Declarations.
let argument = Variables in {
  def OmpThreadprivate : OmpLeaf<"threadprivate", 10, Declarative>;
  def OmpGroupprivate : OmpLeaf<"groupprivate", 60, Declarative> { let once = [OmpDeviceType]; }
  def OmpAllocate : OmpLeaf<"allocate", 50, Declarative> { let once = [OmpAlign, OmpAllocator]; }
}
let argument = Special in {
  def OmpDeclareReduction : OmpLeaf<"declare reduction", 40, Declarative> {
    let once = [OmpCombiner, OmpInitializer];
  }
  def OmpDeclareInduction : OmpLeaf<"declare induction", 60, Declarative> {
    let once = [OmpCollector, OmpInductor];
    let required = [[OmpCollector], [OmpInductor]];
  }
  def OmpDeclareMapper : OmpLeaf<"declare mapper", 50, Declarative> {
    let allowed = [OmpMap];
    let required = [allowed];
    let without = NoRelease;
  }
  def OmpDeclareVariant : OmpLeaf<"declare variant", 50, Declaration> {
    let allowed = [OmpAdjustArgs];
    let once = [OmpAppendArgs, OmpMatch];
    let required = [[OmpMatch]];
  }
}
def OmpDeclareSimd : OmpLeaf<"declare simd", 40, Declaration> {
  let allowed = [OmpAligned, OmpLinear, OmpUniform];
  let once = [OmpInbranch, OmpNotinbranch, OmpSimdlen];
  let exclusive = [[OmpInbranch, OmpNotinbranch]];
}
// With no argument and no clause it opens a range, as `begin declare target` does.
def OmpDeclareTarget : OmpLeaf<"declare target", 40, Declarative> {
  let argument = Items;
  let optionalArgument = true;
  let allowed = [OmpEnter, OmpLink, OmpLocal];
  let once = [OmpDeviceType, OmpIndirect];
}
def OmpBeginDeclareTarget : OmpLeaf<"begin declare target", 51, Delimiter> {
  let once = [OmpDeviceType, OmpIndirect];
}
def OmpEndDeclareTarget : OmpLeaf<"end declare target", 40, Delimiter>;

// Variants.
def OmpBeginDeclareVariant : OmpLeaf<"begin declare variant", 51, Delimiter> {
  let once = [OmpMatch];
  let required = [once];
}
def OmpEndDeclareVariant : OmpLeaf<"end declare variant", 51, Delimiter>;
def OmpDispatch : OmpLeaf<"dispatch", 51, Block> {
  let allowed = [OmpDepend, OmpHasDeviceAddr, OmpIsDevicePtr];
  let once = [OmpDevice, OmpInteropObjects, OmpNocontext, OmpNovariants, OmpNowait];
  let later = [Later<OmpHasDeviceAddr, 60>];
}
// It takes on the association of the directive that it selects.
let allowed = [OmpWhen], once = [OmpOtherwise] in {
  def OmpMetadirective : OmpLeaf<"metadirective", 50, Standalone>;
  def OmpBeginMetadirective : OmpLeaf<"begin metadirective", 50, Delimiter>;
}
def OmpEndMetadirective : OmpLeaf<"end metadirective", 50, Delimiter>;

// Information.
class OmpAssumption<string text, Association follows> : OmpLeaf<text, 51, follows> {
  let allowed = [OmpAbsent, OmpContains, OmpHolds];
  let once = [OmpNoOpenmp, OmpNoOpenmpConstructs, OmpNoOpenmpRoutines, OmpNoParallelism];
  let required = [allowed # once];
}
def OmpAssume : OmpAssumption<"assume", Block>;
def OmpAssumes : OmpAssumption<"assumes", Declarative>;
def OmpBeginAssumes : OmpAssumption<"begin assumes", Delimiter>;
def OmpEndAssumes : OmpLeaf<"end assumes", 51, Delimiter>;
def OmpRequires : OmpLeaf<"requires", 50, Declarative> {
  let once = [OmpAtomicDefaultMemOrder, OmpDeviceSafesync, OmpDynamicAllocators, OmpReverseOffload, OmpSelfMaps,
              OmpUnifiedAddress, OmpUnifiedSharedMemory];
  let required = [once];
}
def OmpError : OmpLeaf<"error", 51, Declarative> { let once = [OmpAt, OmpMessage, OmpSeverity]; }
def OmpNothing : OmpLeaf<"nothing", 51, Declarative> { let allowed = [OmpApply]; }
