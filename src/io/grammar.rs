//! The clauses that several text formats have in common.

use std::borrow::Cow;

use itertools::Itertools;

use super::builder::{Builder, Declaration, Reference, unsupported};
use super::error::Fault;
use super::lexer::{Lexer, TakeName, Token};
use super::stand_ins::unescape;
use crate::model::Position;
use crate::text::names::quoted;
use crate::text::number::parse_plain;

/// Reads `discrete [ 2 ] { yes, no };`, which DSC writes with `=` before the brace.
pub fn discrete_states(lexer: &mut Lexer) -> Result<Vec<String>, Fault> {
    // Brackets may be part of a state's name, so to the lexer they are parts of words.
    let mut kind = String::new();
    while let Token::Word(word) = lexer.peek()? {
        kind.push_str(word);
        lexer.token()?;
    }
    let (kind, count) = kind.split_once('[').unwrap_or((&kind, ""));
    if !kind.eq_ignore_ascii_case("discrete") {
        return Err(lexer.fault(unsupported(format!("of type {}", quoted(kind)))));
    }
    lexer.eat(b'=');
    lexer.expect(b'{')?;
    let (mut again, count) = (*lexer, count.trim_end_matches(']'));
    let mut states = lexer.names(Lexer::name, "a state or `}`", b'}')?;
    if !count.is_empty() && count.parse() != Ok(states.len()) {
        // bnlearn leaves spaces in the names, so that only commas part them.
        let phrases = again.names(Lexer::phrase, "a state or `}`", b'}')?;
        if count.parse() != Ok(phrases.len()) {
            let listed = if phrases.len() > 1 { phrases.len() } else { states.len() };
            let cause = format!("it declares {} states but lists {listed}", quoted(count));
            return Err(lexer.fault(cause + "; a name that holds a comma needs double quotes"));
        }
        states = phrases;
    }
    lexer.eat(b';');
    Ok(states)
}

/// Reads `( child | parents ) {` into `family`, the child first, and tells whether the bar was there.
pub fn heading<'a>(
    lexer: &mut Lexer<'a>,
    name: TakeName<'a>,
    family: &mut Vec<Reference<'a>>,
) -> Result<bool, Fault> {
    family.clear();
    lexer.expect(b'(')?;
    family.push((lexer.here(), name(lexer, "a node's name")?));
    let barred = lexer.eat(b'|');
    while !lexer.eat(b')') {
        if lexer.eat(b'|') {
            return Err(joint_table(lexer, family));
        }
        family.push((lexer.here(), name(lexer, "a parent or `)`")?));
    }
    lexer.expect(b'{').map(|()| barred)
}

pub fn joint_table(lexer: &Lexer, family: &[Reference]) -> Fault {
    let (at, name) = &family[0];
    lexer
        .fault_at(*at, "its table is a joint one for several nodes, and each node needs its own")
        .in_node(name)
}

/// Names for the states that lie between each of `bounds` and the next.
pub fn intervals(bounds: &[Cow<str>]) -> Vec<String> {
    bounds.iter().tuple_windows().map(|(low, high)| format!("{low} to {high}")).collect()
}

/// The numbers that `levels` spell. Anything else becomes NaN, which no node takes as a level.
pub fn level_numbers(levels: &[impl AsRef<str>]) -> Vec<f64> {
    levels.iter().map(|level| level.as_ref().trim().parse().unwrap_or(f64::NAN)).collect()
}

/// The numbers of a text such as `(73, 165)`, if it has just `N`.
pub fn coordinates<const N: usize>(text: &str) -> Option<[f64; N]> {
    let words = text.split(|c: char| c.is_whitespace() || "(),;".contains(c)).filter(|word| !word.is_empty());
    words.map(parse_plain).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn position_in(text: &str) -> Option<Position> {
    coordinates(text).and_then(|[x, y]| Position::new(x, y))
}

/// Reads `(x, y);`. A position changes no belief, so any other value is passed over.
pub fn position(lexer: &mut Lexer) -> Result<Option<Position>, Fault> {
    let start = lexer.here();
    lexer.skip_to(b';')?;
    Ok(position_in(lexer.since(start)))
}

pub fn owned(names: Vec<Cow<str>>) -> Vec<String> {
    names.into_iter().map(Cow::into_owned).collect()
}

/// A free-form property of BIF or XMLBIF, of which a few have a meaning by custom. It is
/// `key = value` or `key value`, where either the value or the whole may be in quotes.
pub struct Property {
    pub key: String,
    pub value: String,
    at: usize,
}

impl Property {
    pub fn new(text: &str, at: usize) -> Self {
        let text = unquote(text.trim());
        let (key, value) =
            text.split_at(text.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(text.len()));
        let value = value.trim_start().strip_prefix('=').unwrap_or(value).trim();
        Self { key: key.to_ascii_lowercase(), value: unquote(value).into_owned(), at }
    }

    pub fn apply_to_node(self, node: &mut Declaration) {
        match self.key.as_str() {
            "label" => node.title = Some(self.value),
            "description" => node.description = Some(self.value),
            "position" => node.position = position_in(&self.value),
            "observed" => node.observed = Some((self.at, self.value)),
            key => node.own_properties.note(key, &self.value),
        }
    }

    pub fn apply_to_network(self, builder: &mut Builder) {
        match self.key.as_str() {
            "label" => builder.name(&self.value),
            "description" | "short" | "detailed" => builder.describe(&self.value),
            _ => {}
        }
    }
}

fn unquote(text: &str) -> Cow<'_, str> {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(text.into(), unescape)
}
