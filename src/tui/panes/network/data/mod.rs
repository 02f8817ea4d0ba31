//! The Data tab: a table of cases to page through, and the tables that can be learned from it.

mod cases;
mod score;
mod series;
mod view;

use crossterm::event::Event;

pub use self::cases::{CaseSource, CaseTable, FitOutcome, FitRequest};
use self::score::ScoreView;
pub use self::series::read_timeline;
use super::session::{Session, Tab};
use crate::analysis::learning;
use crate::document::Snapshot;
use crate::io::table::OpenError;
use crate::model::edit::Edit;
use crate::model::{Model, NodeKey};
use crate::tui::context::{Context, Lane, Poll, Task};
use crate::tui::widgets::{Scroll, wheel};

#[derive(Default)]
pub struct DataTab {
    pub origin: Option<CaseSource>,
    /// The model that the cases were last matched to, or are being matched to.
    matched: Option<Snapshot>,
    matching: Option<Task<Result<CaseTable, OpenError>>>,
    /// `None` while it is being read.
    cases: Option<Result<CaseTable, String>>,
    /// The case that was last made the evidence.
    pub case: Option<usize>,
    /// What was last typed at the prompt for learning.
    pub request: Option<String>,
    pub fit: Option<FitOutcome>,
    pub score: ScoreView,
    /// The chosen row of a node's table.
    row: Option<(NodeKey, usize)>,
    scroll: Scroll,
}

/// Whether two models differ in nothing but their numbers and their prose.
fn same_shape(a: &Model, b: &Model) -> bool {
    a.nodes.len() == b.nodes.len() && a.nodes.iter().zip(b.nodes.iter()).all(|(a, b)| a.has_shape_of(b))
}

impl DataTab {
    /// `cases` is the table at `origin`, matched to `model`.
    pub fn new(origin: CaseSource, model: Snapshot, cases: CaseTable) -> Self {
        Self { origin: Some(origin), matched: Some(model), cases: Some(Ok(cases)), ..Self::default() }
    }

    pub fn sync(&mut self, session: &mut Session, cx: &mut Context) {
        // A series shows in the timeline, until something is learned from it.
        session.has_data = self.origin.is_some() && (self.fit.is_some() || !session.document.repeats());
        let (Some(origin), model) = (&self.origin, session.document.snapshot()) else { return };
        let before = self.matched.replace(model.clone());
        if !before.is_some_and(|before| before == model || same_shape(&before, &model)) {
            // Nodes or states have changed, so the columns and cells must be matched to them again.
            let (origin, lane) = (origin.clone(), Lane::Work("Matching the cases"));
            self.matching = Some(cx.spawn(lane, move |progress| CaseTable::read(&origin, &model, progress)));
            (self.cases, self.fit) = (None, None);
        }
        let open = cx.key("data.open");
        let cases = match self.matching.as_ref().map(Task::poll) {
            None | Some(Poll::Running) => return,
            Some(Poll::Stopped) => Err(format!("Reading was cancelled. {open} opens a table.")),
            Some(Poll::Done(Err(OpenError::NearMiss { error, .. }))) => Err(format!(
                "{error}. Rename the node, or open the table again with {open} to ignore the column."
            )),
            Some(Poll::Done(cases)) => cases.map_err(|error| error.to_string()),
        };
        (self.cases, self.matching) = (Some(cases), None);
    }

    pub fn input(&mut self, event: &Event, session: &Session) -> bool {
        wheel(event, session.areas.panel).map(|lines| self.move_row(lines.signum(), session)).is_some()
    }

    pub fn cases(&self) -> Option<&CaseTable> {
        self.cases.as_ref()?.as_ref().ok()
    }

    pub fn show_case(&mut self, case: usize, session: &mut Session) {
        let Some(cases) = self.cases().filter(|cases| cases.held() > 0) else { return };
        let case = case.min(cases.held() - 1);
        session.set_findings(cases.findings(case, session.document.query()));
        (self.case, self.score.is_open) = (Some(case), false);
    }

    /// Gives how many tables were learned, and how many kept.
    pub fn adopt(
        &mut self,
        fit: FitOutcome,
        session: &mut Session,
        cx: &Context,
    ) -> Result<(usize, usize), String> {
        let (learned, kept) = (fit.learned.new_tables().count(), fit.learned.kept().count());
        if learned == 0 {
            let ask_for_all = format!("press {} and type `nodes all`", cx.key("data.learn"));
            return Err(learning::why_nothing(&fit.learned, &ask_for_all) + ".");
        }
        let tables = fit.learned.new_tables().map(|(key, table)| (key, table.cpd.clone()));
        session.document.edit(Edit::SetTables(tables.collect())).map_err(|error| error.to_string())?;
        session.show(Tab::Data);
        (self.fit, self.score.is_open) = (Some(fit), false);
        Ok((learned, kept))
    }

    /// The selected node, and the row of its table whose posterior is shown.
    fn chosen_row(&self, session: &Session) -> Option<(NodeKey, usize)> {
        let node = session.selected()?;
        let row = self.row.filter(|&(of, _)| of == node).map_or(0, |(_, row)| row);
        Some((node, row.min(session.model().rows(node).count() - 1)))
    }

    pub fn move_row(&mut self, by: isize, session: &Session) {
        if let Some((node, row)) = self.chosen_row(session) {
            self.row = Some((node, row.saturating_add_signed(by)));
        }
    }

    pub fn next_unreached(&mut self, session: &mut Session) {
        let (Some(FitOutcome { unreached, .. }), Some(chosen)) = (&self.fit, self.chosen_row(session)) else {
            return;
        };
        let place = |(node, row)| (session.model().nodes.position(node), row);
        let next = unreached.partition_point(|&row| place(row) <= place(chosen));
        if let Some(&row) = unreached.get(next).or(unreached.first()) {
            self.row = Some(row);
            session.select(row.0);
        }
    }
}
