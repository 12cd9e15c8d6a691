//! Calling the runtime, and laying out what it reads.

use std::mem::offset_of;

use abi::Entry;
use ir::{Bytes, Data, Module, OpKind, Predicate, Relocation, Signature, SymbolId, Type, Value};

use super::{Context, Cpu};
use crate::rewrite::Lowering;

/// Compiled code reaches the routines of `omp.h` and `openacc.h` under private names.
pub fn rename_routines(module: &mut Module) {
    for name in abi::ROUTINES {
        if let Some(symbol) = module.lookup(name).filter(|&symbol| !module[symbol].is_defined()) {
            module.rename(symbol, format!("{}{name}", abi::PREFIX));
        }
    }
}

pub fn call(b: &mut ir::Builder, module: &mut Module, entry: Entry, arguments: &[Value]) -> Vec<Value> {
    let types = |scalars: &[abi::Scalar]| -> Vec<Type> {
        let each = |scalar: &abi::Scalar| match scalar {
            abi::Scalar::I32 => Type::I32,
            abi::Scalar::I64 => Type::I64,
            abi::Scalar::Ptr => Type::PTR,
        };
        scalars.iter().map(each).collect()
    };
    let results = types(entry.results());
    let mut signature = Signature::direct(&types(entry.parameters()), &results);
    if entry == Entry::Allocate {
        signature.results[0].noalias = true;
    }
    let signature = module.signature(signature);
    let function = module.declare(entry.symbol(), signature, Default::default());
    b.call(function, signature, arguments, &results).results().collect()
}

/// The data of a struct of type `T`, whose `numbers` and `pointers` are given in order of offset.
pub fn struct_data<T>(numbers: &[(usize, &[u8])], pointers: &[(usize, SymbolId)]) -> Data {
    let mut bytes = vec![0; size_of::<T>()];
    for &(offset, number) in numbers {
        bytes[offset..][..number.len()].copy_from_slice(number);
    }
    let relocation = |&(offset, symbol): &(usize, SymbolId)| Relocation {
        offset: offset as u64,
        symbol,
        label: None,
        addend: 0,
    };
    Data { bytes: Bytes(bytes), relocations: pointers.iter().map(relocation).collect() }
}

pub fn string_data(text: &str) -> Data {
    Data { bytes: Bytes([text.as_bytes(), &[0]].concat()), relocations: Vec::new() }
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
        *self
            .shared
            .strings
            .entry_ref(text)
            .or_insert_with(|| self.module.add_constant(".str", string_data(text), 1, 1))
    }

    /// The [`abi::Site`] of the op that is being lowered.
    pub(super) fn site(&mut self) -> Value {
        let position = self.shared.sources.position(self.b().span);
        let (file, line, column) = position.map_or(("", 0, 0), |at| (at.file, at.line, at.column));
        let numbers = [
            (offset_of!(abi::Site, line), &line.to_le_bytes()[..]),
            (offset_of!(abi::Site, column), &column.to_le_bytes()),
        ];
        let data = struct_data::<abi::Site>(&numbers, &[(offset_of!(abi::Site, file), self.string(file))]);
        let site = self.module.add_constant(".site", data, align_of::<abi::Site>() as u32, 0);
        self.b().address_of(site)
    }
}
