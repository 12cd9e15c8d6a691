//! Whether control can reach the end of a function. Every label counts as reachable.

use ast::{Builtin, ExprId, ExprKind, StmtId, StmtKind};

use crate::parser::Parser;

pub(super) fn reaches_end(parser: &Parser, body: StmtId) -> bool {
    Flow { parser, breaks: false, continues: false, switch: (false, false) }.statement(body, true)
}

struct Flow<'p, 'a> {
    parser: &'p Parser<'a>,
    /// Whether the innermost loop or `switch` has one that is reached.
    breaks: bool,
    continues: bool,
    /// Whether the innermost `switch` is reached, and whether it has a `default`.
    switch: (bool, bool),
}

/// Each method is told whether its node is reached, and tells whether what follows is.
impl Flow<'_, '_> {
    fn truth(&self, condition: ExprId) -> Option<bool> {
        match self.parser.unit[condition].kind {
            // As in `assert(!"message")`.
            ExprKind::Unary(ast::UnaryOp::Not, operand) => self.truth(operand).map(|truth| !truth),
            ExprKind::AddressOf(place) if matches!(self.parser.unit[place].kind, ExprKind::String(_)) => {
                Some(true)
            }
            _ => self.parser.fold_integer(condition).map(|value| value != 0),
        }
    }

    fn statements(&mut self, list: &[StmtId], reached: bool) -> bool {
        list.iter().fold(reached, |reached, &statement| self.statement(statement, reached))
    }

    fn statement(&mut self, id: StmtId, reached: bool) -> bool {
        let unit = &self.parser.unit;
        match unit[id].kind {
            StmtKind::Block(list) => self.statements(&unit[list], reached),
            StmtKind::Expr(value) => self.expression(value, reached),
            StmtKind::If { condition, then, otherwise } => {
                let truth = self.truth(condition);
                let (yes, no) = (reached && truth != Some(false), reached && truth != Some(true));
                self.statement(then, yes) | otherwise.map_or(no, |otherwise| self.statement(otherwise, no))
            }
            StmtKind::Loop { condition, body, test_first, .. } => {
                let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
                let is_tested = self.statement(body, reached) | self.continues | (test_first && reached);
                let can_fail = condition.is_some_and(|condition| self.truth(condition) != Some(true));
                let leaves = self.breaks || (is_tested && can_fail);
                (self.breaks, self.continues) = outer;
                leaves
            }
            StmtKind::Switch { value, body } => {
                let outer =
                    (std::mem::take(&mut self.breaks), std::mem::replace(&mut self.switch, (reached, false)));
                let leaves = self.statement(body, false) | self.breaks;
                let is_complete = self.switch.1
                    || self.truth(value).is_some()
                    || self.parser.unhandled_enumerators(value, body).is_some_and(|names| names.is_empty());
                (self.breaks, self.switch) = outer;
                leaves || (reached && !is_complete)
            }
            StmtKind::Case(..) => reached || self.switch.0,
            StmtKind::Default => {
                self.switch.1 = true;
                reached || self.switch.0
            }
            StmtKind::Label(_) => true,
            StmtKind::Break => {
                self.breaks |= reached;
                false
            }
            StmtKind::Continue => {
                self.continues |= reached;
                false
            }
            StmtKind::Goto(_) | StmtKind::IndirectGoto(_) | StmtKind::Return(_) => false,
            _ => reached,
        }
    }

    fn expression(&mut self, id: ExprId, reached: bool) -> bool {
        let unit = &self.parser.unit;
        match unit[id].kind {
            ExprKind::Call { callee, .. } => {
                let function = self.parser.called_function(callee).map(|id| &unit[id]);
                let is_final = |function: &ast::Function| {
                    function.attributes.noreturn
                        || matches!(self.parser.name(function.name), "abort" | "exit" | "_exit")
                };
                reached && !function.is_some_and(is_final)
            }
            ExprKind::Builtin {
                builtin: Builtin::Unreachable | Builtin::Trap | Builtin::LongJump, ..
            } => false,
            ExprKind::Cast(operand) | ExprKind::Convert(operand) => self.expression(operand, reached),
            ExprKind::Comma(first, second) => {
                let reached = self.expression(first, reached);
                self.expression(second, reached)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let truth = self.truth(condition);
                self.expression(then, reached && truth != Some(false))
                    | self.expression(otherwise, reached && truth != Some(true))
            }
            ExprKind::Statements { statements, value } => {
                let reached = self.statements(&unit[statements], reached);
                value.map_or(reached, |value| self.expression(value, reached))
            }
            _ => reached,
        }
    }
}
