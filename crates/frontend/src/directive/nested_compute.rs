//! A compute construct inside another. The thread that meets it runs it as one gang with one lane, on data
//! that is present already, so only its copies remain.

use ast::directive::{Construct, Scope};
use ast::{StmtId, StmtKind};
use directives::Clause::*;
use directives::Leaf;

use super::header::Header;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn nested_compute(&mut self, header: &Header, body: StmtId, region: usize) -> Option<StmtId> {
        let clauses = header.of(&header.leaves[..1]);
        if let Some(clause) = clauses.peek(&[AccAsync, AccWaitFor]).next() {
            let message = format!("'{}' on a nested compute construct is not supported yet", clause.kind);
            return self.refuse(clause.span, message);
        }
        // The routine's loops would be shared among the gangs or lanes of the outer construct.
        if let Some((level, call)) = self.called_level(body, true) {
            let what = format!("a call of a '{}' routine in a nested compute construct", level.name());
            return self.refuse(call, format!("{what} is not supported yet"));
        }
        let statement = if header.directive.outermost() == Leaf::AccKernels {
            // It copies no scalar, and its data clauses have nothing to move.
            self.explicit_maps(clauses);
            self.visible_for(clauses, region);
            body
        } else {
            let launch = self.compute(header, body, region).body;
            let Some(Construct::Launch(launch)) = self.construct_mut(launch) else { return None };
            let scope = Scope { sharing: std::mem::take(&mut launch.sharing), ..Scope::around(body) };
            self.construct_statement(Construct::Scope(scope), header)
        };
        self.withdraw_loops(region);
        let effects = clauses
            .each(&[AccIf, AccSelf, AccNumGangs, AccNumWorkers, AccVectorLength])
            .flat_map(|clause| clause.values())
            .map(|&value| self.add_statement(StmtKind::Expr(value), header.span))
            .collect();
        Some(self.preceded(effects, statement))
    }
}
