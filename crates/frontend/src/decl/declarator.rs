//! Declarators and parameter lists.
//!
//! A declarator is read into a list of derivations, from the name outwards. The list is then applied to
//! the specifiers' type from its far end.

use ast::{
    ArrayLength, Automatic, ExprId, Qualifiers, Signature, Storage, Type, TypeKind, Variable, VariableId,
};
use preprocess::{TokenKind, Version};
use smallvec::SmallVec;
use source::{Span, Symbol};

use super::attribute::{Attribute, Attributes};
use super::specifiers::{Context, Specifiers};
use crate::keyword::{Keyword, StorageClass};
use crate::parser::{Parsed, Parser, Reported};
use crate::scope::{Binding, Entity, Namespace};

/// How many pointers, arrays, functions and parameters one type may have, typedef names written out.
/// It bounds every recursion over a type.
const COMPLEXITY_LIMIT: u32 = 4096;
/// The largest object, in bytes. Its offsets in bits still fit in 64.
pub(super) const SIZE_LIMIT: u64 = (1 << 60) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Forbidden,
}

pub(super) struct Declarator {
    pub(super) name: Option<Symbol>,
    /// Of the name, or of where it would be.
    pub(super) span: Span,
    pub(super) ty: Type,
    /// The specifiers' and its own.
    pub(super) attributes: Attributes,
    /// The `asm` label.
    pub(super) symbol: Option<Symbol>,
    /// If the declarator itself makes the name a function.
    pub(super) parameters: Option<Box<Parameters>>,
    /// Those in the first brackets of a parameter.
    array_qualifiers: Qualifiers,
}

#[derive(Default)]
pub(super) struct Parameters {
    pub(super) variables: Vec<VariableId>,
    /// The identifier list of an old-style definition.
    pub(super) names: Vec<(Symbol, Span)>,
    pub(super) is_prototype: bool,
    is_variadic: bool,
    /// All that the list declares, for the function's body to see.
    pub(super) bindings: Vec<Binding>,
    /// The variable array lengths of the parameters' types.
    pub(super) lengths: Vec<VariableId>,
}

impl Parameters {
    pub(super) fn is_old_style(&self) -> bool {
        !self.names.is_empty()
    }
}

enum Derivation {
    Pointer(Qualifiers),
    Array { length: ArrayLength, qualifiers: Qualifiers, is_static: bool },
    Function(Box<Parameters>),
}

type Derivations = SmallVec<[(Derivation, Span); 4]>;

impl Parser<'_> {
    /// declarator asm-label? attribute*
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let mut result = Declarator {
            name: None,
            span: if naming == Naming::Required { self.token.span } else { specifiers.span },
            ty: specifiers.ty,
            attributes: specifiers.attributes.clone(),
            symbol: None,
            parameters: None,
            array_qualifiers: Qualifiers::NONE,
        };
        let mut derivations = Derivations::new();
        self.derivations(naming, specifiers.context, &mut result, &mut derivations)?;
        if specifiers.context == Context::Declaration && self.eat_keyword(Keyword::Asm) {
            let symbol = self.in_parentheses(Self::plain_string)?;
            result.symbol = Some(self.intern(&symbol));
        }
        self.attributes(&mut result.attributes)?;
        let is_derived = !derivations.is_empty();
        if derivations.len() > COMPLEXITY_LIMIT as usize {
            return Err(self.too_complex(result.span));
        }
        if specifiers.is_inferred && is_derived {
            return Err(self.fail(result.span, "a declaration that infers its type needs a plain identifier"));
        }
        result.ty = self.apply_type_attributes(result.ty, &result.attributes, !is_derived);
        while let Some((derivation, span)) = derivations.pop() {
            let is_outermost = derivations.is_empty();
            result.ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.pointer_to(result.ty);
                    self.qualified(pointer, qualifiers, span)
                }
                Derivation::Array { length, qualifiers, is_static } => {
                    let is_adjusted = is_outermost && specifiers.context == Context::Parameter;
                    if (is_static || qualifiers != Qualifiers::NONE) && !is_adjusted {
                        self.error(
                            span,
                            "'static' and qualifiers can only be in a parameter's first brackets",
                        );
                    }
                    result.array_qualifiers = qualifiers;
                    self.array_type(result.ty, length, span)
                }
                Derivation::Function(parameters) => {
                    let ty = self.function_type(result.ty, &parameters, span);
                    if is_outermost && specifiers.context == Context::Declaration {
                        result.parameters = Some(parameters);
                    } else {
                        self.check_prototype(&parameters);
                    }
                    ty
                }
            };
        }
        if is_derived && self.remaining_budget(result.ty, COMPLEXITY_LIMIT).is_none() {
            self.too_complex(result.span);
            result.ty = Type::ERROR;
        }
        Ok(result)
    }

    fn too_complex(&mut self, span: Span) -> Reported {
        self.fail(span, format!("the type has more than {COMPLEXITY_LIMIT} parts"))
    }

    /// What is left of `budget` after one for each part of the type.
    fn remaining_budget(&self, ty: Type, budget: u32) -> Option<u32> {
        let budget = budget.checked_sub(1)?;
        match (self.kind(ty), self.unit.types.signature(ty)) {
            (TypeKind::Pointer(inner) | TypeKind::Array(inner, _), _) => self.remaining_budget(inner, budget),
            (_, Some(signature)) => {
                let mut parts = signature.parameters.iter().chain([&signature.result]);
                parts.try_fold(budget, |budget, &part| self.remaining_budget(part, budget))
            }
            _ => Some(budget),
        }
    }

    /// declarator: ( `*` qualifier* )* ( identifier | `(` declarator `)` )? ( array | function )*
    fn derivations(
        &mut self,
        naming: Naming,
        context: Context,
        result: &mut Declarator,
        out: &mut Derivations,
    ) -> Parsed<()> {
        let mut pointers = SmallVec::<[(Qualifiers, Span); 4]>::new();
        self.attributes(&mut result.attributes)?;
        while self.at(TokenKind::Star) {
            let span = self.advance().span;
            pointers.push((self.qualifier_list(&mut result.attributes)?, span));
        }
        if let Some(name) = self.identifier_of(self.token).filter(|_| naming != Naming::Forbidden) {
            (result.name, result.span) = (Some(name), self.advance().span);
        } else if self.at(TokenKind::LeftParen)
            && (naming == Naming::Required || !self.at_parameter_list()?)
        {
            self.nested(|p| p.in_parentheses(|p| p.derivations(naming, context, result, out)))?;
        } else if naming == Naming::Required {
            return Err(self.expected("an identifier or '('"));
        }
        loop {
            let start = self.token.span;
            let derivation = match self.token.kind {
                TokenKind::LeftBracket if self.at_standard_attribute() => {
                    self.attributes(&mut result.attributes)?;
                    continue;
                }
                TokenKind::LeftBracket => self.array_declarator(context, &mut result.attributes)?,
                TokenKind::LeftParen => Derivation::Function(
                    self.nested(|p| p.scoped(|p| p.in_parentheses(Self::parameter_list)))?,
                ),
                _ => break,
            };
            out.push((derivation, self.span_from(start)));
        }
        out.extend(
            pointers.into_iter().rev().map(|(qualifiers, span)| (Derivation::Pointer(qualifiers), span)),
        );
        Ok(())
    }

    /// Whether the `(` in a declarator that need not have a name opens parameters.
    fn at_parameter_list(&mut self) -> Parsed<bool> {
        let start = self.position();
        self.advance();
        while self.eat_keyword(Keyword::Attribute) {
            self.skip_balanced()?;
        }
        let is_list = matches!(self.token.kind, TokenKind::RightParen | TokenKind::Ellipsis)
            || self.keyword().is_some()
            || self.typedef_of(self.token).is_some()
            || self.at_standard_attribute();
        self.seek(start);
        Ok(is_list)
    }

    fn qualifier_list(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Some(Keyword::Qualifier(qualifier)) = self.keyword() else { return Ok(qualifiers) };
            qualifiers = qualifiers | qualifier;
            self.advance();
        }
    }

    /// array: `[` `static`? qualifier* `static`? ( assignment-expression | `*` )? `]`
    fn array_declarator(&mut self, context: Context, attributes: &mut Attributes) -> Parsed<Derivation> {
        self.advance();
        let mut is_static = self.eat_keyword(Keyword::Storage(StorageClass::Static));
        let qualifiers = self.qualifier_list(attributes)?;
        is_static |= self.eat_keyword(Keyword::Storage(StorageClass::Static));
        let length = if self.at(TokenKind::RightBracket) && !is_static {
            ArrayLength::Unknown
        } else if self.at(TokenKind::Star) && self.peek(1).kind == TokenKind::RightBracket {
            let span = self.advance().span;
            if context == Context::Parameter {
                ArrayLength::Unspecified
            } else {
                self.error(span, "'[*]' can only appear in a function prototype");
                ArrayLength::Fixed(1)
            }
        } else {
            let length = self.assignment_expression()?;
            self.array_length(length)
        };
        self.expect(TokenKind::RightBracket)?;
        Ok(Derivation::Array { length, qualifiers, is_static })
    }

    fn array_length(&mut self, length: ExprId) -> ArrayLength {
        let length = self.value(length);
        let (ty, span) = (self.type_of(length), self.span_of(length));
        let problem = match self.fold_integer(length) {
            _ if self.is_error(ty) => return ArrayLength::Fixed(1),
            _ if !self.is_integer(ty) => {
                format!("the size of an array must be an integer, not {}", self.quote(ty))
            }
            Some(..0) => "the size of an array cannot be negative".into(),
            Some(length) => return ArrayLength::Fixed(u64::try_from(length).unwrap_or(u64::MAX)),
            None if self.scopes.is_file_scope() => {
                "the size of an array at file scope must be constant".into()
            }
            None => {
                self.warn(span, "vla", "this array has a variable length");
                return ArrayLength::Variable(self.new_length(length));
            }
        };
        self.error(span, problem);
        ArrayLength::Fixed(1)
    }

    /// A hidden variable that gets this value when the declaration is reached.
    pub(super) fn new_length(&mut self, value: ast::ExprId) -> ast::VariableId {
        let (span, storage) = (self.span_of(value), Storage::Length(self.convert(value, Type::ULONG)));
        let variable =
            self.unit.variables.push(Variable { name: None, span, ty: Type::ULONG, align: None, storage });
        self.lengths.push(variable);
        variable
    }

    pub(super) fn array_type(&mut self, element: Type, length: ArrayLength, span: Span) -> Type {
        let size = self.unit.types.size_of(element);
        let problem = match (length, size) {
            _ if self.is_error(element) => return Type::ERROR,
            _ if self.is_function(element) => "an array cannot hold functions".into(),
            _ if !self.is_complete(element) => {
                format!("an array cannot hold the incomplete type {}", self.quote(element))
            }
            (_, Some(size)) if !size.is_multiple_of(self.unit.types.align_of(element).into()) => {
                format!(
                    "the size of the array element {} is not a multiple of its alignment",
                    self.quote(element)
                )
            }
            (ArrayLength::Fixed(length), size)
                if length.saturating_mul(size.unwrap_or(1).max(1)) > SIZE_LIMIT =>
            {
                "the array is too large".into()
            }
            _ => return self.array_of(element, length),
        };
        self.error(span, problem);
        Type::ERROR
    }

    fn function_type(&mut self, mut result: Type, list: &Parameters, span: Span) -> Type {
        if self.is_array(result) || self.is_function(result) {
            let what = if self.is_array(result) { "an array" } else { "a function" };
            self.error(span, format!("a function cannot return {what}"));
            result = Type::ERROR;
        }
        let parameters =
            list.variables.iter().map(|&id| self.without_lengths(self.unit[id].ty.unqualified())).collect();
        let signature = Signature {
            result: result.unqualified(),
            parameters,
            variadic: list.is_variadic,
            prototype: list.is_prototype,
        };
        self.unit.types.function(signature)
    }

    /// Checks a parameter list that no function body follows.
    pub(super) fn check_prototype(&mut self, list: &Parameters) {
        if let Some(&(_, span)) = list.names.first() {
            self.warn(span, "", "parameter names without types in a function declaration");
        }
    }

    /// parameters: parameter ( `,` parameter )* ( `,` `...` )? | identifier ( `,` identifier )* | `...`?
    fn parameter_list(&mut self) -> Parsed<Box<Parameters>> {
        let mut list = Box::<Parameters>::default();
        if self.at(TokenKind::RightParen) {
            list.is_prototype = self.is_at_least(Version::C23);
            return Ok(list);
        }
        let is_name = self.identifier_of(self.token).is_some() && self.typedef_of(self.token).is_none();
        if is_name && matches!(self.peek(1).kind, TokenKind::Comma | TokenKind::RightParen) {
            loop {
                list.names.push(self.expect_identifier()?);
                if !self.eat(TokenKind::Comma) {
                    return Ok(list);
                }
            }
        }
        list.is_prototype = true;
        let lengths = self.lengths.len();
        loop {
            if self.at(TokenKind::Ellipsis) {
                let span = self.advance().span;
                if list.variables.is_empty() && !self.is_at_least(Version::C23) {
                    self.error(span, "a named parameter must come before '...'");
                }
                list.is_variadic = true;
                break;
            }
            let specifiers = self.specifiers(Context::Parameter)?;
            let declarator = self.declarator(&specifiers, Naming::Optional)?;
            let is_alone = list.variables.is_empty() && self.at(TokenKind::RightParen);
            if is_alone && declarator.name.is_none() && self.unit.types.canonical(declarator.ty) == Type::VOID
            {
                break;
            }
            list.variables.push(self.declare_parameter(&specifiers, &declarator));
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        list.lengths = self.lengths.split_off(lengths);
        list.bindings = self.scopes.innermost().to_vec();
        for binding in &list.bindings {
            if let Entity::Tag(ty) = binding.entity {
                self.warn(
                    binding.span,
                    "",
                    format!("{} is visible only inside this parameter list", self.quote(ty)),
                );
            }
        }
        Ok(list)
    }

    pub(super) fn declare_parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> VariableId {
        let &Declarator { name, span, ty, .. } = declarator;
        let ty = match self.kind(ty) {
            TypeKind::Array(element, _) => self.pointer_to(element).with(declarator.array_qualifiers),
            TypeKind::Function(_) => self.pointer_to(ty),
            TypeKind::Void => {
                self.error(span, "'void' must be the only parameter, with no name and no qualifier");
                Type::ERROR
            }
            _ => ty,
        };
        if specifiers.align.is_some() {
            self.error(span, "'_Alignas' cannot be applied to a parameter");
        }
        let storage = Storage::Automatic(Automatic::default());
        let id = self.unit.variables.push(Variable { name, span, ty, align: None, storage });
        let facts = &mut self.variable_facts[id];
        facts.is_parameter = true;
        facts.is_register = specifiers.storage == Some(StorageClass::Register);
        facts.is_used = declarator.attributes.has(Attribute::Unused);
        if let Some(name) = name {
            self.check_implicit_int(specifiers, name, span);
            if let Some(previous) = self.scopes.local(name, Namespace::Ordinary) {
                self.redeclared(name, span, previous);
            }
            self.scopes.bind(name, Entity::Variable(id), span);
        }
        id
    }
}
