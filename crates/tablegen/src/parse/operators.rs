//! The syntax and the typing rules of the bang operators.

use source::Span;

use super::{Parser, fail};
use crate::Result;
use crate::store::Values;
use crate::types::TypeId;
use crate::value::{Op, ValueId};

/// What an operand must be.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Any,
    /// Of this type, one that converts to it, or `?`.
    Of(TypeId),
    /// A list. `Same` is also of the type that the operator's result will be given.
    List,
    SameList,
    Same,
    /// A list, a string or a dag.
    Sized,
}

const MANY: usize = usize::MAX;

/// An operator's operands, of which the last repeats, and the least and the most that it takes.
fn signature(op: Op) -> (&'static [Operand], usize, usize) {
    use Op::*;
    use Operand::{Any, List, Same, SameList, Sized};
    const INT: Operand = Operand::Of(TypeId::INT);
    const STRING: Operand = Operand::Of(TypeId::STRING);
    const DAG: Operand = Operand::Of(TypeId::DAG);
    match op {
        Add | Mul | And | Or | Xor => (&[INT], 2, MANY),
        Sub | Div | Shl | Sra | Srl => (&[INT], 2, 2),
        Not | LogTwo => (&[INT], 1, 1),
        Eq | Ne | Lt | Le | Gt | Ge | ListSplat => (&[Any], 2, 2),
        Cast | Isa | Repr | Initialized => (&[Any], 1, 1),
        ToLower | ToUpper | Exists => (&[STRING], 1, 1),
        Instances => (&[STRING], 0, 1),
        StrConcat => (&[STRING], 2, MANY),
        Match => (&[STRING], 2, 2),
        Substr => (&[STRING, INT], 2, 3),
        Find => (&[STRING, STRING, INT], 2, 3),
        Interleave => (&[List, STRING], 2, 2),
        Size | Empty => (&[Sized], 1, 1),
        Head | Tail | ListFlatten => (&[List], 1, 1),
        ListConcat => (&[SameList], 2, MANY),
        ListRemove => (&[SameList], 2, 2),
        Range => (&[Any, INT], 1, 3),
        If => (&[INT, Same], 3, 3),
        Subst => (&[Any, Same], 3, 3),
        Con => (&[DAG], 2, MANY),
        Dag => (&[Any], 3, 3),
        GetDagOp | GetDagOpName => (&[DAG], 1, 1),
        GetDagArg | SetDagOp => (&[DAG, Any], 2, 2),
        GetDagName => (&[DAG, INT], 2, 2),
        SetDagOpName => (&[DAG, STRING], 2, 2),
        SetDagArg => (&[DAG, Any], 3, 3),
        SetDagName => (&[DAG, Any, STRING], 3, 3),
        // These have a syntax of their own.
        Cond | Foreach | Filter | Foldl | Element | Slice | ClosedRange => (&[Any], 0, 0),
    }
}

impl Parser<'_> {
    /// "!" operator ("<" type ">")? "(" value ("," value)* ")"
    pub(super) fn operator(&mut self, op: Op, span: Span, hint: Option<TypeId>) -> Result<ValueId> {
        let stated = match op {
            Op::Cast | Op::Isa | Op::Exists | Op::Instances | Op::GetDagArg => self.type_argument()?,
            Op::GetDagOp if self.at(b'<') => self.type_argument()?,
            _ => TypeId::ANY_RECORD,
        };
        if matches!(op, Op::Exists | Op::Instances | Op::GetDagOp)
            && self.eval.store.types.classes(stated).is_none()
        {
            return fail(span, format!("the type of !{} must be a class", op.name()));
        }
        self.expect(b'(')?;
        let (mut operands, ty) = match op {
            Op::Cond => self.cond(span, hint)?,
            Op::Foreach | Op::Filter => self.foreach_or_filter(op, hint)?,
            Op::Foldl => self.foldl()?,
            _ => {
                let mut operands = self.operands(op, span, hint)?;
                self.add_defaults(op, span, &mut operands)?;
                let ty = self.result_type(op, span, &operands, stated)?;
                (operands, ty)
            }
        };
        self.expect(b')')?;
        // An operator that takes any number of operands nests to the right.
        while signature(op).2 == MANY && operands.len() > 2 {
            let last_two = operands.len() - 2;
            operands[last_two] = self.fold(span, op, &operands[last_two..], ty)?;
            operands.pop();
        }
        self.fold(span, op, &operands, ty)
    }

    fn operands(&mut self, op: Op, span: Span, mut hint: Option<TypeId>) -> Result<Values> {
        let (kinds, least, most) = signature(op);
        let mut operands = Values::new();
        while !self.at(b')') && (operands.is_empty() || self.eat(b',')) {
            let kind = kinds[operands.len().min(kinds.len() - 1)];
            let span = self.span();
            let value = self.value(hint.filter(|_| matches!(kind, Operand::Same | Operand::SameList)))?;
            self.check_operand(kind, value, span)?;
            if kind == Operand::SameList {
                let ty = self.type_of(value);
                hint = self.eval.store.common_type(hint.unwrap_or(ty), ty);
            }
            operands.push(value);
        }
        if !self.at(b')') {
            return self.expected("',' or ')'");
        }
        if !(least..=most).contains(&operands.len()) {
            let bound =
                if operands.len() < least { format!("at least {least}") } else { format!("at most {most}") };
            return fail(span, format!("!{} takes {bound} operands", op.name()));
        }
        if let (Op::ListConcat | Op::ListRemove, None) = (op, hint) {
            return fail(span, format!("the lists of !{} do not agree in type", op.name()));
        }
        Ok(operands)
    }

    fn check_operand(&mut self, kind: Operand, value: ValueId, span: Span) -> Result<()> {
        let (store, ty) = (&self.eval.store, self.type_of(value));
        let is_list = store.types.element(ty).is_some();
        match kind {
            Operand::Of(wanted) if ty != TypeId::NONE && !store.convertible(ty, wanted) => {
                self.wrong_type(span, value, &format!("type '{}'", store.show(wanted)))
            }
            Operand::List | Operand::SameList if !is_list => self.wrong_type(span, value, "a list"),
            Operand::Sized if !is_list && ty != TypeId::STRING && ty != TypeId::DAG => {
                self.wrong_type(span, value, "a list, a string or a dag")
            }
            _ => Ok(()),
        }
    }

    /// Fills in the operands that may be left out.
    fn add_defaults(&mut self, op: Op, span: Span, operands: &mut Values) -> Result<()> {
        match (op, operands.len()) {
            (Op::Instances, 0) => operands.push(self.eval.store.string(".*")),
            (Op::Substr, 2) => operands.push(self.eval.store.int(i64::MAX)),
            (Op::Find, 2) => operands.push(self.eval.store.int(0)),
            (Op::Range, count) => {
                if count == 1 && self.element_type(operands[0]).is_some() {
                    operands[0] = self.fold(span, Op::Size, operands, TypeId::INT)?;
                }
                self.check_operand(Operand::Of(TypeId::INT), operands[0], span)?;
                if count == 1 {
                    operands.insert(0, self.eval.store.int(0));
                }
                operands.resize(3, self.eval.store.int(1));
            }
            _ => {}
        }
        Ok(())
    }

    fn result_type(&mut self, op: Op, span: Span, operands: &[ValueId], stated: TypeId) -> Result<TypeId> {
        use Op::*;
        let first = self.type_of(operands[0]);
        let element = self.element_type(operands[0]).unwrap_or(first);
        Ok(match op {
            Cast | Isa | Exists | GetDagArg | GetDagOp => stated,
            Instances => self.eval.store.types.list(stated),
            Eq | Ne | Lt | Le | Gt | Ge => {
                let common = self.agreed_type(span, operands)?;
                let store = &self.eval.store;
                let is_ordered = common == TypeId::STRING || store.convertible(common, TypeId::INT);
                if !(is_ordered || matches!(op, Eq | Ne) && store.types.classes(common).is_some()) {
                    return fail(
                        span,
                        format!("!{} cannot compare values of type '{}'", op.name(), store.show(common)),
                    );
                }
                TypeId::BIT
            }
            Match => TypeId::BIT,
            StrConcat | Interleave | Substr | ToLower | ToUpper | Repr | GetDagName | GetDagOpName => {
                TypeId::STRING
            }
            Con | Dag | SetDagOp | SetDagOpName | SetDagArg | SetDagName => TypeId::DAG,
            Head => element,
            Tail => first,
            ListFlatten if self.eval.store.types.element(element).is_some() => element,
            ListFlatten => first,
            ListSplat => {
                let item = self.agreed_type(span, &operands[..1])?;
                self.eval.store.types.list(item)
            }
            ListConcat | ListRemove => self.agreed_type(span, operands)?,
            Range => TypeId::INT_LIST,
            If => self.agreed_type(span, &operands[1..])?,
            Subst => self.agreed_type(span, &operands[2..])?,
            _ => TypeId::INT,
        })
    }

    fn agreed_type(&mut self, span: Span, values: &[ValueId]) -> Result<TypeId> {
        self.common_type(span, values)?
            .map_or_else(|| fail(span, "the type of this operation is not known"), Ok)
    }

    /// value ":" value ("," value ":" value)* ","?
    fn cond(&mut self, span: Span, hint: Option<TypeId>) -> Result<(Values, TypeId)> {
        let (mut operands, mut results) = (Values::new(), Values::new());
        while !self.at(b')') {
            let condition = self.value(None)?;
            self.expect(b':')?;
            let result = self.value(hint)?;
            operands.extend([condition, result]);
            results.push(result);
            if !self.eat(b',') {
                break;
            }
        }
        Ok((operands, self.agreed_type(span, &results)?))
    }

    /// name ","
    fn bound_name(&mut self) -> Result<ValueId> {
        let (span, name) = (self.span(), self.name()?);
        if self.record().is_some_and(|record| self.eval.store[record].field(name).is_some()) {
            return fail(span, format!("'{}' is already a field", self.text(name)));
        }
        self.expect(b',').map(|()| name)
    }

    /// name "," value "," value
    fn foreach_or_filter(&mut self, op: Op, hint: Option<TypeId>) -> Result<(Values, TypeId)> {
        let (name, span, sequence) = (self.bound_name()?, self.span(), self.value(None)?);
        self.expect(b',')?;
        let is_dag = op == Op::Foreach && self.type_of(sequence) == TypeId::DAG;
        let Some(item) = self.element_type(sequence).or(is_dag.then_some(TypeId::DAG)) else {
            return self.wrong_type(span, sequence, "a list");
        };
        let hint = hint.and_then(|hint| self.eval.store.types.element(hint)).filter(|_| op == Op::Foreach);
        let (scope, span) = (self.scope_of(&[(name, item)]), self.span());
        let body = self.in_scope(scope, |this| this.value(hint))?;
        let ty = if op == Op::Filter || is_dag {
            self.type_of(sequence)
        } else {
            let element = self.agreed_type(span, &[body])?;
            self.eval.store.types.list(element)
        };
        Ok((Values::from_slice(&[name, sequence, body]), ty))
    }

    /// value "," value "," name "," name "," value
    fn foldl(&mut self) -> Result<(Values, TypeId)> {
        let (span, start) = (self.span(), self.value(None)?);
        let ty = self.agreed_type(span, &[start])?;
        self.expect(b',')?;
        let (span, list) = (self.span(), self.value(None)?);
        let Some(element) = self.element_type(list) else { return self.wrong_type(span, list, "a list") };
        self.expect(b',')?;
        let (sum, item) = (self.bound_name()?, self.bound_name()?);
        let (scope, span) = (self.scope_of(&[(sum, ty), (item, element)]), self.span());
        let body = self.in_scope(scope, |this| this.value(None))?;
        if !self.eval.store.convertible(self.type_of(body), ty) {
            return self.wrong_type(
                span,
                body,
                &format!("the first operand's type '{}'", self.eval.store.show(ty)),
            );
        }
        Ok((Values::from_slice(&[start, list, sum, item, body]), ty))
    }
}
