//! The signs on a graph.

use crate::model::{Finding, Node};
use crate::text::Role;

/// A sign with its colour and its meaning.
pub(super) type Sign = (char, Role, &'static str);

pub(super) const QUERY: Sign = ('?', Role::Query, "asked about");
pub(super) const OBSERVED: Sign = ('●', Role::Evidence, "observed");
pub(super) const CHOSEN: Sign = ('●', Role::Evidence, "chosen");
pub(super) const RULED_OUT: Sign = ('⊘', Role::Evidence, "ruled out");
pub(super) const WEIGHED: Sign = ('◐', Role::Evidence, "likelihood");
pub(super) const FORCED: Sign = ('■', Role::Red, "forced");
pub(super) const CUT: Sign = ('╳', Role::Red, "cut");
pub(super) const ROSE: Sign = ('↑', Role::Warning, "rose");
pub(super) const FELL: Sign = ('↓', Role::Accent, "fell");
pub(super) const BEST: Sign = ('✓', Role::Good, "best");
pub(super) const SOMETIMES_BEST: Sign = ('⇄', Role::Good, "sometimes best");
pub(super) const INFORMS: Sign = ('▽', Role::Muted, "known when deciding");
pub const UNDIRECTED: Sign = ('↕', Role::Plain, "either way");
pub(super) const DECISION: Sign = ('□', Role::Plain, "decision");
pub(super) const UTILITY: Sign = ('◇', Role::Plain, "utility");
pub(super) const FOLLOWS: Sign = ('↻', Role::Plain, "follows the step before");
pub(super) const STATIC: Sign = ('≡', Role::Plain, "same at every step");
pub(super) const DEVIATION: Sign = ('±', Role::Plain, "standard deviation");

pub(super) fn of_finding(finding: &Finding) -> impl Iterator<Item = Sign> + use<> {
    let parts = [
        (finding.is_forced(), FORCED),
        (finding.observed.is_some() || finding.reading.is_some_and(|reading| !reading.is_forced), OBSERVED),
        (!finding.ruled_out.is_empty(), RULED_OUT),
        (finding.soft.is_some(), WEIGHED),
    ];
    parts.into_iter().filter_map(|(holds, sign)| holds.then_some(sign))
}

/// The one sign that stands for `finding` where there is room for no more.
pub fn finding_sign(finding: &Finding) -> (char, Role) {
    let (sign, role, _) = of_finding(finding).next().unwrap_or(OBSERVED);
    (sign, role)
}

/// The signs before a node's name, which say what kind it is at any zoom.
pub(super) fn of_kind(node: &Node) -> impl Iterator<Item = Sign> + use<> {
    let parts = [
        (node.is_decision(), DECISION),
        (node.is_utility(), UTILITY),
        (node.has_earlier_parent(), FOLLOWS),
        (node.is_static, STATIC),
    ];
    parts.into_iter().filter_map(|(holds, sign)| holds.then_some(sign))
}
