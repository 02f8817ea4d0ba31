//! The steps under one setting: adding a node to the joint, and conditioning the joint on a reading.

use itertools::{Itertools, chain};

use super::writer::Writer;
use crate::analysis::Wording;
use crate::analysis::numbers::with_deviation;
use crate::analysis::working::arithmetic::{difference, formula, operand};
use crate::infer::trace::{Joint, Regression, Setting};
use crate::report::phrase::{Phrase, joined, name, number, words};
use crate::report::{Report, Table};
use crate::text::cells;
use crate::text::number::{exact, significant};

const ADDING: [&str; 3] = ["μ_a = c + ∑ w_p μ_p", "Σ_ab = ∑ w_p Σ_pb", "Σ_aa = σ² + ∑ w_p Σ_ap"];
const OBSERVING: [&str; 2] = ["μ_a + Σ_ab Σ_bb⁻¹ (x_b − μ_b)", "Σ_aa − Σ_ab²/Σ_bb"];
/// A panel's table cuts its headings to this many cells before it leaves a node out.
const HEADING_CELLS: usize = 7;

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

/// `what`, with its formula if the panel shows the details. A document has the formulas at its head.
fn label(wording: &Wording, what: &str, formula: &str) -> String {
    if wording.in_panel && wording.details {
        format!("{what} = {}", formula.rsplit(" = ").next().unwrap_or(formula))
    } else {
        what.into()
    }
}

pub fn add(writer: &Writer, setting: &Setting, at: usize) -> Report {
    let (Writer { wording, trace }, mut report) = (*writer, Report::default());
    let (Regression { intercept, slopes, variance }, joint) = (&setting.regressions[at], &setting.joints[0]);
    let lead = words(format!("Bring in {}", writer.introduce(trace.nodes[at])));
    let mean = wording.fresh(wording.mean(joint.mean[at], joint.covariance(at, at)));
    let total = wording.fresh(wording.figure(joint.covariance(at, at)));
    let parents =
        slopes.iter().filter_map(|&(parent, slope)| Some((trace.place(parent)?, slope))).collect_vec();
    if slopes.is_empty() {
        report.say(
            lead.words(". Its table gives it a mean of ")
                .then(mean)
                .words(" and a variance of ")
                .then(total)
                .words("."),
        );
    } else {
        let times = |slope: f64, what: Phrase| match slope {
            1.0 => what,
            _ => operand(significant(slope, wording.digits.max(6))).symbols("×").then(what),
        };
        let sum = |terms: Vec<Phrase>| {
            wording.sum(chain((*intercept != 0.0).then(|| number(wording.mean(*intercept, 0.0))), terms))
        };
        let terms = slopes.iter().map(|&(parent, slope)| times(slope, name(&writer.name(parent))));
        let noise = if *variance > 0.0 { " + noise." } else { ", with no noise." };
        report.say(lead.words(", which is ").then(sum(terms.collect())).words(noise));
        for &(parent, _) in slopes.iter().filter(|&&(parent, _)| trace.place(parent).is_none()) {
            let how = if wording.findings.is_forced(parent) { "is forced to" } else { "is known to be" };
            let value = exact(trace.mean(joint, parent, wording.findings));
            report.aside(format!("{} {how} {value}, so it adds no variance.", writer.name(parent)));
        }
        writer.breathe(&mut report);

        let means = slopes.iter().map(|&(parent, slope)| {
            let variance = trace.place(parent).map_or(0.0, |parent| joint.covariance(parent, parent));
            times(slope, operand(wording.mean(trace.mean(joint, parent, wording.findings), variance)))
        });
        wording.equate(&mut report, label(wording, "mean", ADDING[0]), sum(means.collect()), mean);
        let inherited = |other: usize| {
            let term = |&(parent, slope): &(usize, f64)| {
                times(slope, operand(wording.figure(joint.covariance(parent, other))))
            };
            parents.iter().map(term).collect_vec()
        };
        let is_related =
            |&other: &usize| parents.iter().any(|&(parent, _)| joint.covariance(parent, other) != 0.0);
        // The parents come first, since the variance needs those.
        let related =
            chain(parents.iter().map(|&(parent, _)| parent), (0..at).rev()).unique().filter(is_related);
        for other in related.take(if wording.in_panel { (wording.rows / 7).max(2) } else { usize::MAX }) {
            let label = label(wording, &format!("covariance with {}", writer.name_at(other)), ADDING[1]);
            wording.work_out(
                &mut report,
                &label,
                wording.sum(inherited(other)),
                wording.figure(joint.covariance(at, other)),
            );
        }
        let noise = number(wording.figure(*variance)).words(if parents.is_empty() { "" } else { " (noise)" });
        wording.equate(
            &mut report,
            label(wording, "variance", ADDING[2]),
            wording.sum(chain([noise], inherited(at))),
            total,
        );
    }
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
    let (seen, variance) =
        (format!("{} reads {}", writer.introduce(trace.nodes[b]), exact(value)), before.covariance(b, b));
    let expected = wording.mean(before.mean[b], variance);
    if !density.is_possible() {
        report.say(format!("{seen}, but under this setting it must be {expected}. So the density is 0."));
        return report;
    } else if variance == 0.0 {
        report.say(format!("{seen}, as it was certain to: its variance is 0. So nothing changes."));
        return report;
    }
    let spread = with_deviation((before.mean[b], variance.sqrt()), wording.digits);
    let needed = writer.needed_after(reading).collect_vec();
    let moves = |a: usize| before.covariance(a, b) != 0.0;
    let moved = needed.iter().copied().filter(|&a| moves(a)).collect_vec();
    let effect = if moved.is_empty() { "" } else { " Whatever varies with it shifts, and narrows." };
    report.say(format!("{seen}, where {spread} was expected.{effect}"));
    writer.breathe(&mut report);

    for &a in moved.iter().take(if wording.in_panel { (wording.rows / 16).max(1) } else { usize::MAX }) {
        let label =
            |what: &str, formula| label(wording, &format!("{what} of {}", writer.name_at(a)), formula);
        // The variance is a difference, which a strong correlation leaves to the later digits.
        let left = after.covariance(a, a);
        let lost = if left > 0.0 { (before.covariance(a, a) / left).log10() as usize } else { 0 };
        let [aa, ab, bb] = [(a, a), (a, b), (b, b)]
            .map(|(i, j)| operand(significant(before.covariance(i, j), (wording.digits + lost).min(15))));
        let shifted = number(wording.mean(before.mean[a], left)).symbols(" + ").then(ab.clone());
        let shifted = shifted.then(difference(exact(value), expected.clone())).symbols("/").then(bb.clone());
        wording.work_out(
            &mut report,
            &label("mean", OBSERVING[0]),
            shifted,
            wording.mean(after.mean[a], left),
        );
        let narrowed = aa.symbols(" − ").then(ab).symbols("²/").then(bb);
        wording.work_out(&mut report, &label("variance", OBSERVING[1]), narrowed, wording.figure(left));
    }
    if trace.settings.len() > 1 || writer.query_place().is_none() {
        let bell =
            name("Normal").symbols("(").then(number(exact(value))).symbols(" | ").then(number(expected));
        let bell = bell.symbols(", ").then(number(wording.figure(variance))).symbols(")");
        let bell =
            if wording.details { bell } else { words(format!("bell curve's height at {}", exact(value))) };
        wording.equate(&mut report, "density".into(), bell, writer.exp(density.log));
        if reading > 0 && reading + 1 == trace.readings.len() {
            let factors = joined(setting.densities.iter().map(|one| writer.exp(one.log)), " × ", usize::MAX);
            wording.equate(
                &mut report,
                "density of all the readings".into(),
                factors,
                writer.exp(setting.density().log),
            );
        }
    }
    if !needed.is_empty() {
        let is_open = |at: &usize| trace.readings[..=reading].iter().all(|(read, _)| read != at);
        let places = chain(needed, (0..trace.nodes.len()).filter(is_open));
        add_table(&mut report, writer, after, places, |a, other| moves(a) && other.is_none_or(moves));
    }
    report
}

/// The means, and the lower half of the covariances. A panel has as many of the first `places` as fit.
/// `is_new` is asked of a row, and of a column unless that is the mean.
fn add_table(
    report: &mut Report,
    writer: &Writer,
    joint: &Joint,
    places: impl Iterator<Item = usize>,
    is_new: impl Fn(usize, Option<usize>) -> bool,
) {
    let (wording, places) = (writer.wording, places.unique().collect_vec());
    let table = |count: usize, heading_cells: usize| {
        let shown = places[..count].iter().copied().sorted().collect_vec();
        let name = |at: usize, cells| cells::truncate(&writer.name_at(at), cells);
        let headings = shown.iter().map(|&at| name(at, heading_cells));
        let mut table = Table::labelled([String::new()], chain(["mean".into()], headings));
        for (row, &a) in shown.iter().enumerate() {
            let cell = |text, column| if is_new(a, column) { wording.fresh(text) } else { number(text) };
            let mean = cell(wording.mean(joint.mean[a], joint.covariance(a, a)), None);
            let covariances =
                shown[..=row].iter().map(|&b| cell(wording.figure(joint.covariance(a, b)), Some(b)));
            table.labelled_row([words(name(a, heading_cells.saturating_mul(2)))], chain([mean], covariances));
        }
        table
    };
    if !wording.in_panel {
        report.say("The means and covariances are now:").split_table(table(places.len(), usize::MAX));
        return;
    }
    // The title and the headings take a row each.
    let room = wording.rows.saturating_sub(report.lines(wording.width, wording.ascii).len() + 2);
    let most = places.len().min(room).min(wording.width / HEADING_CELLS);
    let sizes = (1..=most).rev().cartesian_product([usize::MAX, HEADING_CELLS]);
    let fits = |table: &Table| {
        table.lines(usize::MAX, wording.ascii).iter().all(|line| line.width() <= wording.width)
    };
    if let Some((count, table)) =
        sizes.map(|(count, cells)| (count, table(count, cells))).find(|(_, table)| fits(table))
    {
        if room > count {
            report.gap();
        }
        let part = if count < places.len() {
            format!(" ({count} of {} nodes)", places.len())
        } else {
            String::new()
        };
        report.aside(format!("Means, variances and covariances{part}")).table(table);
    }
}
