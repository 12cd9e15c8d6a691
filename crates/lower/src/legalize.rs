//! `legalize-for-export`.
//!
//! A phi node has one value for each predecessor block, so LLVM cannot express a terminator that names one
//! successor twice with arguments. Each repeat goes through a forwarding block of its own.

use hashbrown::HashSet;
use ir::{Block, Body, LoopHints, Module, OpKind, Region, Successor};

pub fn legalize_for_export(module: &mut Module) {
    for symbol in module.symbol_ids() {
        if let Some(body) = module[symbol].function_mut().and_then(|function| function.body.as_mut()) {
            let mut regions = vec![Body::ROOT];
            body.walk(Body::ROOT, &mut |_, op| regions.extend(op.kind.region()));
            for region in regions {
                for block in body.regions[region].clone() {
                    forward_repeats(body, region, block);
                }
            }
        }
    }
}

fn forward_repeats(body: &mut Body, region: Region, block: Block) {
    let Some(terminator) = body.terminator(block) else { return };
    let mut seen = HashSet::new();
    let successors = body.ops[terminator].kind.successors().into_iter().enumerate();
    let repeats = successors.filter(|(_, to)| !to.arguments.is_empty() && !seen.insert(to.block));
    let repeats: Vec<_> = repeats.map(|(index, to)| (index, to.block)).collect();
    let mut forwarders = Vec::new();
    for &(_, target) in &repeats {
        let types: Vec<_> = body.blocks[target].arguments.iter().map(|&argument| body.ty(argument)).collect();
        let forwarder = body.add_block(&types);
        let to = Successor { block: target, arguments: body.blocks[forwarder].arguments.clone() };
        let jump =
            body.add_op(OpKind::Jump { to, hints: LoopHints::default() }, &[], body.ops[terminator].span);
        body.blocks[forwarder].ops.push(jump);
        forwarders.push(forwarder);
    }
    body.regions[region].extend(&forwarders);
    let mut successors = body.ops[terminator].kind.successors_mut();
    for ((index, _), forwarder) in repeats.into_iter().zip(forwarders) {
        successors[index].block = forwarder;
    }
}
