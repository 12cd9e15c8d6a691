//! The C front end, seen through the tree and the diagnostics that it gives.

mod data;
mod limits;
mod properties;
mod types;

use ast::Unit;
use preprocess::{Input, Options, Standard};
use source::{Diagnostics, Interner, SourceMap};

struct Compiled {
    unit: Unit,
    names: Interner,
    messages: String,
}

fn compile_as(standard: &str, text: &str) -> Compiled {
    let options = Options { standard: Standard::from_name(standard).unwrap(), ..Options::default() };
    let run = || {
        let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
        let input = Input { path: "a.c".into(), bytes: text.into() };
        let (mut other_map, mut checked) = (SourceMap::new(), Diagnostics::new());
        pragmacc_frontend::check(input.clone(), &options, &mut other_map, &mut checked);
        let pragmacc_frontend::Translation { unit, names, .. } =
            pragmacc_frontend::parse(input, &options, &mut map, &mut diagnostics);
        assert_eq!(checked.render(&other_map), diagnostics.render(&map), "checking alone says the same");
        Compiled { unit, names, messages: diagnostics.render(&map) }
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(pragmacc_frontend::STACK_SIZE);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

fn compile(text: &str) -> Compiled {
    compile_as("gnu17", text)
}

#[track_caller]
fn accept(text: &str) -> Compiled {
    let compiled = compile(text);
    assert_eq!(compiled.messages, "");
    compiled
}
