//! A report as a list of blocks, and as lines of terminal cells.

use std::ops::Range;

use super::graph::graph_lines;
use super::phrase::Phrase;
use super::table::{Link, Table};
use crate::figure::{Scene, graph_scene};
use crate::model::sketch::Sketch;
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;
use crate::text::number::counted;
use crate::text::{Rich, Role};

/// A graph of more nodes could not be read on a page.
const LARGEST_GRAPH: usize = 60;

#[derive(Clone, Debug)]
pub(super) enum Block {
    Title(Phrase),
    Heading(Phrase),
    Paragraph(Phrase),
    /// Paragraphs that are about one thing, and that the cursor takes as one.
    Passage(Vec<Phrase>, Link),
    Formula(Phrase),
    Table(Table),
    /// Lines that are drawn cell by cell, and so need letters of one width.
    Picture(Vec<Rich>),
    Graph(Sketch, Scene),
    /// A blank line in a terminal. Documents space their blocks themselves.
    Gap,
}

/// The lines of a row or a passage that the cursor can stop on.
pub struct CursorStop {
    pub lines: Range<usize>,
    pub link: Link,
}

#[derive(Clone, Debug, Default)]
pub struct Report(pub(super) Vec<Block>);

impl Report {
    pub fn title(&mut self, text: impl Into<Phrase>) -> &mut Self {
        self.push(Block::Title(text.into()))
    }

    pub fn heading(&mut self, text: impl Into<Phrase>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    /// Adds a paragraph.
    pub fn say(&mut self, text: impl Into<Phrase>) -> &mut Self {
        self.push(Block::Paragraph(text.into()))
    }

    /// Adds a dim paragraph, for a remark that can be skipped.
    pub fn aside(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.say(Rich::new(text, Role::Muted))
    }

    /// Counts what a list of `total` leaves out if it stops at `shown`: `and 3 more states`.
    pub fn and_more(&mut self, total: usize, shown: usize, noun: &str) -> &mut Self {
        if total > shown {
            self.aside(format!("and {}", counted(total - shown, &format!("more {noun}"))));
        }
        self
    }

    pub fn passage(&mut self, paragraphs: impl IntoIterator<Item = Rich>, link: Link) -> &mut Self {
        self.push(Block::Passage(paragraphs.into_iter().map(Phrase::from).collect(), link))
    }

    pub fn formula(&mut self, formula: Phrase) -> &mut Self {
        self.push(Block::Formula(formula))
    }

    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(table))
    }

    /// Adds a table of labels and numbers, in several parts if it is wider than a page.
    pub fn split_table(&mut self, table: Table) -> &mut Self {
        let parts = table.split(table.labels(), |columns| table.width_of(columns));
        self.0.extend(parts.into_iter().map(Block::Table));
        self
    }

    pub fn picture(&mut self, lines: Vec<Rich>) -> &mut Self {
        self.push(Block::Picture(lines))
    }

    /// Adds `nodes` and the edges between them, with those that have `findings` marked. CSV leaves it out.
    pub fn graph(&mut self, network: &Network, nodes: &[NodeId], findings: &Findings) -> &mut Self {
        if nodes.len() > LARGEST_GRAPH {
            return self.aside("The graph is too large for a page; `bayescope draw` makes a picture of it.");
        }
        let mut model = network.to_model();
        model.nodes = nodes.iter().map(|&node| model.nodes.at(node).clone()).collect();
        let sketch = Sketch::new(&model, |at| findings.get(nodes[at]));
        let scene = graph_scene(&sketch, &Progress::default()).expect("the graph is small");
        self.push(Block::Graph(sketch, scene))
    }

    pub fn gap(&mut self) -> &mut Self {
        self.push(Block::Gap)
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0.extend(other.0);
        self
    }

    /// Appends `other`, with a gap before it unless it comes first.
    pub fn section(&mut self, other: Self) -> &mut Self {
        if self.is_empty() { self.append(other) } else { self.gap().append(other) }
    }

    pub fn without_title(mut self) -> Self {
        self.0.retain(|block| !matches!(block, Block::Title(_)));
        self
    }

    /// A working, with the `statement` of its problem under its title.
    pub fn opened_by(mut self, mut statement: Self) -> Self {
        let at = self.0.iter().take_while(|block| matches!(block, Block::Title(_))).count();
        if !matches!(self.0.get(at), Some(Block::Heading(_))) {
            statement.heading("The working");
        }
        self.0.splice(at..at, statement.0);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.0.push(block);
        self
    }

    /// With gaps where a document would have them: after each block but a heading, and not between formulas.
    pub fn spaced(self) -> Self {
        let mut spaced = Self::default();
        for block in self.0 {
            let follows_on = matches!(
                (spaced.0.last(), &block),
                (None | Some(Block::Heading(_)), _) | (Some(Block::Formula(_)), Block::Formula(_))
            );
            if !follows_on {
                spaced.gap();
            }
            spaced.push(block);
        }
        spaced
    }

    /// For a panel, where nothing can run past `width`.
    pub fn lines(&self, width: usize, ascii: bool) -> Vec<Rich> {
        self.0.iter().flat_map(|block| block.lines(width, width, ascii)).collect()
    }

    /// For standard output. Paragraphs wrap at `width`, but tables run past it.
    pub fn lines_with_whole_tables(&self, width: usize, ascii: bool) -> Vec<Rich> {
        self.0.iter().flat_map(|block| block.lines(width, usize::MAX, ascii)).collect()
    }

    /// Adds its [`Self::lines`] to `lines`, and says where among them the cursor can stop.
    pub fn lay_out(self, width: usize, ascii: bool, lines: &mut Vec<Rich>) -> Vec<CursorStop> {
        let mut stops = Vec::new();
        for block in self.0 {
            let start = lines.len();
            lines.extend(block.lines(width, width, ascii));
            match block {
                Block::Passage(_, link) => stops.push(CursorStop { lines: start..lines.len(), link }),
                Block::Table(table) => {
                    let stop = |(row, link)| CursorStop { lines: start + row..start + row + 1, link };
                    stops.extend(table.links.into_iter().map(stop));
                }
                _ => {}
            }
        }
        stops
    }
}

impl From<Table> for Report {
    fn from(table: Table) -> Self {
        Self(vec![Block::Table(table)])
    }
}

impl Block {
    fn lines(&self, width: usize, table_width: usize, ascii: bool) -> Vec<Rich> {
        let wrap = |text: &Phrase, role| text.spelled(role, ascii).wrapped(width);
        match self {
            Self::Title(text) | Self::Heading(text) => wrap(text, Role::Strong),
            Self::Paragraph(text) | Self::Formula(text) => wrap(text, Role::Plain),
            Self::Passage(texts, _) => texts.iter().flat_map(|text| wrap(text, Role::Plain)).collect(),
            Self::Table(table) => table.lines(table_width, ascii),
            Self::Picture(lines) => {
                lines.iter().map(|line| line.spelled(ascii).truncated(table_width)).collect()
            }
            Self::Graph(sketch, _) => {
                graph_lines(sketch, width, ascii).iter().map(|line| line.truncated(table_width)).collect()
            }
            Self::Gap => vec![Rich::default()],
        }
    }
}
