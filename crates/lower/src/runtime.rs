//! Calling the runtime, and the constant data that it reads.

use std::mem::offset_of;

use abi::Entry;
use hashbrown::HashMap;
use ir::{Builder, Bytes, Data, Module, Relocation, Signature, SymbolId, Type, Value};
use source::{SourceMap, Span};

pub fn call(b: &mut Builder, module: &mut Module, entry: Entry, arguments: &[Value]) -> Vec<Value> {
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
    let cold = matches!(entry, Entry::ProfileEnter | Entry::ProfileLeave);
    let function =
        module.declare(entry.symbol(), signature, ir::FunctionAttributes { cold, ..Default::default() });
    b.call(function, signature, arguments, &results).results().collect()
}

/// The data of a struct of type `T`, whose `numbers` and `pointers` are given in order of offset.
pub fn struct_data<T>(numbers: &[(usize, &[u8])], pointers: &[(usize, SymbolId)]) -> Data {
    let mut bytes = vec![0; size_of::<T>()];
    for &(offset, number) in numbers {
        bytes[offset..][..number.len()].copy_from_slice(number);
    }
    let relocation = |&(offset, symbol): &(usize, SymbolId)| Relocation {
        distance: None,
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

/// The strings and source positions that a module gives the runtime, each made once.
pub struct Constants<'s> {
    pub sources: &'s SourceMap,
    strings: HashMap<String, SymbolId>,
    sites: HashMap<Span, SymbolId>,
    places: HashMap<Span, SymbolId>,
}

impl<'s> Constants<'s> {
    pub fn new(sources: &'s SourceMap) -> Self {
        Constants { sources, strings: HashMap::new(), sites: HashMap::new(), places: HashMap::new() }
    }

    pub fn string(&mut self, module: &mut Module, text: &str) -> SymbolId {
        *self.strings.entry_ref(text).or_insert_with(|| module.add_constant(".str", string_data(text), 1, 1))
    }

    /// An [`abi::Site`].
    pub fn site(&mut self, module: &mut Module, span: Span) -> SymbolId {
        let (file, line, column) =
            self.sources.position(span).map_or(("", 0, 0), |at| (at.file, at.line, at.column));
        let numbers = [
            (offset_of!(abi::Site, line), &line.to_le_bytes()[..]),
            (offset_of!(abi::Site, column), &column.to_le_bytes()),
        ];
        let data =
            struct_data::<abi::Site>(&numbers, &[(offset_of!(abi::Site, file), self.string(module, file))]);
        *self
            .sites
            .entry(span)
            .or_insert_with(|| module.add_constant(".site", data, align_of::<abi::Site>() as u32, 0))
    }

    /// An [`abi::sim::Place`].
    pub fn place(&mut self, module: &mut Module, span: Span) -> SymbolId {
        use abi::sim::Place;
        let text = String::from_utf8_lossy(self.sources.text(self.sources.outermost(span)));
        let text = self.string(module, text.lines().next().unwrap_or_default());
        let data = struct_data::<Place>(
            &[],
            &[(offset_of!(Place, site), self.site(module, span)), (offset_of!(Place, text), text)],
        );
        *self
            .places
            .entry(span)
            .or_insert_with(|| module.add_constant(".place", data, align_of::<Place>() as u32, 0))
    }
}
