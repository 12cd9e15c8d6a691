//! Reads a command line by the table in [`table`].

mod table;
mod tuning;

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use llvm::{Cpu, Level};
use preprocess::Pic;

use self::table::{Action, FLAGS, Flag};
use crate::host;
use crate::options::{Goal, Input, Language, Options};

/// What `__GNUC__` says too.
const GCC_VERSION: &str = "12";

/// Response files may name others, and this many means that one names itself.
const MAX_RESPONSE_FILES: usize = 2000;

pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Options, String> {
    let mut options = Options::default();
    apply_all(&mut options, expand_response_files(arguments.collect())?)?;
    complete(&mut options)?;
    Ok(options)
}

fn expand_response_files(mut pending: VecDeque<OsString>) -> Result<VecDeque<OsString>, String> {
    let (mut expanded, mut files) = (VecDeque::new(), 0);
    while let Some(argument) = pending.pop_front() {
        let Some(path) =
            argument.as_bytes().strip_prefix(b"@").map(|path| Path::new(OsStr::from_bytes(path)))
        else {
            expanded.push_back(argument);
            continue;
        };
        files += 1;
        let text = match std::fs::read(path) {
            Ok(_) if files > MAX_RESPONSE_FILES => {
                return Err(format!("{} includes itself", argument.display()));
            }
            Ok(text) => text,
            // As in GCC, it is then an ordinary argument, such as a path that starts with `@`.
            Err(_) => {
                expanded.push_back(argument);
                continue;
            }
        };
        let text: Vec<u8> = text.into_iter().map(|byte| if byte == b'\r' { b' ' } else { byte }).collect();
        let words = shlex::bytes::split(&text).ok_or(format!("{} has an unclosed quote", path.display()))?;
        words.into_iter().rev().for_each(|word| pending.push_front(OsString::from_vec(word)));
    }
    Ok(expanded)
}

fn apply_all(options: &mut Options, mut arguments: VecDeque<OsString>) -> Result<(), String> {
    while let Some(argument) = arguments.pop_front() {
        if argument.as_bytes().starts_with(b"-") && argument != "-" {
            apply(options, &argument, &mut arguments)?;
            continue;
        }
        let path = PathBuf::from(argument);
        let language = match options.language {
            None if path == Path::new("-") => Some(Language::C),
            None => Language::of(&path)?,
            chosen => chosen,
        };
        options.inputs.push(match language {
            Some(language) => Input::Source(path, language),
            None => Input::LinkerFile(path),
        });
    }
    Ok(())
}

fn spellings() -> impl Iterator<Item = (&'static str, &'static Flag)> {
    FLAGS
        .iter()
        .chain(tuning::FLAGS)
        .flat_map(|flag| flag.names.split_whitespace().map(move |name| (name, flag)))
}

fn negated(name: &str) -> String {
    name.replacen("-f", "-fno-", 1)
}

fn apply(options: &mut Options, argument: &OsStr, rest: &mut VecDeque<OsString>) -> Result<(), String> {
    let text = argument.to_string_lossy();
    let fits = |&(name, flag): &(&str, &Flag)| match flag.action {
        Action::Plain(_) | Action::Linker | Action::Satisfied => text == name,
        Action::Switch(_) => text == name || text == negated(name),
        // A long flag needs `=` before its value, and `-u` must not take `-unknown` for a symbol.
        Action::Value(_) if name.starts_with("--") => text.split('=').next() == Some(name),
        Action::LinkerValue if !matches!(name, "-l" | "-L") => text == name,
        _ => text.starts_with(name),
    };
    let Some((name, flag)) = spellings().filter(fits).max_by_key(|(name, _)| name.len()) else {
        let known = spellings().flat_map(|(name, flag)| match flag.action {
            Action::Switch(_) => vec![name.into(), negated(name)],
            Action::Choice(words, _) => words.iter().map(|word| format!("{name}{word}")).collect(),
            Action::Joined(_) if name.ends_with('=') => {
                vec![format!("{name}{}", text.split_once('=').unwrap_or_default().1)]
            }
            Action::Unsupported | Action::SatisfiedFamily => vec![],
            _ => vec![name.into()],
        });
        return Err(format!("unknown flag '{text}'{}", suggestion(&text, known)));
    };
    let tail = || &text[name.len()..];
    let mut value = || match &argument.as_bytes()[name.len()..] {
        [] => rest.pop_front().ok_or(format!("'{name}' needs a value after it")),
        [b'=', value @ ..] if name.starts_with("--") => Ok(OsStr::from_bytes(value).into()),
        value => Ok(OsStr::from_bytes(value).into()),
    };
    match flag.action {
        Action::Plain(apply) => apply(options),
        Action::Switch(apply) => apply(options, text == name),
        Action::Joined(_) if argument.to_str().is_none() => return Err(format!("'{text}' is not UTF-8")),
        Action::Joined(apply) => apply(options, tail())?,
        Action::Value(apply) => apply(options, &value()?)?,
        Action::Choice(words, apply) => match words.iter().position(|&word| word == tail()) {
            Some(index) => apply(options, index),
            None => return Err(format!("'{name}' takes one of {}, not '{}'", words.join(", "), tail())),
        },
        Action::Linker => options.pass_to_linker(name),
        Action::LinkerValue => {
            [name.into(), value()?].into_iter().for_each(|word| options.pass_to_linker(word))
        }
        Action::Satisfied | Action::SatisfiedFamily => {}
        Action::Unsupported => return Err(format!("'{text}' is not supported yet")),
    }
    Ok(())
}

fn suggestion(wrong: &str, known: impl IntoIterator<Item = String>) -> String {
    let nearest = known.into_iter().map(|name| (strsim::osa_distance(wrong, &name), name)).min();
    let close = nearest.filter(|(distance, _)| *distance <= wrong.len().div_ceil(4));
    close.map_or(String::new(), |(_, name)| format!("; did you mean '{name}'?"))
}

fn cpu(options: &Options) -> Result<Cpu, String> {
    let flags = &options.cpu_flags;
    let unknown =
        |flag, name: &str| format!("unknown CPU '{name}' in '{flag}'{}", suggestion(name, Cpu::names()));
    let mut cpu = match &flags.arch {
        Some(name) => Cpu::named(name).ok_or_else(|| unknown("-march", name))?,
        None => Cpu::default(),
    };
    if let Some(name) = flags.tune.as_ref().filter(|name| !cpu.set_tune(name)) {
        return Err(unknown("-mtune", name));
    }
    for name in &flags.features {
        cpu.set_feature(name).map_err(|message| format!("'-m{name}': {message}"))?;
    }
    Ok(cpu)
}

/// Works out what follows from several flags together.
fn complete(options: &mut Options) -> Result<(), String> {
    options.backend.cpu = cpu(options)?;
    if options.goal == Goal::Ptx {
        options.offload = Some(lower::Gpu::Nvptx);
    }
    options.preprocess.offload = options.offload.is_some();
    let (preprocess, backend) = (&mut options.preprocess, &mut options.backend);
    backend.fast_math = options.fast_math.unwrap_or(options.fast_level);
    backend.shared_library =
        preprocess.pic == Pic::Library || (options.link_shared && options.goal == Goal::Link);
    preprocess.fast_math = backend.fast_math;
    preprocess.optimize = backend.level != Level::O0;
    preprocess.optimize_size = matches!(backend.level, Level::Os | Level::Oz);
    preprocess.target_macros.extend(backend.cpu.macros());
    preprocess.macros_of_target =
        Some(|target| Cpu::default().with_attribute(target).map_or(Vec::new(), |cpu| cpu.macros()));
    if !preprocess.no_builtin_headers {
        let root = options.sysroot.as_deref().unwrap_or("/".as_ref());
        preprocess
            .standard_dirs
            .splice(..0, host::INCLUDE_DIRECTORIES.iter().map(|path| root.join(&path[1..])));
    }
    let from_variable = |name| {
        let list = std::env::var_os(name).filter(|list| !list.is_empty());
        list.map_or(Vec::new(), |list| std::env::split_paths(&list).collect())
    };
    preprocess.user_dirs.extend(from_variable("CPATH"));
    preprocess.system_dirs.extend(from_variable("C_INCLUDE_PATH"));

    if options.verbose && options.inputs.is_empty() {
        options.answer.get_or_insert_with(version);
    }
    let is_static = ["-static", "-static-pie"]
        .iter()
        .any(|flag| options.inputs.contains(&Input::LinkerFlag(flag.into())));
    if options.offload == Some(lower::Gpu::Nvptx) && is_static && options.goal == Goal::Link {
        return Err("'--offload' cannot go with '-static': the program has to load the CUDA driver".into());
    }
    if options.passes.is_some() && options.goal != Goal::Ir {
        return Err("'--passes' needs '--emit=ir'".into());
    }
    Ok(())
}

fn version() -> String {
    // Build scripts choose GCC's flags if they find these words: Meson the Foundation, and zlib the command.
    let dialect =
        format!("It takes the flags and the C dialect of the Free Software Foundation's gcc {GCC_VERSION}.");
    format!("pragmacc {} ({})\n{dialect}\n", env!("CARGO_PKG_VERSION"), host::TRIPLE)
}

fn help() -> String {
    let mut text =
        String::from("Usage: pragmacc [flags] file...\n\nA C compiler for OpenMP and OpenACC.\n\n");
    for flag in FLAGS.iter().chain(tuning::FLAGS) {
        let Some((value, description)) = flag.help.split_once('\t') else { continue };
        let name = flag.names.split(' ').next().unwrap_or_default();
        let usage = match flag.action {
            Action::Choice(words, _) => format!("{name}{}", words.join("|")),
            Action::Value(_) | Action::LinkerValue => format!("{name} {value}"),
            _ => format!("{name}{value}"),
        };
        text += &format!("  {usage:<36} {description}\n");
    }
    text +=
        &format!("  {:<36} Read more arguments from FILE\n\nThese also mean what they do to GCC:\n", "@FILE");
    let others =
        spellings().filter(|(_, flag)| flag.help.is_empty()).filter_map(|(name, flag)| match flag.action {
            Action::Unsupported | Action::Satisfied | Action::SatisfiedFamily => None,
            Action::Switch(_) => Some(name.replacen("-f", "-f[no-]", 1)),
            _ => Some(name.into()),
        });
    others.collect::<Vec<_>>().chunks(5).for_each(|names| text += &format!("  {}\n", names.join(" ")));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Options, String> {
        parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn values_may_be_joined_or_separate() {
        let options = read("-Ia -I b -isystemc -oout --cuda-path=d -include e -MF f -MD").unwrap();
        assert_eq!(options.preprocess.user_dirs[..2], [Path::new("a"), Path::new("b")]);
        assert_eq!(options.preprocess.system_dirs[0], Path::new("c"));
        assert_eq!((options.output, options.backend.cuda_path), (Some("out".into()), Some("d".into())));
        assert_eq!((options.goal, options.dependencies.file), (Goal::Link, Some("f".into())));
    }

    #[test]
    fn inputs_keep_their_order_and_language() {
        let flag = |text: &str| Input::LinkerFlag(text.into());
        let expected = [
            Input::Source("a.c".into(), Language::C),
            flag("-l"),
            flag("m"),
            Input::Source("b.txt".into(), Language::C),
            flag("-Wl,-z,now"),
            Input::LinkerFile("c.so.1".into()),
        ];
        assert_eq!(read("a.c -lm -xc b.txt -x none -Wl,-z,now c.so.1").unwrap().inputs, expected);
    }

    #[test]
    fn later_flags_win_except_for_the_goal_and_the_cpu() {
        let options = read("-E -c -Ofast -O2 -fwrapv -fno-wrapv -mno-fma -march=haswell").unwrap();
        assert_eq!((options.goal, options.backend.level), (Goal::Preprocess, Level::O2));
        assert!(!options.backend.fast_math && !options.semantics.wrapping);
        assert!(options.backend.cpu.has("avx2") && !options.backend.cpu.has("fma"));
    }

    #[test]
    fn gccs_warning_flags_are_taken() {
        read("-W -Wall -Wextra -Wpedantic -Werror -Wformat=2 -Werror=vla -Wc++-compat -Wno-nonesuch")
            .unwrap();
    }

    #[test]
    fn mistakes_are_explained() {
        for (line, expected) in [
            ("-fopnemp", "did you mean '-fopenmp'?"),
            ("--ofload=nvptx", "did you mean '--offload=nvptx'?"),
            ("-march=haswel", "did you mean 'haswell'?"),
            ("-Wshadwo", "did you mean '-Wshadow'?"),
            ("-Werror=nonesuch", "unknown flag"),
            ("-unknown", "unknown flag"),
            ("-mavx9", "unknown CPU feature"),
            ("--emit=exe", "one of ir, llvm, ptx"),
            ("-fsanitize=address", "not supported"),
            ("-Oé", "unknown optimisation level"),
            ("-std=c++17", "unknown C standard"),
            ("a.cpp", "not supported"),
            ("-static --offload=nvptx", "CUDA driver"),
            ("-o", "needs a value"),
            ("--passes=a", "needs '--emit=ir'"),
        ] {
            let message = read(line).unwrap_err();
            assert!(message.contains(expected), "{line}: {message}");
        }
    }

    #[test]
    fn no_name_is_in_the_table_twice() {
        let mut seen = std::collections::HashSet::new();
        assert_eq!(spellings().find(|(name, _)| !seen.insert(*name)).map(|(name, _)| name), None);
    }
}
