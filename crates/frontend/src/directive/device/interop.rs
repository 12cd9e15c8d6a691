//! `omp interop`, which waits for its dependences and then acts on each object at once, and the objects
//! that `dispatch` hands to a variant.

use abi::Entry;
use ast::directive::Item;
use ast::{ExprId, Qualifiers, StmtId, StmtKind, Type, TypeKind};
use directives::Clause::*;
use directives::Shape;
use preprocess::TokenKind;
use source::Span;

use crate::directive::clause::Clauses;
use crate::directive::header::Header;
use crate::directive::synthesis::{Step, Term, query, term};
use crate::directive::variants::Appended;
use crate::parser::Parser;

/// `omp_ipr_device_num`
const DEVICE_NUMBER: i128 = -5;

impl Parser<'_> {
    /// (("target" | "targetsync" | "prefer_type" "(" … ")") ","?)+, up to `end`
    ///
    /// An object serves both types, and a device has only one foreign runtime to prefer.
    fn interop_types(&mut self, end: TokenKind, complaint: &str) -> Option<()> {
        let mut has_type = false;
        while !(has_type && self.eat(end)) {
            match self.word_ahead(0) {
                Some("target" | "targetsync") => has_type = true,
                Some("prefer_type") => {}
                _ => return self.refuse(self.token.span, complaint.to_owned()),
            }
            self.advance();
            self.skip_parentheses();
            self.eat(TokenKind::Comma);
        }
        Some(())
    }

    fn initialised_object(&mut self) -> Option<Item> {
        self.interop_types(TokenKind::Colon, "'init' needs 'target' or 'targetsync', and then ':'")?;
        self.list_item(Shape::Variables)
    }

    /// How many objects `append_args` lists: "interop" "(" types ")" ("," …)*
    pub(in crate::directive) fn appended_objects(&mut self) -> Option<usize> {
        let objects = self.comma_list(|p| {
            if !p.eat_word("interop") {
                return p.refuse(p.token.span, "expected 'interop'");
            }
            p.expect(TokenKind::LeftParen).ok()?;
            p.interop_types(TokenKind::RightParen, "'interop' needs 'target' or 'targetsync', and then ')'")
        })?;
        Some(objects.len())
    }

    /// A call with `count` more arguments at `position`: the `given` objects, and then new ones that last
    /// as long as the call.
    pub(in crate::directive) fn call_with_objects(
        &mut self,
        callee: Term,
        mut arguments: Vec<Term>,
        Appended { position, count }: Appended,
        given: &[&Item],
        span: Span,
    ) -> ExprId {
        let (mut steps, mut objects) =
            (Vec::new(), Vec::from_iter(given.iter().take(count).map(|it| term(it.base))));
        let create = Term::Service(Entry::InteropInit, vec![term(i128::from(abi::DEFAULT_DEVICE))]);
        let made: Vec<_> =
            (objects.len()..count).map(|_| self.temporary(create.clone(), &mut steps, span)).collect();
        objects.extend(made.iter().copied().map(term));
        let position = position.min(arguments.len());
        arguments.splice(position..position, objects);
        let call = self.built(Term::Call(Box::new(callee), arguments), span);
        if made.is_empty() {
            return call;
        }
        let result = if self.type_of(call) == Type::VOID {
            steps.push(Step::Do(term(call)));
            term(0).to(Type::VOID)
        } else {
            term(self.temporary(call, &mut steps, span))
        };
        steps.extend(
            made.into_iter().map(|it| Step::Do(Term::Service(Entry::InteropDestroy, vec![term(it)]))),
        );
        self.value_after(steps, result, span)
    }

    /// The device of a `dispatch`: that of its clause, or else that of its one `interop` object.
    pub(in crate::directive) fn dispatch_device(&mut self, clauses: Clauses) -> Option<Term> {
        let objects: Vec<_> = clauses.items(&[OmpInteropObjects]).collect();
        if let Some(object) = objects.iter().find(|it| !self.is_interop(self.type_of(it.base))) {
            return self.refuse(object.span, format!("'{}' must be an 'omp_interop_t'", object.text));
        }
        match (clauses.value(OmpDevice), objects.as_slice()) {
            (Some(device), _) => Some(term(device)),
            (None, []) => None,
            (None, [object]) => {
                let no_code = term(0).to(self.pointer_to(Type::INT));
                let operands = vec![term(object.base), term(DEVICE_NUMBER).to(Type::INT), no_code];
                let own = Term::Routine("omp_get_interop_int", Type::LONG, operands);
                Some(term(object.base).select(own, query("omp_get_default_device")))
            }
            (None, [_, second, ..]) => {
                self.refuse(second.span, "several objects in 'interop' need a 'device' clause")
            }
        }
    }

    pub(in crate::directive) fn is_interop(&self, ty: Type) -> bool {
        self.unit.types.pointee(ty).is_some_and(|it| matches!(self.unit.types.kind(it), TypeKind::Record(_)))
    }

    pub(in crate::directive) fn interop(&mut self, header: &Header) -> Option<StmtId> {
        let (clauses, mut steps) = (header.all(), Vec::new());
        clauses.allow(&[OmpNowait]);
        let nothing = self.add_statement(StmtKind::Empty, header.span);
        steps.push(Step::Node(self.target_task(header, clauses, nothing, false)));
        let number = clauses.value(OmpDevice).map_or(term(i128::from(abi::DEFAULT_DEVICE)), term);
        let number = self.held(number, &mut steps, header.span);
        for clause in clauses.each(&[OmpInit, OmpUse, OmpDestroy]) {
            let objects = match clause.kind {
                OmpInit => vec![self.reread(&clause.argument, Self::initialised_object)?],
                _ => clause.items().to_vec(),
            };
            if objects.is_empty() {
                return self.refuse(clause.span, format!("'{}' on 'interop' needs an object", clause.kind));
            }
            for object in objects {
                let (ty, place) = (self.type_of(object.base), term(object.base));
                if !self.is_pointer(ty)
                    || !object.section.is_empty()
                    || (clause.kind != OmpUse && ty.is(Qualifiers::CONST))
                {
                    return self.refuse(
                        object.span,
                        format!("'{}' must be an 'omp_interop_t' that is not const", object.text),
                    );
                }
                let call = |entry| Step::Do(Term::Service(entry, vec![place.clone()]));
                steps.extend(match clause.kind {
                    OmpInit => vec![place.set(Term::Service(Entry::InteropInit, vec![term(number)]))],
                    OmpUse => vec![call(Entry::InteropUse)],
                    _ => vec![call(Entry::InteropDestroy), place.set(0)],
                });
            }
        }
        Some(self.block_of(steps, header.span))
    }
}
