//! What every diagram must satisfy, on seeded random graphs and on extreme ones.

use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::testing::seeded;

const SPACING: Spacing = Spacing { gap: 1, clearance: 1, slack: 4, inset: 1, channel: 1, fold: None };

/// The parents of each node, in no helpful order.
pub fn random_dag(rng: &mut StdRng, nodes: usize) -> Vec<Vec<usize>> {
    let (mut order, most) = ((0..nodes).collect_vec(), rng.random_range(1..6));
    order.shuffle(rng);
    let mut parents = vec![Vec::new(); nodes];
    for (placed, &node) in order.iter().enumerate() {
        let count = rng.random_range(0..=most);
        parents[node] = order[..placed].sample(rng, count).copied().collect();
    }
    parents
}

/// Two rows of one-line nodes, paired at random, with a single column at which each can take a wire. So every
/// wire ends under the start of another, which layouts seldom come to, and some must take a detour.
pub fn braid(rng: &mut StdRng, pairs: usize) -> (Vec<Vec<usize>>, Diagram) {
    let mut parents =
        (0..2 * pairs).map(|node| node.checked_sub(pairs).into_iter().collect_vec()).collect_vec();
    parents[pairs..].shuffle(rng);
    let slices = parents.iter().map(Vec::as_slice).collect_vec();
    let (dag, layer_of) = (Dag::new(&slices), (0..2 * pairs).map(|node| node / pairs).collect_vec());
    let area = |node| Area { x: (node % pairs) as i32 * 11, y: 0, width: 11, height: 1 };
    let (layered, mut areas) =
        (LayeredGraph::new(&dag, &layer_of).unwrap(), (0..2 * pairs).map(area).collect_vec());
    let (layers, size) =
        route::down(&layered, &mut areas, Spacing { inset: 5, ..SPACING }, &Progress::default()).unwrap();
    let diagram = Diagram { size, areas, layer_of, children: dag.children, layers };
    (parents, diagram)
}

fn lay_out(parents: &[Vec<usize>], previous: Option<PreviousLayout>) -> Result<Diagram, DiagramError> {
    let parents = parents.iter().map(Vec::as_slice).collect_vec();
    let sizes = vec![Size { width: 13, height: 3 }; parents.len()];
    Diagram::new(&parents, &sizes, SPACING, previous, &Progress::default())
}

/// `parents` laid out after `before`, whose nodes have kept their numbers.
fn after(before: &Diagram, parents: &[Vec<usize>]) -> Diagram {
    let identity = (0..parents.len()).map(|node| (node < before.areas.len()).then_some(node)).collect_vec();
    lay_out(parents, Some(PreviousLayout { diagram: before, identity: &identity, pinned: true })).unwrap()
}

/// How many nodes have changed layer or column, not counting a shift of them all.
fn moved(before: &Diagram, now: &Diagram) -> usize {
    let shift = |node: usize| {
        (now.areas[node].x - before.areas[node].x, now.layer_of[node].wrapping_sub(before.layer_of[node]))
    };
    let count = before.areas.len().min(now.areas.len());
    count - (0..count).map(shift).counts().into_values().max().unwrap_or(0)
}

#[track_caller]
fn assert_sound(diagram: &Diagram, parents: &[Vec<usize>]) {
    let whole = diagram.size();
    for (node, area) in diagram.areas.iter().enumerate() {
        assert!(area.x >= 0 && area.columns().end <= whole.width && area.rows().end <= whole.height);
        assert!(parents[node].iter().all(|&parent| diagram.areas[parent].rows().end < area.y));
        assert_eq!(diagram.nodes_in(*area).collect_vec(), [node]);
    }
}

#[test]
fn nodes_stand_apart_and_under_their_parents_even_after_any_change() {
    for seed in 0..100 {
        let rng = &mut seeded(seed);
        let [first, second] = [0, 3].map(|more| random_dag(rng, 1 + seed as usize % 20 + more));
        let diagram = lay_out(&first, None).unwrap();
        assert_sound(&diagram, &first);
        assert_sound(&after(&diagram, &second), &second);
    }
}

#[test]
fn arrow_keys_reach_every_node() {
    for seed in 0..60 {
        let count = 1 + seed as usize % 30;
        let diagram = lay_out(&random_dag(&mut seeded(seed), count), None).unwrap();
        let directions = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];
        let next = |node| directions.iter().filter_map(|&way| diagram.neighbour(node, way)).collect_vec();
        let reached = (0..count).fold(vec![0], |reached, _| {
            reached.iter().flat_map(|&node| next(node).into_iter().chain([node])).unique().collect()
        });
        assert_eq!(reached.len(), count);
    }
}

#[test]
fn wires_that_trade_columns_take_a_detour() {
    let (_, diagram) = braid(&mut seeded(1), 8);
    assert!(diagram.layers[0].wires.iter().any(|wire| wire.detour.is_some()));
}

#[test]
fn a_tree_has_no_crossings() {
    let parents =
        (0..40).map(|node: usize| node.checked_sub(1).map(|n| n / 2).into_iter().collect()).collect_vec();
    let diagram = lay_out(&parents, None).unwrap();
    for layer in diagram.layers().skip(1) {
        assert!(layer.iter().map(|&node| diagram.area(parents[node][0]).x).is_sorted());
    }
}

#[test]
fn adding_a_node_or_removing_an_edge_moves_no_other_node() {
    for seed in 0..100 {
        let mut parents = random_dag(&mut seeded(seed), 2 + seed as usize % 15);
        let before = lay_out(&parents, None).unwrap();
        parents.push(Vec::new());
        let grown = after(&before, &parents);
        assert_eq!(moved(&before, &grown), 0, "seed {seed}");
        parents.iter_mut().find_map(Vec::pop);
        assert_eq!(moved(&grown, &after(&grown, &parents)), 0, "seed {seed}");
    }
}

#[test]
fn a_new_parent_goes_up_rather_than_push_a_family_down() {
    let mut parents = vec![vec![], vec![0], vec![1], vec![2], vec![]];
    let before = lay_out(&parents, None).unwrap();
    parents[0].push(4);
    assert_eq!(moved(&before, &after(&before, &parents)), 1);
}

#[test]
fn a_long_chain_outgrows_sixteen_bits_and_a_large_star_folds_into_a_block() {
    let chain = (0..17_000).map(|node: usize| node.checked_sub(1).into_iter().collect()).collect_vec();
    assert!(lay_out(&chain, None).unwrap().size().height > u16::MAX.into());
    let star = (0..2_500).map(|node| if node == 0 { vec![] } else { vec![0] }).collect_vec();
    assert_eq!(lay_out(&star, None).unwrap().layers().map(<[usize]>::len).max(), Some(50));
}

#[test]
fn what_passes_a_limit_is_refused() {
    let mut funnel = vec![vec![]; MAX_ARROWS + 1];
    funnel.push((0..=MAX_ARROWS).collect());
    assert_eq!(lay_out(&funnel, None).err(), Some(DiagramError::TooManyArrows));
    // A chain in which each node also skips half of it.
    let skips = |node: usize| [1, 1_500].iter().filter_map(|&back| node.checked_sub(back)).collect();
    assert_eq!(lay_out(&(0..3_000).map(skips).collect_vec(), None).err(), Some(DiagramError::TooTangled));
}
