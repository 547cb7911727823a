//! Every part of a plan, with pytest and unittest.

use crosstab_runner::{Driver, Plan, Settings, Stop, TestCommand};

use crate::support::plans::Sample;
use crate::support::project::Project;

#[test]
fn pytest_follows_plans() {
    let tests = "import os, time\nfrom deep import answer\n\
        def test_one(): assert answer() == 42\ndef test_two(): assert answer() > 41\n\
        def test_passes(): assert answer()\ndef test_variable(): assert 'PLANNED' not in os.environ\n\
        def test_slow(): time.sleep(60 * ('SLOW' in os.environ))\n";
    Sample::new(
        "pytest",
        &[("deep.py", "def answer():\n    return 41\n"), ("test_deep.py", tests)],
    )
    .follows_plans();
}

#[test]
fn unittest_follows_plans() {
    let tests = "import os, time, unittest\nfrom deep import answer\nclass T(unittest.TestCase):\n \
        def test_one(self): assert answer() == 42\n def test_two(self): assert answer() > 41\n \
        def test_passes(self): assert answer()\n \
        def test_variable(self): assert 'PLANNED' not in os.environ\n \
        def test_slow(self): time.sleep(60 * ('SLOW' in os.environ))\n";
    let files = [("deep.py", "def answer():\n    return 41\n"), ("test_deep.py", tests)];
    Sample::new("python -m unittest", &files).follows_plans();
}

#[test]
fn pytest_is_not_started_once_cancelled() {
    let (project, settings) = (Project::planted("python"), Settings::default());
    let driver = Driver::new(&project.path(""), settings.clone()).unwrap();
    let suite = TestCommand::Words(vec!["pytest".into()]).build(&driver).unwrap();
    settings.cancel.cancel();
    assert!(matches!(suite.run(&Plan::default()), Err(Stop::Interrupted)));
}
