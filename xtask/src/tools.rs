//! What the tasks have in common.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn target_directory() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// The compiler that `--pragmacc` names, or else a fresh release build.
pub fn compiler(arguments: &mut pico_args::Arguments) -> Result<String> {
    if let Some(path) = arguments.opt_value_from_str("--pragmacc")? {
        return Ok(path);
    }
    output_of(Command::new(env!("CARGO")).current_dir(root()).args(["build", "--release"]))?;
    Ok(target_directory().join("release/pragmacc").display().to_string())
}

/// In order of name.
pub fn c_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = directory.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "c"));
    paths.sort();
    Ok(paths)
}

/// From a program's first line, `// flags: …`.
pub fn flags_of(program: &Path) -> Result<Vec<String>> {
    let source = std::fs::read_to_string(program)?;
    let flags =
        source.lines().next().and_then(|line| line.strip_prefix("// flags: ")).context("no flags line")?;
    Ok(flags.split_whitespace().map(String::from).collect())
}
