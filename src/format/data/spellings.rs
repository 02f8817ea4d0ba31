//! The state that each short spelling has stood for in each column. A column repeats a few spellings without
//! end, and comparing them as whole numbers costs no branch that depends on their length.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::format::Fault;

/// Letter case and stray spaces could otherwise make the spellings of a long file grow without bound.
const MOST_REMEMBERED: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Spellings(FxHashMap<Key, u32>);

/// The bytes of a cell, then its length and its column.
type Key = (u64, u64, u64);

impl Spellings {
    pub const LONGEST: usize = 16;

    /// `cells` must run on for [`Self::LONGEST`] bytes past the start of `cell`.
    #[inline]
    pub fn state(
        &mut self,
        column: usize,
        cells: &[u8],
        cell: Range<usize>,
        look_up: impl FnOnce() -> Result<u32, Fault>,
    ) -> Result<u32, Fault> {
        let Some(window) = cells[cell.start..].first_chunk().filter(|_| cell.len() < Self::LONGEST) else {
            return look_up();
        };
        let bytes = u128::from_le_bytes(*window) & ((1 << (8 * cell.len())) - 1);
        let key = (bytes as u64, (bytes >> 64) as u64, (column * Self::LONGEST + cell.len()) as u64);
        if let Some(&state) = self.0.get(&key) {
            return Ok(state);
        }
        let state = look_up()?;
        if self.0.len() < MOST_REMEMBERED {
            self.0.insert(key, state);
        }
        Ok(state)
    }
}
