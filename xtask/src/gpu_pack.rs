//! Packs the offloading tests and the GPU benchmarks for a machine that has only NVIDIA's driver.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::{c_files, compiler, flags_of, output_of, root, target_directory};

pub fn run(mut arguments: pico_args::Arguments) -> Result<()> {
    let (compiler, scratch) = (compiler(&mut arguments)?, tempfile::tempdir()?);
    let (pack, benches) = (scratch.path().join("gpu-pack"), root().join("benches/gpu"));
    std::fs::create_dir_all(pack.join("tests"))?;
    let build = |sources: &[&Path], flags: &[String], output: &Path| {
        output_of(
            Command::new(&compiler)
                .args(sources)
                .args(flags)
                .args(["-O2", "--offload=nvptx", "-s", "-lm", "-o"])
                .arg(output),
        )
    };
    for test in c_files(&root().join("tests/offload"))? {
        build(
            &[&test],
            &flags_of(&test)?,
            &pack.join("tests").join(test.file_stem().context("a test has a name")?),
        )?;
    }
    build(
        &[&benches.join("compare.c"), &benches.join("kernels.c")],
        &["-fopenacc".into()],
        &pack.join("compare"),
    )?;
    let twins = "-x cuda -std=c++17 -O3 -S --cuda-device-only --cuda-gpu-arch=sm_70 --cuda-feature=+ptx70 -nocudainc -nocudalib -w -o";
    output_of(
        Command::new("clang-22")
            .args(twins.split(' '))
            .arg(pack.join("twins.ptx"))
            .arg(benches.join("twins.cu")),
    )?;
    std::fs::copy(benches.join("run.sh"), pack.join("run.sh"))?;
    let archive = target_directory().join("gpu-pack.tar.gz");
    output_of(Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(scratch.path()).arg("gpu-pack"))?;
    println!("{}: unpack it and run gpu-pack/run.sh", archive.display());
    Ok(())
}
