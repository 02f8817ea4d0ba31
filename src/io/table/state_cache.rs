//! The fast path for tables of cases: a hash table from the bytes of a cell to its state, for each column.
//!
//! A column repeats a few spellings without end. The csv crate parses any chunk that holds a new one, a quote or
//! an uneven row. In the other chunks, which are nearly all of a long file, the cells need only be looked up.

use multiversion::multiversion;

/// The slots for each spelling that is expected. With most of them empty, the first one tried is usually right.
const SLOTS_PER_SPELLING: usize = 8;
/// Only spellings shorter than this are remembered.
const WINDOW: usize = 16;
/// The bytes that are searched for cell ends at once.
const STRIDE: usize = 64;

/// The bytes of a cell, filled up with 0xff, which no UTF-8 holds. Comparing two takes no branch on their length.
type CellKey = u128;
const EMPTY: CellKey = 0;

/// The key of the first `length` bytes in `window`.
#[inline]
fn key(window: &[u8; WINDOW], length: usize) -> Option<CellKey> {
    const ZEROS_THEN_ONES: [[u8; WINDOW]; 2] = [[0; WINDOW], [0xff; WINDOW]];
    let filling = ZEROS_THEN_ONES.as_flattened()[(WINDOW - 1).checked_sub(length)? + 1..].first_chunk()?;
    Some(CellKey::from_le_bytes(*window) | CellKey::from_le_bytes(*filling))
}

pub struct StateCache {
    /// Where the column stands in a row.
    position: usize,
    /// As many as a power of two. A key's slot is the first at or after its hash that is empty or holds it.
    slots: Vec<(CellKey, u32)>,
    filled: usize,
}

impl StateCache {
    pub fn new(position: usize, expected: usize) -> Self {
        let slots = vec![(EMPTY, 0); (expected * SLOTS_PER_SPELLING).next_power_of_two()];
        Self { position, slots, filled: 0 }
    }

    /// The state that `key` stands for, or else the empty slot where it belongs.
    #[inline]
    fn find(&self, key: CellKey) -> Result<u32, usize> {
        let product = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // Only the top bits of a product depend on every byte.
        let mut at = product.swap_bytes() as usize;
        loop {
            at &= self.slots.len() - 1;
            match self.slots[at] {
                (held, state) if held == key => return Ok(state),
                (EMPTY, _) => return Err(at),
                _ => at += 1,
            }
        }
    }

    /// The state of a cell. `look_up` gives it if the spelling is new.
    pub fn state<E>(&mut self, cell: &[u8], look_up: impl FnOnce() -> Result<u32, E>) -> Result<u32, E> {
        let mut window = [0; WINDOW];
        for (to, from) in window.iter_mut().zip(cell) {
            *to = *from;
        }
        let Some(key) = key(&window, cell.len()) else { return look_up() };
        self.find(key).or_else(|empty| {
            let state = look_up()?;
            if self.filled < self.slots.len() / 2 {
                (self.slots[empty], self.filled) = ((key, state), self.filled + 1);
            }
            Ok(state)
        })
    }
}

/// The states in `columns`, line after line, if every line has `width` bare cells that have been met before.
pub fn look_up_chunk(text: &[u8], delimiter: u8, width: usize, columns: &[StateCache]) -> Option<Vec<u32>> {
    // With one column, an empty line could not be told from an empty cell.
    if width == 1 || columns.is_empty() || !text.ends_with(b"\n") || memchr::memchr(b'"', text).is_some() {
        return None;
    }
    let padded = [text, &[0; STRIDE + WINDOW]].concat();
    let (mut bounds, lines) = (cell_starts(&padded, delimiter), memchr::memchr_iter(b'\n', text).count());
    if bounds.len() != lines * width + 1 {
        return None;
    }
    let mut states = vec![0; lines * columns.len()];
    for (line, case) in states.chunks_mut(columns.len()).enumerate() {
        let starts = &mut bounds[line * width..][..=width];
        let next_line = starts[width];
        // For this line's last cell, the carriage return counts as the delimiter.
        starts[width] -= u32::from(padded[..next_line as usize].strip_suffix(b"\n")?.ends_with(b"\r"));
        for (column, state) in columns.iter().zip(case) {
            let &[start, next] = starts.get(column.position..)?.first_chunk()?;
            let window = padded.get(start as usize..start as usize + WINDOW)?.first_chunk()?;
            *state = column.find(key(window, (next - 1 - start) as usize)?).ok()?;
        }
        starts[width] = next_line;
    }
    Some(states)
}

/// The cells in `columns`, line after line, of a text that [`look_up_chunk`] has read.
pub fn bare_cells<'a>(text: &'a [u8], delimiter: u8, width: usize, columns: &[usize]) -> Vec<&'a str> {
    let bounds = cell_starts(&[text, &[0; STRIDE]].concat(), delimiter);
    let cell = |at: usize| {
        str::from_utf8(&text[bounds[at] as usize..bounds[at + 1] as usize - 1]).unwrap_or_default()
    };
    (0..bounds.len() - 1)
        .step_by(width)
        .flat_map(|first| columns.iter().map(move |at| first + at))
        .map(cell)
        .collect()
}

/// The start of the text, and the place after each delimiter and line end in its whole strides.
#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
fn cell_starts(text: &[u8], delimiter: u8) -> Vec<u32> {
    let mut starts = Vec::with_capacity(text.len() / 4);
    starts.push(0);
    for (stride, first) in text.as_chunks::<STRIDE>().0.iter().zip((1u32..).step_by(STRIDE)) {
        let is_end = stride.map(|byte| u8::from((byte == delimiter) | (byte == b'\n')));
        // The product gathers the low bits of eight bytes in its top byte.
        let gathered = |&eight: &[u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut ends = is_end.as_chunks().0.iter().rev().fold(0, |ends, eight| ends << 8 | gathered(eight));
        let total = starts.len() + ends.count_ones() as usize;
        // Writing too many and dropping the rest is quicker than a loop whose length cannot be predicted.
        while ends != 0 {
            starts.extend((0..16).map(|_| {
                let start = first + ends.trailing_zeros();
                ends &= ends.wrapping_sub(1);
                start
            }));
        }
        starts.truncate(total);
    }
    starts
}
