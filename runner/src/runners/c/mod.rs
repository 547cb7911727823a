//! The runners of C and C++, whose programs the user has built with coverage.

pub(super) mod ctest;
pub(super) mod framework;

/// The variables that a launcher such as `env A=1` sets, in the words up to the program.
fn assigned(head: &[String]) -> impl Iterator<Item = (&str, &str)> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    head.iter().filter_map(move |word| word.split_once('=').filter(|(name, _)| is_name(name)))
}
