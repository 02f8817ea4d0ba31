//! The steps under one setting: adding a node to the joint, and conditioning the joint on a reading.

use itertools::{Itertools, chain};

use super::arithmetic::{Writer, difference, formula, operand, product};
use crate::analysis::numbers::with_deviation;
use crate::infer::trace::{Joint, Regression, Setting};
use crate::report::phrase::{Phrase, name, number, symbols, words};
use crate::report::{GAP, Report, Table};
use crate::text::cells;
use crate::text::number::{counted, exact, significant};

const ADDING: [&str; 3] = ["μ_a = c + ∑ w_p μ_p", "Σ_ab = ∑ w_p Σ_pb", "Σ_aa = σ² + ∑ w_p Σ_ap"];
const OBSERVING: [&str; 2] = ["μ_a + Σ_ab Σ_bb⁻¹ (x_b − μ_b)", "Σ_aa − Σ_ab²/Σ_bb"];
/// In a panel, a table's names get this many cells before any column of covariances does.
const NAME_CELLS: usize = 10;
/// A column of numbers takes about this many.
const NUMBER_CELLS: usize = 6;

/// What a document says once, for all its steps.
pub fn formulas(has_readings: bool) -> Report {
    let mut report = Report::default();
    report.say(
        words("A node ")
            .symbols("a")
            .words(" is a constant ")
            .symbols("c")
            .words(", plus a slope ")
            .then(formula("w_p"))
            .words(" times each parent ")
            .symbols("p")
            .words(", plus noise of variance ")
            .symbols("σ²")
            .words(". So its mean, its covariance with each earlier node ")
            .symbols("b")
            .words(", and its variance are:"),
    );
    for line in ADDING {
        report.formula(formula(line));
    }
    if has_readings {
        let lead = words("A reading ").then(formula("x_b"));
        report.say(lead.words(" then turns each mean, variance and covariance into:"));
        for line in chain(OBSERVING, ["Σ_ac − Σ_ab Σ_bc/Σ_bb"]) {
            report.formula(formula(line));
        }
    }
    report
}

pub fn add(writer: &Writer, setting: &Setting, at: usize) -> Report {
    let (Writer { wording, trace }, mut report) = (*writer, Report::default());
    let (Regression { intercept, slopes, variance }, joint) = (&setting.regressions[at], &setting.joints[0]);
    let given = |x: f64| significant(x, wording.digits.max(6));
    let constant = || (*intercept != 0.0).then(|| number(writer.mean(*intercept, 0.0)));
    let terms = slopes.iter().map(|&(parent, slope)| {
        let factor = if slope == 1.0 { Phrase::default() } else { operand(given(slope)).symbols("×") };
        factor.then(name(&wording.name(parent)))
    });
    let story = match (slopes.is_empty(), *variance > 0.0) {
        (true, _) => words(". Its own table gives its mean and variance."),
        (false, true) => words(", which is ").then(writer.sum(chain(constant(), terms))).words(" + noise."),
        (false, false) => words(", which is exactly ").then(writer.sum(chain(constant(), terms))).words("."),
    };
    report.say(words(format!("Add {}", writer.name(at))).then(story));
    for &(parent, _) in slopes.iter().filter(|&&(parent, _)| trace.place(parent).is_none()) {
        let how = if wording.findings.is_forced(parent) { "is forced to" } else { "is known to be" };
        let value = exact(trace.mean(joint, parent, wording.findings));
        report.aside(format!("{} {how} {value}, so it adds no variance.", wording.name(parent)));
    }

    let shows_formula = wording.in_panel && wording.details && !slopes.is_empty();
    let mut line = |label: &str, general: &str, working: Phrase, result: String| {
        let general = general.split_once(" = ").filter(|_| shows_formula);
        let label = general.map_or(label.into(), |(_, right)| format!("{label} = {right}"));
        report.formula(writer.line(&label, working, result));
    };
    let means = slopes.iter().map(|&(parent, slope)| {
        let variance = trace.place(parent).map_or(0.0, |parent| joint.covariance(parent, parent));
        product(given(slope), writer.mean(trace.mean(joint, parent, wording.findings), variance))
    });
    let mean = writer.mean(joint.mean[at], joint.covariance(at, at));
    let means = if slopes.is_empty() { Phrase::default() } else { writer.sum(chain(constant(), means)) };
    line("mean", ADDING[0], means, mean);
    let parents =
        slopes.iter().filter_map(|&(parent, slope)| Some((trace.place(parent)?, slope))).collect_vec();
    let inherited = |other: usize| {
        parents.iter().map(move |&(parent, slope)| {
            product(given(slope), writer.figure(joint.covariance(parent, other)))
        })
    };
    let related =
        (0..at).filter(|&other| parents.iter().any(|&(parent, _)| joint.covariance(parent, other) != 0.0));
    // The parents come first, since the variance needs those.
    let related = related.sorted_by_key(|other| parents.iter().all(|(parent, _)| parent != other));
    for other in related.take(if wording.in_panel { (wording.rows / 5).max(2) } else { usize::MAX }) {
        let label = format!("covariance with {}", writer.name(other));
        line(&label, ADDING[1], writer.sum(inherited(other)), writer.figure(joint.covariance(at, other)));
    }
    let noise = number(writer.figure(*variance));
    let noise = if parents.is_empty() { noise } else { noise.words(" (noise)") };
    line(
        "variance",
        ADDING[2],
        writer.sum(chain([noise], inherited(at))),
        writer.figure(joint.covariance(at, at)),
    );

    if wording.in_panel || (at > 0 && at + 1 == trace.nodes.len()) {
        let places = chain!([at], parents.iter().map(|&(parent, _)| parent), (0..at).rev());
        add_table(&mut report, writer, joint, places, |a, _| a == at);
    }
    report
}

pub fn observe(writer: &Writer, setting: &Setting, reading: usize) -> Report {
    let (Writer { wording, trace }, mut report) = (*writer, Report::default());
    let ((b, value), density) = (trace.readings[reading], setting.densities[reading]);
    let (before, after) = (&setting.joints[reading], &setting.joints[reading + 1]);
    let (seen, variance) = (format!("{} reads {}", writer.name(b), exact(value)), before.covariance(b, b));
    let expected = writer.mean(before.mean[b], variance);
    if !density.is_possible() {
        report.say(format!("{seen}, but under this setting it must be {expected}. So the density is 0."));
        return report;
    } else if variance == 0.0 {
        report.say(format!("{seen}, as it was certain to: its variance is 0. So nothing changes."));
        return report;
    }
    let spread = with_deviation((before.mean[b], variance.sqrt()), wording.digits);
    let query = trace.query.and_then(|query| trace.place(query));
    let later = trace.readings[reading + 1..].iter().map(|&(at, _)| at);
    let needed = chain(query, later).collect_vec();
    let effect = if needed.is_empty() { "" } else { " Each node moves by its covariance with it." };
    let lead = format!("{seen}, where {spread} was expected.");
    report.say(
        words(lead).words(effect).words(
            needed
                .first()
                .filter(|_| wording.in_panel)
                .map(|&a| format!(" For {}:", writer.name(a)))
                .unwrap_or_default(),
        ),
    );

    for &a in needed.iter().take(if wording.in_panel { 1 } else { usize::MAX }) {
        let label = |what: &str, general: &str| match (wording.in_panel, wording.details) {
            (true, true) => format!("{what} = {general}"),
            (true, false) => what.into(),
            (false, _) => format!("{what} of {}", writer.name(a)),
        };
        // The variance is a difference, which a strong correlation leaves to the later digits.
        let left = after.covariance(a, a);
        let lost = if left > 0.0 { (before.covariance(a, a) / left).log10() as usize } else { 0 };
        let [aa, ab, bb] = [(a, a), (a, b), (b, b)]
            .map(|(i, j)| operand(significant(before.covariance(i, j), (wording.digits + lost).min(15))));
        let mean = number(writer.mean(before.mean[a], left)).symbols(" + ").then(ab.clone());
        let mean = mean.then(difference(exact(value), expected.clone())).symbols("/").then(bb.clone());
        report.formula(writer.line(&label("mean", OBSERVING[0]), mean, writer.mean(after.mean[a], left)));
        let narrowed = aa.symbols(" − ").then(ab).symbols("²/").then(bb);
        report.formula(writer.line(&label("variance", OBSERVING[1]), narrowed, writer.figure(left)));
    }
    if trace.settings.len() > 1 || query.is_none() {
        let bell = name("Normal").then(symbols("(")).then(number(exact(value))).symbols(" | ");
        let bell = bell.then(number(expected)).symbols(", ").then(number(writer.figure(variance)));
        report.formula(
            words("density of the reading = ").then(bell).symbols(") = ").then(writer.exp(density.log)),
        );
    }
    if !needed.is_empty() {
        let is_open = |at: &usize| trace.readings[..=reading].iter().all(|(read, _)| read != at);
        let places = chain(needed, (0..trace.nodes.len()).filter(is_open));
        let moves = |a| before.covariance(a, b) != 0.0;
        add_table(&mut report, writer, after, places, |a, other| moves(a) && other.is_none_or(moves));
    }
    report
}

/// The means, and the lower half of the covariances. A panel has as many of `places` as fit, by priority.
/// `is_new` is asked of a row, and of a column unless that is the mean.
fn add_table(
    report: &mut Report,
    writer: &Writer,
    joint: &Joint,
    places: impl Iterator<Item = usize>,
    is_new: impl Fn(usize, Option<usize>) -> bool,
) {
    let (wording, mut places) = (writer.wording, places.unique().collect_vec());
    let (count, mut heading_cells) = (places.len(), usize::MAX);
    let room = wording.rows.saturating_sub(report.lines(wording.width, wording.ascii).len());
    if wording.in_panel {
        let across = wording.width.saturating_sub(NAME_CELLS + NUMBER_CELLS + GAP);
        let down = room.saturating_sub(if count < room { 1 } else { 2 });
        places.truncate((across / (NUMBER_CELLS + GAP)).min(down));
        heading_cells = (across / (places.len() + 1)).saturating_sub(GAP).max(NUMBER_CELLS);
    }
    if places.is_empty() {
        return;
    }
    places.sort_unstable();
    let headings = places.iter().map(|&at| cells::truncate(&writer.name(at), heading_cells));
    let mut table = Table::labelled([String::new()], chain(["mean".into()], headings));
    for (row, &a) in places.iter().enumerate() {
        let cell = |text, column| if is_new(a, column) { writer.fresh(text) } else { number(text) };
        let mean = cell(writer.mean(joint.mean[a], joint.covariance(a, a)), None);
        let covariances =
            places[..=row].iter().map(|&b| cell(writer.figure(joint.covariance(a, b)), Some(b)));
        table.labelled_row([words(writer.name(a))], chain([mean], covariances));
    }
    let rest = count - places.len();
    if !wording.in_panel {
        report.say("The means and covariances are now:").split_table(table);
        return;
    } else if room > places.len() + 2 + usize::from(rest > 0) {
        report.gap().aside("Means and covariances so far");
    }
    report.table(table);
    if rest > 0 && room > places.len() + 1 {
        report.aside(format!("and {}", counted(rest, "more node")));
    }
}
