//! Shares the pane between the graph and the side panel, and draws the panel's border and tabs.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::session::{Areas, Focus, Session, Split, Tab};
use crate::analysis::beliefs::economy;
use crate::document::Revision;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::widgets::{Tabs, click};

const PANEL_MARGIN: Margin = Margin::new(2, 1);

#[derive(Default)]
pub struct Frame {
    /// The network's size in words, which is too slow to count for every frame.
    size: Option<(Revision, String)>,
}

impl Frame {
    pub fn sync(&mut self, session: &mut Session, cx: &mut Context) {
        let pane = cx.area;
        match session.split {
            Split::GraphOnly => session.focus = Focus::Graph,
            Split::PanelOnly if session.focus == Focus::Graph => session.split = Split::Both,
            _ => {}
        }
        let panel = panel_with_border(session, pane);
        session.areas = Areas {
            graph: Rect { width: pane.width - panel.width, ..pane },
            panel: panel.inner(PANEL_MARGIN),
        };
        let revision = session.document.revision();
        if self.size.as_ref().is_none_or(|(counted, _)| *counted != revision) {
            self.size = session.document.network().ok().map(|network| (revision, economy(network)));
        }
    }

    /// Moves the focus to the side that was clicked, or turns to a tab. Says whether it was a tab.
    pub fn click(event: &Event, session: &mut Session, cx: &Context) -> bool {
        let Some(at) = click(event, cx.area) else { return false };
        let panel = panel_with_border(session, cx.area);
        let inside = panel.contains(at);
        if !inside || at.y != panel.y {
            session.focus = if inside { Focus::Panel } else { Focus::Graph };
            return false;
        }
        session.tab = tabs(session, panel).at(at.x.saturating_sub(panel.x + 2)).unwrap_or(session.tab);
        true
    }

    pub fn render(session: &Session, cx: &Context, buf: &mut Buffer) {
        let panel = panel_with_border(session, cx.area);
        cx.theme.frame(tabs(session, panel).line(), session.focus == Focus::Panel, panel, buf);
    }

    pub fn caption(&self, session: &Session, cx: &Context) -> Rich {
        let name = Rich::new(session.document.name(), Role::Strong);
        let name = name.and(if session.document.is_modified() { " (unsaved)" } else { "" }, Role::Warning);
        let size = self.size.as_ref().map(|(_, size)| format!(" · {size}"));
        let whole = name.clone().and(size.unwrap_or_default(), Role::Muted);
        const TABS_WIDTH: usize = 49;
        if cx.details && whole.width() + TABS_WIDTH <= cx.area.width.into() { whole } else { name }
    }
}

fn panel_with_border(session: &Session, pane: Rect) -> Rect {
    let width = match (session.split, session.tab) {
        (Split::GraphOnly, _) => 0,
        (Split::PanelOnly, _) => pane.width,
        // The story needs little room, and it is what shows while the graph is being explored.
        (Split::Both, Tab::About) => (pane.width * 2 / 5).min(48),
        // The graph of one step is small, and time needs width.
        (Split::Both, Tab::Time) => pane.width - (pane.width * 3 / 8).clamp(26, 60),
        (Split::Both, _) => (pane.width / 2 + 4).min((pane.width / 3).max(66)),
    };
    Rect { x: pane.right() - width, width, ..pane }
}

fn tabs(session: &Session, panel: Rect) -> Tabs<Tab> {
    let names = session.tabs().into_iter().map(|tab| (tab, format!("{tab:?}")));
    Tabs::new(names, session.tab, Rich::new(" ", Role::Muted))
        .fitted(panel.width.saturating_sub(4).into(), " …")
}
