//! Visiting the expressions and statements under a node.

use crate::directive::{Binder, Construct, Device, Item, Map, Private, Sharing};
use crate::{ExprId, ExprKind, Initializer, StmtId, StmtKind, Storage, Unit, VariableId};

#[derive(Clone, Copy, Debug)]
pub enum Node {
    Expr(ExprId),
    Stmt(StmtId),
}

impl Unit {
    /// Visits `root` and all below it in source order, leaving out the children of a node for which
    /// `visit` returns false. Initialisers and clauses count as children.
    pub fn walk(&self, root: Node, visit: &mut impl FnMut(Node) -> bool) {
        let mut pending = Children { unit: self, nodes: vec![root] };
        while let Some(node) = pending.nodes.pop() {
            if visit(node) {
                let first = pending.nodes.len();
                match node {
                    Node::Expr(id) => pending.of_expr(id),
                    Node::Stmt(id) => pending.of_stmt(id),
                }
                pending.nodes[first..].reverse();
            }
        }
    }
}

struct Children<'a> {
    unit: &'a Unit,
    nodes: Vec<Node>,
}

impl Children<'_> {
    fn exprs(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        self.nodes.extend(exprs.into_iter().map(Node::Expr));
    }

    fn stmts(&mut self, stmts: impl IntoIterator<Item = StmtId>) {
        self.nodes.extend(stmts.into_iter().map(Node::Stmt));
    }

    fn of_definition(&mut self, variable: VariableId) {
        match &self.unit[variable].storage {
            Storage::Automatic(automatic) => {
                match &automatic.initializer {
                    Some(Initializer::Value(value)) => self.exprs([*value]),
                    Some(Initializer::Items(items)) => self.exprs(items.iter().map(|item| item.value)),
                    Some(Initializer::Data(_)) | None => {}
                }
                self.exprs(automatic.cleanup);
            }
            Storage::Length(length) => self.exprs([*length]),
            Storage::Static(_) => {}
        }
    }

    fn of_expr(&mut self, id: ExprId) {
        use ExprKind::*;
        let unit = self.unit;
        match unit[id].kind {
            Error | Variable(_) | Function(_) | String(_) | Constant(_) | LabelAddress(_) => {}
            Old | Operand | SizeOf(_) => {}
            CompoundLiteral(variable) => self.of_definition(variable),
            Deref(a) | Load(a) | AddressOf(a) | Convert(a) | Cast(a) | Unary(_, a) => self.exprs([a]),
            Member { base, .. } | Part { base, .. } => self.exprs([base]),
            Binary(_, a, b)
            | Compare(_, a, b)
            | PointerDifference(a, b)
            | And(a, b)
            | Or(a, b)
            | Comma(a, b) => {
                self.exprs([a, b]);
            }
            Lane { base, index } | PointerAdd { pointer: base, index, .. } => self.exprs([base, index]),
            Conditional { condition, then, otherwise } => self.exprs([condition, then, otherwise]),
            Assign { target, value } => self.exprs([target, value]),
            Update { target, operand, value, .. } => self.exprs([target, operand, value]),
            Call { callee, arguments } => self.exprs([callee].iter().chain(&unit[arguments]).copied()),
            Builtin { arguments, .. } => self.exprs(unit[arguments].iter().copied()),
            Let { variable, body } => {
                self.of_definition(variable);
                self.exprs([body]);
            }
            Statements { statements, value } => {
                self.stmts(unit[statements].iter().copied());
                self.exprs(value);
            }
        }
    }

    fn of_stmt(&mut self, id: StmtId) {
        use StmtKind::*;
        let unit = self.unit;
        match &unit[id].kind {
            Empty | Case(..) | Default | Label(_) | Goto(_) | Break | Continue => {}
            Block(statements) => self.stmts(unit[*statements].iter().copied()),
            Declare(variable) => self.of_definition(*variable),
            Expr(value) | IndirectGoto(value) => self.exprs([*value]),
            Return(value) => self.exprs(*value),
            If { condition, then, otherwise } => {
                self.exprs([*condition]);
                self.stmts([*then].into_iter().chain(*otherwise));
            }
            Loop { condition, step, body, .. } => {
                self.exprs(condition.iter().chain(step).copied());
                self.stmts([*body]);
            }
            Switch { value, body } => {
                self.exprs([*value]);
                self.stmts([*body]);
            }
            Asm(asm) => self.exprs(asm.outputs.iter().chain(&asm.inputs).map(|operand| operand.expr)),
            Directive(construct) => self.of_construct(construct),
        }
    }

    fn of_item(&mut self, item: &Item) {
        for binder in &item.binders {
            match binder {
                Binder::Counter { start, count, step, .. } => self.exprs([*start, *count, *step]),
                // The rest is part of the mapper's declaration.
                Binder::Element { of, .. } => return self.of_item(of),
            }
        }
        self.exprs([item.base]);
        self.exprs(item.allocation.and_then(|allocation| allocation.allocator));
        self.exprs(item.section.iter().flat_map(|range| [range.start, range.length]));
    }

    fn of_privates(&mut self, privates: &[Private]) {
        for private in privates {
            self.of_item(&private.item);
            self.exprs(private.linear);
        }
    }

    fn of_sharing(&mut self, sharing: &Sharing) {
        self.of_privates(&sharing.privates);
        sharing.reductions.iter().for_each(|reduction| self.of_item(&reduction.item));
    }

    fn of_maps(&mut self, device: &Device, maps: &[Map]) {
        self.exprs(device.number.into_iter().chain(device.condition).chain(device.queue));
        maps.iter().for_each(|map| self.of_item(&map.item));
    }

    fn of_construct(&mut self, construct: &Construct) {
        use Construct::*;
        match construct {
            Launch(launch) => {
                self.exprs(launch.teams.iter().flat_map(|teams| [teams.count, teams.limit]).flatten());
                self.exprs(launch.threads.iter().flat_map(|team| [team.count, team.condition]).flatten());
                self.of_sharing(&launch.sharing);
                self.stmts([launch.body]);
            }
            Loop(nest) => {
                self.exprs(nest.schedule.chunk.into_iter().chain(nest.team_chunk));
                self.of_sharing(&nest.sharing);
                self.exprs(nest.nest.iter().flat_map(|level| [level.start, level.bound, level.step]));
                self.stmts([nest.body]);
            }
            Sections { sections, sharing, .. } => {
                self.of_sharing(sharing);
                self.stmts(sections.iter().copied());
            }
            Single { body, sharing, .. } => {
                self.of_sharing(sharing);
                self.stmts([*body]);
            }
            Scope(scope) => {
                self.of_sharing(&scope.sharing);
                scope.offered.iter().chain(&scope.joined).for_each(|reduction| self.of_item(&reduction.item));
                self.stmts([scope.body]);
            }
            Relocate { address, .. } => self.exprs([*address]),
            Masked { body, filter } => {
                self.exprs(*filter);
                self.stmts([*body]);
            }
            Critical { body, .. } | Lanes { body } | Ordered { body } | Taskgroup { body } => {
                self.stmts([*body])
            }
            Atomic(atomic) => self.exprs([atomic.capture.unwrap_or(atomic.access)]),
            Barrier | Flush(_) | Taskwait | Taskyield => {}
            Task(task) => {
                self.exprs(task.condition.into_iter().chain(task.is_final).chain(task.priority));
                self.of_privates(&task.privates);
                task.dependences.iter().for_each(|(_, item)| self.of_item(item));
                self.stmts([task.body]);
            }
            Offload(offload) => {
                self.of_maps(&offload.device, &offload.maps);
                self.stmts([offload.body]);
            }
            Data { device, maps, body } => {
                self.of_maps(device, maps);
                self.stmts([*body]);
            }
            UseDevice { device, items, body } => {
                self.of_maps(device, &[]);
                items.iter().for_each(|(item, _)| self.of_item(item));
                self.stmts([*body]);
            }
            ScopeData { device, maps }
            | EnterData { device, maps }
            | ExitData { device, maps }
            | Update { device, maps } => {
                self.of_maps(device, maps);
            }
        }
    }
}
