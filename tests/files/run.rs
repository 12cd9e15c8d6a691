//! Building and running one test.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::case::{Case, Outcome};
use crate::diagnostics;

/// Only a hung program takes this long.
const TIME_LIMIT: &str = "120";

/// Runs a program with none of the caller's OpenMP and OpenACC settings.
fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new("timeout");
    command.arg(TIME_LIMIT).arg(program.as_ref());
    for (name, _) in std::env::vars_os()
        .filter(|(name, _)| matches!(name.as_encoded_bytes().get(..4), Some(b"OMP_" | b"ACC_")))
    {
        command.env_remove(name);
    }
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn expect_status(command: &mut Command, status: i32) -> Outcome<Output> {
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.code() == Some(status) {
        return Ok(output);
    }
    Err(format!(
        "{command:?}\n{}, not {status}\n{}{}",
        output.status,
        text(&output.stdout),
        text(&output.stderr)
    ))
}

fn cuda_home() -> Outcome<PathBuf> {
    std::env::var_os("CUDA_HOME")
        .map(PathBuf::from)
        .ok_or("CUDA_HOME is not set; 'make test' installs ptxas and sets it".into())
}

/// Compiles to `output`, and checks the status and the messages.
fn compile(case: &Case, flags: &[&str], output: &Path) -> Outcome {
    let expected = diagnostics::expected(case);
    let fails = expected.iter().any(|message| message.severity == "error");
    let mut compiler = command(env!("CARGO_BIN_EXE_pragmacc"));
    let result = expect_status(
        compiler.arg(&case.path).args(flags).args(case.words("flags")).arg("-o").arg(output),
        fails.into(),
    );
    diagnostics::check(expected, &text(&result?.stderr))?;
    if fails && output.exists() { Err("the compiler failed, but left an output file".into()) } else { Ok(()) }
}

fn check_text(case: &Case, output: &[u8]) -> Outcome {
    if case.check_output(&text(output))? {
        Ok(())
    } else {
        Err("the test expects nothing of its output".into())
    }
}

pub fn check(case: &Case) -> Outcome {
    let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
    let (output, flags) = (scratch.path().join("out"), case.words("flags"));
    if case.path.extension().is_some_and(|ending| ending == "td") {
        let mut tblgen = command(env!("CARGO_BIN_EXE_pragmacc-tblgen"));
        let fails = diagnostics::expected(case).iter().any(|message| message.severity == "error");
        let result = expect_status(tblgen.arg("--print-records").args(flags).arg(&case.path), fails.into())?;
        diagnostics::check(diagnostics::expected(case), &text(&result.stderr))?;
        return if fails { Ok(()) } else { check_text(case, &result.stdout) };
    }
    if case.is_in("diagnostics") {
        return compile(case, &["-c"], &output);
    }
    if flags.iter().any(|flag| flag.starts_with("--emit=") || ["-E", "-S"].contains(flag)) {
        compile(case, &[], &output)?;
        return check_text(case, &std::fs::read(output).map_err(|error| error.to_string())?);
    }
    for level in ["-O0", "-O2"] {
        compile(case, &[level, "-lm"], &output)?;
        run(case, &output)?;
    }
    if case.is_in("offload") || case.is_in("examples") {
        let ptx = scratch.path().join("out.ptx");
        compile(case, &["-O2", "--offload=nvptx", "--emit=ptx"], &ptx)?;
        expect_status(
            command(cuda_home()?.join("bin/ptxas")).args(["-arch=sm_90", "-o", "/dev/null"]).arg(ptx),
            0,
        )?;
        for flags in [["-O2", "--offload=nvptx"], ["-O0", "--offload=sim"], ["-O2", "--offload=sim"]] {
            compile(case, &[&flags[..], &["-lm"]].concat(), &output)?;
            run(case, &output)?;
        }
    }
    Ok(())
}

fn run(case: &Case, program: &Path) -> Outcome {
    let mut teams = case.words("threads");
    if teams.is_empty() {
        let is_parallel = case.words("flags").iter().any(|flag| ["-fopenmp", "-fopenacc"].contains(flag));
        teams = if is_parallel { vec!["1", "2", "7"] } else { vec!["default"] };
    }
    let status =
        case.values("status").next().map_or(Ok(0), str::parse).map_err(|_| "the status is no number")?;
    for threads in teams {
        let mut program = command(program);
        program
            .args(case.words("arguments"))
            .envs((threads != "default").then_some(("OMP_NUM_THREADS", threads)));
        program.envs(case.words("env").iter().filter_map(|setting| setting.split_once('=')));
        let output = expect_status(&mut program, status)?;
        case.check_output(&(text(&output.stdout) + &text(&output.stderr)))?;
    }
    Ok(())
}
