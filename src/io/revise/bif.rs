//! BIF's items.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::braces::{self, heading};
use super::changes::{Changes, NodeChange};
use super::dialect::Dialect;
use super::outline::{
    COMMENT, DECLARATION, FAMILY, HEADING, Item, NETWORK, POSITION, STATES, Subject, TABLE, TITLE,
};
use super::words::renumbered;
use crate::io::bif::{self, SYNTAX};
use crate::io::error::Fault;
use crate::io::export::Export;
use crate::io::grammar::{Property, discrete_states};
use crate::io::lexer::Lexer;

pub struct Bif;

/// The word of an item that holds labelled rows, as many as follow one another with no comment between.
const ROWS: &str = "(";

impl Dialect for Bif {
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault> {
        braces::outline(text, &SYNTAX, field)
    }

    fn label(&self, item: &mut Item, parent: &str) {
        match &*item.word {
            "variable" => (item.key, item.subject) = (DECLARATION.into(), subject(item)),
            "probability" => (item.key, item.subject) = (FAMILY.into(), subject(item)),
            NETWORK | COMMENT => {}
            _ if parent.is_empty() => item.key = "".into(),
            "type" => item.key = STATES.into(),
            "default" => item.key = TABLE.into(),
            "property" => item.key = property_key(item.text["property".len()..].trim_end_matches(';')).into(),
            "" if parent == FAMILY => (item.key, item.word) = (TABLE.into(), ROWS.into()),
            _ => {}
        }
    }

    fn tokens(&self, table: &str) -> Vec<Range<usize>> {
        braces::tokens(table, &SYNTAX)
    }

    fn states(&self, declaration: &Item) -> Vec<String> {
        let mut lexer = Lexer::new(declaration.child(STATES).map_or("", |states| &states.text), &SYNTAX);
        lexer.eat_word("type");
        discrete_states(&mut lexer).unwrap_or_default()
    }

    fn write(&self, export: &Export, source: &Item) -> String {
        let declarations = source.descendants().filter(|item| item.key == DECLARATION);
        let mut names =
            declarations.flat_map(|it| &it.children).filter(|it| it.key == HEADING || it.key == STATES);
        export.text(|export, out| bif::write_names(export, names.any(|item| has_string(&item.text)), out))
    }

    fn follow(&self, item: &mut Item, node: Option<&NodeChange>, _: &Changes) {
        item.is_stale |= node.is_some_and(|node| match &*item.key {
            "property function" => node.has_new_table(),
            // It gives a state by its number.
            "property fault" => node.moves_states(),
            _ => false,
        });
    }

    fn relabel(&self, table: &mut Item, node: &NodeChange, changes: &Changes) {
        let parents = node.old.parents.iter().filter_map(|parent| changes.of(parent.node)).collect_vec();
        if table.word != ROWS || parents.iter().all(|it| it.old_spelling.states == it.spelling.states) {
            return;
        }
        table.rewrite(|text| {
            let relabelled = rows(text).map(|Row { space, label, numbers }| {
                let old = Lexer::new(&label[1..], &SYNTAX).names(Lexer::phrase, "", b')').ok()?;
                let new = parents.iter().zip(&old).filter_map(|(parent, old)| parent.state_name(old));
                let spelled = new.map(|state| bif::spelled(state, has_string(label))).format(", ");
                (old.len() == parents.len()).then(|| format!("{space}({spelled}){numbers}"))
            });
            relabelled.collect()
        });
    }

    /// Tools list the rows in different orders, so they are matched by their labels.
    fn renumbered(&self, own: &[&Item], new: &[&Item]) -> Option<Vec<String>> {
        let ([new], true) = (new, own.iter().chain(new).all(|item| item.word == ROWS)) else { return None };
        let mut wanted: FxHashMap<_, _> = rows(&new.text).map(|row| (row.words(), row.numbers)).collect();
        let mut texts = vec![String::new(); own.len()];
        for (text, item) in texts.iter_mut().zip(own) {
            for row in rows(&item.text) {
                let numbers =
                    renumbered(row.numbers, wanted.remove(&row.words())?, |text| self.tokens(text))?;
                text.extend([row.space, row.label, &numbers]);
            }
        }
        wanted.is_empty().then_some(texts)
    }

    fn read_keys(&self) -> &[&str] {
        &["property description", "property observed"]
    }

    fn nouns(&self) -> &[(&str, &str)] {
        &[]
    }
}

fn field(lexer: &mut Lexer, is_in_block: bool) -> Result<bool, Fault> {
    let starts_with = |words: &[&str]| words.iter().any(|word| { *lexer }.eat_word(word));
    if is_in_block && { *lexer }.eat(b'(') {
        lexer.skip_to(b';')?;
        while lexer.rest().trim_ascii_start().starts_with(b"(") {
            lexer.skip_to(b';')?;
        }
    } else if starts_with(&["network", "variable", "probability"]) {
        return Ok(false);
    } else if !is_in_block {
        lexer.token()?;
    } else if starts_with(&["property"]) {
        bif::property(lexer, "")?;
    } else if lexer.eat_word("type") {
        discrete_states(lexer)?;
    } else {
        lexer.skip_to(b';')?;
    }
    Ok(true)
}

/// The node that a block is about.
fn subject(block: &Item) -> Subject {
    let mut heading = heading(block, &SYNTAX);
    heading.eat(b'(');
    // Only a bar tells a name with spaces from a child and its parents.
    let is_listed = block.word == "probability" && !heading.rest().contains(&b'|');
    let name = if is_listed { heading.name("") } else { heading.phrase("") };
    Subject::Node(name.unwrap_or_default().into())
}

fn has_string(text: &str) -> bool {
    braces::tokens(text, &SYNTAX).into_iter().any(|token| text[token].starts_with('"'))
}

/// The text of a row, in three parts.
struct Row<'a> {
    space: &'a str,
    /// With its parentheses.
    label: &'a str,
    numbers: &'a str,
}

impl<'a> Row<'a> {
    /// Those of its label, however they are quoted and spaced.
    fn words(&self) -> Vec<Cow<'a, str>> {
        let mut lexer = Lexer::new(&self.label[1..], &SYNTAX);
        std::iter::from_fn(|| if lexer.eat(b')') { None } else { lexer.name("").ok() }).collect()
    }
}

fn rows(text: &str) -> impl Iterator<Item = Row<'_>> {
    let mut lexer = Lexer::new(text, &SYNTAX);
    std::iter::from_fn(move || {
        let (end, start) = (lexer.since(0).len(), lexer.here());
        lexer.eat(b'(').then(|| lexer.skip_to(b')'))?.ok()?;
        let label = lexer.since(start);
        lexer.skip_to(b';').ok()?;
        Some(Row { space: &text[end..start], label, numbers: lexer.since(start + label.len()) })
    })
}

/// The key of a free-form property, here or in XMLBIF.
pub fn property_key(text: &str) -> String {
    match Property::new(text, 0).key.as_str() {
        "label" => TITLE.into(),
        "position" => POSITION.into(),
        "short" | "detailed" => "property description".into(),
        key => format!("property {key}"),
    }
}
