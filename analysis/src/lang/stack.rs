//! Reads the places out of a stack trace.

use foldhash::HashSet;

use super::family;
use crate::base::paths;

/// A path and a line.
type Frame = (String, u32);

/// The places in one line of text, however Python, Java, Rust, Go, JavaScript or .NET writes them.
fn places(text: &str) -> Vec<Frame> {
    let number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
    let mut places = Vec::new();
    for (at, mark) in text.match_indices("\", line ") {
        let path = text[..at].rsplit('"').next().unwrap_or_default();
        places.extend(number(&text[at + mark.len()..]).map(|line| (paths::normalise(path), line)));
    }
    // .NET writes `at Shop.Total() in /ci/Shop.cs:line 12`.
    if let Some((path, line)) =
        text.rsplit_once(") in ").and_then(|(_, at)| at.split_once(":line "))
    {
        places.extend(number(line).map(|line| (paths::normalise(path), line)));
    }
    for word in text.split(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | ',' | '[')) {
        let (method, place) = word.rsplit_once('(').unwrap_or(("", word));
        let Some((path, line)) = place
            .match_indices(':')
            .find_map(|(at, _)| Some((&place[..at], number(&place[at + 1..])?)))
        else {
            continue;
        };
        // Java gives only the file's name, after `module/package.Class.method`.
        let package =
            paths::file_name(method).rsplitn(3, '.').nth(2).filter(|_| !path.contains('/'));
        places.push((
            paths::normalise(&paths::join(&package.unwrap_or_default().replace('.', "/"), path)),
            line,
        ));
    }
    places
}

/// Each place in the texts once, from where the error was raised outwards.
pub fn innermost_first(texts: [&str; 2]) -> Vec<Frame> {
    let mut frames: Vec<Frame> = texts.into_iter().flat_map(str::lines).flat_map(places).collect();
    // Python alone prints the innermost frame last.
    if frames.iter().any(|(path, _)| family(path) == "py") {
        frames.reverse();
    }
    let mut seen = HashSet::default();
    frames.retain(|frame| seen.insert(frame.clone()));
    frames
}

/// Whether two runs of a test failed with the same kind of error at the same place. The values in
/// their messages may differ, as times and temporary paths do.
pub fn is_same_failure(first: &str, second: &str) -> bool {
    let shape = |text: &str| {
        let word = text.trim_start().split([':', ' ', '\n']).next().unwrap_or_default();
        let class = ["Error", "Exception"].iter().any(|end| word.ends_with(end));
        let mut frames = innermost_first([text, ""]).into_iter();
        (class.then(|| word.to_owned()), frames.find(|(path, _)| super::is_source(path)))
    };
    shape(first) == shape(second)
}

/// Whether a failure's message says only that the test ran out of its runner's time.
pub(crate) fn is_time_limit(message: &str) -> bool {
    const MARKS: [&str; 7] = [
        "timed out after",
        "test timed out",
        "exceeded timeout of",
        "timeout of ",
        "failed: timeout",
        "timeout >",
        "exceeded the deadline",
    ];
    let headline = message.lines().next().unwrap_or_default().to_lowercase();
    headline == "timed out"
        || !headline.contains("assert") && MARKS.iter().any(|mark| headline.contains(mark))
}

/// The first lines of what a failure says, without its frames and the source that they quote.
pub fn message_lines<'a>(message: &'a str, stack: &'a str) -> Vec<&'a str> {
    const MOST: usize = 12;
    // pytest marks them, after those of any error that caused this one.
    let all: Vec<&str> = stack.lines().collect();
    let marked = all.rsplit(|line| !line.starts_with("E ")).find(|lines| !lines.is_empty());
    let is_frame = |line: &&str| {
        let quotes_source = line
            .trim_start_matches(|c: char| " >".contains(c) || c.is_ascii_digit())
            .starts_with('|');
        quotes_source
            || line.trim_start().starts_with("at ")
            || line.starts_with("note: run with")
            || line.starts_with("stack backtrace:")
            || places(line).iter().any(|(path, _)| super::is_source(path))
    };
    let headline = message.lines().next().unwrap_or_default().trim();
    let after = all.iter().skip_while(|line| !line.contains(headline)).skip(1).copied();
    let rest: Vec<&str> = match marked {
        Some(lines) => lines.iter().skip(1).map(|line| &line[1..]).collect(),
        None if message.lines().nth(1).is_some() => {
            message.lines().skip(1).take_while(|line| !is_frame(line)).collect()
        }
        None => {
            after.take_while(|line| !is_frame(line) && !line.starts_with("Traceback")).collect()
        }
    };
    // An object's address tells nothing.
    let rest = rest.into_iter().filter(|line| !line.contains(" at 0x"));
    let lines = std::iter::once(headline).chain(rest).map(str::trim);
    lines.filter(|line| !line.is_empty()).take(MOST).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn traces_of_each_language() {
        let text = "\tat school.Report$1.average(Report.java:17)\n\
                    panicked at src/b.rs:19:5:\n at f (C:\\ci\\c.js:11:49)\n\t/ci/d.go:21 +0x4c5";
        let frames = |text| -> Vec<String> {
            let frames = super::innermost_first([text, text]).into_iter();
            frames.map(|(path, line)| format!("{path} {line}")).collect()
        };
        assert_eq!(
            frames(text),
            ["school/Report.java 17", "src/b.rs 19", "C:/ci/c.js 11", "/ci/d.go 21"]
        );
        assert_eq!(
            frames("File \"/my shop/a.py\", line 3, in f\nb.py:7: in g"),
            ["b.py 7", "/my shop/a.py 3"]
        );
    }

    #[test]
    fn a_failure_is_the_same_if_its_kind_and_place_are() {
        let first = "KeyError: 'a' at 12:30\nt.py:2: in test\nlib.py:7: KeyError";
        let is_same = |from, to| super::is_same_failure(first, &first.replace(from, to));
        assert!(is_same("'a' at 12:30", "'b' at 12:31"));
        assert!(!is_same("KeyError", "TypeError") && !is_same("lib.py:7", "lib.py:8"));
    }

    #[test]
    fn a_frame_of_dot_net() {
        assert_eq!(super::places("at A.B() in /my ci/A.cs:line 12"), [("/my ci/A.cs".into(), 12)]);
    }

    #[test]
    fn a_message_has_its_values_and_no_frames() {
        let rust =
            "thread 'a' panicked at src/b.rs:19:5:\nassertion failed\n  left: 1\nnote: run with it";
        assert_eq!(super::message_lines("assertion failed", rust), ["assertion failed", "left: 1"]);
        let pytest = "assert 1 == 2\nE   KeyError\nE   'a'\nt.py:2: in f\n    g()\nE   assert 1 == 2\nE    +  where 1 = g()";
        assert_eq!(
            super::message_lines("assert 1 == 2", pytest),
            ["assert 1 == 2", "+  where 1 = g()"]
        );
        let jest = "Error: not equal\n\nExpected: 2\n    at f (/ci/c.js:11:49)\nmore";
        assert_eq!(
            super::message_lines("Error: not equal", jest),
            ["Error: not equal", "Expected: 2"]
        );
    }
}
