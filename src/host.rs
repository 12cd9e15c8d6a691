//! What the driver knows of x86-64 Linux: where its headers are, and how its tools are run.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use crate::options::{Goal, Language, Options};
use crate::{Failure, Result, files};

pub const TRIPLE: &str = "x86_64-linux-gnu";
pub const INCLUDE_DIRECTORIES: &[&str] =
    &["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"];

/// The system's compiler, which knows where the C library's start files are.
const TOOL: &str = "cc";
/// Set while the tool runs, in case the tool is this compiler under another name.
const INSIDE_TOOL: &str = "PRAGMACC_INSIDE_CC";

pub fn tool() -> Command {
    Command::new(TOOL)
}

pub fn run(options: &Options, command: &mut Command) -> Result<()> {
    if std::env::var_os(INSIDE_TOOL).is_some() {
        return Err(
            format!("'{TOOL}' is pragmacc itself, but must be the system's compiler for linking").into()
        );
    }
    command.args(options.sysroot.iter().map(|root| format!("--sysroot={}", root.display())));
    if options.verbose {
        let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
        crate::report(&format!("{TOOL} {}\n", arguments.join(" ")));
    }
    match command.env(INSIDE_TOOL, "1").status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) if status.code().is_some() => Err(Failure::Reported),
        Ok(status) => Err(format!("'{TOOL}' was stopped: {status}").into()),
        Err(error) => {
            Err(format!("cannot run '{TOOL}': {error}; on Debian, 'apt install gcc' provides it").into())
        }
    }
}

/// Passes on a question such as `-print-search-dirs`.
pub fn ask(options: &Options, query: &str) -> Result<()> {
    run(options, tool().arg(query))
}

/// Assembles a file that the user wrote, or only preprocesses it if that is the goal.
pub fn assemble(options: &Options, source: &Path, language: Language, object: &Path) -> Result<()> {
    let mut command = tool();
    if language == Language::AssemblyWithDirectives {
        let preprocess = &options.preprocess;
        command.args(["-x", "assembler-with-cpp"]);
        command.args(preprocess.target_macros.iter().map(|name| format!("-D{name}")));
        command.args(preprocess.macros.iter().map(|flag| match flag {
            preprocess::MacroFlag::Define(text) => format!("-D{text}"),
            preprocess::MacroFlag::Undefine(name) => format!("-U{name}"),
        }));
        let lists = [
            ("-iquote", &preprocess.quote_dirs),
            ("-isystem", &preprocess.system_dirs),
            ("-include", &preprocess.includes),
        ];
        for (flag, paths) in lists {
            paths.iter().for_each(|path| _ = command.arg(flag).arg(path));
        }
        command.args(options.backend.shared_library.then_some("-fPIC"));
        command.args((options.text_format == preprocess::TextFormat::Plain).then_some("-P"));
        let wanted = &options.dependencies;
        if wanted.alongside || options.goal == Goal::Dependencies {
            let family = if wanted.skip_system_headers { "-MM" } else { "-M" };
            command.arg(format!("{family}{}", if wanted.alongside { "D" } else { "" }));
            command.args(wanted.phony_targets.then_some("-MP"));
            wanted.file.iter().for_each(|path| _ = command.arg("-MF").arg(path));
            wanted.targets.iter().for_each(|name| _ = command.arg("-MT").arg(OsStr::from_bytes(name)));
        }
    } else {
        command.args(["-x", "assembler"]);
    }
    command.args(options.backend.debug.then_some("-g"));
    options.preprocess.user_dirs.iter().for_each(|path| _ = command.arg("-I").arg(path));
    let step = if options.goal <= Goal::Preprocess { "-E" } else { "-c" };
    command.args(&options.assembler_flags).arg(step).arg(source).arg("-o").arg(object);
    files::written_by(object, || run(options, &mut command))
}
