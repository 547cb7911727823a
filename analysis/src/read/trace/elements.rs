//! Execution traces (`docs/reference/traces.md`): one test's lines, branches, functions, paths and
//! definition-use pairs. The trace itself is kept, because `compare` must fold it again once the
//! versions are aligned.

use std::collections::BTreeMap;

use crosstab_core::spectra::{Entity, Step};

use super::parse::MAGIC;
use super::{Declared, Paths, Trace, outcome_name, repeated};
use crate::base::input::Input;
use crate::base::problem::{Problem, Result, quoted};
use crate::model::{Id, Kind, Test, Verdict};
use crate::read::numbers::Count;
use crate::read::{Format, Keep, Read, Reader, RecordName, Role};

pub(crate) const FORMATS: &[Format] = &[Format {
    name: "Crosstab trace",
    role: Role::PartialCoverage,
    recognise: |head| head.bytes.starts_with(MAGIC),
    read: Read::Each(read),
}];

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let bytes = input.bytes()?;
    let trace = Trace::parse(&bytes)?;
    let files: Vec<Id> = trace.files.iter().map(|path| reader.file(path)).collect();
    let mut elements = Elements { trace: &trace, files, reader };
    trace.fold(&trace.own_numbering(), |spectra, paths| {
        let mut counts: Vec<_> = spectra.counts().collect();
        counts.extend(trace.beyond.iter().map(|&site| (Entity::Site(site), 1)));
        counts.sort_unstable();
        elements.add(&counts, paths)
    })?;

    let test = quoted(&trace.test);
    if trace.is_cut {
        // The test's name says more than that of its file, which `run` makes up.
        reader.warnings.push(Problem::new(
            format!("the trace of {test} stops before the test did, so its branches, paths and pairs are incomplete"),
            "If the test was only long, raise CROSSTAB_TRACE_LIMIT and trace it again.",
        ));
    }
    if let Some(line) = trace.stray {
        let cause =
            format!("the trace of {test} has events that belong to no call, and they are left out");
        reader.warn(Problem::new(cause, "Write `e` or `s` before `p`, `d` and `u`.").at(line));
    }
    let mut test = Test::new("", Verdict::Unknown, reader.take_hits());
    test.output = trace.output.map(Into::into);
    test.trace = (reader.options.keep == Keep::Counts).then(|| bytes.into());
    reader.add_record(RecordName::Own(trace.test), test);
    Ok(())
}

/// Gives what a trace counted the names by which other tests' traces will find it.
struct Elements<'a> {
    trace: &'a Trace,
    files: Vec<Id>,
    reader: &'a mut Reader,
}

impl<'a> Elements<'a> {
    fn site(&self, site: u32) -> &'a Declared {
        &self.trace.sites[site as usize]
    }

    fn add(&mut self, counts: &[(Entity, u64)], paths: &Paths) -> Result<()> {
        // A line ran as often as its busiest site, and a function reaches to its last statement.
        let mut lines = BTreeMap::new();
        let mut ends = vec![0; self.trace.sites.len()];
        for site in &self.trace.sites {
            ends[site.function as usize] = site.line.max(ends[site.function as usize]);
        }
        let mut loops = None;
        for &(entity, count) in counts {
            match entity {
                Entity::Site(number) => {
                    let site = self.site(number);
                    let file = self.files[site.file];
                    let most: &mut u64 = lines.entry((file, site.line)).or_default();
                    *most = count.max(*most);
                    if let Some(name) = site.name.as_ref().filter(|name| !name.starts_with('<')) {
                        let span = (site.line, ends[number as usize]);
                        self.reader.function(file, name, span, Count::Times(count))?;
                    }
                }
                Entity::Branch { site, outcome } => {
                    let way = outcome.map_or("entry".into(), outcome_name);
                    self.hit(Kind::Branch, site, &format!("{way}{}", self.nth(site)), count)?;
                }
                Entity::Path(digest) => match repeated(&paths[&digest]) {
                    None => self.path(&paths[&digest], count)?,
                    Some(site) => loops = loops.or(Some(self.site(site))),
                },
                Entity::Pair { definition, used, outcome, variable } => {
                    let (set, variable) =
                        (self.site(definition), &self.trace.variables[variable as usize]);
                    let mut label = format!("{variable}{} set at ", self.nth(used));
                    if set.file != self.site(used).file {
                        label += &format!("{}:", self.trace.files[set.file]);
                    }
                    label += &self.short(definition);
                    label.extend(outcome.map(|outcome| format!(" ({})", outcome_name(outcome))));
                    self.hit(Kind::DefUse, used, &label, count)?;
                }
                _ => {}
            }
        }
        if let Some(site) = loops {
            let place = format!("{}:{}", self.trace.files[site.file], site.line);
            let cause = format!(
                "{place} runs twice in one call with no back edge between, so that path is left out"
            );
            self.reader.warn(Problem::new(cause, "Declare each loop with a `back` record."));
        }
        lines
            .into_iter()
            .try_for_each(|((file, line), count)| self.reader.line(file, line, Count::Times(count)))
    }

    fn hit(&mut self, kind: Kind, site: u32, label: &str, count: u64) -> Result<Id> {
        let site = self.site(site);
        let id = self.reader.catalogue.element(kind, self.files[site.file], site.line, label)?;
        self.reader.hit(id, Count::Times(count));
        Ok(id)
    }

    /// A path is placed at its start, and reads like `4 5 6T 7 back to 6`.
    fn path(&mut self, steps: &[Step], count: u64) -> Result<()> {
        let (mut label, mut sites) = (String::new(), Vec::new());
        for &step in steps {
            label += &match step {
                Step::Enter(site) | Step::Statement(site) => format!(" {}", self.short(site)),
                Step::Resume(site) => format!(" resume {}", self.short(site)),
                Step::Back(site) => format!(" back to {}", self.short(site)),
                Step::Outcome(0) => "F".into(),
                Step::Outcome(1) => "T".into(),
                Step::Outcome(other) => format!("({other})"),
                _ => String::new(),
            };
            if let Step::Enter(site) | Step::Resume(site) | Step::Statement(site) = step {
                sites.push(site);
            }
        }
        if let Some(&first) = sites.first() {
            let last = sites.iter().map(|&site| self.site(site).line).max().unwrap_or(0);
            let id = self.hit(Kind::Path, first, label.trim_start(), count)?;
            self.reader.catalogue.elements[id as usize].end_line = last;
        }
        Ok(())
    }

    /// A site within its file: `7`, or `7.1` for the second of line 7.
    fn short(&self, site: u32) -> String {
        match self.site(site) {
            Declared { line, nth: 0, .. } => line.to_string(),
            Declared { line, nth, .. } => format!("{line}.{nth}"),
        }
    }

    /// What a label needs beside its line to name the site.
    fn nth(&self, site: u32) -> String {
        match self.site(site).nth {
            0 => String::new(),
            nth => format!(" #{nth}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::base::input::Input;
    use crate::model::{Dataset, Kind};
    use crate::read::ReadOptions;

    const TEN: &str = include_str!("../../../../tests/fixtures/compare/sums-10.trace");
    const EIGHT: &str = include_str!("../../../../tests/fixtures/compare/sums-8-2-4.trace");

    fn read(trace: &str) -> Dataset {
        Dataset::read(vec![Input::from_bytes("t", trace)], &ReadOptions::default()).unwrap()
    }

    fn spectrum(data: &Dataset, kind: Kind) -> Vec<String> {
        let counts = data.tests[0].hits.counts().filter(|&(id, _)| data.element(id).kind == kind);
        let row =
            |(id, count)| format!("{}: {} x{count}", data.element(id).line, data.element(id).label);
        let mut rows: Vec<_> = counts.map(row).collect();
        rows.sort();
        rows
    }

    /// The paper writes the branch (3,4) for "3: true", and (1,3,7) for the path that starts at the
    /// loop's head, as if from the entry. A path that ends in a back edge it closes with the exit, 7.
    #[test]
    fn table_2_of_the_paper() {
        let data = read(TEN);
        assert_eq!(spectrum(&data, Kind::Branch), ["1: entry x1", "3: false x1"]);
        assert_eq!(spectrum(&data, Kind::Path), ["1: 1 2 3F 7 x1"]);
        assert_eq!(
            spectrum(&data, Kind::DefUse),
            ["3: i set at 1 (false) x1", "7: sum set at 2 x1"]
        );
        assert_eq!(data.tests[0].output.as_deref(), Some(&b"sum is 0\n"[..]));

        let data = read(EIGHT);
        assert_eq!(spectrum(&data, Kind::Branch), ["1: entry x1", "3: false x1", "3: true x2"]);
        assert_eq!(
            spectrum(&data, Kind::Path),
            ["1: 1 2 3T 4 5 6 back to 3 x1", "3: 3F 7 x1", "3: 3T 4 5 6 back to 3 x1"]
        );
        let pairs = [
            "3: i set at 1 (true) x1",
            "3: i set at 6 (false) x1",
            "3: i set at 6 (true) x1",
            "5: j set at 4 x2",
            "5: sum set at 2 x1",
            "5: sum set at 5 x1",
            "6: i set at 1 x1",
            "6: i set at 6 x1",
            "7: sum set at 5 x1",
        ];
        assert_eq!(spectrum(&data, Kind::DefUse), pairs);
        assert_eq!(data.tests[0].output.as_deref(), Some(&b"sum is 6\n"[..]));
    }

    #[test]
    fn table_2_has_these_whole_paths() {
        use crosstab_core::spectra::Event::{Enter, Statement};
        for (text, expected) in
            [(TEN, &[1, 2, 3, 7][..]), (EIGHT, &[1, 2, 3, 4, 5, 6, 3, 4, 5, 6, 3, 7])]
        {
            let trace = super::Trace::parse(text.as_bytes()).unwrap();
            let lines = trace.events().filter_map(|event| match event {
                Enter(site) | Statement(site) => Some(trace.sites[site.id as usize].line),
                _ => None,
            });
            assert_eq!(lines.collect::<Vec<_>>(), expected);
        }
    }
}
