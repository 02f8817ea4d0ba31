//! A command is declared once. Its keys, its hint, its line of help and its place in the palette all
//! come from that declaration.

use super::pane::PaneId;

pub struct Command<App> {
    /// What the config file calls it: `area.verb`.
    pub name: String,
    /// Its usual keys, with spaces between them.
    pub keys: &'static str,
    pub help: &'static str,
    /// A word for the footer. Neighbouring commands with the same word share one hint.
    pub hint: Option<&'static str>,
    /// Its heading in the help.
    pub section: &'static str,
    /// `None` if it belongs to no pane.
    pub pane: Option<PaneId>,
    pub scope: CommandScope,
    /// While this holds, its hint comes first in the footer.
    pub leads: fn(&App) -> bool,
    pub run: Box<dyn Fn(&mut App)>,
    /// Other words by which the palette finds it, such as those of a textbook.
    pub words: &'static str,
    /// Whether the menu of the selected node lists it.
    pub is_in_menu: bool,
    /// Whether it only moves a cursor. The help says that once, and the palette leaves it out.
    pub is_motion: bool,
    /// That of its tab or mode, and its own.
    conditions: [Condition<App>; 2],
}

/// When a command works, and what it needs otherwise, to follow "That needs". A command's name in braces stands for
/// its key.
pub struct Condition<App>(pub fn(&App) -> bool, pub &'static str);

impl<App> Condition<App> {
    pub const ALWAYS: Self = Self(|_| true, "");
}

impl<App> Clone for Condition<App> {
    fn clone(&self) -> Self {
        Self(self.0, self.1)
    }
}

/// Where a command works. Of several that have one key, the last of these wins, and no two are ever level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandScope {
    /// Anywhere, unless another command wants the key.
    Fallback,
    Anywhere,
    Pane,
    /// In a tab, a text field or a mode, while that has the focus.
    Focus,
    /// In any pane, while practice asks a question.
    Question,
}

impl<App> Command<App> {
    pub fn hint(&mut self, word: &'static str) -> &mut Self {
        self.hint = Some(word);
        self
    }

    pub fn when(&mut self, condition: Condition<App>) -> &mut Self {
        self.conditions[1] = condition;
        self
    }

    pub fn words(&mut self, words: &'static str) -> &mut Self {
        self.words = words;
        self
    }

    pub fn in_menu(&mut self) -> &mut Self {
        self.is_in_menu = true;
        self
    }

    pub fn motion(&mut self) -> &mut Self {
        self.is_motion = true;
        self
    }

    pub fn scope(&mut self, scope: CommandScope) -> &mut Self {
        self.scope = scope;
        self
    }

    /// What it needs and does not have now.
    pub fn lacks(&self, app: &App) -> Option<&'static str> {
        self.conditions.iter().find(|Condition(holds, _)| !holds(app)).map(|Condition(_, needs)| *needs)
    }

    pub fn works_now(&self, app: &App) -> bool {
        self.lacks(app).is_none()
    }

    /// The pane that has to show for it to work, if any.
    pub fn home(&self) -> Option<PaneId> {
        self.pane.filter(|_| !self.is_global())
    }

    pub fn works_in(&self, pane: PaneId) -> bool {
        self.is_global() || self.pane == Some(pane)
    }

    /// Whether it works whichever pane shows.
    pub fn is_global(&self) -> bool {
        self.scope <= CommandScope::Anywhere || self.scope == CommandScope::Question
    }
}

/// Collects the commands. What its other methods set holds for those added next, until the section ends.
pub struct Registry<App> {
    pub commands: Vec<Command<App>>,
    section: &'static str,
    pane: Option<PaneId>,
    scope: CommandScope,
    leads: fn(&App) -> bool,
    conditions: [Condition<App>; 2],
}

impl<App> Registry<App> {
    pub fn new() -> Self {
        Self {
            commands: Vec::new(),
            section: "Anywhere",
            pane: None,
            scope: CommandScope::Anywhere,
            leads: |_| false,
            conditions: [Condition::ALWAYS; 2],
        }
    }

    pub fn section(&mut self, section: &'static str, pane: Option<PaneId>) {
        let (commands, scope) =
            (std::mem::take(&mut self.commands), pane.map_or(CommandScope::Anywhere, |_| CommandScope::Pane));
        *self = Self { commands, section, pane, scope, ..Self::new() };
    }

    pub fn leading(&mut self, leads: fn(&App) -> bool) {
        self.leads = leads;
    }

    /// The usual condition, which [`Command::when`] replaces.
    pub fn when(&mut self, condition: Condition<App>) {
        self.conditions[1] = condition;
    }

    pub fn focused(&mut self, has_focus: Condition<App>) {
        (self.scope, self.leads, self.conditions) =
            (CommandScope::Focus, has_focus.0, [has_focus, Condition::ALWAYS]);
    }

    pub fn add(
        &mut self,
        name: &str,
        keys: &'static str,
        help: &'static str,
        run: impl Fn(&mut App) + 'static,
    ) -> &mut Command<App> {
        self.commands.push(Command {
            name: name.into(),
            keys,
            help,
            hint: None,
            section: self.section,
            pane: self.pane,
            scope: self.scope,
            leads: self.leads,
            run: Box::new(run),
            words: "",
            is_in_menu: false,
            is_motion: false,
            conditions: self.conditions.clone(),
        });
        self.commands.last_mut().expect("it was just added")
    }
}
