//! Has the system keep a process, and all that it starts, from writing outside its scratch folder.
//!
//! A seal is for accidents of broken code. It does not hold code that sets out to escape it.

pub(crate) mod daemons;
mod home;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod overlay;
mod seatbelt;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use crosstab_analysis::Problem;
use serde::{Deserialize, Serialize};

use crate::subject::Subject;

/// Names the only seal to try.
const CHOICE: &str = "CROSSTAB_SEAL";

/// What confines the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seal {
    /// A mount namespace, in which the project is at its own path and all writes go to overlays.
    Overlay,
    /// A copy of the project, under Linux's Landlock.
    Landlock,
    /// A copy of the project, under macOS's `sandbox-exec`.
    SandboxExec,
    /// A copy of the project, and nothing more.
    Unsealed,
}

impl Seal {
    /// As the user names it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Overlay => "overlay",
            Self::Landlock => "landlock",
            Self::SandboxExec => "sandbox-exec",
            Self::Unsealed => "none",
        }
    }

    /// Where the variants run, to follow the word "in".
    pub fn place(self) -> &'static str {
        match self {
            Self::Overlay => "a sealed overlay of the project",
            Self::Landlock => "a copy of the project, sealed by Landlock",
            Self::SandboxExec => "a copy of the project, sealed by sandbox-exec",
            Self::Unsealed => {
                "an unsealed copy of the project, from which tests can change your files"
            }
        }
    }

    /// The seals to try, the best first.
    pub(crate) fn candidates(subject: &Subject) -> Result<Vec<Self>, Problem> {
        let seals = [Self::Overlay, Self::Landlock, Self::SandboxExec];
        let chosen = std::env::var_os(CHOICE).filter(|name| !name.is_empty());
        Ok(match chosen {
            _ if subject.is_unsealed => vec![Self::Unsealed],
            Some(name) => {
                vec![seals.into_iter().find(|it| name == it.name()).ok_or_else(|| {
                    let cause = format!("{CHOICE} is \"{}\", which is no seal", name.display());
                    Problem::new(cause, "Unset it, or set it to overlay, landlock or sandbox-exec.")
                })?]
            }
            None if cfg!(target_os = "linux") => vec![Self::Overlay, Self::Landlock],
            None if cfg!(target_os = "macos") => vec![Self::SandboxExec],
            None => Vec::new(),
        })
    }

    /// The command that starts `program`, which must then [`enter`](Self::enter) the seal.
    pub(crate) fn command(self, program: &Path, scratch: &Path) -> Command {
        match self {
            Self::SandboxExec => seatbelt::command(program, scratch),
            _ => Command::new(program),
        }
    }

    /// Seals this process, which must have only one thread. Returns the variables that its commands
    /// need in order to work there.
    pub(crate) fn enter(
        self,
        subject: &Subject,
        scratch: &Path,
    ) -> io::Result<Vec<(String, OsString)>> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Overlay => overlay::enter(&subject.repository, scratch)?,
            #[cfg(target_os = "linux")]
            Self::Landlock => landlock::enter(&subject.repository, scratch)?,
            #[cfg(not(target_os = "linux"))]
            Self::Overlay | Self::Landlock => return Err(io::Error::other("it needs Linux")),
            Self::SandboxExec => {}
            Self::Unsealed => return Ok(Vec::new()),
        }
        let mut variables = daemons::variables(scratch);
        if self != Self::Overlay {
            variables.extend(home::stand_in(&subject.root, scratch)?);
        }
        Ok(variables)
    }
}
