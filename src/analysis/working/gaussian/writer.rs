//! How the Gaussian working names its nodes and spaces its steps.

use itertools::{Itertools, chain};

use crate::analysis::Wording;
use crate::analysis::wording::short_name;
use crate::infer::trace::{GaussianTrace, Setting};
use crate::model::NodeId;
use crate::report::Report;
use crate::report::phrase::{Phrase, number, words};
use crate::text::cells;
use crate::text::number::from_log;

/// In a panel, a longer title gives way to the node's name, and a longer name is cut.
const TITLE_CELLS: usize = 10;
const NAME_CELLS: usize = 24;
/// From this many rows on, a panel has blank lines between its parts.
const AIRY: usize = 22;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub wording: &'a Wording<'a>,
    pub trace: &'a GaussianTrace,
}

impl Writer<'_> {
    pub fn name(&self, node: NodeId) -> String {
        let Wording { network, in_panel, .. } = *self.wording;
        if in_panel {
            cells::truncate(short_name(network.node(node), TITLE_CELLS), NAME_CELLS)
        } else {
            self.wording.name(node)
        }
    }

    /// The name of the node at a place in the joint.
    pub fn name_at(&self, at: usize) -> String {
        self.name(self.trace.nodes[at])
    }

    /// As on its card, and then as the arithmetic calls it: `Empty bottle (Glass)`.
    pub fn introduce(&self, node: NodeId) -> String {
        let (title, short) = (self.wording.name(node), self.name(node));
        if title == short { title } else { format!("{title} ({short})") }
    }

    /// `Nozzle = clear`
    pub fn supposition(&self, setting: &Setting) -> String {
        let states = self.trace.switches.iter().zip(&setting.states);
        states.map(|(&switch, &state)| self.wording.assignment(switch, state)).join(", ")
    }

    pub fn query_place(&self) -> Option<usize> {
        self.trace.place(self.trace.query?)
    }

    /// The places that still matter after a reading: the query's, and those of the readings to come.
    pub fn needed_after(&self, reading: usize) -> impl Iterator<Item = usize> {
        chain(self.query_place(), self.trace.readings[reading + 1..].iter().map(|&(at, _)| at))
    }

    pub fn exp(&self, log: f64) -> Phrase {
        let text = from_log(log, self.wording.digits);
        if text.starts_with("exp") { words(text) } else { number(text) }
    }

    /// A blank line, in a panel that can spare it.
    pub fn breathe(&self, report: &mut Report) {
        if self.wording.in_panel && self.wording.rows >= AIRY {
            report.gap();
        }
    }
}
