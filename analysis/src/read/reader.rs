//! What a format's reader is handed: it declares elements, records hits and reports results.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashSet;

use super::builds::Listing;
use super::catalogue::Catalogue;
use super::concerns::Concerns;
use super::identity::{Home, Sightings};
use super::numbers::{Count, Spans};
use super::{FormatTag, Keep, ReadOptions, Role};
use crate::base::codes::Code;
use crate::base::input::Input;
use crate::base::limits;
use crate::base::paths;
use crate::base::problem::{Problem, Result};
use crate::model::{Element, ForeignRanking, Hits, Id, Kind, NONE, OwnedTally, Test, Verdict};

/// How a coverage record says which test it belongs to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RecordName {
    /// It has no name of its own, so its file or folder names the test.
    File,
    /// By LCOV's `TN:`, which is mangled, and which may name the project instead.
    Mangled(String),
    /// By the test's name.
    Own(String),
    /// By the index of a [`TestRun`](super::TestRun).
    Run(usize),
}

/// One test's coverage, before it is joined to a result.
pub(crate) struct Record {
    pub name: RecordName,
    /// The input that held it.
    pub origin: String,
    pub format: FormatTag,
    /// Its hits, and perhaps an output and a trace.
    pub test: Test,
}

/// One test's result, before it is joined to its coverage.
#[derive(Clone, Default)]
pub(crate) struct TestResult {
    pub test: Test,
    /// Other names that coverage may know the test by, such as the name without its class.
    pub aliases: Vec<String>,
    /// A folder that its coverage lies below, to tell namesakes apart.
    pub folder: Option<String>,
    pub origin: String,
    pub format: &'static str,
}

impl TestResult {
    pub(crate) fn new(name: impl Into<String>, verdict: Verdict) -> Self {
        Self { test: Test { name: name.into(), verdict, ..Test::default() }, ..Self::default() }
    }

    /// A test named `suite`, `separator` and `name`, with `name` alone as an alias.
    pub(crate) fn in_suite(suite: &str, separator: &str, name: &str, verdict: Verdict) -> Self {
        if suite.is_empty() {
            return Self::new(name, verdict);
        }
        Self {
            aliases: vec![name.into()],
            ..Self::new(format!("{suite}{separator}{name}"), verdict)
        }
    }
}

/// What one thread has read so far.
pub(crate) struct Reader {
    pub options: ReadOptions,
    pub catalogue: Catalogue,
    /// The tests whose verdicts and coverage came together, for each input that had any.
    pub tests: Vec<(String, Vec<Test>)>,
    pub records: Vec<Record>,
    pub results: Vec<TestResult>,
    /// Tallies, by this reader's ids.
    pub tallies: Vec<OwnedTally>,
    /// Set by a format that says only whether an element ran.
    pub uncounted: bool,
    pub faults: Vec<Vec<String>>,
    pub test_sources: BTreeMap<String, std::sync::Arc<str>>,
    pub experiments: crate::model::Experiments,
    pub changed: BTreeMap<String, std::collections::BTreeSet<u32>>,
    pub deletions: std::collections::BTreeSet<(String, crate::change::Deletion)>,
    pub tags: BTreeMap<String, String>,
    pub rankings: Vec<ForeignRanking>,
    pub unplaced: std::collections::BTreeSet<crosstab_core::rig::Origin>,
    pub warnings: Vec<Problem>,
    pub(super) spans: Spans,
    pub(super) format: FormatTag,
    pub(super) listings: Vec<Listing>,
    /// Each element with a corrupt count, and an input that has it.
    pub(super) corrupt: BTreeMap<Id, String>,
    pub(super) sightings: Sightings,
    pub(super) concerns: Concerns,
    /// How many tests passed that no result names, and how to have them named.
    pub(super) unnamed_passes: (usize, &'static str),
    pub(super) outside_tests: Vec<super::coverage::Outside>,
    /// What the current input's relative paths are relative to.
    home: Home,
    origin: String,
    run: Option<usize>,
    ran: Vec<(Id, u64)>,
    /// The lines that the current input has listed, as a list and as a flag for each element.
    listed: Vec<Id>,
    is_listed: Vec<bool>,
    seen_listings: HashSet<u64>,
}

impl Reader {
    pub(super) fn new(options: &ReadOptions) -> Self {
        Self {
            options: options.clone(),
            catalogue: Catalogue::default(),
            tests: Vec::new(),
            records: Vec::new(),
            results: Vec::new(),
            tallies: Vec::new(),
            uncounted: false,
            faults: Vec::new(),
            test_sources: BTreeMap::new(),
            changed: BTreeMap::new(),
            deletions: Default::default(),
            experiments: Default::default(),
            tags: BTreeMap::new(),
            rankings: Vec::new(),
            unplaced: Default::default(),
            warnings: Vec::new(),
            spans: Spans::default(),
            format: super::format_tag::PACK,
            listings: Vec::new(),
            corrupt: BTreeMap::new(),
            sightings: Sightings::default(),
            concerns: Concerns::default(),
            unnamed_passes: (0, ""),
            outside_tests: Vec::new(),
            home: Home::Unknown,
            origin: String::new(),
            run: None,
            ran: Vec::new(),
            listed: Vec::new(),
            is_listed: Vec::new(),
            seen_listings: HashSet::default(),
        }
    }

    /// Runs `read` with `input` as the origin of what it adds and the place of its problems.
    pub(super) fn read_input(
        &mut self,
        input: &Input,
        run: Option<usize>,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        (self.origin, self.run) = (input.name().into(), run);
        self.spans = Spans::default();
        self.home = self.options.homes.of_input(input.name());
        self.sightings.end_test();
        let tests_before = self.tests.len();
        read(self).map_err(|problem| input.blame(problem))?;

        let lines = std::mem::take(&mut self.listed);
        for &line in &lines {
            self.is_listed[line as usize] = false;
        }
        // The shard is the file if it has both verdicts and coverage, and otherwise the given folder.
        let shard = if self.tests.len() > tests_before { input.name() } else { input.root() };
        let digest = self.seen_listings.hasher().hash_one((shard, &lines));
        let is_complete = self.format.role != Role::PartialCoverage && self.run.is_none();
        if is_complete && !lines.is_empty() && self.seen_listings.insert(digest) {
            self.listings.push(Listing { shard: shard.into(), origin: self.origin.clone(), lines });
        }
        Ok(())
    }

    /// A file that the current test's coverage lists.
    pub(crate) fn file(&mut self, path: &str) -> Id {
        let id = self.file_of_any_test(path);
        self.link(id);
        id
    }

    /// A file of an input that has many tests' coverage, which may come from several checkouts.
    pub(crate) fn file_of_any_test(&mut self, path: &str) -> Id {
        let home = if paths::is_absolute(path) { &Home::Unknown } else { &self.home };
        let id = self.catalogue.file_in(home, path);
        self.sightings.note(id, home, self.format);
        id
    }

    /// Notes that the current test's coverage has this file.
    pub(crate) fn link(&mut self, file: Id) {
        self.sightings.link(file, &self.catalogue.files[file as usize].path);
    }

    /// Makes the relative paths that follow those of a module that the input names.
    pub(crate) fn enter_module(&mut self, name: &str) {
        self.home = Home::Module(name.into());
    }

    /// Declares a line and records how often the current test ran it.
    #[inline]
    pub(crate) fn line(&mut self, file: Id, line: u32, count: Count) -> Result<()> {
        if line > 0 {
            let id = self.catalogue.element(Kind::Line, file, line, "")?;
            self.list(id);
            self.hit(id, count);
        }
        Ok(())
    }

    /// Declares a branch and records how often the current test took it.
    #[inline]
    pub(crate) fn branch(&mut self, file: Id, line: u32, label: &str, count: Count) -> Result<()> {
        let id = self.catalogue.element(Kind::Branch, file, line, label)?;
        self.hit(id, count);
        Ok(())
    }

    /// Records that the current test took `taken` of a line's `all` branches, where a format does not
    /// say which. Each number that some test took is an element.
    pub(crate) fn branches_taken(
        &mut self,
        file: Id,
        line: u32,
        taken: usize,
        all: usize,
    ) -> Result<()> {
        if line == 0 || all == 0 {
            return Ok(());
        }
        self.branch(
            file,
            line,
            &Element::share_label(all, all),
            Count::Times((taken >= all).into()),
        )?;
        match taken {
            1.. if taken < all => {
                self.branch(file, line, &Element::share_label(taken, all), Count::Times(1))
            }
            _ => Ok(()),
        }
    }

    /// Declares a function and records how often the current test entered it.
    /// `lines` are its first and its last, or 0 if that is unknown.
    pub(crate) fn function(
        &mut self,
        file: Id,
        name: &str,
        lines: (u32, u32),
        count: Count,
    ) -> Result<()> {
        let id = self.catalogue.function(file, name, lines.0, lines.1)?;
        self.hit(id, count);
        Ok(())
    }

    /// Declares a column of a matrix or a table.
    pub(crate) fn named(&mut self, name: &str) -> Result<Id> {
        let files = self.catalogue.files.len();
        let id = self.catalogue.named(name)?;
        let file = self.catalogue.elements[id as usize].file;
        if file != NONE && (self.catalogue.files.len() > files || self.listed.is_empty()) {
            self.sightings.note(file, &Home::Unknown, self.format);
            self.link(file);
        }
        self.list(id);
        Ok(id)
    }

    /// Notes that the current input lists this line, by which builds are told apart.
    #[inline]
    pub(crate) fn list(&mut self, line: Id) {
        if self.is_listed.len() <= line as usize {
            self.is_listed.resize(self.catalogue.elements.capacity(), false);
        }
        if !std::mem::replace(&mut self.is_listed[line as usize], true) {
            self.listed.push(line);
        }
    }

    /// Records how often the current test ran an element.
    #[inline]
    pub(crate) fn hit(&mut self, element: Id, count: Count) {
        match count {
            Count::Times(0) => {}
            Count::Times(times) => self.ran.push((element, times)),
            Count::Corrupt => self.note_corrupt(element),
        }
    }

    #[cold]
    fn note_corrupt(&mut self, element: Id) {
        self.corrupt.entry(element).or_insert_with(|| self.origin.clone());
    }

    /// What has been recorded since the last call.
    pub(crate) fn take_hits(&mut self) -> Hits {
        match self.options.keep {
            Keep::Counts => Hits::from_counts(std::mem::take(&mut self.ran)),
            Keep::Rows | Keep::Tally => {
                Hits::from_ids(self.ran.drain(..).map(|(id, _)| id).collect())
            }
        }
    }

    /// Ends the current test's record.
    pub(crate) fn end_record(&mut self, name: RecordName) {
        let test = Test::new("", Verdict::Unknown, self.take_hits());
        self.add_record(name, test);
    }

    /// Adds coverage whose verdict is elsewhere. The name of `test` is not used.
    pub(crate) fn add_record(&mut self, name: RecordName, test: Test) {
        self.sightings.end_test();
        let name = self.run.map_or(name, RecordName::Run);
        self.records.push(Record { name, origin: self.origin.clone(), format: self.format, test });
    }

    /// Adds all of the current input's tests whose verdicts and coverage came together.
    pub(crate) fn add_tests(&mut self, tests: Vec<Test>) {
        self.tests.push((self.origin.clone(), tests));
    }

    /// Adds a result whose coverage is elsewhere.
    pub(crate) fn add_result(&mut self, mut result: TestResult) -> Result<()> {
        check_tests(self.results.len())?;
        if result.test.message.is_empty() {
            let first = result.test.stack.lines().map(str::trim).find(|line| !line.is_empty());
            result.test.message = first.unwrap_or_default().into();
        }
        self.results.push(TestResult {
            origin: self.origin.clone(),
            format: self.format.name,
            ..result
        });
        Ok(())
    }

    /// Notes tests that passed and that the input only counts. `cure` says how to have them named.
    pub(crate) fn add_unnamed_passes(&mut self, tests: usize, cure: &'static str) {
        self.unnamed_passes =
            (self.unnamed_passes.0.saturating_add(tests), cure.max(self.unnamed_passes.1));
    }

    /// Notes that a record which has no sound place or count is left out.
    #[cold]
    pub(crate) fn leave_out(&mut self, record: impl std::fmt::Display) {
        self.concern(Code::OddRecords, record.to_string());
    }

    /// Adds a subject to the one warning that all inputs share for this code.
    pub(crate) fn concern(&mut self, code: Code, subject: String) {
        self.concerns.add(code, &self.origin, subject);
    }

    pub(crate) fn warn_if(&mut self, warning: Option<Problem>) {
        warning.into_iter().for_each(|warning| self.warn(warning));
    }

    /// Warns of something in the current input.
    pub(crate) fn warn(&mut self, warning: Problem) {
        self.warnings.push(warning.in_file(&self.origin));
    }
}

/// Refuses one more test if there are this many already.
pub(crate) fn check_tests(tests: usize) -> Result<()> {
    if tests < limits::TESTS {
        Ok(())
    } else {
        Err(Problem::too_large("the number of tests", limits::TESTS))
    }
}
