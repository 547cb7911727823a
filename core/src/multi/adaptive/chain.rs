//! Gibbs sampling of the tempered noisy OR.
//!
//! The state is a row of slots, each empty or holding a fault: a candidate and its chance of
//! failing a test. A step empties one slot and fills it again by the odds that the others leave.
//! Those odds, and not the draws, are what is added up as blame.

use super::super::NONE;
use super::super::words::carve;
use crate::Rows;

/// The chances with which a fault may fail a test that runs it, equally likely beforehand.
const CHANCES: [f64; LEVELS] = [0.95, 0.4, 0.06, 0.005];
const LEVELS: usize = 4;
/// What it costs, as a natural logarithm, to leave a failure with no fault: a flaky test.
const UNEXPLAINED: f64 = 10.0;
/// Each round has a cautious turn and a bold one.
const ROUNDS: u32 = 48;
/// A chain with more slots than this gets fewer rounds in proportion. Its failures then have dozens
/// of separate causes, and each sweep takes longer with the square of their number.
const ROOMY: usize = slots(32);
/// No new round starts after about this many additions, which bounds the time on huge inputs.
const WORK: u64 = 1 << 28;
/// Odds below this logarithm, beside the best, count as none.
const NEGLIGIBLE: f64 = -24.0;
/// Logarithms are multiples of one over this. Their sums are then exact, so they do not depend
/// on the order of the tests, and taking a fault out undoes putting it in.
const GRAIN: f64 = 65_536.0;

/// A number for each of the [`CHANCES`].
type Levels = [f64; LEVELS];

const fn slots(start: usize) -> usize {
    2 * start + 16
}

pub(super) const fn chain_words(tests: usize, candidates: usize) -> usize {
    tests.saturating_add(slots(candidates))
}

pub(super) const fn chain_reals(candidates: usize) -> usize {
    (2 * LEVELS + 1) * candidates
}

fn grained(logarithm: f64) -> f64 {
    libm::round(logarithm * GRAIN) / GRAIN
}

pub(super) struct Chain<'a> {
    rows: Rows<'a>,
    /// `candidate * LEVELS + level`, or [`NONE`].
    slots: &'a mut [u32],
    faults: usize,
    /// For each test, minus the logarithm of its chance to pass the faults, in grains.
    hazards: &'a mut [u32],
    /// The logarithm of the odds of adding each fault to the present ones.
    gains: &'a mut [Levels],
    /// Those odds, scaled alike with `empty`, and their sum with it.
    odds: &'a mut [Levels],
    empty: f64,
    total: f64,
    /// Whether the odds are those of the present faults.
    fresh: bool,
    /// The weight of the steps that used these odds and are not yet in `blame`.
    owed: f64,
    blame: &'a mut [f64],
    /// The power to which the likelihood is raised.
    temper: f64,
    /// Recent results of [`Self::relief`], by hazard.
    memo: [(u32, Levels); 31],
    random: u64,
    work: u64,
}

impl<'a> Chain<'a> {
    /// Starts with a fault at each of `start`. Takes up to [`chain_words`] and [`chain_reals`].
    pub(super) fn new(
        rows: Rows<'a>,
        start: &[u32],
        seed: u64,
        words: &mut &'a mut [u32],
        reals: &mut &'a mut [f64],
    ) -> Self {
        let [gains, odds] =
            [(); 2].map(|()| carve(reals, LEVELS * rows.elements()).as_chunks_mut().0);
        let (slots, hazards) = (carve(words, slots(start.len())), carve(words, rows.tests()));
        slots.fill(NONE);
        hazards.fill(0);
        let blame = carve(reals, rows.elements());
        blame.fill(0.0);
        for (slot, &candidate) in slots.iter_mut().zip(start) {
            *slot = candidate * LEVELS as u32 + 1;
            for test in (0..rows.tests()).filter(|&test| rows.ran(test, candidate as usize)) {
                hazards[test] += hazard(*slot);
            }
        }
        Self {
            rows,
            slots,
            faults: start.len(),
            hazards,
            gains,
            odds,
            empty: 0.0,
            total: 0.0,
            fresh: false,
            owed: 0.0,
            blame,
            temper: 0.0,
            memo: [(NONE, [0.0; LEVELS]); 31],
            random: seed,
            work: 0,
        }
    }

    /// Gives each candidate's mean number of faults. A turn is a temper and how much it counts.
    /// `evidence` gives a candidate's prior odds and its ep.
    pub(super) fn run(
        mut self,
        turns: [(f64, f64); 2],
        evidence: impl Fn(usize) -> (f64, u32),
    ) -> &'a [f64] {
        let (mut rounds, mut weights) = (0, 0.0);
        let most = (ROUNDS as usize * ROOMY).div_ceil(self.slots.len().max(ROOMY));
        while rounds < most && self.work < WORK {
            for (temper, weight) in turns {
                self.retemper(temper, &evidence);
                // The first sweep lets the faults adjust to the new temper.
                self.sweep(0.0);
                self.sweep(weight);
                self.settle();
                weights += weight;
            }
            rounds += 1;
        }
        self.blame.iter_mut().for_each(|blame| *blame /= weights);
        self.blame
    }

    fn retemper(&mut self, temper: f64, evidence: impl Fn(usize) -> (f64, u32)) {
        (self.temper, self.fresh) = (temper, false);
        self.memo.iter_mut().for_each(|(hazard, _)| *hazard = NONE);
        let passing = CHANCES.map(|chance| temper * libm::log1p(-chance));
        for (candidate, gains) in self.gains.iter_mut().enumerate() {
            let (prior, ep) = evidence(candidate);
            let prior = libm::log(prior / LEVELS as f64);
            *gains = passing.map(|passing| grained(prior + f64::from(ep) * passing));
        }
        for test in 0..self.rows.tests() {
            let relief = self.relief(self.hazards[test]);
            self.spread(test, relief);
        }
    }

    fn sweep(&mut self, weight: f64) {
        for slot in 0..self.slots.len() {
            let old = core::mem::replace(&mut self.slots[slot], NONE);
            if old != NONE {
                self.faults -= 1;
                self.shift(old, u32::wrapping_sub);
            }
            if !self.fresh {
                self.refresh();
            }
            self.owed += weight;
            if let Some(new) = self.draw() {
                self.slots[slot] = new;
                self.faults += 1;
                self.shift(new, u32::wrapping_add);
            }
        }
    }

    /// Takes a fault out of the hazards of its tests, or puts it in, and mends the gains.
    fn shift(&mut self, fault: u32, change: fn(u32, u32) -> u32) {
        self.fresh = false;
        let (rows, step) = (self.rows, hazard(fault));
        self.work += rows.tests() as u64;
        for test in (0..rows.tests()).filter(|&test| rows.ran(test, fault as usize / LEVELS)) {
            let before = self.relief(self.hazards[test]);
            self.hazards[test] = change(self.hazards[test], step);
            let after = self.relief(self.hazards[test]);
            self.spread(test, core::array::from_fn(|level| after[level] - before[level]));
        }
    }

    /// How much likelier one more fault makes a failure that has this hazard, as a logarithm.
    fn relief(&mut self, hazard: u32) -> Levels {
        let memo = &mut self.memo[hazard as usize % 31];
        if memo.0 != hazard {
            let odds_of_passing = 1.0 / libm::expm1(f64::from(hazard.max(1)) / GRAIN);
            let relief = |chance: f64| match hazard {
                0 => UNEXPLAINED + self.temper * libm::log(chance),
                _ => self.temper * libm::log1p(chance * odds_of_passing),
            };
            *memo = (hazard, CHANCES.map(|chance| grained(relief(chance))));
        }
        memo.1
    }

    /// Adds to the gains of every candidate that the test ran.
    fn spread(&mut self, test: usize, change: Levels) {
        if change == [0.0; LEVELS] {
            return;
        }
        for (gains, &word) in self.gains.chunks_mut(32).zip(self.rows.words(test)) {
            let mut rest = word;
            while rest != 0 {
                let gains = &mut gains[rest.trailing_zeros() as usize];
                gains.iter_mut().zip(change).for_each(|(gain, change)| *gain += change);
                rest &= rest - 1;
                self.work += 1;
            }
        }
    }

    fn refresh(&mut self) {
        self.settle();
        // A new fault could go in any free slot, so each of them offers that part of its odds.
        let empty = libm::log((self.slots.len() - self.faults) as f64);
        let gains = self.gains.as_flattened();
        let best = gains.iter().fold(empty, |best, &gain| if gain > best { gain } else { best });
        self.empty = libm::exp(empty - best);
        self.total = self.empty;
        // With many faults most candidates are alike, and one exponential serves them all.
        let mut known = [(f32::NAN, 0.0); 61];
        for (odds, gain) in self.odds.as_flattened_mut().iter_mut().zip(gains) {
            let gap = gain - best;
            let known = &mut known[(gap as f32).to_bits() as usize % 61];
            if gap >= NEGLIGIBLE && known.0 != gap as f32 {
                *known = (gap as f32, libm::expf(gap as f32));
            }
            *odds = if gap < NEGLIGIBLE { 0.0 } else { known.1.into() };
            self.total += *odds;
        }
        self.work += 2 * gains.len() as u64;
        self.fresh = true;
    }

    fn settle(&mut self) {
        if self.owed > 0.0 {
            let part = core::mem::take(&mut self.owed) / self.total;
            for (blame, odds) in self.blame.iter_mut().zip(&*self.odds) {
                *blame += part * odds.iter().sum::<f64>();
            }
        }
    }

    /// Draws a fault by its odds, or none.
    fn draw(&mut self) -> Option<u32> {
        // Knuth's linear congruential generator of MMIX, of which the top 53 bits are used.
        self.random =
            self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let mut rest = (self.random >> 11) as f64 / (1u64 << 53) as f64 * self.total - self.empty;
        if rest < 0.0 {
            return None;
        }
        let passes = |odds: &f64| {
            rest -= odds;
            rest < 0.0
        };
        self.odds.as_flattened().iter().position(passes).map(|fault| fault as u32)
    }
}

/// What a fault adds to the hazard of each test that runs it. All slots together fit a `u32`.
fn hazard(fault: u32) -> u32 {
    (-libm::log1p(-CHANCES[fault as usize % LEVELS]) * GRAIN) as u32
}

#[cfg(test)]
mod tests {
    use super::super::super::samples::Matrix;
    use super::*;

    /// The model's mean number of faults at each candidate, by going through every state with
    /// at most five faults.
    fn exact(rows: Rows<'_>, temper: f64, evidence: [(f64, u32); 3]) -> [f64; 3] {
        let (mut total, mut blame) = (0.0, [0.0; 3]);
        let mut states = vec![vec![]];
        while let Some(state) = states.pop() {
            let mut weight = 1.0 / (1..=state.len()).product::<usize>() as f64;
            for &(candidate, chance) in &state {
                let (prior, ep): (f64, u32) = evidence[candidate];
                weight *= prior / LEVELS as f64 * f64::powf(1.0 - chance, temper * f64::from(ep));
            }
            for test in 0..rows.tests() {
                let met = state.iter().filter(|&&(candidate, _)| rows.ran(test, candidate));
                let fails = 1.0 - met.map(|(_, chance)| 1.0 - chance).product::<f64>();
                weight *= if fails == 0.0 { (-UNEXPLAINED).exp() } else { fails.powf(temper) };
            }
            total += weight;
            state.iter().for_each(|&(candidate, _)| blame[candidate] += weight);
            for fault in (0..3 * LEVELS).filter(|_| state.len() < 5) {
                states.push([&state[..], &[(fault / LEVELS, CHANCES[fault % LEVELS])]].concat());
            }
        }
        blame.map(|blame| blame / total)
    }

    #[test]
    fn the_blame_is_the_mean_under_the_model() {
        let matrix = Matrix::new(3, &[&[0, 1][..], &[0, 1], &[0, 2], &[0, 1, 2]]);
        let (rows, evidence) = (matrix.rows(), [(0.2, 30), (0.3, 2), (0.1, 6)]);
        let mut mean = [0.0; 3];
        for seed in 0..100 {
            let (mut words, mut reals) = (vec![0; chain_words(4, 3)], vec![0.0; chain_reals(3)]);
            let chain = Chain::new(rows, &[0], seed, &mut &mut words[..], &mut &mut reals[..]);
            let blame = chain.run([(0.5, 1.0), (0.5, 0.3)], |candidate| evidence[candidate]);
            mean.iter_mut().zip(blame).for_each(|(mean, blame)| *mean += blame / 100.0);
        }
        let exact = exact(rows, 0.5, evidence);
        assert!(mean.iter().zip(exact).all(|(a, b)| (a - b).abs() < 0.03), "{mean:?} {exact:?}");
    }
}
