//! XMLBIF's items.

use std::ops::Range;

use super::bif::property_key;
use super::changes::{Changes, NodeChange};
use super::dialect::Dialect;
use super::markup::{self, attribute, text_of};
use super::outline::{DECLARATION, FAMILY, Item, STATES, Subject};
use super::words::is_name;
use crate::io::error::Fault;
use crate::io::export::Export;
use crate::io::xmlbif;

pub struct XmlBif;

impl Dialect for XmlBif {
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault> {
        markup::outline(text)
    }

    fn label(&self, item: &mut Item, _: &str) {
        let node = |key| Subject::Node(item.child(key).map(text_of).unwrap_or_default());
        match &*item.key {
            "variable" => (item.subject, item.key) = (node("name"), DECLARATION.into()),
            "definition" | "probability" => (item.subject, item.key) = (node("for"), FAMILY.into()),
            "outcome" | "value" => item.key = STATES.into(),
            "property" => item.key = property_key(&text_of(item)).into(),
            _ => {}
        }
    }

    fn tokens(&self, table: &str) -> Vec<Range<usize>> {
        markup::tokens(table)
    }

    fn states(&self, declaration: &Item) -> Vec<String> {
        declaration.children.iter().filter(|child| child.key == STATES).map(text_of).collect()
    }

    fn write(&self, export: &Export, source: &Item) -> String {
        let version = source.child("bif").and_then(|root| attribute(root, "@version"));
        let is_0_2 = version.is_none_or(|version| version.trim() == "0.2")
            && source.descendants().any(|item| item.word == "probability");
        export.text(|export, out| xmlbif::write_version(export, is_0_2, out))
    }

    /// aGrUM takes a node's name and states from this one property, whatever the elements beside it say.
    fn follow(&self, item: &mut Item, node: Option<&NodeChange>, _: &Changes) {
        let Some(node) = node.filter(|_| item.key == "property fast") else { return };
        let (old, new) = (&node.old_spelling.name, &node.spelling.name);
        item.rewrite(|text| {
            let (key, value) = text.split_once('=')?;
            let holds =
                (&node.old.domain, &node.old.scale.levels) == (&node.new.domain, &node.new.scale.levels);
            (holds && (old == new || is_name(new))).then(|| format!("{key}={}", value.replacen(old, new, 1)))
        });
    }

    fn read_keys(&self) -> &[&str] {
        &[
            "bif",
            "@version",
            "@xmlns",
            "@xmlns:xsi",
            "@xsi:schemalocation",
            "name",
            "@type",
            "type",
            "for",
            "given",
            "property description",
            "property observed",
            "property fast",
        ]
    }

    fn nouns(&self) -> &[(&str, &str)] {
        &[]
    }
}
