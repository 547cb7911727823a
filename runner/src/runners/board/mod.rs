//! Firmware: any command that prints a board's log, and the ELF files that explain its frames.
//!
//! The board runs all its tests every time, and the readers of `analysis` make sense of the log.

mod elves;
pub(crate) mod probes;
mod watch;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crosstab_analysis::{Code, Coverage, Dataset, Input, Problem, ReadOptions, Verdict};

use self::watch::{Reason, Watch};
use crate::driver::Driver;
use crate::model::{HANGING, Measured, Plan, Result, Round, Status, Stop, Suite, Test, refuse};
use crate::process::words::{command, typed};
use crate::process::{Ending, FLOOD, OUR_LIMIT};

/// What warnings call the command's output.
const LOG: &str = "the board's log";
const HANGS: &str = "The test after the last that it names hangs. To rank that too, have a watchdog call the fault hook, as docs/guides/firmware.md shows.";
const LONG_SILENCE: Duration = Duration::from_secs(10);

pub(crate) struct Board<'a> {
    driver: &'a Driver,
    /// Files, or folders that hold them.
    elves: Vec<PathBuf>,
    words: Vec<String>,
}

impl<'a> Board<'a> {
    pub(crate) fn new(driver: &'a Driver, elves: &[PathBuf], words: &[String]) -> Result<Self> {
        if words.is_empty() {
            return refuse(
                "--elf needs the command that prints the board's log",
                "Give it after `--`, as in `--elf tests.elf -- probe-rs run --chip CHIP tests.elf`.",
            );
        }
        let relocated =
            |path: &PathBuf| driver.root.join(driver.relocated(&path.to_string_lossy()));
        let words = words.iter().map(|word| driver.relocated(word)).collect();
        Ok(Self { driver, elves: elves.iter().map(relocated).collect(), words })
    }

    fn program(&self) -> &str {
        Path::new(&self.words[0]).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    fn is_monitor(&self) -> bool {
        watch::is_monitor(self.program(), &self.words[1..])
    }

    /// Runs the command until it ends, or until the watch says that nothing more will come.
    fn listen(&self, plan: &Plan) -> Result<(Watch, Ending)> {
        let mut words = self.words.clone();
        if self.program().starts_with("qemu-system-") {
            elves::keep_ram(self.driver, &mut words)?;
        } else if self.program() == "ctest" {
            // Otherwise it shows nothing of a test that passes.
            words.insert(1, "--verbose".into());
        }
        let mut command = command(&words);
        if self.program() == "cargo" {
            probes::ask_for(self.driver, &mut command)?;
        }
        let mut watch = Watch::new(self.is_monitor(), plan.timeout, Instant::now());
        let finished = self.driver.follow_showing(plan.apply(&mut command), watch::without_frames, |text| {
            let go_on = watch.take_in(text, Instant::now()) && (watch.log.len() as u64) < FLOOD;
            if watch.silence(Instant::now()) > LONG_SILENCE && watch.log.contains("[XT") {
                let state = if watch.is_finished() { "its last totals" } else { "its last test" };
                self.driver.progress.note_once(format!(
                    "The board has sent no frame for {} s since {state}. Ctrl-C will rank its log so far.",
                    LONG_SILENCE.as_secs()
                ));
            }
            Ok(go_on)
        })?;
        watch.catch_up(Instant::now());
        Ok((watch, finished.ending))
    }

    /// Refuses the firmware, if each ELF has a flaw that keeps it from recording its tests.
    fn check_firmware(&self) -> Result<()> {
        let mut flaws = Vec::new();
        for path in elves::find(&self.elves).unwrap_or_default() {
            match crosstab_analysis::check_firmware(&self.input(path)?) {
                Ok(()) => return Ok(()),
                Err(flaw) => flaws.push(flaw),
            }
        }
        flaws.into_iter().next().map_or(Ok(()), |flaw| Err(flaw.into()))
    }

    fn input(&self, path: PathBuf) -> Result<Input> {
        crate::coverage::dataset::input(self.shown(&path.to_string_lossy()).into(), path)
    }

    fn read(&self, log: &str, ending: Ending) -> Result<Dataset> {
        if !log.contains("[XT") {
            let own = log.lines().find_map(|line| Some(line.split_once("crosstab: ")?.1.trim()));
            return match own {
                Some(said) => refuse("the board sent no frame", format!("It says: {said}.")),
                None => refuse(
                    format!("{} printed no frame, and {ending}", self.words[0]),
                    self.coverage_cure(),
                ),
            };
        }
        let mut inputs = vec![Input::from_bytes(LOG, log)];
        for path in elves::find(&self.elves)? {
            inputs.push(self.input(path)?);
        }
        let data = Dataset::read(inputs, &ReadOptions::default())?;
        if data.lines().is_empty() {
            return refuse(
                "the board sent a tally, which does not say what each test ran",
                "Have it send rows, or save its log and give that to `crosstab locate`.",
            );
        }
        Ok(data)
    }

    /// A path as from the root, if it lies below it.
    fn shown<'p>(&self, path: &'p str) -> &'p str {
        Path::new(path).strip_prefix(&self.driver.root).ok().and_then(Path::to_str).unwrap_or(path)
    }

    fn round(&self, data: &Dataset, plan: &Plan) -> Round {
        let files: BTreeSet<&str> = data.lines().into_iter().map(|(file, _)| file).collect();
        let paths: HashMap<&str, Arc<str>> =
            files.into_iter().map(|file| (file, self.shown(file).into())).collect();
        let path = |file: &str| paths.get(file).cloned().unwrap_or_else(|| file.into());
        let mut outline = Coverage::default();
        outline.mark_uncounted();
        data.lines().into_iter().for_each(|(file, line)| outline.file(&path(file)).line(line, 0));
        for (file, line, name) in data.function_starts() {
            outline.file(&path(file)).function(line, None, name);
        }
        let mut tests = Vec::new();
        for found in data.tests().filter(|test| plan.wants(&test.name)) {
            let mut test = Test::new(
                &found.name,
                match found.verdict {
                    Verdict::Passed => Status::Passed,
                    Verdict::Failed => Status::Failed,
                    _ => Status::Skipped,
                },
            );
            test.message = format!("{}\n{}", found.message, found.stack).trim().into();
            let mut coverage = Coverage::default();
            for (file, line, _) in data.lines_run_by(&found.name).unwrap_or_default() {
                coverage.file(&path(file)).line(line, 1);
            }
            test.coverage = data.is_recorded(&found.name).then_some(Measured::Counts(coverage));
            tests.push(test);
        }
        Round { tests, outline: Some(Measured::Counts(outline)), ..Round::default() }
    }

    /// Why the run fails whatever its tests say, if it does.
    fn failure(
        &self,
        plan: &Plan,
        watch: &Watch,
        ending: Ending,
        has_failed: bool,
    ) -> Option<Problem> {
        let program = &self.words[0];
        Some(match (watch.stopped, ending) {
            (Some(Reason::Finished), Ending::Stopped) => {
                self.driver
                    .progress
                    .note_once(format!("the tests are over, so {program} was stopped"));
                return None;
            }
            (_, Ending::Interrupted(_))
                if watch.is_finished() || watch.silence(Instant::now()) < HANGING =>
            {
                return None;
            }
            (_, Ending::Interrupted(_)) => Problem::new(
                "the board had gone silent at Ctrl-C, with its tests unfinished",
                HANGS,
            ),
            (Some(Reason::Silent), _) => Problem::new(
                format!(
                    "the board sent no frame for {} s, with its tests unfinished {OUR_LIMIT}",
                    plan.timeout.unwrap_or_default().as_secs_f64()
                ),
                HANGS,
            ),
            (Some(Reason::Looping), _) => Problem::new(
                "the board runs the same tests again after each reset, so it was stopped",
                "Keep the recorder in RAM that neither start-up code nor the emulator clears.",
            ),
            (_, Ending::Exited(0)) => return None,
            _ if has_failed => return None,
            _ => Problem::new(
                format!("{program} {ending}, though no test in its log failed"),
                "Its output is above.",
            ),
        })
    }
}

impl Suite for Board<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        // Any other command may be about to build the firmware anew.
        if watch::is_monitor(self.program(), &[]) {
            self.check_firmware()?;
        }
        let (watch, ending) = self.listen(plan)?;
        if !watch.is_finished() || !watch.log.contains("[XT") {
            self.check_firmware().inspect_err(|stop| {
                // After Ctrl-C a refusal is not shown.
                if let (Stop::Refused(flaw), true) = (stop, self.driver.is_interrupted()) {
                    self.driver.progress.note_once(flaw.to_string());
                }
            })?;
        }
        if self.driver.is_interrupted() && !watch.log.contains("[XT") {
            return Ok(Round::default());
        }
        let data = self.read(&watch.log, ending)?;
        let mut round = self.round(&data, plan);
        let has_failed = data.tests().any(|test| test.verdict == Verdict::Failed);
        round.suite_failures.extend(self.failure(plan, &watch, ending, has_failed));
        for warning in data.warnings() {
            // A test that was lost may be the one that failed.
            if warning.code == Some(Code::IncompleteLog) && !has_failed {
                round.suite_failures.push(warning.clone());
            } else if !warning.cause.starts_with("not used") {
                self.driver.progress.pass_on(warning.clone());
            }
        }
        self.driver.progress.expect(round.tests.len());
        round.tests.iter().for_each(|test| self.driver.progress.advance(test.status));
        let sources = data.lines().into_iter().map(|(file, _)| file);
        elves::stale(self.driver, &self.elves, sources)?
            .into_iter()
            .for_each(|warning| self.driver.progress.pass_on(warning));
        Ok(round)
    }

    fn rerun_command(&self, _: &[&str]) -> String {
        typed(self.words.iter().map(String::as_str))
    }

    fn coverage_cure(&self) -> String {
        "Build the firmware with probes and the recorder, as docs/guides/firmware.md shows, and have \
         the command print the board's output. With embedded-test, pass --nocapture."
            .into()
    }
}
