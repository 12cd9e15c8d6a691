//! Inline assembly. The constraints stay GCC's; this file decides what is in memory and what is a value.

use ast::{AsmOperand, ExprId, ExprKind, Storage};
use ir::{Access, OpKind, Value};

use crate::function::{Emitter, Rvalue};
use crate::place::Place;
use crate::types::Class;

fn allows_only_memory(constraint: &str) -> bool {
    constraint.chars().all(|letter| "=+&%,?!*moV<>".contains(letter))
}

impl Emitter<'_, '_> {
    /// A register variable's constraint is its register.
    fn constraint(&self, operand: &AsmOperand) -> String {
        let mut expr = operand.expr;
        while let ExprKind::Load(inner) | ExprKind::Convert(inner) = self.unit[expr].kind {
            expr = inner;
        }
        match self.unit[expr].kind {
            ExprKind::Variable(id)
                if let Storage::Automatic(ast::Automatic { register: Some(register), .. }) =
                    self.unit[id].storage =>
            {
                let modifiers: String =
                    operand.constraint.chars().filter(|letter| "=+&".contains(*letter)).collect();
                format!("{modifiers}{{{}}}", self.generator.names.get(register).trim_start_matches('%'))
            }
            _ => operand.constraint.clone(),
        }
    }

    /// The type in which an operand can be in a register.
    fn register_type(&self, operand: &AsmOperand) -> Option<ir::Type> {
        let ty = self.ty(operand.expr);
        match (self.generator.class(ty), self.generator.size(ty)) {
            _ if allows_only_memory(&operand.constraint) => None,
            (Class::Scalar(_), _) => Some(self.generator.stored(ty)),
            (_, size @ (1 | 2 | 4 | 8)) => Some(ir::Type::int(8 * size as u16)),
            _ => None,
        }
    }

    fn in_register(&mut self, value: Rvalue, expr: ExprId, register: ir::Type) -> Value {
        if let Rvalue::Scalar(value) = value {
            return self.b.resize(value, register, false);
        }
        let address = self.in_memory(value, self.ty(expr));
        self.b.load(register, address.pointer, Access::aligned(address.align))
    }

    fn memory_operand(&mut self, operand: &AsmOperand) -> ir::AsmOperand {
        let (value, size) =
            (Some(self.address(operand.expr).pointer), self.generator.size(self.ty(operand.expr)));
        ir::AsmOperand { constraint: operand.constraint.clone(), value, memory: Some(size) }
    }

    pub fn asm(&mut self, source: &ast::Asm) {
        let (mut outputs, mut inputs, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for operand in &source.outputs {
            let Some(register) = self.register_type(operand) else {
                outputs.push(self.memory_operand(operand));
                continue;
            };
            let place = self.place(operand.expr);
            let value = operand.constraint.contains('+').then(|| {
                let value = self.load(place, self.ty(operand.expr));
                self.in_register(value, operand.expr, register)
            });
            outputs.push(ir::AsmOperand { constraint: self.constraint(operand), value, memory: None });
            results.push((place, self.ty(operand.expr), register));
        }
        for operand in &source.inputs {
            inputs.push(match self.register_type(operand) {
                Some(register) => {
                    let value = self.value(operand.expr);
                    let value = Some(self.in_register(value, operand.expr, register));
                    ir::AsmOperand { constraint: self.constraint(operand), value, memory: None }
                }
                None => self.memory_operand(operand),
            });
        }
        let volatile = source.volatile || source.outputs.is_empty() || !source.labels.is_empty();
        let (template, clobbers) = (source.template.clone(), source.clobbers.clone());
        let asm = Box::new(ir::Asm { template, basic: source.basic, volatile, outputs, inputs, clobbers });
        let types: Vec<_> = results.iter().map(|&(.., register)| register).collect();
        if source.labels.is_empty() {
            let values: Vec<_> = self.b.op(OpKind::Asm { asm }, &types).results().collect();
            return self.store_outputs(&results, &values);
        }
        // Each way out has a block of its own, which stores the outputs.
        let (next, targets): (_, Vec<_>) =
            (self.b.block(), source.labels.iter().map(|_| self.b.block()).collect());
        let values: Vec<_> =
            self.b.op(OpKind::AsmJump { asm, next, targets: targets.clone() }, &types).results().collect();
        for (block, &label) in targets.into_iter().zip(&source.labels) {
            self.b.start(block);
            self.store_outputs(&results, &values);
            self.goto(label);
        }
        self.b.start(next);
        self.store_outputs(&results, &values);
    }

    fn store_outputs(&mut self, outputs: &[(Place, ast::Type, ir::Type)], values: &[Value]) {
        for (&(place, ty, _), &value) in outputs.iter().zip(values) {
            match (self.generator.class(ty), place) {
                (Class::Scalar(number), _) => {
                    let value = self.b.resize(value, number.ty, false);
                    self.store(Rvalue::Scalar(value), place, ty);
                }
                (_, Place::Memory(address) | Place::Bits(address, _)) => {
                    self.b.store(value, address.pointer, Access::aligned(address.align));
                }
            }
        }
    }
}
