//! Keeps a diagram of the model, at the zoom that the user chose or else the richest that fits.

use std::sync::Arc;

use itertools::Itertools;

use crate::diagram::{Diagram, DiagramError, PreviousLayout, Size, Spacing};
use crate::document::{Revision, Snapshot};
use crate::draw::Theme;
use crate::draw::graph::{ShortNames, Zoom};
use crate::model::{Node, NodeKey};
use crate::progress::{Cancelled, Progress};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::panes::network::session::{Session, Tab};

/// With no more nodes and edges than this, a layout takes too little time to be worth a blank frame.
const LARGEST_LAID_OUT_AT_ONCE: usize = 200;
/// The columns to try leaving, in a folded layer, for the wires that pass through it.
const FOLD_MARGINS: [i32; 3] = [0, 3, 6];

/// A graph of more nodes than this is not laid out again in the hope that it then fits.
const LARGEST_FOLDED: usize = 40;
/// The same, for a graph that is too tall.
const LARGEST_RELAYERED: usize = 12;

/// The nodes that a picture holds, numbered in file order.
#[derive(Clone, PartialEq)]
pub struct Subgraph {
    pub model: Snapshot,
    /// Their sorted positions in the model, unless it is all of them.
    pub only: Option<Arc<[usize]>>,
}

impl Subgraph {
    pub fn count(&self) -> usize {
        self.only.as_ref().map_or(self.model.nodes.len(), |only| only.len())
    }

    pub fn at(&self, number: usize) -> &Node {
        self.model.nodes.at(self.only.as_ref().map_or(number, |only| only[number]))
    }

    pub fn number(&self, node: NodeKey) -> Option<usize> {
        let position = self.model.nodes.position(node)?;
        self.only.as_ref().map_or(Some(position), |only| only.binary_search(&position).ok())
    }

    /// Whether these are the nodes that `earlier` held, or what an edit has made of them.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.only == earlier.only
            || (self.model != earlier.model && self.only.is_some() && earlier.only.is_some())
    }

    fn iter(&self) -> impl Iterator<Item = &Node> {
        (0..self.count()).map(|number| self.at(number))
    }
}

#[derive(Clone)]
pub struct Picture {
    pub nodes: Subgraph,
    /// Empty until the picture is chosen from among the attempts.
    pub names: Arc<[ShortNames]>,
    /// The revision that the diagram was laid out for, which may be earlier if only numbers have changed.
    pub drawn_at: Revision,
    pub zoom: Zoom,
    spacing: Spacing,
    /// What it was fitted to.
    room: Size,
    pub diagram: Arc<Diagram>,
}

impl Picture {
    fn fits(&self) -> bool {
        let Size { width, height } = self.diagram.size();
        width <= self.room.width && height <= self.room.height
    }

    /// How far most nodes have moved since `before`. A camera that moves as far keeps them still.
    pub fn drift_from(&self, before: &Self) -> (i32, i32) {
        let moves = self.nodes.iter().enumerate().filter_map(|(number, node)| {
            let (now, was) = (self.diagram.area(number), before.diagram.area(before.nodes.number(node.key)?));
            Some((now.x - was.x, now.y - was.y))
        });
        let commonest =
            moves.counts().into_iter().max_by_key(|&((x, y), count)| (count, -x.abs() - y.abs(), x, y));
        commonest.map_or((0, 0), |(drift, _)| drift)
    }
}

#[derive(Clone, PartialEq)]
struct LayoutRequest {
    nodes: Subgraph,
    zoom: Option<Zoom>,
    /// The plainest zoom to try, if none is chosen.
    plainest: Zoom,
    room: Size,
}

#[derive(Default)]
pub struct GraphLayout {
    pub chosen: Option<Zoom>,
    job: Derived<LayoutRequest, Result<Picture, DiagramError>>,
    /// The request that was last laid out, with why that failed if it did.
    done: Option<(LayoutRequest, Option<DiagramError>)>,
    /// It may be of an earlier model, and then serves only to keep nodes where they were.
    picture: Option<Picture>,
}

impl GraphLayout {
    /// The picture, if it has the nodes and edges that the document has.
    pub fn of(&self, session: &Session) -> Option<&Picture> {
        self.picture.as_ref().filter(|picture| picture.nodes.model.revision == session.document.revision())
    }

    pub fn zoom(&self) -> Zoom {
        self.chosen.or(self.picture.as_ref().map(|picture| picture.zoom)).unwrap_or(Zoom::TwoLines)
    }

    pub fn tidy(&mut self) {
        *self = Self { chosen: self.chosen, ..Self::default() };
    }

    /// Why there is no picture, unless one is on its way.
    pub fn failure(&self) -> Option<DiagramError> {
        let failure =
            self.done.as_ref().and_then(|(_, error)| *error).filter(|_| self.job.running().is_none());
        self.job.is_cancelled().then(|| Cancelled.into()).or(failure)
    }

    pub fn sync(&mut self, nodes: Subgraph, room: Size, session: &Session, cx: &mut Context) {
        let is_about_edges = session.is_learned && session.tab == Tab::Data;
        let plainest = if is_about_edges { Zoom::Names } else { Zoom::OneLine };
        let request = LayoutRequest { nodes, zoom: self.chosen, plainest, room };
        if let Some((laid_out, result)) = self.job.take(cx) {
            self.receive(laid_out, result);
        }
        if self.done.as_ref().is_some_and(|(done, _)| *done == request)
            && self.of(session).is_some() == self.picture.is_some()
        {
            return self.job.stop();
        }
        if let Some(picture) =
            self.picture.as_mut().filter(|picture| look_alike(&picture.nodes.model, &request.nodes.model))
        {
            picture.nodes.model = request.nodes.model.clone();
        }
        let (earlier, theme) = (self.picture.clone(), cx.theme);
        let size = |node: &Node| 1 + node.parents.len();
        if request.nodes.iter().map(size).try_fold(LARGEST_LAID_OUT_AT_ONCE, usize::checked_sub).is_some() {
            self.job.stop();
            let result = request.fit(earlier, &theme, &Progress::default());
            return self.receive(request, result);
        }
        self.job.update(request, "Laying out the graph", cx, move |request, progress| {
            request.fit(earlier, &theme, progress)
        });
    }

    fn receive(&mut self, request: LayoutRequest, result: Result<Picture, DiagramError>) {
        self.done = Some((request, result.as_ref().err().copied()));
        self.picture = result.ok();
    }
}

impl LayoutRequest {
    fn fit(
        &self,
        earlier: Option<Picture>,
        theme: &Theme,
        progress: &Progress,
    ) -> Result<Picture, DiagramError> {
        let mut picture = self.richest(self.reference(earlier, theme, progress)?, theme, progress)?;
        if picture.names.is_empty() {
            picture.names = picture.zoom.short_names(&self.nodes.iter().collect_vec()).into();
        }
        Ok(picture)
    }

    /// The picture at the zoom asked for. With none, the richest that fits, or else in two lines a node.
    fn richest(
        &self,
        reference: Picture,
        theme: &Theme,
        progress: &Progress,
    ) -> Result<Picture, DiagramError> {
        let same = (0..self.nodes.count()).map(Some).collect_vec();
        // Every zoom follows the reference's order, so that zooming never shuffles the nodes.
        let order = PreviousLayout { diagram: &reference.diagram, identity: &same, pinned: false };
        let may_fold = self.zoom.is_none() && self.nodes.count() <= LARGEST_FOLDED;
        let is_too_deep = !may_fold && reference.diagram.layers().len() as i32 * 2 > self.room.height + 1;
        let allowed =
            |zoom: &Zoom| !is_too_deep && self.zoom.map_or(*zoom <= self.plainest, |chosen| chosen == *zoom);
        for zoom in Zoom::ALL.into_iter().filter(allowed).filter(|&zoom| self.has_cells_for(zoom, theme)) {
            // Nodes that an edit left in place stay there, for as long as they fit.
            if zoom == reference.zoom && self.room == reference.room && reference.fits() {
                return Ok(reference);
            }
            let [easy, tight] = zoom.spacings();
            let kept = [easy, tight].into_iter().dedup().map(|spacing| (spacing, Some(order)));
            // Only a new layout can fold its widest layers. That is worth it to keep the boxes, or the whole.
            let folds = FOLD_MARGINS.into_iter().filter(|_| may_fold && zoom >= Zoom::NarrowTiles);
            let folded =
                folds.map(|margin| (Spacing { fold: Some(self.room.width - margin), ..tight }, None));
            for (spacing, order) in kept.chain(folded) {
                let picture = self.draw(zoom, spacing, order, theme, progress)?;
                if picture.fits() {
                    return Ok(picture);
                }
                // Folding only makes it taller. A few nodes may still fit in layers that edits have not stretched.
                let is_last_hope =
                    order.is_none() || (spacing == tight && self.nodes.count() > LARGEST_RELAYERED);
                if is_last_hope && picture.diagram.size().height > self.room.height {
                    break;
                }
            }
        }
        let zoom = self.zoom.unwrap_or(Zoom::TwoLines);
        let [spacing, _] = zoom.spacings();
        if (zoom, spacing) == (reference.zoom, reference.spacing) {
            return Ok(reference);
        }
        self.draw(zoom, spacing, Some(order), theme, progress)
    }

    /// The earlier picture brought up to date, or a new one if that has little in common with what is asked
    /// for or was folded for another room.
    fn reference(
        &self,
        earlier: Option<Picture>,
        theme: &Theme,
        progress: &Progress,
    ) -> Result<Picture, DiagramError> {
        let serves = |earlier: &Picture| {
            self.nodes.continues(&earlier.nodes)
                && (earlier.spacing.fold.is_none() || earlier.room == self.room)
        };
        if let Some(earlier) = earlier.filter(serves) {
            if earlier.nodes == self.nodes {
                return Ok(earlier);
            }
            let identity = self.nodes.iter().map(|node| earlier.nodes.number(node.key)).collect_vec();
            if identity.iter().flatten().count() * 2 >= identity.len() {
                let pins = PreviousLayout { diagram: &earlier.diagram, identity: &identity, pinned: true };
                return self.draw(earlier.zoom, earlier.spacing, Some(pins), theme, progress);
            }
        }
        self.draw(Zoom::TwoLines, Zoom::TwoLines.spacings()[0], None, theme, progress)
    }

    /// Rules out most zooms of a large network without laying it out.
    fn has_cells_for(&self, zoom: Zoom, theme: &Theme) -> bool {
        let room = i64::from(self.room.width) * i64::from(self.room.height);
        let sizes = self.nodes.iter().map(|node| zoom.size(node, theme));
        let mut cells = sizes.map(|size| i64::from(size.width * size.height));
        cells.try_fold(room, |left, cells| Some(left - cells).filter(|&left| left >= 0)).is_some()
    }

    fn draw(
        &self,
        zoom: Zoom,
        spacing: Spacing,
        earlier: Option<PreviousLayout>,
        theme: &Theme,
        progress: &Progress,
    ) -> Result<Picture, DiagramError> {
        let nodes = self.nodes.clone();
        let parents = |node: &Node| node.present_parents().filter_map(|key| nodes.number(key)).collect_vec();
        let parents = nodes.iter().map(parents).collect_vec();
        let parents = parents.iter().map(Vec::as_slice).collect_vec();
        let sizes = nodes.iter().map(|node| zoom.size(node, theme)).collect_vec();
        let diagram = Arc::new(Diagram::new(&parents, &sizes, spacing, earlier, progress)?);
        let (drawn_at, names) = (nodes.model.revision, Arc::default());
        Ok(Picture { drawn_at, nodes, names, zoom, spacing, room: self.room, diagram })
    }
}

/// Whether two models differ in nothing that a layout depends on.
fn look_alike(a: &Snapshot, b: &Snapshot) -> bool {
    let alike = |(a, b): (&Node, &Node)| a.has_shape_of(b) && a.description == b.description;
    a == b || (a.nodes.len() == b.nodes.len() && a.nodes.iter().zip(b.nodes.iter()).all(alike))
}
