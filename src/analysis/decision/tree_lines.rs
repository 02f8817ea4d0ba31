//! A decision tree drawn one branch to a line, and folded to fit.

use itertools::Itertools;

use super::tree::Tree;
use crate::analysis::wording::Wording;
use crate::report::Align::{Left, Right};
use crate::report::phrase::words;
use crate::report::{Phrase, Table};
use crate::text::{Rich, Role};

/// The tree at one moment of its rollback.
pub struct Picture<'a> {
    pub tree: &'a Tree,
    /// For each branch, whether its value is known by now.
    pub is_known: Vec<bool>,
    /// The fork that is being worked on, which the picture is folded round.
    pub focus: Option<usize>,
    /// The branches whose numbers are in use.
    pub lit: &'a [usize],
}

impl Picture<'_> {
    /// In at most `height` lines, with its headings.
    pub fn table(&self, wording: &Wording, height: usize) -> Table {
        let room = height.saturating_sub(1).max(3);
        let is_open = self.unfolded(room);
        let is_shown = |&at: &usize| self.tree.0[at].from.is_none_or(|(parent, _)| is_open[parent]);
        let shown = (0..self.tree.0.len()).filter(is_shown).collect_vec();
        // If even the way to the focus is too long, a window on it shows.
        let wanted = self.lit.first().copied().or(self.focus).unwrap_or(0);
        let first = shown
            .partition_point(|&at| at < wanted)
            .saturating_sub(room / 2)
            .min(shown.len().saturating_sub(room));
        let signs = if wording.in_panel { "□ choose  ○ average" } else { "" };
        let mut table = Table::new([(signs, Left), ("chance", Right), ("worth", Right), ("", Right)]);
        for (line, &at) in shown.iter().enumerate().skip(first).take(room) {
            let is_cut = (line == first && first > 0) || (line + 1 == first + room && line + 1 < shown.len());
            if is_cut { table.row(["…"]) } else { table.row(self.line(wording, at, is_open[at])) }
        }
        table
    }

    /// For each branch, whether its children show. Those on the way to the focus do, and then the nearest that fit.
    fn unfolded(&self, room: usize) -> Vec<bool> {
        let (branches, focus) = (&self.tree.0, self.focus.unwrap_or(0));
        let (mut is_open, mut used) = (vec![false; branches.len()], 1);
        for at in self.tree.ancestry(focus) {
            (is_open[at], used) = (true, used + branches[at].children.len());
        }
        // What is pruned opens last, and otherwise the tree opens level by level.
        let rank = |&at: &usize| (self.is_pruned(at), self.tree.ancestry(at).count(), at.abs_diff(focus));
        for at in (0..branches.len()).filter(|&at| branches[at].fork.is_some()).sorted_by_cached_key(rank) {
            let (branch, more) = (&branches[at], branches[at].children.len());
            let is_wanted = self.focus.is_none() || branches.len() <= room;
            if !is_open[at]
                && is_wanted
                && branch.from.is_some_and(|(parent, _)| is_open[parent])
                && used + more <= room
            {
                (is_open[at], used) = (true, used + more);
            }
        }
        is_open
    }

    /// Whether `branch` is an option that was taken, once that is settled.
    fn is_taken(&self, branch: usize) -> Option<bool> {
        let (parent, _) = self.tree.0[branch].from.filter(|&(parent, _)| self.is_known[parent])?;
        Some(self.tree.0[parent].chosen? == branch)
    }

    fn is_pruned(&self, branch: usize) -> bool {
        self.tree.ancestry(branch).any(|at| self.is_taken(at) == Some(false))
    }

    fn line(&self, wording: &Wording, at: usize, is_open: bool) -> [Phrase; 4] {
        let (branch, is_lit) = (&self.tree.0[at], self.lit.contains(&at));
        let role = match self.is_taken(at) {
            _ if self.focus == Some(at) => Role::Strong,
            Some(true) if !self.is_pruned(at) => Role::Good,
            _ if self.is_pruned(at) && !is_lit => Role::Muted,
            _ => Role::Plain,
        };
        let mut label = Phrase::from(Rich::new(self.guides(at), Role::Muted));
        if let Some((node, state)) = self.tree.outcome(at) {
            label = label.then(Rich::new(wording.state(node, state) + " ", role).into());
        }
        if let Some(node) = branch.fork {
            let sign = if branch.chosen.is_some() { "□ " } else { "○ " };
            label = label.words(sign).then(Rich::new(wording.name(node), role).into());
            label = label.words(if is_open { "" } else { " …" });
        }
        let figure = |text: String, role| Phrase::from(Rich::new(text, role));
        let role = if is_lit { Role::Lit } else { role };
        let chance = branch.probability.map_or_else(Phrase::default, |p| figure(wording.percent(p), role));
        let worth = if self.is_known[at] { figure(wording.amount(branch.value), role) } else { words("?") };
        [label, chance, worth, if is_lit { Rich::new("◀", Role::Accent).into() } else { Phrase::default() }]
    }

    /// The lines that lead to `branch`, ending in a tick or a cross if it was taken or pruned.
    fn guides(&self, branch: usize) -> String {
        let guide = |at: usize| {
            let is_last = self.tree.0[self.tree.0[at].from?.0].children.last() == Some(&at);
            let end = self.is_taken(at).map_or('─', |is_taken| if is_taken { '✓' } else { '✗' });
            Some(match at == branch {
                true => format!("{}{end} ", if is_last { '└' } else { '├' }),
                false => (if is_last { "  " } else { "│ " }).into(),
            })
        };
        self.tree.ancestry(branch).filter_map(guide).collect_vec().into_iter().rev().collect()
    }
}
