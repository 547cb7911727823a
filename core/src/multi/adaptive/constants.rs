//! The constants of the model, which `analysis/examples/tune` varies.

/// What was chosen by measurement.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Constants {
    /// How many independent failing tests one symptom is worth at most: in the cautious turns,
    /// and in the bold ones.
    pub trust: [f64; 2],
    /// The faults expected before any evidence, for each likely group of failures.
    pub faults: f64,
    /// The power of the failure rate in the prior.
    pub rate: f64,
    /// The weight in the prior of standing just above a more suspicious element.
    pub upstream: f64,
    /// The weight in the prior of guarding the next element.
    pub guard: f64,
    /// The start of the random numbers.
    pub seed: u64,
}

impl Constants {
    /// What the method `adaptive` uses.
    pub const CHOSEN: Self =
        Self { trust: [0.25, 20.0], faults: 0.5, rate: 0.35, upstream: 1.0, guard: 0.25, seed: 1 };
}
