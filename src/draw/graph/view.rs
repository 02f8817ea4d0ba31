//! What is drawn of one node: its finding, posterior and marks, and the signs that stand for them.

use itertools::Itertools;

use crate::analysis::beliefs::headline_state;
use crate::draw::Theme;
use crate::model::{Finding, Node};
use crate::text::{Rich, Role, ascii, cells, number};

/// A sign with its colour and its meaning.
pub(super) type Sign = (char, Role, &'static str);

const QUERY: Sign = ('?', Role::Query, "asked about");
const OBSERVED: Sign = ('●', Role::Evidence, "observed");
pub(super) const RULED_OUT: Sign = ('⊘', Role::Evidence, "ruled out");
const WEIGHED: Sign = ('◐', Role::Evidence, "likelihood");
const FORCED: Sign = ('■', Role::Red, "forced");
pub(super) const CUT: Sign = ('╳', Role::Red, "cut");
const ROSE: Sign = ('↑', Role::Warning, "rose");
const FELL: Sign = ('↓', Role::Accent, "fell");

fn signs(finding: &Finding) -> impl Iterator<Item = Sign> + use<> {
    let parts = [
        (finding.forced.is_some(), FORCED),
        (finding.observed.is_some(), OBSERVED),
        (!finding.ruled_out.is_empty(), RULED_OUT),
        (finding.soft.is_some(), WEIGHED),
    ];
    parts.into_iter().filter_map(|(holds, sign)| holds.then_some(sign))
}

/// A legend's entries for the signs that these findings, a query and moves can put on the screen, and
/// for which `shows` holds.
pub fn legend<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    query: bool,
    moved: bool,
    shows: impl Fn(char, Role) -> bool,
) -> Vec<Rich> {
    let used = findings.flat_map(signs).unique().collect_vec();
    let of_findings = [FORCED, RULED_OUT, WEIGHED, OBSERVED].map(|sign| (sign, used.contains(&sign)));
    let others = [(CUT, used.contains(&FORCED)), (QUERY, query), (ROSE, moved), (FELL, moved)];
    let mut entries = Vec::new();
    for ((sign, role, meaning), is_used) in of_findings.into_iter().chain(others) {
        if is_used && shows(sign, role) {
            entries.push(Rich::new(sign.to_string(), role).and(format!(" {meaning}"), Role::Muted));
        }
    }
    entries
}

/// How many cells a percentage may take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Full,
    FiveCells,
    FourCells,
}

impl Precision {
    pub fn width(self, theme: &Theme) -> usize {
        match self {
            Self::Full => theme.percent_width(),
            Self::FiveCells => 5,
            Self::FourCells => 4,
        }
    }

    /// However short, it reads 0% or 100% only for exactly that.
    pub fn show(self, p: f64, theme: &Theme) -> String {
        let two_digits = number::percent(p, 2);
        match self {
            Self::Full => theme.percent(p),
            _ if two_digits.len() <= self.width(theme) => two_digits,
            _ if p > 0.5 => ">99%".into(),
            _ if p >= 0.001 => format!("{:.1}%", p * 100.0),
            Self::FiveCells => "<0.1%".into(),
            Self::FourCells => "<.1%".into(),
        }
    }
}

/// A node's label and states, shortened for one zoom.
#[derive(Clone)]
pub struct ShortNames {
    pub label: String,
    pub states: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct NodeView<'a> {
    pub node: &'a Node,
    /// Without these, names that are too long lose their ends.
    pub short: Option<&'a ShortNames>,
    pub finding: Option<&'a Finding>,
    pub belief: Option<&'a [f64]>,
    /// The belief before the last change.
    pub before: Option<&'a [f64]>,
    pub stale: bool,
    pub is_query: bool,
    pub is_selected: bool,
    /// A badge and a tint from the side panel. `Muted` dims the whole node.
    pub mark: Option<(char, Role)>,
    /// A state that the side panel points at.
    pub singled: Option<usize>,
}

impl NodeView<'_> {
    pub(super) fn label(&self) -> &str {
        self.short.map_or(self.node.label(), |short| &short.label)
    }

    pub(super) fn state_label(&self, state: usize) -> &str {
        self.short.map_or(self.node.states(), |short| &short.states).get(state).map_or("", String::as_str)
    }

    /// The state that it was seen in or forced into.
    pub fn fixed(&self) -> Option<usize> {
        self.finding?.state()
    }

    /// The state to show when there is room for one.
    pub fn headline(&self) -> usize {
        let usual = || headline_state(self.node, self.belief.unwrap_or_default());
        self.singled.or(self.fixed()).unwrap_or_else(usual)
    }

    /// The state that it is fixed in, and the sign that says how.
    pub(super) fn fixing(&self) -> Option<(usize, Sign)> {
        Some((self.fixed()?, signs(self.finding?).next()?))
    }

    /// What stands after the name: that it is the query, and any finding that leaves its state open.
    pub(super) fn tags(&self) -> Vec<Sign> {
        let open = self.finding.filter(|finding| finding.state().is_none()).into_iter().flat_map(signs);
        self.is_query.then_some(QUERY).into_iter().chain(open).collect()
    }

    /// The side panel's badge.
    pub(super) fn badge(&self) -> Option<Rich> {
        let (badge, role) = self.mark.filter(|(badge, _)| *badge != ' ')?;
        // In reverse video a single sign is hard to make out.
        Some(Rich::new(badge.to_string(), if role == Role::Lit { Role::Warning } else { role }))
    }

    /// The colour that the node as a whole has, if it is special in some way.
    pub(super) fn tint(&self) -> Option<Role> {
        let own = self.finding.and_then(|finding| signs(finding).next()).or(self.is_query.then_some(QUERY));
        self.mark.map(|(_, role)| role).or(own.map(|(_, role, _)| role))
    }

    pub(super) fn name_role(&self) -> Role {
        match self.tint() {
            Some(Role::Lit) => Role::Lit,
            _ if self.is_selected => Role::Selected,
            tint => tint.unwrap_or(Role::Strong),
        }
    }

    /// `role`, unless the node is dimmed.
    pub(super) fn ink(&self, role: Role) -> Role {
        if self.tint() == Some(Role::Muted) { Role::Muted } else { role }
    }

    fn belief_ink(&self, role: Role) -> Role {
        if self.stale { Role::Muted } else { self.ink(role) }
    }

    pub(super) fn bar_role(&self) -> Role {
        self.belief_ink(Role::Blue)
    }

    pub(super) fn is_ruled_out(&self, state: usize) -> bool {
        self.finding.is_some_and(|finding| finding.ruled_out.contains(&state))
    }

    pub(super) fn state_role(&self, state: usize) -> Role {
        match self.mark {
            Some((_, role)) if self.singled == Some(state) && role != Role::Muted => role,
            _ if self.finding.is_some_and(|finding| finding.weight(state) == 0.0) => Role::Muted,
            _ => self.ink(Role::Plain),
        }
    }

    pub(super) fn bar(&self, state: usize, width: usize) -> Rich {
        Rich::new(cells::bar(self.belief.map_or(0.0, |belief| belief[state]), width), self.bar_role())
    }

    /// The belief in `state`, and then one cell for its trend.
    pub(super) fn figure(&self, state: usize, precision: Precision, theme: &Theme) -> Rich {
        let shown = self.belief.map_or("·".into(), |belief| precision.show(belief[state], theme));
        let role = if self.belief.is_some() { self.belief_ink(Role::Plain) } else { Role::Muted };
        let mut figure = Rich::new(cells::right(&shown, precision.width(theme)), role);
        figure.append(&self.trend(state, theme));
        figure
    }

    /// One cell: which way the belief in `state` just moved, or that it is out of date.
    pub(super) fn trend(&self, state: usize, theme: &Theme) -> Rich {
        let Some(now) = self.belief.map(|belief| belief[state]) else { return " ".into() };
        // Rounding in the engine must not pass for a move, even across a digit's boundary.
        let moved = |was: &f64| (now - was).abs() > 1e-12 && theme.percent(now) != theme.percent(*was);
        match self.before.map(|before| before[state]).filter(moved) {
            _ if self.stale => Rich::new("…", Role::Warning),
            Some(was) => {
                let (arrow, role, _) = sign_of(now - was);
                Rich::new(arrow.to_string(), role)
            }
            None => " ".into(),
        }
    }
}

pub(super) fn sign_of(change: f64) -> Sign {
    if change > 0.0 { ROSE } else { FELL }
}

/// A user's `text` in at most `width` cells, as this theme spells it.
pub(super) fn cut(text: &str, width: usize, theme: &Theme) -> String {
    if theme.ascii { cells::truncate(&ascii::spell(text), width) } else { cells::truncate(text, width) }
}

/// Like [`cut`], padded to exactly `width` cells.
pub(super) fn padded(text: &str, width: usize, theme: &Theme) -> String {
    cells::left(&cut(text, width, theme), width)
}
