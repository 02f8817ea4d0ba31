//! What every picture of a graph must satisfy, on seeded random graphs.

use itertools::Itertools;
use rand::prelude::*;

use super::placing::{GAP, place};
use super::routing::Router;
use super::*;
use crate::diagram::tests::random_dag;
use crate::model::sketch::Sketch;
use crate::model::{Model, Node, NodeKey, Position};
use crate::progress::Progress;

fn sketch_of(parents: &[Vec<usize>], mut position: impl FnMut(usize) -> Option<Position>) -> Sketch {
    let node = |(at, parents): (usize, &Vec<usize>)| Node {
        parents: parents.iter().map(|&parent| NodeKey::nth(parent).into()).collect(),
        position: position(at),
        ..Node::new(NodeKey::nth(at), format!("N{at}"), ["a", "b"])
    };
    Sketch::new(&Model { nodes: parents.iter().enumerate().map(node).collect(), ..Model::default() }, |_| {
        None
    })
}

#[test]
fn cards_stand_apart_and_no_edge_runs_through_one() {
    let mut rng = StdRng::seed_from_u64(1);
    for round in 0..20 {
        let parents = random_dag(&mut rng, 2 + round);
        let sketch = sketch_of(&parents, |_| {
            let [x, y] = [(); 2].map(|()| f64::from(rng.random_range(0..8) * 40));
            (round % 2 == 0 && rng.random_bool(0.9)).then_some(Position { x, y })
        });
        let size = |_| Point::new(rng.random_range(40.0..160.0), rng.random_range(34.0..90.0));
        let places = place(&sketch, &parents.iter().map(size).collect_vec(), &Progress::default()).unwrap();
        assert!(places.iter().tuple_combinations().all(|(a, b)| !a.grown(GAP - 1.0).overlaps(*b)));
        let mut router = Router::new(&places);
        for edge in &sketch.edges {
            let others = (0..places.len()).filter(|card| ![edge.parent, edge.child].contains(card));
            for (a, b) in router.route(edge.parent, edge.child).into_iter().tuple_windows() {
                assert!(others.clone().all(|card| places[card].crossing(a, b).is_none()), "round {round}");
            }
        }
        assert!(!svg(&graph_scene(&sketch, &Progress::default()).unwrap()).contains("NaN"));
    }
}

#[test]
fn an_authors_positions_are_kept_and_stretched_only_where_cards_would_touch() {
    let centres = |apart: f64| {
        let position = |at: usize| Some(Position { x: (at % 2) as f64 * apart, y: (at / 2) as f64 * 300.0 });
        let sketch = sketch_of(&vec![Vec::new(); 4], position);
        place(&sketch, &[Point::new(100.0, 50.0); 4], &Progress::default()).unwrap()[3].centre()
    };
    assert_eq!(centres(200.0), Point::new(200.0, 300.0));
    let stretched = centres(80.0);
    assert!((100.0 + GAP..140.0).contains(&stretched.x) && stretched.y == 300.0, "{stretched}");
}
