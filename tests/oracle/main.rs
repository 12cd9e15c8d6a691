//! Seeded random programs, whose results must be GCC's.

mod convention;
mod half;
mod intrinsics;

use std::path::PathBuf;
use std::process::Command;

const OURS: &str = env!("CARGO_BIN_EXE_pragmacc");
const ORACLE: &str = "gcc";

/// SplitMix64. `ORACLE_SEED` tries other programs than the usual ones.
struct Random(u64);

impl Random {
    fn new(seed: u64) -> Random {
        Random(seed + std::env::var("ORACLE_SEED").map_or(0, |text| text.parse::<u64>().unwrap() << 32))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % limit
    }

    fn pick<'a, T: ?Sized>(&mut self, choices: &[&'a T]) -> &'a T {
        choices[self.below(choices.len())]
    }
}

/// A folder that is kept if its test fails.
struct Scratch(PathBuf);

impl Scratch {
    fn with(files: &[(&str, &str)]) -> Scratch {
        let path = tempfile::tempdir().unwrap().keep();
        files.iter().for_each(|(name, text)| std::fs::write(path.join(name), text).unwrap());
        Scratch(path)
    }

    fn run(&self, program: &str, arguments: &str) -> String {
        let output =
            Command::new(program).args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [shown, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{program} {arguments}: {}\n{errors}", output.status);
        shown
    }

    fn output_of(&self, compiler: &str, arguments: &str) -> String {
        self.run(compiler, &format!("-w {arguments} -o program"));
        self.run(self.0.join("program").to_str().unwrap(), "")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the files are in {}", self.0.display());
        } else {
            std::fs::remove_dir_all(&self.0).unwrap();
        }
    }
}

fn assert_same_lines(ours: &str, expected: &str, what: &str) {
    let differing = ours.lines().zip(expected.lines()).filter(|(ours, expected)| ours != expected);
    let report: String =
        differing.take(20).map(|(ours, expected)| format!("ours: {ours}\n GCC: {expected}\n")).collect();
    assert!(!expected.is_empty() && ours == expected, "{what}:\n{report}");
}
