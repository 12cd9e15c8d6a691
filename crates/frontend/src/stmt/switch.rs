//! `switch` and its labels.

use ast::{Bits, Integer, StmtKind};
use preprocess::TokenKind;
use source::{Diagnostic, Span};

use super::jump::BarrierId;
use crate::constant::wrap;
use crate::keyword::Keyword;
use crate::parser::{Parsed, Parser};

pub(super) struct Switch {
    /// Of the promoted controlling expression, unless that has an error.
    integer: Option<Integer>,
    barrier: BarrierId,
    /// Each range as keys that order like the values.
    cases: Vec<(u128, u128, Span)>,
    default: Option<Span>,
}

fn order_key(value: i128, integer: Integer) -> u128 {
    (value as u128) ^ (u128::from(integer.signed) << 127)
}

impl Parser<'_> {
    /// `switch` `(` expression `)` statement
    pub(super) fn switch_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let value = self.in_parentheses(Self::expression)?;
        let value = self.promote(value);
        let ty = self.type_of(value);
        let integer = self.unit.types.integer(ty);
        if integer.is_some_and(|integer| integer.bits > 128) {
            self.error(self.span_of(value), "'switch' is implemented for at most 128 bits");
        } else if integer.is_none() && !self.is_error(ty) {
            self.error(self.span_of(value), format!("'switch' needs an integer, not {}", self.quote(ty)));
        }
        let jumps = self.jumps()?;
        jumps.switches.push(Switch { integer, barrier: jumps.barrier, cases: Vec::new(), default: None });
        let body = self.switch_body();
        let mut cases = self.jumps()?.switches.pop().map(|switch| switch.cases).unwrap_or_default();
        cases.sort_by_key(|case| case.0);
        let mut furthest: Option<(u128, Span)> = None;
        for (first, last, span) in cases {
            if let Some((_, other)) = furthest.filter(|furthest| furthest.0 >= first) {
                self.report(Diagnostic::error(span, "duplicate case value").label(other, "also a case here"));
            }
            furthest = furthest.filter(|furthest| furthest.0 >= last).or(Some((last, span)));
        }
        Ok(StmtKind::Switch { value, body: body? })
    }

    /// case-label: `case` constant-expression ( `...` constant-expression )? `:` | `default` `:`
    pub(super) fn case_label(&mut self) -> Parsed<()> {
        let is_default = self.keyword() == Some(Keyword::Default);
        let what = if is_default { "'default'" } else { "'case'" };
        let start = self.advance().span;
        let mut range = None;
        if !is_default {
            let first = self.integer_constant_expression("a case value")?;
            let last = if self.eat(TokenKind::Ellipsis) {
                self.integer_constant_expression("a case value")?
            } else {
                first
            };
            range = first.zip(last);
        }
        let span = self.span_from(start);
        self.expect(TokenKind::Colon)?;
        let jumps = self.jumps()?;
        let Some(barrier) = jumps.switches.last().map(|switch| switch.barrier) else {
            self.error(span, format!("{what} is not inside a 'switch'"));
            return Ok(());
        };
        let crossing = jumps.crossing(barrier, jumps.barrier, "'switch'", span);
        let Some(switch) = jumps.switches.last_mut() else { return Ok(()) };
        if is_default {
            if let Some(previous) = switch.default.replace(span) {
                self.report(
                    Diagnostic::error(span, "more than one 'default' in a 'switch'")
                        .label(previous, "the first is here"),
                );
            }
            self.push_item(StmtKind::Default, span);
        } else if let (Some((first, last)), Some(integer)) = (range, switch.integer) {
            let (first, last) = (wrap(first, integer), wrap(last, integer));
            if order_key(first, integer) > order_key(last, integer) {
                self.warn(span, "", "the case range is empty");
            } else {
                switch.cases.push((order_key(first, integer), order_key(last, integer), span));
                self.push_item(StmtKind::Case(Bits::new(first as u128), Bits::new(last as u128)), span);
            }
        }
        crossing.into_iter().for_each(|error| self.report(error));
        Ok(())
    }
}
