//! Packs the compiler and its man page as a tarball and as a Debian package.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{compiler, output_of, root, target_directory};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SIZE_LIMIT: u64 = 40_000_000;
const RUNTIME: &str = "libpragmacc.so.1";
const SUMMARY: &str = "C compiler for OpenMP and OpenACC";

pub fn run(mut arguments: pico_args::Arguments) -> Result<()> {
    let (compiler, scratch) = (compiler(&mut arguments)?, tempfile::tempdir()?);
    let (package, out) = (scratch.path().join("package"), target_directory().join("dist"));
    let (prefix, name) = (package.join("usr"), format!("pragmacc-{VERSION}-x86_64-linux"));
    install(Path::new(&compiler), &prefix)?;
    write(&package.join("DEBIAN/control"), control(&prefix.join("bin/pragmacc"), scratch.path())?)?;
    write(&package.join("DEBIAN/triggers"), "activate-noawait ldconfig\n")?;
    // The packages must not inherit the builder's umask.
    output_of(Command::new("chmod").args(["-R", "u=rwX,go=rX,g-s"]).arg(&package))?;

    fs::create_dir_all(&out)?;
    let (tarball, deb) =
        (out.join(format!("{name}.tar.gz")), out.join(format!("pragmacc_{VERSION}_amd64.deb")));
    output_of(
        Command::new("tar")
            .args(["--owner=0", "--group=0", "--sort=name", &format!("--transform=s,^usr,{name},"), "-czf"])
            .arg(&tarball)
            .arg("-C")
            .arg(&package)
            .arg("usr"),
    )?;
    output_of(
        Command::new("dpkg-deb")
            .args(["--root-owner-group", "-Zgzip", "-z6", "--build"])
            .arg(&package)
            .arg(&deb),
    )?;
    check(&tarball, "tar -xf \"$0\" --strip-components=1")?;
    check(&deb, "dpkg-deb -x \"$0\" . && cd usr")
}

/// Unpacks a package on its own, and has its compiler build and run its example.
fn check(package: &Path, unpack: &str) -> Result<()> {
    let (scratch, size) = (tempfile::tempdir()?, package.metadata()?.len());
    ensure!(size < SIZE_LIMIT, "{} has {size} bytes", package.display());
    let script = format!(
        "{unpack} && test -s share/man/man1/pragmacc.1.gz && test -s lib/{RUNTIME} && \
         bin/pragmacc -O2 -fopenacc share/doc/pragmacc/examples/heat.c -lm && ./a.out 40 0.01"
    );
    let package = std::path::absolute(package)?;
    let result = output_of(Command::new("sh").args(["-c", &script]).arg(&package).current_dir(&scratch))?;
    ensure!(result.starts_with("796 steps"), "the example gives {result}");
    println!("{} ({:.1} MB)", package.display(), size as f64 / 1e6);
    Ok(())
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file has a directory")?)?;
    Ok(fs::write(path, bytes)?)
}

fn install(compiler: &Path, prefix: &Path) -> Result<()> {
    let (program, manual) = (prefix.join("bin/pragmacc"), prefix.join("share/man/man1/pragmacc.1"));
    write(&program, fs::read(compiler).with_context(|| format!("cannot read {}", compiler.display()))?)?;
    fs::set_permissions(&program, Permissions::from_mode(0o755))?;
    write(&manual, man_page(&output_of(Command::new(compiler).arg("--help"))?))?;
    output_of(Command::new("gzip").arg("-9n").arg(manual))?;
    let data = tempfile::tempdir()?;
    let runtime = output_of(
        Command::new(compiler).arg(format!("-print-file-name={RUNTIME}")).env("XDG_DATA_HOME", data.path()),
    )?;
    write(&prefix.join("lib").join(RUNTIME), fs::read(runtime.trim())?)?;
    let documents = prefix.join("share/doc/pragmacc");
    write(&documents.join("copyright"), fs::read(root().join("LICENSE"))?)?;
    output_of(
        Command::new("cp").current_dir(root()).args(["-r", "README.md", "docs", "examples"]).arg(documents),
    )?;
    Ok(())
}

fn control(program: &Path, scratch: &Path) -> Result<String> {
    // `dpkg-shlibdeps` runs only where this file exists.
    write(&scratch.join("debian/control"), "")?;
    let found = output_of(Command::new("dpkg-shlibdeps").arg("-O").arg(program).current_dir(scratch))?;
    let libraries = found.trim().strip_prefix("shlibs:Depends=").context("no libraries were found")?;
    Ok(format!(
        "Package: pragmacc
Version: {VERSION}
Architecture: amd64
Section: devel
Priority: optional
Maintainer: The Pragmacc developers
Depends: gcc, binutils, libc6-dev, {libraries}
Description: {SUMMARY}
 Pragmacc takes the place of cc, and runs one source file on every core, with
 vector instructions, or on an NVIDIA GPU.
"
    ))
}

/// The options come from `--help`, so the two cannot differ.
fn man_page(help: &str) -> String {
    let mut options = String::new();
    for line in help.lines().skip_while(|line| !line.starts_with("  ")).filter(|line| !line.is_empty()) {
        let escaped = line.replace('\\', "\\e").replace('-', "\\-");
        options += &match escaped.strip_prefix("  ").map(|text| (text, text.split_once("  "))) {
            Some((_, Some((flag, meaning)))) => format!(".TP\n\\fB{flag}\\fR\n\\&{}\n", meaning.trim()),
            Some((flags, None)) => format!("\\&{flags}\n"),
            None => format!(".PP\n{escaped}\n"),
        };
    }
    format!(
        r".TH PRAGMACC 1 \& {VERSION}
.nh
.ad l
.SH NAME
pragmacc \- {SUMMARY}
.SH SYNOPSIS
\fBpragmacc\fR [\fIflags\fR] \fIfile\fR...
.SH DESCRIPTION
Pragmacc takes the place of \fBcc\fR, and runs one source file on every core, with vector instructions, or on
an NVIDIA GPU. The system's \fBcc\fR does the final link.
.SH OPTIONS
{options}.SH ENVIRONMENT
Compiled programs read the \fBOMP_\fR and \fBACC_\fR variables, such as \fBOMP_NUM_THREADS\fR. With
\fBPRAGMACC_PROFILE\fR=1 they print each directive's time and transfers at exit.
.SH FILES
A shared library with directives needs \fI{RUNTIME}\fR, which the compiler puts beside it and in
\fI~/.local/share/pragmacc\fR.
.SH SEE ALSO
\fBgcc\fR(1), and the pages in \fIshare/doc/pragmacc\fR under the installation's prefix.
"
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_man_page_has_the_flags_of_the_help() {
        let page = super::man_page("Usage: x\n\n  -o FILE    '-' is a stream\n\nOthers:\n  -a -b\n");
        let options =
            ".SH OPTIONS\n.TP\n\\fB\\-o FILE\\fR\n\\&'\\-' is a stream\n.PP\nOthers:\n\\&\\-a \\-b\n.SH";
        assert!(page.contains(options), "{page}");
    }
}
