//! What goes into a run and what comes out: a plan, a round of tests, or the reason for neither.

mod inspection;
mod invocations;
mod plan;
mod round;
mod stop;
mod volatile;

pub use self::inspection::Inspection;
pub(crate) use self::inspection::Statement;
pub(crate) use self::invocations::{
    Invocations, NodeCall, NodeProcess, NodeRunner, PytestCall, Selection,
};
pub use self::plan::{Measure, Plan};
pub(crate) use self::round::{HANGING, Names, Suite, ends};
pub use self::round::{Measured, Round, Status, Test};
pub(crate) use self::stop::refuse;
pub use self::stop::{At, Result, Stop};
pub use self::volatile::without_volatile;
