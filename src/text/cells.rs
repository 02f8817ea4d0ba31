//! Text measured in terminal cells, and made safe to show.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Controls would reach the terminal as commands, and direction overrides would reorder the line.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| if c.is_whitespace() { ' ' } else { '\u{fffd}' };
    text.chars().map(|c| if is_unsafe(c) { stand_in(c) } else { c }).collect()
}

/// The cells that `text` takes once it is [`printable`].
pub fn width(text: &str) -> usize {
    printable(text).width()
}

/// Printable `text` in at most `cells` cells, ending in an ellipsis if it was cut.
pub fn truncate(text: &str, cells: usize) -> String {
    let text = printable(text);
    if text.width() <= cells {
        return text.into_owned();
    }
    let mut used = 1;
    let kept = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used <= cells
    });
    kept.chain((cells > 0).then_some("…")).collect()
}

/// `text` at the left of exactly `cells` cells.
pub fn left(text: &str, cells: usize) -> String {
    let text = truncate(text, cells);
    format!("{text}{}", " ".repeat(cells.saturating_sub(text.width())))
}

/// `text` at the right of exactly `cells` cells.
pub fn right(text: &str, cells: usize) -> String {
    let text = truncate(text, cells);
    format!("{}{text}", " ".repeat(cells.saturating_sub(text.width())))
}

/// A bar over `share` of exactly `cells` cells. Any share above 0 shows, and only 1 fills it.
pub fn bar(share: f64, cells: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let most = (cells * 8).saturating_sub(usize::from(share < 1.0));
    let eighths = ((share * (cells * 8) as f64).round() as usize).max(usize::from(share > 0.0)).min(most);
    left(&("█".repeat(eighths / 8) + PARTS[eighths % 8]), cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_become_visible() {
        assert_eq!(printable("a\x1b[2J\tb\u{9b}\u{202e}"), "a\u{fffd}[2J b\u{fffd}\u{fffd}");
    }

    #[test]
    fn wide_characters_are_never_split() {
        assert_eq!(left("警报器", 4), "警… ");
        assert_eq!(right("警", 3), " 警");
        assert_eq!(truncate("abc", 0), "");
    }
}
