//! A Gaussian's contours, its marginal and conditional, and the bias of its estimated covariance.

use super::{Axis, Chart, Stroke, density_axis};
use crate::analysis::distributions::gaussian::{axis_name, conditional_name, marginal_name, observation};
use crate::stats::bias::Bias;
use crate::stats::gaussian::Gaussian;
use crate::stats::pair::{Contour, RINGS, Slice};
use crate::stats::{Density, DensitySum, Interval};
use crate::text::Role;
use crate::text::number::Between;

/// From this many rows on, three contours stay apart.
const ROOMY: u16 = 18;
/// With up to this many points to a row, each can have a cell to itself.
const FEW_PER_ROW: usize = 4;

/// The contours of the first two variables in `height` rows, over `points`.
pub fn contours(pair: &Gaussian, [across, up]: [Interval; 2], points: Vec<(f64, f64)>, height: u16) -> Chart {
    let chart = Chart::new(Axis::new(&pair.names()[0], across), Axis::new(&pair.names()[1], up));
    ringed(chart, |ring| vec![pair.ellipse(RINGS[ring]).collect()], points, height)
}

/// `lines` gives the contours for a place in [`RINGS`].
fn ringed(
    chart: Chart,
    lines: impl Fn(usize) -> Vec<Contour>,
    points: Vec<(f64, f64)>,
    height: u16,
) -> Chart {
    // A contour hides the dots in the cells that it crosses, which in a small class would be most of them.
    let is_few = points.len() <= FEW_PER_ROW * usize::from(height);
    let (dots, crosses) = if is_few { (Vec::new(), points) } else { (points, Vec::new()) };
    let name = |points: &[_]| if points.is_empty() { "" } else { "data" };
    let mut chart = chart.dots(name(&dots), Role::Plain, dots);
    let (mut legend, rings): (_, &[_]) = match height {
        ..ROOMY => ("inner 50%, outer 95%", &[0, 2]),
        _ => ("rings hold 50%, 90%, 99%", &[0, 1, 3]),
    };
    for line in rings.iter().flat_map(|&ring| lines(ring)) {
        chart = chart.line(std::mem::take(&mut legend), Role::Green, Stroke::Solid, line);
    }
    chart.crosses(name(&crosses), Role::Plain, crosses)
}

/// The [`contours`], with the line along which they are cut. A mixture brings its own, as `mixed`.
pub fn sliced(
    slice: &Slice,
    mixed: Option<[Vec<Contour>; 4]>,
    spans: [Interval; 2],
    points: Vec<(f64, f64)>,
    height: u16,
) -> Chart {
    let [across, up] = [0, 1].map(|at| Axis::new(axis_name(slice, at), spans[at]));
    let lines = |ring: usize| match &mixed {
        Some(contours) => contours[ring].clone(),
        None => vec![slice.pair.ellipse(RINGS[ring]).collect()],
    };
    ringed(Chart::new(across, up), lines, points, height).level(&observation(slice), Role::Red, slice.at)
}

pub fn single(name: &str, density: &Density, marked: Option<Between>) -> Chart {
    let chart = Chart::new(Axis::new(name, density.bulk()), density_axis(density.peak(), true));
    let chart = chart.marked(Some(name), marked, &DensitySum::from(*density));
    chart.density(&format!("p({name})"), Role::Blue, Stroke::Solid, density, 1.0)
}

pub fn marginal_and_conditional(
    slice: &Slice,
    span: Interval,
    marked: Option<Between>,
    details: bool,
) -> Chart {
    let (Slice { marginal, conditional, .. }, names) = (slice, slice.pair.names());
    let [before, after] = if details {
        [marginal_name(slice), conditional_name(slice)]
    } else {
        [format!("{} unknown", names[1]), format!("knowing {}", observation(slice))]
    };
    // A conditional far sharper than the marginal runs off the top, so that both keep their shape.
    let top = conditional.peak().clamp(marginal.peak(), 8.0 * marginal.peak());
    Chart::new(Axis::new(axis_name(slice, 0), span), density_axis(top, details))
        .mixture(&before, Role::Blue, Stroke::Dashed, marginal, 1.0)
        .marked(details.then_some(&names[0]), marked, conditional)
        .mixture(&after, Role::Red, Stroke::Solid, conditional, 1.0)
}

/// The running means of both estimates of the first variable's variance.
pub fn bias(bias: &Bias, pair: &Gaussian) -> Chart {
    let (truth, shrinkage) = (pair.covariance()[(0, 0)], bias.shrinkage());
    let running: Vec<_> = bias.running_mean(pair).map(|(done, mean)| (done as f64, mean[(0, 0)])).collect();
    let corrected: Vec<_> = running.iter().map(|&(done, mean)| (done, mean / shrinkage)).collect();
    let gap = truth * (1.0 - shrinkage);
    let settled = running[running.len() / 5..].iter().chain(&corrected[running.len() / 5..]);
    let span =
        settled.fold(Interval::new(truth - 1.7 * gap, truth + 0.7 * gap), |span, &(_, y)| span.including(y));
    let name = format!("samples of N = {}", bias.sample_size);
    let samples = Axis::new(name, Interval::new(0.0, bias.samples as f64)).whole();
    Chart::new(samples, Axis::new(format!("var({})", pair.names()[0]), span))
        .line("mean ML estimate", Role::Red, Stroke::Solid, running)
        .level("(N−1)/N Σ", Role::Magenta, truth * shrinkage)
        .line("corrected", Role::Blue, Stroke::Dashed, corrected)
        .level("true Σ", Role::Green, truth)
}
