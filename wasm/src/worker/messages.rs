//! What the page and its worker post to each other.

use std::collections::BTreeSet;

use crosstab_analysis::Problem;
use crosstab_session::page::Saved;
use crosstab_session::{Format, Job, Request, StudyView, View, bug};
use js_sys::Array;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

/// How far a job has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub doing: String,
    /// From 0 to 1, where that is known.
    pub share: Option<f64>,
}

/// What the page posts, apart from files.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// It is answered with JSON text.
    Ask(Request),
    /// With the keys of the cleared suspects. It is answered with a `Blob`.
    Export(Job, Format, View, BTreeSet<String>, StudyView),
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
    pub(super) fn send(self) {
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

pub(super) fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn json(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).expect("every map has text for keys").into()
}
