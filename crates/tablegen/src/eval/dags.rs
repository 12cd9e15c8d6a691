//! The bang operators on dags, which are stored as pairs of a value and its name.

use super::fold::{Folded, known};
use super::{Context, Evaluator};
use crate::Result;
use crate::store::Values;
use crate::types::TypeId;
use crate::value::{Node, Op, ValueId};

impl Evaluator {
    pub(super) fn dag_op(&mut self, op: Op, operands: &[ValueId], ty: TypeId) -> Folded {
        if op == Op::Dag {
            return Ok(self.build_dag(operands[0], operands[1], operands[2]));
        }
        let mut pairs = self.store.values(known!(self.store.as_dag(operands[0])));
        match op {
            Op::GetDagOp if pairs[0] == ValueId::UNSET => return Ok(Some(pairs[0])),
            Op::GetDagOp => return self.expect_type(pairs[0], ty).map(Some),
            Op::GetDagOpName => return Ok(Some(pairs[1])),
            Op::GetDagArg => {
                let argument = pairs[known!(self.argument_position(&pairs, operands[1])?)];
                let fits = self.store.convertible(self.store.type_of(argument), ty);
                return Ok(Some(if fits { argument } else { ValueId::UNSET }));
            }
            Op::GetDagName => {
                return Ok(self.argument_position(&pairs, operands[1])?.map(|at| pairs[at + 1]));
            }
            Op::SetDagOp => {
                known!(self.store.as_def(operands[1]));
                (pairs[0], pairs[1]) = (operands[1], ValueId::UNSET);
            }
            Op::SetDagOpName => pairs[1] = known!(self.dag_name(operands[1])),
            Op::SetDagArg | Op::SetDagName => {
                let position = known!(self.argument_position(&pairs, operands[1])?);
                if op == Op::SetDagArg {
                    pairs[position] = operands[2];
                } else {
                    pairs[position + 1] = known!(self.dag_name(operands[2]));
                }
            }
            _ => {
                let rest = &self.store[known!(self.store.as_dag(operands[1]))];
                let (left, right) = (pairs[0], rest[0]);
                match (self.store.node(left), self.store.node(right)) {
                    (Node::Def(a), Node::Def(b)) if a != b => {
                        let (left, right) = (self.store.show(left), self.store.show(right));
                        return self.fail(format!(
                            "!con joins dags with different operators, '{left}' and '{right}'"
                        ));
                    }
                    (Node::Def(_), Node::Def(_) | Node::Unset) => {}
                    (Node::Unset, Node::Def(_) | Node::Unset) => pairs[0] = right,
                    _ => return Ok(None),
                }
                if pairs[1] == ValueId::UNSET {
                    pairs[1] = rest[1];
                }
                pairs.extend_from_slice(&rest[2..]);
                self.check_length(pairs.len())?;
            }
        }
        Ok(Some(self.store.dag(&pairs)))
    }

    fn dag_name(&self, name: ValueId) -> Option<ValueId> {
        matches!(self.store.node(name), Node::Unset | Node::String { .. }).then_some(name)
    }

    /// Where among `pairs` the argument with the index or name `key` is.
    fn argument_position(&self, pairs: &[ValueId], key: ValueId) -> Result<Option<usize>> {
        let mut positions = (2..pairs.len()).step_by(2);
        let position = match self.store.node(key) {
            Node::Int(index) => usize::try_from(index).ok().and_then(|index| positions.nth(index)),
            Node::String { .. } => positions.find(|&position| pairs[position + 1] == key),
            _ => return Ok(None),
        };
        match position {
            Some(_) => Ok(position),
            None => self.fail(format!("the dag has no argument {}", self.store.show(key))),
        }
    }

    /// `!dag(operator, values, names)`, where one of the two lists may be `?`.
    fn build_dag(&mut self, operator: ValueId, values: ValueId, names: ValueId) -> Option<ValueId> {
        let count = self.store.as_list(values).or(self.store.as_list(names))?.len();
        let item = |list, index| match self.store.node(list) {
            Node::Unset => Some(list),
            Node::List(items, _) if items.len() == count => Some(self.store[items][index]),
            _ => None,
        };
        let mut pairs = Values::from_slice(&[operator, ValueId::UNSET]);
        for index in 0..count {
            pairs.extend([item(values, index)?, self.dag_name(item(names, index)?)?]);
        }
        Some(self.store.dag(&pairs))
    }

    /// `!foreach` over a dag: maps the operator and every argument, at any depth.
    pub(super) fn map_dag(
        &mut self,
        dag: ValueId,
        var: ValueId,
        body: ValueId,
        context: Context,
    ) -> Result<ValueId> {
        let Some(items) = self.store.as_dag(dag) else {
            return self.substitute(body, &[(var, dag)], context);
        };
        let mut pairs = self.store.values(items);
        for value in pairs.iter_mut().step_by(2) {
            *value = self.map_dag(*value, var, body, context)?;
        }
        Ok(self.store.dag(&pairs))
    }
}
