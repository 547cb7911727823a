//! What the command and its worker tell each other.
//!
//! The orders are a file in the worker's scratch folder. The worker answers on its standard output,
//! with a line of JSON for each message.

use std::time::Duration;

use crosstab_analysis::Problem;
use crosstab_analysis::experiments::{Culprit, Experiments};
use serde::{Deserialize, Serialize};

use crate::inject::{Design, Summary};
use crate::inquiry::Inquiry;
use crate::seal::Seal;
use crate::subject::Subject;

/// The first argument of a worker. The second is its scratch folder.
pub(super) const WORKER: &str = "--sealed-worker";

/// In the scratch folder: the [`Orders`].
pub(super) const ORDERS: &str = "orders.json";
/// The run that an inquiry is about, or the study that was made.
pub(super) const PACK: &str = "data.xtab";
/// The worker's copy of a study's journal.
pub(super) const JOURNAL: &str = "journal";
/// The command makes this file to have the worker end with what it has found.
pub(super) const STOP: &str = "stop";
/// The worker makes this file and waits, and the command removes it when a trial is safely kept.
pub(super) const WAITING: &str = "waiting";

#[derive(Serialize, Deserialize)]
pub(super) enum Job {
    Inquiry(Inquiry),
    Study(Design),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Orders<J> {
    pub(super) seal: Seal,
    pub(super) subject: Subject,
    pub(super) job: J,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    /// The seal holds. A worker that ends without saying so has printed why, and has run nothing.
    Sealed,
    /// The present step of an inquiry, and how much of the budget is spent.
    Step(String, Duration),
    Proved(Culprit),
    /// The end of an inquiry, with its warnings.
    Found(Experiments, Vec<Problem>),
    /// These files of the journal are new.
    Keep(Vec<String>),
    /// How many cases a study has, and how many it can have.
    Cases(usize, usize),
    Studied(Summary),
    Refused(Problem),
}
