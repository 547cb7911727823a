//! What the tests of several languages share. It has no tests of its own.

pub(crate) mod calls;
pub(crate) mod inject;
pub(crate) mod mutants;
pub(crate) mod plans;
pub(crate) mod project;
pub(crate) mod switch;
pub(crate) mod tiny;
pub(crate) mod warm;
