//! Calls.

use ast::{ExprId, ExprKind, FunctionId, Type};
use ir::{Flags, OpKind, Value};

use crate::function::{Emitter, Rvalue};
use crate::place::Place;
use crate::types::Class;

impl Emitter<'_, '_> {
    pub fn named_function(&self, callee: ExprId) -> Option<FunctionId> {
        match self.unit[callee].kind {
            ExprKind::AddressOf(place) if let ExprKind::Function(function) = self.unit[place].kind => {
                Some(function)
            }
            _ => None,
        }
    }

    pub fn call(&mut self, callee: ExprId, arguments: &[ExprId], result: Type) -> Rvalue {
        let named = self.named_function(callee);
        if let Some(value) = named.and_then(|function| self.math_call(function, arguments, result)) {
            return value;
        }
        let types = &self.unit.types;
        let declared = types.pointee(self.ty(callee)).and_then(|function| types.signature(function));
        let fixed = match declared.expect("a callee points to a function") {
            declared if declared.prototype => declared.variadic.then_some(declared.parameters.len()),
            // Without a prototype, a function that is defined elsewhere may be variadic.
            _ => named.is_none_or(|function| self.unit[function].body.is_none()).then_some(arguments.len()),
        };
        let signature =
            self.generator.signature(result, arguments.iter().map(|&argument| self.ty(argument)), fixed);
        let results: Vec<_> = signature.results.iter().map(|result| result.ty).collect();
        let signature = self.generator.module.signature(signature);

        let callee = self.scalar(callee);
        let class = self.generator.class(result);
        let memory = matches!(class, Class::Complex(_) | Class::Aggregate).then(|| self.temporary(result));
        let mut values: Vec<_> = memory.iter().map(|address| address.pointer).collect();
        values.extend(arguments.iter().map(|&argument| self.argument(argument)));
        let fast =
            self.generator.options.fast_math && results.first().is_some_and(|result| result.is_float());
        let flags = Flags { fast, ..Flags::NONE };
        let returned = self
            .b
            .op(OpKind::Call { callee, arguments: values, signature, flags }, &results)
            .results()
            .next();
        match memory {
            Some(address) => self.load_plain(Place::Memory(address), result.unqualified()),
            None => returned.map_or(Rvalue::Void, Rvalue::Scalar),
        }
    }

    fn argument(&mut self, id: ExprId) -> Value {
        let ty = self.unit.types.canonical(self.ty(id));
        match self.value(id) {
            Rvalue::Scalar(value) => value,
            Rvalue::Aggregate(address)
                if address.align >= self.generator.align(ty) && !self.is_assigned_aggregate(id) =>
            {
                address.pointer
            }
            value => self.copy_to_temporary(value, ty).pointer,
        }
    }

    /// Calls a support function whose parameters and result are plain scalars.
    pub fn call_library(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: Option<ir::Type>,
    ) -> Option<Value> {
        let types: Vec<_> = arguments.iter().map(|&argument| self.b.ty(argument)).collect();
        let signature = self.generator.module.signature(ir::Signature::direct(&types, result.as_slice()));
        let function = self.generator.module.declare(name, signature, Default::default());
        self.b.call(function, signature, arguments, result.as_slice()).results().next()
    }
}
