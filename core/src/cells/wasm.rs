//! The SIMD128 path.

use core::arch::wasm32::*;

pub(super) fn pack(blocks: &[[u8; 64]], words: &mut [u32]) -> bool {
    let zeros = u16x8_splat(u16::from_le_bytes(*b"0 "));
    let mut seen = u16x8_splat(0);
    for (block, word) in blocks.iter().zip(words) {
        *word = 0;
        for (at, &eight) in block.as_chunks::<16>().0.iter().enumerate() {
            let bytes = u128::from_le_bytes(eight);
            // A sound cell is now the 16-bit number 0 or 1.
            let cells = v128_xor(u64x2(bytes as u64, (bytes >> 64) as u64), zeros);
            seen = v128_or(seen, cells);
            *word |= u32::from(u16x8_bitmask(u16x8_shl(cells, 15))) << (8 * at);
        }
    }
    !v128_any_true(v128_and(seen, u16x8_splat(!1)))
}
