//! What the page's worker runs: a [`Session`], behind the messages between the two.

mod blob;
mod progress;
mod stream;

use std::cell::RefCell;
use std::rc::Rc;

use crosstab_analysis::{Input, Problem};
use crosstab_session::page::Saved;
use crosstab_session::{Format, Job, Label, Request, Session, StudyView, View, bug};
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use blob::StoredBlob;
pub use progress::Progress;

/// What the page posts, apart from files.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// It is answered with JSON text.
    Ask(Request),
    /// It is answered with a `Blob`.
    Export(Job, Format, View, StudyView),
    /// The case or pair on show, the page without data, and what goes beside the data. It is
    /// answered with a `Blob`.
    ExportPage(Job, String, String, Saved),
}

/// What the worker posts.
pub enum Reply {
    /// How far a long request has got, or that it is over.
    Progress(Option<Progress>),
    /// The answer to the oldest unanswered message: JSON text, or a `Blob`.
    Answer(Result<JsValue, Problem>),
    /// The worker has panicked, and will answer nothing more.
    Crash(Problem),
}

impl Message {
    pub fn encode(&self) -> JsValue {
        json(self)
    }
}

impl Reply {
    fn send(self) {
        let (tag, content) = match self {
            Self::Progress(progress) => ("progress", json(&progress)),
            Self::Answer(Ok(answer)) => ("answer", answer),
            Self::Answer(Err(problem)) => ("problem", json(&problem)),
            Self::Crash(problem) => ("crash", json(&problem)),
        };
        scope()
            .post_message(&Array::of2(&tag.into(), &content))
            .expect("text and blobs can be posted");
    }

    pub fn decode(message: JsValue) -> Self {
        let message: Array = message.unchecked_into();
        let text = || message.get(1).as_string().unwrap_or_default();
        let problem = || serde_json::from_str(&text()).unwrap_or_else(|error| bug(&error));
        match message.get(0).as_string().as_deref() {
            Some("progress") => Self::Progress(serde_json::from_str(&text()).ok()),
            Some("answer") => Self::Answer(Ok(message.get(1))),
            Some("problem") => Self::Answer(Err(problem())),
            _ => Self::Crash(problem()),
        }
    }
}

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
        Message::Export(job, format, view, study) => session.export(job, format, &view, &study)?,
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

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn json(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).expect("every map has text for keys").into()
}
