//! Catch2's own XML report.

use quick_xml::events::{BytesStart, Event};

use crate::model::{Status, ends};
use crate::runners::c::framework::transcript::{CaseResult, Transcript, Unnamed};

pub(super) fn unescaped(text: &str) -> String {
    quick_xml::escape::unescape(text).unwrap_or(text.into()).into_owned()
}

pub(super) fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.try_get_attribute(name).ok().flatten();
    found.map(|found| unescaped(&found.value)).unwrap_or_default()
}

/// A case that is being read.
#[derive(Default)]
struct Case {
    name: String,
    status: Option<Status>,
    crashed: bool,
    /// One for each failure.
    reasons: Vec<String>,
    /// The macro of the failed assertion that is being read.
    assertion: Option<String>,
    notes: Vec<String>,
    output: String,
}

impl Case {
    fn open(&mut self, element: &BytesStart) {
        let place = format!("{}:{}:", attribute(element, "filename"), attribute(element, "line"));
        let succeeded = attribute(element, "success") == "true";
        match element.name().0 {
            "Expression" if !succeeded => {
                self.assertion = Some(attribute(element, "type"));
                self.reasons.push(place);
            }
            "Exception" | "Failure" | "FatalErrorCondition" if self.assertion.is_none() => {
                self.reasons.push(place);
            }
            "OverallResult" => {
                let skipped = !["", "0"].contains(&&*attribute(element, "skips"));
                self.status = Some(match (succeeded, skipped) {
                    (false, _) if self.crashed => Status::Died,
                    (false, _) => Status::Failed,
                    (true, true) => Status::Skipped,
                    (true, false) => Status::Passed,
                });
            }
            _ => {}
        }
    }

    fn close(&mut self, element: &str, text: &str) {
        let more = match (element, &self.assertion) {
            ("Original", Some(assertion)) => format!(" {assertion}( {text} )"),
            ("Expanded", Some(_)) => {
                // Catch2 puts the operator between long values on a line of its own.
                let is_operator = |line: &str| ["==", "!=", "<", "<=", ">", ">="].contains(&line);
                let lines = Vec::from_iter(text.lines());
                let parts = lines.chunk_by(|a, b| !is_operator(a) && !is_operator(b));
                let parts = Vec::from_iter(parts.map(|lines| lines.join("\\n")));
                format!(" with expansion: {}", parts.join(" "))
            }
            ("Exception", _) => format!(" threw: {text}"),
            ("Failure" | "FatalErrorCondition", _) => format!(" {text}"),
            _ => String::new(),
        };
        if let Some(reason) = self.reasons.last_mut() {
            *reason += &more.replace('\n', " ");
        }
        match element {
            "Expression" => self.assertion = None,
            "FatalErrorCondition" => self.crashed = true,
            "Info" => self.notes.push(text.to_owned()),
            "StdOut" => self.output = format!("{text}\n"),
            _ => {}
        }
    }
}

/// The last case that starts in this part of a report.
pub(crate) fn last_started(xml: &str) -> Option<String> {
    Some(unescaped(xml.rsplit_once("<TestCase name=\"")?.1.split_once('"')?.0))
}

/// The report of a program that died may end anywhere.
pub(crate) fn transcript(xml: &str) -> Transcript {
    let (mut reader, mut transcript) = (quick_xml::Reader::from_str(xml), Transcript::default());
    transcript.unnamed = Unnamed::Unreached;
    reader.config_mut().expand_empty_elements = true;
    let (mut case, mut text, mut crashed) = (Case::default(), String::new(), false);
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) if element.name().0 == "TestCase" => {
                case = Case { name: attribute(&element, "name"), ..Case::default() };
            }
            Ok(Event::Start(element)) => {
                text.clear();
                case.open(&element);
            }
            Ok(Event::Text(more)) => text += &more.xml10_content(),
            Ok(Event::GeneralRef(name)) => text += &unescaped(&format!("&{};", &*name)),
            Ok(Event::End(element)) if element.name().0 == "TestCase" => {
                let Case { name, status, reasons, notes, output, .. } = std::mem::take(&mut case);
                let Some(status) = status else { continue };
                crashed |= status == Status::Died;
                let message = match (status.is_failure(), reasons.is_empty()) {
                    (false, _) => String::new(),
                    (true, true) => "failed, though no assertion did".to_owned(),
                    (true, false) => ends(&[reasons, notes].concat().join("\n")),
                };
                transcript.add(name, CaseResult { status, message, output });
            }
            Ok(Event::End(element)) => {
                let is_root = ["Catch", "Catch2TestRun"].contains(&element.name().0);
                if is_root && !crashed {
                    transcript.unnamed = Unnamed::NotDue;
                }
                case.close(element.name().0, text.trim());
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    transcript.open = (!case.name.is_empty()).then(|| (case.name, case.reasons.join("\n")));
    transcript
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_an_assertion_on_one_line_and_reads_a_report_that_breaks_off() {
        let read = transcript(
            r#"<Catch><TestCase name="a &amp; b"><Expression success="false" type="CHECK"
            filename="t.cpp" line="4"><Original> f() &lt; 2 </Original><Expanded>3 &lt; 2</Expanded>
            </Expression><OverallResult success="false"/></TestCase><TestCase name="c">"#,
        );
        assert_eq!(read.cases["a & b"].message, "t.cpp:4: CHECK( f() < 2 ) with expansion: 3 < 2");
        assert_eq!((read.open.unwrap().0, read.unnamed), ("c".into(), Unnamed::Unreached));
    }
}
