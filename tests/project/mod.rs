//! A scratch directory in which tests run shell commands, with the compiler on the path.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read(self.0.path().join(name)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The home directory is `home` in the project, and `$CHECKOUT` is this repository.
    pub fn start(&self, line: &str, input: &str) -> Output {
        let compilers = Path::new(env!("CARGO_BIN_EXE_pragmacc")).parent().unwrap();
        let mut command = Command::new("timeout");
        command.args(["120", "sh", "-ec", line]).current_dir(&self.0).env_clear();
        command.env("PATH", format!("{}:{}", compilers.display(), std::env::var("PATH").unwrap()));
        command.env("HOME", self.0.path().join("home")).env("CHECKOUT", env!("CARGO_MANIFEST_DIR"));
        command.envs(std::env::vars_os().filter(|(name, _)| name == "CUDA_HOME"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// Gives the standard output of a command that must succeed without a word on standard error.
    pub fn run(&self, line: &str) -> String {
        let output = self.start(line, "");
        let [text, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success() && errors.is_empty(), "{line}: {}\n{text}{errors}", output.status);
        text.into_owned()
    }

    /// Gives the standard error of a command that must fail.
    pub fn fail(&self, line: &str) -> String {
        let output = self.start(line, "");
        assert_eq!(output.status.code(), Some(1), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }
}
