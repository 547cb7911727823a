//! Records a change in a dataset.

use super::{Dataset, Element, Id, Kind};
use crate::change::{Change, Deletion};
use crate::lang::{names, shape};

pub(super) fn record(data: &mut Dataset, change: Change) {
    let (index, mut changed, mut deletions) = (data.file_index(), Vec::new(), Vec::new());
    for (path, mut change) in change {
        let Some(&file) = index.named(&path).first() else { continue };
        for deletion in &mut change.deletions {
            keep_to_its_function(data, file, deletion);
            deletion.above.retain(|line| !change.edited.contains(line));
            deletion.below.retain(|line| !change.edited.contains(line));
        }
        change.deletions.retain(|deletion| deletion.beside().next().is_some());
        let touched = change.touched();
        changed.extend((!touched.is_empty()).then(|| (path.clone(), touched)));
        deletions.extend(change.deletions.into_iter().map(|deletion| (path.clone(), deletion)));
    }
    (data.changed, data.deletions) =
        (changed.into_iter().collect(), deletions.into_iter().collect());
}

/// Unmarks a neighbour that lies in a function which the deleted code was no part of.
fn keep_to_its_function(data: &Dataset, file: Id, deletion: &mut Deletion) {
    let holds =
        |function: &Element, line: u32| (function.line..=function.last_line()).contains(&line);
    let function_at = |line: u32| {
        let own = data.elements.iter().filter(|it| it.kind == Kind::Function && it.file == file);
        own.filter(|it| holds(it, line)).max_by_key(|it| it.line)
    };
    let (last, next) = (deletion.above.last().copied(), deletion.below.first().copied());
    let indentation = |text: &str| text.len() - text.trim_start().len();
    let depth = deletion.text.first().map_or(0, |text| indentation(text));
    if let Some(function) = last.and_then(function_at) {
        let header = data.files[file as usize].source().map(|source| source.text(function.line));
        let is_at_its_end = header.is_none_or(|header| depth > indentation(header));
        if !is_at_its_end && next.is_none_or(|next| !holds(function, next)) {
            deletion.above.clear();
        }
    }
    let starts_there = |function: &Element| {
        let (source, name) = (data.files[file as usize].source(), names::own_name(&function.label));
        let header = source.and_then(|source| shape::header(source, function.line, &name));
        Some(function.line) == next && header.is_some()
    };
    if next.and_then(function_at).is_some_and(starts_there) {
        deletion.below.clear();
    }
}
