//! BIF's items.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;

use super::braces::{self, heading};
use super::changes::{Changes, NodeChange};
use super::dialect::Dialect;
use super::outline::{
    COMMENT, DECLARATION, FAMILY, HEADING, Item, NETWORK, POSITION, STATES, Subject, TABLE, TITLE,
};
use crate::io::bif::{self, SYNTAX};
use crate::io::error::Fault;
use crate::io::export::Export;
use crate::io::grammar::{Property, discrete_states};
use crate::io::lexer::Lexer;
use crate::io::stand_ins::Naming;

pub struct Bif;

const ROW: &str = "(";

impl Dialect for Bif {
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault> {
        braces::outline(text, &SYNTAX, field)
    }

    fn label(&self, item: &mut Item, parent: &str) {
        let mut heading = heading(item, &SYNTAX);
        heading.eat(b'(');
        // Only a bar tells a name with spaces from a child and its parents.
        let is_listed = item.word == "probability" && !heading.rest().contains(&b'|');
        let name = if is_listed { heading.name("") } else { heading.phrase("") };
        let node = Subject::Node(name.unwrap_or_default().into());
        match &*item.word {
            "variable" => (item.key, item.subject) = (DECLARATION.into(), node),
            "probability" => (item.key, item.subject) = (FAMILY.into(), node),
            NETWORK | COMMENT => {}
            _ if parent.is_empty() => item.key = "".into(),
            "type" => item.key = STATES.into(),
            "default" => item.key = TABLE.into(),
            "property" => item.key = property_key(item.text["property".len()..].trim_end_matches(';')).into(),
            "" if parent == FAMILY => {
                let labels = row(&item.text).unwrap_or_default().0;
                (item.key, item.word) = (TABLE.into(), format!("{ROW}{}", labels.join(" ")).into());
            }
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

    fn naming(&self) -> Naming {
        bif::NAMING
    }

    fn write(&self, export: &Export, source: &Item, out: &mut String) -> fmt::Result {
        let declarations = source.descendants().filter(|item| item.key == DECLARATION);
        let mut names =
            declarations.flat_map(|it| &it.children).filter(|it| it.key == HEADING || it.key == STATES);
        bif::write_names(export, names.any(|item| has_string(&item.text)), out)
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
        if !table.word.starts_with(ROW)
            || parents.iter().all(|it| it.old_spelling.states == it.spelling.states)
        {
            return;
        }
        let text = table.text.to_string();
        let Some((labels, numbers)) = row(&text).filter(|(labels, _)| labels.len() == parents.len()) else {
            table.is_stale = true;
            return;
        };
        let labels =
            parents.iter().zip(&labels).filter_map(|(parent, label)| parent.state_name(label)).collect_vec();
        let spelled = labels.iter().map(|label| bif::spelled(label, has_string(&text)));
        table.text = format!("({}){numbers}", spelled.format(", ")).into();
        table.word = format!("{ROW}{}", labels.join(" ")).into();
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
    if starts_with(&["network", "variable", "probability"]) {
        return Ok(false);
    }
    if !is_in_block {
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

fn has_string(text: &str) -> bool {
    braces::tokens(text, &SYNTAX).into_iter().any(|token| text[token].starts_with('"'))
}

/// The labels of a row, and what follows them.
fn row(text: &str) -> Option<(Vec<String>, &str)> {
    let mut lexer = Lexer::new(text, &SYNTAX);
    lexer.expect(b'(').ok()?;
    let labels = lexer.names(Lexer::phrase, "", b')').ok()?;
    Some((labels, &text[lexer.since(0).len()..]))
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
