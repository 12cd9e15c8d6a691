//! Builds the runtime and packs it as the archive that the compiler carries inside itself.
//!
//! A Rust static library exports much besides its interface, `sqrt` and `fmod` among it. So it is linked
//! into one object that keeps only what the interface reaches, and every other symbol is made local.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Few large sections link faster than one for each function.
const MERGE_SECTIONS: &str = "SECTIONS {
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.*) }
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  /DISCARD/ : { *(.llvmbc .llvmcmd .comment .init_array.*) }
}
";

fn run(command: &mut Command) {
    let program = command.get_program().to_owned();
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {}: {error}", program.display()));
    assert!(status.success(), "{} failed while building the runtime", program.display());
}

fn build_library(out: &Path) -> PathBuf {
    let target = env::var("TARGET").expect("cargo sets TARGET");
    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"));
    cargo.args([
        "rustc",
        "--package=pragmacc-runtime",
        "--lib",
        "--crate-type=staticlib",
        "--profile=runtime",
    ]);
    cargo.args(["--target", &target, "--target-dir"]).arg(out.join("target"));
    // The runtime goes to other machines, so flags and wrappers meant for the compiler stay out of it.
    for name in ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS", "CLIPPY_ARGS"] {
        cargo.env_remove(name);
    }
    run(cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_BUILD_BUILD_DIR", out.join("target")));
    out.join("target").join(target).join("runtime/libpragmacc_runtime.a")
}

fn main() {
    for path in ["crates/runtime/src", "crates/runtime/Cargo.toml", "crates/abi"] {
        println!("cargo::rerun-if-changed={path}");
    }
    let script =
        env::current_dir().expect("cargo starts in the package").join("crates/llvm/late_constructors.ld");
    println!("cargo::rerun-if-changed={}", script.display());
    println!("cargo::rustc-link-arg-bin=pragmacc=-T{}", script.display());
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let library = build_library(&out);
    fs::write(out.join("merge.ld"), MERGE_SECTIONS).expect("cannot write the linker script");
    let tool = |name: &str| {
        let mut command = Command::new(name);
        command.current_dir(&out);
        command
    };

    // This also fails the build if the runtime lacks a symbol of the interface.
    let entries = abi::Entry::ALL.iter().map(|entry| entry.symbol().to_owned());
    let interface = entries.chain(abi::ROUTINES.iter().map(|name| format!("{}{name}", abi::PREFIX)));
    run(tool("ld")
        .args(["-r", "--gc-sections", "--force-group-allocation", "--strip-debug", "-T", "merge.ld"])
        .args(interface.map(|symbol| format!("--require-defined={symbol}")))
        .arg(library)
        .args(["-o", "pragmacc-runtime.o"]));
    let keep = format!("--keep-global-symbol={}*", abi::PREFIX);
    run(tool("objcopy").args(["--wildcard", &keep, "pragmacc-runtime.o"]));
    run(tool("objcopy").args(["--strip-unneeded", "pragmacc-runtime.o"]));
    run(tool("ar").args(["rcsD", "libpragmacc.a", "pragmacc-runtime.o"]));
}
