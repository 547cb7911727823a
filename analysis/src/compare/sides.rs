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
    options: ReadOptions,
}

impl Heap {
    /// Fails unless all coverage and results have a side.
    fn new(inputs: Vec<impl Readable>, options: &ReadOptions) -> Result<Self> {
        let found = Readable::plain_files(inputs, options)?;
        let found: Vec<InputFile> = found.into_iter().map(|found| found.0).collect();
        let (naming, mut files) = (Naming::of(&found), Vec::new());
        for file in found {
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
        let mut heap = Self { files, options: options.clone() };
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
        let tags: BTreeSet<String> = tags.collect();
        if tags.len() < 2 {
            return;
        }
        for one in self.files.iter_mut().filter(|one| here(one)) {
            let starts = |tag: &&String| {
                let rest = one.path.tag.strip_prefix(*tag);
                rest.is_some_and(|rest| tag.is_empty() || !rest.starts_with(char::is_alphanumeric))
            };
            one.which.tag = tags.iter().rfind(starts).cloned();
        }
        let mut versions = self.versions(side);
        versions.retain(|which| which.above == above);
        if !self.repeat_tests(side, &versions) {
            self.files.iter_mut().filter(|one| here(one)).for_each(|one| one.which.tag = None);
        }
    }

    /// Whether the first two ran mostly the same tests, which shards do not.
    fn repeat_tests(&self, side: usize, versions: &[Which]) -> bool {
        let tests = |at: usize| {
            let data = self.read(side, Some(versions.get(at)?)).ok()?.data;
            Some(data.tests.iter().map(|test| test.name.clone()).collect::<BTreeSet<_>>())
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

    /// Each pair, if there are several.
    fn several(&self) -> Result<Option<Vec<Both<Which>>>> {
        let [earlier, later] = SIDES.map(|side| self.versions(side));
        if later.len() < 2 && earlier.iter().all(|which| which.tag.is_none()) {
            return Ok(None);
        }
        let pair = |after: &Which| {
            // A folder sorts after those above it, so the last that fits is the nearest.
            let fits = |before: &&Which| {
                after.above.starts_with(&before.above)
                    && (before.tag.is_none() || before.tag == after.tag)
            };
            [earlier.iter().rfind(fits).unwrap_or(after).clone(), after.clone()]
        };
        let pairs: Vec<Both<Which>> = later.iter().map(pair).collect();
        let is_stray = |one: &&Sorted| {
            let side = one.path.side;
            one.is_of_run() && !pairs.iter().any(|pair| one.serves(side, Some(&pair[side])))
        };
        match self.files.iter().find(is_stray) {
            Some(stray) => Err(stray.file.input.blame(Problem::new(
                "it belongs to none of the pairs of versions",
                "Put each pair in a folder of its own, and an earlier version that they share above those.",
            ))),
            None => Ok(Some(pairs)),
        }
    }

    fn pairs(self) -> Result<impl ExactSizeIterator<Item = Result<Both<Version>>>> {
        let pairs = self.several()?.map_or(vec![None], |all| all.into_iter().map(Some).collect());
        Ok(pairs.into_iter().map(move |which| self.pair(which.as_ref())))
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
        let heap = Heap::new(inputs, options)?;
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
    /// As [`pair`](Self::pair), or if coverage or results belong to none of the pairs.
    pub fn pairs(
        inputs: Vec<impl Readable>,
        options: &ReadOptions,
    ) -> Result<impl ExactSizeIterator<Item = Result<[Self; 2]>>> {
        Heap::new(inputs, options)?.pairs()
    }

    /// The side of each file, and its path up to the part that says so.
    #[doc(hidden)]
    pub fn sides(files: &[Found]) -> Vec<Option<(usize, &str)>> {
        let naming = Naming::of(&Found::in_order(files));
        let names = files.iter().map(|file| file.input().name());
        names
            .map(|name| {
                naming.sided(name).map(|path| (path.side, &name[..name.len() - path.below.len()]))
            })
            .collect()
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
