//! The arguments that make Maven or Gradle run just some tests.
//!
//! Neither can pick one case of a parameterised test, so all of its cases run.

use std::collections::{BTreeMap, BTreeSet};

use crate::process::words::without;

/// The parts of a name such as `core:shop.CartTest#adds(int)[2]`.
struct Name<'a> {
    module: Option<&'a str>,
    class: &'a str,
    /// Absent if the class itself failed.
    method: Option<&'a str>,
    has_cases: bool,
}

fn parse(name: &str) -> Name<'_> {
    let (place, rest) = name.split_once('#').unwrap_or((name, ""));
    let (module, class) = place.rsplit_once(':').map_or((None, place), |(a, b)| (Some(a), b));
    let method = rest.split(['(', '[']).next().and_then(|method| method.split(" #").next());
    // JUnit 4 has the cases' brackets straight after the method, where a filter must match them.
    let has_cases = method.is_some_and(|method| rest[method.len()..].starts_with('['));
    Name { module, class, method: method.filter(|method| !method.is_empty()), has_cases }
}

pub(super) fn maven(arguments: &[String], names: &[&str]) -> Vec<String> {
    let names: Vec<Name> = names.iter().map(|name| parse(name)).collect();
    let pattern = |name: &Name| match name.method {
        Some(method) if name.has_cases => format!("{}#{method}+{method}[*]", name.class),
        Some(method) => format!("{}#{method}", name.class),
        None => name.class.to_owned(),
    };
    let patterns = Vec::from_iter(names.iter().map(pattern).collect::<BTreeSet<_>>());
    let mut words = without(arguments, &["-Dtest"], &[]);
    words.push(format!("-Dtest={}", patterns.join(",")));
    if names.iter().any(|name| name.module.is_some()) {
        // The other modules are still built. Surefire 3 reads the first of these, and 2 the second.
        let lenient = ["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"];
        words.extend(lenient.map(String::from));
    }
    words
}

/// Gradle fails a test task whose filter matches nothing, so each module's task is named with its
/// own tests. `is_top` says that the command runs in the build's top folder.
pub(super) fn gradle(arguments: &[String], names: &[&str], is_top: bool) -> Vec<String> {
    let mut words = without(arguments, &[], &["--tests"]);
    let task_of = |word: &str| word.rsplit(':').next().unwrap_or_default().to_owned();
    let is_test_task = |word: &String| {
        let task = task_of(word);
        !word.starts_with('-') && !word.contains('/') && (task == "test" || task.ends_with("Test"))
    };
    let is_excluded = |at: usize| at > 0 && ["-x", "--exclude-task"].contains(&&*words[at - 1]);
    let found = (0..words.len()).rfind(|&at| is_test_task(&words[at]) && !is_excluded(at));
    let task = found.map_or("test".to_owned(), |at| task_of(&words.remove(at)));
    words.retain(|word| word != "check" && word != "build");

    let mut by_module: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for Name { module, class, method, has_cases } in names.iter().map(|name| parse(name)) {
        let filter = method.map_or(class.to_owned(), |method| format!("{class}.{method}"));
        let cases = has_cases.then(|| format!("{filter}[*]"));
        by_module.entry(module).or_default().extend(cases.into_iter().chain([filter]));
    }
    for (module, filters) in by_module {
        words.push(match module {
            Some(folder) => format!("{}:{task}", folder.replace('/', ":")),
            None if is_top => format!(":{task}"),
            None => task.clone(),
        });
        words.extend(filters.into_iter().flat_map(|filter| ["--tests".to_owned(), filter]));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    const NAMES: [&str; 4] =
        ["a.B#sums(int)[1]", "a.B#sums(int)[2]", "lib/core:a.C#fits[0: x:y]", "lib/core:a.D"];

    #[test]
    fn maven_s_own_filter_is_replaced() {
        assert_eq!(
            maven(&words("-q test -Dtest=Old"), &NAMES[..2]),
            words("-q test '-Dtest=a.B#sums'")
        );
        assert_eq!(maven(&[], &NAMES)[0], "-Dtest=a.B#sums,a.C#fits+fits[*],a.D");
    }

    #[test]
    fn gradle_gets_a_task_for_each_module() {
        assert_eq!(
            gradle(&words("--offline check -x slowTest"), &NAMES, true),
            words(
                "--offline -x slowTest :test --tests a.B.sums lib:core:test --tests a.C.fits --tests a.C.fits[*] --tests a.D"
            )
        );
        assert_eq!(
            gradle(&words("app:slowTest --tests Old"), &["a.B#x #2"], false),
            words("slowTest --tests a.B.x")
        );
    }
}
