//! Versions of parallel loops for CPUs with wider vectors than the one that the program is built for.
//!
//! A function with such a loop is copied once for each [`ir::Vectors`], and starts by handing its call to the
//! widest copy that this CPU can run. The copies call each other directly.

use hashbrown::HashMap;
use ir::{BinaryOp, Body, Definition, Intrinsic, Linkage, Module, OpId, OpKind, Predicate, SymbolId};
use ir::{Type, ValueData, ValueKind, Vectors};

use crate::rewrite::{Lowering, Rewriter, parameter_types};

/// libgcc's numbers for the features that each version needs, widest first.
const VERSIONS: [(Vectors, &[u8]); 2] = [(Vectors::Avx512, &[15, 20, 21, 22]), (Vectors::Avx2, &[10, 49])];

/// `candidates` are the functions that hold a shared loop or the body of a parallel region.
pub fn add_versions(module: &mut Module, candidates: &[SymbolId]) {
    let originals: Vec<_> = candidates.iter().copied().filter(|&id| would_gain(module, id)).collect();
    let copies = VERSIONS.map(|(vectors, _)| {
        let copies: HashMap<_, _> = originals.iter().map(|&id| (id, copy(module, id, vectors))).collect();
        copies.values().for_each(|&copy| redirect_calls(body_of(module, copy), &copies));
        copies
    });
    for id in originals {
        let source = std::mem::take(body_of(module, id));
        let mut copier = Copier(Rewriter::new(&source, &parameter_types(&source), module[id].span));
        let signature = module[id].function().expect("it has a body").signature;
        let results: Vec<_> = module[signature].results.iter().map(|result| result.ty).collect();
        let b = copier.b();
        let arguments = b.body.arguments(Body::ROOT).to_vec();
        for ((_, features), copies) in VERSIONS.iter().zip(&copies) {
            let bits: Vec<_> = features.iter().map(|&feature| b.cpu_supports(module, feature)).collect();
            let all = bits.into_iter().reduce(|all, bit| b.binary(BinaryOp::And, all, bit));
            let can_run = b.compare_to(Predicate::Ne, all.expect("a version needs features"), 0);
            let otherwise = b.when(can_run);
            let values = b.call(copies[&id], signature, &arguments, &results).results().collect();
            b.effect(OpKind::Return { values });
            b.start(otherwise);
        }
        copier.copy_function();
        *body_of(module, id) = copier.0.b.body;
        module[id].function_mut().expect("it has a body").attributes.vectors = Some(Vectors::Plain);
    }
}

struct Copier<'s>(Rewriter<'s>);

impl<'s> Lowering<'s> for Copier<'s> {
    fn rewriter(&mut self) -> &mut Rewriter<'s> {
        &mut self.0
    }

    fn lower(&mut self, op: OpId, kind: OpKind) {
        self.0.keep(op, kind);
    }
}

fn body_of(module: &mut Module, id: SymbolId) -> &mut Body {
    module[id].function_mut().and_then(|function| function.body.as_deref_mut()).expect("it has a body")
}

fn would_gain(module: &Module, id: SymbolId) -> bool {
    let (symbol, link) = (&module[id], &module[id].link);
    let (Some(function), Some(body)) = (symbol.function(), symbol.body()) else { return false };
    // These would behave differently in a copy, or one call further down.
    let is_tied = |kind: &OpKind| match kind {
        OpKind::Intrinsic { intrinsic, .. } => {
            matches!(intrinsic, Intrinsic::FrameAddress | Intrinsic::ReturnAddress)
        }
        kind => matches!(kind, OpKind::Asm { .. } | OpKind::AsmJump { .. }),
    };
    matches!(link.linkage, Linkage::External | Linkage::Internal)
        && link.section.is_none()
        && function.attributes.target.is_none()
        && function.attributes.inlining != ir::Inlining::Always
        && module[function.signature].variadic.is_none()
        && body.blocks.values().all(|block| block.label.is_none())
        && !body.any(Body::ROOT, &mut |kind| is_tied(kind))
        && has_plain_loop(module, body)
}

/// Whether some loop indexes memory or computes with floating values, and calls no other file. A loop is the
/// blocks from the target of a backward jump to the jump.
fn has_plain_loop(module: &Module, body: &Body) -> bool {
    // For each block so far, how many ops of the two kinds come before it.
    let (mut before, mut useful, mut opaque) = (HashMap::new(), 0, 0);
    body.regions[Body::ROOT].iter().any(|&block| {
        before.insert(block, (useful, opaque));
        body.blocks[block].ops.iter().any(|&op| {
            match &body.ops[op].kind {
                OpKind::Offset { index, .. } => useful += usize::from(!body.is_immediate(*index)),
                OpKind::Binary { left, .. } => useful += usize::from(body.ty(*left).element().is_float()),
                OpKind::Call { callee, .. } => match body.symbol(*callee).map(|id| &module[id]) {
                    Some(callee) if callee.is_defined() || is_pure(callee) => useful += 1,
                    _ => opaque += 1,
                },
                _ => {}
            }
            let mut targets =
                body.ops[op].kind.successors().into_iter().filter_map(|to| before.get(&to.block));
            targets.any(|&start| useful > start.0 && opaque == start.1)
        })
    })
}

fn is_pure(symbol: &ir::Symbol) -> bool {
    symbol.function().is_some_and(|function| function.attributes.effects == ir::Effects::None)
}

fn copy(module: &mut Module, id: SymbolId, vectors: Vectors) -> SymbolId {
    let mut function = module[id].function().expect("it has a body").clone();
    function.attributes = ir::FunctionAttributes {
        vectors: Some(vectors),
        constructor: None,
        destructor: None,
        ..function.attributes
    };
    let name = format!("{}.{}", module[id].name, vectors.name());
    let symbol =
        module.add_internal(&name, module[id].span, Linkage::Internal, Definition::Function(function));
    let described = module.debug.globals.iter().find(|global| global.symbol == id).cloned();
    module.debug.globals.extend(described.map(|global| ir::debug::Global { symbol, ..global }));
    symbol
}

fn redirect_calls(body: &mut Body, copies: &HashMap<SymbolId, SymbolId>) {
    for op in body.ops.values_mut() {
        if let OpKind::Call { callee, .. } = &mut op.kind
            && let ValueKind::Symbol(original) = body.values[*callee].kind
            && let Some(&copy) = copies.get(&original)
        {
            *callee = body.values.push(ValueData { ty: Type::PTR, kind: ValueKind::Symbol(copy) });
        }
    }
}
