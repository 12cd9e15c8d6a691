//! `pragmacc-tblgen`: evaluates a TableGen file, with the flags and the output of `llvm-tblgen`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;

use tablegen::{Description, Error};

const USAGE: &str = "\
Usage: pragmacc-tblgen [options] [file.td]

  -I DIR                 Look in DIR for included files
  -D NAME                Define a preprocessor macro
  -o FILE                Write to FILE, not to standard output
  -d FILE                Write a make rule with the files that the output depends on
  --write-if-changed     Leave the output file alone if it would not change
  --help, --version

Back ends:
  --print-records        Every class and def (the default)
  --dump-json            Every def, as JSON
  --print-enums          The names of the defs that derive from --class NAME
  --gen-directive-decl   The C++ header of a directive language
  --gen-directive-impl   Its C++ tables and functions
  --template FILE        The Jinja template in FILE, rendered with the records
  --null-backend         Nothing

Long options take one dash or two. Without a file, standard input is read.
";

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Default)]
enum Backend {
    #[default]
    Records,
    Json,
    Enums,
    DirectiveDeclarations,
    DirectiveImplementation,
    Template(String),
    Null,
}

#[derive(Default)]
struct Arguments {
    options: tablegen::Options,
    backend: Backend,
    class: Option<String>,
    input: Option<String>,
    output: Option<String>,
    depfile: Option<String>,
    only_if_changed: bool,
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
        let (name, mut joined) = match (flag.split_at_checked(1), flag.split_once('=')) {
            (Some((name @ ("I" | "D"), rest)), _) if !rest.is_empty() => {
                (name, Some(rest.strip_prefix('=').unwrap_or(rest)))
            }
            (_, Some((name, value))) => (name, Some(value)),
            _ => (flag, None),
        };
        let mut value = || {
            joined.take().map(str::to_owned).or_else(|| words.next()).ok_or(format!("'{word}' needs a value"))
        };
        match name {
            "I" => arguments.options.include_dirs.push(value()?.into()),
            "D" => arguments.options.defines.push(value()?),
            "o" => arguments.output = Some(value()?).filter(|path| path != "-"),
            "d" => arguments.depfile = Some(value()?),
            "class" => arguments.class = Some(value()?),
            "write-if-changed" => arguments.only_if_changed = true,
            // Builds pass this; there is no such warning to turn off.
            "no-warn-on-unused-template-args" => {}
            "print-records" => arguments.backend = Backend::Records,
            "dump-json" => arguments.backend = Backend::Json,
            "print-enums" => arguments.backend = Backend::Enums,
            "gen-directive-decl" => arguments.backend = Backend::DirectiveDeclarations,
            "gen-directive-impl" => arguments.backend = Backend::DirectiveImplementation,
            "template" => arguments.backend = Backend::Template(value()?),
            "null-backend" => arguments.backend = Backend::Null,
            "help" | "h" => arguments.answer = Some(USAGE),
            "version" => {
                arguments.answer = Some(concat!("pragmacc-tblgen ", env!("CARGO_PKG_VERSION"), "\n"))
            }
            _ if ["gen-", "print-", "dump-"].iter().any(|prefix| name.starts_with(prefix)) => {
                return Err(format!("the back end '{word}' is not supported"));
            }
            _ => return Err(format!("unknown option '{word}'")),
        }
        if joined.is_some() {
            return Err(format!("'--{name}' takes no value"));
        }
    }
    match arguments {
        Arguments { depfile: Some(_), output: None, .. } => Err("'-d' needs '-o'".into()),
        Arguments { backend: Backend::Enums, class: None, .. } => {
            Err("'--print-enums' needs '--class'".into())
        }
        _ => Ok(arguments),
    }
}

fn failure(cause: impl std::fmt::Display) -> String {
    format!("pragmacc-tblgen: error: {cause}")
}

/// An error that has no place in a file is the program's own.
fn message(error: Error) -> String {
    let text = error.to_string();
    text.strip_prefix("error: ").map(failure).unwrap_or(text)
}

fn write(arguments: &Arguments, produce: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let buffered = |sink: &mut dyn Write| {
        let mut sink = BufWriter::with_capacity(BUFFER_BYTES, sink);
        produce(&mut sink).and_then(|()| sink.flush())
    };
    let Some(path) = &arguments.output else {
        return buffered(&mut io::stdout().lock()).map_err(|error| failure(format!("cannot write: {error}")));
    };
    let fail = |error| failure(format!("cannot write '{path}': {error}"));
    let mut new = Vec::new();
    if arguments.only_if_changed {
        produce(&mut new).map_err(fail)?;
        if std::fs::read(path).is_ok_and(|old| old == new) {
            return Ok(());
        }
    }
    let mut file = File::create(path).map_err(fail)?;
    let written = if arguments.only_if_changed { file.write_all(&new) } else { buffered(&mut file) };
    // A build would take a partial file for an up-to-date one.
    if written.is_err() && std::fs::symlink_metadata(path).is_ok_and(|file| file.is_file()) {
        let _ = std::fs::remove_file(path);
    }
    written.map_err(fail)
}

fn make_rule(arguments: &Arguments, description: &Description) -> String {
    let escape = |path: &str| path.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    let mut rule = escape(arguments.output.as_deref().unwrap_or_default()) + ":";
    let template = if let Backend::Template(path) = &arguments.backend { Some(&**path) } else { None };
    for path in description.includes().chain(template) {
        rule = rule + " " + &escape(path);
    }
    rule + "\n"
}

fn run() -> Result<(), String> {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let arguments = parse(words).map_err(failure)?;
    if let Some(answer) = arguments.answer {
        return write(&Arguments::default(), |out| out.write_all(answer.as_bytes()));
    }
    let description = match arguments.input.as_deref() {
        None | Some("-") => {
            let mut text = Vec::new();
            io::stdin().read_to_end(&mut text).map_err(|error| failure(format!("cannot read: {error}")))?;
            Description::parse("<stdin>", text, &arguments.options)
        }
        Some(path) => Description::load(path, &arguments.options),
    };
    // Freeing the records one by one would only delay the exit.
    let description = &*Box::leak(Box::new(description.map_err(message)?));
    eprint!("{}", description.dumps());
    // A back end that can fail does so before the output file is opened.
    let text = |text: Result<String, Error>| {
        let text = text.map_err(message)?;
        write(&arguments, |out| out.write_all(text.as_bytes()))
    };
    match &arguments.backend {
        Backend::Records => write(&arguments, |out| description.write_records(out)),
        Backend::Json => write(&arguments, |out| description.write_json(out)),
        Backend::Enums => text(description.enums(arguments.class.as_deref().unwrap_or_default())),
        Backend::DirectiveDeclarations => text(description.directive_declarations()),
        Backend::DirectiveImplementation => text(description.directive_implementation()),
        Backend::Template(path) => match std::fs::read_to_string(path) {
            Ok(template) => text(description.render(path, &template)),
            Err(error) => Err(failure(format!("cannot read '{path}': {error}"))),
        },
        Backend::Null => text(Ok(String::new())),
    }?;
    let Some(path) = &arguments.depfile else { return Ok(()) };
    std::fs::write(path, make_rule(&arguments, description))
        .map_err(|error| failure(format!("cannot write '{path}': {error}")))
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
