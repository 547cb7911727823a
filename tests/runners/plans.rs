//! Every part of a plan, through the runner library, with each real runner.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use crosstab_experiment::Lab;
use crosstab_runner::{Driver, Measure, Plan, Round, Settings, Status, Stop, TestCommand};

use crate::project::{Project, setting};

/// A project whose tests `one` and `two` fail until the 41 in its source becomes 42. It also has
/// the tests `passes`, `variable` (which fails if `PLANNED` is set) and `slow` (if `SLOW` is).
struct Sample {
    project: Project,
    command: TestCommand,
    source: &'static str,
}

/// The last word of each failing test's name.
fn failing(round: &Round) -> BTreeSet<&str> {
    round.failing().map(|name| name.rsplit([' ', '_']).next().unwrap()).collect()
}

impl Sample {
    fn new(command: &str, files: &[(&'static str, &str)]) -> Self {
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

    fn follows_plans(&self) {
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
        let lab = Lab::new(&self.project.path(""), self.command.clone(), settings).unwrap();
        for (answer, status) in [("41", Status::Failed), ("42", Status::Passed)] {
            let text = self.project.read(self.source).replace("41", answer);
            let suite = lab.build(&[(self.source.into(), Some(text.into()))].into());
            let round = suite.unwrap().unwrap().run(&Plan::only([one])).unwrap();
            assert_eq!(round.tests[0].status, status);
        }
        assert!(self.project.files() == before);
    }
}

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
fn javascript_follows_plans() {
    let tests = "const answer = require('./deep');\n\
        test('t one', () => expect(answer()).toBe(42));\ntest('t two', () => expect(answer()).toBe(42));\n\
        test('t passes', () => { answer(); });\n\
        test('t variable', () => expect(process.env.PLANNED).toBe(undefined));\n\
        test('t slow', () => { while (process.env.SLOW); });\n";
    let source = "module.exports = () => {\n  return 41;\n};\n";
    let sample = Sample::new(
        "npx jest",
        &[("deep.js", source), ("deep.test.js", tests), ("package.json", "{}")],
    );
    std::os::unix::fs::symlink(setting("NODE_MODULES"), sample.project.path("node_modules"))
        .unwrap();
    sample.follows_plans();
}

fn rust_sample(command: &str) -> Sample {
    let source = "pub fn answer() -> u32 {\n    41\n}\n\
        #[test] fn one() { assert_eq!(answer(), 42) }\n#[test] fn two() { assert_eq!(answer(), 42) }\n\
        #[test] fn passes() { answer(); }\n\
        #[test] fn variable() { assert!(std::env::var(\"PLANNED\").is_err()) }\n\
        #[test] fn slow() { while std::env::var(\"SLOW\").is_ok() { std::thread::park() } }\n";
    let manifest = "[package]\nname = \"deep\"\nedition = \"2021\"\n";
    Sample::new(command, &[("src/lib.rs", source), ("Cargo.toml", manifest)])
}

#[test]
fn cargo_follows_plans() {
    rust_sample("cargo test --lib").follows_plans();
}

#[test]
fn cargo_nextest_follows_plans() {
    rust_sample("cargo nextest run --no-fail-fast").follows_plans();
}

#[test]
fn go_follows_plans() {
    let tests = "package deep\nimport (\"os\"; \"testing\"; \"time\")\n\
        func Test_one(t *testing.T) { if Answer() != 42 { t.Fail() } }\n\
        func Test_two(t *testing.T) { if Answer() != 42 { t.Fail() } }\n\
        func Test_passes(t *testing.T) { Answer() }\n\
        func Test_variable(t *testing.T) { if os.Getenv(\"PLANNED\") != \"\" { t.Fail() } }\n\
        func Test_slow(t *testing.T) { if os.Getenv(\"SLOW\") != \"\" { time.Sleep(time.Minute) } }\n";
    let source = "package deep\n\nfunc Answer() int {\n\treturn 41\n}\n";
    let files =
        [("deep.go", source), ("deep_test.go", tests), ("go.mod", "module deep\ngo 1.20\n")];
    Sample::new("go test ./...", &files).follows_plans();
}

#[test]
fn maven_follows_plans() {
    let source = "class Deep {\n    static int answer() {\n        return 41;\n    }\n}\n";
    let tests = "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\n\
        class DeepTest {\n@Test void t_one() { assertEquals(42, Deep.answer()); }\n\
        @Test void t_two() { assertEquals(42, Deep.answer()); }\n@Test void t_passes() { Deep.answer(); }\n\
        @Test void t_variable() { assertNull(System.getenv(\"PLANNED\")); }\n\
        @Test void t_slow() { while (System.getenv(\"SLOW\") != null); }\n}\n";
    let files = [
        ("src/main/java/Deep.java", source),
        ("src/test/java/DeepTest.java", tests),
        ("pom.xml", crate::java::POM),
    ];
    Sample::new("mvn --offline test", &files).follows_plans();
}

#[test]
fn ctest_follows_plans() {
    let source = "#include <stdlib.h>\n#include <unistd.h>\nint answer(void) {\n  return 41;\n}\n\
        int main(int count, char **words) {\n  switch (words[1][0]) {\n  case 'p': return !answer();\n\
        case 'v': return getenv(\"PLANNED\") != 0;\n  case 's': return sleep(getenv(\"SLOW\") ? 60 : 0);\n\
        default: return answer() != 42;\n  }\n}\n";
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(deep C)\nenable_testing()\n\
        add_executable(deep deep.c)\nforeach(name one two passes variable slow)\n\
        add_test(NAME ${name} COMMAND deep ${name})\nendforeach()\n";
    let sample =
        Sample::new("ctest --test-dir build", &[("deep.c", source), ("CMakeLists.txt", lists)]);
    sample.project.shell("cmake -B build -DCMAKE_C_FLAGS=--coverage && cmake --build build");
    sample.follows_plans();
}

#[test]
fn ctest_follows_plans_for_the_cases_of_a_program() {
    let source = "#include <gtest/gtest.h>\nint answer() {\n  return 41;\n}\n\
        TEST(T, _one) { EXPECT_EQ(answer(), 42); }\nTEST(T, _two) { EXPECT_EQ(answer(), 42); }\n\
        TEST(T, _passes) { answer(); }\nTEST(T, _variable) { EXPECT_FALSE(getenv(\"PLANNED\")); }\n\
        TEST(T, _slow) { sleep(getenv(\"SLOW\") ? 60 : 0); }\n";
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(deep CXX)\nenable_testing()\n\
        add_executable(deep deep.cpp)\ntarget_link_libraries(deep gtest gtest_main pthread)\n\
        add_test(NAME all COMMAND deep)\n";
    let sample =
        Sample::new("ctest --test-dir build", &[("deep.cpp", source), ("CMakeLists.txt", lists)]);
    sample.project.shell("cmake -B build -DCMAKE_CXX_FLAGS=--coverage && cmake --build build");
    sample.follows_plans();
}

#[test]
fn pytest_is_not_started_once_cancelled() {
    let (project, settings) = (Project::planted("python"), Settings::default());
    let driver = Driver::new(&project.path(""), settings.clone()).unwrap();
    let suite = TestCommand::Words(vec!["pytest".into()]).build(&driver).unwrap();
    settings.cancel.cancel();
    assert!(matches!(suite.run(&Plan::default()), Err(Stop::Interrupted)));
}
