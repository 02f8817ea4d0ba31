//! What the tab shows at either end of the working, and the lists of terms and keys that a step shares.

use itertools::Itertools;
use ratatui::layout::Rect;

use super::working::{Method, Working};
use crate::analysis::beliefs::UNDER_PLAN;
use crate::analysis::working::Notation;
use crate::infer::InferError;
use crate::infer::trace::{EliminationError, Formula};
use crate::report::panel::{ROOMY, SPARE, Section, Typesetter};
use crate::report::{Align, Report, Table};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::panes::network::session::Session;

const MOST_STATES: usize = 200;
/// An opening formula has one factor for this many cells of the panel.
const CELLS_A_FACTOR: usize = 100;
/// The terms in a list are worked out for each frame, so fewer are listed if each is very long.
const LOOK_UPS_A_FRAME: usize = 20_000;
/// A sum of up to this many terms is listed whole at its result.
const MOST_RECALLED: usize = 32;

/// For lines that have up to `numbers` numbers.
pub fn typesetter(notation: &Notation, numbers: usize, area: Rect, cx: &Context) -> Typesetter {
    let (width, names) = (usize::from(area.width), if notation.is_short() { 30 } else { 85 });
    let reach = width.min(names + numbers * (notation.number_width() + 2));
    Typesetter { width, reach, ascii: cx.theme.ascii }
}

pub fn page(working: Option<&Working>, session: &Session, cx: &Context) -> Report {
    let mut report = Report::default();
    let Some(working) = working else {
        report.say(match (session.document.network(), session.document.obstacle()) {
            (Err(cause), _) => {
                Rich::new(format!("There is no working until this is mended: {cause}"), Role::Warning)
            }
            (_, Some(obstacle)) => obstacle.into(),
            _ => cx.with_keys("There is no working for this question. {query.set} asks about another node."),
        });
        return report;
    };
    if session.model().nodes.keys().is_empty() {
        report.say(cx.with_keys("There is nothing to work out yet. {edit.add} adds a node."));
        return report;
    }
    let (area, notation) = (session.areas.panel, &working.shown_notation(cx));
    let setter = typesetter(notation, working.formula().columns(), area, cx);
    // A long formula must not push what follows it out of sight.
    let factors = if notation.is_short() { usize::MAX } else { area.area() as usize / CELLS_A_FACTOR };
    let question = if notation.is_in_words() { notation.wanted() } else { notation.question() };
    match (&working.totals, working.method) {
        (Some(Err(impossible @ InferError::Impossible { .. })), _) => {
            report.heading(question).gap();
            report.say(Rich::new(format!("There is no answer, because {impossible}."), Role::Error)).gap();
            report.say(cx.with_keys("{evidence.clear} clears the selected node's finding."));
        }
        (Some(Err(InferError::ZeroRow(reached))), _) => {
            report.heading(question).gap();
            report.say(Rich::new(format!("There is no answer. In {reached}."), Role::Error));
        }
        (_, Method::Enumeration) if working.terms.is_finished() => {
            report = enumeration_result(working, notation, area.height.into(), setter, cx)
        }
        (_, Method::Enumeration) => {
            report.say(invitation(working, session, cx)).gap().heading("Enumeration");
            report
                .append(notation.enumeration_opening(factors).spaced())
                .gap()
                .table(keys(Method::Enumeration, cx));
        }
        (_, Method::Elimination) => report = elimination(working, notation, factors, session, cx),
    }
    report
}

/// What to press at the start.
fn invitation(working: &Working, session: &Session, cx: &Context) -> Rich {
    let formula = working.formula();
    let plan =
        formula.network().follows_plan(formula.findings()).then(|| format!(" This assumes {UNDER_PLAN}."));
    let press = cx.with_keys(match (formula.query(), session.document.query()) {
        (None, _) => {
            "Every node is observed, and {evidence.clear} clears one. {steps.next} takes the first step."
        }
        (_, None) => {
            "No query yet. Select a node and press {query.set}, or press {steps.next} to work out this one."
        }
        _ => "{steps.next} takes the first step.",
    });
    press.and(plan.unwrap_or_default(), Role::Plain)
}

/// Says why the working is by elimination, if the user did not ask for that.
pub fn why_elimination(working: &Working, cx: &Context) -> Option<Rich> {
    if !working.has_numbers() {
        let why = "A table is missing, so the steps give only scopes and sizes.";
        return working.factors.step().is_none().then(|| Rich::new(why, Role::Warning));
    }
    working.avoids_long_sum.then(|| {
        let count = working.formula().term_count().to_grouped();
        let why = format!("Enumeration would add {count} terms, so this is variable elimination. ");
        Rich::new(why, Role::Warning).then(&cx.with_keys("{steps.method} switches."))
    })
}

/// Explains the first negative power of ten in `lines`, unless details are on.
pub fn power_note(lines: &[Rich], cx: &Context) -> Option<Rich> {
    if cx.details {
        return None;
    }
    let text = lines.iter().join(" ");
    let places = text.split([' ', ',', '⟨', '⟩', '<', '>']).find_map(|word| {
        let (digits, places) = word.split_once("e-")?;
        digits.parse::<f64>().ok().and(places.trim_end_matches('.').parse::<u64>().ok())
    })?;
    Some(Rich::new(format!("e-{places}: move the point {places} places left."), Role::Muted))
}

pub fn no_working(cause: &InferError) -> Rich {
    Rich::new(format!("There is no working, because {cause}."), Role::Error)
}

/// Stands in for what a job has yet to bring.
pub fn waiting(is_cancelled: bool, cx: &Context) -> Rich {
    if is_cancelled {
        Rich::new(format!("Cancelled. {} starts it again.", cx.key("network.retry")), Role::Warning)
    } else {
        Rich::new("Working it out…", Role::Muted)
    }
}

fn answer(report: &mut Report, working: &Working, notation: &Notation, cx: &Context) {
    match &working.totals {
        Some(Ok(totals)) => report.append(notation.conclusion(totals, MOST_STATES).spaced()),
        Some(Err(refusal)) => report.say(Rich::new(format!("There is no result: {refusal}."), Role::Error)),
        None => report.say(waiting(working.is_cancelled(), cx)),
    };
}

/// The terms and then the answer, or the answer first if they would push it out of sight.
fn enumeration_result(
    working: &Working,
    notation: &Notation,
    height: usize,
    setter: Typesetter,
    cx: &Context,
) -> Report {
    let mut result = Report::default();
    if let Some(provenance) = notation.provenance() {
        result.say(provenance).gap();
    }
    answer(&mut result, working, notation, cx);
    result.gap().say(cx.with_keys("{steps.export} writes this working to a file."));
    let lines = |report: &Report| report.lines(setter.width, setter.ascii).len();
    let mut page = result;
    if let Some(mut terms) = all_terms(working, notation, setter) {
        if lines(&terms) + lines(&page) < height {
            std::mem::swap(&mut page, &mut terms);
        }
        page.gap().append(terms);
    }
    if let Some(key) = notation.key() {
        page.gap().say(key.rich(Role::Muted));
    }
    page
}

fn elimination(
    working: &Working,
    notation: &Notation,
    factors: usize,
    session: &Session,
    cx: &Context,
) -> Report {
    let mut report = Report::default();
    if let Some(why) = why_elimination(working, cx) {
        report.say(why).gap();
    }
    let mut fall_back = |refusal: &EliminationError| {
        let note = format!("The answer is left to the junction tree, since {refusal}.");
        report.heading("Variable elimination").say(Rich::new(note, Role::Warning)).gap();
        answer(&mut report, working, notation, cx);
    };
    match (&working.factors.plan, &working.factors.cells) {
        (Some(Err(refusal)), _) => fall_back(refusal),
        (Some(Ok(plan)), Some(Err(EliminationError::NoNumbers))) if working.factors.is_finished() => {
            report.heading("The sizes of this order").append(notation.outline(plan, MOST_STATES)).gap();
            report.table(notation.costs(plan)).gap().say("The answer needs every table.");
            report.say(cx.with_keys("{steps.start}, then {steps.order}, tries another order."));
        }
        (_, Some(Err(refusal))) if working.factors.is_finished() => fall_back(refusal),
        (Some(Ok(plan)), _) => {
            report.say(invitation(working, session, cx)).gap().heading("Variable elimination");
            report.append(notation.elimination_opening(plan, factors).spaced()).gap();
            report.table(keys(Method::Elimination, cx));
        }
        (None, _) => {
            report.heading("Variable elimination").say(waiting(working.is_cancelled(), cx));
        }
    }
    report
}

/// The keys again, for under a step in a tall panel.
pub fn reminder(method: Method, setter: Typesetter, area: Rect, cx: &Context) -> Option<Section<'static>> {
    (area.height >= ROOMY).then(|| Section::fixed(SPARE, keys(method, cx).lines(setter.width, setter.ascii)))
}

fn keys(method: Method, cx: &Context) -> Table {
    let (group, own): (_, [(&[&str], _); 2]) = match method {
        Method::Enumeration => ("term", [(&["largest"], "biggest term"), (&["method"], "elimination")]),
        Method::Elimination => ("node", [(&["order"], "choose order"), (&["method"], "enumeration")]),
    };
    let group = format!("whole {group}");
    let shared: [(&[&str], _); 4] = [
        (&["next", "previous"], "step"),
        (&["next-term", "previous-term"], group.as_str()),
        (&["result", "start"], "end, start"),
        (&["play"], "play"),
    ];
    let hint = |(commands, meaning): &(&[&str], &str)| {
        let keys: Vec<_> = commands.iter().map(|command| cx.key(&format!("steps.{command}"))).collect();
        [Rich::new(keys.join(" "), Role::Accent), Rich::new(meaning, Role::Muted)]
    };
    let mut table = Table::plain([Align::Left; 4]);
    for pair in [&shared[..], &own].concat().chunks(2) {
        table.row(pair.iter().flat_map(hint));
    }
    table
}

/// How many terms can be listed, up to `most`.
pub fn affordable_terms(formula: &Formula, most: usize) -> usize {
    let look_ups = formula.initial_factors().len().max(1) * formula.columns();
    let most = (LOOK_UPS_A_FRAME / look_ups).clamp(1, most);
    formula.term_count().to_count().map_or(most, |count| most.min(count as usize))
}

/// Every term, unless there is only one or there are too many.
fn all_terms(working: &Working, notation: &Notation, setter: Typesetter) -> Option<Report> {
    let formula = notation.formula();
    if formula.hidden().is_empty() || formula.term_count() > affordable_terms(formula, MOST_RECALLED).into() {
        return None;
    }
    let terms = formula.terms().collect_vec();
    let sums = working.totals.as_ref().and_then(|totals| Some(&totals.as_ref().ok()?.0[..]));
    let table = |by_states| {
        let table =
            (formula.columns() <= setter.width).then(|| notation.sum_table(&terms, sums, by_states))?;
        setter.table(table, Role::Plain, |_, _| false)
    };
    // Decimals can leave no room for the states, and then the terms go by number.
    let lines =
        table(true).or_else(|| table(false).filter(|_| notation.is_in_words())).unwrap_or_else(|| {
            let entry = |term| {
                let (states, value) = (notation.term_states(term), notation.vector(&formula.product(term)));
                setter.entry(&Rich::default(), &states.rich(Role::Muted), &value.into())
            };
            let key = notation.vector_key().map(|key| key.rich(Role::Query));
            key.into_iter().chain(terms.iter().flat_map(entry)).collect()
        });
    let each = formula.query().map(|query| format!(", for each state of {}", notation.label(query)));
    let mut report = Report::default();
    report.heading(format!("The terms{}", each.unwrap_or_default()));
    for line in lines {
        report.say(line);
    }
    Some(report)
}
