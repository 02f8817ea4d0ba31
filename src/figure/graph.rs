//! A network as a scene: its cards, the arrows between them and a legend.

use itertools::Itertools;

use super::card::{MeasuredCard, colours_of};
use super::geometry::{Bounds, Point};
use super::placing::{GAP, place};
use super::routing::Router;
use super::scene::{Anchor, Colour, Font, Scene, Segment, Style};
use crate::diagram::DiagramError;
use crate::model::sketch::{Edge, EdgeKind, Found, Sketch};
use crate::model::{Position, Unrolling};
use crate::progress::Progress;

const LEGEND: Font = Font::new(11.0, Colour::Grey);
/// The length of an arrowhead, and half its width.
const HEAD: (f64, f64) = (9.0, 3.4);
const TIPS_APART: f64 = 10.0;
/// How far a rounded bend may stray from the corner that it cuts.
const BEND: f64 = 7.0;

pub fn graph_scene(sketch: &Sketch, progress: &Progress) -> Result<Scene, DiagramError> {
    let cards = sketch.cards.iter().map(MeasuredCard::new).collect_vec();
    let places = place(sketch, &cards.iter().map(|card| card.size).collect_vec(), progress)?;
    let (mut scene, mut router) = (Scene::default(), Router::new(&places));
    let mut arrivals = vec![Vec::new(); cards.len()];
    for &Edge { parent, child, kind } in &sketch.edges {
        progress.check()?;
        let mut way = if parent == child { loop_beside(places[child]) } else { router.route(parent, child) };
        if let (&[from, to], EdgeKind::Earlier) = (&way[..], kind) {
            // It would otherwise hide an edge within the step.
            way.insert(1, (from + to) / 2.0 + 30.0 * across(to - from));
        }
        let last = way.len() - 1;
        let is_in = |card: usize, point: Point| cards[card].holds(point - places[card].centre());
        way[0] = exit(way[0], way[1], |point| is_in(parent, point));
        way[last] = entry(way[last - 1], way[last], &arrivals[child], |point| is_in(child, point));
        arrivals[child].push((way[last], way[last] - way[last - 1]));
        arrow(way, kind, &mut scene);
    }
    for (card, &bounds) in cards.iter().zip(&places) {
        card.draw(bounds, &mut scene);
    }
    legend(sketch, &mut scene);
    Ok(scene)
}

/// Places the steps of an `unrolled` network from left to right, each laid out as `slice` is.
pub fn place_steps(slice: &Sketch, unrolled: &mut Sketch, time: &Unrolling) -> Result<(), DiagramError> {
    let mut sizes = vec![Point::zeros(); slice.cards.len()];
    for (node, card) in unrolled.cards.iter().enumerate() {
        let size = &mut sizes[time.origin(node).0];
        *size = size.sup(&MeasuredCard::new(card).size);
    }
    let mut places = place(slice, &sizes, &Progress::default())?;
    let linked = slice
        .edges
        .iter()
        .filter(|edge| edge.kind == EdgeKind::Earlier)
        .flat_map(|edge| [edge.parent, edge.child]);
    if !linked.unique().map(|node| places[node].min.y as i64).all_unique() {
        // Side by side, they would stand in the way of each other's edges to the next step.
        let mut top = 0.0;
        for node in
            (0..places.len()).sorted_by_key(|&node| (places[node].min.y as i64, places[node].min.x as i64))
        {
            places[node] = Bounds::new(-sizes[node].x / 2.0, top, sizes[node].x, sizes[node].y);
            top += sizes[node].y + 1.5 * GAP;
        }
    }
    let repeating = time.repeating.iter().map(|&node| places[node]).reduce(Bounds::union);
    let pitch = repeating.map_or(0.0, |step| step.size().x) + 2.5 * GAP;
    let position = |node| {
        let (origin, step) = time.origin(node);
        let step = if time.is_static(node) { (time.steps - 1) as f64 / 2.0 } else { step as f64 };
        let centre = places[origin].centre();
        Position { x: centre.x + step * pitch, y: centre.y }
    };
    unrolled.positions = Some((0..unrolled.cards.len()).map(position).collect());
    Ok(())
}

/// The unit vector at a right angle to `along`.
fn across(along: Point) -> Point {
    Point::new(along.y, -along.x).normalize()
}

/// The way from a card back to itself, round its top right corner.
fn loop_beside(card: Bounds) -> Vec<Point> {
    let (corner, centre) = (card.at(1.0, 1.0), card.centre());
    let (left, right, top, foot) =
        (centre.x.max(corner.x - 24.0), corner.x + 20.0, corner.y - 18.0, corner.y + 14.0);
    [(left, centre.y), (left, top), (right, top), (right, foot), (centre.x, foot)]
        .map(|(x, y)| Point::new(x, y))
        .into()
}

/// Where an edge that runs from `outer` to `inner` meets a shape. It steps aside from the `arrivals` so far, each a
/// tip and its heading.
fn entry(
    outer: Point,
    inner: Point,
    arrivals: &[(Point, Point)],
    is_inside: impl Fn(Point) -> bool,
) -> Point {
    let crowding = |tip: Point| arrivals.iter().find(|(other, _)| (other - tip).norm() < TIPS_APART);
    let (straight, aside) = (exit(inner, outer, &is_inside), across(inner - outer));
    let Some((_, heading)) = crowding(straight) else { return straight };
    let away = aside * TIPS_APART.copysign(aside.dot(heading));
    let aims = [1.0, 2.0, 3.0, -1.0, -2.0, 4.0, -3.0].into_iter().map(|steps| inner + away * steps);
    let mut tips = aims.filter(|&aim| is_inside(aim)).map(|aim| exit(aim, outer, &is_inside));
    tips.find(|&tip| crowding(tip).is_none()).unwrap_or(straight)
}

/// Where the segment from `inner` to `outer` leaves a shape, by bisection.
fn exit(mut inner: Point, mut outer: Point, is_inside: impl Fn(Point) -> bool) -> Point {
    while (outer - inner).norm() > 0.01 {
        let middle = (inner + outer) / 2.0;
        if is_inside(middle) { inner = middle } else { outer = middle }
    }
    inner
}

fn arrow(mut way: Vec<Point>, kind: EdgeKind, scene: &mut Scene) {
    let (colour, dash) = match kind {
        EdgeKind::Acts => (Colour::Ink, None),
        EdgeKind::Informs => (Colour::Ink, Some((1.5, 3.0))),
        EdgeKind::Earlier => (Colour::Blue, Some((6.0, 3.0))),
        EdgeKind::Cut => (Colour::Grey, Some((3.0, 3.0))),
    };
    let last = way.len() - 1;
    let (tip, heading) = (way[last], (way[last] - way[last - 1]).normalize());
    way[last] -= heading * if kind == EdgeKind::Cut { 1.5 * HEAD.0 } else { HEAD.0 };
    let mut segments = Vec::new();
    for (&before, &corner, &after) in way.iter().tuple_windows() {
        let (back, on) = (before - corner, after - corner);
        let sharpness = (back.normalize() + on.normalize()).norm();
        let reach = |leg: Point| leg * (4.0 * BEND / sharpness / leg.norm()).min(0.5);
        let (from, to) = (reach(back), reach(on));
        segments.push(Segment::Line(corner + from));
        segments.push(Segment::Curve([corner + from / 3.0, corner + to / 3.0, corner + to]));
    }
    segments.push(Segment::Line(way[last]));
    scene.path(way[0], segments, false, Style { dash, ..Style::stroke(colour, 1.0) });
    if kind == EdgeKind::Cut {
        scene.cross(tip - heading * HEAD.0, 4.0, Style::stroke(Colour::Red, 1.8));
    } else {
        let wing = across(heading) * HEAD.1;
        scene.polygon([tip, way[last] + wing, way[last] - wing], Style::fill(colour));
    }
}

/// A line under the picture for the caption and for whatever the cards do not explain themselves.
fn legend(sketch: &Sketch, scene: &mut Scene) {
    let mut at = scene.page().at(0.0, 0.0) + Point::new(8.0, 14.0);
    let mut entry = |sample: f64, text: &str, scene: &mut Scene| {
        let room = Bounds::new(at.x, at.y - 6.0, sample, 12.0);
        scene.text(at + Point::new(1.2 * sample, 0.0), text, Anchor::Start, LEGEND);
        at.x += 1.2 * sample + LEGEND.width(text) + 16.0;
        room
    };
    if let Some(caption) = &sketch.caption {
        entry(0.0, caption, scene);
    }
    for found in [Found::Observed, Found::Forced, Found::Partly] {
        if sketch.cards.iter().any(|card| card.found == Some(found) && card.is_bare()) {
            let ((tint, strong), room) = (colours_of(found), entry(22.0, found.word(), scene));
            scene.ellipse(room, Style { fill: Some(tint), ..Style::stroke(strong, 1.4) });
        }
    }
    for kind in [EdgeKind::Informs, EdgeKind::Earlier, EdgeKind::Cut] {
        if let Some(meaning) = kind.meaning().filter(|_| sketch.edges.iter().any(|edge| edge.kind == kind)) {
            let room = entry(32.0, meaning, scene);
            arrow(vec![room.at(0.0, 0.5), room.at(1.0, 0.5)], kind, scene);
        }
    }
}
