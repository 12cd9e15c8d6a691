//! Builds each program in `benches/` with Pragmacc, GCC and Clang, checks that their results agree, and
//! prints how much faster ours is.
//!
//! A program gives its flags in a first line `// flags: …`. For each kernel it prints a line
//! `NAME SECONDS RESULT`. The three builds take turns, and a ratio is the median of the rounds' ratios,
//! because the latency between cores drifts within seconds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::tools::{c_files, compiler, flags_of, output_of, root};

/// Reductions may be reordered, so results agree only this closely.
const TOLERANCE: f64 = 1e-6;
const NAMES: [&str; 3] = ["pragmacc", "gcc", "clang"];

struct Measurement {
    kernel: String,
    seconds: f64,
    result: f64,
}

pub fn run(mut arguments: pico_args::Arguments) -> Result<()> {
    let mut peer = |flag, default: &str| -> Result<Vec<String>> {
        let command: String = arguments.opt_value_from_str(flag)?.unwrap_or(default.into());
        Ok(command.split_whitespace().map(String::from).collect())
    };
    let (gcc, clang) = (peer("--gcc", "gcc")?, peer("--clang", "clang-22")?);
    let ours = compiler(&mut arguments)?;
    let rounds: usize = arguments.opt_value_from_str("--rounds")?.unwrap_or(7);
    ensure!(rounds > 0 && !gcc.is_empty() && !clang.is_empty(), crate::USAGE);
    let large: Option<PathBuf> = arguments.opt_value_from_str("--source")?;
    let llvm: Option<PathBuf> = arguments.opt_value_from_str("--llvm-source")?;
    let names = arguments.finish();
    let compilers = [vec![ours], gcc, clang];
    for (name, compiler) in NAMES.iter().zip(&compilers) {
        let version = output_of(Command::new(&compiler[0]).arg("--version"))?;
        println!("{name}: {}", version.lines().next().unwrap_or_default());
    }

    let is_wanted = |stem: &std::ffi::OsStr| names.is_empty() || names.iter().any(|name| name == stem);
    let mut programs = c_files(&root().join("benches"))?;
    programs.retain(|path| path.file_stem().is_some_and(is_wanted));
    let times_compiling = is_wanted("compile".as_ref());
    let times_tablegen = is_wanted("tablegen".as_ref());
    ensure!(times_compiling || times_tablegen || !programs.is_empty(), "no such program in benches/");
    for program in programs {
        compare(&program, &compilers, rounds).with_context(|| program.display().to_string())?;
    }
    if times_compiling {
        for name in ["forms.c", "loops.c", "tasks.c", "teams.c"] {
            let rows = ["-O2 -fopenmp -c", "-O2 -fopenmp -lm"];
            time_compiling(&root().join("benches").join(name), &rows, &compilers, rounds)?;
        }
        if let Some(source) = large {
            time_compiling(&source, &["-fsyntax-only", "-O0 -c", "-O2 -c"], &compilers, rounds)?;
        }
    }
    if times_tablegen {
        crate::tablegen::run(compilers[0][0].as_ref(), llvm.as_deref(), rounds)?;
    }
    Ok(())
}

fn time_compiling(source: &Path, rows: &[&str], compilers: &[Vec<String>; 3], rounds: usize) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let time = |compiler: &[String], flags: &str| {
        let (mut command, start) = (Command::new(&compiler[0]), Instant::now());
        command.args(&compiler[1..]).arg(source).args(flags.split(' '));
        output_of(command.args(["-w", "-o"]).arg(scratch.path().join("output")))?;
        Ok(Measurement { kernel: flags.into(), seconds: start.elapsed().as_secs_f64(), result: 0.0 })
    };
    let turn = |compiler: &Vec<String>| rows.iter().map(|flags| time(compiler, flags)).collect();
    let rounds = (0..rounds).map(|_| compilers.iter().map(turn).collect()).collect::<Result<Vec<_>>>()?;
    print_table(&format!("compiling {}", source.file_name().unwrap_or_default().display()), &rounds);
    Ok(())
}

fn measure(executable: &Path) -> Result<Vec<Measurement>> {
    let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [kernel, seconds, result] => {
            Ok(Measurement { kernel: kernel.into(), seconds: seconds.parse()?, result: result.parse()? })
        }
        _ => anyhow::bail!("expected 'NAME SECONDS RESULT', found '{line}'"),
    };
    output_of(&mut Command::new(executable))?.lines().map(parse).collect()
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare(program: &Path, compilers: &[Vec<String>; 3], rounds: usize) -> Result<()> {
    let (flags, scratch) = (flags_of(program)?, tempfile::tempdir()?);
    let executables = NAMES.map(|name| scratch.path().join(name));
    for (compiler, executable) in compilers.iter().zip(&executables) {
        let mut command = Command::new(&compiler[0]);
        command.args(&compiler[1..]).arg(program).args(&flags);
        output_of(command.args(["-w", "-lm", "-o"]).arg(executable))?;
    }
    let round = |_| executables.iter().map(|executable| measure(executable)).collect::<Result<Vec<_>>>();
    let rounds = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    let reference = &rounds[0][1];
    for (name, kernels) in rounds.iter().flat_map(|round| NAMES.iter().zip(round)) {
        ensure!(kernels.len() == reference.len(), "{name} reports other kernels than gcc");
        for (own, other) in kernels.iter().zip(reference) {
            let agrees = own.kernel == other.kernel
                && (own.result - other.result).abs() <= TOLERANCE * other.result.abs();
            ensure!(agrees, "{}: {name} gives {}, but gcc gives {}", own.kernel, own.result, other.result);
        }
    }

    print_table(
        &format!("{} ({})", program.file_name().unwrap_or_default().display(), flags.join(" ")),
        &rounds,
    );
    Ok(())
}

/// `rounds` is indexed by round, compiler and kernel.
fn print_table(title: &str, rounds: &[Vec<Vec<Measurement>>]) {
    let reference = &rounds[0][1];
    println!("\n{title}");
    println!(
        "  {:<20}{:>12}{:>12}{:>12}{:>9}{:>10}{:>9}",
        "milliseconds", NAMES[0], NAMES[1], NAMES[2], "vs gcc", "vs clang", "vs best"
    );
    let mut product = 1.0;
    for (index, Measurement { kernel, .. }) in reference.iter().enumerate() {
        let [ours, gcc, clang] =
            [0, 1, 2].map(|compiler| 1e3 * median(rounds.iter().map(|round| round[compiler][index].seconds)));
        let [over_gcc, over_clang] = [1, 2].map(|peer| {
            median(rounds.iter().map(|round| round[peer][index].seconds / round[0][index].seconds))
        });
        let over_best = over_gcc.min(over_clang);
        println!(
            "  {kernel:<20}{ours:>12.2}{gcc:>12.2}{clang:>12.2}{over_gcc:>8.2}x{over_clang:>9.2}x{over_best:>8.2}x"
        );
        product *= over_best;
    }
    println!("  {:<75}{:>8.2}x", "geometric mean", product.powf(1.0 / reference.len() as f64));
}
