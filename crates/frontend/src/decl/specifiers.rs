//! Declaration specifiers.

use ast::{ExprKind, FloatKind, IntKind, Integer, Qualifiers, Type, TypeKind};
use preprocess::{TokenKind, Version};
use source::{Diagnostic, Span, Symbol};

use super::attribute::Attributes;
use crate::keyword::{Keyword, StorageClass, TypeWord};
use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Namespace};

/// `BITINT_MAXWIDTH`.
const BIT_INT_LIMIT: i128 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Declaration,
    Parameter,
    Member,
    TypeName,
}

pub(super) struct Specifiers {
    pub(super) context: Context,
    pub(super) span: Span,
    pub(super) ty: Type,
    /// False where the type is `int` by default.
    pub(super) has_type: bool,
    /// `__auto_type` or C23's `auto`: `ty` holds only the qualifiers.
    pub(super) is_inferred: bool,
    /// A struct, union or enumeration specifier is among them.
    pub(super) declares_tag: bool,
    pub(super) storage: Option<StorageClass>,
    pub(super) is_thread_local: bool,
    pub(super) is_constexpr: bool,
    pub(super) is_inline: bool,
    pub(super) is_noreturn: bool,
    /// From `_Alignas`.
    pub(super) align: Option<u32>,
    pub(super) attributes: Attributes,
}

/// The type specifiers so far.
#[derive(Default)]
struct Words {
    base: Option<TypeWord>,
    /// A typedef name, tag or `typeof`.
    named: Option<Type>,
    is_short: bool,
    longs: u8,
    signed: Option<bool>,
    is_complex: bool,
    bit_int_width: u16,
    is_invalid: bool,
}

impl Words {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.named.is_none() && !self.has_modifier()
    }

    fn has_modifier(&self) -> bool {
        self.is_short || self.longs > 0 || self.signed.is_some() || self.is_complex
    }

    fn add(&mut self, word: TypeWord) {
        self.is_invalid |= match word {
            TypeWord::Short => std::mem::replace(&mut self.is_short, true),
            TypeWord::Long => {
                self.longs = self.longs.saturating_add(1);
                false
            }
            TypeWord::Signed | TypeWord::Unsigned => self.signed.replace(word == TypeWord::Signed).is_some(),
            TypeWord::Complex => std::mem::replace(&mut self.is_complex, true),
            _ => self.base.replace(word).is_some(),
        };
    }

    fn add_named(&mut self, ty: Type) {
        self.is_invalid |= self.named.replace(ty).is_some();
    }
}

impl Parser<'_> {
    /// Whether the current token is an undeclared name that can only be meant as a type.
    pub(super) fn at_unknown_type_name(&self) -> bool {
        self.identifier_of(self.token).is_some_and(|name| self.scopes.lookup(name).is_none())
            && (self.identifier_of(self.peek(1)).is_some()
                || self.peek(1).kind == TokenKind::Star
                || matches!(self.keyword_of(self.peek(1)), Some(Keyword::Qualifier(_))))
    }

    /// specifiers: ( storage-class | type-specifier | qualifier | function-specifier | alignment | attribute )*
    pub(super) fn specifiers(&mut self, context: Context) -> Parsed<Specifiers> {
        self.nested(|p| p.specifier_list(context))
    }

    fn specifier_list(&mut self, context: Context) -> Parsed<Specifiers> {
        let first = self.position();
        let mut result = Specifiers {
            context,
            span: self.token.span,
            ty: Type::INT,
            has_type: false,
            is_inferred: false,
            declares_tag: false,
            storage: None,
            is_thread_local: false,
            is_constexpr: false,
            is_inline: false,
            is_noreturn: false,
            align: None,
            attributes: Attributes::default(),
        };
        let (mut words, mut qualifiers) = (Words::default(), Qualifiers::NONE);
        loop {
            match self.keyword() {
                Some(Keyword::Type(word)) => self.type_word(word, &mut words)?,
                Some(Keyword::Qualifier(Qualifiers::ATOMIC)) if self.peek(1).kind == TokenKind::LeftParen => {
                    words.add_named(self.atomic_specifier()?);
                }
                Some(Keyword::Qualifier(qualifier)) => {
                    self.advance();
                    qualifiers = qualifiers | qualifier;
                }
                Some(keyword @ (Keyword::Struct | Keyword::Union | Keyword::Enum)) => {
                    let is_alone = self.position() == first;
                    result.declares_tag = true;
                    words.add_named(match keyword {
                        Keyword::Enum => self.enum_specifier()?,
                        _ => self.record_specifier(keyword == Keyword::Union, is_alone)?,
                    });
                }
                Some(Keyword::Typeof { unqualified }) => words.add_named(self.typeof_specifier(unqualified)?),
                Some(Keyword::Alignas) => result.align = result.align.max(self.alignment_specifier()?),
                Some(Keyword::Attribute) => self.attributes(&mut result.attributes)?,
                Some(Keyword::Extension) => _ = self.advance(),
                Some(keyword) if keyword.starts_declaration() && keyword != Keyword::StaticAssert => {
                    self.declaration_specifier(keyword, &mut result);
                }
                Some(_) => break,
                None if self.at_standard_attribute() => self.attributes(&mut result.attributes)?,
                None if !words.is_empty() || result.is_inferred => break,
                None => match self.typedef_name(context) {
                    Some(ty) => words.add_named(ty),
                    None => break,
                },
            }
        }
        if self.position() > first {
            result.span = self.span_from(result.span);
        } else if context != Context::Declaration {
            return Err(self.expected("a type"));
        }
        result.has_type = !words.is_empty();
        if !result.has_type && result.storage == Some(StorageClass::Auto) && self.is_at_least(Version::C23) {
            (result.is_inferred, result.storage) = (true, None);
        }
        words.is_invalid |= result.is_inferred && result.has_type;
        let ty = self.combine(&words).unwrap_or_else(|| {
            self.invalid_specifiers(&words, result.span);
            Type::ERROR
        });
        if result.is_constexpr {
            qualifiers = qualifiers | Qualifiers::CONST;
        }
        result.ty = if result.is_inferred {
            Type::ERROR.with(qualifiers)
        } else {
            self.qualified(ty, qualifiers, result.span)
        };
        Ok(result)
    }

    #[cold]
    fn invalid_specifiers(&mut self, words: &Words, span: Span) {
        let mut error = Diagnostic::error(span, "invalid combination of type specifiers");
        if words.named.is_some_and(|ty| matches!(self.kind(ty), TypeKind::Record(_) | TypeKind::Enum(_))) {
            error = error.help("a ';' may be missing after the '}'");
        }
        self.report(error);
    }

    fn typedef_name(&mut self, context: Context) -> Option<Type> {
        let name = self.token.identifier()?;
        if let Some(ty) = self.typedef_of(self.token) {
            let span = self.advance().span;
            self.note_use(Entity::Typedef(ty), name, span);
            return Some(ty);
        }
        let must_be_type = context != Context::Declaration && self.previous_is_no_specifier();
        if !(self.at_unknown_type_name() || must_be_type && self.scopes.lookup(name).is_none()) {
            return None;
        }
        let span = self.advance().span;
        if self.undeclared.insert(name) {
            let mut error = Diagnostic::error(span, format!("unknown type name '{}'", self.name(name)));
            if let Some(&crate::scope::Binding { entity: Entity::Tag(ty), .. }) =
                self.scopes.binding(name, Namespace::Tag)
            {
                error = error.help(format!("write {}", self.quote(ty)));
            }
            self.report(error);
        }
        Some(Type::ERROR)
    }

    fn previous_is_no_specifier(&self) -> bool {
        self.tokens[self.position().saturating_sub(1)].kind != TokenKind::Identifier
    }

    /// A storage class or function specifier.
    fn declaration_specifier(&mut self, keyword: Keyword, result: &mut Specifiers) {
        let is_allowed = result.context == Context::Declaration
            || (result.context == Context::Parameter && keyword == Keyword::Storage(StorageClass::Register));
        match keyword {
            _ if !is_allowed => self.error(self.token.span, format!("'{}' is not allowed here", self.word())),
            Keyword::Storage(class) => match (result.storage.replace(class), class) {
                (None, _) => {}
                (Some(StorageClass::Auto), other) | (Some(other), StorageClass::Auto)
                    if self.is_at_least(Version::C23) =>
                {
                    (result.is_inferred, result.storage) = (true, Some(other));
                }
                _ => self.error(self.token.span, "a declaration can have only one storage class"),
            },
            Keyword::ThreadLocal => result.is_thread_local = true,
            Keyword::Constexpr => result.is_constexpr = true,
            Keyword::Inline => result.is_inline = true,
            Keyword::Noreturn => result.is_noreturn = true,
            _ => result.is_inferred = true,
        }
        self.advance();
    }

    fn type_word(&mut self, word: TypeWord, words: &mut Words) -> Parsed<()> {
        if word == TypeWord::Unsupported {
            self.error(self.token.span, format!("'{}' is not supported", self.word()));
        }
        let span = self.advance().span;
        words.add(word);
        if word == TypeWord::BitInt {
            match self.in_parentheses(|p| p.integer_constant_expression("the width of '_BitInt'"))? {
                Some(width @ 1..=BIT_INT_LIMIT) => words.bit_int_width = width as u16,
                width => {
                    if width.is_some() {
                        self.error(
                            span,
                            format!("the width of '_BitInt' must be between 1 and {BIT_INT_LIMIT}"),
                        );
                    }
                    words.base = Some(TypeWord::Unsupported);
                }
            }
        }
        Ok(())
    }

    /// The type that the words name together, if they name one.
    fn combine(&mut self, words: &Words) -> Option<Type> {
        use IntKind::*;
        if words.is_invalid {
            return None;
        }
        if let Some(ty) = words.named {
            return ((words.base.is_none() && !words.has_modifier()) || self.is_error(ty)).then_some(ty);
        }
        let int = |signed, unsigned| Type::int(if words.signed == Some(false) { unsigned } else { signed });
        let real = match (words.base, words.is_short, words.longs, words.signed) {
            (Some(TypeWord::Unsupported), ..) => return Some(Type::ERROR),
            (Some(TypeWord::Void), false, 0, None) if !words.is_complex => Type::VOID,
            (Some(TypeWord::Bool), false, 0, None) if !words.is_complex => Type::BOOL,
            (Some(TypeWord::Char), false, 0, None) => self.char_type,
            (Some(TypeWord::Char), false, 0, _) => int(SChar, UChar),
            (None, false, 0, None) if words.is_complex => Type::DOUBLE,
            (Some(TypeWord::Int) | None, true, 0, _) => int(Short, UShort),
            (Some(TypeWord::Int) | None, false, 0, _) => int(Int, UInt),
            (Some(TypeWord::Int) | None, false, 1, _) => int(Long, ULong),
            (Some(TypeWord::Int) | None, false, 2, _) => int(LongLong, ULongLong),
            (Some(TypeWord::Int128), false, 0, _) => int(Int128, UInt128),
            (Some(TypeWord::BitInt), false, 0, signed)
                if words.bit_int_width > 1 || signed == Some(false) =>
            {
                let integer = Integer { bits: words.bit_int_width, signed: signed != Some(false) };
                self.unit.types.intern(TypeKind::BitInt(integer))
            }
            (Some(TypeWord::Float(FloatKind::Double)), false, 1, None) => Type::float(FloatKind::LongDouble),
            (Some(TypeWord::Float(kind)), false, 0, None) => Type::float(kind),
            _ => return None,
        };
        Some(if words.is_complex { self.complex_of(real) } else { real })
    }

    /// Adds qualifiers that the type may have.
    pub(super) fn qualified(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Type {
        if qualifiers == Qualifiers::NONE || self.is_error(ty) {
            return ty;
        }
        let pointee = self.unit.types.pointee(self.unit.types.innermost_element(ty));
        if qualifiers.contains(Qualifiers::RESTRICT) && pointee.is_none_or(|to| self.is_function(to)) {
            self.error(span, format!("'restrict' needs a pointer to an object, not {}", self.quote(ty)));
        } else if qualifiers.contains(Qualifiers::ATOMIC) && (self.is_array(ty) || self.is_function(ty)) {
            self.error(span, format!("'_Atomic' cannot be applied to {}", self.quote(ty)));
        } else if !self.is_function(ty) {
            return self.unit.types.qualify(ty, qualifiers);
        }
        ty
    }

    /// `_Atomic` `(` type-name `)`
    fn atomic_specifier(&mut self) -> Parsed<Type> {
        let span = self.advance().span;
        let ty = self.in_parentheses(Self::type_name)?;
        if ty.qualifiers() != Qualifiers::NONE {
            self.error(span, format!("'_Atomic' cannot be applied to the qualified type {}", self.quote(ty)));
        }
        Ok(self.qualified(ty, Qualifiers::ATOMIC, span))
    }

    /// `typeof` `(` ( type-name | expression ) `)`
    fn typeof_specifier(&mut self, unqualified: bool) -> Parsed<Type> {
        self.advance();
        let ty = self.in_parentheses(|p| {
            if p.starts_type_name(p.token) {
                return p.type_name();
            }
            let operand = p.expression()?;
            let ty = p.type_of(operand);
            if p.unit[operand].kind.is_place() && p.bit_field(operand).is_some() {
                p.error(p.span_of(operand), "'typeof' cannot be applied to a bit-field");
            }
            if p.is_variably_modified(ty) && p.has_side_effects(operand) {
                // Such an operand is evaluated, which also defines the array lengths in it.
                let (effects, span) = (p.value(operand), p.span_of(operand));
                let zero = p.integer(0, Type::ULONG, span);
                let evaluated = p.add(ExprKind::Comma(effects, zero), Type::ULONG, span);
                p.new_length(evaluated);
            }
            Ok(ty)
        })?;
        Ok(if unqualified { self.unqualified(ty) } else { ty })
    }

    /// `_Alignas` `(` ( type-name | constant-expression ) `)`
    fn alignment_specifier(&mut self) -> Parsed<Option<u32>> {
        self.advance();
        self.in_parentheses(|p| {
            if !p.starts_type_name(p.token) {
                return p.alignment();
            }
            let ty = p.unevaluated_type_name()?;
            Ok(Some(p.unit.types.align_of(ty)))
        })
    }

    /// The alignment that `_Alignas` asks for, if it is not less than the type's own.
    pub(super) fn checked_alignment(&mut self, specifiers: &Specifiers, ty: Type, span: Span) -> Option<u32> {
        let align = specifiers.align?;
        if align < self.unit.types.align_of(ty) {
            self.error(span, format!("'_Alignas' cannot reduce the alignment of {}", self.quote(ty)));
        }
        Some(align)
    }

    pub(super) fn check_implicit_int(&mut self, specifiers: &Specifiers, name: Symbol, span: Span) {
        if !specifiers.has_type && !specifiers.is_inferred && self.is_at_least(Version::C99) {
            self.warn(span, "implicit-int", format!("the type of '{}' defaults to 'int'", self.name(name)));
        }
    }
}
