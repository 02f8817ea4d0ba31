//! Changes within the text of a field, which leave its spacing alone.

use std::ops::Range;

use crate::text::number::parse_plain;

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` is one word, and no number.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_name_char)
}

/// `text` with each run of characters that are `in_word` replaced. One with no replacement goes, with a separator.
pub fn replace_words(
    text: &str,
    in_word: fn(char) -> bool,
    mut replacement: impl FnMut(&str) -> Option<String>,
) -> String {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(in_word) {
        replaced += &rest[..start];
        let length = rest[start..].find(|c| !in_word(c)).unwrap_or(rest.len() - start);
        let word;
        (word, rest) = rest[start..].split_at(length);
        match replacement(word) {
            Some(new) => replaced += &new,
            None if rest.trim_start_matches(is_separator).starts_with(in_word) => {
                rest = rest.trim_start_matches(is_separator);
            }
            None => replaced.truncate(replaced.trim_end_matches(is_separator).len()),
        }
    }
    replaced + rest
}

/// `field`, with the entries between its parentheses taken from these old positions. Commas part them.
pub fn rearranged(field: &str, origins: &[Option<usize>], blank: &str) -> Option<String> {
    let (start, end) = (field.find('(')? + 1, field.rfind(')')?);
    let (mut in_string, mut is_escaped) = (false, false);
    let parts = |c: char| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == ',' && !in_string
    };
    let entries = Vec::from_iter(field.get(start..end)?.split(parts).map(str::trim));
    let entry = |origin: &Option<usize>| origin.and_then(|at| entries.get(at).copied()).unwrap_or(blank);
    let entries = Vec::from_iter(origins.iter().map(entry));
    let says_something = entries.iter().any(|&entry| entry != blank);
    says_something.then(|| format!("{}{}{}", &field[..start], entries.join(", "), &field[end..]))
}

/// `table` with the numbers of `new` in place of those that differ, if it differs in nothing else but its layout.
pub fn renumbered(table: &str, new: &str, tokens: impl Fn(&str) -> Vec<Range<usize>>) -> Option<String> {
    let (spans, new_spans) = (tokens(table), tokens(new));
    if spans.len() != new_spans.len() {
        return None;
    }
    let number = |token: &str| if token == "@imposs" { Some(0.0) } else { parse_plain(token) };
    let (mut text, mut copied) = (String::with_capacity(table.len()), 0);
    for (span, new_span) in spans.into_iter().zip(new_spans) {
        let (old, new) = (&table[span.clone()], &new[new_span]);
        if old != new && number(old)? != number(new)? {
            text.extend([&table[copied..span.start], new]);
            copied = span.end;
        }
    }
    Some(text + &table[copied..])
}
