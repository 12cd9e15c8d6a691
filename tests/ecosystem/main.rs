//! The compiler among the real programs that its users have: build systems, MPI, other compilers and Python.

mod builds;
mod libgomp;
#[path = "../project/mod.rs"]
mod project;
mod sharing;
mod tutorial;

use project::Project;

/// A project that holds `programs/`, and `check.h`.
fn programs() -> Project {
    let project = Project::with(&[]);
    project.run(r#"cp "$CHECKOUT"/tests/ecosystem/programs/* "$CHECKOUT"/tests/check.h ."#);
    project
}
