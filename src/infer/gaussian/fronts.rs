//! The structure of a sparse elimination: its order, and the variables that each step involves.

use smallvec::SmallVec;

use crate::infer::InferError;

pub type Variables = SmallVec<[usize; 6]>;

/// The step that eliminates one variable.
#[derive(Clone, Default)]
pub struct Front {
    /// The steps of the variables involved, from the latest down to this one. Without the last, it is the separator.
    pub columns: Variables,
    /// The scopes whose first variable to go is this one.
    pub scopes: Variables,
    /// The steps that hand on what they leave to this one.
    pub children: Variables,
    pub descendants: usize,
}

impl Front {
    pub fn separator(&self) -> &[usize] {
        &self.columns[..self.columns.len() - 1]
    }
}

/// An elimination tree.
pub struct Fronts {
    /// For each variable, the step that eliminates it.
    pub step_of: Vec<usize>,
    pub steps: Vec<Front>,
}

impl Fronts {
    /// For `count` variables, of which each of `scopes` must meet in some front. `limit` is in bytes.
    pub fn new(count: usize, scopes: &[Variables], limit: u64) -> Result<Self, InferError> {
        let step_of = minimum_degree_order(count, scopes, limit)?;
        let mut steps = vec![Front::default(); count];
        for (index, scope) in scopes.iter().enumerate() {
            if let Some(first) = scope.iter().map(|&variable| step_of[variable]).min() {
                steps[first].scopes.push(index);
            }
        }
        let mut seen_at = vec![usize::MAX; count];
        for step in 0..count {
            let Front { scopes: own, children, .. } = &steps[step];
            let own = own.iter().flat_map(|&scope| &scopes[scope]).map(|&variable| step_of[variable]);
            let inherited = children.iter().flat_map(|&child| steps[child].separator()).copied();
            let is_new = |&column: &usize| std::mem::replace(&mut seen_at[column], step) != step;
            let mut columns: Variables = inherited.chain(own).chain([step]).filter(is_new).collect();
            columns.sort_by(|a, b| b.cmp(a));
            steps[step].columns = columns;
            if let Some(&parent) = steps[step].separator().last() {
                steps[parent].children.push(step);
                steps[parent].descendants += steps[step].descendants + 1;
            }
        }
        Ok(Self { step_of, steps })
    }
}

/// The step of each variable, by approximate minimum degree. Min-fill finds better orders, but a Gaussian front costs
/// only the square of its width, so that search would take longer than the elimination.
fn minimum_degree_order(count: usize, scopes: &[Variables], limit: u64) -> Result<Vec<usize>, InferError> {
    let mut holders = vec![Variables::new(); count];
    for (index, scope) in scopes.iter().enumerate() {
        scope.iter().for_each(|&variable| holders[variable].push(index));
    }
    // The upper triangle of the moral graph, with its diagonal, column by column.
    let (mut starts, mut neighbours, mut seen_at) = (vec![0], Vec::new(), vec![usize::MAX; count]);
    for (variable, holders) in holders.iter().enumerate() {
        for &other in holders.iter().flat_map(|&scope| &scopes[scope]).chain([&variable]) {
            if other <= variable && std::mem::replace(&mut seen_at[other], variable) != variable {
                neighbours.push(other);
            }
        }
        neighbours[starts[variable]..].sort_unstable();
        starts.push(neighbours.len());
    }
    let (_, step_of, info) = amd::order(count, &starts, &neighbours, &amd::Control::default())
        .expect("the pattern is well formed");
    // A column and a number for each entry of the factor, and two copies of the widest front.
    let needed = 16.0 * (info.lnz as f64 + (info.d_max as f64).powi(2));
    if needed > limit as f64 { Err(InferError::Memory { needed, limit }) } else { Ok(step_of) }
}
