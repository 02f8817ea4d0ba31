//! Names in the formats of other tools: quoted where that is enough, and else replaced by a plain stand-in. The
//! file then keeps the real name in a property that other tools pass over, and reading puts it back.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// Which names a format holds as they are. Every format holds a letter followed by letters, digits and `_`,
/// unless that is one of its keywords or too long.
#[derive(Clone, Copy)]
pub struct Naming {
    pub node: fn(&str) -> bool,
    pub state: fn(&str) -> bool,
}

impl Naming {
    pub const ANY: Self = Self { node: |_| true, state: |_| true };
}

/// Whether `name` is ASCII letters, digits and `_`, and starts with no digit.
pub fn is_identifier(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit()) && name.chars().all(is_plain)
}

pub fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `names`, with a stand-in for each that does not fit. No stand-in matches another name in any letter case.
pub fn fitted(names: &[&str], fits: fn(&str) -> bool, prefix: &str) -> Vec<String> {
    if names.iter().all(|name| fits(name)) {
        return names.iter().map(|&name| name.into()).collect();
    }
    let mut taken: FxHashSet<_> =
        names.iter().filter(|name| fits(name)).map(|name| name.to_lowercase()).collect();
    let mut tries: FxHashMap<String, usize> = FxHashMap::default();
    let mut stand_in = |name: &str| {
        let stem = stem(name, fits, prefix);
        let tried = tries.entry(stem.to_lowercase()).or_default();
        loop {
            *tried += 1;
            let candidate = if *tried == 1 { stem.clone() } else { format!("{stem}_{tried}") };
            if taken.insert(candidate.to_lowercase()) {
                return candidate;
            }
        }
    };
    names.iter().map(|&name| if fits(name) { name.into() } else { stand_in(name) }).collect()
}

/// An identifier that still says what `name` says: `>=7.5` gives `ge_7_5`.
pub fn stem(name: &str, fits: fn(&str) -> bool, prefix: &str) -> String {
    const SIGNS: [(&str, &str); 6] =
        [("<=", " le "), (">=", " ge "), ("<", " lt "), (">", " gt "), ("%", " percent "), ("+", " plus ")];
    let signed = name.strip_prefix('-').map_or_else(|| name.into(), |rest| format!("minus {rest}"));
    let spelled = SIGNS.iter().fold(signed, |name, (sign, word)| name.replace(sign, word));
    let words: Vec<_> =
        spelled.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("_");
    // Some formats limit the length, which must leave room for the prefix and for a number that tells stems apart.
    stem.truncate(100);
    while !fits(&format!("{prefix}{stem}_999999")) && stem.pop().is_some() {}
    if stem.starts_with(|c: char| c.is_ascii_alphabetic()) && fits(&stem) {
        stem
    } else {
        format!("{prefix}{stem}")
    }
}

/// `text` as a string on one line. Controls, quotes and the first letter of anything in `avoided` become
/// codes such as `\x22`, which even readers that know no escapes get past.
pub fn quote(text: &str, avoided: &[&str]) -> String {
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        match c {
            '\n' => quoted.push_str("\\n"),
            '\\' => quoted.push_str("\\\\"),
            _ if c == '"' || c.is_control() || avoided.iter().any(|start| text[at..].starts_with(start)) => {
                quoted.push_str(&format!("\\x{:02x}", u32::from(c)));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The text that stands between a string's quotes. A backslash that escapes nothing stays.
pub fn unescape(escaped: &str) -> Cow<'_, str> {
    unescape_with(escaped, false)
}

/// As [`unescape`], with Netica's own escapes if `netica` is set: `\|` for nothing and `\E9` for a byte.
pub fn unescape_with(escaped: &str, netica: bool) -> Cow<'_, str> {
    if !escaped.contains('\\') {
        return escaped.into();
    }
    let (mut text, mut rest) = (String::new(), escaped);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = |from| escape.get(from..from + 2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let (meant, length) = match (escape.bytes().next(), code(1)) {
            (Some(b'|'), _) if netica => (None, 1),
            (Some(b'0'..=b'9' | b'A'..=b'F'), _) if netica && code(0).is_some() => {
                (code(0).map(char::from), 2)
            }
            (Some(b'n'), _) => (Some('\n'), 1),
            (Some(b'r'), _) => (Some('\r'), 1),
            (Some(b't'), _) => (Some('\t'), 1),
            (Some(b'x'), Some(code)) => (Some(code.into()), 3),
            (Some(same @ (b'"' | b'\\')), _) => (Some(same.into()), 1),
            // The string goes on after the next line's indent.
            (Some(b'\n' | b'\r'), _) => (None, escape.len() - escape.trim_start().len()),
            _ => (Some('\\'), 0),
        };
        text.push_str(plain);
        text.extend(meant);
        rest = &escape[length..];
    }
    text.push_str(rest);
    if netica { as_utf8(&text).unwrap_or(text).into() } else { text.into() }
}

/// What `text` says if each of its characters is a byte of UTF-8. Netica's escapes are bytes in no stated encoding.
pub fn as_utf8(text: &str) -> Option<String> {
    String::from_utf8(text.chars().map(u8::try_from).try_collect().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_keep_the_sense_and_never_clash() {
        let names = [">=7.5", "<7.5", "-1", "1", "a b", "A_b", "a/b", "雨", "雪"];
        let expected = ["ge_7_5", "lt_7_5", "minus_1", "s1", "a_b_2", "A_b", "a_b_3", "s", "s_2"];
        assert_eq!(fitted(&names, is_identifier, "s"), expected);
    }

    #[test]
    fn any_text_comes_back_from_its_quotes() {
        let text = "a \"b\"; \\x41 \\ é\r\n\t\x1b\u{9b}\\";
        let quoted = quote(text, &[";"]);
        let inside = &quoted[1..quoted.len() - 1];
        assert!(!inside.contains(['"', ';', '\n', '\x1b']));
        assert_eq!(unescape(inside), text);
    }

    #[test]
    fn the_escapes_of_other_tools_are_understood() {
        assert_eq!(unescape("say \\\"hi\\\" \\\r\n\t\tto C:\\data\\"), "say \"hi\" to C:\\data\\");
    }
}
