//! The structure of a network in terminal cells, for a report that is read as text.

use itertools::Itertools;

use super::table::PAGE_WIDTH;
use crate::diagram::{Area, Arms, Diagram, Size, Spacing, WireCell};
use crate::model::sketch::{Card, CardKind, Found, Sketch};
use crate::progress::Progress;
use crate::text::{Rich, Role, cells};

const LONGEST_LABEL: usize = 32;
const SIGNS: [(Found, &str); 3] = [(Found::Observed, "●"), (Found::Forced, "■"), (Found::Partly, "◐")];

/// Boxes and wires, in layers that are folded to fit `width`, and a legend under them.
pub(super) fn graph_lines(sketch: &Sketch, width: usize, ascii: bool) -> Vec<Rich> {
    let label = |card: &Card| {
        let sign = SIGNS.iter().find(|(found, _)| card.found == Some(*found));
        let sign = sign.map_or(String::new(), |(_, sign)| format!("{sign} "));
        Rich::from(sign + &card.label).spelled(ascii).truncated(LONGEST_LABEL).to_string()
    };
    let (labels, parents) = (sketch.cards.iter().map(label).collect_vec(), sketch.parents());
    let sizes =
        labels.iter().map(|label| Size { width: cells::width(label) as i32 + 4, height: 3 }).collect_vec();
    let fold = Some(width.min(PAGE_WIDTH) as i32 * 3 / 4);
    let spacing = Spacing { gap: 2, clearance: 1, slack: 6, inset: 2, channel: 2, fold };
    let parents = parents.iter().map(Vec::as_slice).collect_vec();
    let diagram = Diagram::new(&parents, &sizes, spacing, None, &Progress::default())
        .expect("a report draws only small graphs");
    let Size { width, height } = diagram.size();
    let wires = diagram.rasterise(Area { x: 0, y: 0, width, height }, |_, _| true);
    let node_at = |x, y| diagram.nodes_in(Area { x, y, width: 1, height: 1 }).next();
    let line = |y: i32| {
        let (mut line, mut x) = (String::new(), 0);
        while x < width {
            let Some(node) = node_at(x, y) else {
                let is_cut =
                    || node_at(x, y + 1).is_some_and(|node| sketch.cards[node].found == Some(Found::Forced));
                line.push(match wires.at(x, y) {
                    WireCell::Line(arms) => arms.glyph(Arms::default(), ascii),
                    WireCell::Arrow if is_cut() => '╳',
                    WireCell::Arrow => '▼',
                    WireCell::Blank | WireCell::Root => ' ',
                });
                x += 1;
                continue;
            };
            let area = diagram.area(node);
            let root = area.columns().position(|x| wires.at(x, y) == WireCell::Root);
            line += &box_row(sketch.cards[node].kind, &labels[node], area.width as usize, y - area.y, root);
            x += area.width;
        }
        Rich::from(line.trim_end()).spelled(ascii)
    };
    let used = SIGNS.iter().filter(|(found, _)| sketch.cards.iter().any(|card| card.found == Some(*found)));
    let legend = used.map(|(found, sign)| format!("{sign} {}", found.word())).join("  ");
    let legend = (!legend.is_empty()).then(|| Rich::new(legend, Role::Muted).spelled(ascii));
    (0..height).map(line).chain(legend).collect()
}

/// One of the three rows of a node's box. A wire leaves it at the column `root`.
fn box_row(kind: CardKind, label: &str, width: usize, row: i32, root: Option<usize>) -> String {
    let glyphs = match kind {
        CardKind::Chance => ["╭─╮", "│ │", "╰─╯"],
        CardKind::Decision => ["┏━┓", "┃ ┃", "┗━┛"],
        CardKind::Utility => ["╱─╲", "│ │", "╲─╱"],
    };
    let [left, flat, right] = glyphs[row as usize].chars().collect_array().expect("there are three");
    let inside = match row {
        1 => cells::left(&(" ".repeat((width - 2 - cells::width(label)) / 2) + label), width - 2),
        _ => (1..width - 1).map(|column| if Some(column) == root { '┬' } else { flat }).collect(),
    };
    format!("{left}{inside}{right}")
}
