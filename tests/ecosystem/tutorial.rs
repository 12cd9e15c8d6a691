//! `docs/tutorial.md`, followed step by step.

use crate::project::Project;

/// Without what differs from run to run: times, percentages, addresses, and the order of rows by time.
fn steady(text: &str) -> Vec<String> {
    let varying = regex_lite::Regex::new(r"\b\d+\.\d{3}\b|\d+%|0x\w+").unwrap();
    let mut lines: Vec<_> = text
        .lines()
        .map(|line| varying.replace_all(line, "_").split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    lines.sort();
    lines
}

#[test]
fn every_command_prints_what_the_page_shows() {
    let (project, mut commands) = (Project::with(&[]), 0);
    for block in include_str!("../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("c", source) => project.write("plate.c", source),
            ("diff", lines) => {
                let [old, new] = ['+', '-'].map(|other| -> String {
                    lines
                        .split_inclusive('\n')
                        .filter(|line| !line.starts_with(other))
                        .map(|line| &line[1..])
                        .collect()
                });
                let source = project.read("plate.c").unwrap();
                assert_eq!(source.matches(&old).count(), 1, "{old}");
                project.write("plate.c", &source.replace(&old, &new));
            }
            ("console", session) => {
                for step in session.split("$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap();
                    let output = project.start(&format!("exec 2>&1; {command}"), "");
                    assert_eq!(steady(&String::from_utf8_lossy(&output.stdout)), steady(shown), "{command}");
                    assert_eq!(output.status.success(), !shown.contains("error:"), "{command}");
                    commands += 1;
                }
            }
            (language, _) => panic!("a block of '{language}' would go unchecked"),
        }
    }
    assert!(commands >= 10);
}
