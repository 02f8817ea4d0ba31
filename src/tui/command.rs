//! A command is declared once. Its keys, its hint, its line of help and its place in the palette all
//! come from that declaration.

use super::context::Context;
use super::part::Part;

/// All of a command but its behaviour.
#[derive(Debug)]
pub struct Spec {
    /// What the config file calls it: `area.verb`.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub help: &'static str,
    /// A word for the footer. Neighbouring commands with the same word share one hint.
    pub hint: Option<&'static str>,
    /// Whether it works from the other panes too.
    pub anywhere: bool,
}

pub struct Command<P: Part> {
    pub(super) spec: Spec,
    pub(super) run: fn(&mut P, &mut Context<P>),
    pub(super) when: fn(&P, &P::Shared) -> bool,
}

impl<P: Part> Command<P> {
    pub const fn new(
        name: &'static str,
        keys: &'static [&'static str],
        help: &'static str,
        run: fn(&mut P, &mut Context<P>),
    ) -> Self {
        Self { spec: Spec { name, keys, help, hint: None, anywhere: false }, run, when: |_, _| true }
    }

    pub const fn hint(mut self, word: &'static str) -> Self {
        self.spec.hint = Some(word);
        self
    }

    /// Offers the command only while `condition` holds. Otherwise its keys go to the next that wants them.
    pub const fn when(mut self, condition: fn(&P, &P::Shared) -> bool) -> Self {
        self.when = condition;
        self
    }

    pub const fn anywhere(mut self) -> Self {
        self.spec.anywhere = true;
        self
    }
}
