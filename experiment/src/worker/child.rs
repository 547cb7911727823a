//! The worker's side: it enters the seal, makes a lab there, and does its job.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, fs, io, thread};

use crosstab_analysis::{Dataset, Input, Problem, ReadOptions, SourceTree};
use crosstab_runner::{At, Cancel, Result, Scratch, Settings, Stop};

use super::messages::{JOURNAL, Job, Message, ORDERS, Orders, PACK, STOP, WAITING, WORKER};
use crate::inject::{self, Design};
use crate::inquiry::Inquiry;
use crate::lab::Lab;
use crate::reporter::Reporter;
use crate::seal::Seal;

const PAUSE: Duration = Duration::from_millis(50);

/// Opens the sources in a folder.
pub type OpenSources = fn(&Path) -> Result<Box<dyn SourceTree>, Problem>;

/// Does a worker's job, if the program was started as one. A program that makes experiments or
/// studies calls this before it starts a thread, and exits with the status if there is one.
pub fn act_as_worker(open: OpenSources) -> Option<ExitCode> {
    let mut words = env::args_os().skip(1);
    words.next().filter(|word| word == WORKER)?;
    let scratch = PathBuf::from(words.next()?);
    let orders = match enter(&scratch) {
        Ok(orders) => orders,
        Err(error) => {
            eprintln!("{error}");
            return Some(ExitCode::FAILURE);
        }
    };
    send(&Message::Sealed);
    if let Err(Stop::Refused(problem)) = work(orders, &scratch, open) {
        send(&Message::Refused(problem));
    }
    Some(ExitCode::SUCCESS)
}

/// If the command has gone, its watchdog ends this process.
fn send(message: &Message) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = io::stdout().write_all(format!("{line}\n").as_bytes());
    }
}

fn enter(scratch: &Path) -> io::Result<Orders<Job>> {
    let mut orders: Orders<Job> = serde_json::from_slice(&fs::read(scratch.join(ORDERS))?)?;
    let variables = orders.seal.enter(&orders.subject, scratch)?.into_iter();
    orders.subject.environment.splice(..0, variables.map(|(name, value)| (name, Some(value))));
    Ok(orders)
}

fn work(
    Orders { seal, subject, job }: Orders<Job>,
    scratch: &Path,
    open: OpenSources,
) -> Result<()> {
    let cancel = Cancel::default();
    let (jobs, environment) = (subject.jobs, subject.environment);
    let settings = Settings { jobs, environment, cancel: cancel.clone(), ..Settings::default() };
    let make = if seal == Seal::Overlay { Lab::in_overlay } else { Lab::in_copy };
    let folders = [&*subject.root, &subject.repository];
    let lab = make(folders, Scratch::within(scratch)?, subject.command, settings)?;
    let lab = lab.built_by(subject.build_command).with_timeout(subject.timeout);
    let stop_if = |is_over: bool| {
        if is_over || scratch.join(STOP).exists() {
            cancel.cancel();
        }
    };
    match job {
        Job::Inquiry(inquiry) => inquire(&lab, &inquiry, scratch, stop_if),
        Job::Study(design) => {
            let sources = open(&lab.tree().path(""))?;
            beside(|| stop_if(false), || study(&lab, &*sources, design, scratch))
        }
    }
}

/// Does `work`, and calls `tick` many times a second until that ends.
fn beside<T>(mut tick: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    let (is_working, has_ended) = channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while has_ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        let _is_working = is_working;
        work()
    })
}

fn inquire(
    lab: &Lab,
    inquiry: &Inquiry,
    scratch: &Path,
    stop_if: impl Fn(bool) + Sync,
) -> Result<()> {
    let path = scratch.join(PACK);
    let pack = Input::from_bytes(PACK, fs::read(&path).at(&path)?);
    let mut data = Dataset::read(vec![pack], &ReadOptions::default())?;
    let reporter = Reporter::new(|culprit| send(&Message::Proved(culprit.clone())));
    let tick = || {
        let spent = lab.time_since_first_trial();
        stop_if(spent >= inquiry.budget);
        send(&Message::Step(reporter.step(), spent));
    };
    let (found, done) = beside(tick, || inquiry.answer(lab, &reporter, &mut data));
    send(&Message::Found(found, Vec::from_iter(reporter.take_warnings())));
    done
}

fn study(lab: &Lab, sources: &dyn SourceTree, mut design: Design, scratch: &Path) -> Result<()> {
    design.journal = scratch.join(JOURNAL);
    let waiting = scratch.join(WAITING);
    let keep = |files: Vec<String>| {
        let _ = fs::write(&waiting, "");
        send(&Message::Keep(files));
        while waiting.exists() {
            thread::sleep(PAUSE / 25);
        }
    };
    let progress = |done, most| send(&Message::Cases(done, most));
    let (pack, summary) = inject::study(lab, sources, &design, (&keep, &progress))?;
    let path = scratch.join(PACK);
    fs::write(&path, pack.finish()?).at(&path)?;
    send(&Message::Studied(summary));
    Ok(())
}
