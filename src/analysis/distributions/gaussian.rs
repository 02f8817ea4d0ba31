//! A Gaussian's matrices, and the working of its marginal and its conditional.

use itertools::{Itertools, chain};
use nalgebra::DMatrix;

use super::areas::{self, MOST_LISTED, signed};
use super::located;
use crate::analysis::working::formula;
use crate::report::{Align, Phrase, Report, Table};
use crate::stats::bias::Bias;
use crate::stats::gaussian::Gaussian;
use crate::stats::pair::Slice;
use crate::stats::{Density, DensitySum};
use crate::text::names::listed;
use crate::text::number::{Between, from_log, probability, significant};
use crate::text::{Rich, Role, cells};

/// In fewer cells than this, the working already takes as many rows as the picture can spare.
const ROOM_FOR_VARIANCE: usize = 56;
/// In the line that says which variable is a.
const LONGEST_NAME: usize = 16;

fn probability_of(name: &str, given: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    match listed(given).as_str() {
        "" => format!("p({name})"),
        given => format!("p({name} | {given})"),
    }
}

pub fn marginal_name(slice: &Slice) -> String {
    probability_of(&slice.pair.names()[0], &slice.given)
}

pub fn conditional_name(slice: &Slice) -> String {
    probability_of(&slice.pair.names()[0], slice.pair.names()[1..].iter().chain(&slice.given))
}

/// What the slice fixes: `parent = 180`.
pub fn observation(slice: &Slice) -> String {
    format!("{} = {}", slice.pair.names()[1], located(slice.at, slice.pair.deviation(1), 4))
}

/// `Height (cm)`.
pub fn axis_name(slice: &Slice, variable: usize) -> String {
    match (&slice.pair.names()[variable], slice.units[variable].as_str()) {
        (name, "") => name.clone(),
        (name, unit) => format!("{name} ({unit})"),
    }
}

/// The means and deviations, then Σ.
pub fn givens(gaussian: &Gaussian, digits: usize) -> Report {
    let mut means = Table::labelled(["variable"], ["mean", "deviation"]);
    for (at, (name, &mean)) in gaussian.names().iter().zip(gaussian.mean()).enumerate() {
        let deviation = gaussian.deviation(at);
        means.row([name.clone(), located(mean, deviation / 10.0, digits), significant(deviation, digits)]);
    }
    let mut report = Report::default();
    report.table(means).gap().table(matrix("covariance Σ", gaussian.names(), gaussian.covariance(), digits));
    report
}

/// Its [`givens`], then Λ.
pub fn whole(gaussian: &Gaussian, digits: usize) -> Report {
    let mut report = givens(gaussian, digits);
    report.gap().table(precision(gaussian, digits));
    report
}

pub fn precision(gaussian: &Gaussian, digits: usize) -> Table {
    matrix("precision Λ", gaussian.names(), &gaussian.precision(), digits)
}

fn matrix(title: &str, names: &[String], entries: &DMatrix<f64>, digits: usize) -> Table {
    let mut table = Table::labelled([title], names.iter().map(String::as_str));
    for (name, row) in names.iter().zip(entries.row_iter()) {
        table.labelled_row([name.clone()], row.iter().map(|&entry| significant(entry, digits)));
    }
    table
}

/// Σ and Λ of the two variables, each under the other. A symbol stands beside its matrix if `width` allows.
pub fn matrices(pair: &Gaussian, width: usize, ascii: bool, digits: usize) -> Report {
    // With fewer digits, a strong correlation would make the matrices look singular.
    let digits = digits.max((1.5 - (1.0 - pair.correlation(0, 1).abs()).log10()) as usize);
    let (mut beside, mut under) =
        (Table::plain([Align::Left, Align::Right, Align::Right]), Report::default());
    for (symbol, entries) in [("Σ", pair.covariance()), ("Λ", &pair.precision())] {
        let mut bare = Table::plain([Align::Right; 2]);
        for (label, row) in [symbol, ""].into_iter().zip(entries.row_iter()) {
            let cells = row.iter().map(|&entry| Rich::from(significant(entry, digits))).collect_vec();
            beside.labelled_row([Rich::new(label, Role::Strong)], cells.clone());
            bare.row(cells);
        }
        under.heading(symbol).table(bare);
    }
    if beside.lines(usize::MAX, ascii).iter().any(|line| line.width() > width) {
        return under;
    }
    let mut report = Report::default();
    report.table(beside);
    report
}

/// The joint, the marginal and the conditional at `x`.
pub fn densities(slice: &Slice, x: f64, digits: usize) -> Table {
    let mut table = Table::plain([Align::Left, Align::Right]);
    for (name, role, density) in [
        ("joint", Role::Green, slice.joint_at(x)),
        ("marginal", Role::Blue, slice.marginal.at(x)),
        ("conditional", Role::Red, slice.conditional.at(x)),
    ] {
        table.row([Rich::new(name, role), significant(density, digits).into()]);
    }
    table
}

/// The working of the probability that the variable `name`, with `given` known, lies in `between`.
pub fn area(name: &str, given: &[String], density: &DensitySum, between: Between, digits: usize) -> Report {
    let question = probability_of(&between.event(name), given).replacen('p', "P", 1);
    areas::working(&question, density, between, digits)
}

/// The conditional's mean and variance, in a sentence.
pub fn result(slice: &Slice, digits: usize) -> String {
    let (name, density) = (&slice.pair.names()[0], slice.likeliest());
    let (mean, variance) = (located(density.mode(), density.deviation() / 10.0, digits), density.variance());
    format!(
        "Given {}, {name} has mean {mean} and variance {}.",
        observation(slice),
        significant(variance, digits)
    )
}

/// How the slice reweighs the components of a mixture.
pub fn weights(slice: &Slice, digits: usize) -> Report {
    let mut report = Report::default();
    report.aside("weight × density → now");
    for cut in slice.cuts.iter().take(MOST_LISTED) {
        let [prior, posterior] = [cut.prior, cut.posterior].map(|weight| probability(weight, digits - 1));
        let product = format!("{prior} × {} → ", from_log(cut.log_density, digits - 1));
        report.say(Rich::new(&cut.label, Role::Red)).say(Rich::from(product).and(posterior, Role::Strong));
    }
    if let Some(more @ 1..) = slice.cuts.len().checked_sub(MOST_LISTED) {
        report.aside(format!("and {more} less likely"));
    }
    report
}

/// The formulas for the marginal and the conditional, with the numbers put in, for `width` cells. Of a mixture,
/// they are those of the likeliest component.
pub fn working(slice: &Slice, width: usize, ascii: bool, digits: usize) -> Report {
    let (pair, conditional) = (&slice.pair, slice.likeliest());
    let (covariance, precision, number) = (pair.covariance(), pair.precision(), |x| significant(x, digits));
    let place = |x, variable| located(x, pair.deviation(variable) / 10.0, digits);
    let [mean_a, mean_b] = [0, 1].map(|variable| place(pair.mean()[variable], variable));
    let distance = format!("({} − {})", place(slice.at, 1), signed(mean_b));
    let mut report = Report::default();
    if slice.is_mixed() {
        report.say(
            Rich::new("Within the likeliest component, ", Role::Muted).and(&slice.cuts[0].label, Role::Red),
        );
    } else {
        let across = cells::truncate(&pair.names()[0], LONGEST_NAME);
        report.aside(format!("Normal(mean, variance); Λ = Σ⁻¹; a is {across}"));
    }
    let mut equate = |name: Phrase, right: &str, numbers: Rich| {
        let general = name.words(" = ").then(formula(right));
        let whole = general.clone().words(" = ").then(numbers.clone().into());
        if whole.rich(Role::Plain).spelled(ascii).width() <= width {
            report.formula(whole);
        } else {
            report.formula(general).formula(Rich::from("  = ").then(&numbers).into());
        }
    };
    let normal = |density: Density| {
        let mean = located(density.mode(), density.deviation() / 10.0, digits);
        Rich::new(format!("Normal({mean}, {})", number(density.variance())), Role::Strong)
    };
    equate(Rich::new(marginal_name(slice), Role::Blue).into(), "Normal(μ_a, Σ_aa)", normal(pair.single(0)));
    equate(Rich::new(conditional_name(slice), Role::Red).into(), "Normal(m, 1/Λ_aa)", normal(conditional));
    let [aa, ab] = [(0, 0), (0, 1)].map(|at| signed(number(precision[at])));
    equate(formula("m"), "μ_a − Λ_ab(x_b − μ_b)/Λ_aa", format!("{mean_a} − {ab}{distance}/{aa}").into());
    // The variance is a difference, which a strong correlation leaves to the later digits.
    let more = digits + (covariance[(0, 0)] / conditional.variance()).log10() as usize;
    let [aa, ab, bb] = [(0, 0), (0, 1), (1, 1)].map(|at| signed(significant(covariance[at], more.min(15))));
    equate(formula("m"), "μ_a + Σ_ab Σ_bb⁻¹ (x_b − μ_b)", format!("{mean_a} + {ab}{distance}/{bb}").into());
    if width >= ROOM_FOR_VARIANCE {
        equate(formula("1/Λ_aa"), "Σ_aa − Σ_ab²/Σ_bb", format!("{aa} − {ab}²/{bb}").into());
    }
    report
}

/// For each entry of Σ, the mean of the estimates beside what it settles on.
pub fn estimates(bias: &Bias, pair: &Gaussian, digits: usize) -> Table {
    let headings = ["entry", "mean ML", "(N−1)/N Σ", "corrected", "Σ"];
    let mut table = Table::new(headings.map(|heading| (heading, Align::Right)));
    let Some((_, mean)) = bias.running_mean(pair).last() else { return table };
    for (name, at) in [("aa", (0, 0)), ("ab", (0, 1)), ("bb", (1, 1))] {
        let (truth, shrinkage) = (pair.covariance()[at], bias.shrinkage());
        let figures = [
            (mean[at], Role::Red),
            (truth * shrinkage, Role::Magenta),
            (mean[at] / shrinkage, Role::Blue),
            (truth, Role::Green),
        ];
        table.row(chain([name.into()], figures.map(|(x, role)| Rich::new(significant(x, digits), role))));
    }
    table
}
