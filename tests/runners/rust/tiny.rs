//! The small program of `support::tiny`, in Rust.

use crate::support::tiny::{Tiny, tiny};

pub(crate) fn rust() -> Tiny {
    let fee = r#"#![deny(warnings)]
pub fn total(a: i32, b: i32) -> i32 {
    a + b
}
pub fn label(n: i32) -> &'static str {
    let mut word: &str = "few";
    if total(n, 0) > 2 {
        word = "many";
    }
    word
}
#[cfg(test)]
mod tests {
    #[test] fn total() { assert_eq!(super::total(2, 3), 5); }
    #[test] fn few() { assert_eq!(super::label(2), "few"); }
    #[test] fn many() { assert_eq!(super::label(3), "many"); }
}
"#;
    let manifest = "[package]\nname = \"fee\"\nedition = \"2024\"\n[workspace]\n";
    let tiny = tiny(&[("src/lib.rs", fee), ("Cargo.toml", manifest)], "-- cargo test --lib");
    tiny.project.shell("cargo generate-lockfile");
    tiny
}
