//! Checks a study that `crosstab inject` makes.

use std::collections::BTreeMap;
use std::fs;

use crosstab_analysis::{Case, Dataset, Input, Verdict};

use crate::support::project::Ran;
use crate::support::tiny::Tiny;

impl Tiny {
    /// The study and its patches go beside the project.
    pub(crate) fn inject(&self, options: &str) -> Ran<'_> {
        self.project.crosstab(&format!(
            "inject -o ../study.xtab --patches ../patches {options} {}",
            self.command
        ))
    }

    pub(crate) fn cases(&self) -> BTreeMap<String, Dataset> {
        let pack =
            Input::from_bytes("study.xtab", fs::read(self.project.path("../study.xtab")).unwrap());
        let cases = Case::find(vec![pack], &Default::default()).unwrap();
        cases
            .iter()
            .map(|case| (case.name().into(), case.read(&Default::default()).unwrap()))
            .collect()
    }

    pub(crate) fn patch(&self, case: &str) -> String {
        fs::read_to_string(self.project.path(format!("../patches/{case}.patch"))).unwrap()
    }
}

/// Each injector gives a case whose fault is where its patch is, and `evaluate` finds them all.
pub(crate) fn makes_a_study(tiny: &Tiny, injectors: &str) {
    let before = tiny.project.files();
    tiny.inject(&format!("--faults 1,2 --cases 2 --samples 1 --injectors {injectors}")).exits(0);
    assert!(tiny.project.files() == before);
    assert!(!tiny.project.path("../study.xtab.trials").exists());

    let source = fs::read_to_string(tiny.project.path(tiny.file)).unwrap();
    let tests_start = source.lines().take_while(|line| *line != "#[cfg(test)]").count() as u32;
    let cases = tiny.cases();
    for name in injectors.split(',').chain(["2-faults"]) {
        assert!(cases.contains_key(&format!("{name}-1")), "{name}");
    }
    for (name, case) in &cases {
        assert_eq!(case.known_faults().len(), if name.starts_with('2') { 2 } else { 1 });
        assert_eq!(case.tests().len(), 3);
        assert!(case.tests().any(|test| test.verdict == Verdict::Failed));
        assert!(case.lines().iter().all(|&(file, line)| file == tiny.file && line <= tests_start));
        let patch = tiny.patch(name);
        let removed = patch.lines().skip(2).filter_map(|line| line.strip_prefix('-'));
        for line in removed.map(|text| source.lines().position(|it| it == text).unwrap() + 1) {
            let marks = |line: usize| {
                case.known_faults().concat().contains(&format!("{}:{line}", tiny.file))
            };
            let is_gone = patch.contains("{}") && (line.saturating_sub(3)..=line + 1).any(marks);
            assert!(marks(line) || is_gone, "{name}: {:?}\n{patch}", case.known_faults());
        }
    }

    let evaluated = tiny.project.crosstab("evaluate ../study.xtab -m ochiai -f json");
    let report: serde_json::Value = serde_json::from_str(&evaluated.exits(0).stdout).unwrap();
    assert_eq!(report["cases"].as_array().unwrap().len(), cases.len());
    for case in report["cases"].as_array().unwrap() {
        let (name, tags) = (case["case"].as_str().unwrap(), &case["tags"]);
        let kind = name.rsplit_once('-').unwrap().0;
        let [injector, faults] = if kind == "2-faults" { ["several", "2"] } else { [kind, "1"] };
        assert_eq!(
            [&tags["injector"], &tags["faults"], &tags["program"]],
            [injector, faults, "my project"]
        );
        assert_eq!(case["spurious_failures"], 0, "{name}");
    }
}
