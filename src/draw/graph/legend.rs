//! The entries that explain the signs in sight.

use itertools::Itertools;

use super::signs::{
    self, BEST, CUT, DECISION, DEVIATION, FELL, FOLLOWS, FORCED, INFORMS, OBSERVED, QUERY, ROSE, RULED_OUT,
    SOMETIMES_BEST, STATIC, Sign, UNDIRECTED, UTILITY, WEIGHED,
};
use super::view::NodeView;
use crate::model::Finding;
use crate::text::{Rich, Role};

fn entry((sign, role, meaning): Sign) -> Rich {
    Rich::new(sign.to_string(), role).and(format!(" {meaning}"), Role::Muted)
}

/// A legend's entries for the signs that these findings, a query and moves can put on the screen, and
/// for which `shows` holds.
pub fn legend<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    query: bool,
    moved: bool,
    shows: impl Fn(char, Role) -> bool,
) -> Vec<Rich> {
    let used = findings.flat_map(signs::of_finding).unique().collect_vec();
    let of_findings = [FORCED, RULED_OUT, WEIGHED, OBSERVED].map(|sign| (sign, used.contains(&sign)));
    let others = [(CUT, used.contains(&FORCED)), (QUERY, query), (ROSE, moved), (FELL, moved)];
    let signs = of_findings.into_iter().chain(others);
    signs
        .filter(|&((sign, role, _), is_used)| is_used && shows(sign, role))
        .map(|(sign, _)| entry(sign))
        .collect()
}

/// The entry for an edge whose direction the data cannot tell.
pub fn undirected_entry() -> Rich {
    entry(UNDIRECTED)
}

/// As [`legend`], for the signs that go with the kinds of the nodes in sight.
pub fn kinds_legend<'a>(
    views: impl Iterator<Item = NodeView<'a>>,
    shows: impl Fn(char) -> bool,
) -> Vec<Rich> {
    let mut used = Vec::new();
    for view in views {
        used.extend(signs::of_kind(view.node).chain(view.plan_sign()));
        used.extend((view.node.is_decision() && !view.node.parents.is_empty()).then_some(INFORMS));
        used.extend(view.belief.moments(view.node).map(|_| DEVIATION));
    }
    let signs = [DECISION, UTILITY, BEST, SOMETIMES_BEST, INFORMS, FOLLOWS, STATIC, DEVIATION];
    signs.into_iter().filter(|sign| used.contains(sign) && shows(sign.0)).map(entry).collect()
}
