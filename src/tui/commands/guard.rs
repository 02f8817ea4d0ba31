//! When the commands of the Network pane work, and what keeps a late answer from changing the wrong thing.

use crate::document::{Document, Revision};
use crate::model::Node;
use crate::tui::app::App;
use crate::tui::command::Condition;
use crate::tui::widgets::{Picker, Prompt};

const CHANGED: &str = "The network changed while this was open, so nothing was set.";

pub const ON_NODE: Condition<App> =
    Condition(|app| app.network.session.is_on_node(), "a selected node, with no edge half drawn");
pub const IS_FREE: Condition<App> = Condition(
    |app| !app.network.session.choosing_node,
    "the edge to be finished; {connect.cancel} gives it up",
);

/// Whether the commands about a node apply, to one that passes `test`.
pub fn on_node_that(app: &App, test: impl FnOnce(&Node) -> bool) -> bool {
    app.network.session.selected_node().is_some_and(test)
}

pub fn selected(app: &App) -> &Node {
    let session = &app.network.session;
    &session.model().nodes[session.selected().expect("these commands are offered only on a node")]
}

impl App {
    /// Like [`App::pick`], for a list that holds positions of states, cells or scenarios. The file may reload
    /// while it is open.
    pub fn pick_in_network(&mut self, picker: Picker, accept: impl FnOnce(&mut Self, usize) + 'static) {
        self.pick_while(Document::revision, picker, accept);
    }

    /// Like [`App::prompt`], for a question that holds positions of states.
    pub fn prompt_in_network(
        &mut self,
        prompt: Prompt,
        accept: impl Fn(&mut Self, &str) -> Result<(), String> + 'static,
    ) {
        self.prompt_while(Document::revision, prompt, accept);
    }

    /// Takes the choice only if `stamp` is as it was. Keys of nodes need only [`Document::identity`]: they outlive
    /// a reload, but mean nothing in another document that has finished opening meanwhile.
    pub fn pick_while(
        &mut self,
        stamp: fn(&Document) -> Revision,
        picker: Picker,
        accept: impl FnOnce(&mut Self, usize) + 'static,
    ) {
        let before = stamp(self.document());
        self.pick(picker, move |app, item| {
            if stamp(app.document()) == before { accept(app, item) } else { app.cx.fail(CHANGED) }
        });
    }

    /// As [`Self::pick_while`], for a prompt.
    pub fn prompt_while(
        &mut self,
        stamp: fn(&Document) -> Revision,
        prompt: Prompt,
        accept: impl Fn(&mut Self, &str) -> Result<(), String> + 'static,
    ) {
        let before = stamp(self.document());
        self.prompt(prompt, move |app, typed| {
            if stamp(app.document()) == before { accept(app, typed) } else { Err(CHANGED.into()) }
        });
    }
}
