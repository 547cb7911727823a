//! The AVX2 paths. They are sound because an [`Avx2`] exists only once the CPU has reported AVX2.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use crate::{Counter, Rows, planes};

cpufeatures::new!(cpu, "avx2");

/// Proof that the CPU has AVX2.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        cpu::get().then_some(Self(()))
    }

    pub(crate) fn pack(self, blocks: &[[u8; 64]], words: &mut [u32]) -> bool {
        // SAFETY: `self` proves the feature.
        unsafe { pack(blocks, words) }
    }

    pub(crate) fn add_planes<C: Counter>(
        self,
        rows: Rows<'_>,
        sums: &mut [C],
        scratch: &mut [u32],
    ) {
        // SAFETY: `self` proves the feature.
        unsafe { add_planes(rows, sums, scratch) }
    }
}

#[target_feature(enable = "avx2")]
fn add_planes<C: Counter>(rows: Rows<'_>, counters: &mut [C], scratch: &mut [u32]) {
    planes::add(rows, counters, scratch);
}

#[target_feature(enable = "avx2")]
fn pack(blocks: &[[u8; 64]], words: &mut [u32]) -> bool {
    let zeros = _mm256_set1_epi16(i16::from_le_bytes(*b"0 "));
    let mut seen = _mm256_setzero_si256();
    for (block, word) in blocks.iter().zip(words) {
        // SAFETY: a block is 64 bytes, and every bit pattern is a valid vector.
        let [low, high] = unsafe { core::mem::transmute::<[u8; 64], [__m256i; 2]>(*block) };
        // A sound cell is now the 16-bit number 0 or 1.
        let (low, high) = (_mm256_xor_si256(low, zeros), _mm256_xor_si256(high, zeros));
        seen = _mm256_or_si256(seen, _mm256_or_si256(low, high));
        // Packing works within halves of the vector, which the permutation undoes.
        let bytes = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi16(low, high));
        *word = _mm256_movemask_epi8(_mm256_slli_epi16::<7>(bytes)) as u32;
    }
    _mm256_testz_si256(seen, _mm256_set1_epi16(!1)) == 1
}
