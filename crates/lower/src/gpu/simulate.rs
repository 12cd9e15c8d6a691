//! Turns device code into host code for the simulated GPU: its instructions become calls of the runtime,
//! and each access to memory is checked first.

use abi::{Entry, sim};
use hashbrown::HashMap;
use ir::{
    Body, Builder, Definition, Intrinsic, Linkage, Module, OpId, OpKind, Ordering, Predicate, Space,
    SymbolId, Type, Value,
};
use source::SourceMap;

use super::program::{Image, base_of};
use super::{Kernel, machine};
use crate::rewrite::{Lowering, Rewriter, add_procedure, parameter_types};
use crate::runtime::{Constants, call};

/// Adapts the symbols from number `first` on.
pub fn adapt(
    module: &mut Module,
    first: usize,
    kernels: &mut HashMap<(SymbolId, OpId), Kernel>,
    image: &mut Image,
    sources: &SourceMap,
) {
    let mut constants = Constants::new(sources);
    for id in module.symbol_ids().skip(first) {
        match &mut module[id].definition {
            // Blocks run one after another, so they can take turns with one copy of their shared memory.
            Definition::Variable(variable) => {
                (variable.space, variable.mergeable) = (Space::Global, None);
                image.statics.push(id);
            }
            Definition::Function(function) => {
                let Some(source) = function.body.take() else { continue };
                let is_kernel = std::mem::take(&mut function.attributes.kernel);
                let rewriter = Rewriter::new(&source, &parameter_types(&source), module[id].span);
                let mut checker = Checker {
                    rewriter,
                    module,
                    constants: &mut constants,
                    preserved: preserving_loads(&source),
                };
                checker.copy_function();
                let body = Box::new(checker.rewriter.b.body);
                module[id].function_mut().expect("it is a function").body = Some(body);
                if is_kernel {
                    module[id].link.linkage = Linkage::Internal;
                }
            }
            Definition::Alias(_) => {}
        }
    }
    image.table = module.lookup(&image.table_name);
    let mut kernels: Vec<_> = kernels.iter_mut().collect();
    kernels.sort_by_key(|(key, _)| **key);
    for (_, kernel) in kernels {
        kernel.entry = module.lookup(&kernel.name).map(|function| entry_for(module, function));
    }
}

/// A function that takes an array of pointers to a kernel's parameters, and calls it.
fn entry_for(module: &mut Module, kernel: SymbolId) -> SymbolId {
    let (mut b, signature) = (
        Builder::new(&[Type::PTR], module[kernel].span),
        module[kernel].function().expect("it is a kernel").signature,
    );
    let argument = |(index, parameter): (u64, &ir::Parameter)| {
        let cell = b.field(b.argument(0), 8 * index);
        let address = b.load_aligned(Type::PTR, cell);
        b.load_aligned(parameter.ty, address)
    };
    let arguments: Vec<_> = (0..).zip(&module[signature].parameters).map(argument).collect();
    b.call(kernel, signature, &arguments, &[]);
    add_procedure(module, &format!("{}.entry", module[kernel].name), b, Default::default())
}

/// The loads that only keep the neighbours of a bit-field that is being stored, which need have no value.
fn preserving_loads(body: &Body) -> hashbrown::HashSet<OpId> {
    let runs = body.blocks.values().flat_map(|block| {
        (0..block.ops.len()).map(|start| &block.ops[start..block.ops.len().min(start + 4)])
    });
    let preserves = |run: &&[OpId]| {
        let OpKind::Load { address: read, .. } = body.ops[run[0]].kind else { return false };
        let kinds = || run[1..].iter().map(|&op| &body.ops[op].kind);
        matches!(kinds().next(), Some(OpKind::Binary { op: ir::BinaryOp::And, .. }))
            && kinds().any(|kind| matches!(kind, OpKind::Store { address, .. } if *address == read))
    };
    runs.filter(preserves).map(|run| run[0]).collect()
}

struct Checker<'s, 'c> {
    rewriter: Rewriter<'s>,
    module: &'s mut Module,
    constants: &'s mut Constants<'c>,
    preserved: hashbrown::HashSet<OpId>,
}

impl Checker<'_, '_> {
    /// Calls an entry whose first argument is the [`sim::Place`] of the current op.
    fn call(&mut self, entry: Entry, arguments: &[Value]) -> Vec<Value> {
        let b = &mut self.rewriter.b;
        let place = if b.span.is_none() {
            b.zero(Type::PTR)
        } else {
            let place = self.constants.place(self.module, b.span);
            b.address_of(place)
        };
        call(b, self.module, entry, &[&[place], arguments].concat())
    }

    fn check(&mut self, address: Value, size: Value, kind: u32) {
        let b = &mut self.rewriter.b;
        let base = base_of(&b.body, address);
        let is_own = base == address && matches!(b.body.defining_op(base), Some(OpKind::Alloca { .. }));
        if !is_own {
            let kind = b.i32(kind);
            self.call(Entry::SimAccess, &[address, size, kind]);
        }
    }

    fn check_scalar(&mut self, address: Value, ty: Type, access: ir::Access, kind: u32) {
        let size = self.b().i64(u64::from(ty.bits().div_ceil(8)) * u64::from(ty.lanes.max(1)));
        let may_wait = access.volatile || access.ordering != Ordering::NotAtomic;
        self.check(address, size, if may_wait { kind | sim::YIELD } else { kind });
    }

    fn instruction(&mut self, name: &str, arguments: &[Value]) -> Vec<Value> {
        if let Some(register) = machine::REGISTERS.iter().position(|&known| known == name) {
            let register = self.b().i32(register as u32);
            return call(&mut self.rewriter.b, self.module, Entry::SimRegister, &[register]);
        }
        match name {
            machine::SYNCHRONIZE | machine::MEET => {
                let flag = arguments.get(1).copied().unwrap_or_else(|| self.b().bool(false));
                let flag = self.b().resize(flag, Type::I32, false);
                let any = self.call(Entry::SimBarrier, &[flag])[0];
                vec![self.b().compare_to(Predicate::Ne, any, 0)]
            }
            machine::CLOCK => call(&mut self.rewriter.b, self.module, Entry::SimClock, &[]),
            machine::SHUFFLE_DOWN => self.call(Entry::SimShuffle, &arguments[1..3]),
            _ => Vec::new(),
        }
    }
}

impl<'s> Lowering<'s> for Checker<'s, '_> {
    fn rewriter(&mut self) -> &mut Rewriter<'s> {
        &mut self.rewriter
    }

    fn lower(&mut self, op: OpId, kind: OpKind) {
        let source = self.rewriter.source;
        match &kind {
            OpKind::Load { address, access } if !self.preserved.contains(&op) => {
                self.check_scalar(*address, source.ty(source.ops[op].result()), *access, sim::READ);
            }
            OpKind::Load { address, access } => {
                self.check_scalar(*address, source.ty(source.ops[op].result()), *access, 0)
            }
            OpKind::Store { address, value, access } => {
                self.check_scalar(*address, self.rewriter.b.ty(*value), *access, sim::WRITE)
            }
            OpKind::AtomicModify { address, value, access, .. }
            | OpKind::CompareExchange { address, new: value, access, .. } => {
                self.check_scalar(*address, self.rewriter.b.ty(*value), *access, sim::READ | sim::WRITE);
            }
            OpKind::Fill { to, size, .. } => self.check(*to, *size, sim::WRITE),
            OpKind::Copy { to, from, size, .. } => _ = self.call(Entry::SimCopy, &[*to, *from, *size]),
            OpKind::Intrinsic { intrinsic: Intrinsic::Trap, .. } => _ = self.call(Entry::SimTrap, &[]),
            OpKind::Target { name, arguments } => {
                let results = self.instruction(name, arguments);
                return self.rewriter.map_results(op, results);
            }
            _ => {}
        }
        self.rewriter.keep(op, kind);
    }
}
