//! `crosstab run -- mvn test` and `crosstab run -- gradle test`

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crosstab_analysis::{Dataset, Input, Verdict};
use crosstab_runner::{Driver, Plan, Settings, TestCommand};
use regex_lite::Regex;

use crate::support::project::{Project, Ran, setting};

/// One module with JUnit 5, in the versions of Debian's repository.
pub(crate) const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>b</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
<dependencies>
<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version></dependency>
<dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-params</artifactId><version>debian</version></dependency>
</dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin></plugins></build>
</project>";

const HAZARDS: &str = "library/src/main/java/shop/Hazards.java";
const MONEY: &str = "library/src/main/java/shop/Money.java";
const FAILING: [&str; 9] = [
    "five:shop.AwkwardTest#divides(int)[2]",
    "five:shop.AwkwardTest#made[2]",
    "five:shop.AwkwardTest$Inner#comparesMoney",
    "five:shop.SetUpTest",
    "five:shop.VintageTest#comparesMoney",
    "four:shop.AwkwardTest#comparesMoney",
    "four:shop.AwkwardTest#matchesMoney",
    "four:shop.CasesTest#divides[case]",
    "four:shop.SetUpTest",
];

/// How many tests passed and how many failed, by module and outermost class.
type Tally = BTreeMap<String, [usize; 2]>;

/// From the reports of Surefire or Gradle, which are then removed. The two word a test's name
/// in their own ways, so only its class is taken.
fn reported(project: &Project) -> Tally {
    let case =
        Regex::new(r#"(?s)<testcase [^>]*?classname="([\w.]+)[^>]*?(/>|>.*?</testcase>)"#).unwrap();
    let mut tally = Tally::new();
    for (path, bytes) in project.files() {
        if !path.file_name().unwrap().to_string_lossy().starts_with("TEST-") {
            continue;
        }
        let module = path.iter().next().unwrap().to_string_lossy();
        for found in case.captures_iter(&String::from_utf8_lossy(&bytes)) {
            let failed = ["<failure", "<error"].iter().any(|tag| found[2].contains(tag));
            if !found[2].contains("<skipped") {
                tally.entry(format!("{module}:{}", &found[1])).or_default()[usize::from(failed)] +=
                    1;
            }
        }
        fs::remove_file(project.path(&path)).unwrap();
    }
    tally
}

fn kept(project: &Project) -> Vec<(String, Verdict)> {
    let pack = Input::from_bytes("run", fs::read(project.path("run.xtab")).unwrap());
    let data = Dataset::read(vec![pack], &Default::default()).unwrap();
    data.tests().map(|test| (test.name, test.verdict)).collect()
}

fn failing(project: &Project) -> BTreeSet<String> {
    let failed = kept(project).into_iter().filter(|(_, verdict)| *verdict == Verdict::Failed);
    failed.map(|(name, _)| name).collect()
}

/// Runs the awkward project both ways.
fn agrees_with_bare(project: &Project, command: &str) {
    assert!(!project.attempt(command).0);
    let bare = reported(project);
    let ran = project.run(&format!("-o run.xtab -- {command}"));
    ran.exits(1);
    assert_eq!(reported(project), bare, "the build's own verdicts have changed");

    let mut ours = Tally::new();
    for (name, verdict) in kept(project).iter().filter(|(_, verdict)| *verdict != Verdict::Skipped)
    {
        let class = name.split(['#', '$']).next().unwrap();
        ours.entry(class.into()).or_default()[usize::from(*verdict == Verdict::Failed)] += 1;
    }
    assert_eq!(ours, bare);
    assert_eq!(failing(project), FAILING.map(String::from).into());
    has_the_awkward_coverage(&ran);
}

fn has_the_awkward_coverage(ran: &Ran) {
    for (file, mark, expected) in [
        (HAZARDS, "before", (2, 3)),
        (HAZARDS, "threw", (2, 3)),
        (HAZARDS, "after", (0, 3)),
        (HAZARDS, "broken", (2, 0)),
        (HAZARDS, "shared", (5, 8)),
        (MONEY, "equals", (3, 0)),
        (MONEY, "worded", (0, 1)),
    ] {
        assert_eq!(ran.ran(file, mark), expected, "{mark}");
    }
    assert_eq!(ran.counts()["library/src/main/java/shop/Unused.java:5"], [0, 0, 9, 10]);
}

/// Plans some tests of each kind, and then has the build run the failing ones by itself.
fn runs_only_what_is_named(project: &Project, command: &str) {
    let driver = Driver::new(&project.path(""), Settings::default()).unwrap();
    let suite = TestCommand::Words(shlex::split(command).unwrap()).build(&driver).unwrap();
    let passing = [
        "five:shop.AwkwardTest#divides(int)[3]",
        "five:shop.AwkwardTest#made[1]",
        "five:shop.VintageTest#passes",
        "four:shop.AwkwardTest#runsAFailingTestItself",
    ];
    let round = suite.run(&Plan::only(passing)).unwrap();
    assert_eq!(Vec::from_iter(round.tests.iter().map(|test| &*test.name)), passing);
    assert!(round.failing().count() == 0 && round.suite_failures.is_empty());
    // That run passed, and must not be taken for the result of the whole suite.
    assert_eq!(reported(project), Tally::new(), "only a whole run leaves reports");
    assert!(!project.attempt(command).0);
    assert_eq!(reported(project).values().map(|[_, failed]| failed).sum::<usize>(), FAILING.len());

    let again = [0, 2, 3, 6, 7, 8].map(|at| FAILING[at]);
    assert!(!project.attempt(&suite.rerun_command(&again)).0);
    let expected = [
        ("five:shop.AwkwardTest", [2, 2]),
        ("five:shop.SetUpTest", [0, 1]),
        ("four:shop.AwkwardTest", [0, 1]),
        ("four:shop.CasesTest", [1, 1]),
        ("four:shop.SetUpTest", [0, 1]),
    ];
    assert_eq!(reported(project), expected.map(|(class, tests)| (class.into(), tests)).into());
}

#[test]
fn finds_the_fault_with_jacoco_s_counts_and_the_line_that_threw() {
    let project = Project::planted("java");
    project.write("pom.xml", POM);
    let ran = project.run("-o run.xtab -- mvn --offline test");
    let [threw, called, at_load] = ["Report.java:17", "Report.java:21", "Scale.java:4"]
        .map(|end| format!("src/main/java/school/{end}"));
    ran.finds_the_fault("java", "jacoco-xml", &[&threw, &called, &at_load]);
    assert_eq!([ran.counts()[&threw], ran.counts()[&called]], [[3, 4, 0, 5], [2, 1, 1, 8]]);
    let functions = project.crosstab("locate run.xtab --by function");
    assert!(functions.exits(0).stdout.contains("Report.average"));
}

#[test]
fn the_project_s_wrapper_is_chosen_and_a_script_is_seen_through() {
    let project = Project::planted("java");
    project.write("pom.xml", POM);
    project.write("mvnw", "#!/bin/sh\nexec mvn --offline \"$@\"\n");
    project.write("check.sh", "./mvnw test\n");
    project.shell("chmod +x mvnw");
    assert_eq!(project.run("").exits(1).says("./mvnw test").totals(), (3, 9));
    assert_eq!(project.run("-- sh check.sh").exits(1).totals(), (3, 9));
}

#[test]
fn maven_agrees_with_the_bare_command_and_follows_a_plan() {
    let project = Project::hazards("java");
    agrees_with_bare(&project, "mvn test --fail-at-end");
    runs_only_what_is_named(&project, "mvn test --fail-at-end");
}

#[test]
fn gradle_agrees_with_the_bare_command_and_follows_a_plan() {
    let project = Project::hazards("java");
    project.write("gradlew", "#!/bin/sh\nexec gradle \"$@\"\n");
    project.shell("chmod +x gradlew");
    agrees_with_bare(&project, "./gradlew --offline test --continue");
    runs_only_what_is_named(&project, "gradle --offline test --continue");

    let passes = "gradle --offline :five:test --tests *.passes";
    project.shell(passes);
    project.run(&format!("-- {passes}")).exits(0).says("passed");
}

#[test]
fn forks_and_a_project_s_own_jacoco_change_nothing() {
    let project = Project::hazards("java");
    let own = setting("JACOCO_AGENT");
    let own = format!("'-Dmore.arguments=-javaagent:{}=includes=shop.*'", own.display());
    has_the_awkward_coverage(
        &project.run(&format!("-- mvn test -fae -DforkCount=2 -DreuseForks=false {own}")),
    );
    let recorded = || {
        let bytes = fs::read(project.path("four/jacoco.exec")).unwrap();
        fs::remove_file(project.path("four/jacoco.exec")).unwrap();
        // The probes follow the name and the times of the session.
        let probes = bytes.windows(5).position(|part| part == b"shop/").unwrap();
        (bytes[probes..].to_vec(), reported(&project))
    };
    recorded();
    let command = format!("mvn test -pl four -am -Dtest=CasesTest -DfailIfNoTests=false {own}");
    project.attempt(&command);
    let bare = recorded();
    project.run(&format!("--retries 1 -- {command}")).exits(1);
    assert_eq!(recorded(), bare);

    // In Maven's own JVM there is no argLine, and no module's folder to name the tests by.
    let ran = project.run("-- mvn test -pl four -am -DforkCount=0");
    assert_eq!((ran.exits(1).totals(), ran.ran(HAZARDS, "threw")), ((4, 3), (1, 1)));
}

#[test]
fn an_exit_or_a_hang_keeps_its_lines_and_stops_no_other_test() {
    let project = Project::hazards("java");
    let command = "mvn test -pl five -am -Dtest=Fatal -DfailIfNoTests=false";
    assert!(!project.attempt(&format!("{command} -Dtest=Fatal#exits")).0);
    let ran = project.run(&format!("--timeout 10 -o run.xtab -- {command}"));
    assert_eq!(ran.exits(1).totals(), (2, 1));
    assert_eq!(
        failing(&project),
        ["exits", "hangs"].map(|test| format!("five:shop.Fatal#{test}")).into()
    );
    assert_eq!((ran.ran(HAZARDS, "leave"), ran.ran(HAZARDS, "hang")), ((1, 0), (1, 0)));
    assert_eq!(reported(&project), Tally::new(), "the bare command dies before it reports");
}

#[test]
fn what_cannot_be_measured_or_built_is_refused_with_the_cure() {
    let project = Project::planted("java");
    project.write("pom.xml", POM);
    project.write("src/main/java/school/Broken.java", "class Broken { int x = missing; }");
    project.run("-- mvn --offline test").exits(2).says("cannot find symbol");

    let project = project.with("CROSSTAB_JACOCO", "absent.jar");
    project.run("-- mvn --offline test").exits(2).says("absent.jar").says("mvn dependency:get");
    let project = project.with("CROSSTAB_JACOCO", "/usr/share/java/junit4.jar");
    project.run("-- mvn --offline test").exits(2).says("is not JaCoCo's agent");
}

/// [`POM`] with this library in the place of JUnit 5.
pub(super) fn pom_with([group, name, version]: [&str; 3]) -> String {
    let (start, rest) = POM.split_once("<dependency>").unwrap();
    let end = rest.rsplit_once("</dependency>").unwrap().1;
    let library = format!(
        "<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    );
    format!("{start}<dependency>{library}</dependency>{end}")
}

/// A project whose one test class, `SumTest`, has this source and needs this library.
fn with_one_class(library: [&str; 3], source: &str) -> Project {
    let project = Project::of(&[("pom.xml", &pom_with(library))]);
    project.write(
        "src/main/java/Sum.java",
        "class Sum {\n static int of(int x) {\n  if (x == 1)\n   return 0; // fault\n  return x;\n }\n\
         static void hang() throws Exception {\n  new java.io.File(System.getenv(\"MARKER\")).createNewFile();\n\
         Thread.sleep(Long.MAX_VALUE);\n }\n}\n",
    );
    project.write("src/test/java/SumTest.java", source);
    project
}

#[test]
fn testng_s_verdicts_are_seen_and_ctrl_c_ranks_a_hang() {
    let project = with_one_class(
        ["org.testng", "testng", "debian"],
        r#"import org.testng.annotations.*;
        public class SumTest {
            @DataProvider Object[][] numbers() { return new Object[][] {{1}, {2}}; }
            @Test(dataProvider = "numbers") public void adds(int x) { assert Sum.of(x) == x; }
            @Test(dependsOnMethods = "adds") public void waits() {}
            @Test(expectedExceptions = Error.class) public void raises() { throw new Error(); }
            @Test(priority = 9) public void hangs() throws Exception { if (Boolean.getBoolean("hang")) Sum.hang(); }
        }"#,
    );
    let ran = project.run("-o run.xtab -- mvn --offline test");
    assert_eq!(
        (ran.exits(1).totals(), ran.ran("src/main/java/Sum.java", "fault")),
        ((1, 3), (1, 0))
    );
    assert_eq!(failing(&project), ["SumTest#adds".to_owned()].into());

    let ran = project.interrupted("why --format json -- mvn --offline test -Dhang=true");
    let failures = ran.exits(130).failures();
    assert!(failures.len() == 2 && failures["SumTest#hangs"].contains("was hanging"));
    assert!(ran.stdout.contains("Sum.hang"));
}

#[test]
fn junit_3_s_cases_of_one_name_keep_their_verdicts() {
    for version in ["3.x", "4.x"] {
        let project = with_one_class(
            ["junit", "junit", version],
            r#"import junit.framework.*;
            public class SumTest extends TestCase {
                int x;
                SumTest(int x) { super("testAdds"); this.x = x; }
                public void testAdds() { assertEquals(x, Sum.of(x)); }
                public static Test suite() {
                    TestSuite all = new TestSuite();
                    for (int x = 1; x < 4; x++) all.addTest(new SumTest(x));
                    return all;
                }
            }"#,
        );
        let ran = project.run("-- mvn --offline test");
        assert_eq!(
            (ran.exits(1).totals(), ran.ran("src/main/java/Sum.java", "fault")),
            ((1, 2), (1, 0))
        );
    }
}
