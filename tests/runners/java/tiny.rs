//! The small program of `support::tiny`, in Java, and projects of one class.

use super::run::{POM, pom_with};
use crate::support::project::Project;
use crate::support::tiny::{Tiny, tiny};

pub(crate) fn java() -> Tiny {
    let fee = r#"package shop;
class Fee {
    static int total(int a, int b) {
        return a + b;
    }
    static String label(int n) {
        String word = "few";
        if (total(n, 0) > 2) {
            word = "many";
        }
        return word;
    }
}
"#;
    let tests = r#"package shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import org.junit.jupiter.api.Test;
class FeeTest {
    @Test void total() { assertEquals(5, Fee.total(2, 3)); }
    @Test void few() { assertEquals("few", Fee.label(2)); }
    @Test void many() { assertEquals("many", Fee.label(3)); }
}
"#;
    let files = [
        ("src/main/java/shop/Fee.java", fee),
        ("src/test/java/shop/FeeTest.java", tests),
        ("pom.xml", POM),
    ];
    tiny(&files, "-- mvn -o -q test")
}

#[derive(Clone, Copy)]
pub(super) enum Framework {
    Jupiter,
    JUnit4,
    TestNg,
}

/// A project for both Maven and Gradle, with the class `shop.Fee` and these test methods.
pub(super) fn project(framework: Framework, fee: &str, tests: &str) -> Project {
    let (library, jars, task, [asserts, test]) = match framework {
        Framework::Jupiter => (
            ["org.junit.jupiter", "junit-jupiter-engine", "debian"],
            "junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-engine \
             junit-platform-launcher opentest4j apiguardian-api",
            "useJUnitPlatform",
            ["org.junit.jupiter.api.Assertions", "org.junit.jupiter.api.Test"],
        ),
        Framework::JUnit4 => (
            ["junit", "junit", "4.x"],
            "junit4 hamcrest",
            "useJUnit",
            ["org.junit.Assert", "org.junit.Test"],
        ),
        Framework::TestNg => (
            ["org.testng", "testng", "debian"],
            "testng jcommander",
            "useTestNG",
            ["org.testng.AssertJUnit", "org.testng.annotations.Test"],
        ),
    };
    let gradle = format!(
        "apply plugin: 'java'\ntest.{task}()\ndependencies {{\n\
         testImplementation files('{jars}'.split(' ').collect {{ \"/usr/share/java/${{it}}.jar\" }})\n}}\n"
    );
    let tests = format!(
        "package shop;\nimport static {asserts}.assertEquals;\nimport {test};\npublic class FeeTest {{{tests}\n}}\n"
    );
    Project::of(&[
        ("pom.xml", &pom_with(library)),
        ("build.gradle", &gradle),
        ("settings.gradle", ""),
        ("src/main/java/shop/Fee.java", fee),
        ("src/test/java/shop/FeeTest.java", &tests),
    ])
}
