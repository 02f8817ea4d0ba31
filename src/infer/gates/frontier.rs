//! The chance that some gates, the *signs*, are each at a given level, when their causes are independent.
//!
//! The causes are summed out one a step. The *frontier* has an axis for each open sign: whether the causes so far have
//! brought it to its level, or left it below. Each link changes the frontier in place.

use itertools::Itertools;
use multiversion::multiversion;

use crate::infer::factor::{Scalar, Scaled};
use crate::progress::{Cancelled, Progress};

/// No entry exceeds 1, so underflow cannot have touched a result above this. A smaller one is computed again in
/// [`Scaled`] numbers.
const LEAST_DOUBLE: f64 = 1e-250;

/// The chances that one effect stays below a sign's level, and that it is at that level.
#[derive(Clone, Copy, PartialEq)]
pub struct Link<W = f64> {
    below: W,
    at: W,
}

impl<W: Scalar> Link<W> {
    pub fn new(effect: &[W], level: usize) -> Self {
        Self { below: effect[..level].iter().fold(W::ZERO, |sum, &p| sum + p), at: effect[level] }
    }
}

pub struct Sign {
    pub leak: Link<Scaled>,
    /// The step of each of its causes, with a link for each state. There is at least one.
    pub links: Vec<(usize, Vec<Link>)>,
}

#[derive(Clone, Default)]
struct Step<'a> {
    /// The leaks of the signs that open here. Each adds an axis, which changes slowest.
    opens: Vec<Link<Scaled>>,
    /// Each with the axis of its sign.
    links: Vec<(usize, &'a [Link])>,
    /// The axes that close here, from the slowest.
    closes: Vec<usize>,
    axes: usize,
}

pub struct Sweep<'a>(Vec<Step<'a>>);

impl<'a> Sweep<'a> {
    pub fn new(signs: impl Iterator<Item = &'a Sign>, steps: usize) -> Self {
        let (signs, mut linked) = (signs.collect_vec(), vec![Vec::new(); steps]);
        for (sign, own) in signs.iter().enumerate() {
            own.links.iter().for_each(|(step, links)| linked[*step].push((sign, &links[..])));
        }
        let (mut open, mut left) = (Vec::new(), signs.iter().map(|sign| sign.links.len()).collect_vec());
        let mut steps = vec![Step::default(); steps];
        for (step, linked) in steps.iter_mut().zip(linked) {
            for (sign, links) in linked {
                let axis = open.iter().position(|&other| other == sign).unwrap_or(open.len());
                if axis == open.len() {
                    open.push(sign);
                    step.opens.push(signs[sign].leak);
                }
                step.links.push((axis, links));
                left[sign] -= 1;
            }
            (step.axes, step.closes) =
                (open.len(), open.iter().positions(|&sign| left[sign] == 0).rev().collect());
            open.retain(|&sign| left[sign] > 0);
        }
        Self(steps)
    }

    /// The size of the frontier at each step.
    pub fn sizes(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|step| (step.axes as f64).exp2())
    }

    /// P(signs), where each cause has `weights` that sum to at most 1.
    pub fn total(&self, weights: &[Vec<Scaled>], progress: &Progress) -> Result<Scaled, Cancelled> {
        match self.forward::<f64>(weights, |_| {}, progress)? {
            total if total >= LEAST_DOUBLE => Ok(total.widen()),
            _ => self.forward(weights, |_| {}, progress),
        }
    }

    /// For each cause, P(signs | state) in each state that has a weight.
    pub fn likelihoods(
        &self,
        weights: &[Vec<Scaled>],
        progress: &Progress,
    ) -> Result<Vec<Vec<Scaled>>, Cancelled> {
        let likelihoods = self.backward::<f64>(weights, progress)?;
        let mut pairs = likelihoods.iter().flatten().zip(weights.iter().flatten());
        if pairs.all(|(p, weight)| weight.is_zero() || p.to_f64() >= LEAST_DOUBLE) {
            return Ok(likelihoods);
        }
        self.backward::<Scaled>(weights, progress)
    }

    /// Shows the frontier to `visit` before each cause acts on it.
    fn forward<W: Scalar>(
        &self,
        weights: &[Vec<Scaled>],
        mut visit: impl FnMut(&[W]),
        progress: &Progress,
    ) -> Result<W, Cancelled> {
        let (mut frontier, mut spare) = (vec![W::new(1.0)], Default::default());
        for (step, weights) in self.0.iter().zip(weights) {
            progress.check()?;
            for leak in &step.opens {
                let (half, [below, at]) = (frontier.len(), [leak.below, leak.at].map(W::narrow));
                frontier.extend_from_within(..);
                frontier[..half].iter_mut().for_each(|p| *p = *p * below);
                frontier[half..].iter_mut().for_each(|p| *p = *p * at);
            }
            visit(&frontier);
            step.mix::<W, false>(weights, &mut frontier, &mut spare, |_, _| {});
            for stride in step.closes.iter().map(|axis| 1 << axis) {
                let half = frontier.len() / 2;
                for start in (0..half).step_by(stride) {
                    frontier.copy_within(2 * start + stride..2 * (start + stride), start);
                }
                frontier.truncate(half);
            }
        }
        Ok(frontier[0])
    }

    /// Takes the transpose of each step of [`Self::forward`], from the last.
    fn backward<W: Scalar>(
        &self,
        weights: &[Vec<Scaled>],
        progress: &Progress,
    ) -> Result<Vec<Vec<Scaled>>, Cancelled> {
        let mut earlier = Vec::new();
        self.forward(weights, |frontier: &[W]| earlier.push(frontier.to_vec()), progress)?;
        let (mut frontier, mut spare, mut likelihoods) = (vec![W::new(1.0)], Default::default(), Vec::new());
        for ((step, weights), earlier) in self.0.iter().zip(weights).zip(earlier).rev() {
            progress.check()?;
            for stride in step.closes.iter().rev().map(|axis| 1 << axis) {
                let mut wider = vec![W::ZERO; 2 * frontier.len()];
                for (pair, reached) in wider.chunks_mut(2 * stride).zip(frontier.chunks(stride)) {
                    pair[stride..].copy_from_slice(reached);
                }
                frontier = wider;
            }
            let mut own = vec![dot(&earlier, &frontier).widen(); weights.len()];
            step.mix::<W, true>(weights, &mut frontier, &mut spare, |state, later| {
                own[state] = dot(&earlier, later).widen()
            });
            likelihoods.push(own);
            for leak in step.opens.iter().rev() {
                let (half, [below, at]) = (frontier.len() / 2, [leak.below, leak.at].map(W::narrow));
                let (lower, upper) = frontier.split_at_mut(half);
                lower.iter_mut().zip(upper).for_each(|(p, q)| *p = *p * below + *q * at);
                frontier.truncate(half);
            }
        }
        likelihoods.reverse();
        Ok(likelihoods)
    }
}

impl Step<'_> {
    /// Averages over the cause what each of its states makes of the frontier. `visit` sees that for each state that
    /// changes it.
    fn mix<W: Scalar, const TRANSPOSED: bool>(
        &self,
        weights: &[Scaled],
        frontier: &mut Vec<W>,
        [sum, copy]: &mut [Vec<W>; 2],
        mut visit: impl FnMut(usize, &[W]),
    ) {
        const INERT: Link = Link { below: 1.0, at: 0.0 };
        let acts = |state: usize| {
            !weights[state].is_zero() && self.links.iter().any(|(_, links)| links[state] != INERT)
        };
        let idle =
            W::narrow((0..weights.len()).filter(|&state| !acts(state)).map(|state| weights[state]).sum());
        sum.clear();
        sum.extend(frontier.iter().map(|&p| p * idle));
        let last = (0..weights.len()).rfind(|&state| acts(state));
        for state in (0..weights.len()).filter(|&state| acts(state)) {
            if Some(state) != last {
                copy.clone_from(frontier);
            }
            let changed = if Some(state) == last { &mut *frontier } else { &mut *copy };
            for &(axis, links) in &self.links {
                apply::<W, TRANSPOSED>(changed, 1 << axis, links[state]);
            }
            visit(state, changed);
            let weight = W::narrow(weights[state]);
            sum.iter_mut().zip(changed.iter()).for_each(|(sum, &p)| *sum = *sum + p * weight);
        }
        std::mem::swap(frontier, sum);
    }
}

/// Lets one effect act on the sign whose axis has `stride`.
#[multiversion(targets("x86_64+avx2"))]
fn apply<W: Scalar, const TRANSPOSED: bool>(frontier: &mut [W], stride: usize, link: Link) {
    // A short stride is vectorised only if the compiler knows it.
    match stride {
        1 => apply_at::<W, TRANSPOSED>(frontier, 1, link),
        2 => apply_at::<W, TRANSPOSED>(frontier, 2, link),
        4 => apply_at::<W, TRANSPOSED>(frontier, 4, link),
        8 => apply_at::<W, TRANSPOSED>(frontier, 8, link),
        _ => apply_at::<W, TRANSPOSED>(frontier, stride, link),
    }
}

#[inline(always)]
fn apply_at<W: Scalar, const TRANSPOSED: bool>(frontier: &mut [W], stride: usize, link: Link) {
    let [below, at, up_to] = [link.below, link.at, link.below + link.at].map(W::new);
    for pair in frontier.chunks_exact_mut(2 * stride) {
        let (lower, upper) = pair.split_at_mut(stride);
        for (p, q) in lower.iter_mut().zip(upper) {
            (*p, *q) = if TRANSPOSED {
                (*p * below + *q * at, *q * up_to)
            } else {
                (*p * below, *q * up_to + *p * at)
            };
        }
    }
}

fn dot<W: Scalar>(a: &[W], b: &[W]) -> W {
    // Separate lanes let the sums run side by side.
    const LANES: usize = 8;
    let mut sums = [W::ZERO; LANES];
    for (a, b) in a.chunks(LANES).zip(b.chunks(LANES)) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (&a, &b))| *sum = *sum + a * b);
    }
    sums.into_iter().fold(W::ZERO, |total, sum| total + sum)
}
