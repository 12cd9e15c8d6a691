//! The readers of the IR's text and of MLIR, and for a valid module, the printer and `lower`.
#![no_main]

fuzz::target!(fuzz::seeds::ir, &["crates/ir/src", "crates/mlir/src"], |input| {
    let mut sources = source::SourceMap::new();
    let file = sources.add_file("input", input);
    let module = ir::parse(&sources, file).or_else(|_| mlir::read(&sources, file));
    let Some(module) = module.ok().filter(|module| ir::verify(module).is_empty()) else { return false };
    let text = ir::print(&module);
    let printed = sources.add_file("printed", text.as_bytes());
    assert_eq!(ir::print(&ir::parse(&sources, printed).unwrap()), text);
    fuzz::pipeline::lower(module, &sources, input);
    true
});
