//! Random nests of branching regions: the text form parses back, and legalisation removes exactly the
//! repeats, without changing where any edge leads.

use std::collections::HashSet;

use ir::{Body, Builder, Module, OpKind, Successor, Type};
use pragmacc_lower as lower;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use source::{SourceMap, Span};

/// For each block: whether it takes an argument, its successors, and a region that it holds.
#[derive(Clone, Debug)]
struct Shape(Vec<(bool, Vec<usize>, Option<Shape>)>);

fn shapes() -> impl Strategy<Value = Shape> {
    Just(Shape(Vec::new())).prop_recursive(4, 40, 4, |inner| {
        let block = (any::<bool>(), prop::collection::vec(0..4usize, 0..5), prop::option::of(inner));
        prop::collection::vec(block, 1..5).prop_map(Shape)
    })
}

fn build(b: &mut Builder, shape: &Shape) {
    let blocks: Vec<_> =
        shape.0.iter().map(|(takes, ..)| b.body.add_block(if *takes { &[Type::I32] } else { &[] })).collect();
    let end = b.block();
    b.jump(end, &[]);
    for (&block, (_, targets, inner)) in blocks.iter().zip(&shape.0) {
        b.start(block);
        if let Some(inner) = inner {
            b.open_region(&[]);
            build(b, inner);
            let body = b.close_region();
            b.effect(OpKind::Taskgroup { body });
        }
        let cases = (0..).zip(targets).map(|(index, target)| {
            let block = blocks[target % blocks.len()];
            let arguments = vec![b.i32(index); b.body.blocks[block].arguments.len()];
            ir::Case { value: b.i32(index), to: Successor { block, arguments } }
        });
        let cases = cases.collect();
        let value = b.undefined(Type::I32);
        b.effect(OpKind::Switch { value, default: end.into(), cases });
    }
    b.start(end);
}

fn module(shape: &Shape) -> Module {
    let (mut module, mut b) = (Module::default(), Builder::new(&[], Span::default()));
    build(&mut b, shape);
    b.effect(OpKind::Return { values: Vec::new() });
    let signature = module.signature(ir::Signature::default());
    let function = ir::Function { signature, attributes: Default::default(), body: Some(Box::new(b.body)) };
    module.add_internal("f", Span::default(), ir::Linkage::External, ir::Definition::Function(function));
    module
}

fn body(module: &Module) -> &Body {
    module[module.lookup("f").unwrap()].body().unwrap()
}

fn repeats(body: &Body) -> usize {
    let mut count = 0;
    body.walk(Body::ROOT, &mut |_, op| {
        let mut seen = HashSet::new();
        count += op
            .kind
            .successors()
            .iter()
            .filter(|to| !to.arguments.is_empty() && !seen.insert(to.block))
            .count();
    });
    count
}

fn parse(text: &str) -> Option<Module> {
    let mut sources = SourceMap::new();
    let file = sources.add_file("f.pir", text.as_bytes());
    ir::parse(&sources, file).ok()
}

fn legalize(module: &mut Module) {
    lower::PASSES.iter().find(|(name, _)| *name == "legalize-for-export").unwrap().1(module);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) })]

    #[test]
    fn each_repeat_gets_one_forwarding_block(shape in shapes()) {
        let original = module(&shape);
        let mut legal = original.clone();
        legalize(&mut legal);
        let (before, after) = (body(&original), body(&legal));
        prop_assert!(ir::verify(&original).is_empty() && ir::verify(&legal).is_empty());
        prop_assert_eq!((repeats(after), after.blocks.len()), (0, before.blocks.len() + repeats(before)));
        for (id, op) in before.ops.iter() {
            for (old, new) in op.kind.successors().into_iter().zip(after.ops[id].kind.successors()) {
                prop_assert_eq!(&old.arguments, &new.arguments);
                if old.block != new.block {
                    let forwarder = &after.blocks[new.block];
                    let onwards = Successor { block: old.block, arguments: forwarder.arguments.clone() };
                    prop_assert_eq!(after.ops[forwarder.ops[0]].kind.successors(), [&onwards]);
                }
            }
        }
    }

    #[test]
    fn text_parses_back(shape in shapes()) {
        let text = ir::print(&module(&shape));
        prop_assert_eq!(parse(&text).as_ref().map(ir::print), Some(text));
    }

    #[test]
    fn damaged_text_is_refused_or_lowers(shape in shapes(), from: prop::sample::Index, len in 0..12usize, by in "[%^<>{}(),:i0-9 ]{0,2}") {
        let mut text = ir::print(&module(&shape));
        let from = from.index(text.len());
        text.replace_range(from..text.len().min(from + len), &by);
        if let Some(module) = parse(&text).filter(|module| ir::verify(module).is_empty()) {
            let lowered = lower::lower(module, &SourceMap::new(), &Default::default()).ok().unwrap();
            prop_assert!(ir::verify(&lowered.host).is_empty());
        }
    }
}

#[test]
fn an_empty_block_is_left_alone() {
    let text = "function @f <> () -> () <> {\n^bb0:\n}\n";
    let mut module = parse(text).unwrap();
    legalize(&mut module);
    assert_eq!(ir::print(&module), text);
}
