//! OpenACC's device types: the clauses that follow `device_type`, and `init`, `shutdown` and `set`.
//!
//! One loop nest serves the cores and the GPU, so its clauses are those for the device that the file is
//! compiled for. Queues and counts are values, which are chosen when the program runs.

use ast::{CompareOp, ExprId, ExprKind, StmtId, StmtKind, Type};
use directives::Clause::*;
use directives::Leaf;
use preprocess::TokenKind;
use source::Span;

use super::queues::{NO_VALUE, SYNC};
use crate::directive::clause::{Argument, ParsedClause};
use crate::directive::header::Header;
use crate::parser::Parser;

/// Those with a number have it in `acc_device_t`.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::directive) enum DeviceType {
    /// `*`
    Others = 0,
    Default = 1,
    Host = 2,
    Nvidia = 5,
    /// One that no program compiled here can have.
    Foreign = 8,
}

/// `acc_device_current`
const CURRENT: i128 = -1;

fn named_types(clause: &ParsedClause) -> &[DeviceType] {
    if let Argument::DeviceTypes(types) = &clause.argument { types } else { &[] }
}

/// The indices of the clauses that hold for one type.
fn clauses_for(header: &Header, wanted: DeviceType) -> Vec<usize> {
    let is_named = header.clauses.iter().any(|clause| named_types(clause).contains(&wanted));
    let applies = |&ty: &DeviceType| {
        ty == wanted || (!is_named && matches!(ty, DeviceType::Others | DeviceType::Default))
    };
    let (mut general, mut specific, mut group) = (Vec::new(), Vec::new(), None);
    for (index, clause) in header.clauses.iter().enumerate() {
        match group {
            _ if clause.kind == AccDeviceType => group = Some(named_types(clause).iter().any(applies)),
            None => general.push(index),
            Some(true) => specific.push(index),
            Some(false) => {}
        }
    }
    general.retain(|&index| {
        specific.iter().all(|&other| header.clauses[other].kind != header.clauses[index].kind)
    });
    [general, specific].concat()
}

impl Parser<'_> {
    /// "*" | name ("," name)*
    pub(super) fn device_types(&mut self) -> Option<Argument> {
        if self.eat(TokenKind::Star) {
            return Some(Argument::DeviceTypes(vec![DeviceType::Others]));
        }
        let types = self.comma_list(|p| {
            let ty = match p.word_ahead(0) {
                Some("host" | "multicore") => DeviceType::Host,
                Some("nvidia" | "acc_device_nvidia") => DeviceType::Nvidia,
                Some("default") => DeviceType::Default,
                Some("radeon") => DeviceType::Foreign,
                _ => {
                    let message = "'device_type' takes '*', or any of 'host', 'multicore', 'nvidia', 'radeon', 'default'";
                    return p.refuse(p.token.span, message);
                }
            };
            p.advance();
            Some(ty)
        });
        types.map(Argument::DeviceTypes)
    }

    /// Leaves the header with one clause set and no `device_type`.
    pub(super) fn choose_device_clauses(&mut self, header: &mut Header, declarations: &mut Vec<StmtId>) {
        let is_argument = matches!(header.leaves[0], Leaf::AccInit | Leaf::AccShutdown | Leaf::AccSet);
        if is_argument || header.clauses.iter().all(|clause| clause.kind != AccDeviceType) {
            return;
        }
        let on_host = clauses_for(header, DeviceType::Host);
        let mut kept =
            if self.options.offload { clauses_for(header, DeviceType::Nvidia) } else { on_host.clone() };
        for kind in [AccAsync, AccNumGangs, AccVectorLength] {
            let find =
                |indices: &[usize]| indices.iter().copied().find(|&index| header.clauses[index].kind == kind);
            let choices = [find(&on_host), find(&kept)];
            let values = choices.map(|index| match index.map(|index| header.clauses[index].values()) {
                Some(&[value]) => Some(self.coerce(value, Type::LONG)),
                Some([]) => Some(self.long(NO_VALUE, header.span)),
                None if kind == AccAsync => Some(self.long(SYNC, header.span)),
                _ => None,
            });
            if let ([Some(then), Some(otherwise)], Some(index)) = (values, choices[1].or(choices[0]))
                && choices[0] != choices[1]
            {
                let condition = self.device_is_host(header.span);
                let value =
                    self.add(ExprKind::Conditional { condition, then, otherwise }, Type::LONG, header.span);
                header.clauses[index].argument = Argument::Values(vec![self.held_in(value, declarations)]);
                kept.push(index);
            }
        }
        // To wait for more than a device asks changes no result.
        kept.extend(on_host.into_iter().filter(|&index| header.clauses[index].kind == AccWaitFor));
        let mut indices = 0..;
        header.clauses.retain(|_| indices.next().is_some_and(|index| kept.contains(&index)));
    }

    pub(super) fn device_is_host(&mut self, span: Span) -> ExprId {
        let current = self.routine_call("acc_get_device_type", &[], Type::INT, span);
        let host = self.integer(DeviceType::Host as i128, Type::INT, span);
        self.compare(CompareOp::Equal, current, host, span)
    }

    /// `init`, `shutdown` and `set`, as calls.
    pub(in crate::directive) fn device_control(&mut self, header: &Header) -> StmtId {
        let (clauses, leaf, span, mut statements) = (header.all(), header.leaves[0], header.span, Vec::new());
        let number = clauses.value(AccDeviceNum).map(|number| self.held_in(number, &mut statements));
        let named = clauses.get(AccDeviceType).inspect(|clause| {
            if named_types(clause).len() > 1
                || (leaf == Leaf::AccSet && named_types(clause) == [DeviceType::Others])
            {
                self.error(clause.span, format!("'device_type' on '{leaf}' names one type"));
            }
        });
        let numbers = |ty: &DeviceType| match ty {
            DeviceType::Others => Some(CURRENT),
            DeviceType::Foreign => None,
            _ => Some(*ty as i128),
        };
        let types =
            named.map_or(vec![CURRENT], |clause| named_types(clause).iter().filter_map(numbers).collect());
        let routine = match (leaf, number) {
            (Leaf::AccInit, None) => "acc_init",
            (Leaf::AccInit, _) => "acc_init_device",
            (Leaf::AccShutdown, None) => "acc_shutdown",
            (Leaf::AccShutdown, _) => "acc_shutdown_device",
            (_, None) => "acc_set_device_type",
            _ => "acc_set_device_num",
        };
        for ty in types {
            let arguments: Vec<_> = number.into_iter().chain([self.long(ty, span)]).collect();
            statements.push(self.routine_statement(routine, &arguments, span));
        }
        if let Some(queue) = clauses.value(AccDefaultAsync) {
            statements.push(self.routine_statement("acc_set_default_async", &[queue], span));
        }
        self.under_if_clause(header, &statements)
    }

    pub(super) fn under_if_clause(&mut self, header: &Header, statements: &[StmtId]) -> StmtId {
        let list = self.unit.stmt_list(statements);
        let then = self.add_statement(StmtKind::Block(list), header.span);
        match header.all().value(AccIf) {
            Some(condition) => {
                self.add_statement(StmtKind::If { condition, then, otherwise: None }, header.span)
            }
            None => then,
        }
    }
}
