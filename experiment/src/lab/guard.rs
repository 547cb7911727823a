//! Ends a variant of the program that eats memory or forks without end.
//!
//! It looks at the running processes, since a limit on addresses would keep the JVM, Go and the
//! sanitisers from starting, and a limit on processes does not bind root.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

const EVERY: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 100 } else { 500 });
/// A variant may take twice what the unchanged program did, and this much more.
const LEEWAY: Size = Size { processes: 100, kibibytes: 1 << 20 };

#[derive(Clone, Copy, Default)]
struct Size {
    processes: u64,
    kibibytes: u64,
}

struct Process {
    id: u32,
    parent: u32,
    group: u32,
    kibibytes: u64,
    is_compiler: bool,
}

/// They are not counted, since the unchanged program may have needed no build.
fn is_compiler(program: &str) -> bool {
    let names = "rustc rust-lld cc1 cc1plus lto1 clang clang++ gcc g++ cc c++ ld mold compile link vet javac";
    let name = program.rsplit('/').next().unwrap_or(program);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    names.split(' ').any(|it| it == name || it == stem) || name.starts_with("ld.")
}

#[derive(Default)]
pub(super) struct Guard {
    /// The most that a command took before the guard was armed.
    peak: Size,
    is_armed: bool,
    /// When each group was last looked at.
    looked: HashMap<u32, Instant>,
}

impl Guard {
    pub(super) fn arm(&mut self, is_armed: bool) {
        self.is_armed = is_armed;
    }

    /// Whether the group has outgrown the limits, and so was killed with all that it started.
    pub(super) fn ends_if_overgrown(&mut self, group: u32) -> bool {
        if self.looked.entry(group).or_insert_with(Instant::now).elapsed() < EVERY {
            return false;
        }
        let family = family(processes(), group);
        self.looked.insert(group, Instant::now());
        let counted = family.iter().filter(|process| !process.is_compiler);
        let processes = counted.clone().count() as u64;
        let kibibytes = counted.map(|process| process.kibibytes).sum();
        if !self.is_armed {
            self.peak.processes = self.peak.processes.max(processes);
            self.peak.kibibytes = self.peak.kibibytes.max(kibibytes);
        }
        let is_overgrown = processes > 2 * self.peak.processes + LEEWAY.processes
            || kibibytes > 2 * self.peak.kibibytes + LEEWAY.kibibytes;
        if is_overgrown {
            kill(group, &family);
        }
        is_overgrown
    }
}

/// The members of a group, and their descendants that left it.
fn family(mut others: Vec<Process>, group: u32) -> Vec<Process> {
    let (mut family, mut ids) = (Vec::new(), BTreeSet::new());
    loop {
        let is_kin = |it: &mut Process| it.group == group || ids.contains(&it.parent);
        let found: Vec<Process> = others.extract_if(.., is_kin).collect();
        if found.is_empty() {
            return family;
        }
        ids.extend(found.iter().map(|process| process.id));
        family.extend(found);
    }
}

#[cfg(target_os = "linux")]
fn processes() -> Vec<Process> {
    let page = rustix::param::page_size() as u64 / 1024;
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        // The program's name, in brackets, may hold anything.
        let (name, rest) = status.split_once('(')?.1.rsplit_once(')')?;
        let fields: Vec<&str> = rest.split_whitespace().collect();
        let (parent, group) = (fields.get(1)?.parse().ok()?, fields.get(2)?.parse().ok()?);
        let kibibytes = fields.get(21)?.parse::<u64>().ok()? * page;
        Some(Process { id, parent, group, kibibytes, is_compiler: is_compiler(name) })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

/// Where there is no `ps` either, only the limit on time holds.
#[cfg(not(target_os = "linux"))]
fn processes() -> Vec<Process> {
    let columns = ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=", "-o", "comm="];
    let listed = std::process::Command::new("ps").args(columns).output();
    let read = |line: &str| {
        let mut fields = line.split_whitespace().map(|field| field.parse::<u32>().ok());
        let [id, parent, group, size] = [(); 4].map(|()| fields.next().flatten());
        let is_compiler = is_compiler(line.split_whitespace().last()?);
        Some(Process {
            id: id?,
            parent: parent?,
            group: group?,
            kibibytes: size?.into(),
            is_compiler,
        })
    };
    let listed = listed.map(|listed| listed.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).lines().filter_map(read).collect()
}

/// At once, since with any grace it would go on growing.
#[cfg(unix)]
fn kill(group: u32, family: &[Process]) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    let pid = |id: u32| Pid::from_raw(id.cast_signed());
    let _ = pid(group).map(|group| kill_process_group(group, Signal::KILL));
    let departed = family.iter().filter(|process| process.group != group);
    for process in departed.filter_map(|process| pid(process.id)) {
        let _ = kill_process(process, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill(_group: u32, _family: &[Process]) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_has_the_group_and_what_left_it_and_no_stranger() {
        let all = [(14, 13, 13), (13, 11, 13), (10, 1, 10), (11, 1, 10), (20, 1, 20), (21, 20, 20)];
        let all = all.map(|(id, parent, group)| Process {
            id,
            parent,
            group,
            kibibytes: 0,
            is_compiler: false,
        });
        assert_eq!(Vec::from_iter(family(all.into(), 10).iter().map(|it| it.id)), [10, 11, 13, 14]);
    }
}
