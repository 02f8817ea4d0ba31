//! Sets of a sample's rows, a bit for each. Counting the rows that two sets share is an AND and a popcount.

use std::ops::Deref;

use multiversion::multiversion;

pub struct Bitset {
    words: Vec<u64>,
    /// The first word in use. It starts a cache line, since vector loads across two are half as quick.
    start: usize,
}

impl Bitset {
    /// The length fills whole turns of a vectorised loop, whose remainder would cost as much again.
    #[inline(always)]
    fn new(bits: impl ExactSizeIterator<Item = u64>) -> Self {
        let length = bits.len().next_multiple_of(32);
        let mut words: Vec<u64> = Vec::with_capacity(length + 7);
        let start = words.as_ptr().align_offset(64).min(7);
        words.resize(start, 0);
        words.extend(bits);
        words.resize(start + length, 0);
        Self { words, start }
    }

    pub fn full(rows: usize) -> Self {
        Self::new((0..rows).step_by(64).map(|row| u64::MAX >> (row + 64).saturating_sub(rows)))
    }
}

impl Deref for Bitset {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.words[self.start..]
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn rows_of(codes: &[u8], state: u8) -> Bitset {
    let word = |codes: &[u8]| {
        codes.iter().enumerate().fold(0, |word, (bit, &code)| word | u64::from(code == state) << bit)
    };
    Bitset::new(codes.chunks(64).map(word))
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn shared(a: &[u64], b: &[u64]) -> Bitset {
    Bitset::new(a.iter().zip(b).map(|(a, b)| a & b))
}

/// An iterator adaptor that was not inlined would be compiled without the target's vectors, so this has none.
#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
pub fn count_shared(a: &[u64], b: &[u64]) -> f64 {
    let (b, mut count) = (&b[..a.len()], 0);
    for at in 0..a.len() {
        count += u64::from((a[at] & b[at]).count_ones());
    }
    count as f64
}
