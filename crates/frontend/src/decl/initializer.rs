//! Initialisers.
//!
//! An initialiser becomes a flat list of stores at byte offsets, in source order. Within one pair of braces
//! a path of frames leads from the braces' object down to the subobject that comes next: a designator
//! rebuilds the path, and an elided brace extends it. A subobject that is initialised afresh is zeroed
//! first, by one more store.

use ast::{ArrayLength, BitField, ExprId, ExprKind, Initializer, InitializerItem, RecordId, Type, TypeKind};
use hashbrown::HashMap;
use preprocess::TokenKind;
use smallvec::SmallVec;
use source::{Span, Symbol};

use super::declarator::SIZE_LIMIT;
use crate::expr::Purpose;
use crate::parser::{Parsed, Parser};

/// How many stores the range designators of one initialiser may expand to.
const COPY_LIMIT: u64 = 1 << 24;

#[derive(Clone, Copy)]
struct Object {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
}

/// An aggregate, and the index of its next element or field.
#[derive(Clone, Copy)]
struct Frame {
    ty: Type,
    offset: u64,
    index: u64,
}

type Path = SmallVec<[Frame; 4]>;

/// `[first ... last]`: how many elements follow the first, and how far apart they are.
struct Range {
    depth: usize,
    more: u64,
    stride: u64,
    span: Span,
}

#[derive(Default)]
struct Builder {
    items: Vec<InitializerItem>,
    /// No store reaches past this offset.
    end: u64,
    is_static: bool,
    /// The field that was last chosen in each union.
    chosen: HashMap<(u64, RecordId), u64>,
}

impl Parser<'_> {
    /// initializer: assignment-expression | `{` ( designation? initializer `,`? )* `}`
    ///
    /// Returns the type too, with the length that the initialiser gives it.
    pub(super) fn initializer(
        &mut self,
        mut ty: Type,
        is_static: bool,
        span: Span,
    ) -> Parsed<(Type, Initializer)> {
        let is_empty = self.at(TokenKind::LeftBrace) && self.peek(1).kind == TokenKind::RightBrace;
        if self.has_variable_length(ty) && !is_empty {
            self.error(span, "an array of variable length can only be initialized with '{}'");
            ty = Type::ERROR;
        } else if !self.is_array(ty) && !self.is_complete(ty) {
            self.error(
                span,
                format!("an object of the incomplete type {} cannot be initialized", self.quote(ty)),
            );
            ty = Type::ERROR;
        }
        let mut builder = Builder { is_static, ..Builder::default() };
        let object = Object { ty, offset: 0, bits: None };
        let length = if self.at(TokenKind::LeftBrace) {
            self.braced(object, &mut builder)?
        } else {
            let value = self.assignment_expression()?;
            if !self.is_array(ty) {
                return Ok((
                    ty,
                    Initializer::Value(self.assignment_conversion(value, ty, Purpose::Initialization)),
                ));
            }
            self.store(object, value, &mut builder)
        };
        if let TypeKind::Array(element, ArrayLength::Unknown) = self.kind(ty) {
            ty = self.array_type(element, ArrayLength::Fixed(length), span);
        }
        Ok(match builder.items[..] {
            [item] if self.is_scalar(ty) => (ty, Initializer::Value(item.value)),
            _ => (ty, Initializer::Items(builder.items)),
        })
    }

    /// Returns how many elements the braces give the object, if it is an array.
    fn braced(&mut self, object: Object, builder: &mut Builder) -> Parsed<u64> {
        self.nested(|p| {
            p.advance();
            p.clear(object, builder);
            let is_aggregate =
                matches!(p.kind(object.ty), TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Vector(..));
            let is_string = p.at(TokenKind::String) && p.string_fills(object.ty);
            let length = if is_aggregate && !is_string {
                p.elements(object, builder)?
            } else {
                p.single(object, builder)?
            };
            p.expect(TokenKind::RightBrace)?;
            Ok(length)
        })
    }

    /// Whether the string literals at the cursor are all of an initialiser for an array of type `ty`.
    fn string_fills(&self, ty: Type) -> bool {
        let after = (0..).map(|ahead| self.peek(ahead).kind).find(|&kind| kind != TokenKind::String);
        matches!(self.kind(ty), TypeKind::Array(element, _) if self.is_integer(element))
            && matches!(after, Some(TokenKind::Comma | TokenKind::RightBrace))
    }

    /// The inside of the braces around a scalar or a string.
    fn single(&mut self, object: Object, builder: &mut Builder) -> Parsed<u64> {
        let (mut length, mut count) = (0, 0);
        while !self.at(TokenKind::RightBrace) {
            if count > 0 || self.is_error(object.ty) {
                self.excess(object.ty, count == 1)?;
            } else if self.at(TokenKind::LeftBrace) {
                length = self.braced(object, builder)?;
            } else if matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket) {
                return Err(self.fail(
                    self.token.span,
                    format!("a designator cannot be applied to {}", self.quote(object.ty)),
                ));
            } else {
                let value = self.assignment_expression()?;
                length = self.store(object, value, builder);
            }
            count += 1;
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(length)
    }

    /// Passes over an initialiser that has no subobject to go to.
    fn excess(&mut self, ty: Type, warns: bool) -> Parsed<()> {
        if warns && !self.is_error(ty) {
            self.warn(
                self.token.span,
                "",
                format!("excess elements in the initializer of {}", self.quote(ty)),
            );
        }
        while matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket) {
            if self.eat(TokenKind::Dot) {
                self.expect_identifier().map(drop)?
            } else {
                self.skip_balanced()?
            }
            self.eat(TokenKind::Equal);
        }
        if self.at(TokenKind::LeftBrace) {
            self.braced(Object { ty: Type::ERROR, offset: 0, bits: None }, &mut Builder::default()).map(drop)
        } else {
            self.assignment_expression().map(drop)
        }
    }

    /// The inside of the braces around an aggregate or a vector.
    fn elements(&mut self, object: Object, builder: &mut Builder) -> Parsed<u64> {
        let mut path = Path::new();
        path.push(Frame { ty: object.ty, offset: object.offset, index: 0 });
        let (mut length, mut warned) = (0, false);
        while !self.at(TokenKind::RightBrace) {
            let ranges = self.designation(&mut path, builder)?;
            let first_item = builder.items.len();
            if self.next_subobject(&mut path, builder).is_none() {
                self.excess(object.ty, !std::mem::replace(&mut warned, true))?;
            } else {
                self.element(&mut path, builder)?;
                for range in ranges.iter().rev() {
                    self.repeat(first_item, range, builder);
                    path.get_mut(range.depth).into_iter().for_each(|frame| frame.index += range.more);
                    path.iter_mut()
                        .skip(range.depth + 1)
                        .for_each(|frame| frame.offset += range.more * range.stride);
                }
                length = length.max(path[0].index + 1);
                self.step(&mut path);
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(length)
    }

    /// One initialiser, for the subobject that the path leads to or for the first one inside it that fits.
    fn element(&mut self, path: &mut Path, builder: &mut Builder) -> Parsed<()> {
        let value = if self.at(TokenKind::LeftBrace) { None } else { Some(self.assignment_expression()?) };
        while let Some(object) = self.next_subobject(path, builder) {
            let is_flexible = matches!(self.kind(object.ty), TypeKind::Array(_, ArrayLength::Unknown));
            if is_flexible && (!builder.is_static || path[path.len() - 1].offset > 0) {
                let is_empty = value.is_none() && self.peek(1).kind == TokenKind::RightBrace;
                if !is_empty {
                    let span = value.map_or(self.token.span, |value| self.span_of(value));
                    return Err(self.fail(span, "a flexible array member can only be initialized in a static object, at its top level"));
                }
            }
            let Some(value) = value else { return self.braced(object, builder).map(drop) };
            if self.takes_whole(object.ty, value) {
                self.store(object, value, builder);
                return Ok(());
            }
            // An empty aggregate takes up an initialiser, as in GCC.
            if self.unit.types.size_of(object.ty) == Some(0) {
                self.warn(
                    self.span_of(value),
                    "",
                    format!("excess elements in the initializer of {}", self.quote(object.ty)),
                );
                return Ok(());
            }
            path.push(Frame { ty: object.ty, offset: object.offset, index: 0 });
        }
        Ok(())
    }

    /// Whether `value` initialises an object of type `ty`, and not its first subobject.
    fn takes_whole(&self, ty: Type, value: ExprId) -> bool {
        let from = self.type_of(value);
        match self.kind(ty) {
            TypeKind::Array(element, _) => {
                self.is_integer(element) && matches!(self.unit[value].kind, ExprKind::String(_))
            }
            TypeKind::Record(_) => self.plain(ty) == self.plain(from),
            TypeKind::Vector(..) => self.vector(from).is_some(),
            _ => true,
        }
    }

    /// The subobject at a frame's index. Moves the index past unnamed bit-fields.
    fn subobject(&self, frame: &mut Frame) -> Option<Object> {
        let (element, length) = match self.kind(frame.ty) {
            TypeKind::Array(element, ArrayLength::Fixed(length)) => (element, length),
            TypeKind::Array(element, _) => (element, u64::MAX),
            TypeKind::Vector(element, count) => (element, count.into()),
            _ => {
                let fields = self.unit.types.record(frame.ty)?.fields.get(frame.index as usize..)?;
                let skipped = fields.iter().position(|field| field.name.is_some() || field.bits.is_none())?;
                frame.index += skipped as u64;
                let field = fields[skipped];
                return Some(Object { ty: field.ty, offset: frame.offset + field.offset, bits: field.bits });
            }
        };
        let offset = frame
            .index
            .checked_mul(self.unit.types.size_of(element)?)
            .filter(|&offset| offset <= SIZE_LIMIT)?;
        (frame.index < length).then_some(Object { ty: element, offset: frame.offset + offset, bits: None })
    }

    /// Leaves the frames that are full, and returns the subobject that comes next.
    fn next_subobject(&mut self, path: &mut Path, builder: &mut Builder) -> Option<Object> {
        loop {
            let frame = path.last_mut()?;
            if let Some(object) = self.subobject(frame) {
                if let TypeKind::Record(id) = self.kind(frame.ty)
                    && self.unit.types.records[id].is_union
                    && builder
                        .chosen
                        .insert((frame.offset, id), frame.index)
                        .is_some_and(|old| old != frame.index)
                {
                    self.clear(Object { ty: frame.ty, offset: frame.offset, bits: None }, builder);
                }
                return Some(object);
            }
            if path.len() == 1 {
                return None;
            }
            path.pop();
            self.step(path);
        }
    }

    /// Moves past the subobject that the path leads to.
    fn step(&self, path: &mut Path) {
        if let Some(frame) = path.last_mut() {
            let union = self.unit.types.record(frame.ty).filter(|record| record.is_union);
            frame.index = union.map_or(frame.index + 1, |record| record.fields.len() as u64);
        }
    }

    /// designation: ( `[` constant ( `...` constant )? `]` | `.` identifier )+ `=` | identifier `:`
    fn designation(&mut self, path: &mut Path, builder: &mut Builder) -> Parsed<Vec<Range>> {
        let mut ranges = Vec::new();
        if self.at(TokenKind::Identifier) && self.peek(1).kind == TokenKind::Colon {
            let (name, span) = self.expect_identifier()?;
            self.advance();
            path.truncate(1);
            return self.designate_field(path, name, span, builder).map(|()| ranges);
        }
        let mut count = 0;
        let mut is_index = false;
        while matches!(self.token.kind, TokenKind::Dot | TokenKind::LeftBracket) {
            if count == 0 {
                path.truncate(1);
            } else {
                self.descend(path, builder);
            }
            count += 1;
            is_index = self.at(TokenKind::LeftBracket);
            if self.eat(TokenKind::Dot) {
                let (name, span) = self.expect_identifier()?;
                self.designate_field(path, name, span, builder)?;
            } else {
                ranges.extend(self.designate_element(path)?);
            }
        }
        // GNU C once had `[index] value`.
        if count > 0 && !self.eat(TokenKind::Equal) && !(count == 1 && is_index) {
            return Err(self.expected("'='"));
        }
        Ok(ranges)
    }

    fn descend(&mut self, path: &mut Path, builder: &mut Builder) {
        let object = self.next_subobject(path, builder);
        path.extend(object.map(|object| Frame { ty: object.ty, offset: object.offset, index: 0 }));
    }

    fn designate_field(
        &mut self,
        path: &mut Path,
        name: Symbol,
        span: Span,
        builder: &mut Builder,
    ) -> Parsed<()> {
        loop {
            let depth = path.len() - 1;
            let (index, field) =
                self.find_member(path[depth].ty, name, span).ok_or(crate::parser::Reported)?;
            path[depth].index = index.into();
            if field.name.is_some() {
                return Ok(());
            }
            self.descend(path, builder);
        }
    }

    fn designate_element(&mut self, path: &mut Path) -> Parsed<Option<Range>> {
        let start = self.advance().span;
        let first = self.integer_constant_expression("an array designator")?;
        let last = if self.eat(TokenKind::Ellipsis) {
            self.integer_constant_expression("an array designator")?
        } else {
            first
        };
        let span = start.to(self.expect(TokenKind::RightBracket)?);
        let (Some(first), Some(last)) = (first, last) else { return Err(crate::parser::Reported) };
        let depth = path.len() - 1;
        let ty = path[depth].ty;
        let (TypeKind::Array(element, _) | TypeKind::Vector(element, _)) = self.kind(ty) else {
            return Err(
                self.fail(span, format!("an array designator cannot be applied to {}", self.quote(ty)))
            );
        };
        if last < first {
            return Err(self.fail(span, "the designator's range is empty"));
        }
        let index = u64::try_from(last).ok().filter(|&last| first >= 0 && last <= SIZE_LIMIT);
        if index.and_then(|index| self.subobject(&mut Frame { index, ..path[depth] })).is_none() {
            return Err(
                self.fail(span, format!("the designator is outside the bounds of {}", self.quote(ty)))
            );
        }
        path[depth].index = first as u64;
        let stride = self.unit.types.size_of(element).unwrap_or(0);
        Ok((last > first).then_some(Range { depth, more: (last - first) as u64, stride, span }))
    }

    /// Applies the stores from `first_item` on to the other elements of a range.
    fn repeat(&mut self, first_item: usize, range: &Range, builder: &mut Builder) {
        let stored = builder.items[first_item..].to_vec();
        let size = |item: &InitializerItem| {
            self.unit.types.size_of(self.type_of(item.value)).unwrap_or(0) * item.repeat
        };
        let end = stored.iter().map(|item| item.offset + size(item)).max().unwrap_or(0);
        builder.end = builder.end.max(end + range.more * range.stride);
        match stored[..] {
            [item]
                if item.bits.is_none()
                    && size(&item) == range.stride
                    && !self.is_array(self.type_of(item.value)) =>
            {
                builder.items[first_item].repeat *= range.more + 1;
            }
            [] => {}
            _ if range.more.saturating_mul(stored.len() as u64) + builder.items.len() as u64 > COPY_LIMIT => {
                self.error(range.span, "the designator's range is too large");
            }
            _ if stored.iter().any(|item| self.has_side_effects(item.value)) => {
                self.error(
                    range.span,
                    "side effects in the initializer of a range of aggregates are not implemented",
                );
            }
            _ => {
                let shifted = |step: u64| {
                    stored.iter().map(move |&item| InitializerItem {
                        offset: item.offset + step * range.stride,
                        ..item
                    })
                };
                builder.items.extend((1..=range.more).flat_map(shifted));
            }
        }
    }

    /// Zeroes an aggregate that earlier stores may have reached.
    fn clear(&mut self, object: Object, builder: &mut Builder) {
        if object.offset >= builder.end {
            return;
        }
        let (ty, repeat) = match self.unit.types.size_of(object.ty) {
            Some(_) if object.bits.is_some() => (object.ty.unqualified(), 1),
            Some(size @ 1..) => (Type::CHAR, size),
            _ => return,
        };
        let value = self.integer(0, ty, self.token.span);
        builder.items.push(InitializerItem { offset: object.offset, bits: object.bits, value, repeat });
    }

    /// Returns how many elements the value gives the object, if that is an array.
    fn store(&mut self, object: Object, value: ExprId, builder: &mut Builder) -> u64 {
        let (value, length) = match self.kind(object.ty) {
            TypeKind::Array(element, length) => {
                self.clear(object, builder);
                let Some(fitted) = self.fit_string(value, element, length) else { return 1 };
                fitted
            }
            _ => (self.assignment_conversion(value, object.ty, Purpose::Initialization), 1),
        };
        let size = self.unit.types.size_of(self.type_of(value)).unwrap_or(0);
        builder.end = builder.end.max(object.offset + size);
        builder.items.push(InitializerItem { offset: object.offset, bits: object.bits, value, repeat: 1 });
        length
    }

    /// The string with as many characters as the array takes, and their number.
    fn fit_string(&mut self, value: ExprId, element: Type, length: ArrayLength) -> Option<(ExprId, u64)> {
        let ast::Expr { kind, ty, span } = self.unit[value];
        let is_character = |ty| matches!(self.kind(ty), TypeKind::Int(kind) if kind.integer().bits == 8);
        let problem = match (kind, self.kind(ty)) {
            (_, TypeKind::Error) => return None,
            (ExprKind::String(_), TypeKind::Array(unit, ArrayLength::Fixed(count))) => {
                if (is_character(unit) && is_character(element))
                    || self.compatible(unit.unqualified(), element.unqualified())
                {
                    let room = if let ArrayLength::Fixed(room) = length { room } else { count };
                    if room + 1 < count {
                        self.warn(span, "", "the string is too long for the array that it initializes");
                    }
                    let ty = self.array_of(unit, ArrayLength::Fixed(count.min(room)));
                    return Some((self.add(kind, ty, span), count));
                }
                format!(
                    "an array of {} cannot be initialized from a string of {}",
                    self.quote(element),
                    self.quote(unit)
                )
            }
            _ => "an array must be initialized with braces or a string literal".into(),
        };
        self.error(span, problem);
        None
    }
}
