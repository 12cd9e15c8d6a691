//! `omp interop`, which waits for its dependences and then acts on each object at once.

use abi::Entry;
use ast::directive::Item;
use ast::{Qualifiers, StmtId, StmtKind};
use directives::Clause::*;
use directives::Shape;
use preprocess::TokenKind;

use crate::directive::header::Header;
use crate::directive::synthesis::{Step, Term, term};
use crate::parser::Parser;

impl Parser<'_> {
    /// (("target" | "targetsync" | "prefer_type" "(" … ")") ","?)+ ":" variable
    ///
    /// An object serves both types, and a device has only one foreign runtime to prefer.
    fn initialised_object(&mut self) -> Option<Item> {
        let mut has_type = false;
        while !(has_type && self.eat(TokenKind::Colon)) {
            match self.word_ahead(0) {
                Some("target" | "targetsync") => has_type = true,
                Some("prefer_type") => {}
                _ => {
                    return self
                        .refuse(self.token.span, "'init' needs 'target' or 'targetsync', and then ':'");
                }
            }
            self.advance();
            self.skip_parentheses();
            self.eat(TokenKind::Comma);
        }
        self.list_item(Shape::Variables)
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
                let (ty, place) = (self.unit[object.variable].ty, term(object.base));
                if !self.is_pointer(ty) || (clause.kind != OmpUse && ty.is(Qualifiers::CONST)) {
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
