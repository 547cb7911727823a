//! Turns what compiled programs and plug-ins leave into coverage, and a round into a dataset.

pub(crate) mod dataset;
pub mod decode;
pub(crate) mod native;
