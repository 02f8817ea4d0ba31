//! The box-drawing glyph for a cell of a wire.

use super::Arms;

/// Each glyph with the weight of its arms, up, down, left and right: none, light or heavy.
#[rustfmt::skip]
pub const GLYPHS: [(char, &str); 44] = [
    ('│', "ll.."), ('─', "..ll"), ('╯', "l.l."), ('╰', "l..l"), ('╮', ".ll."), ('╭', ".l.l"),
    ('┃', "HH.."), ('━', "..HH"), ('┛', "H.H."), ('┗', "H..H"), ('┓', ".HH."), ('┏', ".H.H"),
    ('┬', ".lll"), ('┳', ".HHH"), ('┯', ".lHH"), ('┱', ".HHl"), ('┲', ".HlH"),
    ('┴', "l.ll"), ('┻', "H.HH"), ('┷', "l.HH"), ('┹', "H.Hl"), ('┺', "H.lH"),
    ('├', "ll.l"), ('┣', "HH.H"), ('┠', "HH.l"), ('┡', "Hl.H"), ('┢', "lH.H"),
    ('┤', "lll."), ('┫', "HHH."), ('┨', "HHl."), ('┩', "HlH."), ('┪', "lHH."),
    ('┼', "llll"), ('╋', "HHHH"), ('╂', "HHll"), ('┿', "llHH"), ('╃', "HlHl"), ('╄', "HllH"),
    ('╅', "lHHl"), ('╆', "lHlH"), ('╇', "HlHH"), ('╈', "lHHH"), ('╉', "HHHl"), ('╊', "HHlH"),
];

impl Arms {
    /// The glyph with these arms, of which those that are also in `heavy` are heavy.
    pub fn glyph(self, heavy: Self, ascii: bool) -> char {
        let sides = [
            (self.up, heavy.up),
            (self.down, heavy.down),
            (self.left, heavy.left),
            (self.right, heavy.right),
        ];
        let weights = sides.map(|side| match side {
            (false, _) => b'.',
            (true, false) => b'l',
            (true, true) => b'H',
        });
        if ascii {
            return ascii_line(&weights);
        }
        let found = GLYPHS.iter().find(|(_, arms)| arms.as_bytes() == weights);
        found.expect("a wire, lit or not, never ends inside a cell").0
    }
}

/// Were every turn a `+`, one that merely lies under a node or under another wire's turn would seem joined to it.
/// So `.` leads only down, `'` only up, and `+` both ways.
fn ascii_line(weights: &[u8; 4]) -> char {
    match weights {
        b"ll.." => '|',
        b"HH.." => '#',
        b"..ll" => '-',
        b"..HH" => '=',
        [b'.', ..] => '.',
        [_, b'.', ..] => '\'',
        _ => '+',
    }
}
