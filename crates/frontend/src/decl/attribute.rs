//! GNU and C23 attributes.

use ast::{FloatKind, FunctionId, Strictness, Type, TypeKind, Visibility};
use preprocess::TokenKind;
use source::{Span, Symbol};

use crate::keyword::Keyword;
use crate::lint::Format;
use crate::parser::{Parsed, Parser};
use crate::scope::Entity;
use crate::types::integer_of_size;

/// The greatest alignment that an ELF object can ask for.
const ALIGN_LIMIT: i128 = 1 << 28;
const DEFAULT_PRIORITY: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Alias(Symbol),
    Aligned(u32),
    AlwaysInline,
    Cleanup(FunctionId),
    Cold,
    Const,
    Constructor(u16),
    /// `deprecated`, or `unavailable` if it is an error.
    Discouraged {
        reason: Option<Symbol>,
        is_error: bool,
    },
    Destructor(u16),
    Format(Format),
    GnuInline,
    Hot,
    Malloc,
    MayAlias,
    Mode(Symbol),
    Noinline,
    Noreturn,
    Optimize(Strictness),
    Packed,
    Pure,
    ReturnsTwice,
    Section(Symbol),
    /// Whether a vector variant without a mask is wanted, and one with.
    Simd([bool; 2]),
    Target(Symbol),
    TransparentUnion,
    Unused,
    Used,
    VectorSize(u64),
    Visibility(Visibility),
    Weak,
    WeakReference(Option<Symbol>),
    WarnUnusedResult,
}

#[derive(Clone, Default)]
pub(crate) struct Attributes(Vec<(Attribute, Span)>);

impl Attributes {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Attribute, Span)> {
        self.0.iter().copied()
    }

    pub(crate) fn has(&self, attribute: Attribute) -> bool {
        self.0.iter().any(|entry| entry.0 == attribute)
    }

    pub(crate) fn align(&self) -> Option<u32> {
        self.iter()
            .filter_map(|entry| if let Attribute::Aligned(align) = entry.0 { Some(align) } else { None })
            .max()
    }
}

type Arguments = for<'p, 'a> fn(&'p mut Parser<'a>) -> Parsed<Option<Attribute>>;

enum Syntax {
    /// It takes no arguments, or none that matter.
    Flag(Attribute),
    /// How to read what is in its parentheses, and what it means without them if they are optional.
    Arguments(Arguments, Option<Attribute>),
    /// It only helps warnings, tools or the optimiser, so a program means the same without it.
    Advice,
    /// It changes what a program means in a way that is not implemented.
    Unsupported,
}

fn syntax(name: &str) -> Option<Syntax> {
    use Attribute::*;
    use Syntax::{Advice, Arguments, Flag, Unsupported};
    Some(match name {
        "nothrow"
        | "leaf"
        | "nonnull"
        | "access"
        | "alloc_align"
        | "alloc_size"
        | "artificial"
        | "assume"
        | "assume_aligned"
        | "cf_check"
        | "counted_by"
        | "designated_init"
        | "error"
        | "fallthrough"
        | "fd_arg"
        | "fd_arg_read"
        | "fd_arg_write"
        | "flatten"
        | "format_arg"
        | "gcc_struct"
        | "no_icf"
        | "no_instrument_function"
        | "no_profile_instrument_function"
        | "no_reorder"
        | "no_sanitize"
        | "no_sanitize_address"
        | "no_address_safety_analysis"
        | "no_sanitize_coverage"
        | "no_sanitize_thread"
        | "no_sanitize_undefined"
        | "no_split_stack"
        | "no_stack_limit"
        | "no_stack_protector"
        | "noclone"
        | "nocf_check"
        | "nocommon"
        | "nonstring"
        | "noplt"
        | "reproducible"
        | "returns_nonnull"
        | "sentinel"
        | "stack_protect"
        | "sysv_abi"
        | "tls_model"
        | "uninitialized"
        | "unsequenced"
        | "warning"
        | "warn_if_not_aligned" => Advice,
        // The conventions of 32-bit x86, which mean nothing on x86-64.
        "cdecl" | "fastcall" | "regparm" | "stdcall" | "thiscall" | "force_align_arg_pointer" => Advice,
        "common"
        | "copy"
        | "ifunc"
        | "interrupt"
        | "ms_abi"
        | "ms_struct"
        | "naked"
        | "no_caller_saved_registers"
        | "noinit"
        | "patchable_function_entry"
        | "persistent"
        | "scalar_storage_order"
        | "symver"
        | "target_clones"
        | "zero_call_used_regs"
        | "ext_vector_type"
        | "overloadable" => Unsupported,
        "always_inline" => Flag(AlwaysInline),
        "cold" => Flag(Cold),
        "const" => Flag(Const),
        "gnu_inline" => Flag(GnuInline),
        "hot" => Flag(Hot),
        "may_alias" => Flag(MayAlias),
        "noinline" | "noipa" => Flag(Noinline),
        "noreturn" | "_Noreturn" => Flag(Noreturn),
        "packed" => Flag(Packed),
        "pure" => Flag(Pure),
        "returns_twice" => Flag(ReturnsTwice),
        "transparent_union" => Flag(TransparentUnion),
        "unused" | "maybe_unused" => Flag(Unused),
        "used" | "retain" | "externally_visible" => Flag(Used),
        "warn_unused_result" | "nodiscard" => Flag(WarnUnusedResult),
        "weak" => Flag(Weak),
        "alias" => Arguments(|p| Ok(Some(Alias(p.string_argument()?))), None),
        "aligned" => Arguments(|p| Ok(p.alignment()?.map(Aligned)), Some(Aligned(16))),
        "cleanup" => Arguments(|p| p.cleanup_argument(), None),
        "constructor" => {
            Arguments(|p| Ok(p.priority()?.map(Constructor)), Some(Constructor(DEFAULT_PRIORITY)))
        }
        "destructor" => Arguments(|p| Ok(p.priority()?.map(Destructor)), Some(Destructor(DEFAULT_PRIORITY))),
        "deprecated" => Arguments(
            |p| Ok(Some(Discouraged { reason: Some(p.string_argument()?), is_error: false })),
            Some(Discouraged { reason: None, is_error: false }),
        ),
        "unavailable" => Arguments(
            |p| Ok(Some(Discouraged { reason: Some(p.string_argument()?), is_error: true })),
            Some(Discouraged { reason: None, is_error: true }),
        ),
        // With arguments it only names the deallocator.
        "malloc" => Arguments(|p| p.expression().map(|_| None), Some(Malloc)),
        "format" => Arguments(|p| p.format_arguments(), None),
        "mode" => Arguments(|p| Ok(Some(Mode(p.expect_identifier()?.0))), None),
        "optimize" => Arguments(|p| p.optimize_arguments(), None),
        "section" => Arguments(|p| Ok(Some(Section(p.string_argument()?))), None),
        "simd" => Arguments(|p| p.simd_argument(), Some(Simd([true, true]))),
        "target" => Arguments(|p| p.target_arguments(), None),
        "vector_size" => Arguments(|p| p.vector_size_argument(), None),
        "visibility" => Arguments(|p| p.visibility_argument(), None),
        "weakref" => {
            Arguments(|p| Ok(Some(WeakReference(Some(p.string_argument()?)))), Some(WeakReference(None)))
        }
        _ => return None,
    })
}

pub(crate) fn is_supported(name: &str) -> bool {
    syntax(name).is_some_and(|syntax| !matches!(syntax, Syntax::Unsupported))
}

fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

pub(crate) fn visibility_named(name: &str) -> Option<Visibility> {
    match name {
        "default" => Some(Visibility::Default),
        "protected" => Some(Visibility::Protected),
        "hidden" | "internal" => Some(Visibility::Hidden),
        _ => None,
    }
}

impl Parser<'_> {
    #[inline]
    pub(crate) fn at_standard_attribute(&self) -> bool {
        self.at(TokenKind::LeftBracket) && self.peek(1).kind == TokenKind::LeftBracket
    }

    #[inline]
    pub(crate) fn at_attribute(&self) -> bool {
        self.keyword() == Some(Keyword::Attribute) || self.at_standard_attribute()
    }

    /// ( `__attribute__` `((` attribute-list `))` | `[[` attribute-list `]]` )*
    #[inline]
    pub(crate) fn attributes(&mut self, out: &mut Attributes) -> Parsed<()> {
        while self.at_attribute() {
            self.attribute_specifier(out)?;
        }
        Ok(())
    }

    fn attribute_specifier(&mut self, out: &mut Attributes) -> Parsed<()> {
        let (open, close) = match self.eat_keyword(Keyword::Attribute) {
            true => (TokenKind::LeftParen, TokenKind::RightParen),
            false => (TokenKind::LeftBracket, TokenKind::RightBracket),
        };
        self.expect(open)?;
        self.expect(open)?;
        loop {
            if self.at(TokenKind::Identifier) {
                self.attribute(out, open == TokenKind::LeftBracket)?;
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(close)?;
        self.expect(close)?;
        Ok(())
    }

    /// attribute: ( identifier `::` )? identifier ( `(` arguments `)` )?
    fn attribute(&mut self, out: &mut Attributes, is_bracketed: bool) -> Parsed<()> {
        let mut is_foreign =
            is_bracketed && preprocess::standard_attribute(without_underscores(self.word())).is_none();
        if self.peek(1).kind == TokenKind::Colon && self.peek(2).kind == TokenKind::Colon {
            is_foreign = without_underscores(self.word()) != "gnu";
            if without_underscores(self.word()) == "omp" && self.options.openmp.is_some() {
                self.error(
                    self.token.span,
                    "expected 'omp::directive(…)', 'omp::sequence(…)' or 'omp::decl(…)'",
                );
            }
            self.seek(self.position() + 3);
        }
        let name = self.token.identifier().ok_or_else(|| self.expected("the name of an attribute"))?;
        let span = self.advance().span;
        let has_arguments = self.at(TokenKind::LeftParen) && self.peek(1).kind != TokenKind::RightParen;
        let name = without_underscores(self.name(name));
        match syntax(name).filter(|_| !is_foreign) {
            Some(Syntax::Advice) => {}
            Some(Syntax::Arguments(parse, _)) if has_arguments => {
                out.0.extend(self.in_parentheses(parse)?.map(|attribute| (attribute, span)));
                return Ok(());
            }
            Some(Syntax::Flag(attribute) | Syntax::Arguments(_, Some(attribute))) => {
                out.0.push((attribute, span))
            }
            Some(Syntax::Arguments(..)) => {
                self.error(span, format!("the '{name}' attribute needs an argument"))
            }
            Some(Syntax::Unsupported) => {
                self.error(span, format!("the '{name}' attribute is not implemented"))
            }
            None => self.warn(span, "attributes", format!("unknown attribute '{name}' is ignored")),
        }
        if self.at(TokenKind::LeftParen) { self.skip_balanced() } else { Ok(()) }
    }

    fn string_argument(&mut self) -> Parsed<Symbol> {
        let text = self.plain_string()?;
        Ok(self.intern(&text))
    }

    /// A constant expression that is a power of two, or zero for no alignment.
    pub(super) fn alignment(&mut self) -> Parsed<Option<u32>> {
        let start = self.token.span;
        Ok(match self.integer_constant_expression("an alignment")? {
            None | Some(0) => None,
            Some(align @ 1..=ALIGN_LIMIT) if align.count_ones() == 1 => Some(align as u32),
            Some(_) => {
                self.error(
                    self.span_from(start),
                    format!("an alignment must be a power of two, at most {ALIGN_LIMIT}"),
                );
                None
            }
        })
    }

    fn priority(&mut self) -> Parsed<Option<u16>> {
        let start = self.token.span;
        let priority = self.integer_constant_expression("a priority")?.map(u16::try_from).transpose();
        priority.map_err(|_| self.fail(start, "a priority must be between 0 and 65535"))
    }

    fn cleanup_argument(&mut self) -> Parsed<Option<Attribute>> {
        let (name, span) = self.expect_identifier()?;
        let Some(Entity::Function(id)) = self.scopes.lookup(name) else {
            self.error(span, "the argument of 'cleanup' must be a function");
            return Ok(None);
        };
        self.function_facts[id].is_used = true;
        Ok(Some(Attribute::Cleanup(id)))
    }

    fn optimize_arguments(&mut self) -> Parsed<Option<Attribute>> {
        let mut strictness = Strictness::default();
        loop {
            let span = self.token.span;
            if !self.eat(TokenKind::Number) {
                let options = self.plain_string()?;
                strictness |= self.strictness(&options, span);
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(Some(Attribute::Optimize(strictness)));
            }
        }
    }

    /// Of the options of `optimize`, only those count that define what would be undefined or unspecified.
    pub(crate) fn strictness(&mut self, options: &str, span: Span) -> Strictness {
        let mut strictness = Strictness::default();
        for option in options.split(',').map(|option| option.trim().trim_start_matches("-f")) {
            match option {
                "wrapv" | "no-strict-overflow" => strictness.wraps = true,
                "no-strict-aliasing" => strictness.aliases_freely = true,
                "fp-contract=off" => strictness.never_fuses = true,
                "no-fast-math"
                | "no-finite-math-only"
                | "no-associative-math"
                | "no-unsafe-math-optimizations" => strictness.no_fast_math = true,
                "trapv" | "no-delete-null-pointer-checks" | "rounding-math" => {
                    self.error(span, format!("'optimize' is not implemented for '{option}'"))
                }
                _ => {}
            }
        }
        strictness
    }

    /// identifier `,` constant-expression `,` constant-expression
    fn format_arguments(&mut self) -> Parsed<Option<Attribute>> {
        let family = without_underscores(self.word()).trim_start_matches("gnu_");
        let scans = ["printf", "scanf"].iter().position(|&known| known == family).map(|index| index == 1);
        self.expect(TokenKind::Identifier)?;
        let mut number = || {
            self.expect(TokenKind::Comma)?;
            Ok(self.integer_constant_expression("a parameter's number")?.and_then(|n| u16::try_from(n).ok()))
        };
        let numbers = number()?.zip(number()?);
        Ok(scans
            .zip(numbers)
            .map(|(scans, (string, first))| Attribute::Format(Format { scans, string, first })))
    }

    fn simd_argument(&mut self) -> Parsed<Option<Attribute>> {
        let span = self.token.span;
        match &*self.plain_string()? {
            "notinbranch" => Ok(Some(Attribute::Simd([true, false]))),
            "inbranch" => Ok(Some(Attribute::Simd([false, true]))),
            _ => Err(self.fail(span, "the argument of 'simd' is \"inbranch\" or \"notinbranch\"")),
        }
    }

    fn target_arguments(&mut self) -> Parsed<Option<Attribute>> {
        let mut list = self.plain_string()?;
        while self.eat(TokenKind::Comma) {
            list = format!("{list},{}", self.plain_string()?);
        }
        Ok(Some(Attribute::Target(self.intern(&list))))
    }

    fn vector_size_argument(&mut self) -> Parsed<Option<Attribute>> {
        let size = self.integer_constant_expression("the size of a vector")?;
        Ok(size.map(|size| Attribute::VectorSize(u64::try_from(size).unwrap_or(0))))
    }

    fn visibility_argument(&mut self) -> Parsed<Option<Attribute>> {
        let span = self.token.span;
        let visibility = visibility_named(&self.plain_string()?);
        if visibility.is_none() {
            self.error(span, "a visibility is \"default\", \"hidden\", \"protected\" or \"internal\"");
        }
        Ok(visibility.map(Attribute::Visibility))
    }

    /// Applies `mode` and `vector_size` to the specifiers' type. `is_whole` if nothing is derived from it.
    #[inline]
    pub(super) fn apply_type_attributes(
        &mut self,
        mut ty: Type,
        attributes: &Attributes,
        is_whole: bool,
    ) -> Type {
        for (attribute, span) in attributes.iter() {
            let changed = match attribute {
                _ if self.is_error(ty) => continue,
                Attribute::Mode(mode) => self
                    .type_with_mode(ty, mode)
                    .filter(|_| is_whole)
                    .ok_or_else(|| format!("mode '{}' is not implemented for this type", self.name(mode))),
                Attribute::VectorSize(size) => self.vector_type(ty, size),
                _ => continue,
            };
            ty = changed.map(|changed| changed.with(ty.qualifiers())).unwrap_or_else(|message| {
                self.error(span, message);
                Type::ERROR
            });
        }
        ty
    }

    fn type_with_mode(&mut self, ty: Type, mode: Symbol) -> Option<Type> {
        let mode = without_underscores(self.name(mode));
        if let Some(integer) = self.unit.types.integer(ty) {
            let size = match mode {
                "QI" | "byte" => 1,
                "HI" => 2,
                "SI" => 4,
                "DI" | "word" | "pointer" | "unwind_word" | "libgcc_cmp_return" | "libgcc_shift_count" => 8,
                "TI" => 16,
                _ => return None,
            };
            return integer_of_size(size, integer.signed);
        }
        let real = Type::float(match mode.strip_suffix(if self.is_complex(ty) { 'C' } else { 'F' })? {
            "H" => FloatKind::Float16,
            "S" => FloatKind::Float,
            "D" => FloatKind::Double,
            "X" => FloatKind::LongDouble,
            "T" => FloatKind::Float128,
            _ => return None,
        });
        if self.is_complex(ty) { Some(self.complex_of(real)) } else { self.is_float(ty).then_some(real) }
    }

    fn vector_type(&mut self, element: Type, size: u64) -> Result<Type, String> {
        let element_size = match self.kind(element) {
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Enum(_) => self.unit.types.size_of(element),
            _ => None,
        };
        let element_size =
            element_size.ok_or_else(|| format!("a vector cannot hold {}", self.quote(element)))?;
        match u16::try_from(size / element_size) {
            Ok(count) if count.is_power_of_two() && size.is_multiple_of(element_size) => {
                let element = self.plain(element);
                Ok(self.unit.types.intern(TypeKind::Vector(element, count)))
            }
            _ => Err("a vector's size must be its element's size times a power of two, up to 32768".into()),
        }
    }
}
