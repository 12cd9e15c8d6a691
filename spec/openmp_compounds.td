// OpenMP's compound directives, grown one leaf at a time from the rules for which leaf may follow which.

// `outer` may stand before a directive that starts with one of `inner`.
class Joining<Leaf first, list<Leaf> next, int version = 60, bit whole = false> {
  Leaf outer = first;
  list<Leaf> inner = next;
  int since = version;
  bit composite = whole;
}

defvar DeviceTasks = [OmpTarget, OmpTargetData, OmpTargetEnterData, OmpTargetExitData, OmpTargetUpdate];
defvar Anywhere = [OmpLoop, OmpParallel, OmpSimd];

defset list<Joining> Joinings = {
  def : Joining<OmpFor, [OmpSimd], 40, true>;
  def : Joining<OmpDistribute, [OmpParallel, OmpSimd], 40, true>;
  def : Joining<OmpTaskloop, [OmpSimd], 45, true>;

  def : Joining<OmpParallel, [OmpFor, OmpSections], 10>;
  def : Joining<OmpParallel, [OmpLoop, OmpMasked, OmpMaster], 50>;
  def : Joining<OmpParallel, [OmpSimd, OmpSingle, OmpTask, OmpTaskloop] # DeviceTasks>;
  def : Joining<OmpTeams, [OmpDistribute, OmpLoop], 40>;
  def : Joining<OmpTeams, [OmpParallel]>;
  def : Joining<OmpTarget, [OmpTeams], 40>;
  def : Joining<OmpTarget, [OmpParallel, OmpSimd], 45>;
  def : Joining<OmpTarget, [OmpLoop, OmpTask, OmpTaskloop]>;
  def : Joining<OmpTargetData, Anywhere>;
  def : Joining<OmpTask, Anywhere>;
  def : Joining<OmpMaster, [OmpTaskloop], 50>;
  def : Joining<OmpMasked, [OmpTaskloop], 51>;
  def : Joining<OmpMasked, Anywhere # [OmpTask] # DeviceTasks>;
  def : Joining<OmpSingle, Anywhere # [OmpTask, OmpTaskloop] # DeviceTasks>;
}

// How many of `leaves` are among `set`.
class Among<list<Leaf> leaves, list<Leaf> set> {
  int count = !sub(!size(leaves), !size(!listremove(leaves, set)));
}

class Max<list<int> numbers> {
  int value = !foldl(0, numbers, most, number, !if(!gt(number, most), number, most));
}

multiclass Join<Joining rule, Directive rest, list<Leaf> inner> {
  defvar all = [rule.outer] # inner;
  defvar afterParallel = !if(!and(!eq(inner[0], OmpParallel), !gt(!size(inner), 1)), [inner[1]], []<Leaf>);

  defvar isUnique = !eq(Among<inner, [rule.outer]>.count, 0);
  defvar mapsOnce = !and(!le(Among<all, [OmpTarget, OmpTargetData, OmpTargetEnterData]>.count, 1),
                         !le(Among<all, [OmpTarget, OmpTargetData, OmpTargetExitData]>.count, 1));
  // `distribute parallel` is only the start of `distribute parallel for`.
  defvar isWhole = !or(!ne(rule.outer, OmpDistribute), !eq(inner[0], OmpSimd), Among<afterParallel, [OmpFor]>.count);
  // `master` left the language before compounds became general.
  defvar keepsMasterOld = !or(!eq(Among<inner, [OmpMaster]>.count, 0), !eq(inner[0], OmpMaster));
  // Until 6.0, only a loop could follow a `parallel` that is not the first leaf.
  defvar nestedSince = !if(!empty(!listremove(afterParallel, [OmpFor, OmpLoop])), 0, 60);

  if !and(isUnique, mapsOnce, isWhole, keepsMasterOld) then
    def : Compound<rule.outer, rest, all, Max<[rule.since, rule.outer.since, rest.since, nestedSince]>.value,
                   rule.composite>;
}

// Every compound that is one leaf longer than one of `rests`.
multiclass Extend<list<Compound> rests> {
  foreach rule = Joinings in
    foreach rest = !filter(rest, rests, Among<[rest.outer], rule.inner>.count) in
      defm : Join<rule, rest, rest.leaves>;
}

defset list<Compound> OfTwo = {
  foreach rule = Joinings in
    foreach leaf = rule.inner in
      defm : Join<rule, leaf, [leaf]>;
}
defset list<Compound> OfThree = { defm : Extend<OfTwo>; }
defset list<Compound> OfFour = { defm : Extend<OfThree>; }
defset list<Compound> OfFive = { defm : Extend<OfFour>; }
defset list<Compound> OfSix = { defm : Extend<OfFive>; }
defset list<Compound> OfSeven = { defm : Extend<OfSix>; }
defset list<Compound> OfEight = { defm : Extend<OfSeven>; }
defset list<Compound> OfNine = { defm : Extend<OfEight>; }
assert !empty(OfNine), "the rules allow longer compounds than are generated";
