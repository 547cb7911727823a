//! Whether the tests detected a faulty version, and the counts of that for a study.

use serde::{Deserialize, Serialize};

/// What the tests did on one version. [`Tally`] describes each kind.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Detection {
    Unbuilt,
    Undetected,
    Endless,
    Spurious,
    /// With the lines that stand for its first fault.
    Detected(Vec<u32>),
}

/// What became of the mutants of one injector, or of the samples of one size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The injector's name, or the number of faults in words.
    pub name: String,
    /// How many injections there are, and how many of them no test runs. Those are not tried.
    pub sites: Option<(usize, usize)>,
    /// They did not build, or the tests could not be loaded.
    pub unbuilt: usize,
    /// They failed no test.
    pub undetected: usize,
    /// The tests did not end.
    pub endless: usize,
    /// Tests failed, but none that ran a fault.
    pub spurious: usize,
    /// They became cases.
    pub detected: usize,
}

impl Tally {
    /// How many were tried.
    pub fn tried(&self) -> usize {
        self.unbuilt + self.undetected + self.endless + self.spurious + self.detected
    }

    pub(super) fn count(&mut self, detection: &Detection) {
        *match detection {
            Detection::Unbuilt => &mut self.unbuilt,
            Detection::Undetected => &mut self.undetected,
            Detection::Endless => &mut self.endless,
            Detection::Spurious => &mut self.spurious,
            Detection::Detected(_) => &mut self.detected,
        } += 1;
    }
}
