//! Small pieces of content: verdicts, heat, source text and problems.

use crosstab_analysis::{FrontEnd, Problem, Reword, Verdict};
use crosstab_session::{Colour, Pieces};
use yew::prelude::*;

use super::Icon;

/// A verdict as a shape and a colour, with its word for those who see neither.
pub(crate) fn verdict(verdict: Verdict) -> Html {
    let (class, icon, word) = match verdict {
        Verdict::Failed => ("failed", Icon::Cross, "failed"),
        Verdict::Passed => ("passed", Icon::Check, "passed"),
        Verdict::Skipped => ("muted", Icon::Dash, "ignored"),
        _ => ("muted", Icon::Help, "no verdict"),
    };
    html! { <span {class} role="img" aria-label={word} title={word}>{ icon }</span> }
}

/// The class that colours a heat from 0 to 1, in five steps above none.
pub(crate) fn heat_class(heat: f64) -> String {
    format!("heat-{}", (heat * 5.0).ceil().clamp(0.0, 5.0))
}

/// A heat from 0 to 1 as a length, to stand in a box that is as wide as the hottest.
pub(crate) fn heat_bar(heat: f64) -> Html {
    html! { <i style={format!("width:{:.0}%", heat * 100.0)} /> }
}

pub(crate) fn code(pieces: &Pieces) -> Html {
    let piece = |(colour, text): &(Colour, String)| {
        let class = match colour {
            Colour::Plain => return html! { { text } },
            Colour::Comment => "token-comment",
            Colour::Text => "token-text",
            Colour::Number => "token-number",
            Colour::Keyword => "token-keyword",
        };
        html! { <span {class}>{ text }</span> }
    };
    html! { <code>{ for pieces.iter().map(piece) }</code> }
}

/// Our own sentences, in which backticks mark commands. Never for a user's text.
pub(crate) fn prose(text: &str) -> Html {
    let parts = text.split('`').zip([false, true].into_iter().cycle());
    parts
        .map(|(part, marked)| {
            if marked {
                html! { <code>{ part }</code> }
            } else {
                html! { { part } }
            }
        })
        .collect()
}

/// The place and the cause, and below them the cure.
pub(crate) fn problem(problem: &Problem) -> Html {
    let mut problem = problem.clone();
    problem.reword(FrontEnd::Page);
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    html! {
        <>
            <p class="cause">
                if let Some(file) = &problem.file { <b>{ format!("{file}{line}: ") }</b> }
                { &problem.cause }{ "." }
            </p>
            if !problem.cure.is_empty() { <p class="cure">{ prose(&problem.cure) }</p> }
        </>
    }
}
