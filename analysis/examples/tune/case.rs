//! One case, reduced to what the core's methods read, so that it can be ranked many times.

use std::fs;
use std::path::{Path, PathBuf};

use crosstab_analysis::{Dataset, Input, Located, Query, ReadOptions};
use crosstab_core::multi::{self, Constants, Failures};
use crosstab_core::{Effort, Row, Rows, study, words_for};

use crate::Result;

pub(crate) struct Case {
    pub program: String,
    /// Its suite, and whether it has one fault or several.
    pub row: String,
    words: Vec<u32>,
    failed: usize,
    passed: u32,
    ep: Vec<u32>,
    file_of: Vec<u32>,
    faults: Vec<Vec<u32>>,
}

fn folders(parent: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(parent)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_dir());
    paths.sort();
    Ok(paths)
}

impl Case {
    pub(crate) fn all_in(suite: &Path) -> Result<Vec<Self>> {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        if suite.is_file() {
            let (pack, options) =
                (Input::from_bytes(name(suite), fs::read(suite)?), ReadOptions::default());
            let read = |case: &crosstab_analysis::Case| {
                let data = case.read(&options)?;
                let faults = data.known_faults().to_vec();
                Self::of(data, &faults, &name(suite), name(suite))
            };
            return crosstab_analysis::Case::find(vec![pack], &options)?.iter().map(read).collect();
        }
        let mut cases = Vec::new();
        for program in folders(suite)? {
            for version in folders(&program)? {
                cases.push(Self::read(&version, &name(suite), name(&program))?);
            }
        }
        Ok(cases)
    }

    fn read(folder: &Path, suite: &str, program: String) -> Result<Self> {
        let input = |name| Ok(Input::from_bytes(name, fs::read(folder.join(name))?));
        let inputs = ["matrix.txt", "spectra.csv"].map(input).into_iter().collect::<Result<_>>()?;
        let mut options = ReadOptions::default();
        options.keep = Query::default().keep()?;
        let listed = fs::read_to_string(folder.join("faults.txt"))?;
        let faults = listed.lines().map(|fault| fault.split('\t').map(String::from).collect());
        Self::of(Dataset::read(inputs, &options)?, &Vec::from_iter(faults), suite, program)
    }

    fn of(data: Dataset, faults: &[Vec<String>], suite: &str, program: String) -> Result<Self> {
        let mut query = Query::default();
        query.keep_test_code = true;
        let located = Located::new(data.into(), &query)?;
        let tests = located.report(Some(0)).tests;

        let mut units: Vec<_> = located.suspects(0..usize::MAX).into_iter().enumerate().collect();
        units.sort_by_cached_key(|(_, s)| {
            (s.file.clone(), s.line, s.element.len(), s.element.clone())
        });
        let positions: Vec<usize> = units.iter().map(|&(position, _)| position).collect();
        let pack = |cells: &[bool]| cells.iter().rfold(0, |word, &ran| word << 1 | u32::from(ran));
        let failing = located.matrix(&positions, tests.failed as usize).rows;
        let files = units.chunk_by(|(_, a), (_, b)| a.file == b.file).zip(0..);

        let unit = |name: &String| match units.iter().position(|(_, s)| s.element == *name) {
            Some(unit) => Ok(unit as u32),
            None => Err(format!("{program}: no element is named {name}").into()),
        };
        let faults = faults.iter().map(|fault| fault.iter().map(unit).collect());
        let faults: Vec<Vec<u32>> = faults.collect::<Result<_>>()?;
        Ok(Self {
            program,
            row: format!(
                "{suite}, {}",
                if faults.len() > 1 { "several faults" } else { "one fault" }
            ),
            words: failing.iter().flat_map(|row| row.ran.chunks(32).map(pack)).collect(),
            failed: failing.len(),
            passed: tests.passed,
            ep: units.iter().map(|(_, suspect)| suspect.ep).collect(),
            file_of: files.flat_map(|(units, file)| vec![file; units.len()]).collect(),
            faults,
        })
    }

    fn rows(&self) -> Result<Rows<'_>> {
        Ok(Rows::new(&self.words, self.failed, self.ep.len())?)
    }

    /// The effort to the first fault and, if there are several, the mean wasted on each that ran.
    pub(crate) fn efforts(&self, constants: &Constants) -> Result<Vec<(String, f64)>> {
        let (rows, elements) = (self.rows()?, self.ep.len());
        let failures = Failures::new(rows, &self.ep, self.passed)?;
        let mut scores = vec![0.0; elements];
        let mut words = vec![0; multi::adaptive_words(self.failed, elements)];
        let mut reals = vec![0.0; multi::adaptive_reals(elements)];
        multi::adaptive(constants, failures, &self.file_of, &mut scores, &mut words, &mut reals)?;
        let (mut order, mut ranks) = (vec![0; elements], vec![0; elements]);
        crosstab_core::rank(&mut order, &mut ranks, |element| scores[element].to_bits())?;

        let mut faulty = vec![0; words_for(elements)];
        let faulty = Row::from_slice_mut(&mut faulty);
        self.faults.iter().flatten().for_each(|&element| faulty.set(element as usize, true));
        let first = Effort::to_first_fault(&ranks, faulty).ok_or("a case has no fault")?;
        let mut efforts = vec![(format!("{}, first", self.row), first.expected)];
        if self.faults.len() > 1 {
            let ran =
                self.faults.iter().filter(|fault| fault.iter().any(|&e| scores[e as usize] > 0.0));
            let wasted: Vec<_> =
                ran.filter_map(|fault| study::wasted_before(&ranks, faulty, fault)).collect();
            let mean = wasted.iter().map(|one| one.expected / wasted.len() as f64).sum();
            efforts.push((format!("{}, each", self.row), mean));
        }
        Ok(efforts)
    }

    /// The number of likely groups, and the most of them that can each be given a fault of its
    /// own which all its tests ran.
    pub(crate) fn groups(&self) -> Result<(usize, usize)> {
        let rows = self.rows()?;
        let mut suspect_of = vec![0; self.failed];
        let mut scratch = vec![0; multi::groups_words(self.failed, self.ep.len())];
        multi::likely_groups(
            Failures::new(rows, &self.ep, self.passed)?,
            &mut suspect_of,
            &mut scratch,
        )?;
        let fitting = |&suspect: &u32| {
            let tests = (0..self.failed).filter(|&test| suspect_of[test] == suspect);
            let fits = |&fault: &usize| {
                tests
                    .clone()
                    .all(|test| self.faults[fault].iter().any(|&e| rows.ran(test, e as usize)))
            };
            (0..self.faults.len()).filter(fits).collect()
        };
        let suspects = std::collections::BTreeSet::from_iter(suspect_of.iter().copied());
        let fits: Vec<Vec<usize>> = suspects.iter().map(fitting).collect();
        let mut holders = vec![None; self.faults.len()];
        let is_placed = |&group: &usize| place(group, &fits, &mut holders, &mut Vec::new());
        Ok((fits.len(), (0..fits.len()).filter(is_placed).count()))
    }
}

/// Gives a group one of the faults that fit it, moving other groups if need be.
fn place(
    group: usize,
    fits: &[Vec<usize>],
    holders: &mut [Option<usize>],
    tried: &mut Vec<usize>,
) -> bool {
    for &fault in &fits[group] {
        if !tried.contains(&fault) {
            tried.push(fault);
            if holders[fault].is_none_or(|holder| place(holder, fits, holders, tried)) {
                holders[fault] = Some(group);
                return true;
            }
        }
    }
    false
}
