//! Decides which paths are one file and which are two. No reader decides that for itself.
//!
//! One file may have a path for each checkout that ran tests (`checkouts`). Two files may have one
//! path, if each is relative to a package of its own (`packages`).

mod checkouts;
mod packages;
mod sightings;
mod survey;

pub(super) use sightings::{Home, Homes, Sightings};
pub(super) use survey::Identities;
use survey::Survey;

use super::Reader;

impl Identities {
    /// `is_one_checkout` if the caller ran all the tests itself.
    pub(super) fn decide(readers: &[Reader], is_one_checkout: bool) -> Self {
        let (survey, mut identities) = (Survey::of(readers), Self::default());
        packages::split(&survey, &mut identities);
        if !is_one_checkout {
            checkouts::join(&survey, &mut identities);
        }
        checkouts::complete_relative_paths(&survey, &mut identities);
        identities
    }
}
