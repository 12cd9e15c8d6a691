//! Declarations.

pub(crate) mod attribute;
mod declarator;
pub(crate) mod entity;
mod enumeration;
mod finish;
pub(crate) mod function;
mod initializer;
mod layout;
mod record;
mod specifiers;
mod variable;

use ast::{Alias, StmtKind, Type, TypeKind};
use preprocess::{Token, TokenKind};
use source::{Span, Symbol};

use self::attribute::{Attribute, Attributes};
use self::declarator::{Declarator, Naming};
use self::specifiers::{Context, Specifiers};
use crate::directive::Declared;
use crate::keyword::{Keyword, StorageClass};
use crate::parser::{Parsed, Parser};
use crate::scope::{Entity, Namespace};

/// One declarator with all that applies to it.
pub(crate) struct Declaration<'s> {
    specifiers: &'s Specifiers,
    name: Symbol,
    span: Span,
    ty: Type,
    attributes: Attributes,
    /// The `asm` label.
    symbol: Option<Symbol>,
}

impl Parser<'_> {
    /// translation-unit: ( declaration | function-definition | `asm` `(` string `)` `;` | pragma | `;` )*
    pub(crate) fn translation_unit(&mut self) {
        self.respell_directives();
        while !self.at(TokenKind::End) {
            self.recovering(Self::external_declaration);
            self.items.clear();
            self.drop_parsed_tokens();
        }
        self.finish_openmp();
        self.finish_unit();
    }

    fn external_declaration(&mut self) -> Parsed<()> {
        while self.eat_keyword(Keyword::Extension) {}
        match self.token.kind {
            TokenKind::Semicolon => _ = self.advance(),
            TokenKind::Pragma => self.pragma(),
            TokenKind::OmpPragma | TokenKind::AccPragma => return self.directive_declaration(),
            _ if self.keyword() == Some(Keyword::Asm) => {
                self.advance();
                let text = self.in_parentheses(Self::plain_string)?;
                self.unit.assembly.push(text);
                self.expect_semicolon()?;
            }
            TokenKind::Star | TokenKind::LeftParen => self.declaration()?,
            _ if self.identifier_of(self.token).is_some() || self.at_declaration() => self.declaration()?,
            _ => return Err(self.expected("a declaration")),
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn starts_type_name(&self, token: Token) -> bool {
        self.keyword_of(token).map_or_else(|| self.typedef_of(token).is_some(), Keyword::starts_type_name)
    }

    /// A type that has only specifiers.
    pub(crate) fn specified_type(&mut self) -> Parsed<Type> {
        Ok(self.specifiers(Context::TypeName)?.ty)
    }

    /// Whether a declaration starts here, where a statement could too.
    #[inline]
    pub(crate) fn at_declaration(&self) -> bool {
        let mut ahead = 0;
        while self.keyword_of(self.peek(ahead)) == Some(Keyword::Extension) {
            ahead += 1;
        }
        let token = self.peek(ahead);
        match self.keyword_of(token) {
            Some(keyword) => keyword.starts_declaration(),
            None if self.typedef_of(token).is_some() => self.peek(ahead + 1).kind != TokenKind::Colon,
            None => self.at_standard_attribute() || self.at_unknown_type_name(),
        }
    }

    /// declaration: specifiers ( init-declarator ( `,` init-declarator )* )? `;` | static-assertion
    ///
    /// In a block, it appends its statements to [`Parser::items`].
    pub(crate) fn declaration(&mut self) -> Parsed<()> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let lengths = self.lengths.len();
        let specifiers = self.specifiers(Context::Declaration)?;
        if self.at(TokenKind::Semicolon) {
            if specifiers.has_type && !specifiers.declares_tag {
                self.warn(specifiers.span, "missing-declarations", "this declaration declares nothing");
            }
            self.define_lengths(lengths);
            return self.expect_semicolon();
        }
        for index in 0.. {
            let mut declarator = self.declarator(&specifiers, Naming::Required)?;
            let parameters = declarator.parameters.take();
            let Some(declaration) = self.complete_declaration(&specifiers, declarator) else { break };
            self.define_lengths(lengths);
            let Declaration { name, ty, .. } = declaration;
            let function = parameters.as_ref().map(|list| Declared {
                name,
                ty,
                parameters: &list.variables,
                bindings: &list.bindings,
            });
            self.before_declarator(function);
            if let Some(parameters) = parameters {
                let has_body =
                    self.at(TokenKind::LeftBrace) || (parameters.is_old_style() && self.at_declaration());
                if index == 0 && has_body {
                    return self.function_definition(declaration, parameters);
                }
                self.check_prototype(&parameters);
            }
            self.declare(declaration)?;
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect_semicolon()
    }

    fn complete_declaration<'s>(
        &mut self,
        specifiers: &'s Specifiers,
        declarator: Declarator,
    ) -> Option<Declaration<'s>> {
        let Declarator { name, span, ty, attributes, symbol, .. } = declarator;
        let name = name?;
        self.check_implicit_int(specifiers, name, span);
        Some(Declaration { specifiers, name, span, ty, attributes, symbol })
    }

    fn declare(&mut self, declaration: Declaration) -> Parsed<()> {
        let is_typedef = declaration.specifiers.storage == Some(StorageClass::Typedef);
        if !is_typedef && !self.is_function(declaration.ty) {
            return self.variable_declaration(declaration);
        }
        if is_typedef {
            self.declare_typedef(&declaration);
        } else {
            self.declare_function(&declaration, false);
        }
        if self.at(TokenKind::Equal) {
            let what = if is_typedef { "typedef" } else { "function" };
            let message = format!("{what} '{}' cannot have an initializer", self.name(declaration.name));
            return Err(self.fail(declaration.span, message));
        }
        Ok(())
    }

    /// Declares the array lengths that have been made since there were `from` of them.
    fn define_lengths(&mut self, from: usize) {
        for index in from..self.lengths.len() {
            let length = self.lengths[index];
            self.push_item(StmtKind::Declare(length), self.unit[length].span);
        }
        self.lengths.truncate(from);
    }

    fn declare_typedef(&mut self, declaration: &Declaration) {
        let &Declaration { specifiers, name, span, ty, .. } = declaration;
        if specifiers.align.is_some()
            || specifiers.is_inline
            || specifiers.is_noreturn
            || specifiers.is_thread_local
        {
            self.error(
                span,
                format!(
                    "typedef '{}' has a specifier that only an object or function can have",
                    self.name(name)
                ),
            );
        }
        if let Some(previous) = self.scopes.local(name, Namespace::Ordinary) {
            let types = &self.unit.types;
            match previous.entity {
                Entity::Typedef(old) if types.canonical(old) == types.canonical(ty) => {}
                Entity::Typedef(old)
                    if self.is_error(old) || self.is_error(ty) || previous.span.is_none() => {}
                Entity::Typedef(old) => {
                    let old = types.alias(old).map_or(old, |alias| alias.of);
                    return self.conflicting_types(declaration, old, previous.span);
                }
                _ => return self.redeclared(name, span, previous),
            }
        }
        let attributes = &declaration.attributes;
        if let (TypeKind::Record(id), true) = (self.kind(ty), attributes.has(Attribute::TransparentUnion)) {
            self.make_transparent(id, span);
        }
        let may_alias = attributes.has(Attribute::MayAlias);
        let alias = self.unit.types.add_alias(Alias {
            name: Some(name),
            of: ty,
            align: attributes.align(),
            may_alias,
        });
        self.enter_variably_modified_scope(ty, span);
        self.bind(name, Entity::Typedef(alias), span, attributes);
    }

    /// static-assertion: `_Static_assert` `(` constant-expression ( `,` string )? `)` `;`
    fn static_assertion(&mut self) -> Parsed<()> {
        let start = self.advance().span;
        let (value, message) = self.in_parentheses(|p| {
            let value = p.integer_constant_expression("the condition of a static assertion")?;
            Ok((value, if p.eat(TokenKind::Comma) { Some(p.string_bytes()?.0) } else { None }))
        })?;
        if value == Some(0) {
            let reason =
                message.map(|text| format!(": {}", String::from_utf8_lossy(&text).replace('\0', "")));
            self.error(start, format!("static assertion failed{}", reason.unwrap_or_default()));
        }
        self.expect_semicolon()
    }

    /// type-name: specifier-qualifier-list abstract-declarator?
    ///
    /// Its variable array lengths are left in [`Parser::lengths`].
    pub(crate) fn type_name(&mut self) -> Parsed<Type> {
        let specifiers = self.specifiers(Context::TypeName)?;
        let Declarator { ty, attributes, .. } = self.declarator(&specifiers, Naming::Forbidden)?;
        let (align, may_alias) =
            (attributes.align().max(specifiers.align), attributes.has(Attribute::MayAlias));
        if align.is_some() || may_alias {
            return Ok(self.unit.types.add_alias(Alias { name: None, of: ty, align, may_alias }));
        }
        Ok(ty)
    }

    /// A type name whose array lengths are not evaluated.
    pub(crate) fn unevaluated_type_name(&mut self) -> Parsed<Type> {
        let lengths = self.lengths.len();
        let ty = self.type_name()?;
        self.lengths.truncate(lengths);
        Ok(ty)
    }
}
