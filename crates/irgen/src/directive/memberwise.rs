//! OpenACC's reduction of a struct, which applies the operator to each member on its own.

use ast::directive::ReductionOp;
use ast::{Type, TypeKind};

use crate::alias::Path;
use crate::function::{Emitter, Rvalue};
use crate::place::{Address, Place};

impl Emitter<'_, '_> {
    /// The identity if there are no `operands`, or else their combination.
    pub(super) fn memberwise(&mut self, op: ReductionOp, ty: Type, operands: &[Rvalue]) -> Rvalue {
        let mut objects = vec![self.temporary(ty)];
        objects.extend(operands.iter().filter_map(|&operand| match operand {
            Rvalue::Aggregate(address) => Some(Address { path: Path::Any, ..address }),
            _ => None,
        }));
        self.reduce_parts(op, ty, &objects);
        Rvalue::Aggregate(objects[0])
    }

    /// The first of `objects` gets the result.
    fn reduce_parts(&mut self, op: ReductionOp, ty: Type, objects: &[Address]) {
        let types = &self.unit.types;
        if let Some(record) = types.record(ty) {
            for field in &record.fields {
                let parts = objects
                    .iter()
                    .map(|&object| Address { path: Path::Any, ..self.offset(object, field.offset) });
                let parts: Vec<_> = parts.collect();
                self.reduce_parts(op, field.ty, &parts);
            }
        } else if let TypeKind::Array(..) = types.kind(ty) {
            let element = types.innermost_element(ty);
            let count = self.generator.size(ty) / self.generator.size(element).max(1);
            let [zero, one, count] = [0, 1, count].map(|number| self.b.i64(number));
            let each = self.b.open_loop(zero, count, one);
            let parts: Vec<_> =
                objects.iter().map(|&object| self.index(object, each.index, element)).collect();
            self.reduce_parts(op, element, &parts);
            self.b.close_loop(each);
        } else {
            let ty = ty.unqualified();
            let value = match *objects {
                [_, left, right] => {
                    let [left, right] =
                        [left, right].map(|operand| self.load_plain(Place::Memory(operand), ty));
                    self.fold(op, left, right, ty)
                }
                _ => self.identity(op, ty),
            };
            self.store_plain(value, Place::Memory(objects[0]), ty);
        }
    }
}
