//! Builds the runtime as the archives and the shared library that the compiler carries inside itself.
//!
//! A Rust static library exports much besides its interface, `sqrt` and `fmod` among it. So it is linked
//! into one object that keeps only what the interface reaches, and every other symbol is made local.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Few large sections link faster than one for each function. Backtraces out of a region need `.eh_frame`.
const MERGE_SECTIONS: &str = "SECTIONS {
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.*) }
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  /DISCARD/ : { *(.llvmbc .llvmcmd .comment .init_array.*) }
}
";

/// The small archive leaves out each symbol with one of these in its name. A wrong choice costs only size.
const DEVICE_WORDS: &str = "acc_ data_ device interop launch mapped pause queue register_ sim_ target";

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

/// The words that braces stand for, as in a shell.
fn expand(word: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        word.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    else {
        return vec![word.into()];
    };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}

/// What `gomp/symbols.txt` says, in the linker's terms.
#[derive(Default)]
struct Libgomp {
    names: Vec<String>,
    aliases: String,
    versions: String,
}

fn read_libgomp() -> Libgomp {
    let text = fs::read_to_string("crates/runtime/src/gomp/symbols.txt").expect("cannot read the symbols");
    let own = |name: &str| abi::ROUTINES.contains(&name).then(|| format!("{}{name}", abi::PREFIX));
    let mut libgomp = Libgomp::default();
    for word in text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
        if let Some(version) = word.strip_suffix(':') {
            libgomp.versions +=
                &format!("{}{version} {{\n", if libgomp.names.is_empty() { "" } else { "};\n" });
            continue;
        }
        let (pattern, target) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        for name in expand(pattern) {
            if let Some(target) = own(target.unwrap_or(&name)).or(target.map(String::from)) {
                libgomp.aliases += &format!("PROVIDE({name} = {target});\n");
            }
            libgomp.versions += &format!("  {name};\n");
            libgomp.names.push(name);
        }
    }
    libgomp.versions += "};\n";
    libgomp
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
    let (library, libgomp) = (build_library(&out), read_libgomp());
    let write =
        |name: &str, text: &str| fs::write(out.join(name), text).expect("cannot write a linker script");
    let tool = |line: &str| {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().expect("a line names its tool"));
        command.args(words).current_dir(&out);
        command
    };

    write("versions.map", &libgomp.versions);
    let (versions, entry) = (&libgomp.versions, abi::Entry::Context.symbol());
    write(
        "libpragmacc-link.a",
        &format!("EXTERN({entry})\nINPUT(libpragmacc.a)\nVERSION {{\n{versions}}}\n"),
    );
    let pack = |name: &str, script: &str, interface: &[String]| {
        write("merge.ld", script);
        // This also fails the build if the runtime lacks a symbol of the interface.
        run(tool("ld -r --gc-sections --force-group-allocation --strip-debug -T merge.ld -o runtime.o")
            .args(interface.iter().map(|symbol| format!("--require-defined={symbol}")))
            .arg(&library));
        run(tool("objcopy runtime.o")
            .args(interface.iter().map(|symbol| format!("--keep-global-symbol={symbol}"))));
        // A program may have its own function of one of libgomp's names. Ours keep theirs for debuggers.
        run(tool("objcopy -w -W GOMP_* -W omp_* --strip-unneeded -K *pragmacc_runtime*")
            .args(["runtime.o", "pragmacc-runtime.o"]));
        run(tool("ar rcsD").args([name, "pragmacc-runtime.o"]));
    };
    let entries = abi::Entry::ALL.iter().map(|entry| entry.symbol().to_owned());
    let own: Vec<_> =
        entries.chain(abi::ROUTINES.iter().map(|name| format!("{}{name}", abi::PREFIX))).collect();
    let is_for_teams =
        |name: &&String| !DEVICE_WORDS.split(' ').any(|word| name[abi::PREFIX.len()..].contains(word));
    pack(
        "libpragmacc-teams.a",
        MERGE_SECTIONS,
        &own.iter().filter(is_for_teams).cloned().collect::<Vec<_>>(),
    );
    pack("libpragmacc-own.a", MERGE_SECTIONS, &own);
    pack("libpragmacc.a", &format!("{MERGE_SECTIONS}{}", libgomp.aliases), &[own, libgomp.names].concat());
    // The workers outlive `dlclose`, so their code has to as well.
    run(&mut tool(
        "cc -shared runtime.o -o libpragmacc.so.1 -Wl,-soname,libpragmacc.so.1,--version-script=versions.map \
         -Wl,-Bsymbolic,-z,nodelete,-z,defs,-z,relro,-z,now",
    ));

    let mut hasher = DefaultHasher::new();
    hasher.write(&fs::read(out.join("libpragmacc.so.1")).expect("cannot read the runtime"));
    println!("cargo::rustc-env=RUNTIME_HASH={:016x}", hasher.finish());
}
