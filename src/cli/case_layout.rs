//! The lines that `query --cases` prints, as CSV or as JSON.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::iter::repeat_n;

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::Inputs;
use crate::analysis::beliefs::{expected_value, likeliest_state, posteriors_json};
use crate::analysis::numbers::Moments;
use crate::analysis::wording::Object;
use crate::infer::Beliefs;
use crate::io::table;
use crate::model::{Levels, Network, NodeId};
use crate::text::cells::printable;

/// About how many numbers are held before they are printed.
const NUMBERS_AT_ONCE: usize = 1 << 20;

/// Spells names as the CSV cells of standard output, where a terminal must not be sent their escape codes.
pub fn stdout_field() -> fn(&str) -> Vec<u8> {
    if io::stdout().is_terminal() { |name| table::field(&printable(name)) } else { table::field }
}

pub struct Row {
    pub line: usize,
    pub beliefs: Result<Beliefs, String>,
    /// Those that are passed through.
    pub cells: Vec<String>,
}

pub struct Layout<'a> {
    network: &'a Network,
    asked: &'a [NodeId],
    /// The nodes that get their likeliest state.
    named: Vec<NodeId>,
    json: bool,
    field: fn(&str) -> Vec<u8>,
    header: Vec<u8>,
    /// What comes before `error`, and what comes after the columns that are passed through.
    parts: [Vec<(NodeId, Part)>; 2],
    /// The names of the columns that are passed through.
    passed: Vec<String>,
}

#[derive(Clone, Copy)]
enum Part {
    States,
    Mean,
    Deviation,
    Likeliest,
}

#[derive(Serialize)]
struct Numbered<T, L, C> {
    line: usize,
    #[serde(flatten)]
    rest: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    likeliest: Option<L>,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<C>,
}

impl<'a> Layout<'a> {
    pub fn new<'n>(
        inputs: &'a Inputs,
        asked: &'a [NodeId],
        passed: impl Iterator<Item = &'n str>,
        json: bool,
    ) -> Self {
        let network = &*inputs.network;
        let (mut before, mut after, mut named) = (Vec::new(), Vec::new(), Vec::new());
        for &id in asked {
            let (node, moments) = (network.node(id), [(id, Part::Mean), (id, Part::Deviation)]);
            if node.states.is_empty() {
                before.extend(&moments[..if node.is_chance() { 2 } else { 1 }]);
                continue;
            }
            before.push((id, Part::States));
            if inputs.nodes.contains(&id) {
                named.push(id);
                after.push((id, Part::Likeliest));
            }
            if node.scale.levels != Levels::None {
                after.extend(moments);
            }
        }
        let names = |&(id, part): &(NodeId, Part)| {
            let name = &network.node(id).name;
            match part {
                Part::States => {
                    network.node(id).states.iter().map(|state| format!("{name}={state}")).collect()
                }
                Part::Mean => vec![format!("{name} mean")],
                Part::Deviation => vec![format!("{name} sd")],
                Part::Likeliest => vec![format!("{name} likeliest")],
            }
        };
        let mut all = Vec::<String>::new();
        if !json {
            all.extend(["line".into(), "log_evidence".into()]);
            all.extend(before.iter().flat_map(names).chain(["error".into()]));
        }
        // Of two columns with one name, most readers would lose one.
        let mut taken: HashSet<String> = all.iter().cloned().collect();
        let mut unique = |name: &str| {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            [name.into()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()))
        };
        let passed = passed.filter_map(&mut unique).collect_vec();
        all.extend(
            passed.iter().cloned().chain(after.iter().flat_map(names).filter_map(|name| unique(&name))),
        );
        let field = stdout_field();
        let mut header = all.iter().map(|name| field(name)).collect_vec().join(&b',');
        header.push(b'\n');
        Self { network, asked, named, json, field, header, parts: [before, after], passed }
    }

    pub fn header(&self) -> &[u8] {
        if self.json { &[] } else { &self.header }
    }

    /// For each column, whether it holds numbers that were worked out.
    pub fn computed(&self) -> Vec<bool> {
        let [before, after] = self.parts.each_ref().map(|parts| {
            parts.iter().flat_map(|&(node, part)| match part {
                Part::States => repeat_n(true, self.network.node(node).states.len()),
                Part::Mean | Part::Deviation => repeat_n(true, 1),
                Part::Likeliest => repeat_n(false, 1),
            })
        });
        [false, true]
            .into_iter()
            .chain(before)
            .chain(repeat_n(false, 1 + self.passed.len()))
            .chain(after)
            .collect()
    }

    /// How many answers to hold at once. A mixture or a plan may be large, so those are printed one by one.
    pub fn rows_at_once(&self) -> usize {
        if !self.asked.iter().all(|&node| self.network.node(node).has_table()) {
            return 1;
        }
        let states: usize = self.asked.iter().map(|&node| self.network.node(node).states.len()).sum();
        (NUMBERS_AT_ONCE / (states + 2 * self.network.nodes().len())).max(1)
    }

    pub fn rows(&self, rows: &[Row]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            if self.json {
                self.json_row(row, &mut text)?
            } else {
                self.csv_row(row, &mut text)?
            }
            text.push(b'\n');
            if at == 0 {
                text.reserve(text.len() * rows.len());
            }
        }
        Ok(text)
    }

    fn likeliest(&self, beliefs: &Beliefs, node: NodeId) -> &str {
        &self.network.node(node).states[likeliest_state(beliefs.of(node).unwrap_or_default())]
    }

    fn json_row(
        &self,
        &Row { line, ref beliefs, ref cells }: &Row,
        text: &mut Vec<u8>,
    ) -> serde_json::Result<()> {
        let columns = (!cells.is_empty()).then(|| Object(self.passed.iter().zip(cells)));
        let likeliest = beliefs.as_ref().ok().filter(|_| !self.named.is_empty()).map(|beliefs| {
            Object(
                self.named.iter().map(|&node| (&self.network.node(node).name, self.likeliest(beliefs, node))),
            )
        });
        match beliefs {
            Ok(beliefs) => {
                let rest = posteriors_json(self.network, self.asked, beliefs);
                serde_json::to_writer(text, &Numbered { line, rest, likeliest, columns })
            }
            Err(error) => {
                let rest = serde_json::json!({"error": error});
                serde_json::to_writer(text, &Numbered { line, rest, likeliest, columns })
            }
        }
    }

    fn csv_row(&self, Row { line, beliefs, cells }: &Row, text: &mut Vec<u8>) -> io::Result<()> {
        write!(text, "{line}")?;
        let found = beliefs.as_ref().ok();
        add_number(found.map(|beliefs| beliefs.log_evidence), text);
        self.parts[0].iter().for_each(|&part| self.add_part(part, found, text));
        text.push(b',');
        if let Err(error) = beliefs {
            text.extend(table::field(&printable(error)));
        }
        for cell in cells {
            text.push(b',');
            text.extend((self.field)(cell));
        }
        self.parts[1].iter().for_each(|&part| self.add_part(part, found, text));
        Ok(())
    }

    fn add_part(&self, (node, part): (NodeId, Part), beliefs: Option<&Beliefs>, text: &mut Vec<u8>) {
        let moments = || Moments::of(self.network, beliefs?, node);
        let payoff = || expected_value(self.network, beliefs?, node);
        match (part, beliefs.and_then(|beliefs| beliefs.of(node))) {
            (Part::States, Some(posterior)) => posterior.iter().for_each(|&p| add_number(Some(p), text)),
            (Part::States, None) => text.extend(self.network.node(node).states.iter().map(|_| b',')),
            (Part::Mean, _) => add_number(moments().map(|moments| moments.mean).or_else(payoff), text),
            (Part::Deviation, _) => add_number(moments().map(|moments| moments.variance.sqrt()), text),
            (Part::Likeliest, _) => {
                text.push(b',');
                text.extend(
                    beliefs.map_or(Vec::new(), |beliefs| (self.field)(self.likeliest(beliefs, node))),
                );
            }
        }
    }
}

/// Adds a cell, with the comma before it.
fn add_number(number: Option<f64>, text: &mut Vec<u8>) {
    match number {
        None => text.push(b','),
        // Observed nodes make these the commonest by far.
        Some(p) if p == 0.0 || p == 1.0 => text.extend_from_slice(&[b',', b'0' + p as u8, b'.', b'0']),
        Some(number) => {
            text.push(b',');
            text.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
        }
    }
}
