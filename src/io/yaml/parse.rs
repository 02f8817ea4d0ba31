//! Parses YAML into a tree. serde_yaml reads every value, and a [`Cursor`] keeps pace with it to find their places.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use super::cursor::Cursor;
use super::syntax::{self, too_deep};
use super::tree::{Content, MapEntry, Style, Value};
use crate::io::{Fault, MAX_NESTING};
use crate::text::number::grouped;

/// The most bytes that a file's aliases may stand for, all together.
const MAX_ALIASED: usize = 1 << 22;

/// serde_yaml trips on a byte-order mark before `---`.
pub fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Reads settings, or anything else of a fixed shape.
pub fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    let text = without_mark(text);
    parse_whole(text)?;
    serde_yaml::from_str(text).map_err(fault)
}

/// The tree of a text that has no byte-order mark.
pub fn parse_whole(text: &str) -> Result<Value, Fault> {
    if syntax::may_be_deep(text) {
        syntax::check(text)?;
    }
    let mut parser = Parser {
        cursor: Cursor::new(text),
        anchors: FxHashMap::default(),
        depth: 0,
        aliased: 0,
        fault: None,
    };
    if parser.cursor.peek().is_none() {
        return Ok(Value::blank(0, 1));
    }
    let root = NextValue::new(&mut parser, b"", false).deserialize(serde_yaml::Deserializer::from_str(text));
    root.map_err(|error| syntax::check(text).err().or(parser.fault).unwrap_or_else(|| fault(error)))
}

fn fault(error: serde_yaml::Error) -> Fault {
    let (message, place) = (error.to_string(), error.location());
    let repeated = place.as_ref().map(|at| format!(" at line {} column {}", at.line(), at.column()));
    let mut cause = repeated.map_or(message.clone(), |repeated| message.replacen(&repeated, "", 1));
    if cause.contains("cannot start any token") {
        cause += "; put names that hold punctuation in quotes";
    }
    Fault::new(place.map(|at| at.line()), cause)
}

/// The line of the entry that the keys of `path` lead to.
pub fn line_of(text: &str, path: &[impl AsRef<str>]) -> Option<usize> {
    let root = parse_whole(without_mark(text)).ok()?;
    let (first, rest) = path.split_first()?;
    let entry =
        rest.iter().try_fold(root.get(first.as_ref())?, |entry, key| entry.value.get(key.as_ref()))?;
    Some(entry.key.line)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    anchors: FxHashMap<&'a str, Value>,
    /// How many collections are open.
    depth: usize,
    /// Roughly the bytes that the aliases so far stand for.
    aliased: usize,
    /// Why parsing was stopped, since an error of serde_yaml cannot carry a line of ours.
    fault: Option<Fault>,
}

impl Parser<'_> {
    fn stop<E: Error>(&mut self, fault: Fault) -> E {
        E::custom(self.fault.insert(fault))
    }

    fn alias(&mut self) -> Result<Value, Fault> {
        let alias = self.cursor.property();
        let Cursor { text, at, line, .. } = self.cursor;
        let Some(value) = self.anchors.get(&alias[1..]) else {
            return Err(Fault::at(line, "this alias stands inside the value that it refers to"));
        };
        let (size, depth) = size_and_depth(value);
        self.aliased += size;
        if self.depth + depth > MAX_NESTING {
            return Err(too_deep(line));
        } else if self.aliased > MAX_ALIASED {
            let limit = grouped(MAX_ALIASED as u64);
            return Err(Fault::at(line, format!("aliases repeat more than the limit of {limit} bytes")));
        }
        // A block grows at the start of the line after it.
        let growth = (value.style == Style::Block).then(|| text[value.span.end..].find('\n')).flatten();
        let end = value.span.end + growth.map_or(0, |end| end + 2);
        let style = Style::Alias { start: value.span.start as u32, end: end as u32 };
        Ok(Value { content: value.content.clone(), style, span: at - alias.len()..at, line })
    }
}

fn size_and_depth(value: &Value) -> (usize, usize) {
    let add = |(size, depth): (usize, usize), part: &Value| {
        let (part_size, part_depth) = size_and_depth(part);
        (size + part_size, depth.max(part_depth + 1))
    };
    match &value.content {
        Content::Text(text) => (text.len() + 1, 0),
        Content::List(items) => items.iter().fold((1, 1), add),
        Content::Map(entries) => {
            entries.iter().flat_map(|entry| [&entry.key, &entry.value]).fold((1, 1), add)
        }
    }
}

/// Reads one value, with all that it holds.
struct NextValue<'p, 'a> {
    parser: &'p mut Parser<'a>,
    /// The indicators that may stand before it, in order.
    marks: &'static [u8],
    /// Whether it is inside brackets.
    enclosed: bool,
}

impl<'p, 'a> NextValue<'p, 'a> {
    fn new(parser: &'p mut Parser<'a>, marks: &'static [u8], enclosed: bool) -> Self {
        Self { parser, marks, enclosed }
    }

    /// A list or a map, whose content `read` gives. That is told whether it is inside brackets.
    fn collection<E: Error>(
        self,
        &[opening, closing]: &[u8; 2],
        read: impl FnOnce(&mut Parser<'a>, bool) -> Result<Content, E>,
    ) -> Result<Value, E> {
        let Self { parser, enclosed, .. } = self;
        parser.cursor.pass(0);
        let Cursor { at: start, line, .. } = parser.cursor;
        if parser.depth == MAX_NESTING {
            return Err(parser.stop(too_deep(line)));
        }
        let is_flow = parser.cursor.eat(opening, true);
        parser.depth += 1;
        let content = read(parser, enclosed || is_flow)?;
        parser.depth -= 1;
        if is_flow {
            parser.cursor.eat(b',', true);
            parser.cursor.eat(closing, true);
        }
        let style = if is_flow { Style::Flow } else { Style::Block };
        Ok(Value { content, style, span: start..parser.cursor.at, line })
    }
}

impl<'de> DeserializeSeed<'de> for NextValue<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        let Self { parser, marks, enclosed } = self;
        for &mark in marks {
            parser.cursor.eat(mark, enclosed);
        }
        // A key where a value is due starts a map, or else follows a blank.
        let is_own = |cursor: &Cursor| marks.last() == Some(&b'?') || !cursor.sees_key(enclosed);
        let (mut anchor, mut start) = (None, None);
        while matches!(parser.cursor.peek(), Some(b'&' | b'!')) && is_own(&parser.cursor) {
            let property = parser.cursor.property();
            start = start.or(Some((parser.cursor.at - property.len(), parser.cursor.line)));
            anchor = anchor.or(property.strip_prefix('&'));
        }
        if let Some(name) = anchor {
            parser.anchors.remove(name);
        }
        let mut value = if !(parser.cursor.sees_scalar(enclosed) && is_own(&parser.cursor)) {
            reader.deserialize_any(NextValue::new(parser, b"", enclosed))?
        } else if parser.cursor.peek() == Some(b'*') {
            IgnoredAny::deserialize(reader)?;
            parser.alias().map_err(|fault| parser.stop(fault))?
        } else {
            // serde_yaml keeps the spelling of `01` or `1.10` only when it is asked for a string.
            let text = Box::<str>::deserialize(reader)?;
            parser.cursor.pass(0);
            let Cursor { at, line, .. } = parser.cursor;
            let style = parser.cursor.scalar(&text).ok_or_else(|| Error::custom(AMBIGUOUS))?;
            Value { content: Content::Text(text), style, span: at..parser.cursor.at, line }
        };
        if let Some(start) = start.filter(|_| !value.is_blank()) {
            (value.span.start, value.line) = start;
        }
        if let Some(name) = anchor {
            parser.anchors.insert(name, value.clone());
        }
        Ok(value)
    }
}

const AMBIGUOUS: &str = "YAML 1.1 and 1.2 read this differently; put its text in quotes";

/// For all but a scalar or an alias.
impl<'de> Visitor<'de> for NextValue<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        self.collection(b"[]", |parser, enclosed| {
            let (mut items, marks): (_, &[u8]) = (Vec::new(), if enclosed { b"," } else { b"-" });
            while let Some(item) = list.next_element_seed(NextValue::new(parser, marks, enclosed))? {
                items.push(item);
            }
            Ok(Content::List(items))
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        self.collection(b"{}", |parser, enclosed| {
            let mut entries = Vec::new();
            while let Some(key) = map.next_key_seed(NextValue::new(parser, b",?", enclosed))? {
                key.text("a key").map_err(|fault| parser.stop::<A::Error>(fault))?;
                let value = map.next_value_seed(NextValue::new(parser, b":", enclosed))?;
                entries.push(MapEntry { key, value });
            }
            Ok(Content::Map(entries))
        })
    }

    /// A tag such as `!node` means nothing here.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::blank(self.parser.cursor.blank(), self.parser.cursor.line))
    }

    /// A blank with the tag `!!str`.
    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        if text.is_empty() { self.visit_unit() } else { Err(E::custom(AMBIGUOUS)) }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use saphyr_parser::Event;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn each_scalar_and_alias_starts_where_another_parser_finds_it() {
        const PARTS: [&str; 14] = [
            "a:\n",
            "b: &x [1.10, 'it''s', ]  # c: d\n",
            "c: *x\n",
            "  &x d: !!str 01\n",
            "- e: -1\n",
            "  - - true\n",
            "f: |+ # g\n  text # h\n\n",
            "g: >-\n  two\n  lines\n",
            "h: runs\n  on\n",
            "i: {a, b: , \"c\":1, d: [e: f],\n  g: \"\\\"\"}\n",
            "? j\n: k\n",
            "l: !tag {m: ~}\n",
            "---\n",
            "# n\n",
        ];
        let mut parsed = 0;
        for seed in 0..1000 {
            let text = PARTS.sample(&mut seeded(seed), 4).copied().collect::<String>();
            let text = if seed % 2 == 0 { text.replace('\n', "\r\n") } else { text };
            assert_eq!(parse_whole(&text).err(), syntax::check(&text).err(), "{text}");
            let Ok(root) = parse_whole(&text) else { continue };
            let mut places = Vec::new();
            root.each_leaf(&mut |leaf| {
                places.extend((!leaf.is_blank()).then_some((leaf.span.start, leaf.line)))
            });
            let events = saphyr_parser::Parser::new_from_str(&text).flatten();
            let expected = events.filter_map(|(event, span)| match event {
                Event::Scalar(text, ..) if text.is_empty() => None,
                Event::Scalar(..) | Event::Alias(_) => Some((span.start.index(), span.start.line())),
                _ => None,
            });
            assert_eq!(places, Vec::from_iter(expected), "{text}");
            parsed += 1;
        }
        assert!(parsed > 100, "{parsed}");
    }

    #[test]
    fn an_anchor_that_is_used_again_stands_for_its_latest_value() {
        let root = parse_whole("a: &x 0.1\nb: &x 0.2\nc: &y 0.3\nd: *x").unwrap();
        assert_eq!(root.get("d").unwrap().value.as_text(), Some("0.2"));
    }

    #[test]
    fn nesting_is_suspected_however_its_brackets_are_hidden() {
        for level in [
            "[",
            "{a: ",
            "- ",
            "? ",
            "[\"]\",",
            "[']',",
            "[ #]\n",
            "[a\"b, \"]\",",
            "[!<]> a,",
            "[\"\\\"]\",",
        ] {
            assert!(syntax::may_be_deep(&level.repeat(300)), "{level}");
        }
        assert!(!syntax::may_be_deep(&"- {\"a\": ['b', \"c\", -1]} # it's\n".repeat(300)));
    }
}
