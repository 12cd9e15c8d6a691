//! Compiles IR text, and runs or reads what comes out.

use std::path::Path;
use std::process::Command;

use pragmacc_llvm::{Cpu, Level, Options, Output, compile_device};
use source::{Diagnostics, SourceMap};

type Backend = fn(&ir::Module, &str, &Options, Output, &mut Diagnostics) -> Option<Vec<u8>>;

fn compile(
    module: &ir::Module,
    name: &str,
    options: &Options,
    output: Output,
    to: &mut Diagnostics,
) -> Option<Vec<u8>> {
    pragmacc_llvm::compile(module, name, &SourceMap::new(), options, output, to)
}

/// The output, or the rendered diagnostics.
fn build(backend: Backend, text: &str, options: &Options, output: Output) -> Result<Vec<u8>, String> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add_file("test.pir", text.as_bytes());
    let module = ir::parse(&sources, file).map_err(|error| diagnostics.push(*error)).ok();
    diagnostics.extend(module.iter().flat_map(ir::verify));
    assert!(diagnostics.is_empty(), "{}", diagnostics.render(&sources));
    backend(&module.unwrap(), "test.pir", options, output, &mut diagnostics)
        .ok_or_else(|| diagnostics.render(&sources))
}

fn assembly(backend: Backend, text: &str, options: &Options) -> String {
    String::from_utf8(
        build(backend, text, options, Output::Assembly).unwrap_or_else(|error| panic!("{error}")),
    )
    .unwrap()
}

fn function(ops: &str) -> String {
    let calls = "function @missing <> () -> () <>\nfunction @__nv_sin <> () -> () <>\n";
    format!("function @f <> () -> () <kernel> {{\n^entry:\n  {ops}\n  return []\n}}\n{calls}")
}

#[test]
fn a_program_does_the_same_at_every_level() {
    for level in [Level::O0, Level::O1, Level::O2, Level::O3, Level::Os, Level::Oz] {
        let options = Options { level, shared_library: level == Level::O1, ..Options::default() };
        let object = build(compile, include_str!("host.pir"), &options, Output::Object)
            .unwrap_or_else(|e| panic!("{e}"));
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("host-{level:?}"));
        std::fs::write(program.with_extension("o"), object).unwrap();
        assert!(
            Command::new("cc")
                .arg(program.with_extension("o"))
                .arg("-o")
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
        let output = Command::new(program).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "45 1.5 2.5 42 1 7 8 done\n", "{level:?}");
    }
}

#[test]
fn loops_use_the_cpu_s_vectors() {
    let at = |cpu| {
        let options = Options { level: Level::O2, cpu: Cpu::named(cpu).unwrap(), ..Options::default() };
        assembly(compile, include_str!("host.pir"), &options)
    };
    assert!(at("x86-64").contains("mulps"));
    assert!(at("haswell").lines().any(|line| line.contains("vfmadd") && line.contains("%ymm")));
    assert!(!at("skylake-avx512").contains("%zmm"));
    assert!(at("x86-64").contains(".init_array.200"));
}

#[test]
fn cpus_and_features() {
    assert!(Cpu::named("pentium-of-the-future").is_none() && Cpu::named("i386").is_none());
    assert_eq!(Cpu::default().macros(), Cpu::named("x86-64").unwrap().macros());
    assert_eq!(Cpu::named("native").unwrap().has("avx2"), std::is_x86_feature_detected!("avx2"));
    let mut cpu = Cpu::default();
    cpu.set_feature("avx2").unwrap();
    assert!(
        ["__AVX2__", "__SSE4_1__", "__POPCNT__"].iter().all(|name| cpu.macros().contains(&name.to_string()))
    );
    cpu.set_feature("no-ssse3").unwrap();
    assert!(cpu.has("sse3") && !cpu.has("avx"));
    assert!(cpu.set_feature("avx3").is_err() && cpu.set_feature("no-sse").is_err());
    assert!(cpu.set_tune("znver3") && !cpu.set_tune("znver0"));
}

#[test]
fn bad_assembly_is_an_error_on_its_line() {
    let cases = [
        (r#"asm <template = "frobnicate">"#, "error: invalid instruction mnemonic 'frobnicate'\n"),
        (r#"asm <template = "", inputs = [<constraint = "I", value = i32 99>]>"#, "constraint 'I'"),
        (r#"asm <template = "%1">"#, "operand 1"),
        (r#"target "no.such.thing", []"#, "no instruction 'no.such.thing'"),
    ];
    for (op, expected) in cases {
        let error = build(compile, &function(op), &Options::default(), Output::Object).unwrap_err();
        assert!(error.starts_with("test.pir:3:") && error.contains(expected), "{error}");
    }
}

#[test]
fn a_device_module_becomes_ptx_that_other_objects_can_call() {
    let ptx = assembly(compile_device, include_str!("device.pir"), &Options::default());
    for expected in [".target sm_70", ".visible .entry kernel", "shfl.sync.down", "st.shared", "bar.sync"] {
        assert!(ptx.contains(expected), "{expected} is not in {ptx}");
    }
    assert!(ptx.lines().any(|line| line.starts_with(".visible .func") && line.contains("helper")), "{ptx}");
}

#[test]
fn a_missing_libdevice_is_explained() {
    let options = Options { cuda_path: Some("/nonexistent".into()), ..Options::default() };
    let text = function("call @__nv_sin, [] <signature = () -> ()>");
    let error = build(compile_device, &text, &options, Output::Assembly).unwrap_err();
    assert!(error.starts_with("test.pir:3:") && error.contains("pip install"), "{error}");
}
