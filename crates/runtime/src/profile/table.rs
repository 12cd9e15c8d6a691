//! The table that is printed at exit: one row for each source line, the slowest first.

use std::collections::BTreeMap;
use std::time::Duration;

use super::log::{Activity, Log, Row};

/// From this many copies of the same data on, a directive gets a hint.
const MANY_COPIES: u64 = 10;

/// One source line's rows, each with the index of its thread.
struct Line<'a>(Vec<(usize, &'a Row)>);

impl Line<'_> {
    fn sum(&self, value: impl Fn(&Row) -> u64) -> u64 {
        self.0.iter().map(|(_, row)| value(row)).sum()
    }

    fn calls_of(&self, activity: Activity) -> u64 {
        self.sum(|row| row.calls[activity as usize])
    }

    /// One run of a directive may enter data, launch and exit.
    fn calls(&self) -> u64 {
        let data = [Activity::Enter, Activity::Exit, Activity::Update].map(|each| self.calls_of(each));
        match self.calls_of(Activity::Region) + self.calls_of(Activity::Kernel) {
            0 => data.into_iter().max().unwrap_or(0),
            launches => launches,
        }
    }

    fn time(&self) -> Duration {
        self.0.iter().flat_map(|(_, row)| &row.time[..Activity::Work as usize]).sum()
    }

    fn kind(&self) -> &'static str {
        let has = |activity| self.calls_of(activity) > 0;
        if has(Activity::Kernel) {
            "kernel"
        } else if has(Activity::Region) {
            "region"
        } else {
            "data"
        }
    }

    /// The share of the busiest thread's work that an even split would save it.
    fn imbalance(&self) -> Option<f64> {
        let mut work = BTreeMap::<usize, f64>::new();
        for (thread, row) in self.0.iter().filter(|(_, row)| row.calls[Activity::Work as usize] > 0) {
            *work.entry(*thread).or_default() += row.time[Activity::Work as usize].as_secs_f64();
        }
        let most = work.values().copied().fold(0.0, f64::max);
        let is_known = work.len() > 1 && most > 0.0 && !self.0.iter().any(|(_, row)| row.has_tasks);
        is_known.then(|| 1.0 - work.values().sum::<f64>() / work.len() as f64 / most)
    }

    /// The names of the items that were copied again and again, with the most copies in one direction.
    fn repeated(&self) -> BTreeMap<&str, u64> {
        let mut copies = BTreeMap::<_, u64>::new();
        for (key, (name, count)) in self.0.iter().flat_map(|(_, row)| &row.copies) {
            *copies.entry((name.as_str(), key)).or_default() += count;
        }
        let mut most = BTreeMap::<_, u64>::new();
        for ((name, _), count) in copies.into_iter().filter(|(_, count)| *count >= MANY_COPIES) {
            let most = most.entry(name).or_default();
            *most = count.max(*most);
        }
        most
    }
}

pub fn render(logs: &[Log], elapsed: Duration) -> String {
    let mut lines = BTreeMap::<String, Vec<_>>::new();
    for (thread, log) in logs.iter().enumerate() {
        log.rows.values().for_each(|row| lines.entry(row.place()).or_default().push((thread, row)));
    }
    let mut lines: Vec<_> = lines.into_iter().map(|(place, rows)| (place, Line(rows))).collect();
    lines.sort_by_cached_key(|(_, line)| std::cmp::Reverse(line.time()));
    let format = |[calls, time, imbalance, to, from, kind, place]: [&str; 7]| {
        format!("{calls:>9} {time:>11} {imbalance:>9} {to:>13} {from:>13}  {kind:<6}  {place}\n")
    };
    let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
    let mut text =
        format!("pragmacc: profile of the {} ms since the first directive\n", milliseconds(elapsed));
    text += &format(["calls", "time (ms)", "imbalance", "to device", "from device", "kind", "directive"]);
    let mut hints = String::new();
    for (place, line) in &lines {
        text += &format([
            &line.calls().to_string(),
            &milliseconds(line.time()),
            &line.imbalance().map_or("-".into(), |share| format!("{:.0}%", share.max(0.0) * 100.0)),
            &line.sum(|row| row.bytes_to).to_string(),
            &line.sum(|row| row.bytes_from).to_string(),
            line.kind(),
            place,
        ]);
        for (name, count) in line.repeated() {
            hints += &format!(
                "{place}: hint: '{name}' was copied {count} times; a data region around the repetition would keep it on the device\n"
            );
        }
    }
    text + &hints
}
