//! The items of Netica's DNE.

use std::ops::Range;

use super::braces::{self, assignment, heading, values};
use super::changes::{Changes, NodeChange};
use super::dialect::Dialect;
use super::outline::{DECLARATION, HEADING, Item, NETWORK, POSITION, STATES, Subject, TABLE};
use super::words::rearranged;
use crate::io::builder::SAVED_EVIDENCE;
use crate::io::dne::{self, SYNTAX};
use crate::io::error::Fault;
use crate::io::export::Export;
use crate::model::{Finding, Model, NodeKey};

pub struct Dne;

const FINDING: &str = "evidence";
const VISUAL: &str = "visual";

const SETTING: &str = "Netica setting";

impl Dialect for Dne {
    fn parse<'a>(&self, text: &'a str) -> Result<Item<'a>, Fault> {
        braces::outline(text, &SYNTAX, assignment)
    }

    fn label(&self, item: &mut Item, parent: &str) {
        let name = heading(item, &SYNTAX).name("").unwrap_or_default().into_owned();
        match &*item.word {
            "bnet" => item.key = NETWORK.into(),
            "node" | "param" if parent == NETWORK => {
                if values(item.child("kind"), &SYNTAX)
                    .iter()
                    .any(|kind| kind == "CONSTANT" || kind == "ASSUME")
                {
                    item.word = "constant".into();
                }
                (item.key, item.subject) = (DECLARATION.into(), Subject::Node(name));
            }
            "user" => item.key = format!("user {name}").into(),
            "statetitles" | "numstates" | "levels" => item.key = STATES.into(),
            "probs" | "functable" => item.key = TABLE.into(),
            "value" | "likelihood" => item.key = FINDING.into(),
            "center" => item.key = POSITION.into(),
            _ => {}
        }
    }

    fn tokens(&self, table: &str) -> Vec<Range<usize>> {
        braces::tokens(table, &SYNTAX)
    }

    fn states(&self, declaration: &Item) -> Vec<String> {
        braces::listed_states(declaration, &SYNTAX)
    }

    fn write(&self, export: &Export, _: &Item) -> String {
        export.text(dne::write)
    }

    /// A node is drawn in the network's window, by that window's name, if there is one.
    fn adapt(&self, written: &mut Item, source: &Item) {
        let window = source.child(NETWORK).and_then(|network| network.child(VISUAL)?.child(HEADING));
        let nodes = written.children.iter_mut().flat_map(|network| &mut network.children);
        for node in nodes {
            node.children.retain(|field| field.key != VISUAL || window.is_some());
            if let Some((name, window)) =
                node.child_mut(VISUAL).and_then(|it| it.child_mut(HEADING)).zip(window)
            {
                name.text = window.text.to_string().into();
            }
        }
    }

    fn ordered(&self) -> &[&str] {
        &[DECLARATION]
    }

    fn follow(&self, item: &mut Item, node: Option<&NodeChange>, changes: &Changes) {
        let Some(node) = node else {
            match &*item.key {
                // Netica finds another order of elimination when it has none.
                "elimorder" if !changes.keeps_nodes() => item.is_stale = true,
                "elimorder" | "nodes" | "parents" => item.rewrite(|list| changes.node_list(list)),
                _ => {}
            }
            return;
        };
        match &*item.key {
            DECLARATION => follow_declaration(item, node),
            "equation" => item.rewrite(|text| changes.reworded(node, text).filter(|_| !node.has_new_table())),
            "eqndirty" => item.is_stale = node.has_new_table(),
            "chance" => {
                item.is_stale = node.is_of_another_kind()
                    || node.has_new_table() && node.new.cpd().is_some() && item.text.contains("DETERMIN");
            }
            "measure" => item.is_stale = node.is_of_another_kind(),
            "numcases" | "fading" => {
                item.is_stale = node.is_reshaped && item.text.contains('(') || node.is_of_another_kind()
            }
            "belief" => item.is_stale = node.moves_states() || node.is_of_another_kind(),
            "statecomments" => item.rewrite(|list| node.state_list(list, "\"\"")),
            // The names of the links, which an equation uses.
            "inputs" if node.old.parents == node.new.parents => {
                item.rewrite(|list| changes.reworded(node, list))
            }
            "inputs" => {
                item.rewrite(|list| rearranged(&changes.reworded(node, list)?, &node.parent_origins(), ""))
            }
            "link" => follow_link(item, node),
            FINDING => {
                let [old, new] =
                    [changes.before, changes.after].map(|model| saved_finding(model, node.new.key));
                item.is_stale = old != new
                    || node.old.scale.levels != node.new.scale.levels
                    || item.word == FINDING && node.old_spelling.states != node.spelling.states;
            }
            _ => {}
        }
    }

    fn read_keys(&self) -> &[&str] {
        &["kind", "discrete", "chance", "units", "parents", "comment", FINDING, VISUAL, "user U1", "define"]
    }

    fn nouns(&self) -> &[(&str, &str)] {
        &[
            ("constant", "constant"),
            ("equation", "equation"),
            ("numcases", "experience table"),
            ("belief", "saved belief"),
            ("statecomments", "state comment"),
            ("inputs", "link label"),
            ("nodeset", "node set"),
            ("linkfont", "font"),
            ("nodefont", "font"),
            ("font", "font"),
            ("link", "link path"),
            ("commentfont", "font"),
            ("whenchanged", "date"),
            ("auto", SETTING),
            ("defdispform", SETTING),
            ("dispform", SETTING),
            ("nodemaxnumentries", SETTING),
            ("nodelabeling", SETTING),
            ("windowposn", SETTING),
            ("scrollposn", SETTING),
            ("commentshowing", SETTING),
            ("commentwindowposn", SETTING),
            ("drawingbounds", SETTING),
            ("showpagebreaks", SETTING),
            ("usegrid", SETTING),
            ("gridspace", SETTING),
            ("printersetting", SETTING),
            ("height", SETTING),
            ("elimorder", SETTING),
        ]
    }
}

fn saved_finding(model: &Model, node: NodeKey) -> Option<&Finding> {
    model.scenarios.iter().find(|scenario| scenario.name == SAVED_EVIDENCE)?.findings.get(node.into())
}

fn follow_declaration(block: &mut Item, node: &NodeChange) {
    // The heading goes on to name the node's classes.
    if let Some(heading) = block.child_mut(HEADING) {
        heading.rewrite(|text| Some(text.replacen(&node.old_spelling.name, &node.spelling.name, 1)));
    }
    // The watch list goes by the names of states, which a node with only titles or levels must be given.
    if node.old.diagnosis.watched != node.new.diagnosis.watched
        && braces::listed_states(block, &SYNTAX).is_empty()
    {
        for field in block.children.iter_mut().filter(|field| field.key == STATES) {
            field.is_stale = true;
        }
    }
}

/// The drawing of a link goes by the number of its parent, from 1.
fn follow_link(link: &mut Item, node: &NodeChange) {
    let Some(heading) = link.child_mut(HEADING) else { return };
    let Some(old) = heading.text.parse::<usize>().ok().and_then(|number| number.checked_sub(1)) else {
        return;
    };
    match node.parent_origins().iter().position(|&origin| origin == Some(old)) {
        Some(new) => heading.text = (new + 1).to_string().into(),
        None => link.is_stale = true,
    }
}
