//! What every reader returns: a model, and where its parts stand in the text. Readers note bytes; lines are
//! counted only for a message.

use super::error::Fault;
use crate::model::{Model, NetworkError, NodeId, Problem};

/// What a reader makes of a text.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub model: Model,
    pub source_map: SourceMap,
    /// What was changed or left out on the way in.
    pub warnings: Vec<Fault>,
}

/// The byte offsets of one node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeOffsets {
    /// Where it is declared.
    pub at: usize,
    pub table: Option<usize>,
    /// Where each row starts, in [`crate::model::Rows`] order. Empty if the rows cannot be told apart.
    pub rows: Vec<u32>,
}

/// Byte offsets, in the order of the model's nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceMap {
    pub nodes: Vec<NodeOffsets>,
    /// What the payoffs in the text were multiplied by, in a format that weighs them.
    pub weights: Vec<f64>,
}

impl SourceMap {
    /// Where a row stands, or failing that its table or its node.
    pub fn of_row(&self, node: NodeId, row: usize) -> Option<usize> {
        self.nodes.get(node)?.rows.get(row).map(|&at| at as usize).or_else(|| self.of_table(node))
    }

    fn of_table(&self, node: NodeId) -> Option<usize> {
        self.nodes.get(node).map(|place| place.table.unwrap_or(place.at))
    }

    /// Where to look for what `error` is about. Readers check scenarios themselves.
    pub fn of_error(&self, error: &NetworkError) -> Option<usize> {
        let NetworkError::Node { node, problem, .. } = error else { return None };
        match problem {
            Problem::Row { row, .. } => self.of_row(*node, *row),
            Problem::TableLength { .. } | Problem::NotAProbability(_) => self.of_table(*node),
            _ => self.nodes.get(*node).map(|place| place.at),
        }
    }
}
