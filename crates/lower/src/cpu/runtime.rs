//! The host's calls of the runtime, and the stack data that they pass.

use abi::Entry;
use ir::{Module, OpKind, Predicate, SymbolId, Type, Value};

use super::{Context, Cpu};
use crate::rewrite::Lowering;
use crate::runtime::call;

/// Variants are chosen by this routine, so the optimiser has to see its answer.
fn answer_initial_device(module: &mut Module) {
    let Some(symbol) = module.lookup("omp_is_initial_device").filter(|&it| !module[it].is_defined()) else {
        return;
    };
    let (signature, mut b) = (
        module.signature(ir::Signature::direct(&[], &[Type::I32])),
        ir::Builder::new(&[], module[symbol].span),
    );
    let values = vec![b.i32(1)];
    b.effect(OpKind::Return { values });
    let attributes = ir::FunctionAttributes { inlining: ir::Inlining::Always, ..Default::default() };
    module[symbol].definition =
        ir::Definition::Function(ir::Function { signature, attributes, body: Some(Box::new(b.body)) });
    module[symbol].link = ir::Link { linkage: ir::Linkage::Internal, ..Default::default() };
}

/// Compiled code reaches the routines of `omp.h` and `openacc.h` under private names.
pub fn rename_routines(module: &mut Module) {
    answer_initial_device(module);
    for name in abi::ROUTINES {
        if let Some(symbol) = module.lookup(name).filter(|&symbol| !module[symbol].is_defined()) {
            let private = format!("{}{name}", abi::PREFIX);
            match module.lookup(&private) {
                Some(declared) => redirect(module, symbol, declared),
                None => module.rename(symbol, private),
            }
        }
    }
}

/// Makes every use of a function one of another.
fn redirect(module: &mut Module, from: SymbolId, to: SymbolId) {
    for symbol in module.symbol_ids() {
        match &mut module[symbol].definition {
            ir::Definition::Function(ir::Function { body: Some(body), .. }) => {
                let is_use = |value: &&mut ir::ValueData| matches!(value.kind, ir::ValueKind::Symbol(it) if it == from);
                body.values
                    .values_mut()
                    .filter(is_use)
                    .for_each(|value| value.kind = ir::ValueKind::Symbol(to));
            }
            ir::Definition::Variable(ir::Variable { data: Some(data), .. }) => {
                data.relocations.iter_mut().filter(|it| it.symbol == from).for_each(|it| it.symbol = to);
            }
            _ => {}
        }
    }
}

impl Cpu<'_, '_> {
    pub(super) fn call(&mut self, entry: Entry, arguments: &[Value]) -> Vec<Value> {
        call(&mut self.frame.rewriter.b, self.module, entry, arguments)
    }

    /// Calls an entry whose first argument is the caller's context.
    pub(super) fn call_in_context(&mut self, entry: Entry, arguments: &[Value]) -> Vec<Value> {
        let context = self.context();
        self.call(entry, &[&[context], arguments].concat())
    }

    /// A function that was not handed its context asks for it once, and only on paths that need it.
    pub(super) fn context(&mut self) -> Value {
        let slot = match self.frame.context {
            Context::Known(context) => return context,
            Context::Cached(slot) => slot,
            Context::Unknown => {
                let b = self.b();
                let (slot, null) = (b.alloca(8, 8), b.zero(Type::PTR));
                b.at_entry(OpKind::Store { value: null, address: slot, access: ir::Access::aligned(8) }, &[]);
                self.frame.context = Context::Cached(slot);
                slot
            }
        };
        let cached = self.b().load_aligned(Type::PTR, slot);
        let is_unset = self.b().compare_to(Predicate::Eq, cached, 0);
        let after = self.b().when(is_unset);
        let context = self.call(Entry::Context, &[])[0];
        self.b().store_aligned(context, slot);
        self.b().start(after);
        self.b().load_aligned(Type::PTR, slot)
    }

    pub(super) fn load_field(&mut self, ty: Type, base: Value, offset: usize) -> Value {
        let address = self.b().field(base, offset as u64);
        self.b().load_aligned(ty, address)
    }

    pub(super) fn store_field(&mut self, value: Value, base: Value, offset: usize) {
        let address = self.b().field(base, offset as u64);
        self.b().store_aligned(value, address);
    }

    /// A stack array of `T`, with the given fields of each element set.
    pub(super) fn array_of<T>(&mut self, elements: &[Vec<(usize, Value)>]) -> Value {
        let array = self.b().alloca((size_of::<T>() * elements.len()) as u64, align_of::<T>() as u32);
        for (index, fields) in elements.iter().enumerate() {
            for &(offset, value) in fields {
                self.store_field(value, array, index * size_of::<T>() + offset);
            }
        }
        array
    }

    pub(super) fn string(&mut self, text: &str) -> SymbolId {
        self.shared.constants.string(self.module, text)
    }

    /// The [`abi::Site`] of the op that is being lowered.
    pub(super) fn site(&mut self) -> Value {
        let site = self.shared.constants.site(self.module, self.frame.rewriter.b.span);
        self.b().address_of(site)
    }
}
