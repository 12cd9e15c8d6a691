//! Compiles the C++ files against the headers of the LLVM that `llvm-sys` links.

use std::process::Command;

fn main() {
    let files = ["src/missing.cpp", "src/passes.cpp", "src/tuning.cpp"];
    files.iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    let config =
        std::env::var("DEP_LLVM_22_CONFIG_PATH").expect("llvm-sys found no LLVM 22; install llvm-22-dev");
    let flags = Command::new(config).arg("--cxxflags").output().expect("cannot run llvm-config").stdout;
    let mut build = cc::Build::new();
    for flag in String::from_utf8_lossy(&flags).split_whitespace() {
        build.flag(flag);
    }
    build.cpp(true).warnings(false).debug(false).opt_level(1).files(files).compile("missing");
}
