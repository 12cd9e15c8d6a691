//! Where variables and their private copies are stored: `allocate` and `uses_allocators`.

use abi::Entry;
use ast::directive::{Allocation, Construct, Item, Private};
use ast::{ArrayLength, ExprId, StmtId, Storage, Type, TypeKind};
use directives::Clause::*;
use directives::{Leaf, Shape};
use preprocess::TokenKind;
use source::Span;

use super::clause::Argument;
use super::header::Header;
use super::sharing::COPYING;
use super::synthesis::{Step, Term, term};
use crate::parser::Parser;
use crate::scope::Namespace;

/// An allocator that a `target` region makes for itself.
struct Own {
    handle: Item,
    space: Option<ExprId>,
    traits: Option<Item>,
}

impl Parser<'_> {
    fn allocation(&mut self, allocator: Option<ExprId>, align: Option<ExprId>) -> Option<Allocation> {
        let known = align.and_then(|align| self.fold_integer(align)).unwrap_or(1);
        match u32::try_from(known) {
            Ok(align @ ..=0x1000_0000) if align.is_power_of_two() => Some(Allocation { allocator, align }),
            _ => self.refuse(self.span_of(align?), "an alignment must be a power of two"),
        }
    }

    /// Hands what the `allocate` clauses say to the items of the clauses that make copies.
    pub(super) fn assign_allocations(&mut self, header: &mut Header) {
        let mut allocations = Vec::new();
        for clause in header.all().each(&[OmpAllocateItems]) {
            let Some(allocation) = self.allocation(clause.operand, clause.alignment) else { continue };
            allocations.extend(clause.items().iter().map(|item| (item.clone(), allocation)));
        }
        for (named, allocation) in allocations {
            let copying = |kind| COPYING.contains(&kind) || matches!(kind, OmpTaskReduction | OmpInReduction);
            let mut is_copied = false;
            for clause in header.clauses.iter_mut().filter(|clause| copying(clause.kind)) {
                let Argument::Items(items) = &mut clause.argument else { continue };
                for item in items.iter_mut().filter(|item| item.variable == named.variable) {
                    (item.allocation, is_copied) = (Some(allocation), true);
                }
            }
            if !is_copied {
                self.error(
                    named.span,
                    format!("'{}' is in 'allocate', so a clause must make it private", named.text),
                );
            }
        }
    }

    /// An automatic variable moves to its new storage here, since the allocator may be newer than it is.
    pub(super) fn allocate_directive(&mut self, header: &Header) -> Option<()> {
        let (clauses, span) = (header.all(), header.span);
        let Allocation { allocator, align } =
            self.allocation(clauses.value(OmpAllocator), clauses.value(OmpAlign))?;
        let Argument::Items(items) = &header.argument else { return None };
        let is_predefined = allocator.is_some_and(|allocator| self.fold_integer(allocator).is_some());
        for item in items {
            let ast::Variable { name, ty, align: own, .. } = self.unit[item.variable];
            let align = align.max(own.unwrap_or(1)).max(self.unit.types.align_of(ty));
            let is_static = matches!(self.unit[item.variable].storage, Storage::Static(_));
            let problem = match name.and_then(|name| self.scopes.local(name, Namespace::Ordinary)) {
                None => "it is declared in another scope",
                _ if self.variable_facts[item.variable].is_parameter => "it is a parameter",
                _ if is_static && allocator.is_some() && !is_predefined => {
                    "a static variable needs a predefined allocator"
                }
                _ if is_static => {
                    self.unit.variables[item.variable].align = Some(align);
                    continue;
                }
                _ => {
                    self.relocate(item, allocator.map_or(term(0), term), align, span);
                    continue;
                }
            };
            self.error(item.span, format!("'{}' cannot be in 'allocate': {problem}", item.text));
        }
        Some(())
    }

    fn relocate(&mut self, item: &Item, allocator: Term, align: u32, span: Span) {
        let (ty, mut steps) = (self.unit[item.variable].ty, Vec::new());
        let memory = Term::Service(
            Entry::AllocateWith,
            vec![self.size_term(ty, span), term(i128::from(align)), allocator],
        );
        let memory = self.temporary(memory, &mut steps, span);
        let release = self.built(Term::Service(Entry::ReleaseWith, vec![term(memory)]), span);
        let mut has_value = false;
        if let Storage::Automatic(automatic) = &mut self.unit.variables[memory].storage {
            automatic.cleanup = Some(release);
        }
        if let Storage::Automatic(automatic) = &self.unit[item.variable].storage {
            has_value = automatic.initializer.is_some();
            if automatic.cleanup.is_some() {
                self.unsupported(item.span, "'allocate' on a variable with the 'cleanup' attribute");
            }
        }
        let address = self.built(term(memory), span);
        steps.push(Step::construct(Construct::Relocate { variable: item.variable, address, has_value }));
        for step in steps {
            let statement = self.statement_of(step, span);
            self.items.push(statement);
        }
        // A jump past the directive would find the variable nowhere.
        self.enter_statement_expression(span);
    }

    /// The body of a `target` region, with its own allocators and the copies that have one.
    pub(super) fn with_allocators(&mut self, header: &Header, body: StmtId) -> StmtId {
        let (clauses, span) = (header.of(&[Leaf::OmpTarget]), header.span);
        let mut privates = Vec::new();
        for clause in clauses.peek(&[OmpPrivate, OmpFirstprivate]) {
            let copy = |item: &Item| Private {
                item: item.clone(),
                first: clause.kind == OmpFirstprivate,
                last: false,
                linear: None,
            };
            privates.extend(clause.items().iter().filter(|item| item.allocation.is_some()).map(copy));
        }
        let (mut steps, mut handles) =
            (vec![Step::with_privates(privates, vec![Step::Node(body)])], Vec::new());
        for clause in clauses.each(&[OmpUsesAllocators]) {
            for own in self.reread(&clause.argument, Self::own_allocators).unwrap_or_default() {
                let (handle, mut arguments) =
                    (term(own.handle.variable), vec![own.space.map_or(term(0), term), term(0), term(0)]);
                if let Some(traits) = own.traits {
                    let TypeKind::Array(_, ArrayLength::Fixed(count)) = self.kind(self.type_of(traits.base))
                    else {
                        self.error(traits.span, "the traits must be an array of a fixed length");
                        continue;
                    };
                    arguments.splice(1.., [term(i128::from(count)), term(traits.base)]);
                }
                steps.insert(
                    0,
                    handle.clone().set(Term::Routine("omp_init_allocator", Type::ULONG, arguments)),
                );
                steps.push(Step::Do(Term::Routine("omp_destroy_allocator", Type::VOID, vec![handle])));
                handles.push(Private { item: own.handle, first: false, last: false, linear: None });
            }
        }
        self.statement_of(Step::with_privates(handles, steps), span)
    }

    /// ((("memspace" | "traits") "(" … ")" ","?)+ ":")? allocator ("(" traits ")")? (("," | ";") …)*
    ///
    /// A predefined allocator needs nothing done.
    fn own_allocators(&mut self) -> Option<Vec<Own>> {
        let mut allocators = Vec::new();
        loop {
            let (mut space, mut traits) = (None, None);
            while self.peek(1).kind == TokenKind::LeftParen
                && matches!(self.word(), "memspace" | "traits")
                && self.argument_extent().1 > 0
            {
                if self.eat_word("memspace") {
                    space = Some(self.directive_parentheses(Self::directive_expression)?);
                } else if self.eat_word("traits") {
                    traits = Some(self.directive_parentheses(|p| p.list_item(Shape::Variables))?);
                }
                if !self.eat(TokenKind::Comma) {
                    self.expect(TokenKind::Colon).ok()?;
                }
            }
            let is_predefined = self.token.identifier().and_then(|name| self.scopes.lookup(name));
            if let Some(crate::scope::Entity::Enumerator(..)) = is_predefined {
                self.advance();
            } else {
                let handle = self.list_item(Shape::Variables)?;
                if self.at(TokenKind::LeftParen) {
                    traits = Some(self.directive_parentheses(|p| p.list_item(Shape::Variables))?);
                }
                allocators.push(Own { handle, space, traits });
            }
            if !self.eat(TokenKind::Comma) && !self.eat(TokenKind::Semicolon) {
                return Some(allocators);
            }
        }
    }
}
