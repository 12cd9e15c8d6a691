//! Reads of scalar variables that are certain to have no value yet.
//!
//! The body is visited in the order in which it first runs. Any mention of a variable other than a read
//! may set it. Inside a loop an earlier round may have, so there a read counts only if no test guards it.

use ast::{ExprId, ExprKind, Node, Qualifiers, StmtId, StmtKind, Storage, VariableId};
use hashbrown::HashMap;
use source::Diagnostic;

use crate::parser::Parser;

pub(super) fn reads(parser: &Parser, body: StmtId) -> Vec<Diagnostic> {
    let mut search =
        Search { parser, unset: HashMap::new(), loops: Vec::new(), guards: 0, found: Vec::new() };
    search.visit(Node::Stmt(body));
    search.found
}

struct Search<'p, 'a> {
    parser: &'p Parser<'a>,
    /// Each with the number of loops around its declaration.
    unset: HashMap<VariableId, usize>,
    /// The number of guards at the start of each open loop.
    loops: Vec<usize>,
    guards: usize,
    found: Vec<Diagnostic>,
}

impl Search<'_, '_> {
    fn visit(&mut self, node: Node) {
        let unit = &self.parser.unit;
        unit.walk(node, &mut |node| match node {
            Node::Stmt(id) => self.statement(id),
            Node::Expr(id) => self.expression(id),
        });
    }

    /// Visits code that runs only if `condition` has the value `when`.
    fn guarded(&mut self, condition: ExprId, when: bool, node: Node) {
        let is_dead = self.parser.constant_value(condition).is_some_and(|value| (value != 0) != when);
        let known = self.found.len();
        self.guards += 1;
        self.visit(node);
        self.guards -= 1;
        if is_dead {
            self.found.truncate(known);
        }
    }

    /// Gives whether the statement's children are still to be visited, as `expression` does.
    fn statement(&mut self, id: StmtId) -> bool {
        let unit = &self.parser.unit;
        match unit[id].kind {
            StmtKind::Declare(variable) => {
                let ast::Variable { ty, name, ref storage, .. } = unit[variable];
                let is_bare = matches!(storage, Storage::Automatic(it) if it.initializer.is_none() && it.register.is_none());
                if is_bare && name.is_some() && self.parser.is_scalar(ty) && !ty.is(Qualifiers::VOLATILE) {
                    self.unset.insert(variable, self.loops.len());
                }
                return true;
            }
            StmtKind::If { condition, then, otherwise } => {
                self.visit(Node::Expr(condition));
                self.guarded(condition, true, Node::Stmt(then));
                otherwise
                    .into_iter()
                    .for_each(|otherwise| self.guarded(condition, false, Node::Stmt(otherwise)));
            }
            StmtKind::Switch { value, body } => {
                self.visit(Node::Expr(value));
                self.guarded(value, true, Node::Stmt(body));
            }
            StmtKind::Loop { condition, step, body, test_first, .. } => {
                // An inner loop may run no rounds in the outer one's first.
                self.guards += 1;
                self.loops.push(self.guards);
                let (test, step) = (condition.map(Node::Expr), step.map(Node::Expr));
                let order =
                    [test.filter(|_| test_first), Some(Node::Stmt(body)), step, test.filter(|_| !test_first)];
                order.into_iter().flatten().for_each(|node| self.visit(node));
                self.loops.pop();
                self.guards -= 1;
            }
            // What follows in the loop may be skipped in the first round.
            StmtKind::Continue => self.loops.last_mut().into_iter().for_each(|guards| *guards = usize::MAX),
            // A jump or a clause can bring any variable a value.
            StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Directive(_) => self.unset.clear(),
            _ => return true,
        }
        false
    }

    fn expression(&mut self, id: ExprId) -> bool {
        let unit = &self.parser.unit;
        match unit[id].kind {
            ExprKind::Variable(variable) => _ = self.unset.remove(&variable),
            // `(void)x` only says that `x` is unused.
            ExprKind::Cast(operand)
                if self.parser.is_void(unit[id].ty)
                    && matches!(unit[operand].kind, ExprKind::Load(place) if matches!(unit[place].kind, ExprKind::Variable(_))) =>
                {}
            ExprKind::Load(place) | ExprKind::Update { target: place, .. } => {
                self.read(place);
                return true;
            }
            ExprKind::Assign { target, value } => {
                [value, target].into_iter().for_each(|it| self.visit(Node::Expr(it)))
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.visit(Node::Expr(left));
                self.guarded(left, matches!(unit[id].kind, ExprKind::And(..)), Node::Expr(right));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.visit(Node::Expr(condition));
                self.guarded(condition, true, Node::Expr(then));
                self.guarded(condition, false, Node::Expr(otherwise));
            }
            _ => return true,
        }
        false
    }

    fn read(&mut self, place: ExprId) {
        let unit = &self.parser.unit;
        let ExprKind::Variable(id) = unit[place].kind else { return };
        let (Some(&depth), Some(name)) = (self.unset.get(&id), unit[id].name) else { return };
        if self.loops.get(depth).is_none_or(|&guards| guards == self.guards) {
            let message = format!("'{}' is read before it has a value", self.parser.name(name));
            let warning = Diagnostic::warning(unit[place].span, "uninitialized", message);
            self.found.push(warning.label(unit[id].span, "declared here"));
        }
    }
}
