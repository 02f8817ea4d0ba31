//! Two variables whose joint is a Gaussian or a mixture of Gaussians: its contours, and its slice.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use itertools::{Itertools, iproduct};

use super::gaussian::{Gaussian, GaussianError};
use super::{Density, DensitySum, Interval};

/// More components than this could not be drawn afresh for each key.
pub const MAX_COMPONENTS: usize = 128;
/// The probabilities that contours hold.
pub const RINGS: [f64; 4] = [0.5, 0.9, 0.95, 0.99];
/// Each way, in the grid on which a mixture's contours are traced.
const GRID_LINES: usize = 120;

/// One Gaussian of a mixture.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// What sets it apart, such as `Sex=male`.
    pub label: String,
    pub weight: f64,
    pub joint: Gaussian,
}

/// A component where the slice cuts it.
#[derive(Clone, Debug)]
pub struct Cut {
    pub label: String,
    pub prior: f64,
    /// The log density of the value at which it is cut.
    pub log_density: f64,
    pub posterior: f64,
}

/// Two variables, and what the first becomes once the second is known.
#[derive(Clone, Debug)]
pub struct Slice {
    /// The Gaussian or, of a mixture, the component that is likeliest at the slice.
    pub pair: Gaussian,
    pub at: f64,
    /// Of the first variable. Both have a density for each of `cuts`.
    pub marginal: DensitySum,
    pub conditional: DensitySum,
    /// The likeliest first.
    pub cuts: Vec<Cut>,
    /// The other variables that are fixed.
    pub given: Vec<String>,
    /// Empty for a variable that has none.
    pub units: [String; 2],
}

impl Slice {
    /// Cuts the joint of `a` and `b`, with `given` fixed, where `b` is `at`. A mixture can have none given.
    pub fn new<'a>(
        components: impl IntoIterator<Item = (&'a str, f64, &'a Gaussian)>,
        a: usize,
        (b, at): (usize, f64),
        given: &[(usize, f64)],
    ) -> Result<Self, GaussianError> {
        let (mut parts, mut fixed) = (Vec::new(), Vec::new());
        for (label, prior, joint) in components {
            let pair = joint.conditional(&[a, b], given)?;
            let conditional = pair.conditional(&[0], &[(1, at)])?.single(0);
            let log_density = pair.single(1).ln_inside(at).max(f64::MIN);
            parts.push((Cut { label: label.into(), prior, log_density, posterior: 0.0 }, pair, conditional));
            fixed = given.iter().map(|&(variable, _)| joint.names()[variable].clone()).collect();
        }
        // In logarithms, so that a slice far from every component still weighs them.
        let score = |cut: &Cut| cut.prior.ln() + cut.log_density;
        parts.sort_by(|one, other| score(&other.0).total_cmp(&score(&one.0)));
        let best = score(&parts[0].0);
        let total: f64 = parts.iter().map(|(cut, ..)| (score(cut) - best).exp()).sum();
        for (cut, ..) in &mut parts {
            cut.posterior = (score(cut) - best).exp() / total;
        }
        Ok(Self {
            pair: parts[0].1.clone(),
            at,
            marginal: DensitySum(parts.iter().map(|(cut, pair, _)| (cut.prior, pair.single(0))).collect()),
            conditional: DensitySum(
                parts.iter().map(|(cut, _, density)| (cut.posterior, *density)).collect(),
            ),
            cuts: parts.into_iter().map(|(cut, ..)| cut).collect(),
            given: fixed,
            units: Default::default(),
        })
    }

    pub fn is_mixed(&self) -> bool {
        self.cuts.len() > 1
    }

    /// The conditional of [`Self::pair`].
    pub fn likeliest(&self) -> Density {
        self.conditional.0[0].1
    }

    /// The joint density on the slice, where the first variable is `x`.
    pub fn joint_at(&self, x: f64) -> f64 {
        self.conditional.at(x) * self.cuts.iter().map(|cut| cut.prior * cut.log_density.exp()).sum::<f64>()
    }
}

pub type Contour = Vec<(f64, f64)>;

/// Several Gaussians over the same two variables, whose weights sum to 1.
#[derive(Debug, PartialEq)]
pub struct MixedPair {
    pub components: Vec<Component>,
    /// For each of [`RINGS`], the lines of equal density around the smallest region that holds so much.
    pub contours: [Vec<Contour>; 4],
}

impl MixedPair {
    pub fn new(components: Vec<Component>) -> Self {
        let bells = components.iter().map(Bell::new).collect_vec();
        let height = |point| bells.iter().map(|bell| bell.height(point)).sum::<f64>();
        // The grid leans with the heaviest component, or a strong correlation would fall between its lines.
        let heaviest = bells.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).expect("a component");
        let (origin, slope) = (heaviest.mean.0, heaviest.lean / heaviest.across);
        let xs = grid_lines(bells.iter().map(|bell| (bell.mean.0, bell.across)));
        let ys = grid_lines(bells.iter().map(|bell| {
            (bell.mean.1 - slope * (bell.mean.0 - origin), (bell.lean - slope * bell.across).hypot(bell.up))
        }));
        let node = |x: f64, y: f64| {
            let point = (x, y + slope * (x - origin));
            (point, height(point).max(f64::MIN_POSITIVE).ln())
        };
        let grid = xs.iter().map(|&x| ys.iter().map(|&y| node(x, y)).collect_vec()).collect_vec();
        let contours = levels(&bells, height).map(|level| trace(&grid, level.ln()));
        Self { components, contours }
    }

    /// The mean and the covariance of the whole.
    pub fn moments(&self) -> ([f64; 2], [[f64; 2]; 2]) {
        let expected = |of: &dyn Fn(&Gaussian) -> f64| -> f64 {
            self.components.iter().map(|component| component.weight * of(&component.joint)).sum()
        };
        let mean = [0, 1].map(|i| expected(&|joint| joint.mean()[i]));
        let entry = |i: usize, j: usize| {
            expected(&|one| one.covariance()[(i, j)] + (one.mean()[i] - mean[i]) * (one.mean()[j] - mean[j]))
        };
        (mean, [0, 1].map(|i| [0, 1].map(|j| entry(i, j))))
    }
}

/// A component with its Cholesky factor unpacked, to be evaluated many thousands of times.
struct Bell {
    weight: f64,
    mean: (f64, f64),
    across: f64,
    lean: f64,
    up: f64,
}

impl Bell {
    fn new(Component { weight, joint, .. }: &Component) -> Self {
        let (factor, mean) = (joint.factor(), (joint.mean()[0], joint.mean()[1]));
        Self { weight: *weight, mean, across: factor[(0, 0)], lean: factor[(1, 0)], up: factor[(1, 1)] }
    }

    fn height(&self, (x, y): (f64, f64)) -> f64 {
        let u = (x - self.mean.0) / self.across;
        let v = (y - self.mean.1 - self.lean * u) / self.up;
        self.weight * (-0.5 * (u * u + v * v)).exp() / (TAU * self.across * self.up)
    }
}

/// Lines that crowd around each mean, by its deviation, so that a narrow component is not missed.
fn grid_lines(spreads: impl ExactSizeIterator<Item = (f64, f64)>) -> Vec<f64> {
    let count = spreads.len();
    let lines =
        spreads.flat_map(|(mean, deviation)| Interval::around(mean, 4.5 * deviation).grid(GRID_LINES));
    lines.sorted_by(f64::total_cmp).step_by(count).collect()
}

/// For each of [`RINGS`], the height above which that much probability lies. A sunflower spiral gives each
/// component points of equal probability.
fn levels(bells: &[Bell], height: impl Fn((f64, f64)) -> f64) -> [f64; 4] {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let mut points = Vec::new();
    for bell in bells {
        let count = (4000.0 * bell.weight).ceil();
        for seed in (0..count as u32).map(f64::from) {
            let radius = (-2.0 * ((seed + 0.5) / count).ln()).sqrt();
            let (u, v) = (seed * GOLDEN_ANGLE).sin_cos();
            let x = bell.mean.0 + radius * bell.across * u;
            let y = bell.mean.1 + radius * (bell.lean * u + bell.up * v);
            points.push((height((x, y)), bell.weight / count));
        }
    }
    points.sort_by(|a, b| b.0.total_cmp(&a.0));
    RINGS.map(|mass| {
        let mut held = 0.0;
        let last = points.iter().find(|(_, weight)| {
            held += weight;
            held >= mass
        });
        last.map_or(0.0, |(height, _)| *height)
    })
}

/// Marching squares, over points with their heights. A crossing is named by the nodes inside and outside it.
fn trace(grid: &[Vec<((f64, f64), f64)>], level: f64) -> Vec<Contour> {
    let node = |(i, j): (usize, usize)| grid[i][j];
    let mut next = BTreeMap::new();
    for (i, j) in iproduct!(1..grid.len(), 1..grid[0].len()) {
        let corners = [(i - 1, j - 1), (i, j - 1), (i, j), (i - 1, j)];
        let corner = |at: usize| corners[at % 4];
        let is_inside = |at: usize| node(corner(at)).1 >= level;
        for exit in (0..4).filter(|&at| is_inside(at) && !is_inside(at + 1)) {
            let entry = (exit + 2..).find(|&at| is_inside(at)).expect("a corner is inside");
            next.insert((corner(exit), corner(exit + 1)), (corner(entry), corner(entry - 1)));
        }
    }
    let mut contours = Vec::new();
    while let Some(&start) = next.keys().next() {
        let crossings = std::iter::successors(Some(start), |crossing| next.remove(crossing));
        let place = |(inside, outside)| {
            let ((from, high), (to, low)) = (node(inside), node(outside));
            let share = (high - level) / (high - low);
            (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
        };
        contours.push(crossings.map(place).collect());
    }
    contours
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn component(weight: f64, mean: [f64; 2]) -> Component {
        let joint = Gaussian::pair(["a", "b"], mean, [[1e-4, 0.99], [0.99, 1e4]]).unwrap();
        Component { label: String::new(), weight, joint }
    }

    #[test]
    fn humps_far_apart_each_get_the_rings_of_their_own_gaussian() {
        let mixed = MixedPair::new(vec![component(0.5, [1e6, 0.0]), component(0.5, [1e6 + 5.0, 0.0])]);
        for (mass, contours) in RINGS.into_iter().zip(&mixed.contours) {
            assert_eq!(contours.len(), 2);
            for (Component { joint, .. }, contour) in mixed.components.iter().zip(contours) {
                for &(x, y) in contour {
                    let outside = joint.density(&[x, y]) / joint.density(joint.mean());
                    assert_relative_eq!(outside, 1.0 - mass, max_relative = 0.05);
                }
            }
        }
    }

    #[test]
    fn a_slice_reweighs_the_components_however_far_out() {
        let components = [component(0.75, [0.0, 0.0]), component(0.25, [1.0, 100.0])];
        let slice =
            |at| Slice::new(components.iter().map(|c| ("", c.weight, &c.joint)), 0, (1, at), &[]).unwrap();
        assert_relative_eq!(slice(50.0).cuts[0].posterior, 0.75, max_relative = 1e-12);
        assert_relative_eq!(
            slice(6050.0).cuts[1].posterior,
            3.0 * (-60f64).exp(),
            epsilon = 0.0,
            max_relative = 1e-9
        );
        let joint: f64 = components.iter().map(|c| c.weight * c.joint.density(&[0.003, 30.0])).sum();
        assert_relative_eq!(slice(30.0).joint_at(0.003), joint, max_relative = 1e-9);
    }
}
