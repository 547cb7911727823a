//! Catch2's JUnit report, which has an entry named `case/section` for each section.

use std::collections::HashSet;

use quick_xml::events::Event;

use super::xml::{attribute, unescaped};
use crate::model::Status;
use crate::runners::c::framework::transcript::{CaseResult, Transcript, Unnamed};

/// A failure's text ends with its place, which goes first in a message.
fn message(text: &str) -> String {
    let (words, place) = text.trim().rsplit_once("\nat ").unwrap_or((text, ""));
    let words = words.trim_start_matches("FAILED:").split_whitespace();
    format!("{place}: {}", words.collect::<Vec<_>>().join(" "))
}

pub(crate) fn transcript(xml: &str, listed: &[String]) -> Transcript {
    let (mut reader, mut transcript) = (quick_xml::Reader::from_str(xml), Transcript::default());
    reader.config_mut().expand_empty_elements = true;
    let listed: HashSet<&str> = listed.iter().map(String::as_str).collect();
    let (mut case, mut text) = (None, String::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) if element.name().0 == "testcase" => {
                let name = attribute(&element, "name");
                let ends = [name.len()].into_iter().chain(name.rmatch_indices('/').map(|it| it.0));
                case = ends.filter_map(|end| listed.get(&name[..end])).next().copied();
            }
            Ok(Event::Start(_)) => text.clear(),
            Ok(Event::Text(more)) => text += &more.xml10_content(),
            Ok(Event::GeneralRef(name)) => text += &unescaped(&format!("&{};", &*name)),
            Ok(Event::End(element)) => match (element.name().0, case) {
                ("failure" | "error", Some(name)) => {
                    transcript.add(name.into(), CaseResult::new(Status::Failed, message(&text)));
                }
                ("skipped", Some(name)) => {
                    transcript.add(name.into(), CaseResult::new(Status::Skipped, String::new()));
                }
                ("testcase", Some(name)) if !transcript.cases.contains_key(name) => {
                    transcript.add(name.into(), CaseResult::new(Status::Passed, String::new()));
                }
                ("testsuites", _) => transcript.unnamed = Unnamed::NotDue,
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => return transcript,
            Ok(_) => {}
        }
    }
}
