//! What the page's worker runs: a [`Session`], behind the messages between the two.

mod blob;
mod messages;
mod progress;
mod stream;

use std::cell::RefCell;
use std::rc::Rc;

use crosstab_analysis::{Input, Problem};
use crosstab_session::{Label, Session, bug};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent};

use blob::StoredBlob;
use messages::scope;
pub use messages::{Message, Progress, Reply};

/// Answers messages for as long as the worker lives. A message is a [`Message`] as JSON text, or
/// an array of files, each as its label in JSON and its `Blob`. Files must be answered before the
/// next message is sent.
pub fn serve() {
    std::panic::set_hook(Box::new(|panic| {
        // With 32-bit addresses, this is how asking for too much can end.
        let is_too_large =
            panic.payload_as_str().is_some_and(|text| text.contains("capacity overflow"));
        Reply::Crash(if is_too_large { out_of_memory() } else { bug(panic) }).send();
    }));
    let session = Rc::new(RefCell::new(Session::new(progress::WorkerHost)));
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let (session, message) = (session.clone(), event.data());
        progress::begin();
        let reply = |answer| {
            progress::end();
            Reply::Answer(answer).send();
        };
        match message.as_string() {
            Some(text) => reply(answer(&mut session.borrow_mut(), &text)),
            None => wasm_bindgen_futures::spawn_local(async move {
                reply(add(&session, message.unchecked_into()).await);
            }),
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

async fn add(session: &RefCell<Session>, files: Array) -> Result<JsValue, Problem> {
    for file in files.iter().map(<Array>::unchecked_from_js) {
        let label = serde_json::from_str(&file.get(0).as_string().unwrap_or_default());
        let (label, blob): (Label, Blob) =
            (label.map_err(|error| bug(&error))?, file.get(1).unchecked_into());
        let condensed = stream::condense(&blob).await;
        let blob = StoredBlob::new(blob, condensed);
        session.borrow_mut().add_labelled(label, |name| Input::new(name, blob.size(), blob));
    }
    Ok(JsValue::NULL)
}

fn answer(session: &mut Session, message: &str) -> Result<JsValue, Problem> {
    let bytes = match serde_json::from_str(message).map_err(|error| bug(&error))? {
        Message::Ask(request) => return session.answer(request).map(Into::into),
        Message::Export(job, format, view, cleared, study) => {
            session.export(job, format, &view, &cleared, &study)?
        }
        Message::ExportPage(job, case, bare, saved) => {
            session.export_page(job, &case, &bare, saved)?.into()
        }
    };
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&*bytes)));
    blob.map(Into::into).map_err(|_| out_of_memory())
}

pub fn out_of_memory() -> Problem {
    let cure = "The command has no such limit: run `crosstab locate FOLDER`.";
    Problem::new("this is more than the browser can hold", cure)
}
