//! What the caller does with a command: check it, build it, run it and judge the run.

mod built;
mod check;
mod judge;
mod nested;
mod retries;
mod shim_main;
mod values;

pub use self::built::{Built, TestCommand};
pub use self::check::needs;
pub use self::judge::Judged;
pub use self::shim_main::act_as_shim;
