//! The styles of text on a terminal. In a format string, `{BOLD}` starts one and `{BOLD:#}` ends it.

use anstyle::{AnsiColor, Style};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const ERROR: Style = RED.bold();
pub(crate) const WARNING: Style = YELLOW.bold();
