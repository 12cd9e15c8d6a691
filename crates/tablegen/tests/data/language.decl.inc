#ifndef LLVM_Kitchen_INC
#define LLVM_Kitchen_INC

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitmaskEnum.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Frontend/Directive/Spelling.h"
#include "llvm/Support/Compiler.h"
#include <cstddef>
#include <utility>

namespace llvm {

namespace kit {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

enum class Association {
  Block,
  First_ = Block,
  LoopNest,
  None,
  Last_ = None,
};

static constexpr std::size_t Association_enumSize = 3;

enum class Category {
  Action,
  First_ = Action,
  Last_ = Action,
};

static constexpr std::size_t Category_enumSize = 1;

enum class SourceLanguage : uint32_t {
  C = 1U,
  Fortran = 2U,
  LLVM_MARK_AS_BITMASK_ENUM(/*LargestValue=*/Fortran)
};

static constexpr std::size_t SourceLanguage_enumSize = 2;

enum class Directive {
  D_boil,
  First_ = D_boil,
  D_end_boil,
  D_boil_stir,
  D_stir,
  Last_ = D_stir,
};

static constexpr std::size_t Directive_enumSize = 4;

constexpr auto D_boil = Directive::D_boil;
constexpr auto D_end_boil = Directive::D_end_boil;
constexpr auto D_boil_stir = Directive::D_boil_stir;
constexpr auto D_stir = Directive::D_stir;

enum class Clause {
  C_heat_level,
  First_ = C_heat_level,
  C_lid,
  C_minutes,
  C_other,
  Last_ = C_other,
};

static constexpr std::size_t Clause_enumSize = 4;

constexpr auto C_heat_level = Clause::C_heat_level;
constexpr auto C_lid = Clause::C_lid;
constexpr auto C_minutes = Clause::C_minutes;
constexpr auto C_other = Clause::C_other;

enum class HeatKind {
  Low=1,
  High=2,
};

constexpr auto Low = HeatKind::Low;
constexpr auto High = HeatKind::High;

// Enumeration helper functions
LLVM_ABI std::pair<Directive, directive::VersionRange> getKitchenDirectiveKindAndVersions(StringRef Str);
inline Directive getKitchenDirectiveKind(StringRef Str) {
  return getKitchenDirectiveKindAndVersions(Str).first;
}

LLVM_ABI StringRef getKitchenDirectiveName(Directive D, unsigned Ver = 0);

LLVM_ABI std::pair<Clause, directive::VersionRange> getKitchenClauseKindAndVersions(StringRef Str);

inline Clause getKitchenClauseKind(StringRef Str) {
  return getKitchenClauseKindAndVersions(Str).first;
}

LLVM_ABI StringRef getKitchenClauseName(Clause C, unsigned Ver = 0);

/// Return true if \p C is a valid clause for \p D in version \p Version.
LLVM_ABI bool isAllowedClauseForDirective(Directive D, Clause C, unsigned Version);

constexpr std::size_t getMaxLeafCount() { return 2; }
LLVM_ABI Association getDirectiveAssociation(Directive D);
LLVM_ABI Category getDirectiveCategory(Directive D);
LLVM_ABI SourceLanguage getDirectiveLanguages(Directive D);
LLVM_ABI HeatKind getHeatKind(StringRef Str);
LLVM_ABI StringRef getKitchenHeatKindName(HeatKind x);

} // namespace kit

template <> struct enum_iteration_traits<kit::Association> {
  static constexpr bool is_iterable = true;
};

template <> struct enum_iteration_traits<kit::Category> {
  static constexpr bool is_iterable = true;
};

template <> struct enum_iteration_traits<kit::Directive> {
  static constexpr bool is_iterable = true;
};

template <> struct enum_iteration_traits<kit::Clause> {
  static constexpr bool is_iterable = true;
};

} // namespace llvm

#endif // LLVM_Kitchen_INC

