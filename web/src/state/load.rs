//! Takes files from the user into the state, and opens a session of the files that it wants.

use std::collections::BTreeMap;

use crosstab_analysis::Problem;
use crosstab_session::{FileSet, Given, Place, ask};
use futures_util::future::join_all;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;
use yew::prelude::*;

use super::desk::Dropped;
use super::{Action, Alert, Files, Handlers, OpenSession, Slot, Store, Target};
use crate::browser::embedded;
use crate::browser::engine::{Engine, cancelled};
use crate::browser::files::{self, Content, Gathered};

/// Takes files that the user dropped, picked or pasted.
pub(crate) fn offer(store: &Store, Gathered { files, unopened }: Gathered, target: Target) {
    if files.is_empty() {
        let note = match unopened.first() {
            Some(path) => format!(
                "The browser could not open {path}. Pick it with the button, or drop an archive of it."
            ),
            None => "There were no files in that. Drop files, a folder or an archive.".into(),
        };
        return store.dispatch(Action::Alert(Some(Alert::Note(note))));
    }
    let store = store.clone();
    store.dispatch(Action::Gathering(true));
    spawn_local(async move {
        let files = files::copied(files).await;
        let (slot, place, is_afresh) = store.destination(target);
        let earlier = store.desks.get(&slot).filter(|_| !is_afresh).map(|desk| desk.files());
        let namesakes =
            earlier.map(|earlier| earlier.namesakes(&place, &files)).unwrap_or_default();
        let (outdated, doubtful) = (outdated(&namesakes).await, doubtful(&namesakes, &files));
        store.dispatch(Action::Offer(
            Dropped { files, unopened, outdated, doubtful }.into(),
            target,
        ));
        store.dispatch(Action::Gathering(false));
    });
}

/// Those of the earlier files that have changed on disk.
async fn outdated(earlier: &[&Given<Content>]) -> Vec<Content> {
    let asked = earlier.iter().map(|old| async {
        files::has_changed(old).await.unwrap_or(false).then(|| old.content.clone())
    });
    join_all(asked).await.into_iter().flatten().collect()
}

/// Those that came back after a reload and so cannot be asked, where a new file at their path differs.
fn doubtful(earlier: &[&Given<Content>], new: &[Given<Content>]) -> Vec<Content> {
    let now = BTreeMap::from_iter(new.iter().map(|file| (&*file.path, (file.size, file.digest))));
    let differs = |old: &&&Given<Content>| {
        old.content.on_disk.is_none()
            && now.get(&*old.path).is_some_and(|&now| now != (old.size, old.digest))
    };
    earlier.iter().filter(differs).map(|old| old.content.clone()).collect()
}

/// The set of one file that is inside the page.
pub(super) fn set_of(path: &str, blob: Blob) -> Files {
    let (size, content) = (blob.size() as u64, Content { blob, on_disk: None });
    let mut files = FileSet::default();
    files.add(
        Place::Anywhere,
        vec![Given { path: path.into(), modified: 0, size, digest: 0, content }],
        |_| false,
    );
    files.into()
}

async fn read(store: &Store, slot: &Slot, files: Files) -> Result<OpenSession, Problem> {
    let engine = Engine::start(store.on(Action::Progress))?;
    store.dispatch(Action::Load(engine.clone()));
    engine.add(&files.labelled()).await?;
    let opened = engine.ask(&ask::TakeIn(slot.0, files.choices())).await?;
    Ok(OpenSession { engine, files, opened })
}

/// Reads the wanted files whenever they change, leaving the last result alone until there is a new one.
#[hook]
pub(crate) fn use_loading(store: &Store) {
    let loader = store.clone();
    use_effect_with(store.wanted(), move |wanted| {
        if let Some((slot, files)) = wanted.clone() {
            spawn_local(async move {
                match read(&loader, &slot, files).await {
                    Ok(session) => loader.dispatch(Action::Loaded(slot, session)),
                    Err(problem) if problem == cancelled() => (),
                    Err(problem) => loader.dispatch(Action::Crashed(slot, problem)),
                }
            });
        }
    });
    // `scripts/build-page` embeds the samples.
    let (opener, is_bare) =
        (store.clone(), store.desk().is_none_or(|desk| desk.files().is_empty()));
    use_effect_with(store.slot().filter(|_| is_bare), move |bare| {
        if let Some(slot) = bare
            && let Some(blob) = embedded(&format!("sample-{}", slot.1))
        {
            opener.dispatch(Action::Furnish(slot.clone(), Some(set_of("sample", blob)), None));
        }
    });
}
