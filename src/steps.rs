//! Takes each input to the goal, decides where results go, and links.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::options::{Goal, Input, Language, Options};
use crate::{Failure, Result, compile, dependencies, files, host, link};

pub fn run(options: &Options) -> Result<()> {
    if let Some(answer) = &options.answer {
        return files::write("-".as_ref(), answer.as_bytes());
    }
    if let Some(query) = &options.query {
        return match link::answer(options, query)? {
            Some(answer) => files::write("-".as_ref(), (answer + "\n").as_bytes()),
            None => host::ask(options, query),
        };
    }
    check_files(options)?;
    if options.verbose {
        report_search_path(&options.preprocess);
    }
    if options.goal == Goal::Link {
        let output = options.output.as_deref().unwrap_or("a.out".as_ref());
        return build_and_link(options, output).inspect_err(|_| files::discard(output));
    }
    each(options.sources(), |(source, language)| {
        let output = output_of(options, source);
        protect_inputs(options, &output)?;
        let writes = options.goal != Goal::Check;
        translate(options, source, language, &output)
            .inspect_err(|_| _ = writes.then(|| files::discard(&output)))
    })
}

/// Build systems and editors read the system's directories from these lines, which are GCC's.
fn report_search_path(options: &preprocess::Options) {
    let lines = |directories: &[PathBuf]| -> String {
        directories.iter().filter(|path| path.is_dir()).map(|path| format!(" {}\n", path.display())).collect()
    };
    let angled =
        [&options.user_dirs, &options.system_dirs, &options.standard_dirs].map(|list| lines(list)).concat();
    crate::report(&format!(
        "#include \"...\" search starts here:\n{}#include <...> search starts here:\n{angled}End of search list.\n",
        lines(&options.quote_dirs)
    ));
}

/// Goes on after a failure, so that one run reports the errors of every file.
fn each<T>(items: impl Iterator<Item = T>, step: impl FnMut(T) -> Result<()>) -> Result<()> {
    let failures = items.map(step).filter_map(Result::err).map(Failure::report).count();
    if failures == 0 { Ok(()) } else { Err(Failure::Reported) }
}

fn input_files(options: &Options) -> impl Iterator<Item = &PathBuf> {
    options.inputs.iter().filter_map(|input| match input {
        Input::Source(path, _) | Input::LinkerFile(path) => Some(path),
        Input::LinkerFlag(_) => None,
    })
}

fn protect_inputs(options: &Options, output: &Path) -> Result<()> {
    match input_files(options).find(|input| files::is_same(input, output)) {
        Some(input) => Err(format!("the output would overwrite the input {}", input.display()).into()),
        None => Ok(()),
    }
}

/// Finds mistakes in the list of files before any output is touched.
fn check_files(options: &Options) -> Result<()> {
    let links = options.goal == Goal::Link;
    let is_for_linker = |input: &Input| matches!(input, Input::LinkerFlag(flag) if flag == "-l" || flag == "-Xlinker" || flag.as_encoded_bytes().starts_with(b"-Wl,"));
    if input_files(options).next().is_none() && !(links && options.inputs.iter().any(is_for_linker)) {
        return Err("no input files".to_owned().into());
    }
    each(input_files(options).filter(|path| !files::is_stream(path)), |path| {
        Ok(path.metadata().map(drop).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
    })?;
    for input in &options.inputs {
        if let (Input::LinkerFile(path), false) = (input, links) {
            crate::report(&format!(
                "pragmacc: warning: {} is unused, as nothing is linked\n",
                path.display()
            ));
        }
    }
    if options.output.is_some() && !links && options.goal != Goal::Check && options.sources().count() > 1 {
        return Err("'-o' names one file, but each input has an output of its own".to_owned().into());
    }
    options
        .output
        .iter()
        .chain(&options.dependencies.file)
        .try_for_each(|output| protect_inputs(options, output))
}

/// In the current directory, as GCC has it.
fn renamed(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}

fn output_of(options: &Options, source: &Path) -> PathBuf {
    let for_rule = options.dependencies.file.as_ref().filter(|_| options.goal == Goal::Dependencies);
    for_rule.or(options.output.as_ref()).cloned().unwrap_or_else(|| match options.goal {
        Goal::Dependencies | Goal::Preprocess | Goal::Check | Goal::Ir | Goal::Llvm | Goal::Ptx => "-".into(),
        Goal::Assembly => renamed(source, "s"),
        Goal::Object | Goal::Link => renamed(source, "o"),
    })
}

fn translate(options: &Options, source: &Path, language: Language, output: &Path) -> Result<()> {
    if matches!(language, Language::Assembly | Language::AssemblyWithDirectives) {
        let is_preprocessed =
            options.goal <= Goal::Preprocess && language == Language::AssemblyWithDirectives;
        if options.goal < Goal::Object && !is_preprocessed {
            return Err(
                format!("{}: assembly can only be preprocessed or assembled", source.display()).into()
            );
        }
        return host::assemble(options, source, language, output);
    }
    let product = compile::compile(options, source, language)?;
    let wanted = &options.dependencies;
    let named_output =
        options.output.as_ref().filter(|path| options.goal > Goal::Preprocess && !files::is_stream(path));
    let target = named_output.cloned().unwrap_or_else(|| renamed(source, "o"));
    let rule = || dependencies::rule(wanted, &target, source, &product.headers);
    if wanted.alongside && options.goal != Goal::Dependencies {
        files::write(&wanted.file.clone().unwrap_or_else(|| target.with_extension("d")), &rule())?;
    }
    match options.goal {
        Goal::Check => Ok(()),
        Goal::Dependencies => files::write(output, &rule()),
        _ => files::write(output, &product.bytes),
    }
}

fn build_and_link(options: &Options, output: &Path) -> Result<()> {
    let (_unfinished, scratch) = crate::unfinished::directory()
        .map_err(|error| format!("cannot make a temporary directory: {error}"))?;
    let mut arguments: Vec<OsString> = Vec::new();
    each(options.inputs.iter().enumerate(), |(index, input)| {
        arguments.push(match input {
            Input::LinkerFlag(flag) => flag.clone(),
            Input::LinkerFile(path) => path.into(),
            Input::Source(source, language) => {
                // The linker's messages name this file, so it keeps its source's name.
                let object = scratch.path().join(format!("{index}-{}", renamed(source, "o").display()));
                translate(options, source, *language, &object)?;
                object.into()
            }
        });
        Ok(())
    })?;
    link::link(options, arguments, scratch.path(), output)
}
