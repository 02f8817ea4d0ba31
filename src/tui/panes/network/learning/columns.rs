//! The columns of a table, and what the user has chosen to make of them.

use std::cell::Cell;

use crossterm::event::Event;
use itertools::Itertools;
use ratatui::layout::Rect;
use rayon::prelude::*;

use crate::document::UndoHistory;
use crate::io::FileError;
use crate::io::table::{Column, ColumnChoices, DataSource, GAP, Values};
use crate::learn::{Dataset, Method, Treatment, default_bins};
use crate::model::Variable;
use crate::progress::Progress;
use crate::text::names::quoted;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::widgets::{Scroll, click};

pub const BY_CHOICE: Treatment = Treatment::LeftOut("was left out");
const MOST_UNDONE: usize = 1000;

#[derive(Clone)]
pub struct Choices {
    pub data: Dataset,
    pub target: Option<usize>,
    pub method: Method,
}

/// What is shown of a column. Finding it takes a pass over every row, so the worker does that.
pub struct Profile {
    treatment: Treatment,
    /// `None` if the column is to be no node.
    pub variable: Option<Variable>,
    /// The cases in each state of `variable`.
    pub cases: Vec<f64>,
    pub histogram: Vec<f64>,
    pub range: Option<(f64, f64)>,
    pub gaps: f64,
}

impl Profile {
    fn of(data: &Dataset, column: usize) -> Self {
        let (survey, mut cases) = (data.survey(column), Vec::new());
        if let Some((count, codes)) = survey.as_ref().and_then(|survey| survey.cells.states()) {
            cases.resize(count, 0.0);
            for (&code, weight) in codes.iter().zip(&*data.weights).filter(|(code, _)| **code != GAP) {
                cases[usize::from(code)] += weight;
            }
        }
        let numbers = match &data.columns[column].values {
            Values::Numbers(numbers) => numbers.as_slice(),
            Values::Labels { numbers: Some(numbers), .. } => numbers,
            _ => &[],
        };
        Self {
            treatment: data.treatment(column),
            variable: survey.map(|survey| survey.variable),
            cases,
            histogram: data.histogram(column),
            range: numbers.iter().copied().filter(|number| !number.is_nan()).minmax().into_option(),
            gaps: data.gaps(column).unwrap_or(0.0),
        }
    }
}

pub struct Columns {
    pub source: DataSource,
    /// The sum of the weights.
    pub cases: f64,
    pub cursor: usize,
    choices: Choices,
    history: UndoHistory<Choices, ()>,
    /// What each column was when it was last left out.
    before_leaving: Vec<Option<Treatment>>,
    pub(super) profiles: Vec<Profile>,
    profiling: Derived<(usize, Treatment), Profile>,
    pub(super) scroll: Scroll,
    pub(super) rows_drawn_at: Cell<Rect>,
}

impl Columns {
    pub fn read(source: DataSource, progress: &Progress) -> Result<Self, FileError> {
        let data = Dataset::read(&source, &ColumnChoices::default(), progress)?;
        let profiles = (0..data.columns.len()).into_par_iter().map(|at| Profile::of(&data, at)).collect();
        let mut columns = Self {
            source,
            cases: data.weights.iter().sum(),
            cursor: 0,
            before_leaving: vec![None; data.columns.len()],
            choices: Choices { data, target: None, method: Method::default() },
            history: UndoHistory::new(MOST_UNDONE),
            profiles,
            profiling: Derived::default(),
            scroll: Scroll::default(),
            rows_drawn_at: Cell::default(),
        };
        let first = columns.used().next();
        columns.cursor = first.unwrap_or(0);
        Ok(columns)
    }

    pub fn sync(&mut self, cx: &mut Context) {
        if let Some(((column, _), profile)) = self.profiling.take(cx) {
            self.profiles[column] = profile;
        }
        if let Some(column) = (0..self.profiles.len()).find(|&column| self.profile(column).is_none()) {
            let data = self.choices.data.clone();
            self.profiling.update((column, data.treatment(column)), "Counting", cx, move |_, _| {
                Profile::of(&data, column)
            });
        }
    }

    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    /// The column under the cursor, unless the table has none.
    pub fn selected(&self) -> Option<&Column> {
        self.choices.data.columns.get(self.cursor)
    }

    /// `None` while it is being found for a new treatment.
    pub(super) fn profile(&self, column: usize) -> Option<&Profile> {
        Some(&self.profiles[column])
            .filter(|profile| profile.treatment == self.choices.data.treatment(column))
    }

    pub fn is_used(&self, column: usize) -> bool {
        !matches!(self.choices.data.treatment(column), Treatment::LeftOut(_))
    }

    pub(super) fn used(&self) -> impl Iterator<Item = usize> {
        (0..self.profiles.len()).filter(|&column| self.is_used(column))
    }

    pub(super) fn has_gaps(&self) -> bool {
        self.used().any(|column| self.profiles[column].gaps > 0.0)
    }

    /// The nodes to be, as far as they are known without reading the rows.
    pub(super) fn variables(&self) -> Vec<Variable> {
        let variable = |column: usize| {
            let known = self.profiles[column].variable.clone();
            known.unwrap_or_else(|| Variable::new(&self.choices.data.columns[column].name, [""; 0]))
        };
        self.used().map(variable).collect()
    }

    /// Why no network can be learned yet.
    pub(super) fn obstacle(&self, cx: &Context) -> Option<Rich> {
        let Choices { data, target, method } = &self.choices;
        let is_unreadable = |&column: &usize| matches!(data.columns[column].values, Values::Unreadable(_));
        if let Some(column) = self.used().find(is_unreadable) {
            let name = quoted(&data.columns[column].name);
            return Some(Rich::new(
                format!("The column {name} cannot be read: correct it, or leave it out."),
                Role::Warning,
            ));
        }
        let cause = match self.used().take(2).collect_vec()[..] {
            _ if data.weights.is_empty() => "The table has a header but no rows.".into(),
            [] => "No column can be a node, so there is nothing to learn.".into(),
            [only] => format!(
                "Only the column {} can be a node, and a network needs two.",
                quoted(&data.columns[only].name)
            ),
            _ if matches!(method, Method::Naive | Method::Tan) && target.is_none() => {
                let advice =
                    "This method needs a target: select the column to predict, and press {learning.target}.";
                return Some(cx.with_keys(advice).in_role(Role::Warning));
            }
            _ => return None,
        };
        Some(Rich::new(cause, Role::Warning))
    }

    pub(super) fn move_by(&mut self, rows: isize) {
        self.cursor = self.cursor.saturating_add_signed(rows).min(self.profiles.len().saturating_sub(1));
    }

    /// Says whether `event` was a click on a column, which is then selected.
    pub(super) fn click(&mut self, event: &Event) -> bool {
        let rows = self.rows_drawn_at.get();
        let column = click(event, rows).map(|at| self.scroll.first() + usize::from(at.y - rows.y));
        column.filter(|&column| column < self.profiles.len()).map(|column| self.cursor = column).is_some()
    }

    /// Makes one step of undo, and gives back what is `said` of it.
    fn choose(&mut self, choices: Choices, said: String) -> String {
        self.history.record(std::mem::replace(&mut self.choices, choices), 1, &said, None);
        said
    }

    pub fn treat(&mut self, treatment: Treatment) -> Result<String, String> {
        let (column, mut choices) = (self.cursor, self.choices.clone());
        choices.data.treat(column, treatment)?;
        let outcome = match treatment {
            Treatment::States => "has a state for each value".into(),
            Treatment::Bins(bins) => format!("is cut into {bins} intervals, or fewer if its numbers repeat"),
            Treatment::Gaussian => "is Gaussian".into(),
            Treatment::LeftOut(_) => {
                choices.target.take_if(|target| *target == column);
                self.before_leaving[column] = Some(self.choices.data.treatment(column));
                "is left out".into()
            }
        };
        let said = format!("{} {outcome}.", choices.data.columns[column].name);
        Ok(self.choose(choices, said))
    }

    /// Leaves the selected column out, or takes it back.
    pub fn toggle_use(&mut self) -> Result<String, String> {
        if self.is_used(self.cursor) {
            return self.treat(BY_CHOICE);
        }
        let has_numbers = self.selected().is_some_and(Column::holds_numbers);
        let usual = if has_numbers { Treatment::Bins(default_bins(self.cases)) } else { Treatment::States };
        self.treat(self.before_leaving[self.cursor].unwrap_or(usual))
    }

    pub fn toggle_target(&mut self) -> Result<String, String> {
        let name = &self.choices.data.columns[self.cursor].name;
        if !self.is_used(self.cursor) {
            return Err(format!("the column {} is left out", quoted(name)));
        }
        let target = Some(self.cursor).filter(|&column| self.choices.target != Some(column));
        let said = match target {
            Some(_) => format!("{name} is the target: the network will be asked about it."),
            None => "There is no target.".into(),
        };
        Ok(self.choose(Choices { target, ..self.choices.clone() }, said))
    }

    pub fn set_method(&mut self, method: Method) {
        self.choose(Choices { method, ..self.choices.clone() }, "Changed the method.".into());
    }

    pub fn undo(&mut self) -> Option<&str> {
        self.history.undo(&mut self.choices)
    }

    pub fn redo(&mut self) -> Option<&str> {
        self.history.redo(&mut self.choices)
    }

    /// Once a network is learned, that is the next thing to undo.
    pub(super) fn forget_history(&mut self) {
        self.history = UndoHistory::new(MOST_UNDONE);
    }
}
