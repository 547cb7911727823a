//! Sorts one heap of files, such as a drop on the page, into pairs of versions.

use std::collections::BTreeSet;

use super::naming::{NAMES, Naming, Sided};
use super::version::{Both, SIDES, Version};
use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::limits;
use crate::base::problem::{Problem, Result};
use crate::model::{Dataset, InputNote};
use crate::read::{Found, InputFile, ReadOptions, Readable};

const CURE: &str = "Give each version's files in folders whose names start with before and after.";

/// One version among several of its side.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Which {
    above: String,
    /// Its tag, if it lies beside other versions, as `after-1` does beside `after-2`.
    tag: Option<String>,
}

/// A file, and the version that it belongs to. With no tag it serves all in its folder.
struct Sorted {
    file: InputFile,
    path: Sided,
    which: Which,
}

impl Sorted {
    fn serves(&self, side: usize, which: Option<&Which>) -> bool {
        let is_of = |which: &Which| {
            which.above == self.which.above
                && (self.which.tag.is_none() || self.which.tag == which.tag)
        };
        self.path.side == side && which.is_none_or(is_of)
    }

    fn is_of_run(&self) -> bool {
        self.file.format.is_some() && !self.path.is_output
    }
}

struct Heap {
    files: Vec<Sorted>,
    /// The coverage that cannot be read or was left out. Its version may have other files here.
    lost: Vec<Sided>,
    options: ReadOptions,
}

/// The two versions to read, or `None` for all the files of each side.
type Pair = Option<Both<Which>>;

impl Heap {
    fn of_inputs(inputs: Vec<impl Readable>, options: &ReadOptions) -> Result<Self> {
        let found = Readable::plain_files(inputs, options)?;
        let runs = found.iter().filter(|file| file.has_coverage()).map(|file| file.input().name());
        let naming = Naming::new(&Vec::from_iter(runs), &[]);
        Self::new(found, &naming, &[], options)
    }

    /// Fails unless all coverage and results have a side.
    fn new(
        found: Vec<Found>,
        naming: &Naming,
        lost: &[&str],
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut files = Vec::new();
        for Found(file) in found {
            match naming.sided(file.input.name()) {
                Some(path) => {
                    let which = Which { above: path.above.clone(), tag: None };
                    files.push(Sorted { file, path, which });
                }
                None if file.format.is_none() => (),
                None => {
                    return Err(file
                        .input
                        .blame(Problem::new("it belongs to neither version", CURE)));
                }
            }
        }
        let lost = lost.iter().filter_map(|name| naming.sided(name));
        // An archive among the sources is no version of its own.
        let is_version = |path: &Sided| {
            let is_among_sources = ["source", "src"].iter().any(|word| path.tag.contains(word))
                || path.below.matches('/').count() > 2;
            !path.tag.is_empty() && !path.is_output && !is_among_sources
        };
        let lost = lost.filter(is_version).collect();
        let mut heap = Self { files, lost, options: options.clone() };
        for side in SIDES {
            heap.versions(side).iter().for_each(|folder| heap.split(side, &folder.above));
        }
        Ok(heap)
    }

    fn runs(&self, side: usize) -> impl Iterator<Item = &Sorted> {
        let is_run = move |one: &&Sorted| one.serves(side, None) && one.is_of_run();
        self.files.iter().filter(is_run).filter(|one| one.file.has_coverage())
    }

    fn versions(&self, side: usize) -> Vec<Which> {
        let all: BTreeSet<&Which> = self.runs(side).map(|one| &one.which).collect();
        all.into_iter().cloned().collect()
    }

    /// Tells the differently tagged runs in one folder apart, unless they are shards of one.
    fn split(&mut self, side: usize, above: &str) {
        let here = |one: &Sorted| one.path.side == side && one.path.above == above;
        let tags = self.runs(side).filter(|one| here(one)).map(|one| one.path.tag.clone());
        let lost = self.lost.iter().filter(|path| path.side == side && path.above == above);
        let tags: BTreeSet<String> = tags.chain(lost.map(|path| path.tag.clone())).collect();
        if tags.len() < 2 {
            return;
        }
        for one in self.files.iter_mut().filter(|one| here(one)) {
            let own = &*one.path.tag;
            let ends = own.rmatch_indices(|c: char| !c.is_alphanumeric()).map(|(at, _)| at);
            let mut ends = [own.len()].into_iter().chain(ends).chain([0]);
            one.which.tag = ends.find_map(|end| tags.get(&own[..end])).cloned();
        }
        let mut versions = self.versions(side);
        versions.retain(|which| which.above == above);
        // One that is left alone must not take what remains of the others.
        if versions.len() > 1 && !self.repeat_tests(side, &versions) {
            self.files.iter_mut().filter(|one| here(one)).for_each(|one| one.which.tag = None);
        }
    }

    /// Whether the first two ran mostly the same tests, which shards do not. Two formats of one
    /// run do, unless one has its own verdicts.
    fn repeat_tests(&self, side: usize, versions: &[Which]) -> bool {
        let format = |at: usize| {
            let which = versions.get(at)?;
            let file = &self.runs(side).find(|one| one.which == *which)?.file;
            Some(file.format?.name).filter(|_| !file.holds_a_run())
        };
        if format(0).zip(format(1)).is_some_and(|(first, second)| first != second) {
            return false;
        }
        let tests = |at: usize| {
            let data = self.read(side, Some(versions.get(at)?)).ok()?.data;
            let covered = data.tests.iter().filter(|test| test.recorded);
            Some(covered.map(|test| test.name.clone()).collect::<BTreeSet<_>>())
        };
        tests(0).zip(tests(1)).is_some_and(|(first, second)| {
            2 * first.intersection(&second).count() > first.len().min(second.len())
        })
    }

    /// One version, or else all the files of a side as one.
    fn read(&self, side: usize, which: Option<&Which>) -> Result<Version> {
        let mut name = which.map_or("", |which| &which.above).to_owned() + NAMES[side];
        let tag = which.and_then(|which| which.tag.as_ref()).filter(|tag| !tag.is_empty());
        name.extend(tag.map(|tag| format!("-{tag}")));
        let (mut version, mut run) = (Version::new(name, Dataset::default()), Vec::new());
        for Sorted { file, path, .. } in self.files.iter().filter(|one| one.serves(side, which)) {
            if path.is_output {
                version.outputs.push(file.input.clone());
            } else if file.format.is_some() {
                run.push(file.clone());
            } else if file.input.size() <= limits::SOURCE_BYTES && !path.below.is_empty() {
                version.sources.insert(path.below.clone(), file.input.clone());
            }
        }
        if run.is_empty() {
            let cause = format!("there is no coverage of the version {}", version.name);
            return Err(Problem::new(cause, CURE));
        }
        let data = Dataset::from_files(run, &self.options);
        version.data = data.map_err(|problem| problem.in_file(&version.name))?.into();
        Ok(version)
    }

    fn pair(&self, which: Option<&Both<Which>>) -> Result<Both<Version>> {
        let read = |side: usize| self.read(side, which.map(|which| &which[side]));
        Ok([read(0)?, read(1)?])
    }

    /// Each pair, after a problem for each version that belongs to none.
    fn paired(&self) -> Vec<Result<Pair>> {
        let [earlier, later] = SIDES.map(|side| self.versions(side));
        let is_beside = |before: &Which| later.iter().any(|after| after.above == before.above);
        let has_several = later.len() > 1 || earlier.len() > 1 && earlier.iter().any(is_beside);
        let has_tags = earlier.iter().chain(&later).any(|which| which.tag.is_some());
        if later.is_empty() || !has_several && !has_tags {
            return vec![Ok(None)];
        }
        let pair = |after: &Which| {
            let is_own = |lost: &Sided| lost.side == 0 && after.tag.as_ref() == Some(&lost.tag);
            let is_only = earlier.len() == 1 && !self.lost.iter().any(is_own);
            // A folder sorts after those above it, so the last that fits is the nearest.
            let fits = |before: &&Which| {
                (after.above.starts_with(&before.above) || earlier.len() == 1 && later.len() == 1)
                    && (before.tag.is_none() || before.tag == after.tag || is_only)
            };
            [earlier.iter().rfind(fits).unwrap_or(after).clone(), after.clone()]
        };
        let pairs: Vec<Both<Which>> = later.iter().map(pair).collect();
        let is_stray = |one: &&Sorted| {
            let side = one.path.side;
            one.is_of_run() && !pairs.iter().any(|pair| one.serves(side, Some(&pair[side])))
        };
        let mut strays = Vec::from_iter(self.files.iter().filter(is_stray));
        strays.dedup_by_key(|one| (one.path.side, &one.which));
        let refusal = |stray: &Sorted| {
            Err(stray.file.input.blame(Problem::new(
                "it belongs to none of the pairs of versions",
                "Put each pair in a folder of its own, and an earlier version that they share above those.",
            )))
        };
        strays.into_iter().map(refusal).chain(pairs.into_iter().map(Some).map(Ok)).collect()
    }

    fn pairs(self) -> impl ExactSizeIterator<Item = Result<Both<Version>>> {
        self.paired().into_iter().map(move |pair| self.pair(pair?.as_ref()))
    }
}

impl Version {
    /// The earlier and the later version among the inputs. The first part of a path that starts
    /// with `before` or `after` decides a file's side, inside archives too. A folder that holds both
    /// sides decides nothing, and where those names are missing `old` and `new` serve.
    ///
    /// Files are outputs if that part, or one of the two folders below it, ends in `output` or `stdout`.
    /// Those that are neither outputs, coverage nor results are sources.
    ///
    /// # Errors
    /// If a side is missing or cannot be read, if coverage or results belong to neither, or if a
    /// side has several runs of the same tests.
    pub fn pair(inputs: Vec<impl Readable>, options: &ReadOptions) -> Result<[Self; 2]> {
        let heap = Heap::of_inputs(inputs, options)?;
        match SIDES.into_iter().find(|&side| heap.repeat_tests(side, &heap.versions(side))) {
            Some(side) => Err(Problem::coded(
                Code::SeveralPairs,
                format!("there are several versions named {}, of the same tests", NAMES[side]),
            )),
            None => heap.pair(None),
        }
    }

    /// As [`pair`](Self::pair), but each folder that holds a later version gives a pair, with the
    /// earlier version beside it or nearest above it. So do `after-1` and `after-2`, unless they are
    /// shards with different tests. A pair is read when its turn comes.
    ///
    /// # Errors
    /// If an archive is damaged, or coverage or results have no side. A pair that cannot be read is
    /// an error of its own, and so is a version that belongs to no pair.
    pub fn pairs(
        inputs: Vec<impl Readable>,
        options: &ReadOptions,
    ) -> Result<impl ExactSizeIterator<Item = Result<[Self; 2]>>> {
        Ok(Heap::of_inputs(inputs, options)?.pairs())
    }

    /// As [`pairs`](Self::pairs), of some of the files that `naming` was made for. `lost` are the
    /// names of those others that had coverage, or may have had.
    #[doc(hidden)]
    pub fn pairs_by(
        files: Vec<Found>,
        naming: &Naming,
        lost: &[&str],
        options: &ReadOptions,
    ) -> Result<impl ExactSizeIterator<Item = Result<[Self; 2]>> + use<>> {
        Ok(Heap::new(Readable::plain_files(files, options)?, naming, lost, options)?.pairs())
    }

    /// Which files were read as what, with those that were given as sources and as outputs.
    pub fn inputs(&self) -> Vec<InputNote> {
        let note = |input: &Input, role: &str| InputNote {
            name: input.name().into(),
            format: Some(role.into()),
        };
        let sources = self.sources.values().map(|input| note(input, "source"));
        let outputs = self.outputs.iter().map(|input| note(input, "output"));
        self.data.inputs.iter().cloned().chain(sources).chain(outputs).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inputs(paths: &[&str]) -> Vec<Input> {
        let content = |path: &str| match path.ends_with(".csv") {
            true => "test,a.c:1,a.c:2,result\nsum,1,0,pass\n",
            false => "text\n",
        };
        paths.iter().map(|path| Input::from_bytes(*path, content(path))).collect()
    }

    fn pair(paths: &[&str]) -> Result<[Version; 2]> {
        Version::pair(inputs(paths), &ReadOptions::default())
    }

    fn names_of_pairs(paths: &[&str]) -> Result<Vec<String>> {
        let names = |[before, after]: [Version; 2]| format!("{} {}", before.name, after.name);
        Version::pairs(inputs(paths), &ReadOptions::default())?
            .map(|pair| pair.map(names))
            .collect()
    }

    #[test]
    fn each_later_version_takes_the_nearest_earlier_one() {
        let study = ["s/before.csv", "s/1/after.csv", "s/10/after.csv", "s/10/before.csv"];
        assert_eq!(
            names_of_pairs(&study).unwrap(),
            ["s/before s/1/after", "s/10/before s/10/after"]
        );
        assert_eq!(names_of_pairs(&["a/before.csv", "b/after.csv"]).unwrap(), ["before after"]);

        let lone = names_of_pairs(&study[1..]).unwrap_err();
        assert!(lone.cause.ends_with("version s/1/before"));
        let stray = names_of_pairs(&[&study[..], &["s/2/before.csv"]].concat()).unwrap_err();
        assert_eq!(stray.file.as_deref(), Some("s/2/before.csv"));
    }

    #[test]
    fn versions_side_by_side_are_pairs_and_shards_are_not() {
        let beside = ["before/r.csv", "after-1/r.csv", "after-2/r.csv", "after-2-source/a.c"];
        assert_eq!(names_of_pairs(&beside).unwrap(), ["before after-1", "before after-2"]);
        let options = ReadOptions::default();
        let all = Version::pairs(inputs(&beside), &options).unwrap();
        assert_eq!(Vec::from_iter(all.map(|pair| pair.unwrap()[1].sources.len())), [0, 1]);
        assert_eq!(pair(&beside).unwrap_err().code, Some(Code::SeveralPairs));
        let matched = ["before-1.csv", "before-2.csv", "after-1.csv", "after-2.csv"];
        assert_eq!(names_of_pairs(&matched).unwrap(), ["before-1 after-1", "before-2 after-2"]);

        let mut shards = inputs(&beside[..2]);
        shards.push(Input::from_bytes("after-2/r.csv", "test,a.c:1,a.c:2,result\nb,1,0,pass\n"));
        assert_eq!(Version::pair(shards, &ReadOptions::default()).unwrap()[1].data.tests.len(), 2);
    }

    #[test]
    fn a_folder_that_holds_both_sides_names_neither() {
        for parent in ["before-after-check", "after-sales"] {
            let paths = ["before", "after"].map(|side| format!("{parent}/{side}/r.csv"));
            assert_eq!(names_of_pairs(&[&paths[0], &paths[1]]).unwrap(), ["before after"]);
        }
    }

    #[test]
    fn a_pair_s_folder_may_be_named_like_a_side() {
        let own = ["s/after-refactor/after.csv", "s/after-refactor/before.csv"];
        let other = ["s/before-merge/after.csv", "s/before.csv"];
        assert_eq!(
            names_of_pairs(&[own, other].concat()).unwrap(),
            ["s/after-refactor/before s/after-refactor/after", "s/before s/before-merge/after"]
        );
    }

    #[test]
    fn old_and_new_hold_outputs_with_or_without_a_side_above_them() {
        for [old, new] in [["old", "new"], ["before/old", "after/new"]] {
            let parts = ["coverage/r.csv", "stdout/sum.txt", "src/output/a.c"];
            let paths = [old, new].map(|side| parts.map(|part| format!("{side}/{part}"))).concat();
            let both = pair(&Vec::from_iter(paths.iter().map(String::as_str))).unwrap();
            assert_eq!(both.map(|one| (one.outputs.len(), one.sources.len())), [(1, 1); 2]);
        }
    }

    #[test]
    fn folders_decide_sides_and_roles() {
        let [before, after] = pair(&[
            "ci/Before/runs.csv",
            "ci/before-source/after/a.c",
            "ci/after.csv",
            "ci/after/stdout/sum.txt",
            "ci/README",
        ])
        .unwrap();
        assert_eq!(before.sources.keys().collect::<Vec<_>>(), ["after/a.c"]);
        assert_eq!(after.outputs[0].name(), "ci/after/stdout/sum.txt");
        assert_eq!((before.inputs().len(), after.inputs().len()), (2, 2));
    }

    #[test]
    fn a_missing_side_and_stray_coverage_are_refused() {
        assert!(pair(&["before/runs.csv"]).unwrap_err().cause.ends_with("version after"));
        let stray = pair(&["before/runs.csv", "after/runs.csv", "more.csv"]).unwrap_err();
        assert_eq!(stray.file.as_deref(), Some("more.csv"));
    }
}
