//! Turns the text `0 1 1 0 ` into packed bits, 32 cells at a time.

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;

/// The text of 32 cells.
type Block = [u8; 64];

/// Packs cells that are each `0` or `1` followed by one space, as in GZoltar's matrix.
///
/// Returns whether `text` has exactly that form and `words` has a bit for each cell and no word
/// to spare. If not, `words` holds nothing of use, and the caller should look for the cause.
#[must_use]
pub fn pack_cells(text: &[u8], words: &mut [u32]) -> bool {
    if !text.len().is_multiple_of(2) || words.len() != text.len().div_ceil(64) {
        return false;
    }
    let (blocks, rest) = text.as_chunks::<64>();
    let (whole, last) = words.split_at_mut(blocks.len());
    let mut padded: Block = *b"0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 ";
    padded[..rest.len()].copy_from_slice(rest);
    pack_widest(blocks, whole) && pack_widest(&[padded], last)
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use wasm::pack as pack_widest;

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
fn pack_widest(blocks: &[Block], words: &mut [u32]) -> bool {
    #[cfg(all(target_arch = "x86_64", feature = "dispatch"))]
    if let Some(avx2) = crate::x86::Avx2::detect() {
        return avx2.pack(blocks, words);
    }
    pack_words(blocks, words)
}

/// Four cells at a time, in a 64-bit word.
#[cfg(any(test, not(all(target_arch = "wasm32", target_feature = "simd128"))))]
fn pack_words(blocks: &[Block], words: &mut [u32]) -> bool {
    const ZEROS: u64 = u64::from_le_bytes(*b"0 0 0 0 ");
    const DIGITS: u64 = 0x0001_0001_0001_0001;
    /// Moves bits 0, 16, 32 and 48 to bits 48 to 51. No two partial products meet there.
    const GATHER: u64 = 1 << 48 | 1 << 33 | 1 << 18 | 1 << 3;
    let mut seen = 0;
    for (block, word) in blocks.iter().zip(words) {
        *word = 0;
        for (at, &four) in block.as_chunks::<8>().0.iter().enumerate() {
            let bits = u64::from_le_bytes(four) ^ ZEROS;
            seen |= bits;
            *word |= ((bits.wrapping_mul(GATHER) >> 48) as u32 & 15) << (4 * at);
        }
    }
    seen & !DIGITS == 0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn naive(text: &[u8]) -> Option<Vec<u32>> {
        let mut words = vec![0; text.len().div_ceil(64)];
        for (at, cell) in text.chunks(2).enumerate() {
            match cell {
                b"0 " => {}
                b"1 " => words[at / 32] |= 1 << (at % 32),
                _ => return None,
            }
        }
        Some(words)
    }

    proptest! {
        #![proptest_config(crate::seeded(600))]

        #[test]
        fn every_kernel_equals_the_naive_one(
            cells in prop::collection::vec(any::<bool>(), 1..300),
            damage: Option<(prop::sample::Index, u8)>,
        ) {
            let mut text: Vec<u8> = cells.iter().flat_map(|&c| [b'0' + u8::from(c), b' ']).collect();
            if let Some((at, byte)) = damage {
                *at.get_mut(&mut text) = byte;
            }
            let mut words = vec![u32::MAX; text.len().div_ceil(64)];
            prop_assert_eq!(pack_cells(&text, &mut words).then_some(words), naive(&text));

            let blocks = text.as_chunks::<64>().0;
            let mut words = vec![u32::MAX; blocks.len()];
            let packed = pack_words(blocks, &mut words).then_some(words);
            prop_assert_eq!(packed, naive(blocks.as_flattened()));
        }
    }
}
