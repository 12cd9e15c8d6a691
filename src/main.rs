//! The `pragmacc` command: GCC's command line in front of the pipeline, and the system's linker behind it.

mod compile;
mod dependencies;
mod files;
mod flags;
mod host;
mod link;
mod options;
mod steps;
mod unfinished;

use std::io::Write;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why the command failed.
#[derive(Debug, PartialEq)]
enum Failure {
    Message(String),
    /// Its diagnostics have been printed.
    Reported,
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

type Result<T> = std::result::Result<T, Failure>;

/// A closed standard error is no reason to panic.
fn report(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

impl Failure {
    fn report(self) {
        if let Failure::Message(message) = self {
            report(&format!("pragmacc: error: {message}\n"));
        }
    }
}

fn run() -> Result<()> {
    steps::run(&flags::parse(std::env::args_os().skip(1))?)
}

fn main() -> ExitCode {
    // Deeply nested programs recurse through every stage, and only the pages that are used cost anything.
    // A limit on address space may rule out the large stack; the main thread's then has to do.
    let result = match std::thread::Builder::new().stack_size(frontend::STACK_SIZE).spawn(run) {
        Ok(thread) => {
            thread.join().unwrap_or_else(|_| Err("internal error; please report it".to_owned().into()))
        }
        Err(_) => run(),
    };
    result.map_err(Failure::report).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
