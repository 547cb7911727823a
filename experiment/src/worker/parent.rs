//! The command's side: it starts a worker under the best seal that holds, and listens to it.

use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use crosstab_analysis::experiments::{Culprit, Experiments};
use crosstab_analysis::{Dataset, Pack, Problem};
use crosstab_runner::{At, Cancel, Driver, Result, Settings, Stop};

use super::messages::{JOURNAL, Job, Message, ORDERS, Orders, PACK, STOP, WAITING, WORKER};
use crate::inject::{self, Design, Study};
use crate::inquiry::Inquiry;
use crate::seal::{Seal, daemons};
use crate::subject::Subject;

/// What the user may be told as the work goes on.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The work begins, under this seal.
    Began(Seal),
    /// The present step of an inquiry, and how much of the budget is spent.
    Step(&'a str, Duration),
    /// These hunks have just been shown to make these tests fail.
    Proved(&'a Culprit),
    /// How many cases a study has, and how many it can have.
    Cases(usize, usize),
}

/// Runs experiments and studies on one project, each in a sealed process.
pub struct Worker<'a> {
    /// The project.
    pub subject: &'a Subject,
    /// Cancelling ends the work, and an inquiry then gives what it has found.
    pub cancel: &'a Cancel,
    /// It may be called many times a second.
    pub observer: &'a dyn Fn(Event<'_>),
}

impl Worker<'_> {
    /// The experiments on a run that has its sources, and their warnings.
    ///
    /// # Errors
    /// If none could be made, as when there is no seal.
    pub fn inquire(&self, inquiry: Inquiry, data: &Dataset) -> Result<(Experiments, Vec<Problem>)> {
        let mut answer = None;
        let prepare =
            |scratch: &Path| fs::write(scratch.join(PACK), Pack::quickly(data)?).at(scratch);
        let done = self.run(&Job::Inquiry(inquiry), prepare, |message, _| {
            if let Message::Found(found, warnings) = message {
                answer = Some((found, warnings));
            }
            Ok(())
        });
        let Some((found, mut warnings)) = answer else { return done.and(Err(Stop::Interrupted)) };
        if let Err(Stop::Refused(Problem { file, cause, cure, .. })) = done {
            let file = file.map(|file| file + ": ").unwrap_or_default();
            warnings
                .push(Problem::new(format!("the experiments stopped early: {file}{cause}"), cure));
        }
        Ok((found, warnings))
    }

    /// Makes a study, or goes on with the one in the design's journal.
    pub fn study(&self, design: &Design) -> Result<Study> {
        let mut study = None;
        let prepare = |scratch: &Path| {
            Ok(inject::copy_trials(&design.journal, &scratch.join(JOURNAL), None)?)
        };
        self.run(&Job::Study(design.clone()), prepare, |message, scratch| match message {
            Message::Keep(files) => {
                inject::copy_trials(&scratch.join(JOURNAL), &design.journal, Some(files))?;
                fs::remove_file(scratch.join(WAITING)).at(scratch)
            }
            Message::Studied(summary) => {
                study = Some(Study { pack: fs::read(scratch.join(PACK)).at(scratch)?, summary });
                Ok(())
            }
            _ => Ok(()),
        })?;
        study.ok_or(Stop::Interrupted)
    }

    /// `prepare` fills the worker's scratch folder, and `hear` takes the job's own messages.
    fn run(
        &self,
        job: &Job,
        prepare: impl Fn(&Path) -> Result<()>,
        mut hear: impl FnMut(Message, &Path) -> Result<()>,
    ) -> Result<()> {
        let mut reasons = Vec::new();
        for seal in Seal::candidates(self.subject)? {
            // Its watchdog ends the worker and removes the folder, should this process be killed.
            let driver = Driver::new(&self.subject.root, Settings::default())?;
            let scratch = driver.scratch.folder()?;
            let orders = Orders { seal, subject: self.subject.clone(), job };
            let orders = serde_json::to_vec(&orders).at(&self.subject.root)?;
            fs::write(scratch.join(ORDERS), orders).at(&scratch)?;
            prepare(&scratch)?;
            let done = self.attend(&driver, seal, &scratch, &mut hear);
            daemons::end_all(&scratch);
            match done? {
                Ok(()) => return Ok(()),
                Err(reason) => {
                    tracing::debug!("no {} seal: {reason}", seal.name());
                    reasons.push(format!("{}: {reason}", seal.name()));
                }
            }
        }
        let reasons = match reasons.is_empty() {
            true => String::new(),
            false => format!(" ({})", reasons.join("; ")),
        };
        Err(Problem::new(
            format!(
                "this system has no seal that keeps broken code from changing your files{reasons}"
            ),
            "Pass --unsealed to run it in a plain copy of the project, at that risk.",
        )
        .into())
    }

    /// Runs a worker to its end. The inner error says why the seal could not be made.
    fn attend(
        &self,
        driver: &Driver,
        seal: Seal,
        scratch: &Path,
        hear: &mut impl FnMut(Message, &Path) -> Result<()>,
    ) -> Result<Result<(), String>> {
        let mut command = seal.command(&env::current_exe().at(scratch)?, scratch);
        command.arg(WORKER).arg(scratch).env(daemons::MARK, scratch);
        let (mut is_sealed, mut refusal, mut said) = (false, None, String::new());
        let succeeded = driver.listen(&mut command, |lines| {
            if self.cancel.is_cancelled() {
                fs::write(scratch.join(STOP), "").at(scratch)?;
            }
            for line in lines.lines() {
                match serde_json::from_str(line) {
                    Ok(Message::Sealed) => {
                        is_sealed = true;
                        (self.observer)(Event::Began(seal));
                    }
                    Ok(Message::Step(step, spent)) => (self.observer)(Event::Step(&step, spent)),
                    Ok(Message::Proved(culprit)) => (self.observer)(Event::Proved(&culprit)),
                    Ok(Message::Cases(done, most)) => (self.observer)(Event::Cases(done, most)),
                    Ok(Message::Refused(problem)) => refusal = Some(problem),
                    Ok(message) => hear(message, scratch)?,
                    // Anything else is its log, or its last words.
                    Err(_) => {
                        tracing::debug!("worker: {line}");
                        line.clone_into(&mut said);
                    }
                }
            }
            Ok(())
        });
        match (succeeded, refusal) {
            (Err(Stop::Refused(problem)), _) if !is_sealed => Ok(Err(problem.cause)),
            (Ok(_), _) if !is_sealed => Ok(Err(said)),
            (Err(stop), _) => Err(stop),
            (Ok(_), Some(problem)) => Err(problem.into()),
            (Ok(true), None) => Ok(Ok(())),
            (Ok(false), None) => Err(Problem::new(
                "the process that runs the variants has crashed or was killed",
                "The machine may have run out of memory. CROSSTAB_LOG=debug shows what it did.",
            )
            .into()),
        }
    }
}
