// The vocabulary in which directives and clauses are described.
//
// A def's name becomes a variant of a Rust enum in crates/directives. After a change here, run
//   UPDATE_EXPECT=1 cargo test -p pragmacc-directives
// Versions are written as ten times their number: 52 is 5.2.

class Language;
def OpenMp : Language;
def OpenAcc : Language;

// What follows a directive in the source.
class Association;
def Standalone : Association;   // Nothing: it is a statement of its own.
def Block : Association;        // A structured block.
def Loop : Association;         // A loop nest, or a sequence of them.
def Declaration : Association;  // A function's declaration or definition.
def Declarative : Association;  // Nothing: it stands among declarations.
def Delimiter : Association;    // It opens or closes a range of declarations.
def Separator : Association;    // It divides the block of the enclosing construct.

// What stands between the parentheses of a clause or directive, apart from modifiers.
class Shape;
def Nothing : Shape;
def Expression : Shape;
def Expressions : Shape;
def Keyword : Shape;
def KeywordAndExpression : Shape;  // The expression may be left out.
def Variables : Shape;             // Whole variables.
def Items : Shape;                 // Also members, elements and array sections.
def Name : Shape;
def Names : Shape;                 // Or `*`.
def Labelled : Shape;              // Expressions or `*`, each after an optional `keyword:`.
def Special : Shape;               // A grammar of its own, such as a context selector.

// What an expression must be.
class Value;
foreach kind = ["Anything", "Condition", "ConstantCondition", "Integer", "NonNegative", "Positive",
                "NonNegativeConstant", "PositiveConstant"] in
  def !strconcat(kind, "Value") : Value { string variant = kind; }

// A modifier that is no fixed word, next to the colon.
class Operand;
def NoOperand : Operand;
def OperatorOperand : Operand;    // A reduction identifier.
def ExpressionOperand : Operand;

// Which of the leaves of a compound that accept a clause receive it.
class Placement;
def Every : Placement;
def Innermost : Placement;
def Outermost : Placement;
def LikeFirstprivate : Placement;
def LikeReduction : Placement;

// A modifier or a keyword. Two modifiers of one group exclude each other.
class Word<string text, string groupName = "", int version = 0, bit call = false> {
  string spelling = text;
  string group = groupName;
  int since = version;
  bit takesArguments = call;
}
class Call<string text, int version = 0> : Word<text, "", version, true>;
class Words<list<string> texts, string group = "", int version = 0> {
  list<Word> all = !foreach(text, texts, Word<text, group, version>);
}

class Clause<Language lang, string text, int version, Shape argument, Value kind> {
  Language language = lang;
  string name = text;
  list<string> aliases = [];
  int since = version;
  Shape shape = argument;
  Value value = kind;
  bit optionalArgument = false;
  list<Word> keywords = [];
  list<Word> before = [];  // Modifiers before the argument, ended by a colon.
  list<Word> after = [];   // Modifiers after the argument and a colon.
  Operand operandBefore = NoOperand;
  Operand operandAfter = NoOperand;
  Placement placement = Every;
  bit mayFollowDeviceType = false;
}

// A clause that a directive took only from a later version than either first appeared in.
class Later<Clause taken, int version> {
  Clause clause = taken;
  int since = version;
}

// Modifiers or keywords of a clause that a directive does not take.
class Without<Clause taken, list<string> refused> {
  Clause clause = taken;
  list<string> words = refused;
}

class Directive<Language lang, int version> {
  Language language = lang;
  int since = version;
}

class Leaf<Language lang, string text, int version, Association follows> : Directive<lang, version> {
  string name = text;
  Association association = follows;
  // The parenthesised argument after the name, as in `flush(a, b)`.
  Shape argument = Nothing;
  bit optionalArgument = false;
  list<Clause> allowed = [];            // Any number of times.
  list<Clause> once = [];               // At most once.
  list<list<Clause>> exclusive = [];    // At most one clause of each set.
  list<list<Clause>> required = [];     // At least one clause of each set.
  list<Later> later = [];
  list<Without> without = [];
}

// A directive of several leaves: the outermost, and the directive that the others make.
// A composite one means something of its own; any other is short for nesting `rest` in `outer`.
class Compound<Leaf first, Directive others, list<Leaf> all, int version, bit whole = false>
    : Directive<first.language, version> {
  Leaf outer = first;
  Directive rest = others;
  list<Leaf> leaves = all;
  bit composite = whole;
}
