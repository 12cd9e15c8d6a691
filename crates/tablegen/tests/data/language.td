// A small directive language, with just the fields that the directive back ends read.
// The expected files beside it are equal to what llvm-tblgen-22 writes for it.

class Range<int first, int last> { int minVersion = first; int maxVersion = last; }
class Word<string text, int first = 0, int last = 0x7fffffff> : Range<first, last> { string spelling = text; }
class Spelled<list<Word> words> { list<Word> spellings = words; bit isDefault = 0; }
class Tag<string text> { string name = text; }
class Association<string text> : Tag<text>;
class Category<string text> : Tag<text>;
class SourceLanguage<string text> : Tag<text>;
class Choice<string text, int number> : Tag<text> { int value = number; bit isUserValue = 1; bit isDefault = 0; }

class Clause<list<Word> words> : Spelled<words> {
  string clangClass = ""; string flangClass = ""; string enumClauseValue = ""; string defaultValue = "";
  string prefix = ""; string clangAccSpelling = "";
  bit skipFlangUnparser = 0; bit isValueOptional = 0; bit isValueList = 0; bit isImplicit = 0;
  bit isPrefixOptional = 1;
  list<Choice> allowedClauseValues = [];
}
class Takes<Clause which, int first = 1, int last = 99> : Range<first, last> { Clause clause = which; }

foreach kind = ["None", "Block", "LoopNest", "FromLeaves"] in def AS_#kind : Association<kind>;
def Action : Category<"Action">;
def C : SourceLanguage<"C">;
def Fortran : SourceLanguage<"Fortran">;

class Directive<list<Word> words, Association on> : Spelled<words> {
  list<Takes> allowedClauses = []; list<Takes> allowedOnceClauses = [];
  list<Takes> allowedExclusiveClauses = []; list<Takes> requiredClauses = [];
  list<Directive> leafConstructs = [];
  Association association = on;
  Category category = Action;
  list<SourceLanguage> languages = [C, Fortran];
}

class DirectiveLanguage;
def Kitchen : DirectiveLanguage {
  string name = "Kitchen"; string cppNamespace = "kit"; string directivePrefix = "D_"; string clausePrefix = "C_";
  string clauseEnumSetClass = "ClauseSet"; string flangClauseBaseClass = "KitClause";
  bit makeEnumAvailableInNamespace = 1; bit enableBitmaskEnumInNamespace = 1;
}

def Low : Choice<"low", 1> { let isDefault = 1; }
def High : Choice<"high", 2>;
def Heat : Clause<[Word<"heat_level", 1, 2>, Word<"heat", 3>]> {
  let enumClauseValue = "HeatKind"; let allowedClauseValues = [Low, High];
  let clangClass = "HeatClause"; let flangClass = "KitHeat"; let isValueOptional = 1; let defaultValue = "low";
}
def Minutes : Clause<[Word<"minutes">]> { let flangClass = "ScalarIntExpr"; let isValueList = 1; let prefix = "at"; }
def Lid : Clause<[Word<"lid">]> { let isImplicit = 1; }
def Other : Clause<[Word<"other">]> { let isDefault = 1; }

def Boil : Directive<[Word<"boil">], AS_Block> {
  let allowedOnceClauses = [Takes<Heat, 2>]; let requiredClauses = [Takes<Heat>, Takes<Minutes>];
}
def BoilEnd : Directive<[Word<"end boil">], AS_None> { let languages = [Fortran]; }
def Stir : Directive<[Word<"stir">], AS_LoopNest> { let isDefault = 1; }
def BoilStir : Directive<[Word<"boil stir">], AS_FromLeaves> { let leafConstructs = [Boil, Stir]; }
