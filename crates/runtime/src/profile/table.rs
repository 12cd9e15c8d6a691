//! The table that is printed at exit: one row for each source line, the slowest first.

use std::collections::BTreeMap;
use std::time::Duration;

use super::log::{Activity, Log, Row};

/// From this many copies of the same data on, a directive gets a hint.
const MANY_COPIES: u64 = 10;

/// One source line's rows, each with the index of its thread, in that order.
struct Line<'a>(Vec<(usize, &'a Row)>);

impl Line<'_> {
    fn sum(&self, value: impl Fn(&Row) -> u64) -> u64 {
        self.0.iter().map(|(_, row)| value(row)).sum()
    }

    fn calls_of(&self, activity: Activity) -> u64 {
        self.sum(|row| row.calls[activity as usize])
    }

    fn has(&self, activity: Activity) -> bool {
        self.0
            .iter()
            .any(|(_, row)| row.calls[activity as usize] > 0 || !row.time[activity as usize].is_zero())
    }

    /// What the line is known by. A routine's bytes come without an activity.
    fn main(&self) -> Activity {
        Activity::ALL.iter().copied().find(|&activity| self.has(activity)).unwrap_or(Activity::Update)
    }

    fn is_taskloop(&self) -> bool {
        self.main() == Activity::Taskgroup && self.has(Activity::Task)
    }

    /// One run of a directive may enter data, launch and exit.
    fn calls(&self) -> u64 {
        let data = [Activity::Enter, Activity::Exit, Activity::Update].map(|each| self.calls_of(each));
        match self.main() {
            Activity::Kernel | Activity::Region => {
                self.calls_of(Activity::Kernel) + self.calls_of(Activity::Region)
            }
            main if main <= Activity::Transfer => data.into_iter().max().unwrap_or(0),
            main => self.calls_of(main),
        }
    }

    /// Each thread's time, for the threads that have any.
    fn times(&self, activity: Activity) -> Vec<Duration> {
        let threads = self.0.chunk_by(|(first, _), (second, _)| first == second);
        let times = threads.map(|rows| rows.iter().map(|(_, row)| row.time[activity as usize]).sum());
        times.filter(|time: &Duration| !time.is_zero()).collect()
    }

    fn time(&self) -> Duration {
        match self.main() {
            main if main <= Activity::Transfer => {
                self.0.iter().flat_map(|(_, row)| &row.time[..=Activity::Transfer as usize]).sum()
            }
            main if main.is_collective() => self.times(main).into_iter().max().unwrap_or_default(),
            _ if self.is_taskloop() => self.times(Activity::Task).into_iter().sum(),
            main => self.times(main).into_iter().sum(),
        }
    }

    fn kind(&self) -> &'static str {
        match self.main() {
            Activity::Enter | Activity::Exit | Activity::Update | Activity::Transfer => "data",
            _ if self.is_taskloop() => "taskloop",
            main => Activity::NAMES[main as usize],
        }
    }

    /// The share of the busiest thread's work that an even split would save it.
    fn imbalance(&self) -> Option<f64> {
        let work = self.times(match self.main() {
            _ if self.0.iter().any(|(_, row)| row.has_tasks) => return None,
            main @ (Activity::Loop | Activity::Sections) => main,
            _ => Activity::Work,
        });
        let (most, all) = (work.iter().max()?, work.iter().sum::<Duration>());
        (work.len() > 1).then(|| 1.0 - all.as_secs_f64() / work.len() as f64 / most.as_secs_f64())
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

pub fn render(logs: &[Log], elapsed: Duration, rank: Option<u32>) -> String {
    let mut lines = BTreeMap::<String, Vec<_>>::new();
    for (thread, log) in logs.iter().enumerate() {
        log.rows.values().for_each(|row| lines.entry(row.place()).or_default().push((thread, row)));
    }
    let mut lines: Vec<_> = lines.into_iter().map(|(place, rows)| (place, Line(rows))).collect();
    lines.sort_by_cached_key(|(_, line)| std::cmp::Reverse(line.time()));
    let format = |[calls, time, imbalance, to, from, kind, place]: [&str; 7]| {
        format!("{calls:>9} {time:>11} {imbalance:>9} {to:>13} {from:>13}  {kind:<9}  {place}\n")
    };
    let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
    let rank = rank.map_or(String::new(), |rank| format!("rank {rank}: "));
    let mut text =
        format!("pragmacc: {rank}profile of the {} ms since the first directive\n", milliseconds(elapsed));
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
