//! One element's crosstab for the terminal, with its statistics in plain words.

use std::fmt::Write;

use super::writer::{BOLD, DIM};
use super::{plain, ranks, short_score};
use crate::base::problem::count;
use crate::lang::message::Message;
use crate::locate::Explanation;

pub(super) fn text(why: &Explanation) -> String {
    let (s, expected) = (&why.suspect, why.expected);
    let mut out = format!("{BOLD}{}{BOLD:#}", plain(&s.element));
    out.extend(
        s.function
            .as_deref()
            .filter(|&name| !s.element.contains(name))
            .map(|name| format!("  {}", plain(name))),
    );
    let _ = write!(out, "  rank {}", ranks(s));
    out.extend(s.score.map(|_| format!(", score {}", short_score(s))));
    out.extend(s.text.as_deref().map(|text| format!("\n    {}", plain(text.trim()))));

    let test = s.counted();
    let [ef, ep, nf, np] = [s.ef, s.ep, s.nf, s.np].map(u64::from);
    let cell = |observed: u64, expected: f64| format!("{observed} ({expected:.2})");
    let rows = [
        ["".into(), "ran it".into(), "did not".into(), "total".to_string()],
        ["failed".into(), cell(ef, expected.ef), cell(nf, expected.nf), (ef + nf).to_string()],
        ["passed".into(), cell(ep, expected.ep), cell(np, expected.np), (ep + np).to_string()],
        [
            "total".into(),
            (ef + ep).to_string(),
            (nf + np).to_string(),
            (ef + ep + nf + np).to_string(),
        ],
    ];
    let width = rows.iter().flatten().map(String::len).max().unwrap_or(0) + 2;
    out.push_str("\n\n");
    for [name, ran, not, total] in rows {
        let _ = writeln!(out, "{name:<6}{ran:>width$}{not:>width$}{total:>width$}");
    }
    let _ = writeln!(
        out,
        "{DIM}In brackets: the {test}s expected if running it had nothing to do with the verdict.{DIM:#}\n"
    );

    let _ = writeln!(out, "{BOLD}{}{BOLD:#} (at the {} level).", why.meaning, why.significance);
    let _ = writeln!(
        out,
        "{ef} of {} and {ep} of {} ran it.",
        count((ef + nf) as usize, &format!("failing {test}")),
        count((ep + np) as usize, &format!("passing {test}"))
    );
    let _ = writeln!(out, "  chi-square      {:.4}, p = {}", why.chi_square, chance(why.p_value));
    let _ = writeln!(
        out,
        "  Fisher's exact  p = {}: the chance that so many failing {test}s ran it by luck",
        chance(why.fisher)
    );
    let _ = writeln!(
        out,
        "  coefficient M   {:.4}, where 0 is no association and 1 a perfect one",
        why.coefficient
    );
    let _ = match why.phi {
        Some(phi) if phi.0.is_infinite() => {
            writeln!(out, "  ratio phi       inf: only failing {test}s ran it")
        }
        Some(phi) => writeln!(
            out,
            "  ratio phi       {phi:.4}: a failing {test} was that many times as likely to run it"
        ),
        None => Ok(()),
    };
    if why.small_counts {
        out.push_str("An expected cell is under 5, so trust Fisher's p over that of chi-square.\n");
    }
    if !s.reasons.is_empty() {
        out.push_str("\nBeside its coverage:\n");
    }
    out.extend(s.reasons.iter().map(|reason| format!("  {}\n", plain(&reason.text))));
    if !why.failing.is_empty() {
        out.push_str("\nFailing tests that ran it:\n");
    }
    for test in &why.failing {
        let _ = writeln!(out, "  {}", plain(&test.name));
        out.extend(
            Message::of(&test.name, &test.message, &test.stack)
                .text
                .lines()
                .next()
                .map(|message| format!("    {DIM}{}{DIM:#}\n", plain(message))),
        );
    }
    out
}

fn chance(p: f64) -> String {
    match p {
        0.001.. => format!("{p:.4}"),
        _ => format!("{p:.1e}"),
    }
}
