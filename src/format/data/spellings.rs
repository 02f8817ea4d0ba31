//! The state that each short spelling has stood for in each column.
//!
//! A column repeats a few spellings without end. Compared as whole numbers in a table that is mostly empty,
//! they cost no branch that depends on their length. And a block in which every cell has been met before needs
//! no parsing at all, which is the usual case in a long file.

use super::blocks::line_ends;

/// The slots for each spelling that is expected.
const ROOM: usize = 8;
/// Only spellings shorter than this are remembered.
const WINDOW: usize = 16;
/// The bytes that are searched for cell ends at once.
const STRIDE: usize = 64;

pub(super) struct Spellings {
    /// As many as a power of two. A key's slot is the first at or after its hash that is empty or holds it.
    slots: Vec<(Key, u32)>,
    filled: usize,
}

/// The bytes of a cell, then its column and its length. The last is 0 only in an empty slot.
type Key = [u64; 3];

#[inline]
fn key(column: usize, window: &[u8; WINDOW], length: usize) -> Option<Key> {
    // A window onto ones and then zeros is a mask of any length.
    const ONES_THEN_ZEROS: [[u8; WINDOW]; 2] = [[0xff; WINDOW], [0; WINDOW]];
    let mask = ONES_THEN_ZEROS.as_flattened()[(WINDOW - 1).checked_sub(length)? + 1..].first_chunk()?;
    let bytes = u128::from_le_bytes(*window) & u128::from_le_bytes(*mask);
    Some([bytes as u64, (bytes >> 64) as u64, ((column + 1) * WINDOW + length) as u64])
}

impl Spellings {
    pub fn new(expected: usize) -> Self {
        Self { slots: vec![Default::default(); (expected * ROOM).next_power_of_two()], filled: 0 }
    }

    /// The state that `key` stands for, or else the empty slot where it belongs.
    #[inline]
    fn find(&self, key: Key) -> Result<u32, usize> {
        let product = u128::from(key[0] ^ 0x243f_6a88_85a3_08d3)
            * u128::from(key[1] ^ key[2] << 32 ^ 0x9e37_79b9_7f4a_7c15);
        let mut at = (product >> 64 ^ product >> 32) as usize;
        loop {
            at &= self.slots.len() - 1;
            match self.slots[at] {
                ([a, b, c], state) if (a ^ key[0]) | (b ^ key[1]) | (c ^ key[2]) == 0 => return Ok(state),
                ([_, _, 0], _) => return Err(at),
                _ => at += 1,
            }
        }
    }

    /// The state of a cell. `look_up` gives it if the spelling is new.
    pub fn state<E>(
        &mut self,
        column: usize,
        cell: &[u8],
        look_up: impl FnOnce() -> Result<u32, E>,
    ) -> Result<u32, E> {
        let mut window = [0; WINDOW];
        window.iter_mut().zip(cell).for_each(|(to, from)| *to = *from);
        let Some(key) = key(column, &window, cell.len()) else { return look_up() };
        self.find(key).or_else(|empty| {
            let state = look_up()?;
            if self.filled < self.slots.len() / 2 {
                (self.slots[empty], self.filled) = ((key, state), self.filled + 1);
            }
            Ok(state)
        })
    }

    /// The states in `columns`, line after line, if every line has `width` bare cells that have been met before.
    pub fn recognise(&self, text: &[u8], delimiter: u8, width: usize, columns: &[usize]) -> Option<Vec<u32>> {
        // With one column, an empty line could not be told from an empty cell.
        if width == 1 || !text.ends_with(b"\n") || memchr::memchr(b'"', text).is_some() {
            return None;
        }
        let padded = [text, &[0; STRIDE + WINDOW]].concat();
        let (bounds, lines) = (cell_starts(&padded, delimiter), line_ends(text));
        if bounds.len() != lines * width + 1 {
            return None;
        }
        let mut states = vec![0; lines * columns.len()];
        for (starts, case) in bounds.windows(width + 1).step_by(width).zip(states.chunks_mut(columns.len())) {
            let line = &padded[starts[0] as usize..starts[width] as usize];
            let carriage_return = usize::from(line.strip_suffix(b"\n")?.ends_with(b"\r"));
            for (&column, state) in columns.iter().zip(case) {
                let (start, next) = (starts[column] as usize, starts[column + 1] as usize);
                let length = next - 1 - start - if column + 1 == width { carriage_return } else { 0 };
                *state = self.find(key(column, padded[start..].first_chunk()?, length)?).ok()?;
            }
        }
        Some(states)
    }
}

/// The start of the text, and the place after each delimiter and line end in its whole strides.
fn cell_starts(text: &[u8], delimiter: u8) -> Vec<u32> {
    let mut starts = Vec::with_capacity(text.len() / 4);
    starts.push(0);
    for (stride, first) in text.as_chunks::<STRIDE>().0.iter().zip((1u32..).step_by(STRIDE)) {
        let is_end = stride.map(|byte| u8::from((byte == delimiter) | (byte == b'\n')));
        // The product gathers the low bits of eight bytes in its top byte.
        let gathered = |&eight: &[u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut ends = is_end.as_chunks().0.iter().rev().fold(0, |ends, eight| ends << 8 | gathered(eight));
        starts.extend((0..ends.count_ones()).map(|_| {
            let start = first + ends.trailing_zeros();
            ends &= ends - 1;
            start
        }));
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_lines_of_known_cells_are_recognised() {
        let mut spellings = Spellings::new(6);
        for (column, cell, state) in [(0, "yes", 0), (0, "no", 1), (0, "", 9), (2, "no", 5), (2, "", 9)] {
            assert_eq!(spellings.state::<()>(column, cell.as_bytes(), || Ok(state)), Ok(state));
        }
        let recognised = |text: &str| spellings.recognise(text.as_bytes(), b',', 3, &[0, 2]);
        assert_eq!(
            recognised(&"yes,any note,no\r\nno,,\n,,\r\n".repeat(9)),
            Some([0, 5, 1, 9, 9, 9].repeat(9))
        );
        for odd in ["yes,,yes\n", "no,\nno,,,\n", "no,,\n\n", "no,\"\n\",\n", "no,,\nno", "no,,no,\n"] {
            assert_eq!(recognised(odd), None, "{odd:?}");
        }
    }
}
