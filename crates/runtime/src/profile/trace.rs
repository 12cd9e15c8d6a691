//! The trace, in the JSON form of Chrome's trace events that Perfetto reads.

use std::io::{BufWriter, Result, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::log::{Activity, Log};

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | ..' ' => quoted += &format!("\\u{:04x}", character as u32),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn microseconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_micros(), time.as_nanos() % 1000)
}

pub fn write(path: &Path, logs: &[Log], start: Instant) -> Result<()> {
    let (mut out, process) = (BufWriter::new(std::fs::File::create(path)?), std::process::id());
    write!(out, r#"{{"traceEvents":["#)?;
    for (index, log) in logs.iter().enumerate() {
        let track = format!(r#""pid":{process},"tid":{}"#, index + 1);
        let name = log.name.clone().unwrap_or_else(|| format!("thread {index}"));
        if log.is_cut_short {
            crate::report::warn(format_args!("the trace of {name} ends after {} events", log.events.len()));
        }
        let comma = if index == 0 { "" } else { "," };
        writeln!(
            out,
            r#"{comma}{{"ph":"M",{track},"name":"thread_name","args":{{"name":{}}}}}"#,
            quoted(&name)
        )?;
        for event in &log.events {
            let activity = Activity::NAMES[event.activity as usize];
            let name = quoted(&format!("{activity} {}", log.rows[&event.row].place()));
            let (at, time) = (microseconds(event.start - start), microseconds(event.time));
            writeln!(out, r#",{{"ph":"X",{track},"name":{name},"ts":{at},"dur":{time}}}"#)?;
        }
    }
    writeln!(out, "]}}")?;
    out.flush()
}
