//! Every part of a plan, with Maven.

use super::run::POM;
use crate::support::plans::Sample;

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
        ("pom.xml", POM),
    ];
    Sample::new("mvn --offline test", &files).follows_plans();
}
