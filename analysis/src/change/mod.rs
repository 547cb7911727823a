//! What a change did to source files: two versions lined up, or a unified diff read.

mod align;
mod fate;
mod patch;
mod touched;

pub(crate) use align::{Alignment, Hunk, Version};
#[doc(hidden)]
pub use fate::{Fate, fates};
pub use patch::{is_diff, read_diff};
#[doc(hidden)]
pub use patch::{read_change, read_diffs};
pub use touched::Changed;
#[doc(hidden)]
pub use touched::{Change, Deletion, FileChange};
