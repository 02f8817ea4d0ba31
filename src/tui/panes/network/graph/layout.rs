//! Keeps a diagram of the draft, at the zoom that the user chose or else the richest that fits.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cx, Graph, room};
use crate::diagram::{Diagram, DiagramError, Earlier, Size};
use crate::network::{Draft, NodeId};
use crate::plot::Theme;
use crate::plot::graph::Zoom;
use crate::progress::Progress;

/// With no more nodes and edges than this, a layout takes too little time to be worth a blank frame.
const LARGEST_LAID_OUT_AT_ONCE: usize = 200;

#[derive(Clone)]
pub struct Picture {
    draft: Arc<Draft>,
    pub zoom: Zoom,
    pub diagram: Arc<Diagram>,
}

impl Picture {
    /// How far most nodes have moved since `before`. A camera that moves as far keeps them still.
    pub fn drift_from(&self, before: &Self) -> (i32, i32) {
        let moves = identify(&self.draft, &before.draft).into_iter().enumerate().filter_map(|(node, old)| {
            let (now, was) = (self.diagram.area(node), before.diagram.area(old?));
            Some((now.x - was.x, now.y - was.y))
        });
        let commonest =
            moves.counts().into_iter().max_by_key(|&((x, y), count)| (count, -x.abs() - y.abs(), x, y));
        commonest.map_or((0, 0), |(drift, _)| drift)
    }
}

#[derive(Clone)]
struct Request {
    draft: Arc<Draft>,
    zoom: Option<Zoom>,
    room: Size,
    retries: u64,
}

#[derive(Default)]
pub struct Layout {
    chosen: Option<Zoom>,
    asked: Option<Request>,
    /// It may be of an earlier draft, and then serves only to keep nodes where they were.
    picture: Option<Picture>,
    pub trouble: Option<DiagramError>,
    waiting: bool,
}

impl Layout {
    /// The picture, if it has the nodes and edges that `draft` has.
    pub fn of(&self, draft: &Arc<Draft>) -> Option<&Picture> {
        self.picture.as_ref().filter(|picture| Arc::ptr_eq(&picture.draft, draft))
    }

    pub fn zoom(&self) -> Zoom {
        self.chosen.or(self.picture.as_ref().map(|picture| picture.zoom)).unwrap_or(Zoom::OneLine)
    }

    pub fn choose(&mut self, zoom: Option<Zoom>) {
        self.chosen = zoom;
    }

    pub fn tidy(&mut self) {
        (self.asked, self.picture) = (None, None);
    }

    pub fn cancelled(&mut self) {
        if std::mem::take(&mut self.waiting) {
            self.trouble = Some(crate::progress::Cancelled.into());
        }
    }

    pub fn sync(&mut self, cx: &mut Cx) {
        let (session, theme) = (&*cx.shared, cx.theme());
        let room = Size { width: room(session).width.into(), height: room(session).height.into() };
        let request = Request {
            draft: session.document.draft().clone(),
            zoom: self.chosen,
            room,
            retries: session.retries,
        };
        if self.asked.replace(request.clone()).is_some_and(|asked| asked.is(&request)) {
            return;
        }
        if let Some(picture) =
            self.picture.as_mut().filter(|picture| look_alike(&picture.draft, &request.draft))
        {
            picture.draft = request.draft.clone();
        }
        let (earlier, nodes) = (self.picture.clone(), &request.draft.nodes);
        if nodes.iter().map(|node| 1 + node.parents.len()).sum::<usize>() <= LARGEST_LAID_OUT_AT_ONCE {
            return self.receive(request.fit(earlier, &theme, &Progress::default()));
        }
        (self.waiting, self.trouble) = (true, None);
        let job = move |progress: &_| (request.fit(earlier, &theme, progress), request);
        cx.work("Laying out the graph", job, |graph: &mut Graph, (result, request), _| {
            let layout = &mut graph.canvas.layout;
            if layout.asked.as_ref().is_some_and(|asked| asked.is(&request)) {
                layout.receive(result);
            }
        });
    }

    fn receive(&mut self, result: Result<Picture, DiagramError>) {
        (self.waiting, self.trouble) = (false, result.as_ref().err().copied());
        self.picture = result.ok();
    }
}

impl Request {
    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.draft, &other.draft)
            && (self.zoom, self.room, self.retries) == (other.zoom, other.room, other.retries)
    }

    fn fit(
        &self,
        earlier: Option<Picture>,
        theme: &Theme,
        progress: &Progress,
    ) -> Result<Picture, DiagramError> {
        let nodes = &self.draft.nodes;
        let sizes = |zoom: Zoom| nodes.iter().map(|node| zoom.size(node, theme)).collect_vec();
        let parents = nodes.iter().map(|node| node.parents.as_slice()).collect_vec();
        let identity =
            earlier.as_ref().map(|earlier| identify(&self.draft, &earlier.draft)).unwrap_or_default();
        // A network that is mostly new has little to keep, and is better laid out afresh.
        let earlier = earlier.filter(|_| identity.iter().flatten().count() * 2 >= nodes.len());
        let draw = |zoom: Zoom, earlier: Option<Earlier>| {
            Diagram::new(&parents, &sizes(zoom), zoom.spacing(), earlier, progress).map(Arc::new)
        };
        // Every zoom follows the order of this one, so that zooming never shuffles the nodes.
        let (model_zoom, model) = match &earlier {
            Some(earlier) if Arc::ptr_eq(&earlier.draft, &self.draft) => {
                (earlier.zoom, earlier.diagram.clone())
            }
            Some(Picture { zoom, diagram, .. }) => {
                (*zoom, draw(*zoom, Some(Earlier { diagram, identity: &identity, pinned: true }))?)
            }
            None => (Zoom::OneLine, draw(Zoom::OneLine, None)?),
        };
        let unchanged = (0..nodes.len()).map(Some).collect_vec();
        let redraw =
            |zoom| draw(zoom, Some(Earlier { diagram: &model, identity: &unchanged, pinned: false }));
        let picture = |zoom, diagram| Picture { draft: self.draft.clone(), zoom, diagram };
        let fits = |Size { width, height }: Size| width <= self.room.width && height <= self.room.height;
        let has_cells_for = |zoom: &Zoom| {
            let cells: i64 = sizes(*zoom).iter().map(|size| i64::from(size.width * size.height)).sum();
            cells <= i64::from(self.room.width) * i64::from(self.room.height)
        };
        for zoom in Zoom::ALL
            .into_iter()
            .filter(|&zoom| self.zoom.is_none() && zoom < Zoom::Map)
            .filter(has_cells_for)
        {
            let diagram =
                if zoom == model_zoom && fits(model.size()) { model.clone() } else { redraw(zoom)? };
            if fits(diagram.size()) {
                return Ok(picture(zoom, diagram));
            }
        }
        let zoom = self.zoom.unwrap_or(Zoom::OneLine);
        let same_sizes = zoom.min(Zoom::OneLine) == model_zoom.min(Zoom::OneLine);
        Ok(picture(zoom, if same_sizes { model.clone() } else { redraw(zoom)? }))
    }
}

/// Whether two drafts differ in nothing that a layout depends on.
fn look_alike(a: &Arc<Draft>, b: &Arc<Draft>) -> bool {
    Arc::ptr_eq(a, b)
        || a.nodes.iter().map(|node| &node.variable).eq(b.nodes.iter().map(|node| &node.variable))
}

/// For each node, its number in the earlier draft: that of its namesake or, after a renaming, its own.
fn identify(draft: &Draft, earlier: &Draft) -> Vec<Option<NodeId>> {
    let mut by_name: FxHashMap<&str, NodeId> =
        earlier.nodes.iter().map(|node| node.name.as_str()).zip(0..).collect();
    let namesakes = draft.nodes.iter().map(|node| by_name.remove(node.name.as_str())).collect_vec();
    let renamed = |node: NodeId| by_name.get(earlier.nodes.get(node)?.name.as_str()).copied();
    namesakes.into_iter().enumerate().map(|(node, namesake)| namesake.or_else(|| renamed(node))).collect()
}
