//! Every part of a plan, through the runner library.

use std::collections::BTreeSet;
use std::time::Duration;

use crosstab_experiment::Lab;
use crosstab_runner::{Driver, Measure, Plan, Round, Scratch, Settings, Status, TestCommand};

use crate::support::project::Project;

/// A project whose tests `one` and `two` fail until the 41 in its source becomes 42. It also has
/// the tests `passes`, `variable` (which fails if `PLANNED` is set) and `slow` (if `SLOW` is).
pub(crate) struct Sample {
    pub(crate) project: Project,
    command: TestCommand,
    source: &'static str,
}

/// The last word of each failing test's name.
fn failing(round: &Round) -> BTreeSet<&str> {
    round.failing().map(|name| name.rsplit([' ', '_']).next().unwrap()).collect()
}

impl Sample {
    pub(crate) fn new(command: &str, files: &[(&'static str, &str)]) -> Self {
        let project = Project::empty();
        files.iter().for_each(|(name, text)| project.write(name, text));
        Self {
            project,
            command: TestCommand::Words(shlex::split(command).unwrap()),
            source: files[0].0,
        }
    }

    fn driver(&self) -> Driver {
        let program = Some(env!("CARGO_BIN_EXE_crosstab").into());
        Driver::new(&self.project.path(""), Settings { program, ..Settings::default() }).unwrap()
    }

    pub(crate) fn follows_plans(&self) {
        let driver = self.driver();
        let suite = self.command.build(&driver).unwrap();
        let all = suite.run(&Plan::default()).unwrap();
        assert_eq!((all.tests.len(), failing(&all)), (5, ["one", "two"].into()));
        let [one, passes, variable, slow] = ["one", "passes", "variable", "slow"].map(|end| {
            all.tests.iter().find(|test| test.name.ends_with(end)).unwrap().name.clone()
        });
        let data = all.into_dataset().unwrap();
        assert!(
            data.lines_run_by(&one).unwrap().iter().any(|(file, ..)| file.ends_with(self.source))
        );

        let plan = Plan { measure: Measure::Nothing, ..Plan::only([&one, &passes]) };
        let rounds = suite.repeat(&plan, 2).unwrap();
        assert_eq!(rounds.len(), 2);
        for round in &rounds {
            assert_eq!((round.tests.len(), failing(round)), (2, ["one"].into()));
            assert!(!round.is_measured());
        }

        let with = |name: &str, test| Plan {
            environment: vec![(name.into(), "1".into())],
            ..Plan::only([test])
        };
        assert_eq!(failing(&suite.run(&with("PLANNED", &variable)).unwrap()), ["variable"].into());
        let hurried = Plan { timeout: Some(Duration::from_secs(1)), ..with("SLOW", &slow) };
        assert!(suite.run(&hurried).unwrap().tests[0].message.contains("timed out"));
        assert!(suite.run(&Plan::only([&variable])).unwrap().tests[0].status == Status::Passed);

        assert!(!self.project.attempt(&suite.rerun_command(&[&one, &passes])).0);
        assert!(self.project.attempt(&suite.rerun_command(&[&passes, &variable])).0);
        self.is_mended_in_a_copy_only(&one);
    }

    fn is_mended_in_a_copy_only(&self, one: &str) {
        let before = self.project.files();
        let settings = self.driver().settings().clone();
        let (root, scratch) =
            (self.project.path("").canonicalize().unwrap(), Scratch::new().unwrap());
        let lab = Lab::in_copy([&root, &root], scratch, self.command.clone(), settings).unwrap();
        for (answer, status) in [("41", Status::Failed), ("42", Status::Passed)] {
            let text = self.project.read(self.source).replace("41", answer);
            let suite = lab.build(&[(self.source.into(), Some(text.into()))].into());
            let round = suite.unwrap().unwrap().run(&Plan::only([one])).unwrap();
            assert_eq!(round.tests[0].status, status);
        }
        assert!(self.project.files() == before);
    }
}
