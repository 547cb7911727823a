//! Rankings with exact ties: the whole of one, or its top in a few slots.

use crate::Error;
use crate::error::same_length;

/// Ranks the elements `0..order.len()` by a key such as [`Formula::key`](crate::Formula::key).
///
/// `order` receives the elements from the highest key down, a tie in rising order.
/// `ranks[element]` receives 1 + the number of elements with a higher key.
///
/// # Errors
/// [`Error::Length`] if the two differ in length, and [`Error::Overflow`] past `u32::MAX`.
pub fn rank<K: Ord>(
    order: &mut [u32],
    ranks: &mut [u32],
    key: impl Fn(usize) -> K,
) -> Result<(), Error> {
    same_length(order.len(), ranks.len())?;
    let elements = u32::try_from(order.len()).map_err(|_| Error::Overflow)?;
    for (slot, element) in order.iter_mut().zip(0..elements) {
        *slot = element;
    }
    // Sorting by the key alone lets the sort skip over big ties, which are the usual case.
    order.sort_unstable_by_key(|&element| core::cmp::Reverse(key(element as usize)));
    let mut above = 0;
    for tie in order.chunk_by_mut(|&a, &b| key(a as usize) == key(b as usize)) {
        tie.sort_unstable();
        for &element in &*tie {
            ranks[element as usize] = above + 1;
        }
        above += tie.len() as u32;
    }
    Ok(())
}

/// The top of a ranking.
#[derive(Clone, Copy, Debug)]
pub struct TopK<'a> {
    elements: &'a [usize],
    last_tie: usize,
}

impl<'a> TopK<'a> {
    /// The elements from the highest key down, a tie in rising order.
    pub fn elements(&self) -> &'a [usize] {
        self.elements
    }

    /// The whole size of the last element's tie, with the members that found no slot.
    pub fn last_tie(&self) -> usize {
        self.last_tie
    }
}

/// The first `slots.len()` elements of what [`rank`] would give, using no other memory.
pub fn top_k<K: Ord>(elements: usize, slots: &mut [usize], key: impl Fn(usize) -> K) -> TopK<'_> {
    let mut filled = 0;
    for element in 0..elements {
        let ours = key(element);
        let held = slots.get(..filled).unwrap_or_default();
        let beaten = held.iter().rev().take_while(|&&other| key(other) < ours).count();
        let mut moving = element;
        for slot in slots.iter_mut().skip(filled - beaten).take(beaten + 1) {
            core::mem::swap(slot, &mut moving);
        }
        filled = slots.len().min(filled + 1);
    }
    let top = slots.get(..filled).unwrap_or_default();
    let last_tie = top.last().map_or(0, |&last| {
        let lowest = key(last);
        (0..elements).filter(|&element| key(element) == lowest).count()
    });
    TopK { elements: top, last_tie }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn both_equal_a_stable_sort(keys in prop::collection::vec(0u8..6, 0..60), k in 0usize..70) {
            let mut sorted: Vec<u32> = (0..keys.len() as u32).collect();
            sorted.sort_by_key(|&element| core::cmp::Reverse(keys[element as usize]));

            let (mut order, mut ranks) = (vec![0; keys.len()], vec![0; keys.len()]);
            rank(&mut order, &mut ranks, |element| keys[element]).unwrap();
            prop_assert_eq!(&order, &sorted);
            for (key, rank) in keys.iter().zip(ranks) {
                prop_assert_eq!(rank as usize, 1 + keys.iter().filter(|&other| other > key).count());
            }

            let mut slots = vec![0; k];
            let top = top_k(keys.len(), &mut slots, |element| keys[element]);
            let expected = Vec::from_iter(sorted.iter().take(k).map(|&element| element as usize));
            prop_assert_eq!(top.elements(), expected);
            let last = top.elements().last().map(|&element| &keys[element]);
            prop_assert_eq!(top.last_tie(), keys.iter().filter(|&key| Some(key) == last).count());
        }
    }
}
