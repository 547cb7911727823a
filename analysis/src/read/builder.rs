//! Builds a dataset from coverage that the caller has measured, with no file format between.

use super::numbers::Count;
use super::{ReadOptions, Reader, RecordName, TestRun, check_tests};
use crate::base::input::Input;
use crate::base::problem::Result;
use crate::model::{
    CaseCoverage, Coverage, Dataset, Hits, Id, Kind, LoopedCase, Test, Verdict, Way,
};

/// Gathers tests, their coverage, and files that join them by name.
pub struct DatasetBuilder {
    reader: Reader,
    runs: Vec<TestRun>,
    inputs: Vec<Input>,
}

impl DatasetBuilder {
    /// A builder with no tests.
    pub fn new(options: &ReadOptions) -> Self {
        Self { reader: Reader::new(options), runs: Vec::new(), inputs: Vec::new() }
    }

    /// Lists lines, branches and functions, so that no test need list those that it missed.
    ///
    /// # Errors
    /// If there are too many elements.
    pub fn declare(&mut self, outline: Coverage) -> Result<()> {
        self.record(outline, "")?;
        self.reader.take_hits();
        Ok(())
    }

    /// Adds a test. It ran all that `coverage` and the files in `run` say.
    ///
    /// # Errors
    /// If there are too many tests or elements.
    pub fn add_test(&mut self, run: TestRun, coverage: Option<Coverage>) -> Result<()> {
        check_tests(self.runs.len())?;
        if let Some(coverage) = coverage {
            let test = self.test(coverage, &run.name)?;
            self.reader.add_record(RecordName::Run(self.runs.len()), test);
        }
        self.runs.push(run);
        Ok(())
    }

    /// Adds a file of coverage or traces that names its tests itself.
    pub fn add_input(&mut self, input: Input) {
        self.inputs.push(input);
    }

    /// Reads the files, and joins everything.
    ///
    /// # Errors
    /// As [`Dataset::read`].
    pub fn finish(self) -> Result<Dataset> {
        Dataset::from_reader(self.reader, self.runs, self.inputs)
    }

    /// All that a test ran, and what each of its cases did.
    fn test(&mut self, mut coverage: Coverage, name: &str) -> Result<Test> {
        let rounds = std::mem::take(&mut coverage.cases);
        self.record(coverage, name)?;
        let outside = self.reader.take_hits();
        let (mut cases, mut inside) = (Vec::new(), Vec::new());
        for CaseCoverage { name: own, failed, rounds, coverage } in rounds {
            self.record(coverage, name)?;
            let mut hits = self.reader.take_hits();
            inside.extend(hits.counts());
            hits.absorb(outside.clone());
            cases.push(LoopedCase { name: own, failed, rounds, hits });
        }
        let mut test = Test::new("", Verdict::Unknown, outside);
        test.hits.absorb(Hits::from_counts(inside));
        Ok(Test { cases: LoopedCase::merged(cases), ..test })
    }

    fn record(&mut self, coverage: Coverage, test: &str) -> Result<()> {
        self.reader.uncounted |= coverage.uncounted;
        for (path, mut found) in coverage.files {
            found.add_up();
            let file = self.reader.file(&path);
            for ((first, last), name) in &found.functions {
                self.reader.catalogue.function(file, name, *first, last.unwrap_or(0))?;
            }
            for &(line, count) in found.lines.iter().filter(|(line, _)| *line > 0) {
                let id = self.reader.catalogue.element(Kind::Line, file, line, "")?;
                self.hit(id, count, test);
            }
            for ((line, way), count) in found.branches {
                // LCOV's readers label a branch with its block and its place.
                let label = match way {
                    Way::Numbered(place) => format!("0.{place}"),
                    Way::Labelled(label) => label.into(),
                };
                let id = self.reader.catalogue.element(Kind::Branch, file, line, &label)?;
                self.hit(id, count, test);
            }
        }
        Ok(())
    }

    fn hit(&mut self, element: Id, count: u64, test: &str) {
        match Count::from(count) {
            Count::Corrupt => drop(self.reader.corrupt.entry(element).or_insert(test.into())),
            count => self.reader.hit(element, count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Located, Query};

    const OUTLINE: &str = "SF:a.c\nFN:1,3,f\nDA:1,0\nDA:2,0\nDA:3,0\nBRDA:1,0,0,0\nend_of_record\n";
    const FAILING: &str = "SF:a.c\nDA:1,5\nDA:2,1\nBRDA:1,0,0,1\nend_of_record\n";
    const PASSING: &str = "SF:a.c\nDA:1,1\nend_of_record\n";

    fn with_files(name: &str, verdict: Verdict, files: &[&str]) -> TestRun {
        let coverage = files.iter().map(|&text| Input::from_bytes(name, text)).collect();
        TestRun { coverage, output: Some(name.into()), ..TestRun::new(name, verdict) }
    }

    fn built() -> Dataset {
        let [mut outline, mut failing] = <[Coverage; 2]>::default();
        let file = outline.file(&"a.c".into());
        file.function(1, Some(3), "f");
        (1..=3).for_each(|line| file.line(line, 0));
        file.branch(1, 0, 0);
        let file = failing.file(&"a.c".into());
        [(1, 2), (2, 1), (1, 3)].into_iter().for_each(|(line, count)| file.line(line, count));
        file.labelled_branch(1, "0.0", 1);

        let mut builder = DatasetBuilder::new(&ReadOptions::default());
        builder.declare(outline).unwrap();
        builder.add_test(with_files("bad", Verdict::Failed, &[]), Some(failing)).unwrap();
        builder.add_test(with_files("good", Verdict::Passed, &[PASSING]), None).unwrap();
        builder.finish().unwrap()
    }

    #[test]
    fn gives_back_what_it_was_given() {
        let data = built();
        assert_eq!(data.lines(), [("a.c", 1), ("a.c", 2), ("a.c", 3)]);
        assert_eq!(data.lines_run_by("bad").unwrap(), [("a.c", 1, 5), ("a.c", 2, 1)]);
        assert_eq!(data.lines_run_by("good").unwrap(), [("a.c", 1, 1)]);
        assert_eq!(data.lines_run_by("absent"), None);
        assert_eq!(data.output_of("good"), Some(&b"good"[..]));
    }

    #[test]
    fn ranks_as_the_same_coverage_in_lcov_does() {
        let runs = vec![
            with_files("bad", Verdict::Failed, &[FAILING, OUTLINE]),
            with_files("good", Verdict::Passed, &[PASSING]),
        ];
        let read = Dataset::from_runs(runs, Vec::new(), &ReadOptions::default()).unwrap();
        for by in [Kind::Line, Kind::Branch, Kind::Function] {
            let [ours, theirs] = [built(), read.clone()].map(|data| {
                let query = Query { by: Some(by), ..Query::default() };
                crate::write::csv(&Located::new(data.into(), &query).unwrap().report(None))
            });
            assert_eq!(ours, theirs);
        }
    }
}
