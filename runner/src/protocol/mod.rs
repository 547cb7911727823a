//! How Crosstab and the plug-ins in test processes talk.

pub(crate) mod journal;
