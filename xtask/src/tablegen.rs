//! The `tablegen` rows of `cargo xtask bench`: `pragmacc-tblgen` against `llvm-tblgen`, taking turns.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::bench::median;
use crate::tools::output_of;

const PEER: &str = "llvm-tblgen-22";
const INSTALLED_HEADERS: &str = "/usr/lib/llvm-22/include";
const TARGETS: [&str; 4] = ["X86", "AArch64", "RISCV", "AMDGPU"];

struct Row {
    file: PathBuf,
    headers: PathBuf,
    backend: &'static str,
}

impl Row {
    /// Adds the arguments that make a tool run `backend` on the file.
    fn arguments<'a>(&self, command: &'a mut Command, backend: &str, output: &Path) -> &'a mut Command {
        command.arg("-I").arg(&self.headers).arg("-I").arg(self.file.with_file_name(""));
        command.arg(&self.file).args([backend, "-o"]).arg(output)
    }

    /// Seconds, and megabytes at the peak.
    fn measure(&self, tool: &Path, scratch: &Path) -> Result<[f64; 2]> {
        let (mut command, report) = (Command::new("time"), scratch.join("peak"));
        command.args(["-f", "%M", "-o"]).arg(&report).arg(tool);
        let start = Instant::now();
        output_of(self.arguments(&mut command, self.backend, "/dev/null".as_ref()))?;
        let seconds = start.elapsed().as_secs_f64();
        Ok([seconds, std::fs::read_to_string(report)?.trim().parse::<f64>()? / 1024.0])
    }

    fn check(&self, tools: [&Path; 2], scratch: &Path) -> Result<()> {
        let outputs = ["ours", "theirs"].map(|name| scratch.join(name));
        let backend = if self.backend == "--null-backend" { "--print-records" } else { self.backend };
        for (tool, output) in tools.iter().zip(&outputs) {
            output_of(self.arguments(&mut Command::new(tool), backend, output))?;
        }
        let agree = Command::new("cmp").args(outputs).status()?.success();
        ensure!(agree, "{backend} on {} differs from {PEER}'s", self.file.display());
        Ok(())
    }
}

/// `compiler` is `pragmacc`, and `llvm` the `llvm` folder of LLVM's sources, which holds the targets.
pub fn run(compiler: &Path, llvm: Option<&Path>, rounds: usize) -> Result<()> {
    let installed = |file: &str, backend| {
        let headers = PathBuf::from(INSTALLED_HEADERS);
        Row { file: headers.join("llvm").join(file), headers, backend }
    };
    let mut rows = vec![
        installed("IR/Intrinsics.td", "--null-backend"),
        installed("IR/Intrinsics.td", "--print-records"),
        installed("IR/Intrinsics.td", "--dump-json"),
        installed("Frontend/OpenMP/OMP.td", "--gen-directive-impl"),
    ];
    if let Some(llvm) = llvm {
        let target = |name: &str, backend| {
            let file = llvm.join(format!("lib/Target/{name}/{name}.td"));
            Row { file, headers: llvm.join("include"), backend }
        };
        rows.extend(TARGETS.map(|name| target(name, "--null-backend")));
        rows.push(target("X86", "--dump-json"));
    }

    let (ours, scratch) = (compiler.with_file_name("pragmacc-tblgen"), tempfile::tempdir()?);
    let tools = [&ours, Path::new(PEER)];
    println!("\npragmacc-tblgen against {PEER}");
    println!(
        "  {:<32}{:>10}{:>10}{:>9}{:>10}{:>10}",
        "", "our ms", "their ms", "speed", "our MB", "their MB"
    );
    for row in rows {
        row.check(tools, scratch.path())?;
        let round = |_| Ok([row.measure(tools[0], scratch.path())?, row.measure(tools[1], scratch.path())?]);
        let rounds = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
        let column = |index: usize| [0, 1].map(|tool| median(rounds.iter().map(|round| round[tool][index])));
        let ([our_ms, their_ms], [our_mb, their_mb]) = (column(0).map(|seconds| 1e3 * seconds), column(1));
        let speed = median(rounds.iter().map(|[ours, theirs]| theirs[0] / ours[0]));
        let name = format!("{} {}", row.file.file_stem().unwrap_or_default().display(), row.backend);
        println!("  {name:<32}{our_ms:>10.1}{their_ms:>10.1}{speed:>8.2}x{our_mb:>10.0}{their_mb:>10.0}");
    }
    if llvm.is_none() {
        println!("  The rows for LLVM's targets need --llvm-source.");
    }
    Ok(())
}
