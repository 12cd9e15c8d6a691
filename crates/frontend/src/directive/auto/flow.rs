//! Whether a scalar is assigned on every path before it is read.

use ast::directive::Construct;
use ast::shapes::named_variable;
use ast::{ExprId, ExprKind, Node, StmtId, StmtKind, Unit, VariableId};

use crate::directive::sharing::listed;

/// What one iteration of a loop does with a variable.
pub struct Iteration {
    pub reads_old_value: bool,
    pub always_assigns: bool,
}

pub fn iteration(unit: &Unit, body: StmtId, variable: VariableId) -> Iteration {
    let mut flow =
        Flow { unit, variable, spoiler: None, assigned: false, reads_unassigned: false, at_jump: true };
    flow.statement(body);
    Iteration { reads_old_value: flow.reads_unassigned, always_assigns: flow.assigned && flow.at_jump }
}

/// Whether the value that `statement` leaves in a local variable may be read later in `function`.
pub fn is_live_after(unit: &Unit, function: StmtId, statement: StmtId, variable: VariableId) -> bool {
    // The counter that a `for` declares ends with it, which spares a walk of the function for each loop.
    if let StmtKind::Block(items) = unit[statement].kind
        && unit[items]
            .iter()
            .any(|&item| matches!(unit[item].kind, StmtKind::Declare(own) if own == variable))
    {
        return false;
    }
    let mut flow = Flow {
        unit,
        variable,
        spoiler: Some(statement),
        assigned: true,
        reads_unassigned: false,
        at_jump: true,
    };
    flow.statement(function);
    flow.reads_unassigned
}

struct Flow<'u> {
    unit: &'u Unit,
    variable: VariableId,
    /// After this statement the variable counts as unassigned.
    spoiler: Option<StmtId>,
    assigned: bool,
    reads_unassigned: bool,
    /// Whether it was assigned at every `break` and `continue` of the innermost loop or switch.
    at_jump: bool,
}

impl Flow<'_> {
    /// Code that may not run.
    fn maybe(&mut self, inside: impl FnOnce(&mut Self)) {
        let before = self.assigned;
        inside(self);
        self.assigned &= before;
    }

    /// Code that runs any number of times.
    fn repeated(&mut self, inside: impl Fn(&mut Self)) {
        let (before, outer) = (self.assigned, std::mem::replace(&mut self.at_jump, true));
        inside(self);
        self.assigned &= before && self.at_jump;
        if before && !self.assigned {
            self.maybe(inside);
        }
        self.at_jump = outer;
    }

    fn children(&mut self, root: Node, mut each: impl FnMut(&mut Self, Node)) {
        let (unit, mut is_root) = (self.unit, true);
        unit.walk(root, &mut |node| std::mem::take(&mut is_root) || (each(self, node), false).1);
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Stmt(statement) => self.statement(statement),
        }
    }

    fn expr(&mut self, id: ExprId) {
        match self.unit[id].kind {
            ExprKind::Variable(variable) => {
                self.reads_unassigned |= variable == self.variable && !self.assigned
            }
            ExprKind::Assign { target, value }
                if named_variable(self.unit, target) == Some(self.variable) =>
            {
                self.expr(value);
                self.assigned = true;
            }
            ExprKind::And(first, second) | ExprKind::Or(first, second) => {
                self.expr(first);
                self.maybe(|this| this.expr(second));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.expr(condition);
                self.either(Node::Expr(then), Some(Node::Expr(otherwise)));
            }
            _ => self.children(Node::Expr(id), Self::node),
        }
    }

    fn either(&mut self, then: Node, otherwise: Option<Node>) {
        let before = self.assigned;
        self.node(then);
        let after_then = std::mem::replace(&mut self.assigned, before);
        otherwise.into_iter().for_each(|node| self.node(node));
        self.assigned &= after_then;
    }

    fn statement(&mut self, id: StmtId) {
        let unit = self.unit;
        match &unit[id].kind {
            // Its own bounds may read the variable, when it runs again.
            _ if self.spoiler == Some(id) => {
                self.spoiler = None;
                self.statement(id);
                (self.spoiler, self.assigned) = (Some(id), false);
            }
            StmtKind::Declare(variable) if *variable == self.variable => {
                self.children(Node::Stmt(id), Self::node);
                self.assigned = true;
            }
            StmtKind::If { condition, then, otherwise } => {
                self.expr(*condition);
                self.either(Node::Stmt(*then), otherwise.map(Node::Stmt));
            }
            StmtKind::Loop { condition, step, body, .. } => self.repeated(|this| {
                this.maybe(|this| condition.iter().for_each(|&condition| this.expr(condition)));
                this.statement(*body);
                this.assigned &= this.at_jump;
                step.iter().for_each(|&step| this.expr(step));
            }),
            StmtKind::Switch { value, body } => {
                self.expr(*value);
                let before = self.assigned;
                let labelled = |this: &mut Self, node| {
                    this.assigned &= before
                        || !matches!(node, Node::Stmt(id) if matches!(unit[id].kind, StmtKind::Case(..) | StmtKind::Default));
                    this.node(node);
                };
                self.maybe(|this| this.children(Node::Stmt(*body), labelled));
                self.assigned &= self.at_jump;
            }
            StmtKind::Label(_) => self.assigned = false,
            StmtKind::Break | StmtKind::Continue => self.at_jump &= self.assigned,
            StmtKind::Directive(construct) => {
                let is_hidden = matches!(&**construct, Construct::Loop(nest)
                    if nest.nest.iter().map(|level| level.counter).chain(listed(&nest.sharing)).any(|own| own == self.variable));
                let is_only_named = |expr| {
                    matches!(&**construct, Construct::Loop(nest)
                    if nest.sharing.privates.iter().any(|private| private.item.base == expr && !private.first))
                };
                self.children(Node::Stmt(id), |this, node| match node {
                    Node::Expr(expr) if is_only_named(expr) => {}
                    Node::Expr(expr) => this.expr(expr),
                    Node::Stmt(_) if is_hidden => {}
                    Node::Stmt(body) => this.repeated(|this| this.statement(body)),
                });
            }
            _ => self.children(Node::Stmt(id), Self::node),
        }
    }
}
