//! Statements.

use ast::{Bits, ExprId, LabelId, StmtId, StmtKind};
use ir::{BinaryOp, Block, LoopHints, OpKind, Predicate, Value};

use crate::function::Emitter;

/// Where `break` or `continue` goes, and how many cleanups stay pending there.
#[derive(Clone, Copy)]
pub struct Exit {
    block: Block,
    cleanups: usize,
}

pub struct Switch {
    cases: Vec<(Bits, Bits, Block)>,
    default: Option<Block>,
    cleanups: usize,
}

/// A case range of up to this many values is listed value by value.
const LISTED_RANGE: u128 = 64;

impl Emitter<'_, '_> {
    pub fn statements(&mut self, statements: &[StmtId]) {
        let labels_before = self.labels_passed;
        for (index, &id) in statements.iter().enumerate() {
            if let StmtKind::Declare(variable) = self.unit[id].kind {
                self.b.span = self.unit[id].span;
                let depth = self.cleanups.len();
                self.declare(variable, &statements[index + 1..]);
                // A jump back to a label of this block leaves the variable's scope, but it lives on (C17 6.2.4p6).
                if self.labels_passed > labels_before {
                    self.bypass(depth);
                }
            } else if let StmtKind::Directive(construct) = &self.unit[id].kind
                && let ast::directive::Construct::ScopeData { device, maps } = &**construct
            {
                self.b.span = self.unit[id].span;
                self.scope_data(device, maps, &statements[index + 1..]);
            } else {
                self.statement(id);
            }
        }
    }

    pub fn statement(&mut self, id: StmtId) {
        let unit = self.unit;
        self.b.span = unit[id].span;
        match &unit[id].kind {
            StmtKind::Empty => {}
            StmtKind::Block(statements) => self.scope(|this| this.statements(&unit[*statements])),
            StmtKind::Declare(variable) => self.declare(*variable, &[]),
            StmtKind::Expr(value) => _ = self.unrounded(*value),
            StmtKind::If { condition, then, otherwise: None }
                if self.extremum_update(*condition, *then).is_some() => {}
            StmtKind::If { condition, then, otherwise } => self.if_statement(*condition, *then, *otherwise),
            StmtKind::Loop { condition, step, body, test_first, hints } => {
                self.loop_statement(*condition, *step, *body, *test_first, *hints);
            }
            StmtKind::Switch { value, body } => self.switch(*value, *body),
            StmtKind::Case(low, high) => self.case(|switch, block| switch.cases.push((*low, *high, block))),
            StmtKind::Default => self.case(|switch, block| switch.default = Some(block)),
            StmtKind::Label(label) => {
                if unit[*label].address_taken && self.directives.depth > 0 {
                    self.error("taking the address of a label inside a directive's region is not supported");
                }
                let block = self.label(*label);
                self.b.start(block);
                self.labels_passed += 1;
                self.bypass(0);
            }
            StmtKind::Goto(label) => self.goto(*label),
            StmtKind::IndirectGoto(_) if self.directives.depth > 0 => {
                self.error("a computed 'goto' inside a directive's region is not supported");
            }
            StmtKind::IndirectGoto(address) => {
                let address = self.scalar(*address);
                let dispatch = *self.dispatch.get_or_insert_with(|| self.b.body.add_block(&[ir::Type::PTR]));
                self.b.jump(dispatch, &[address]);
            }
            StmtKind::Break => self.exit(self.breaks[self.breaks.len() - 1]),
            StmtKind::Continue => self.exit(self.continues[self.continues.len() - 1]),
            StmtKind::Return(value) => self.return_statement(*value),
            StmtKind::Asm(asm) => self.asm(asm),
            StmtKind::Directive(construct) => self.construct(construct),
        }
    }

    fn if_statement(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (then_block, after) = (self.b.block(), self.b.block());
        let otherwise = otherwise.map(|statement| (statement, self.b.block()));
        self.branch_on(condition, then_block, otherwise.map_or(after, |(_, block)| block));
        self.b.start(then_block);
        self.statement(then);
        if let Some((statement, block)) = otherwise {
            self.without_line(|b| b.jump(after, &[]));
            self.b.start(block);
            self.statement(statement);
        }
        self.without_line(|b| b.start(after));
    }

    /// Falling out of a statement belongs to no line, or a debugger would stop in an arm that did not run.
    fn without_line(&mut self, fall: impl FnOnce(&mut ir::Builder)) {
        let span = std::mem::take(&mut self.b.span);
        fall(&mut self.b);
        self.b.span = span;
    }

    fn exit_to(&mut self) -> Exit {
        Exit { block: self.b.block(), cleanups: self.cleanups.len() }
    }

    fn exit(&mut self, exit: Exit) {
        self.run_cleanups(exit.cleanups);
        self.b.jump(exit.block, &[]);
    }

    /// A loop's body, up to where `continue` goes.
    pub fn loop_body(&mut self, body: StmtId) {
        let next = self.exit_to();
        self.continues.push(next);
        self.statement(body);
        self.continues.pop();
        self.without_line(|b| b.start(next.block));
    }

    fn loop_statement(
        &mut self,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
        test_first: bool,
        given: ast::LoopHints,
    ) {
        let (header, after, span) = (self.b.block(), self.exit_to(), self.b.span);
        let test = |this: &mut Self| {
            if let Some(condition) = condition {
                let more = this.b.block();
                this.branch_on(condition, more, after.block);
                this.b.start(more);
            }
        };
        let first_op = self.b.body.ops.next_key();
        self.b.start(header);
        if test_first {
            test(self);
        }
        self.breaks.push(after);
        self.loop_body(body);
        self.breaks.pop();
        self.b.span = span;
        if let Some(step) = step {
            self.b.span = self.unit[step].span;
            self.unrounded(step);
        }
        if !test_first {
            test(self);
        }
        // A loop whose condition is not constant may be assumed to end (C17 6.8.5p6).
        let progress = condition.is_some_and(|condition| self.reads_memory(condition));
        let unroll = given.unroll.map(|count| count.max(1).into());
        let group = given.independent.then(|| self.declare_independent(first_op)).flatten();
        self.b.jump_with(header, &[], LoopHints { progress, unroll, group, ..LoopHints::default() });
        self.b.start(after.block);
    }

    /// `#pragma GCC ivdep`: puts the loop's accesses, from `first` on, in a group. The promise does not
    /// cover the loop's own objects, which the iterations share only because we give them one slot. So
    /// an access to a slot stays out, and a loop that takes the address of one of its own gets no group.
    fn declare_independent(&mut self, first: ir::OpId) -> Option<u32> {
        let body = &mut self.b.body;
        let is_own = |value| {
            matches!(body.values[value].kind, ir::ValueKind::Result(op)
                if op >= first && matches!(body.ops[op].kind, OpKind::Alloca { .. } | OpKind::DynamicAlloca { .. }))
        };
        let (mut accesses, mut escapes) = (Vec::new(), false);
        for (id, op) in body.ops.iter().skip(first.as_u32() as usize) {
            match op.kind {
                OpKind::Store { value, .. } if is_own(value) => escapes = true,
                OpKind::Load { address, access } | OpKind::Store { address, access, .. } => {
                    let is_element = matches!(
                        body.defining_op(address),
                        Some(OpKind::Offset { .. } | OpKind::Load { .. })
                    );
                    accesses.extend((is_element && access.is_plain()).then_some(id));
                }
                ref kind => {
                    kind.parts(&mut |part| escapes |= matches!(part, ir::Part::Value(value) if is_own(value)))
                }
            }
        }
        // Lowering numbers its groups from zero.
        let group = (!escapes).then_some(!first.as_u32())?;
        for id in accesses {
            if let OpKind::Load { access, .. } | OpKind::Store { access, .. } = &mut body.ops[id].kind {
                access.group.get_or_insert(group);
            }
        }
        Some(group)
    }

    fn reads_memory(&self, expr: ExprId) -> bool {
        let mut reads = false;
        self.unit.walk(ast::Node::Expr(expr), &mut |node| {
            reads |= matches!(node, ast::Node::Expr(id)
                if matches!(self.unit[id].kind, ast::ExprKind::Load(_) | ast::ExprKind::Update { .. }));
            !reads
        });
        reads
    }

    /// The cases are known only after the body, so the choice between them is built last.
    fn switch(&mut self, value: ExprId, body: StmtId) {
        let (value, span) = (self.scalar(value), self.b.span);
        let (choice, after) = (self.b.block(), self.exit_to());
        self.b.jump(choice, &[]);
        self.breaks.push(after);
        self.switches.push(Switch { cases: Vec::new(), default: None, cleanups: self.cleanups.len() });
        self.statement(body);
        self.breaks.pop();
        self.without_line(|b| b.jump(after.block, &[]));
        self.b.span = span;
        self.b.start(choice);
        let switch = self.switches.pop().expect("it was pushed above");
        self.choose(value, &switch.cases, switch.default.unwrap_or(after.block));
        self.b.start(after.block);
    }

    fn choose(&mut self, value: Value, ranges: &[(Bits, Bits, Block)], default: Block) {
        let ty = self.b.ty(value);
        let mut cases = Vec::new();
        for &(low, high, block) in ranges {
            let extent = self.b.constant(ty, high.get().wrapping_sub(low.get()));
            if let Some(extent @ ..LISTED_RANGE) = self.b.body.constant(extent) {
                let values = (0..=extent).map(|offset| self.b.constant(ty, low.get().wrapping_add(offset)));
                cases.extend(values.map(|value| ir::Case { value, to: block.into() }));
                continue;
            }
            let low = self.b.constant(ty, low.get());
            let offset = self.b.binary(BinaryOp::Sub, value, low);
            let (inside, next) = (self.b.compare(Predicate::ULe, offset, extent), self.b.block());
            self.b.branch(inside, block, next);
            self.b.start(next);
        }
        match self.b.body.constant(value) {
            Some(known) => {
                let chosen = cases.iter().find(|case| self.b.body.constant(case.value) == Some(known));
                self.b.jump(chosen.map_or(default, |case| case.to.block), &[]);
            }
            None => self.b.effect(OpKind::Switch { value, default: default.into(), cases }),
        }
    }

    fn case(&mut self, record: impl FnOnce(&mut Switch, Block)) {
        let block = self.b.block();
        self.b.start(block);
        let switch = self.switches.last_mut().expect("a case stands in a switch");
        record(switch, block);
        let depth = switch.cleanups;
        self.bypass(depth);
    }

    fn label(&mut self, label: LabelId) -> Block {
        *self.labels.entry(label).or_insert_with(|| {
            let block = self.b.block();
            self.b.body.blocks[block].label = self.unit[label].address_taken.then_some(label.as_u32());
            block
        })
    }

    pub fn goto(&mut self, label: LabelId) {
        self.run_cleanups_for(label);
        let block = self.label(label);
        self.b.jump(block, &[]);
    }

    pub fn finish_dispatch(&mut self, labels: &[LabelId]) {
        let Some(dispatch) = self.dispatch else { return };
        let address = self.b.start_with_argument(dispatch);
        let taken = labels.iter().filter(|&&label| self.unit[label].address_taken);
        let targets = taken.filter_map(|label| self.labels.get(label).copied()).collect();
        self.b.effect(OpKind::IndirectJump { address, targets });
    }
}
