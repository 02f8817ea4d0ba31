//! Painted pictures read back as a person would read them.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::view::Precision;
use super::*;
use crate::analysis::marks::Mark;
use crate::diagram::glyphs::GLYPHS;
use crate::diagram::tests::{braid, random_dag};
use crate::diagram::{Arms, Diagram, PreviousLayout, Spacing};
use crate::draw::Theme;
use crate::infer::Mixture;
use crate::model::{Cpd, Domain, Finding, Kind, Levels, Model, Node, NodeKey, Parent, Variable};
use crate::progress::Progress;
use crate::stats::Interval;
use crate::testing::seeded;
use crate::text::Role;

type TestEdge = (usize, usize);

/// Up, down, left and right.
const WAYS: [(i32, i32); 4] = [(0, -1), (0, 1), (-1, 0), (1, 0)];

/// The weight of a glyph's arm, as [`GLYPHS`] writes it, or `b` if it is broken.
fn arm(glyph: &str, way: usize) -> char {
    let others = [('╎', "bb.."), ('╌', "..bb"), ('▼', "l..."), ('╳', "b...")];
    let arms = GLYPHS.iter().chain(&others).find(|(known, _)| glyph.starts_with(*known));
    arms.map_or('.', |(_, arms)| arms.as_bytes()[way].into())
}

/// A node of which nothing is known.
fn plain(node: &Node) -> NodeView<'_> {
    NodeView {
        node,
        short: None,
        finding: None,
        earlier_parents: Vec::new(),
        belief: Belief::default(),
        before: Belief::default(),
        prior: Belief::default(),
        axis: None,
        is_sliding: false,
        stale: false,
        is_query: false,
        is_selected: false,
        mark: None,
        singled: None,
    }
}

/// The picture that a reader takes an ASCII one for, by joining whatever could be joined.
fn as_read(ascii: &Buffer, is_wire: impl Fn(Position) -> bool) -> Buffer {
    // A line may pass under any number of upright ones.
    let meets_a_line = |from: Position, step: i16| {
        let cells = (1..).map(|cells| Position::new(from.x.wrapping_add_signed(cells * step), from.y));
        let mut glyphs = cells.map_while(|at| Some(ascii.cell(at).filter(|_| is_wire(at))?.symbol()));
        glyphs.find(|glyph| *glyph != "|").is_some_and(|glyph| "-+.'".contains(glyph))
    };
    let mut read = ascii.clone();
    for at in ascii.area.positions().filter(|&at| is_wire(at)) {
        let [left, right] = [-1, 1].map(|step| meets_a_line(at, step));
        let turn = |up, down| Arms { up, down, left, right }.glyph(Arms::default(), false);
        read[at].set_char(match ascii[at].symbol() {
            "|" => '│',
            "-" => '─',
            "V" => '▼',
            "." => turn(false, true),
            "'" => turn(true, false),
            "+" => turn(true, true),
            _ => ' ',
        });
    }
    read
}

struct TestPicture {
    variables: Vec<Variable>,
    zoom: Zoom,
    diagram: Diagram,
    ascii: bool,
}

impl TestPicture {
    /// Odd seeds take their order from an unrelated graph, which makes the worst of tangles.
    fn new(seed: u64) -> Self {
        let (rng, zoom) = (&mut seeded(seed), Zoom::ALL[seed as usize % Zoom::ALL.len()]);
        let count = rng.random_range(2..18);
        let spacing =
            Spacing { fold: seed.is_multiple_of(3).then_some(40), ..zoom.spacings()[rng.random_range(0..2)] };
        let mut sample = |earlier: Option<PreviousLayout>| {
            let variables = random_dag(rng, count).into_iter().map(|parents| Variable {
                parents,
                ..Variable::new("n".repeat(rng.random_range(1..9)), vec!["s"; rng.random_range(1..5)])
            });
            let variables = variables.collect_vec();
            let parents = variables.iter().map(|variable| variable.parents.as_slice()).collect_vec();
            let sizes = variables
                .iter()
                .map(|variable| {
                    zoom.size(
                        &Node::new(NodeKey::nth(0), &variable.name, variable.states.iter()),
                        &Theme::default(),
                    )
                })
                .collect_vec();
            let diagram = Diagram::new(&parents, &sizes, spacing, earlier, &Progress::default()).unwrap();
            Self { variables, zoom, diagram, ascii: false }
        };
        let (first, identity) = (sample(None), (0..count).map(Some).collect_vec());
        if seed.is_multiple_of(2) {
            return first;
        }

        sample(Some(PreviousLayout { diagram: &first.diagram, identity: &identity, pinned: seed % 4 == 1 }))
    }

    fn braided(seed: u64) -> Self {
        let (parents, diagram) = braid(&mut seeded(seed), 2 + seed as usize % 9);
        let variable = |parents| Variable { parents, ..Variable::new("n", ["s"]) };
        Self {
            variables: parents.into_iter().map(variable).collect(),
            zoom: Zoom::OneLine,
            diagram,
            ascii: false,
        }
    }

    fn edges(&self) -> BTreeSet<TestEdge> {
        let into = |(child, variable): (usize, &Variable)| {
            variable.parents.iter().map(|&p| (p, child)).collect_vec()
        };
        self.variables.iter().enumerate().flat_map(into).collect()
    }

    fn paint(
        &self,
        origin: (i32, i32),
        (width, height): (i32, i32),
        lit: Option<TestEdge>,
        cut: Option<usize>,
    ) -> Buffer {
        let mut buf = Buffer::empty(Rect::new(0, 0, width as u16, height as u16));
        let edges = Edges {
            lit: &|p, c| lit == Some((p, c)),
            near: &|_, _| false,
            near_is_heavy: false,
            cut: &|_, c| cut == Some(c),
            informs: &|_, _| false,
            undirected: &|_, _| false,
            hidden: &|_, _| false,
        };
        let theme = Theme { ascii: self.ascii, ..Theme::default() };
        let drawing =
            Drawing { diagram: &self.diagram, zoom: self.zoom, origin, area: buf.area, theme: &theme };
        let model = Model::from_variables(
            self.variables.iter().map(|variable| (variable.clone(), Cpd::Missing.into())),
        );
        drawing.render(|node| plain(model.nodes.at(node)), &edges, &mut buf);
        theme.finish(&mut buf);
        buf
    }

    fn whole(&self, lit: Option<TestEdge>, cut: Option<usize>) -> Buffer {
        self.paint((0, 0), (self.diagram.size().width, self.diagram.size().height), lit, cut)
    }

    /// Follows every line that leaves a node, along arms of these `weights`, to the `end`s that it reaches.
    fn trace(&self, buf: &Buffer, weights: &str, end: &str) -> BTreeSet<TestEdge> {
        let glyph = |(x, y): (i32, i32)| buf.cell((x as u16, y as u16)).map_or(" ", |cell| cell.symbol());
        let nodes = 0..self.variables.len();
        let node_at = |(x, y)| nodes.clone().find(|&node| self.diagram.area(node).contains(x, y));
        let mut edges = BTreeSet::new();
        for parent in nodes.clone() {
            let area = self.diagram.area(parent);
            let under = area.columns().map(|x| (x, area.rows().end));
            let mut open = under.filter(|&at| arm(glyph(at), 0) != '.').collect_vec();
            let mut seen = BTreeSet::new();
            while let Some(at) = open.pop() {
                if glyph(at) == end {
                    edges.insert((parent, node_at((at.0, at.1 + 1)).expect("an arrow points at a node")));
                }
                if !seen.insert(at) {
                    continue;
                }
                for (way, (dx, dy)) in
                    WAYS.iter().enumerate().filter(|(way, _)| weights.contains(arm(glyph(at), *way)))
                {
                    let mut next = (at.0 + dx, at.1 + dy);
                    while *dx != 0 && "│┃╎".contains(glyph(next)) {
                        next.0 += dx;
                    }
                    match node_at(next) {
                        Some(node) => assert_eq!(node, parent, "a line runs into a node at {at:?}\n{buf:?}"),
                        None => {
                            assert_ne!(arm(glyph(next), way ^ 1), '.', "a loose end at {at:?}\n{buf:?}");
                            open.push(next);
                        }
                    }
                }
            }
        }
        edges
    }
}

#[test]
fn the_lines_of_a_picture_are_exactly_its_edges() {
    for (seed, make) in (0..120).cartesian_product([TestPicture::new, TestPicture::braided]) {
        let sample = make(seed);
        let buf = sample.whole(None, None);
        assert_eq!(sample.trace(&buf, "l", "▼"), sample.edges(), "seed {seed}\n{buf:?}");
    }
}

#[test]
fn the_lines_of_an_ascii_picture_are_exactly_its_edges_too() {
    for (seed, make) in (0..120).cartesian_product([TestPicture::new, TestPicture::braided]) {
        let sample = TestPicture { ascii: true, ..make(seed) };
        let in_node = |at: Position, node| sample.diagram.area(node).contains(at.x.into(), at.y.into());
        let buf = sample.whole(None, None);
        let read = as_read(&buf, |at| !(0..sample.variables.len()).any(|node| in_node(at, node)));
        assert_eq!(sample.trace(&read, "l", "▼"), sample.edges(), "seed {seed}\n{buf:?}");
    }
}

#[test]
fn a_lit_edge_is_heavy_all_the_way_and_an_intervention_cuts_only_its_own_edges() {
    for (seed, make) in (0..40).cartesian_product([TestPicture::new, TestPicture::braided]) {
        let sample = make(seed);
        let Some(edge) = sample.edges().into_iter().choose(&mut seeded(seed)) else { continue };
        let heavy = sample.trace(&sample.whole(Some(edge), None), "H", "▼");
        // An arrowhead has no weight, so one that stands right under its parent is always reached.
        let is_bare = |&(parent, child): &TestEdge| {
            sample.diagram.area(parent).rows().end + 1 == sample.diagram.area(child).y
        };
        assert!(
            heavy.contains(&edge) && heavy.iter().all(|other| *other == edge || is_bare(other)),
            "seed {seed}"
        );
        let buf = sample.whole(None, Some(edge.1));
        let (cut, acting) = sample.edges().into_iter().partition(|&(_, child)| child == edge.1);
        assert_eq!(sample.trace(&buf, "lb", "╳"), cut);
        assert_eq!(sample.trace(&buf, "l", "▼"), acting);
    }
}

#[test]
fn a_window_shows_just_what_the_whole_picture_has_there() {
    for seed in 0..50 {
        let (sample, rng) = (TestPicture::new(seed), &mut seeded(seed));
        let whole = sample.whole(None, None);
        let (x, y) = (rng.random_range(0..whole.area.width), rng.random_range(0..whole.area.height));
        let part = sample.paint((x.into(), y.into()), (20, 9), None, None);
        for at in part.area.positions() {
            let expected = whole.cell((x + at.x, y + at.y)).map_or(" ", |cell| cell.symbol());
            let is_cut = part[at].symbol() == "…" && [0, 19].contains(&at.x);
            assert!(part[at].symbol() == expected || is_cut, "seed {seed}");
        }
    }
}

/// A node of each kind, in time and out of it.
fn every_kind(name: &str, states: usize) -> Vec<Node> {
    let discrete = Node::new(NodeKey::nth(0), name, vec![name; states]);
    let mut kinds = vec![discrete; 6];
    kinds[1].kind = Kind::Decision;
    kinds[2].scale.levels = Levels::Bounds((0..=states).map(|at| at as f64).collect());
    kinds[3].scale.levels = Levels::Values((0..states).map(|at| at as f64).collect());
    kinds[4].domain = Domain::Real;
    (kinds[5].domain, kinds[5].kind) = (Domain::Real, Kind::Utility(Default::default()));
    for mut node in kinds.clone() {
        (node.parents, node.scale.unit) = (vec![Parent { node: node.key, earlier: true }], Some(name.into()));
        kinds.push(node);
    }
    kinds
}

#[test]
fn any_node_keeps_to_its_size_whatever_is_known_of_it() {
    let names = ["", "警报警报警报警报警报警报警报警报警报", "μσ\x1b[2J", &"long ".repeat(40)];
    let mark = Mark::new(Role::Error, '!');
    for (name, (states, x), ascii) in
        itertools::iproduct!(names, [(1, 0.0), (2, -1e-300), (100, 123_456_789.5)], [false, true])
    {
        let (theme, chances) = (Theme { ascii, ..Theme::default() }, vec![1.0 / states as f64; states]);
        let utilities = (0..states).map(|at| Some(x * (1.0 - at as f64 / 9.0))).collect_vec();
        let density = Mixture::normal(x, 2.0);
        for node in &every_kind(name, states) {
            let has_states = !node.states().is_empty();
            let finding = if has_states { Finding::observed(states - 1) } else { Finding::reading(x, ascii) };
            let busy = NodeView {
                earlier_parents: vec![name],
                finding: Some(&finding).filter(|_| !node.is_utility()),
                belief: Belief {
                    chances: has_states.then_some(&chances),
                    utilities: node.cpd().is_none().then_some(&utilities),
                    density: node.is_gaussian().then_some(&density),
                },
                axis: node.is_gaussian().then(|| Interval::around(x, 5.0)),
                is_query: true,
                mark: Some(&mark),
                ..plain(node)
            };
            let subjects = [
                plain(node),
                NodeView { finding: None, stale: true, ..busy.clone() },
                NodeView { finding: None, is_selected: true, ..busy.clone() },
                NodeView {
                    is_selected: true,
                    is_sliding: true,
                    singled: has_states.then_some(0),
                    ..busy.clone()
                },
                busy,
            ];
            for (zoom, view) in Zoom::ALL.into_iter().cartesian_product(subjects) {
                let size = zoom.size(node, &theme);
                let lines = node_lines(&view, zoom, size.width as usize, &theme);
                assert_eq!(lines.len(), size.height as usize, "{zoom:?} {lines:?}");
                for (line, _) in lines {
                    let width = theme.width(line.clone()) as i32;
                    assert!(
                        width == size.width || (width < size.width && !zoom.is_boxed()),
                        "{zoom:?} {line}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_short_percentage_never_rounds_to_certainty() {
    let shown = [0.0, 1e-9, 0.00513, 0.0099, 0.284, 0.9951, 1.0 - 1e-9, 1.0]
        .map(|p| Precision::FourCells.show(p, &Theme::default()));
    assert_eq!(shown, ["0%", "<.1%", "0.5%", "1.0%", "28%", ">99%", ">99%", "100%"]);
}
