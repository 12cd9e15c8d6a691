//! Seeing through the typed tree to the forms that the specifications describe in source terms.

use crate::directive::Item;
use crate::{ExprId, ExprKind, StmtId, StmtKind, Unit, VariableId};

/// `expr` without the conversions and casts around it.
pub fn unconverted(unit: &Unit, mut expr: ExprId) -> ExprId {
    while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = unit[expr].kind {
        expr = inner;
    }
    expr
}

/// `expr` without the promotions and usual arithmetic conversions around it.
pub fn unpromoted(unit: &Unit, mut expr: ExprId) -> ExprId {
    while let ExprKind::Convert(inner) = unit[expr].kind {
        expr = inner;
    }
    expr
}

/// The place whose value `expr` is, conversions aside.
pub fn loaded_place(unit: &Unit, expr: ExprId) -> Option<ExprId> {
    if let ExprKind::Load(place) = unit[unconverted(unit, expr)].kind { Some(place) } else { None }
}

pub fn named_variable(unit: &Unit, place: ExprId) -> Option<VariableId> {
    if let ExprKind::Variable(variable) = unit[place].kind { Some(variable) } else { None }
}

/// The variable that holds an item's storage or, with true, points straight to the object that does.
pub fn home(unit: &Unit, item: &Item) -> Option<(VariableId, bool)> {
    use ExprKind::*;
    let mut place = item.base;
    if !item.section.is_empty() && unit.types.pointee(unit[place].ty).is_some() {
        return named_variable(unit, place).zip(Some(true));
    }
    loop {
        place = match unit[place].kind {
            Variable(variable) => return Some((variable, false)),
            Load(pointer) => return named_variable(unit, pointer).zip(Some(true)),
            Member { base, .. } | Deref(base) | AddressOf(base) | PointerAdd { pointer: base, .. } => base,
            _ => return None,
        };
    }
}

/// The statements of `statement` that are not empty, under any braces that hold only one.
pub fn statements(unit: &Unit, mut statement: StmtId) -> Vec<StmtId> {
    loop {
        let StmtKind::Block(list) = unit[statement].kind else { return vec![statement] };
        let inner: Vec<_> =
            unit[list].iter().copied().filter(|&it| !matches!(unit[it].kind, StmtKind::Empty)).collect();
        match inner[..] {
            [only] => statement = only,
            _ => return inner,
        }
    }
}

/// Whether two expressions are written alike.
pub fn same(unit: &Unit, a: ExprId, b: ExprId) -> bool {
    use ExprKind::*;
    let mut pending = vec![(a, b)];
    while let Some((a, b)) = pending.pop() {
        match (unit[a].kind, unit[b].kind) {
            (Variable(a), Variable(b)) if a == b => {}
            (Function(a), Function(b)) if a == b => {}
            (Constant(a), Constant(b)) if a == b => {}
            (SizeOf(a), SizeOf(b)) if a == b => {}
            (Deref(a), Deref(b)) | (Load(a), Load(b)) | (AddressOf(a), AddressOf(b)) => pending.push((a, b)),
            (Convert(x), Convert(y)) | (Cast(x), Cast(y)) if unit[a].ty == unit[b].ty => pending.push((x, y)),
            (Member { base: a, field }, Member { base: b, field: other }) if field == other => {
                pending.push((a, b))
            }
            (Part { base: a, imaginary }, Part { base: b, imaginary: other }) if imaginary == other => {
                pending.push((a, b));
            }
            (Unary(op, a), Unary(other, b)) if op == other => pending.push((a, b)),
            (Binary(op, a, x), Binary(other, b, y)) if op == other => pending.extend([(a, b), (x, y)]),
            (Compare(op, a, x), Compare(other, b, y)) if op == other => pending.extend([(a, b), (x, y)]),
            (
                PointerAdd { pointer: a, index: x, subtract },
                PointerAdd { pointer: b, index: y, subtract: other },
            ) if subtract == other => {
                pending.extend([(a, b), (x, y)]);
            }
            (Lane { base: a, index: x }, Lane { base: b, index: y })
            | (PointerDifference(a, x), PointerDifference(b, y))
            | (Comma(a, x), Comma(b, y))
            | (And(a, x), And(b, y))
            | (Or(a, x), Or(b, y)) => pending.extend([(a, b), (x, y)]),
            (
                Conditional { condition: a, then: b, otherwise: c },
                Conditional { condition, then, otherwise },
            ) => {
                pending.extend([(a, condition), (b, then), (c, otherwise)]);
            }
            (Call { callee: a, arguments: x }, Call { callee: b, arguments: y })
                if unit[x].len() == unit[y].len() =>
            {
                pending.push((a, b));
                pending.extend(unit[x].iter().copied().zip(unit[y].iter().copied()));
            }
            _ => return false,
        }
    }
    true
}
