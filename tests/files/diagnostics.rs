//! Matching the compiler's messages with the `// error:` and `// warning:` comments of a test.

use regex_lite::Regex;

use crate::case::{Case, Outcome};

pub struct Message {
    line: usize,
    pub severity: String,
    text: String,
}

pub fn expected(case: &Case) -> Vec<Message> {
    let mut messages = Vec::new();
    for (line, text) in (1..).zip(case.text.lines()) {
        for comment in text.split("// ").skip(1) {
            if let Some((severity @ ("error" | "warning" | "note"), text)) = comment.split_once(": ") {
                messages.push(Message { line, severity: severity.into(), text: text.trim().into() });
            }
        }
    }
    messages
}

/// Every message must be expected, and every expected one must come.
pub fn check(mut expected: Vec<Message>, stderr: &str) -> Outcome {
    let heading =
        Regex::new(r"(?m)^\S.*?(?::(\d+):\d+)?: (error|warning|note): (.*)$").expect("the pattern is valid");
    let expects_notes = expected.iter().any(|message| message.severity == "note");
    let mut faults = Vec::new();
    for found in heading.captures_iter(stderr) {
        let line = found.get(1).and_then(|line| line.as_str().parse().ok());
        let fits = |message: &Message| {
            Some(message.line) == line && message.severity == found[2] && found[3].contains(&message.text)
        };
        match expected.iter().position(fits) {
            Some(index) => drop(expected.remove(index)),
            // Other notes only add to a message.
            None if &found[2] == "note" && !expects_notes => {}
            None => faults.push(format!("unexpected: {}", &found[0])),
        }
    }
    faults
        .extend(expected.iter().map(|message| format!("missing on line {}: {}", message.line, message.text)));
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}
