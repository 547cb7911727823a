//! Decides which of the files are read, and keeps the reason for each that is not.

use std::collections::BTreeMap;

use crosstab_analysis::compare::{Naming, Placed};
use crosstab_analysis::{Code, Dataset, Found, Input, InputNote, Problem, ReadOptions};

use super::aside::Aside;
use super::{Choices, Fate, Label, Place, Plain, repeats, root};

/// Each costs another reading of the rest, and past so many the fault is not in single files.
const MOST_SET_ASIDE: usize = 25;

#[derive(Default)]
pub(crate) struct Intake {
    /// The files to read, in order of name.
    pub live: Vec<Plain>,
    others: Vec<Aside>,
    /// What the live files were read as, once there is a result.
    pub formats: Option<BTreeMap<String, String>>,
    /// It is made from all the files, so that none changes its side when others go.
    pub naming: Naming,
}

impl Intake {
    pub(crate) fn new(files: &[(Label, Input)], choices: &Choices) -> Self {
        let is_left_out = |name: &str| {
            let mut outer = name.match_indices('/').map(|(at, _)| &name[..at]).chain([name]);
            outer.any(|outer| choices.left_out.contains(outer))
        };
        let inputs: Vec<Input> = files.iter().map(|file| file.1.clone()).collect();
        let mut intake = Self::default();
        for ((label, given), (found, damaged)) in files.iter().zip(Found::unpack(&inputs)) {
            intake.live.extend(found.into_iter().map(|found| {
                let name = found.input().given_name();
                Plain { found, name, given: given.clone(), label: label.clone() }
            }));
            intake.others.extend(damaged.into_iter().map(|(input, problem)| {
                let name = input.given_name();
                let fate = if is_left_out(&name) { Fate::LeftOut } else { Fate::Bad(problem) };
                Aside { name, input, label: label.clone(), fate, may_be_run: true }
            }));
        }
        intake.live.sort_by(|a, b| a.name.cmp(&b.name));
        intake.naming = intake.name_sides();
        intake.take_out(|_, file| is_left_out(&file.name).then_some(Fate::LeftOut));
        intake.take_out_replaced();
        let repeats = repeats::find(&intake.live);
        intake.take_out(|at, _| repeats[at].clone().map(Fate::Repeat));
        intake
    }

    fn name_sides(&self) -> Naming {
        let live =
            self.live.iter().map(|it| (it.found.input(), &it.label, it.found.has_coverage()));
        let others = self.others.iter().map(|it| (&it.input, &it.label, false));
        let (mut runs, mut placed) = (Vec::new(), Vec::new());
        for (input, label, is_run) in live.chain(others) {
            let name = input.name();
            match label.place {
                Place::Side(side) => {
                    placed.push(Placed { name, side, path: &name[label.shelf.len()..] })
                }
                _ => runs.extend(is_run.then_some(name)),
            }
        }
        Naming::new(&runs, &placed)
    }

    fn take_out(&mut self, fate: impl Fn(usize, &Plain) -> Option<Fate>) {
        for (at, file) in std::mem::take(&mut self.live).into_iter().enumerate() {
            match fate(at, &file) {
                Some(fate) => self.others.push(Aside::of(file, fate)),
                None => self.live.push(file),
            }
        }
    }

    /// A run that is dropped on a side which has one replaces all that was there.
    fn take_out_replaced(&mut self) {
        if self.live.iter().all(|file| !matches!(file.label.place, Place::Side(_))) {
            return;
        }
        let side_of = |input: &Input| Some(self.naming.side(input.name())?.0);
        let sides = Vec::from_iter(self.live.iter().map(|file| side_of(file.found.input())));
        let runs = |side: usize| {
            let own = self.live.iter().zip(&sides).filter(move |(_, own)| **own == Some(side));
            own.map(|(file, _)| file).filter(|file| file.found.has_coverage())
        };
        // A good copy completes the drop that the bad file came in.
        let turn = |file: &Plain| {
            let mended = self.others.iter().filter(|bad| bad.is_mended_by(file));
            mended.map(|bad| bad.label.turn).fold(file.label.turn, usize::min)
        };
        let last_runs = [0, 1].map(|side| {
            runs(side)
                .filter(|run| run.label.place == Place::Side(side))
                .map(turn)
                .max()
                .unwrap_or(0)
        });
        let first_turns = [0, 1].map(|side| {
            let last = last_runs[side];
            if runs(side).any(|run| run.label.turn < last) { last } else { 0 }
        });
        for other in self.others.iter_mut().filter(|other| matches!(other.fate, Fate::Bad(_))) {
            if side_of(&other.input).is_some_and(|side| other.label.turn < last_runs[side]) {
                other.fate = Fate::Replaced;
            }
        }
        let mut latest = BTreeMap::new();
        for file in &self.live {
            let turn: &mut usize = latest.entry(file.name.clone()).or_default();
            *turn = file.label.turn.max(*turn);
        }
        self.take_out(|at, file| {
            let first = sides[at].map_or(0, |side| first_turns[side]).max(latest[&file.name]);
            (file.label.turn < first).then_some(Fate::Replaced)
        });
    }

    /// Stops counting as bad the files of which a good copy has come.
    pub(crate) fn accept_good_copies(&mut self) {
        for other in &mut self.others {
            if self.live.iter().any(|file| other.is_mended_by(file)) {
                other.fate = Fate::Replaced;
            }
        }
    }

    /// The files that make the result. The sources of one case of a study are not among them.
    pub(crate) fn found(&self) -> Vec<Found> {
        let shared = self.live.iter().filter(|file| !matches!(file.label.place, Place::Case(_)));
        shared.map(|file| file.found.clone()).collect()
    }

    /// The names of the coverage that is bad or left out, and has nothing in its place.
    pub(crate) fn lost(&self) -> Vec<&str> {
        let is_lost =
            |it: &&Aside| it.may_be_run && matches!(it.fate, Fate::Bad(_) | Fate::LeftOut);
        self.others.iter().filter(is_lost).map(|other| other.input.name()).collect()
    }

    /// Takes out the file that this problem is in, if the problem is that file's own and does not
    /// come from how the files fit together. Says whether it did.
    pub(crate) fn set_aside(&mut self, problem: &Problem, options: &ReadOptions) -> bool {
        let named = |file: &Plain| {
            problem
                .file
                .as_ref()
                .is_some_and(|it| *it == file.name || it == file.found.input().name())
        };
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

    /// As [`set_aside`](Self::set_aside) for each problem. Says whether it took out any file.
    pub(crate) fn set_aside_each(&mut self, problems: &[Problem], options: &ReadOptions) -> bool {
        problems.iter().filter(|problem| self.set_aside(problem, options)).count() > 0
    }

    pub(crate) fn has_coverage(&self) -> bool {
        self.live.iter().any(|file| file.found.has_coverage())
    }

    pub(crate) fn bad(&self) -> impl Iterator<Item = (&String, &Problem)> {
        self.others.iter().filter_map(|other| match &other.fate {
            Fate::Bad(problem) => Some((&other.name, problem)),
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
            Some(formats) => {
                formats.get(file.found.input().name()).cloned().map_or(Fate::PassedOver, Fate::Read)
            }
            None => Fate::Waiting(file.found.format().map(String::from)),
        };
        let live = self.live.iter().map(move |file| (&*file.name, file.label.turn, fate(file)));
        live.chain(
            self.others.iter().map(|other| (&*other.name, other.label.turn, other.fate.clone())),
        )
    }

    /// What the user knows each side of a comparison by: the folders or files with its coverage.
    pub(crate) fn sides(&self) -> [Vec<String>; 2] {
        let mut names = [Vec::new(), Vec::new()];
        for file in self.live.iter().filter(|file| file.found.has_coverage()) {
            if let Some((side, folder)) = self.naming.side(file.found.input().name()) {
                let is_placed = matches!(file.label.place, Place::Side(_));
                names[side]
                    .push(if is_placed { root(&file.label.path) } else { folder }.to_owned());
            }
        }
        names.iter_mut().for_each(Vec::dedup);
        names
    }
}
