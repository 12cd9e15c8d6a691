//! `pragmacc-tblgen`: evaluates a TableGen file, with the flags and the output of `llvm-tblgen`.

use std::io::{Read, Write};
use std::process::ExitCode;

use source::{Diagnostics, SourceMap};

const USAGE: &str = "\
Usage: pragmacc-tblgen [options] [file.td]

  -I DIR            Look in DIR for included files
  -D NAME           Define a preprocessor macro
  -o FILE           Write to FILE, not to standard output
  --print-records   Print every class and def (the default)
  --null-backend    Evaluate and print nothing
  --help, --version

Long options take one dash or two. Without a file, standard input is read.
";

#[derive(Default)]
struct Arguments {
    options: tablegen::Options,
    input: Option<String>,
    output: Option<String>,
    prints_nothing: bool,
    /// What `--help` or `--version` asks for.
    answer: Option<&'static str>,
}

fn parse(mut words: impl Iterator<Item = String>) -> Result<Arguments, String> {
    let mut arguments = Arguments::default();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')).filter(|flag| !flag.is_empty())
        else {
            if arguments.input.replace(word).is_some() {
                return Err("more than one input file".into());
            }
            continue;
        };
        let mut value = || match flag[1..].strip_prefix('=').unwrap_or(&flag[1..]) {
            "" => words.next().ok_or(format!("'{word}' needs a value")),
            joined => Ok(joined.to_owned()),
        };
        match flag {
            "print-records" => arguments.prints_nothing = false,
            "null-backend" => arguments.prints_nothing = true,
            "help" | "h" => arguments.answer = Some(USAGE),
            "version" => {
                arguments.answer = Some(concat!("pragmacc-tblgen ", env!("CARGO_PKG_VERSION"), "\n"))
            }
            _ if flag.starts_with('I') => arguments.options.include_dirs.push(value()?.into()),
            _ if flag.starts_with('D') => arguments.options.defines.push(value()?),
            _ if flag == "o" || flag.starts_with("o=") => arguments.output = Some(value()?),
            _ if ["gen-", "print-", "dump-"].iter().any(|prefix| flag.starts_with(prefix)) => {
                return Err(format!("the back end '{word}' is not supported"));
            }
            _ => return Err(format!("unknown option '{word}'")),
        }
    }
    Ok(arguments)
}

fn write(output: Option<&str>, text: &str) -> Result<ExitCode, String> {
    match output.filter(|&path| path != "-") {
        Some(path) => std::fs::write(path, text).map_err(|error| format!("cannot write '{path}': {error}")),
        None => {
            std::io::stdout().write_all(text.as_bytes()).map_err(|error| format!("cannot write: {error}"))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}

fn run() -> Result<ExitCode, String> {
    let arguments = parse(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()))?;
    if let Some(answer) = arguments.answer {
        return write(None, answer);
    }
    let (name, bytes) = match arguments.input.as_deref() {
        None | Some("-") => {
            let mut bytes = Vec::new();
            ("<stdin>", std::io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        }
        Some(path) => (path, std::fs::read(path)),
    };
    let (mut map, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = map.add_file(name, bytes.map_err(|error| format!("cannot read '{name}': {error}"))?);
    let records = tablegen::evaluate(&mut map, file, &arguments.options, &mut diagnostics);
    eprint!("{}", diagnostics.render(&map));
    match records {
        Some(_) if arguments.prints_nothing => write(arguments.output.as_deref(), ""),
        Some(records) => write(arguments.output.as_deref(), &records.to_string()),
        None => Ok(ExitCode::FAILURE),
    }
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("pragmacc-tblgen: error: {error}");
        ExitCode::FAILURE
    })
}
