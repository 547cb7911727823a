//! The values of a failing call, as inlay hints at the ends of its lines.

use crosstab_analysis::write::plain;
use crosstab_session::Values;
use lsp_types::{InlayHint, InlayHintLabel, InlayHintTooltip};

use super::documents;
use super::project::Present;

/// A longer hint is cut. Its tooltip has the rest.
const LONGEST: usize = 120;

/// The function's first line gets the arguments. A line that was edited gets nothing.
pub(super) fn of(values: &Values, file: &Present<'_>) -> Vec<InlayHint> {
    let call = [values.callers.as_slice(), std::slice::from_ref(&values.signature)].concat();
    let account = [&[format!("In {}:", values.test), call.join(" > ")], &values.remarks[..]];
    let heading = (values.line, &values.signature, account.concat().join("\n"));
    let notes = values.notes.iter().map(|(&line, note)| (line, &note.brief, note.all.join("\n")));
    let hint = |(line, brief, whole): (u32, &String, String)| {
        let fate = file.follow(line).filter(|fate| !fate.is_edited)?;
        let mut label = String::from_iter(plain(brief).chars().take(LONGEST));
        label.extend((plain(brief).len() > label.len()).then_some('…'));
        let tooltip = Vec::from_iter(whole.lines().map(plain)).join("\n");
        Some(InlayHint {
            position: documents::range(&file.text, fate.line).end,
            label: InlayHintLabel::String(label),
            tooltip: Some(InlayHintTooltip::String(tooltip)),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        })
    };
    [heading].into_iter().chain(notes).filter_map(hint).collect()
}
