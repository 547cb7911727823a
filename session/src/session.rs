//! A set of files: what they turn out to be, and which part answers for them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crosstab_analysis::compare::Version;
use crosstab_analysis::{
    Case, Code, Dataset, Found, Input, Open, Problem, ProblemKind, ReadOptions, change,
};
use serde::{Deserialize, Serialize};

use crate::files::{Intake, Plain};
use crate::host::Silent;
use crate::memo::Memo;
use crate::study::Study;
use crate::{
    Choices, Fate, FileRow, Host, Label, Pairs, Place, Run, SIDES, StudyView, Versions, View,
};

/// What is done with a set of files: the page's three tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Job {
    Locate,
    Evaluate,
    Compare,
}

/// What the files come to. It depends on them and on the [`Choices`], and on nothing before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    /// What was asked for, unless Locate was given several cases or two versions.
    pub job: Job,
    /// Why there is no result, if there is none. It is a note if only more files are needed.
    pub lack: Option<Problem>,
    /// The files that cannot be read, which the result is without.
    pub bad: Vec<(String, Problem)>,
    /// How many plain files there are.
    pub files: usize,
    /// Whether there is a result, and every file of the last drop was passed over.
    pub last_is_unused: bool,
    /// How many pairs of versions there are, and what each side was given as.
    pub pairs: usize,
    pub sides: [Vec<String>; 2],
}

/// Files, and what has been worked out from them so far.
pub struct Session {
    pub(crate) host: Rc<dyn Host>,
    files: Vec<(Label, Input)>,
    intake: Intake,
    run: Option<Run>,
    study: Option<Study>,
    /// The case of the study that was last looked into.
    case: Memo<String, Run>,
    pairs: Option<Pairs>,
}

fn opened<T>(part: &mut Option<T>) -> Result<&mut T, Problem> {
    part.as_mut().ok_or_else(|| {
        Problem::new("these files do not give this view", "Go back to the first page.")
    })
}

pub(crate) fn with_sources(mut data: Dataset) -> Dataset {
    data.attach_sources_among_inputs();
    data
}

impl Default for Session {
    fn default() -> Self {
        Self::new(Silent)
    }
}

impl Session {
    pub fn new(host: impl Host + 'static) -> Self {
        let (files, intake, run, study, case, pairs) = Default::default();
        Self { host: Rc::new(host), files, intake, run, study, case, pairs }
    }

    /// Adds a file, unread. Its path starts with the folder that the user gave, if there is one.
    pub fn add(&mut self, path: &str, size: u64, source: impl Open + 'static) {
        let label = Label { path: path.into(), ..Label::default() };
        self.add_labelled(label, |name| Input::new(name, size, source));
    }

    /// Adds a file that is held in memory.
    pub fn add_bytes(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        let label = Label { path: path.into(), ..Label::default() };
        self.add_labelled(label, |name| Input::from_bytes(name, bytes));
    }

    /// Adds a file of a [`FileSet`](crate::FileSet). `named` makes its input under a given name.
    pub fn add_labelled(&mut self, label: Label, named: impl FnOnce(&str) -> Input) {
        let (folder, rest) = label.path.split_once('/').unwrap_or(("", &label.path));
        let input = match format!("{}{folder}", label.shelf) {
            none if none.is_empty() => named(&label.path),
            folder => named(rest).in_folder(&folder),
        };
        self.files.push((label, input));
    }

    pub(crate) fn inputs(&self) -> Vec<Input> {
        self.files.iter().map(|file| file.1.clone()).collect()
    }

    /// As [`take_in`](Self::take_in), for a front end that cannot show the fate of each file.
    pub(crate) fn open(&mut self, job: Job, fail_value: Option<u8>) -> Result<Opened, Problem> {
        let opened = self.take_in(job, &Choices { fail_value, ..Choices::default() });
        let problem = opened.bad.first().map(|bad| &bad.1).or(opened.lack.as_ref());
        problem.cloned().map_or(Ok(opened), Err)
    }

    pub(crate) fn take_in(&mut self, mut job: Job, choices: &Choices) -> Opened {
        let mut options = ReadOptions::default();
        options.fail_value = choices.fail_value.map(|value| value.to_string());
        (self.run, self.study, self.case, self.pairs) = Default::default();
        self.intake = Intake::new(&self.files, choices);
        let lack = loop {
            match self.read(job, &options) {
                Ok(done) => {
                    job = done;
                    break None;
                }
                Err(problem) if self.intake.set_aside(&problem, &options) => (),
                Err(problem) => break Some(self.as_lack(job, problem)),
            }
        };
        self.intake.accept_good_copies();
        let last = self.intake.fates().map(|file| file.1).max();
        let mut of_last = self.intake.fates().filter(|file| Some(file.1) == last);
        Opened {
            job,
            last_is_unused: lack.is_none() && of_last.all(|file| file.2 == Fate::PassedOver),
            lack,
            bad: self.intake.bad().map(|(name, problem)| (name.clone(), problem.clone())).collect(),
            files: self.intake.fates().count(),
            pairs: self.pairs.as_ref().map_or(0, |pairs| pairs.study.comparisons.len()),
            sides: if job == Job::Compare { self.intake.sides() } else { Default::default() },
        }
    }

    /// Files come in any order, so what is only still to come is no error.
    fn as_lack(&self, job: Job, mut problem: Problem) -> Problem {
        if problem.code == Some(Code::WholeSuite) {
            problem.cause = "it is the only coverage here: of one test, or of all at once".into();
        } else if problem.code == Some(Code::NoCoverage) {
            problem.cause = "none of the files so far is coverage that can be read".into();
        } else if job == Job::Compare && problem.file.is_none() {
            if self.intake.sides().iter().all(|side| !side.is_empty()) {
                return problem;
            }
        } else if self.intake.has_coverage() {
            return problem;
        }
        problem.of_kind(ProblemKind::Note)
    }

    /// Reads the live files, and gives the job that they turned out to be for.
    fn read(&mut self, job: Job, options: &ReadOptions) -> Result<Job, Problem> {
        let (found, host) = (self.intake.found(), self.host.clone());
        if let [only] = &found[..]
            && let Some(pairs) = Pairs::saved(only.input())?
        {
            return Ok(self.compare(pairs));
        }
        if job == Job::Compare {
            return self.read_pairs(options).map(|pairs| self.compare(pairs));
        }
        let cases = Case::find(found.clone(), options)?;
        if job == Job::Evaluate || cases.iter().filter(|case| case.is_marked()).count() > 1 {
            let mut study = Study::new(cases, options.clone(), host);
            let measured = study.report(&StudyView::default()).map(drop);
            if self.intake.set_aside_each(&study.unread, options) {
                return self.read(job, options);
            }
            measured?;
            let used: BTreeSet<&str> = study.cases.iter().flat_map(Case::files).collect();
            let format = |file: &Found| {
                let name = file.input().name();
                Some((name.into(), file.format().unwrap_or("part of a case").into()))
                    .filter(|_| used.contains(name))
            };
            let mut formats: BTreeMap<_, _> = found.iter().filter_map(format).collect();
            let is_source = |file: &&Plain| matches!(file.label.place, Place::Case(_));
            let sources = self.intake.live.iter().filter(is_source);
            formats.extend(
                sources.map(|file| (file.found.input().name().into(), "for one case".into())),
            );
            (self.intake.formats, self.study) = (Some(formats), Some(study));
            return Ok(Job::Evaluate);
        }
        drop(cases);
        let names_a_side = |side: &&str| {
            let mut parts = found.iter().flat_map(|file| file.input().name().split('/'));
            parts.any(|part| part.to_lowercase().starts_with(side))
        };
        if SIDES.iter().all(names_a_side)
            && let Ok(pairs) = self.read_pairs(options)
        {
            return Ok(self.compare(pairs));
        }
        let mut data = with_sources(Dataset::read(found.clone(), options)?);
        let mut diffs = Vec::new();
        for file in self.intake.live.iter().filter(|file| file.found.format().is_none()) {
            // Deep in a project, a patch is part of the project and not the change under test.
            let depth = file.path().matches('/').count();
            if depth <= 1 && change::is_diff(&file.found.input().head(4096)?) {
                diffs.push(file.found.input().clone());
            }
        }
        if !diffs.is_empty() {
            data.set_change(change::read_diffs(&diffs)?);
        }
        host.stage("Ranking");
        let is_copy = |file: &Found| {
            let mut notes = data.warnings().iter().filter(|note| note.code == Some(Code::Repeated));
            notes.any(|note| note.file == Some(file.input().given_name()))
        };
        let runs: Vec<_> = found.iter().filter(|it| it.has_coverage() && !is_copy(it)).collect();
        let mut run = Run::new(
            data,
            runs.first().filter(|_| runs.len() == 1).map(|only| only.input().name()),
        );
        run.check(&View::default())?;
        self.intake.note(run.facts.data.inputs().iter().cloned());
        let diffs = diffs.iter().map(|diff| (diff.name().into(), "diff".into()));
        self.intake.formats.get_or_insert_default().extend(diffs);
        self.run = Some(run);
        Ok(job)
    }

    /// The pairs that can be read. It fails only if none can.
    fn read_pairs(&mut self, options: &ReadOptions) -> Result<Pairs, Problem> {
        loop {
            let naming = &self.intake.naming;
            let all = Version::pairs_by(self.intake.found(), naming, &self.intake.lost(), options)?;
            let mut pairs = Pairs::read(all, &*self.host);
            if pairs.study.comparisons.is_empty() {
                return Err(pairs.unread.swap_remove(0));
            } else if !self.intake.set_aside_each(&pairs.unread, options) {
                return Ok(pairs);
            }
        }
    }

    fn compare(&mut self, mut pairs: Pairs) -> Job {
        self.intake.formats = Some(std::mem::take(&mut pairs.formats));
        self.pairs = Some(pairs);
        Job::Compare
    }

    pub(crate) fn study(&mut self) -> Result<&mut Study, Problem> {
        opened(&mut self.study)
    }

    pub(crate) fn pairs(&mut self) -> Result<&mut Pairs, Problem> {
        opened(&mut self.pairs)
    }

    pub(crate) fn warnings(&mut self, view: &View) -> Result<Vec<Problem>, Problem> {
        match &mut self.pairs {
            Some(pairs) => pairs.warnings(&view.case),
            None if self.run.is_none() && view.case.is_empty() => {
                Ok(self.study.iter().flat_map(|study| study.unread.clone()).collect())
            }
            None => Ok(self.run(&view.case)?.warnings(view)),
        }
    }

    /// A warning for each file that the result is without because it cannot be read.
    pub(crate) fn omissions(&self) -> Vec<Problem> {
        let warning = |(name, problem): (&String, &Problem)| {
            Problem::new(format!("it is left out: {}", problem.cause), "").in_file(name)
        };
        self.intake.bad().map(warning).collect()
    }

    /// The names of the files that the user left out.
    pub(crate) fn left_out(&self) -> Vec<String> {
        let files = self.intake.fates().filter(|file| file.2 == Fate::LeftOut);
        files.map(|file| file.0.into()).collect()
    }

    pub(crate) fn pair(&mut self, name: &String) -> Result<&mut Versions, Problem> {
        opened(&mut self.pairs)?.one(name)
    }

    /// The user's one run, or the study's case of this name.
    pub(crate) fn run(&mut self, case: &String) -> Result<&mut Run, Problem> {
        if case.is_empty() {
            return opened(&mut self.run);
        }
        let study = opened(&mut self.study)?;
        self.case.get(case, || {
            let found = study.cases.iter().find(|other| other.name() == case);
            let found = found.ok_or_else(|| {
                Problem::new(format!("there is no case {case}"), "Pick one in Evaluate.")
            })?;
            let mut data = with_sources(found.read(&study.reading)?);
            let place = Place::Case(case.clone());
            let own = self.intake.live.iter().filter(|file| file.label.place == place);
            data.attach_sources(&own.map(|file| file.found.input().clone()).collect::<Vec<_>>());
            Ok(Run::new(data, None))
        })
    }

    pub(crate) fn file_rows(&self, search: &str) -> Vec<FileRow> {
        self.intake.rows(search)
    }
}
