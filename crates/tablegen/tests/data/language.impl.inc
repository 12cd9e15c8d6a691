#ifdef GEN_FLANG_DIRECTIVE_CLAUSE_SETS
#undef GEN_FLANG_DIRECTIVE_CLAUSE_SETS

namespace llvm::kit {

// Sets for boil

static ClauseSet allowedClauses_D_boil {
};

static ClauseSet allowedOnceClauses_D_boil {
  Clause::C_heat_level,
};

static ClauseSet allowedExclusiveClauses_D_boil {
};

static ClauseSet requiredClauses_D_boil {
  Clause::C_heat_level,
  Clause::C_minutes,
};
// Sets for end boil

static ClauseSet allowedClauses_D_end_boil {
};

static ClauseSet allowedOnceClauses_D_end_boil {
};

static ClauseSet allowedExclusiveClauses_D_end_boil {
};

static ClauseSet requiredClauses_D_end_boil {
};
// Sets for boil stir

static ClauseSet allowedClauses_D_boil_stir {
};

static ClauseSet allowedOnceClauses_D_boil_stir {
};

static ClauseSet allowedExclusiveClauses_D_boil_stir {
};

static ClauseSet requiredClauses_D_boil_stir {
};
// Sets for stir

static ClauseSet allowedClauses_D_stir {
};

static ClauseSet allowedOnceClauses_D_stir {
};

static ClauseSet allowedExclusiveClauses_D_stir {
};

static ClauseSet requiredClauses_D_stir {
};

} // namespace llvm::kit

#endif // GEN_FLANG_DIRECTIVE_CLAUSE_SETS

#ifdef GEN_FLANG_DIRECTIVE_CLAUSE_MAP
#undef GEN_FLANG_DIRECTIVE_CLAUSE_MAP

{
  {llvm::kit::Directive::D_boil,
    {
      llvm::kit::allowedClauses_D_boil,
      llvm::kit::allowedOnceClauses_D_boil,
      llvm::kit::allowedExclusiveClauses_D_boil,
      llvm::kit::requiredClauses_D_boil,
    }
  },
  {llvm::kit::Directive::D_end_boil,
    {
      llvm::kit::allowedClauses_D_end_boil,
      llvm::kit::allowedOnceClauses_D_end_boil,
      llvm::kit::allowedExclusiveClauses_D_end_boil,
      llvm::kit::requiredClauses_D_end_boil,
    }
  },
  {llvm::kit::Directive::D_boil_stir,
    {
      llvm::kit::allowedClauses_D_boil_stir,
      llvm::kit::allowedOnceClauses_D_boil_stir,
      llvm::kit::allowedExclusiveClauses_D_boil_stir,
      llvm::kit::requiredClauses_D_boil_stir,
    }
  },
  {llvm::kit::Directive::D_stir,
    {
      llvm::kit::allowedClauses_D_stir,
      llvm::kit::allowedOnceClauses_D_stir,
      llvm::kit::allowedExclusiveClauses_D_stir,
      llvm::kit::requiredClauses_D_stir,
    }
  },
}

#endif // GEN_FLANG_DIRECTIVE_CLAUSE_MAP

#ifdef GEN_FLANG_CLAUSE_PARSER_CLASSES
#undef GEN_FLANG_CLAUSE_PARSER_CLASSES

WRAPPER_CLASS(HeatLevel, std::optional<KitHeat>);
EMPTY_CLASS(Lid);
WRAPPER_CLASS(Minutes, std::list<ScalarIntExpr>);
EMPTY_CLASS(Other);

#endif // GEN_FLANG_CLAUSE_PARSER_CLASSES

#ifdef GEN_FLANG_CLAUSE_PARSER_CLASSES_LIST
#undef GEN_FLANG_CLAUSE_PARSER_CLASSES_LIST

HeatLevel
, Lid
, Minutes
, Other

#endif // GEN_FLANG_CLAUSE_PARSER_CLASSES_LIST

#ifdef GEN_FLANG_DUMP_PARSE_TREE_CLAUSES
#undef GEN_FLANG_DUMP_PARSE_TREE_CLAUSES

NODE(KitClause, HeatLevel)
NODE(KitClause, Lid)
NODE(KitClause, Minutes)
NODE(KitClause, Other)

#endif // GEN_FLANG_DUMP_PARSE_TREE_CLAUSES

#ifdef GEN_FLANG_CLAUSE_UNPARSE
#undef GEN_FLANG_CLAUSE_UNPARSE

void Unparse(const KitClause::HeatLevel &x) {
  Word("HEAT_LEVEL");
  Put("(");
  if (x.v.has_value())
    Walk(x.v);
  else
    Put("low");
  Put(")");
}
void Before(const KitClause::Lid &) { Word("LID"); }
void Unparse(const KitClause::Minutes &x) {
  Word("MINUTES");
  Put("(");
  Walk(x.v, ",");
  Put(")");
}
void Before(const KitClause::Other &) { Word("OTHER"); }

#endif // GEN_FLANG_CLAUSE_UNPARSE

#ifdef GEN_FLANG_CLAUSE_CHECK_ENTER
#undef GEN_FLANG_CLAUSE_CHECK_ENTER

void Enter(const parser::KitClause::HeatLevel &);
void Enter(const parser::KitClause::Lid &);
void Enter(const parser::KitClause::Minutes &);
void Enter(const parser::KitClause::Other &);

#endif // GEN_FLANG_CLAUSE_CHECK_ENTER

#ifdef GEN_FLANG_CLAUSE_PARSER_KIND_MAP
#undef GEN_FLANG_CLAUSE_PARSER_KIND_MAP

if constexpr (std::is_same_v<A, parser::KitClause::HeatLevel>)
  return llvm::kit::Clause::C_heat_level;
if constexpr (std::is_same_v<A, parser::KitClause::Lid>)
  return llvm::kit::Clause::C_lid;
if constexpr (std::is_same_v<A, parser::KitClause::Minutes>)
  return llvm::kit::Clause::C_minutes;
if constexpr (std::is_same_v<A, parser::KitClause::Other>)
  return llvm::kit::Clause::C_other;
llvm_unreachable("Invalid Kitchen Parser clause");

#endif // GEN_FLANG_CLAUSE_PARSER_KIND_MAP

#ifdef GEN_FLANG_CLAUSES_PARSER
#undef GEN_FLANG_CLAUSES_PARSER

TYPE_PARSER(
  "other" >> construct<KitClause>(construct<KitClause::Other>()) ||
  "minutes" >> construct<KitClause>(construct<KitClause::Minutes>(parenthesized(nonemptyList("at:" >> scalarIntExpr || scalarIntExpr)))) ||
  "lid" >> construct<KitClause>(construct<KitClause::Lid>()) ||
  "heat_level" >> construct<KitClause>(construct<KitClause::HeatLevel>(maybe(parenthesized(Parser<KitHeat>{})))) ||
  "heat" >> construct<KitClause>(construct<KitClause::HeatLevel>(maybe(parenthesized(Parser<KitHeat>{}))))
)

#endif // GEN_FLANG_CLAUSES_PARSER

#ifdef GEN_CLANG_CLAUSE_CLASS
#undef GEN_CLANG_CLAUSE_CLASS

#ifndef CLAUSE
#define CLAUSE(Enum, Str, Implicit)
#endif
#ifndef CLAUSE_CLASS
#define CLAUSE_CLASS(Enum, Str, Class)
#endif
#ifndef CLAUSE_NO_CLASS
#define CLAUSE_NO_CLASS(Enum, Str)
#endif

#define __CLAUSE(Name, Class)                      \
  CLAUSE(C_##Name, #Name, /* Implicit */ false) \
  CLAUSE_CLASS(C_##Name, #Name, Class)
#define __CLAUSE_NO_CLASS(Name)                    \
  CLAUSE(C_##Name, #Name, /* Implicit */ false) \
  CLAUSE_NO_CLASS(C_##Name, #Name)
#define __IMPLICIT_CLAUSE_CLASS(Name, Str, Class)  \
  CLAUSE(C_##Name, Str, /* Implicit */ true)    \
  CLAUSE_CLASS(C_##Name, Str, Class)
#define __IMPLICIT_CLAUSE_NO_CLASS(Name, Str)      \
  CLAUSE(C_##Name, Str, /* Implicit */ true)    \
  CLAUSE_NO_CLASS(C_##Name, Str)

__CLAUSE(heat_level, HeatClause)
__IMPLICIT_CLAUSE_NO_CLASS(lid, "lid")
__CLAUSE_NO_CLASS(minutes)
__CLAUSE_NO_CLASS(other)

#undef __IMPLICIT_CLAUSE_NO_CLASS
#undef __IMPLICIT_CLAUSE_CLASS
#undef __CLAUSE_NO_CLASS
#undef __CLAUSE
#undef CLAUSE_NO_CLASS
#undef CLAUSE_CLASS
#undef CLAUSE

#endif // GEN_CLANG_CLAUSE_CLASS

#ifdef GEN_DIRECTIVES_IMPL
#undef GEN_DIRECTIVES_IMPL

#include "llvm/Frontend/Directive/Spelling.h"
#include "llvm/Support/ErrorHandling.h"
#include <utility>

std::pair<llvm::kit::Directive, llvm::directive::VersionRange> llvm::kit::getKitchenDirectiveKindAndVersions(llvm::StringRef Str) {
  directive::VersionRange All; // Default-initialized to "all versions"
  return StringSwitch<std::pair<Directive, directive::VersionRange>>(Str)
    .Case("boil", {D_boil, All})
    .Case("end boil", {D_end_boil, All})
    .Case("boil stir", {D_boil_stir, All})
    .Case("stir", {D_stir, All})
    .Default({D_stir, All});
}

llvm::StringRef llvm::kit::getKitchenDirectiveName(llvm::kit::Directive Kind, unsigned Version) {
  switch (Kind) {
    case D_boil:
      return "boil";
    case D_end_boil:
      return "end boil";
    case D_boil_stir:
      return "boil stir";
    case D_stir:
      return "stir";
  }
  llvm_unreachable("Invalid Kitchen Directive kind");
}

std::pair<llvm::kit::Clause, llvm::directive::VersionRange> llvm::kit::getKitchenClauseKindAndVersions(llvm::StringRef Str) {
  directive::VersionRange All; // Default-initialized to "all versions"
  return StringSwitch<std::pair<Clause, directive::VersionRange>>(Str)
    .Case("heat_level", {C_heat_level, {1, 2}})
    .Case("heat", {C_heat_level, {3, 2147483647}})
    .Case("lid", {C_other, All})
    .Case("minutes", {C_minutes, All})
    .Case("other", {C_other, All})
    .Default({C_other, All});
}

llvm::StringRef llvm::kit::getKitchenClauseName(llvm::kit::Clause Kind, unsigned Version) {
  switch (Kind) {
    case C_heat_level: {
      static constexpr llvm::directive::Spelling C_heat_level_spellings[] = {
          {"heat_level", {1, 2}},
          {"heat", {3, 2147483647}},
      };
      return llvm::directive::FindName(C_heat_level_spellings, Version);
    }
    case C_lid:
      return "lid";
    case C_minutes:
      return "minutes";
    case C_other:
      return "other";
  }
  llvm_unreachable("Invalid Kitchen Clause kind");
}

llvm::kit::HeatKind llvm::kit::getHeatKind(llvm::StringRef Str) {
  return StringSwitch<HeatKind>(Str)
    .Case("low",Low)
    .Case("high",High)
    .Default(Low);
}

llvm::StringRef llvm::kit::getKitchenHeatKindName(llvm::kit::HeatKind x) {
  switch (x) {
    case Low:
      return "low";
    case High:
      return "high";
  }
  llvm_unreachable("Invalid Kitchen HeatKind kind");
}

bool llvm::kit::isAllowedClauseForDirective(llvm::kit::Directive D, llvm::kit::Clause C, unsigned Version) {
  assert(unsigned(D) <= Directive_enumSize);
  assert(unsigned(C) <= Clause_enumSize);
  switch (D) {
    case D_boil:
      switch (C) {
        case C_heat_level:
          return 2 <= Version && 99 >= Version;
        case C_minutes:
          return 1 <= Version && 99 >= Version;
        default:
          return false;
      }
      break;
    case D_end_boil:
      return false;
      break;
    case D_boil_stir:
      return false;
      break;
    case D_stir:
      return false;
      break;
  }
  llvm_unreachable("Invalid Kitchen Directive kind");
}

llvm::kit::Association llvm::kit::getDirectiveAssociation(llvm::kit::Directive Dir) {
  switch (Dir) {
  case D_boil:
    return Association::Block;
  case D_end_boil:
    return Association::None;
  case D_boil_stir:
    return Association::LoopNest;
  case D_stir:
    return Association::LoopNest;
  } // switch (Dir)
  llvm_unreachable("Unexpected directive");
}

llvm::kit::Category llvm::kit::getDirectiveCategory(llvm::kit::Directive Dir) {
  switch (Dir) {
  case D_boil:
    return Category::Action;
  case D_end_boil:
    return Category::Action;
  case D_boil_stir:
    return Category::Action;
  case D_stir:
    return Category::Action;
  } // switch (Dir)
  llvm_unreachable("Unexpected directive");
}

llvm::kit::SourceLanguage llvm::kit::getDirectiveLanguages(llvm::kit::Directive D) {
  switch (D) {
  case D_boil:
    return SourceLanguage::C | SourceLanguage::Fortran;
  case D_end_boil:
    return SourceLanguage::Fortran;
  case D_boil_stir:
    return SourceLanguage::C | SourceLanguage::Fortran;
  case D_stir:
    return SourceLanguage::C | SourceLanguage::Fortran;
  } // switch(D)
  llvm_unreachable("Unexpected directive");
}

static_assert(sizeof(llvm::kit::Directive) == sizeof(int));
[[maybe_unused]] static const llvm::kit::Directive LeafConstructTable[][4] = {
    {llvm::kit::D_boil, static_cast<llvm::kit::Directive>(0), static_cast<llvm::kit::Directive>(-1), static_cast<llvm::kit::Directive>(-1),},
    {llvm::kit::D_stir, static_cast<llvm::kit::Directive>(0), static_cast<llvm::kit::Directive>(-1), static_cast<llvm::kit::Directive>(-1),},
    {llvm::kit::D_boil_stir, static_cast<llvm::kit::Directive>(2), llvm::kit::D_boil, llvm::kit::D_stir,},
    {llvm::kit::D_end_boil, static_cast<llvm::kit::Directive>(0), static_cast<llvm::kit::Directive>(-1), static_cast<llvm::kit::Directive>(-1),},
};

[[maybe_unused]] static auto LeafConstructTableEndDirective = LeafConstructTable + 3;

[[maybe_unused]] static const int LeafConstructTableOrdering[] = {
    0, 3, 2, 1,
};

#endif // GEN_DIRECTIVES_IMPL

