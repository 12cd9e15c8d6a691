//! Struct and union specifiers.

use ast::{ArrayLength, Qualifiers, Record, RecordId, Type, TypeKind};
use preprocess::TokenKind;
use source::{Diagnostic, Span, Symbol};

use super::attribute::{Attribute, Attributes};
use super::declarator::{Naming, SIZE_LIMIT};
use super::layout::{Member, Rules, lay_out};
use super::specifiers::{Context, Specifiers};
use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};
use crate::scope::{Binding, Entity, Namespace};

impl Parser<'_> {
    /// The type that a tag has, and where it was declared. Only the innermost scope counts if `declares`.
    /// A tag of another kind is reported and counts as absent.
    pub(super) fn find_tag(
        &mut self,
        name: Symbol,
        span: Span,
        declares: bool,
        word: &str,
    ) -> Option<(Type, Span)> {
        let binding = match declares {
            true => self.scopes.local(name, Namespace::Tag),
            false => self.scopes.binding(name, Namespace::Tag).copied(),
        };
        let Binding { entity: Entity::Tag(ty), span: previous, .. } = binding? else { return None };
        let found = self
            .unit
            .types
            .record(ty)
            .map_or("enum", |record| if record.is_union { "union" } else { "struct" });
        if found != word {
            let message = format!("'{}' is declared as '{found}', not as '{word}'", self.name(name));
            self.report(Diagnostic::error(span, message).label(previous, "previous declaration"));
            return None;
        }
        Some((ty, previous))
    }

    pub(super) fn redefined_tag(&mut self, ty: Type, span: Span, previous: Span) {
        let error = Diagnostic::error(span, format!("redefinition of {}", self.quote(ty)));
        self.report(error.label(previous, "previous definition"));
    }

    /// ( `struct` | `union` ) attribute* ( identifier | identifier? `{` member-declaration* `}` attribute* )
    ///
    /// `is_first` if no other specifier precedes it.
    pub(super) fn record_specifier(&mut self, is_union: bool, is_first: bool) -> Parsed<Type> {
        let keyword = self.advance().span;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.eat_identifier();
        let has_body = self.at(TokenKind::LeftBrace);
        if tag.is_none() && !has_body {
            return Err(self.expected("an identifier or '{'"));
        }
        let span = tag.map_or(keyword, |tag| tag.1);
        let declares = has_body || (is_first && self.at(TokenKind::Semicolon));
        let word = if is_union { "union" } else { "struct" };
        let mut known = None;
        if let Some((ty, _)) = tag.and_then(|(name, _)| self.find_tag(name, span, declares, word))
            && let TypeKind::Record(id) = self.kind(ty)
        {
            let record = &self.unit.types.records[id];
            if has_body && (record.complete || self.open_records.contains(&id)) {
                self.redefined_tag(ty, span, record.span);
            } else {
                known = Some((id, ty));
            }
        }
        let (id, ty) = known.unwrap_or_else(|| {
            let name = tag.map(|tag| tag.0);
            let id = self.unit.types.records.push(Record { name, span, is_union, ..Record::default() });
            let ty = self.unit.types.intern(TypeKind::Record(id));
            name.into_iter().for_each(|name| self.scopes.bind(name, Entity::Tag(ty), span));
            (id, ty)
        });
        if has_body {
            self.unit.types.records[id].span = span;
            self.open_records.push(id);
            let members = self.member_list();
            self.open_records.pop();
            let members = members?;
            self.gnu_attributes(&mut attributes)?;
            self.complete_record(id, members, &attributes);
        }
        Ok(ty)
    }

    /// After a `}`, where a C23 attribute would not belong to the type.
    pub(super) fn gnu_attributes(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        if self.keyword() == Some(Keyword::Attribute) { self.attributes(attributes) } else { Ok(()) }
    }

    fn member_list(&mut self) -> Parsed<Vec<Member>> {
        let mut members = Vec::new();
        self.advance();
        while !matches!(self.token.kind, TokenKind::RightBrace | TokenKind::End) {
            self.recovering(|p| p.member_declaration(&mut members));
        }
        self.expect(TokenKind::RightBrace)?;
        Ok(members)
    }

    /// member-declaration: specifiers ( member ( `,` member )* )? `;` | static-assertion
    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Parsed<()> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.at(TokenKind::Pragma) {
            self.pragma();
            return Ok(());
        }
        if matches!(self.token.kind, TokenKind::OmpPragma | TokenKind::AccPragma) {
            self.directive_among_members();
            return Ok(());
        }
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let lengths = self.lengths.len();
        let specifiers = self.specifiers(Context::Member)?;
        if self.at(TokenKind::Semicolon) {
            let Specifiers { ty, span, ref attributes, .. } = specifiers;
            if specifiers.declares_tag
                && self.unit.types.record(ty).is_some_and(|record| record.name.is_none())
            {
                let (align, is_packed) =
                    (attributes.align().max(specifiers.align), attributes.has(Attribute::Packed));
                members.push(Member { name: None, span, ty, width: None, align, is_packed });
            } else if !self.is_error(ty) {
                self.warn(span, "missing-declarations", "this declaration declares no member");
            }
        } else {
            members.push(self.member_declarator(&specifiers)?);
            while self.eat(TokenKind::Comma) {
                members.push(self.member_declarator(&specifiers)?);
            }
        }
        self.lengths.truncate(lengths);
        if self.at(TokenKind::RightBrace) {
            self.warn(self.token.span, "", "no ';' at the end of the struct or union");
            return Ok(());
        }
        self.expect_semicolon()
    }

    /// member: declarator | declarator? `:` constant-expression attribute*
    fn member_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Member> {
        let naming = if self.at(TokenKind::Colon) { Naming::Forbidden } else { Naming::Required };
        let declarator = self.declarator(specifiers, naming)?;
        let (name, span, mut ty, mut attributes) =
            (declarator.name, declarator.span, declarator.ty, declarator.attributes);
        let subject =
            |p: &Self| name.map_or("an unnamed member".into(), |name| format!("member '{}'", p.name(name)));
        name.into_iter().for_each(|name| self.check_implicit_int(specifiers, name, span));
        let mut width = None;
        if self.eat(TokenKind::Colon) {
            let written = self.integer_constant_expression("the width of a bit-field")?;
            self.attributes(&mut attributes)?;
            let problem = match (self.unit.types.integer(ty), written) {
                _ if self.is_error(ty) => None,
                (None, _) => Some(format!("a bit-field cannot have the type {}", self.quote(ty))),
                _ if ty.is(Qualifiers::ATOMIC) => Some("a bit-field cannot be atomic".into()),
                _ if specifiers.align.is_some() => Some("'_Alignas' cannot be applied to a bit-field".into()),
                (_, Some(..0)) => Some("the width of a bit-field cannot be negative".into()),
                (_, Some(0)) if name.is_some() => Some("a named bit-field cannot have width zero".into()),
                (Some(integer), Some(written)) if written > integer.bits.into() => Some(format!(
                    "the width of a bit-field cannot exceed that of its type {}",
                    self.quote(ty)
                )),
                _ => {
                    width = written.map(|written| written as u16);
                    None
                }
            };
            problem.into_iter().for_each(|problem| self.error(span, problem));
        }
        let problem = match self.kind(ty) {
            TypeKind::Function(_) => Some("cannot be a function".into()),
            _ if self.is_variably_modified(ty) => Some("cannot have a variably modified type".into()),
            TypeKind::Array(..) => None,
            _ => (!self.is_complete(ty)).then(|| format!("has the incomplete type {}", self.quote(ty))),
        };
        if let Some(problem) = problem {
            self.error(span, format!("{} {problem}", subject(self)));
            ty = Type::ERROR;
        }
        let align = attributes.align().max(self.checked_alignment(specifiers, ty, span));
        Ok(Member { name, span, ty, width, align, is_packed: attributes.has(Attribute::Packed) })
    }

    fn complete_record(&mut self, id: RecordId, mut members: Vec<Member>, attributes: &Attributes) {
        let Record { is_union, span, .. } = self.unit.types.records[id];
        let count = members.len();
        for (index, member) in members.iter_mut().enumerate() {
            if matches!(self.kind(member.ty), TypeKind::Array(_, ArrayLength::Unknown)) {
                let problem = match () {
                    _ if is_union => "a union cannot have a flexible array member",
                    _ if index + 1 < count => "a flexible array member must be the last member",
                    _ if index == 0 => "a flexible array member cannot be the only member",
                    _ => "",
                };
                if !problem.is_empty() {
                    self.error(member.span, problem);
                    member.ty = Type::ERROR;
                }
            }
            if self.is_read_only(self.unit.types.innermost_element(member.ty)) {
                self.read_only_records.insert(id);
            }
        }
        let is_packed = attributes.has(Attribute::Packed);
        let rules = Rules { is_union, is_packed, align: attributes.align(), pack: self.pragmas.pack };
        let mut layout = lay_out(&self.unit.types, &members, &rules);
        if layout.size > SIZE_LIMIT.into() {
            self.error(span, "the struct or union is too large");
            layout.fields.iter_mut().for_each(|field| (field.ty, field.offset) = (Type::ERROR, 0));
            layout.size = layout.align.into();
        }
        let record = &mut self.unit.types.records[id];
        (record.fields, record.size, record.align) = (layout.fields, layout.size as u64, layout.align);
        record.complete = true;
        record.may_alias = attributes.has(Attribute::MayAlias);
        for (member, index) in members.iter().zip(0..) {
            self.index_member(id, index, member.name, member.ty, member.span);
        }
        if attributes.has(Attribute::TransparentUnion) {
            self.make_transparent(id, span);
        }
    }

    /// Makes a name, or the names in an anonymous struct or union, lead to the field `index` of `id`.
    fn index_member(&mut self, id: RecordId, index: u32, name: Option<Symbol>, ty: Type, span: Span) {
        if let Some(name) = name {
            if let Some(previous) = self.members.insert((id, name), index) {
                let previous = self.unit.types.records[id].fields[previous as usize].span;
                let error = Diagnostic::error(span, format!("duplicate member '{}'", self.name(name)));
                self.report(error.label(previous, "previous declaration"));
            }
        } else if let Some(inner) = self.unit.types.record(ty) {
            for field in inner.fields.clone() {
                self.index_member(id, index, field.name, field.ty, field.span);
            }
        }
    }

    /// Whether an object of the type is `const`, or has a member that is.
    pub(crate) fn is_read_only(&self, ty: Type) -> bool {
        ty.is(Qualifiers::CONST)
            || matches!(self.kind(ty), TypeKind::Record(id) if self.read_only_records.contains(&id))
    }

    pub(super) fn make_transparent(&mut self, id: RecordId, span: Span) {
        let record = &self.unit.types.records[id];
        let is_scalar_size =
            |ty| self.representation(ty).is_some() && self.unit.types.size_of(ty) == Some(record.size);
        if record.is_union && record.fields.first().is_some_and(|field| is_scalar_size(field.ty)) {
            self.unit.types.records[id].transparent = true;
        } else {
            self.warn(span, "attributes", "this type cannot be made a transparent union");
        }
    }
}
