//! A ranking as SARIF 2.1.0, which code hosts and editors show beside the source.

use serde_json::{Value, json};

use super::{marks, plain, ranks, runs, short_score};
use crate::base::paths;
use crate::base::problem::{Problem, ProblemKind, listed};
use crate::locate::{Report, Suspect};

/// A result for each run of suspects that a failing test ran. Code hosts refuse a result that is
/// in no file, so those are only counted.
pub fn sarif(report: &Report) -> String {
    let (placed, unplaced): (Vec<_>, Vec<_>) = runs(&report.suspects)
        .filter(|run| run[0].ef > 0 || !run[0].reasons.is_empty())
        .partition(|run| run[0].file.is_some());
    let left_out = (!unplaced.is_empty()).then(|| {
        let names = listed(unplaced.iter().map(|run| &run[0].element));
        Problem::new(
            format!("these suspects are in no file, and are left out: {names}"),
            "Name the elements as file:line.",
        )
    });
    let notification = |warning: &Problem| {
        let level = if warning.kind == ProblemKind::Note { "note" } else { "warning" };
        json!({ "level": level, "message": { "text": message(&warning.to_string()) } })
    };
    let results: Vec<Value> = placed.into_iter().map(|run| result(run, report)).collect();
    let notifications = Vec::from_iter(report.warnings.iter().chain(&left_out).map(notification));
    super::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Crosstab",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": [{
                    "id": "suspect",
                    "name": "SuspectCode",
                    "shortDescription": { "text": "Code that goes with failing tests" },
                    "fullDescription": { "text": "Ranked by which failing and passing tests ran it. Read the lowest ranks first." },
                    "help": { "text": "Failing tests ran this code more than passing tests did. That makes it a place to read, and no proof of a fault. The alert closes when the tests pass." },
                }],
            } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "results": results,
        }],
    }))
}

fn result(run: &[Suspect], report: &Report) -> Value {
    let s = &run[0];
    let mut text = format!("Rank {} by {}", ranks(s), report.method);
    text.extend(s.partition.map(|number| format!(" in partition {number}")));
    text.extend(s.score.map(|_| format!(", score {}", short_score(s))));
    text += &format!(
        ": run by {} of {} failing and {} of {} passing {}s",
        s.ef,
        s.ef + s.nf,
        s.ep,
        s.ep + s.np,
        s.counted()
    );
    text.extend(marks(run).into_iter().map(|mark| format!("; {mark}")));

    text.push('.');
    text.extend(s.reasons.iter().map(|reason| format!(" {}", reason.text)));

    // A code host needs a region, so a whole file is marked at its top.
    let (start, end) = s.line.zip(run[run.len() - 1].end_line).unwrap_or((1, 1));
    let location = json!({
        "logicalLocations": [{ "fullyQualifiedName": s.element }],
        "physicalLocation": {
            "artifactLocation": { "uri": uri(s.file.as_deref().unwrap_or_default()) },
            "region": { "startLine": start, "endLine": end },
        },
    });
    json!({
        "ruleId": "suspect",
        "ruleIndex": 0,
        "level": if s.rank == 1 { "warning" } else { "note" },
        "message": { "text": message(&text) },
        "locations": [location],
        "properties": { "rank": s.rank, "tie": s.tie, "score": s.score, "ef": s.ef, "ep": s.ep, "nf": s.nf, "np": s.np },
    })
}

/// SARIF reads brackets as links and braces as arguments.
fn message(text: &str) -> String {
    plain(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

fn uri(path: &str) -> String {
    let is_absolute = paths::is_absolute(path);
    let spell = |byte: u8| match byte {
        b':' if is_absolute => ":".into(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = path.bytes().map(spell).collect();
    if is_absolute { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
