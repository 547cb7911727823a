//! Decides which of the files are read, and keeps the reason for each that is not.

use std::collections::BTreeMap;

use crosstab_analysis::compare::Version;
use crosstab_analysis::{Code, Dataset, Found, Input, InputNote, Problem, ReadOptions};
use serde::{Deserialize, Serialize};

use super::{Choices, Label, Place, Plain, repeats, root, unpacked};

/// Each costs another reading of the rest, and past so many the fault is not in single files.
const MOST_SET_ASIDE: usize = 25;

/// What became of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    /// It was read as this.
    Read(String),
    /// It is of no use to this result.
    PassedOver,
    /// There is no result yet. Its format, if that is known.
    Waiting(Option<String>),
    /// The user left it out.
    LeftOut,
    /// It is the file of this name again.
    Repeat(String),
    /// A later drop on its side of a comparison took its place.
    Replaced,
    /// It cannot be read, so the result is without it.
    Bad(Problem),
}

#[derive(Default)]
pub(crate) struct Intake {
    /// The files to read, in order of name.
    pub live: Vec<Plain>,
    /// The others, each with the number of its drop.
    pub others: Vec<(String, usize, Fate)>,
    /// What the live files were read as, once there is a result.
    pub formats: Option<BTreeMap<String, String>>,
}

impl Intake {
    pub(crate) fn new(files: &[(Label, Input)], choices: &Choices) -> Self {
        let is_left_out = |name: &str| {
            let name = unpacked(name);
            let mut outer = name.match_indices('/').map(|(at, _)| &name[..at]).chain([name]);
            outer.any(|outer| choices.left_out.contains(outer))
        };
        let inputs: Vec<Input> = files.iter().map(|file| file.1.clone()).collect();
        let (mut intake, mut damaged) = (Self::default(), Vec::new());
        for ((label, _), (found, bad)) in files.iter().zip(Found::unpack(&inputs)) {
            intake
                .live
                .extend(found.into_iter().map(|found| Plain { found, label: label.clone() }));
            damaged.extend(bad.into_iter().map(|(name, problem)| (name, label, problem)));
        }
        intake.live.sort_by(|a, b| a.name().cmp(b.name()));
        intake.take_out(|_, file| is_left_out(file.name()).then_some(Fate::LeftOut));
        let first_turns = intake.take_out_replaced();
        for (name, label, problem) in damaged {
            let fate = match label.place {
                _ if is_left_out(&name) => Fate::LeftOut,
                Place::Side(side) if label.turn < first_turns[side] => Fate::Replaced,
                _ => Fate::Bad(problem),
            };
            intake.others.push((name, label.turn, fate));
        }
        let repeats = repeats::find(&intake.live);
        intake.take_out(|at, _| repeats[at].clone().map(Fate::Repeat));
        intake
    }

    fn take_out(&mut self, fate: impl Fn(usize, &Plain) -> Option<Fate>) {
        for (at, file) in std::mem::take(&mut self.live).into_iter().enumerate() {
            match fate(at, &file) {
                Some(fate) => self.others.push((file.name().into(), file.label.turn, fate)),
                None => self.live.push(file),
            }
        }
    }

    /// A run that is dropped on a side which has one replaces all that was there. Gives the first
    /// drop that counts on each side.
    fn take_out_replaced(&mut self) -> [usize; 2] {
        if self.live.iter().all(|file| !matches!(file.label.place, Place::Side(_))) {
            return [0; 2];
        }
        let found = self.found();
        let sides: Vec<_> = Version::sides(&found).iter().map(|side| Some((*side)?.0)).collect();
        let first_turns = [0, 1].map(|side| {
            let runs = self.live.iter().zip(&sides).filter(|(file, _)| file.found.has_coverage());
            let runs: Vec<_> =
                runs.filter(|run| *run.1 == Some(side)).map(|run| &run.0.label).collect();
            let last =
                runs.iter().filter(|run| run.place == Place::Side(side)).map(|run| run.turn).max();
            last.filter(|&last| runs.iter().any(|run| run.turn < last)).unwrap_or(0)
        });
        let mut latest = BTreeMap::new();
        for file in &self.live {
            let turn: &mut usize = latest.entry(file.name().to_owned()).or_default();
            *turn = file.label.turn.max(*turn);
        }
        self.take_out(|at, file| {
            let first = sides[at].map_or(0, |side| first_turns[side]).max(latest[file.name()]);
            (file.label.turn < first).then_some(Fate::Replaced)
        });
        first_turns
    }

    /// The files that make the result. The sources of one case of a study are not among them.
    pub(crate) fn found(&self) -> Vec<Found> {
        let shared = self.live.iter().filter(|file| !matches!(file.label.place, Place::Case(_)));
        shared.map(|file| file.found.clone()).collect()
    }

    /// Takes out the file that this problem is in, if the problem is that file's own and does not
    /// come from how the files fit together. Says whether it did.
    pub(crate) fn set_aside(&mut self, problem: &Problem, options: &ReadOptions) -> bool {
        let named = |file: &Plain| Some(file.name()) == problem.file.as_deref();
        let Some(culprit) = self.live.iter().position(named) else { return false };
        let alone = || Dataset::read(vec![self.live[culprit].found.clone()], options).err();
        let is_own = match problem.code {
            Some(Code::WholeSuite | Code::SeveralCases | Code::DifferentBuilds) => false,
            Some(Code::Damaged | Code::Unreadable) => true,
            _ if problem.line.is_some() => true,
            _ => self.has_coverage() && alone().as_ref() == Some(problem),
        };
        if !is_own || self.bad().count() >= MOST_SET_ASIDE {
            return false;
        }
        self.take_out(|at, _| (at == culprit).then(|| Fate::Bad(problem.clone())));
        true
    }

    pub(crate) fn has_coverage(&self) -> bool {
        self.live.iter().any(|file| file.found.has_coverage())
    }

    pub(crate) fn bad(&self) -> impl Iterator<Item = (&String, &Problem)> {
        self.others.iter().filter_map(|(name, _, fate)| match fate {
            Fate::Bad(problem) => Some((name, problem)),
            _ => None,
        })
    }

    /// Notes what files were read as.
    pub(crate) fn note(&mut self, notes: impl IntoIterator<Item = InputNote>) {
        let read = notes.into_iter().filter_map(|note| Some((note.name, note.format?)));
        self.formats.get_or_insert_default().extend(read);
    }

    /// Every file, with the number of its drop.
    pub(crate) fn fates(&self) -> impl Iterator<Item = (&str, usize, Fate)> {
        let fate = |file: &Plain| match &self.formats {
            Some(formats) => formats.get(file.name()).cloned().map_or(Fate::PassedOver, Fate::Read),
            None => Fate::Waiting(file.found.format().map(String::from)),
        };
        let live = self.live.iter().map(move |file| (file.name(), file.label.turn, fate(file)));
        live.chain(self.others.iter().map(|(name, turn, fate)| (&**name, *turn, fate.clone())))
    }

    /// What the user knows each side of a comparison by: the folders or files with its coverage.
    pub(crate) fn sides(&self) -> [Vec<String>; 2] {
        let (found, mut names) = (self.found(), [Vec::new(), Vec::new()]);
        for (file, side) in self.live.iter().zip(Version::sides(&found)) {
            if let Some((side, folder)) = side.filter(|_| file.found.has_coverage()) {
                let is_placed = matches!(file.label.place, Place::Side(_));
                names[side]
                    .push(if is_placed { root(&file.label.path) } else { folder }.to_owned());
            }
        }
        names.iter_mut().for_each(Vec::dedup);
        names
    }
}
