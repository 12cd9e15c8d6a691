// The clauses and directives of OpenACC 3.4 for C.

class AccClause<string text, int version, Shape argument, Value kind = AnythingValue>
    : Clause<OpenAcc, text, version, argument, kind>;
class AccFlag<string text, int version> : AccClause<text, version, Nothing>;
class AccOptional<string text, int version, Shape argument, Value kind = AnythingValue>
    : AccClause<text, version, argument, kind> {
  let optionalArgument = true;
}
// A data clause, with the names that it had when the plain one did not test for presence.
class AccCopying<string text, list<Word> modifiers> : AccClause<text, 10, Items> {
  let aliases = ["p" # text, "present_or_" # text];
  let before = modifiers # [Word<"capture", "", 34>];
}

defvar Always = Word<"always", "", 34>;
defvar AlwaysIn = Word<"alwaysin", "", 34>;
defvar AlwaysOut = Word<"alwaysout", "", 34>;
defvar Zero = Word<"zero", "", 30>;

// Data.
def AccCopy : AccCopying<"copy", [Always, AlwaysIn, AlwaysOut]>;
def AccCopyin : AccCopying<"copyin", [Always, AlwaysIn, Word<"readonly", "", 27>]>;
def AccCopyout : AccCopying<"copyout", [Always, AlwaysOut, Zero]>;
def AccCreate : AccCopying<"create", [Zero]>;
def AccNoCreate : AccClause<"no_create", 26, Items>;
def AccPresent : AccClause<"present", 10, Items>;
def AccDeviceptr : AccClause<"deviceptr", 10, Variables>;
def AccAttach : AccClause<"attach", 26, Items>;
def AccDetach : AccClause<"detach", 26, Items>;
def AccDelete : AccClause<"delete", 20, Items>;
def AccDeviceResident : AccClause<"device_resident", 10, Items>;
def AccLink : AccClause<"link", 20, Items>;
def AccUseDevice : AccClause<"use_device", 10, Items>;
def AccHost : AccClause<"host", 10, Items> { let aliases = ["self"]; }
def AccDevice : AccClause<"device", 10, Items>;
def AccFinalize : AccFlag<"finalize", 25>;
def AccIfPresent : AccFlag<"if_present", 25>;
def AccDefault : AccClause<"default", 20, Keyword> { let keywords = [Word<"none">, Word<"present", "", 25>]; }
def AccFirstprivate : AccClause<"firstprivate", 10, Items>;
def AccPrivate : AccClause<"private", 10, Items> { let placement = Innermost; }
def AccReduction : AccClause<"reduction", 10, Items> {
  let operandBefore = OperatorOperand;
  let placement = Innermost;
}

// Control.
def AccIf : AccClause<"if", 10, Expression, ConditionValue>;
def AccSelf : AccOptional<"self", 27, Expression, ConditionValue>;
def AccDeviceType : AccClause<"device_type", 20, Names> {
  let aliases = ["dtype"];
  let mayFollowDeviceType = true;
}
def AccDeviceNum : AccClause<"device_num", 25, Expression, IntegerValue>;
def AccDefaultAsync : AccClause<"default_async", 25, Expression, IntegerValue>;
def AccNohost : AccFlag<"nohost", 20>;
def AccRead : AccFlag<"read", 20>;
def AccWrite : AccFlag<"write", 20>;
def AccAtomicUpdate : AccFlag<"update", 20>;
def AccCapture : AccFlag<"capture", 20>;

let mayFollowDeviceType = true in {
  def AccAsync : AccOptional<"async", 10, Expression, IntegerValue>;
  def AccWaitFor : AccOptional<"wait", 20, Special>;
  def AccNumGangs : AccClause<"num_gangs", 10, Expressions, PositiveValue>;
  def AccNumWorkers : AccClause<"num_workers", 10, Expression, PositiveValue>;
  def AccVectorLength : AccClause<"vector_length", 10, Expression, PositiveValue>;
  def AccBind : AccClause<"bind", 20, Special>;

  def AccCollapse : AccClause<"collapse", 10, Expression, PositiveConstantValue> {
    let before = [Word<"force", "", 33>];
  }
  def AccGang : AccOptional<"gang", 10, Labelled, PositiveValue> {
    let keywords = [Word<"num">, Word<"static", "", 20>, Word<"dim", "", 33>];
  }
  def AccWorker : AccOptional<"worker", 10, Expression, PositiveValue> { let before = [Word<"num">]; }
  def AccVector : AccOptional<"vector", 10, Expression, PositiveValue> { let before = [Word<"length">]; }
  def AccSeq : AccFlag<"seq", 10>;
  def AccIndependent : AccFlag<"independent", 10>;
  def AccAuto : AccFlag<"auto", 20>;
  def AccTile : AccClause<"tile", 20, Labelled, PositiveConstantValue>;
}

// `once` and `exclusive` hold within the clauses for one device type.
class AccLeaf<string text, int version, Association follows> : Leaf<OpenAcc, text, version, follows>;

defvar StructuredData = [AccAttach, AccCopy, AccCopyin, AccCopyout, AccCreate, AccDeviceptr, AccNoCreate, AccPresent];
defvar Sizes = [AccNumGangs, AccNumWorkers, AccVectorLength];
defvar GangSharing = [AccFirstprivate, AccPrivate, AccReduction];
defvar LoopLevels = [AccGang, AccVector, AccWorker];

class AccCompute<string text, int version, list<Clause> sharing, list<Clause> sizes> : AccLeaf<text, version, Block> {
  let allowed = StructuredData # sharing # [AccDeviceType, AccWaitFor];
  let once = sizes # [AccAsync, AccDefault, AccIf, AccSelf];
}
def AccParallel : AccCompute<"parallel", 10, GangSharing, Sizes>;
def AccSerial : AccCompute<"serial", 26, GangSharing, []>;
def AccKernels : AccCompute<"kernels", 10, [], Sizes>;

def AccLoop : AccLeaf<"loop", 10, Loop> {
  let allowed = [AccDeviceType, AccPrivate, AccReduction];
  let once = LoopLevels # [AccAuto, AccCollapse, AccIndependent, AccSeq, AccTile];
  let exclusive = [[AccAuto, AccIndependent, AccSeq]] # !foreach(level, LoopLevels, [level, AccSeq]);
}

foreach compute = [AccParallel, AccSerial, AccKernels] in
  def : Compound<compute, AccLoop, [compute, AccLoop], compute.since>;

def AccData : AccLeaf<"data", 10, Block> {
  let allowed = StructuredData # [AccDeviceType, AccWaitFor];
  let once = [AccAsync, AccDefault, AccIf];
  let required = [StructuredData # [AccDefault]];
  let later = !foreach(clause, [AccAsync, AccDeviceType, AccWaitFor], Later<clause, 32>) # [Later<AccDefault, 27>];
}
def AccEnterData : AccLeaf<"enter data", 20, Standalone> {
  let allowed = [AccAttach, AccCopyin, AccCreate, AccWaitFor];
  let once = [AccAsync, AccIf];
  let required = [[AccAttach, AccCopyin, AccCreate]];
  let without = [Without<AccCopyin, ["capture"]>, Without<AccCreate, ["capture"]>];
}
def AccExitData : AccLeaf<"exit data", 20, Standalone> {
  let allowed = [AccCopyout, AccDelete, AccDetach, AccWaitFor];
  let once = [AccAsync, AccFinalize, AccIf];
  let required = [[AccCopyout, AccDelete, AccDetach]];
  let without = [Without<AccCopyout, ["capture", "zero"]>];
}
def AccHostData : AccLeaf<"host_data", 10, Block> {
  let allowed = [AccUseDevice];
  let once = [AccIf, AccIfPresent];
  let required = [allowed];
  let later = [Later<AccIf, 26>, Later<AccIfPresent, 26>];
}
def AccUpdate : AccLeaf<"update", 10, Standalone> {
  let allowed = [AccDevice, AccDeviceType, AccHost, AccWaitFor];
  let once = [AccAsync, AccIf, AccIfPresent];
  let required = [[AccDevice, AccHost]];
}
def AccDeclare : AccLeaf<"declare", 10, Declarative> {
  let allowed = [AccCopy, AccCopyin, AccCopyout, AccCreate, AccDeviceResident, AccDeviceptr, AccLink, AccPresent];
  let required = [allowed];
  let without = !foreach(clause, [AccCopy, AccCopyin, AccCopyout, AccCreate], Without<clause, ["capture"]>);
}
def AccCache : AccLeaf<"cache", 10, Standalone> { let argument = Special; }
def AccAtomic : AccLeaf<"atomic", 20, Block> {
  defvar kinds = [AccAtomicUpdate, AccCapture, AccRead, AccWrite];
  let once = kinds # [AccIf];
  let exclusive = [kinds];
  let later = [Later<AccIf, 34>];
}
// With a name as its argument it stands alone.
def AccRoutine : AccLeaf<"routine", 20, Declaration> {
  defvar levels = LoopLevels # [AccSeq];
  let argument = Name;
  let optionalArgument = true;
  let allowed = [AccDeviceType];
  let once = levels # [AccBind, AccNohost];
  let exclusive = [levels];
}
def AccWait : AccLeaf<"wait", 10, Standalone> {
  let argument = Special;
  let optionalArgument = true;
  let once = [AccAsync, AccIf];
  let later = [Later<AccIf, 30>];
}
let once = [AccDeviceNum, AccDeviceType, AccIf] in {
  def AccInit : AccLeaf<"init", 25, Standalone>;
  def AccShutdown : AccLeaf<"shutdown", 25, Standalone>;
}
def AccSet : AccLeaf<"set", 25, Standalone> {
  let once = [AccDefaultAsync, AccDeviceNum, AccDeviceType, AccIf];
  let required = [[AccDefaultAsync, AccDeviceNum, AccDeviceType]];
}
