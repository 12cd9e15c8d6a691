//! Values.
//!
//! There are two ways to evaluate an expression. [`Emitter::value`] gives it in its own type.
//! [`Emitter::unrounded`] may give a real or complex `_Float16` in `float`; the operators use that one,
//! so a whole expression rounds once.

use ast::{ExprId, ExprKind, Qualifiers, Type, UnaryOp};
use ir::{BinaryOp, Block, CastKind, Flags, Ordering, Value, ValueKind};

use crate::alias::Path;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};
use crate::types::Class;

/// The parts of an [`ExprKind::Update`], with the operand evaluated.
#[derive(Clone, Copy)]
pub struct Update {
    pub operand: Rvalue,
    pub value: ExprId,
    pub yields_old: bool,
}

impl Emitter<'_, '_> {
    pub fn value(&mut self, id: ExprId) -> Rvalue {
        let (value, ty) = (self.unrounded(id), self.ty(id));
        match self.generator.class(ty) {
            Class::Scalar(number) | Class::Complex(number) if number.ty == ir::Type::F16 => {
                self.cast(value, ty, ty)
            }
            _ => value,
        }
    }

    pub fn scalar(&mut self, id: ExprId) -> Value {
        self.value(id).scalar()
    }

    /// An integer expression, converted to a given width.
    pub fn integer(&mut self, id: ExprId, to: ir::Type) -> Value {
        let value = self.scalar(id);
        self.b.resize(value, to, self.generator.number(self.ty(id)).signed)
    }

    pub fn unrounded(&mut self, id: ExprId) -> Rvalue {
        let outer = std::mem::replace(&mut self.b.span, self.unit[id].span);
        let value = self.evaluate(id);
        self.b.span = outer;
        value
    }

    fn evaluate(&mut self, id: ExprId) -> Rvalue {
        use ExprKind::*;
        let (unit, ty) = (self.unit, self.ty(id));
        Rvalue::Scalar(match unit[id].kind {
            Constant(bits) => self.b.constant(self.generator.number(ty).ty, bits.get()),
            Load(place) => return self.read(place),
            AddressOf(place) => self.address(place).pointer,
            LabelAddress(label) => self.b.immediate(ir::Type::PTR, ValueKind::Label(label.as_u32())),
            Convert(operand) => {
                let value = self.unrounded(operand);
                return self.promote(value, self.ty(operand), ty);
            }
            Cast(operand) => {
                let value = self.unrounded(operand);
                return self.cast(value, self.ty(operand), ty);
            }
            Compare(op, left, right) if self.generator.number(ty).ty.is_vector() => {
                let lanes = self.compare(op, left, right);
                self.b.cast(CastKind::SignExtend, lanes, self.generator.number(ty).ty)
            }
            Compare(..) | And(..) | Or(..) | Unary(UnaryOp::Not, _) => {
                let truth = self.condition(id);
                self.b.resize(truth, self.generator.number(ty).ty, false)
            }
            Unary(op, operand) => return self.unary(op, operand),
            Binary(op, left, right) => return self.binary(op, left, right, ty),
            PointerAdd { .. } => self.pointer_sum(id),
            PointerDifference(left, right) => self.pointer_difference(left, right),
            Conditional { condition, then, otherwise }
                if let Some(value) = self.extremum(condition, then, otherwise) =>
            {
                value
            }
            Conditional { condition, then, otherwise } => {
                return self.conditional(condition, [then, otherwise], ty);
            }
            Comma(left, right) => {
                self.unrounded(left);
                return self.unrounded(right);
            }
            Assign { target, value } => {
                let early = self.is_assigned_aggregate(value).then(|| self.place(target));
                let (value, place) = (self.value(value), early.unwrap_or_else(|| self.place(target)));
                self.store(value, place, self.ty(target));
                return self.stored_value(value, place, ty);
            }
            Update { target, operand, value, yields_old } => {
                let update = self::Update { operand: self.unrounded(operand), value, yields_old };
                return match (self.place(target), self.ty(target)) {
                    (Place::Memory(address), ty) if ty.is(Qualifiers::ATOMIC) => {
                        self.atomic_update(address, ty, update, Ordering::SequentiallyConsistent)
                    }
                    (place, ty) => self.update(place, ty, update),
                };
            }
            Old | Operand => {
                let &(old, operand) = self.updates.last().expect("a placeholder stands in an update");
                return if matches!(unit[id].kind, Old) { old } else { operand };
            }
            Call { callee, arguments } => return self.call(callee, &unit[arguments], ty),
            Builtin { builtin, arguments } => return self.builtin(builtin, &unit[arguments], ty),
            SizeOf(of) => self.size_of(of),
            Let { variable, body } => {
                self.define(variable);
                return self.unrounded(body);
            }
            Statements { statements, value } => {
                return self.scope(|this| {
                    this.statements(&unit[statements]);
                    match value.map_or(Rvalue::Void, |value| this.value(value)) {
                        // It may be in a variable whose scope is about to end.
                        value @ Rvalue::Aggregate(_) => Rvalue::Aggregate(this.copy_to_temporary(value, ty)),
                        value => value,
                    }
                });
            }
            // A place whose value is not needed, as in `*(void *)p`.
            Variable(_)
            | Function(_)
            | String(_)
            | CompoundLiteral(_)
            | Deref(_)
            | Member { .. }
            | Part { .. }
            | Lane { .. } => {
                return self.read(id);
            }
            Error => unreachable!("a unit with errors is not translated"),
        })
    }

    fn read(&mut self, place: ExprId) -> Rvalue {
        if let ExprKind::Part { base, imaginary } = self.unit[place].kind
            && !self.unit[base].kind.is_place()
            && let Rvalue::Complex(real_part, imaginary_part) = self.unrounded(base)
        {
            return Rvalue::Scalar(if imaginary { imaginary_part } else { real_part });
        }
        let location = self.place(place);
        self.load(location, self.ty(place))
    }

    /// Whether an aggregate may be the result of an assignment. That is given as the address of its source,
    /// which a later side effect could change.
    pub fn is_assigned_aggregate(&self, id: ExprId) -> bool {
        self.unit.types.record(self.ty(id)).is_some()
            && match self.unit[id].kind {
                ExprKind::Assign { .. } => true,
                ExprKind::Comma(_, inner)
                | ExprKind::Let { body: inner, .. }
                | ExprKind::Load(inner)
                | ExprKind::Member { base: inner, .. } => self.is_assigned_aggregate(inner),
                ExprKind::Conditional { then, otherwise, .. } => {
                    self.is_assigned_aggregate(then) || self.is_assigned_aggregate(otherwise)
                }
                _ => false,
            }
    }

    /// The value of an assignment.
    fn stored_value(&mut self, value: Rvalue, place: Place, ty: Type) -> Rvalue {
        match place {
            Place::Bits(_, bits) => Rvalue::Scalar(self.as_bit_field(value.scalar(), bits, ty)),
            Place::Memory(_) => value,
        }
    }

    /// An update that is not atomic.
    pub fn update(&mut self, place: Place, ty: Type, update: Update) -> Rvalue {
        let old = self.load_plain(place, ty);
        let new = self.updated(old, update);
        self.store_plain(new, place, ty);
        if update.yields_old { old } else { self.stored_value(new, place, ty) }
    }

    pub fn updated(&mut self, old: Rvalue, update: Update) -> Rvalue {
        self.updates.push((old, update.operand));
        let new = self.value(update.value);
        self.updates.pop();
        new
    }

    fn pointer_difference(&mut self, left: ExprId, right: ExprId) -> Value {
        let [to, from] = [left, right].map(|pointer| {
            let pointer = self.scalar(pointer);
            self.b.cast(CastKind::PointerToInt, pointer, ir::Type::I64)
        });
        let bytes = self.b.binary(BinaryOp::Sub, to, from);
        let size = self.size_of(self.unit.types.pointee(self.ty(left)).unwrap_or(Type::CHAR));
        match self.b.body.constant(size) {
            Some(0 | 1) => bytes,
            _ => self.b.binary_with(BinaryOp::SDiv, bytes, size, Flags { exact: true, ..Flags::NONE }),
        }
    }

    fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], ty: Type) -> Rvalue {
        let class = self.generator.class(ty);
        let types = match class {
            Class::Void => Vec::new(),
            Class::Scalar(number) => vec![self.generator.evaluated(number).ty],
            Class::Complex(number) => vec![self.generator.evaluated(number).ty; 2],
            Class::Aggregate => vec![ir::Type::PTR],
        };
        let (blocks, join) = ([self.b.block(), self.b.block()], self.b.body.add_block(&types));
        self.branch_on(condition, blocks[0], blocks[1]);
        let mut align = self.generator.align(ty);
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.b.start(block);
            let value = self.unrounded(arm);
            let values = match self.promote(value, self.ty(arm), ty) {
                Rvalue::Void => types.iter().map(|&ty| self.b.undefined(ty)).collect(),
                Rvalue::Scalar(value) => vec![value],
                Rvalue::Complex(real, imaginary) => vec![real, imaginary],
                Rvalue::Aggregate(address) => {
                    align = align.min(address.align);
                    vec![address.pointer]
                }
            };
            self.b.jump(join, &values);
        }
        self.b.start(join);
        let values = &self.b.body.blocks[join].arguments;
        match class {
            Class::Void => Rvalue::Void,
            Class::Scalar(_) => Rvalue::Scalar(values[0]),
            Class::Complex(_) => Rvalue::Complex(values[0], values[1]),
            Class::Aggregate => Rvalue::Aggregate(Address { pointer: values[0], align, path: Path::Any }),
        }
    }

    /// Whether a scalar is not zero, as an `i1`.
    pub fn condition(&mut self, id: ExprId) -> Value {
        match self.unit[id].kind {
            ExprKind::Compare(op, left, right) => self.compare(op, left, right),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let truth = self.condition(operand);
                self.b.binary_by(BinaryOp::Xor, truth, 1)
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let is_or = matches!(self.unit[id].kind, ExprKind::Or(..));
                let (undecided, decided, join) =
                    (self.b.block(), self.b.block(), self.b.body.add_block(&[ir::Type::I1]));
                let (then, otherwise) = if is_or { (decided, undecided) } else { (undecided, decided) };
                self.branch_on(left, then, otherwise);
                self.b.start(undecided);
                let truth = self.condition(right);
                self.b.jump(join, &[truth]);
                self.b.start(decided);
                let truth = self.b.bool(is_or);
                self.b.jump(join, &[truth]);
                self.b.start_with_argument(join)
            }
            _ => {
                let value = self.unrounded(id);
                self.truth(value)
            }
        }
    }

    pub fn branch_on(&mut self, id: ExprId, then: Block, otherwise: Block) {
        match self.unit[id].kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch_on(operand, otherwise, then),
            ExprKind::And(left, right) => {
                let second = self.b.block();
                self.branch_on(left, second, otherwise);
                self.b.start(second);
                self.branch_on(right, then, otherwise);
            }
            ExprKind::Or(left, right) => {
                let second = self.b.block();
                self.branch_on(left, then, second);
                self.b.start(second);
                self.branch_on(right, then, otherwise);
            }
            _ => {
                self.b.span = self.unit[id].span;
                let truth = self.condition(id);
                self.b.branch(truth, then, otherwise);
            }
        }
    }
}
