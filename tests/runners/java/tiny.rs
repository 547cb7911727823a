//! The small program of `support::tiny`, in Java.

use super::run::POM;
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
