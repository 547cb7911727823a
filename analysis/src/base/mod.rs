//! What every layer needs: problems, limits, paths, escaping, inputs and threads.

pub(crate) mod codes;
pub(crate) mod escape;
pub(crate) mod front_end;
pub(crate) mod input;
pub(crate) mod limits;
pub(crate) mod parallel;
pub(crate) mod path_index;
pub(crate) mod paths;
pub(crate) mod problem;
pub(crate) mod sets;
