//! The `genie` extension, which gives each node its title, its description and its place.

use rustc_hash::FxHashMap;

use crate::io::error::Fault;
use crate::io::grammar::coordinates;
use crate::io::xml::Element;
use crate::model::Position;

#[derive(Clone, Copy)]
pub struct DrawnNode<'e> {
    pub element: &'e Element<'e>,
    pub position: Option<Position>,
}

/// The nodes by id. Each submodel has coordinates of its own, so its nodes are moved as a block to a free place
/// below the main drawing.
pub fn drawn_nodes<'e>(genie: &'e Element<'e>) -> Result<FxHashMap<String, DrawnNode<'e>>, Fault> {
    const GAP: f64 = 160.0;
    const PAGE_WIDTH: f64 = 1200.0;
    let (mut nodes, mut waiting) = (FxHashMap::default(), vec![genie]);
    // Where the next block starts, and the lowest node so far.
    let (mut next, mut bottom) = (Position { x: GAP / 2.0, y: GAP / 2.0 }, -GAP / 2.0);
    while let Some(model) = waiting.pop() {
        waiting.extend(model.children.iter().rev().filter(|child| child.is("submodel")));
        let centres: Vec<_> = model.all("node").map(centre).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            let all = centres.iter().flatten().copied();
            all.reduce(|a, b| Position { x: pick(a.x, b.x), y: pick(a.y, b.y) })
        };
        let (mut right, mut down) = (0.0, 0.0);
        if let Some((least, most)) = extreme(f64::min).zip(extreme(f64::max)) {
            let is_main = std::ptr::eq(model, genie);
            if !is_main {
                (right, down) = (next.x - least.x, next.y - least.y);
            }
            (next.x, bottom) = (most.x + right + GAP, bottom.max(most.y + down));
            if is_main || next.x > PAGE_WIDTH {
                next = Position { x: GAP / 2.0, y: bottom + GAP };
            }
        }
        for (element, centre) in model.all("node").zip(centres) {
            let position = centre.and_then(|centre| Position::new(centre.x + right, centre.y + down));
            nodes.extend(element.attribute("id")?.map(|id| (id, DrawnNode { element, position })));
        }
    }
    Ok(nodes)
}

fn centre(node: &Element) -> Option<Position> {
    let [left, top, right, bottom] = coordinates(&node.all("position").next()?.text())?;
    Position::new(left.midpoint(right), top.midpoint(bottom))
}
