//! The project's own tooling: `cargo xtask TASK`.

mod bench;
mod dist;
mod gpu_pack;
mod tablegen;
mod tools;

use anyhow::{Result, bail};

const USAGE: &str =
    "usage: cargo xtask bench [--pragmacc PATH] [--gcc COMMAND] [--clang COMMAND] [--rounds N]
                         [--source FILE] [--llvm-source DIR] [NAME...]
       cargo xtask dist [--pragmacc PATH]
       cargo xtask gpu-pack [--pragmacc PATH]";

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    match arguments.subcommand()?.as_deref() {
        Some("bench") => bench::run(arguments),
        Some("dist") => dist::run(arguments),
        Some("gpu-pack") => gpu_pack::run(arguments),
        _ => bail!(USAGE),
    }
}
