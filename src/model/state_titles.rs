//! The titles of a node's states, which are shown in place of their names.

use itertools::Itertools;

use crate::text::cells::printable;
use crate::text::names;

/// By the position of the state. Any state may have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateTitles(Vec<Option<String>>);

impl StateTitles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, state: usize) -> Option<&str> {
        self.0.get(state)?.as_deref()
    }

    /// Each state that has a title, with that title.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &String)> + Clone {
        self.0.iter().enumerate().filter_map(|(state, title)| Some((state, title.as_ref()?)))
    }

    /// The title to show. GeNIe labels the states of a diagnostic model `F1`, `F2` and so on, which says less than
    /// their names do.
    pub fn shown(&self, state: usize) -> Option<&str> {
        let is_code = |title: &str| title.strip_prefix('F').is_some_and(|rest| rest.parse::<u32>().is_ok());
        self.get(state).filter(|title| !is_code(title))
    }

    /// The one state whose title, as it is shown on one line, matches `typed`.
    pub fn find(&self, typed: &str) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        let (states, titles): (Vec<_>, Vec<_>) =
            self.iter().map(|(state, title)| (state, printable(title))).unzip();
        names::matches(&titles, &printable(typed)).into_iter().exactly_one().ok().map(|at| states[at])
    }
}

/// A blank title counts as none.
impl<S: Into<String>> FromIterator<Option<S>> for StateTitles {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(titles: I) -> Self {
        let given =
            |title: Option<S>| title.map(Into::into).filter(|title: &String| !title.trim().is_empty());
        let mut titles = titles.into_iter().map(given).collect_vec();
        titles.truncate(titles.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        titles.shrink_to_fit();
        Self(titles)
    }
}
