//! Reduction operators: each pair of operator and type gets two small functions.

use ast::directive::ReductionOp;
use ast::{BinaryOp, CompareOp, Type};
use ir::{OpKind, SymbolId, Value};
use rustc_apfloat::{Float, ieee};

use super::item::Extent;
use crate::alias::Path;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};

/// Infinity, or the largest finite value where fast maths assumes that there is no other.
fn largest(ty: ir::Type, finite: bool) -> u128 {
    fn of<F: Float>(finite: bool) -> u128 {
        if finite { F::largest() } else { F::INFINITY }.to_bits()
    }
    match ty {
        ir::Type::F16 => of::<ieee::Half>(finite),
        ir::Type::F32 => of::<ieee::Single>(finite),
        ir::Type::F64 => of::<ieee::Double>(finite),
        ir::Type::F80 => of::<ieee::X87DoubleExtended>(finite),
        _ => of::<ieee::Quad>(finite),
    }
}

impl Emitter<'_, '_> {
    pub(super) fn reduction(&mut self, op: ReductionOp, original: Extent) -> ir::Reduction {
        let reducer = self.reducer(op, self.unit.types.canonical(original.element).unqualified());
        let count = self.b.binary_by(ir::BinaryOp::UDiv, original.size, reducer.size as i64);
        ir::Reduction { original: original.start.pointer, count, reducer }
    }

    fn reducer(&mut self, op: ReductionOp, ty: Type) -> ir::Reducer {
        if let Some(&known) = self.generator.reducers.get(&(op, ty)) {
            return known;
        }
        let identity = self.helper("identity", ty, |this, [element]| {
            if let Place::Memory(element) = element {
                this.initialize_copy(op, ty, element, None);
            }
        });
        let combiner = self.helper("combine", ty, |this, [into, from]| {
            if let (ReductionOp::Declared { combiner, .. }, Place::Memory(into), Place::Memory(from)) =
                (op, into, from)
            {
                return this.call_operator(combiner, [into, from]);
            }
            let (left, right) = (this.load_plain(into, ty), this.load_plain(from, ty));
            let value = this.fold(op, left, right, ty);
            this.store_plain(value, into, ty);
        });
        let reducer = ir::Reducer {
            size: self.generator.size(ty),
            align: self.generator.align(ty),
            identity,
            combiner,
        };
        self.generator.reducers.insert((op, ty), reducer);
        reducer
    }

    /// Defines a function of `N` pointers to `ty`.
    fn helper<const N: usize>(
        &mut self,
        name: &str,
        ty: Type,
        build: impl FnOnce(&mut Emitter, [Place; N]),
    ) -> SymbolId {
        let (parameters, align) = ([ir::Type::PTR; N], self.generator.align(ty));
        let mut emitter = Emitter::new(self.generator, &parameters, self.b.span);
        let places = std::array::from_fn(|index| {
            Place::Memory(Address { pointer: emitter.b.argument(index), align, path: Path::Any })
        });
        build(&mut emitter, places);
        emitter.b.effect(OpKind::Return { values: Vec::new() });
        let body = Some(Box::new(emitter.b.body));
        let module = &mut self.generator.module;
        let signature = module.signature(ir::Signature::direct(&parameters, &[]));
        let attributes = ir::FunctionAttributes { inlining: ir::Inlining::Always, ..Default::default() };
        let function = ir::Definition::Function(ir::Function { signature, attributes, body });
        module.add_internal(&format!("reduction.{name}"), self.b.span, ir::Linkage::Internal, function)
    }

    pub(super) fn fill_with_identity(
        &mut self,
        op: ReductionOp,
        original: Extent,
        storage: Address,
        count: Value,
    ) {
        let ty = original.element.unqualified();
        if self.b.body.constant(count) == Some(1) {
            return self.initialize_copy(op, ty, storage, Some(original.start));
        }
        let (zero, one) = (self.b.i64(0), self.b.i64(1));
        let each = self.b.open_loop(zero, count, one);
        let [element, original] = [storage, original.start].map(|array| self.index(array, each.index, ty));
        self.initialize_copy(op, ty, element, Some(original));
        self.b.close_loop(each);
    }

    fn initialize_copy(&mut self, op: ReductionOp, ty: Type, element: Address, original: Option<Address>) {
        let ReductionOp::Declared { initializer, reads_original, .. } = op else {
            let identity = self.identity(op, ty);
            return self.store_plain(identity, Place::Memory(element), ty);
        };
        self.fill(element, ty, 0);
        if let Some(initializer) = initializer.filter(|_| original.is_some() || !reads_original) {
            self.call_operator(initializer, [element, original.unwrap_or(element)]);
        }
    }

    fn call_operator(&mut self, function: ast::FunctionId, operands: [Address; 2]) {
        let signature = self.generator.module.signature(ir::Signature::direct(&[ir::Type::PTR; 2], &[]));
        let function = self.generator.function(function);
        self.b.call(function, signature, &operands.map(|operand| operand.pointer), &[]);
    }

    /// A function that starts a copy of one element, given that and its original.
    pub(super) fn copy_initializer(&mut self, op: ReductionOp, ty: Type) -> SymbolId {
        self.helper("start", ty, |this, places| {
            if let [Place::Memory(element), Place::Memory(original)] = places {
                this.initialize_copy(op, ty, element, Some(original));
            }
        })
    }

    pub(super) fn identity(&mut self, op: ReductionOp, ty: Type) -> Rvalue {
        if self.unit.types.record(ty).is_some() {
            return self.memberwise(op, ty, &[]);
        }
        let number = self.generator.number(ty);
        let small = match op {
            ReductionOp::Add | ReductionOp::BitOr | ReductionOp::BitXor | ReductionOp::Or => 0,
            ReductionOp::Multiply | ReductionOp::And => 1,
            ReductionOp::BitAnd => -1,
            ReductionOp::Declared { .. } => unreachable!("its initializer gives the identity"),
            ReductionOp::Min | ReductionOp::Max if number.ty.is_float() => {
                let largest =
                    self.b.constant(number.ty, largest(number.ty, self.generator.options.fast_math));
                return Rvalue::Scalar(if op == ReductionOp::Min {
                    largest
                } else {
                    self.negate(largest, number)
                });
            }
            ReductionOp::Min | ReductionOp::Max => {
                let ones = self.b.int(number.ty, -1);
                let largest = self.b.binary_by(ir::BinaryOp::LShr, ones, number.signed.into());
                let smallest = self.b.binary(ir::BinaryOp::Xor, largest, ones);
                return Rvalue::Scalar(if op == ReductionOp::Min { largest } else { smallest });
            }
        };
        let small = self.b.int(ir::Type::I32, small);
        self.cast(Rvalue::Scalar(small), Type::INT, ty)
    }

    pub(super) fn fold(&mut self, op: ReductionOp, left: Rvalue, right: Rvalue, ty: Type) -> Rvalue {
        if self.unit.types.record(ty).is_some() {
            return self.memberwise(op, ty, &[left, right]);
        }
        let number = self.generator.number(ty);
        let op = match op {
            ReductionOp::Min | ReductionOp::Max => {
                let better = if op == ReductionOp::Min { CompareOp::Less } else { CompareOp::Greater };
                let is_better = self.compare_numbers(better, right.scalar(), left.scalar(), number);
                return Rvalue::Scalar(self.b.select(is_better, right.scalar(), left.scalar()));
            }
            ReductionOp::And | ReductionOp::Or => {
                let (left, right) = (self.truth(left), self.truth(right));
                let op = if op == ReductionOp::And { ir::BinaryOp::And } else { ir::BinaryOp::Or };
                let truth = self.b.binary(op, left, right);
                return self.cast(Rvalue::Scalar(truth), Type::BOOL, ty);
            }
            ReductionOp::Add if number.ty == ir::Type::I1 => BinaryOp::Or,
            ReductionOp::Add => BinaryOp::Add,
            ReductionOp::Multiply => BinaryOp::Multiply,
            ReductionOp::BitAnd => BinaryOp::And,
            ReductionOp::BitOr => BinaryOp::Or,
            ReductionOp::BitXor => BinaryOp::Xor,
            ReductionOp::Declared { .. } => unreachable!("its combiner folds"),
        };
        // Partial sums may overflow where the sequential ones do not, so they wrap.
        let [left, right] = [left, right].map(|value| self.promote(value, ty, ty));
        let value = self.combine(op, left, right, crate::types::Number { signed: false, ..number });
        self.cast(value, ty, ty)
    }
}
