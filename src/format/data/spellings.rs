//! The state that each short spelling has stood for in each column.
//!
//! A column repeats a few spellings without end. Compared as whole numbers in a table that is mostly empty,
//! they cost no branch that depends on their length; a general hash map took a third of all the time of `fit`.

use std::ops::Range;

use crate::format::Fault;

/// The slots for each spelling that is expected.
const ROOM: usize = 8;

pub(super) struct Spellings {
    /// As many as a power of two. A key's slot is the first at or after its hash that is empty or holds it.
    slots: Vec<Slot>,
    filled: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    bytes: [u64; 2],
    /// The column and the length of the cell, which is 0 only in an empty slot.
    label: u32,
    state: u32,
}

impl Spellings {
    pub const LONGEST: usize = 16;

    pub fn new(expected: usize) -> Self {
        Self { slots: vec![Slot::default(); (expected * ROOM).next_power_of_two()], filled: 0 }
    }

    /// `cells` must run on for [`Self::LONGEST`] bytes past the start of `cell`.
    #[inline]
    pub fn state(
        &mut self,
        column: usize,
        cells: &[u8],
        cell: Range<usize>,
        look_up: impl FnOnce() -> Result<u32, Fault>,
    ) -> Result<u32, Fault> {
        let length = cell.end - cell.start;
        let Some(window) = cells[cell.start..].first_chunk().filter(|_| length < Self::LONGEST) else {
            return look_up();
        };
        let packed = u128::from_le_bytes(*window) & ((1 << (8 * length)) - 1);
        let (bytes, label) =
            ([packed as u64, (packed >> 64) as u64], ((column + 1) * Self::LONGEST + length) as u32);
        let mix = |hash: u64, word: u64| (hash.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let last = self.slots.len() - 1;
        let mut at = (mix(mix(mix(0, bytes[0]), bytes[1]), label.into()) >> 32) as usize & last;
        while self.slots[at].label != 0 {
            let slot = &self.slots[at];
            if (slot.bytes[0] ^ bytes[0]) | (slot.bytes[1] ^ bytes[1]) | u64::from(slot.label ^ label) == 0 {
                return Ok(slot.state);
            }
            at = (at + 1) & last;
        }
        let state = look_up()?;
        if self.filled < last / 2 {
            (self.slots[at], self.filled) = (Slot { bytes, label, state }, self.filled + 1);
        }
        Ok(state)
    }
}
