//! `async` and `wait`. A wait is a call of the routine that means the same, just before its construct.

use ast::{ExprId, StmtId};
use directives::Clause::*;
use directives::{Language, Leaf, Value};
use preprocess::TokenKind;

use crate::directive::clause::{Argument, Clauses};
use crate::directive::header::Header;
use crate::directive::regions::{Detail, Region};
use crate::directive::uses::Mark;
use crate::parser::Parser;

/// `acc_async_noval`
pub(super) const NO_VALUE: i128 = -1;
/// `acc_async_sync`
pub(super) const SYNC: i128 = -2;
/// `acc_async_default`, the least value that means anything.
const DEFAULT: i128 = -3;

impl Parser<'_> {
    pub(super) fn eat_label(&mut self, word: &str) -> bool {
        let is_there = self.word_ahead(0) == Some(word) && self.peek(1).kind == TokenKind::Colon;
        if is_there {
            self.seek(self.position() + 2);
        }
        is_there
    }

    /// ("devnum" ":" integer ":")? ("queues" ":")? integer ("," integer)*
    pub(super) fn awaited_queues(&mut self) -> Option<Argument> {
        let mut device = None;
        if self.eat_label("devnum") {
            device = Some(self.clause_value(AccWaitFor, Value::Integer)?);
            self.expect(TokenKind::Colon).ok()?;
        }
        self.eat_label("queues");
        let queues = self.comma_list(|p| p.clause_value(AccWaitFor, Value::Integer))?;
        queues.iter().for_each(|&queue| self.check_queue(queue));
        Some(Argument::Queues(device, queues))
    }

    fn check_queue(&mut self, queue: ExprId) {
        if self.fold_integer(queue).is_some_and(|value| value < DEFAULT) {
            self.error(self.span_of(queue), "the number of a queue cannot be negative");
        }
    }

    /// The `async` value of a directive that has the clause.
    pub(in crate::directive) fn queue(&mut self, clauses: Clauses) -> Option<ExprId> {
        let clause = clauses.get(AccAsync)?;
        Some(clause.values().first().copied().unwrap_or_else(|| self.long(NO_VALUE, clause.span)))
    }

    /// Settles a directive's device types, queues and limit, and gives the statements that come before it.
    pub(in crate::directive) fn before_construct(&mut self, header: &mut Header) -> Vec<StmtId> {
        let mut statements = Vec::new();
        // The host evaluates a target's limit, whatever the device's copies hold.
        if let Some(clause) = header.clauses.iter_mut().find(|clause| clause.kind == OmpThreadLimit)
            && let &[limit] = clause.values()
            && header.leaves[0] == Leaf::OmpTarget
            && self.fold_integer(limit).is_none()
        {
            clause.argument = Argument::Values(vec![self.held_in(limit, &mut statements)]);
            header.start = Mark::now(&self.unit);
        }
        if header.directive.language() != Language::OpenAcc || !header.is_sound {
            return statements;
        }
        self.choose_device_clauses(header, &mut statements);
        self.leave_acc_constructs();
        self.check_acc_directive(header);
        if let Some(clause) = header.clauses.iter_mut().find(|clause| clause.kind == AccAsync)
            && let &[value] = clause.values()
            && header.leaves[0] != Leaf::AccWait
        {
            self.check_queue(value);
            clause.argument = Argument::Values(vec![self.held_in(value, &mut statements)]);
        }
        for clause in header.all().each(&[AccWaitFor]) {
            self.wait_for(header, &clause.argument, &mut statements);
        }
        // A synchronous region cannot start before the data region around it has filled its data.
        let is_compute = matches!(header.leaves[0], Leaf::AccParallel | Leaf::AccSerial | Leaf::AccKernels);
        if is_compute
            && self.regions.acc_compute().is_none()
            && header.all().peek(&[AccAsync]).next().is_none()
        {
            let queue = |region: &Region| {
                if let Detail::AccData { queue, .. } = region.detail { queue } else { None }
            };
            for queue in self.regions.enclosing().filter_map(queue).collect::<Vec<_>>() {
                statements.push(self.routine_statement("acc_wait", &[queue], header.span));
            }
        }
        // The variables that hold values are the construct's to capture.
        if !statements.is_empty() {
            header.start = Mark::now(&self.unit);
        }
        statements
    }

    fn wait_for(&mut self, header: &Header, argument: &Argument, statements: &mut Vec<StmtId>) {
        let (device, queues) = match argument {
            Argument::Queues(device, queues) => {
                (device.map(|device| self.held_in(device, statements)), &queues[..])
            }
            _ => (None, &[][..]),
        };
        let waiter = self.queue(header.all()).map(|waiter| self.held_in(waiter, statements));
        let suffixes =
            [(queues.is_empty(), "_all"), (device.is_some(), "_device"), (waiter.is_some(), "_async")];
        let name: String =
            ["acc_wait"].into_iter().chain(suffixes.iter().filter(|it| it.0).map(|it| it.1)).collect();
        for queue in queues.iter().copied().map(Some).chain(queues.is_empty().then_some(None)) {
            let arguments: Vec<_> = [queue, waiter, device].into_iter().flatten().collect();
            statements.push(self.routine_statement(&name, &arguments, header.span));
        }
    }

    /// `acc wait`
    pub(in crate::directive) fn wait_directive(&mut self, header: &Header) -> StmtId {
        let mut statements = Vec::new();
        header.all().value(AccAsync).inspect(|&queue| self.check_queue(queue));
        self.wait_for(header, &header.argument, &mut statements);
        self.under_if_clause(header, &statements)
    }
}
