use std::sync::Arc;

use approx::assert_relative_eq;
use itertools::Itertools;
use rand::prelude::*;

use super::*;
use crate::infer::Engine;
use crate::infer::factor::Scaled;
use crate::infer::time::tests::{MEMORY, random_model, random_series, unrolled_findings};
use crate::model::Finding;
use crate::progress::Progress;
use crate::testing::seeded;

#[test]
fn every_working_ends_on_the_answer_of_the_engine() {
    let (mut answered, mut smoothed, progress) = ([0; 5], 0, &Progress::default());
    for seed in 0..1500 {
        let (rng, shape) = (&mut seeded(seed), seed as usize % 5);
        let (discrete, gaussian, is_markov) =
            [(3, 0, true), (4, 0, false), (0, 4, false), (2, 1, false), (1, 2, false)][shape];
        let model = random_model(rng, discrete, gaussian, is_markov);
        let series = random_series(rng, &model, false);
        let network = Arc::new(model.unrolled(series.steps + usize::from(rng.random::<bool>())).unwrap());
        let (findings, query) =
            (unrolled_findings(&model, &series, series.steps), rng.random_range(network.ids()));
        let engine = &mut Engine::new(network.clone(), MEMORY);
        let (Ok(layout), Ok(beliefs)) =
            (Layout::new(&network, &findings, Some(query)), engine.beliefs(&findings, &[query], progress))
        else {
            continue;
        };
        answered[shape] += 1;
        smoothed += usize::from(layout.asked < layout.last);
        if let Some(density) = beliefs.density(query) {
            let answer = KalmanTrace::new(&network, &findings, layout, progress).unwrap().answer;
            let expected = [density.mean(), density.variance()];
            assert_relative_eq!([answer.mean, answer.variance][..], expected[..], epsilon = 1e-9);
            continue;
        }
        let chain = Chain::new(network, findings.clone(), layout);
        let (forward, backward) = (chain.forward(progress).unwrap(), chain.backward(progress).unwrap());
        let (later, belief) = weighed(&forward[chain.layout.asked].updated, &backward[0]);
        let evidence = forward.iter().map(|step| step.total).product::<Scaled>() * later;
        let found = chain.marginal(query, &belief).into_iter().map(Scaled::to_f64).collect_vec();
        assert_relative_eq!(found[..], beliefs.of(query).unwrap()[..], epsilon = 1e-9);
        assert_relative_eq!(evidence.ln().unwrap(), beliefs.log_evidence, epsilon = 1e-9);

        let (trellis, mut with_path, mut nodes) =
            (chain.trellis(progress).unwrap(), findings.clone(), vec![]);
        for (step, &entry) in trellis.path.iter().enumerate() {
            for (node, &state) in chain.layout.state_at(step).into_iter().zip(&chain.entries[entry]) {
                with_path.add(node, chain.network.node(node), Finding::observed(state)).unwrap();
                nodes.push(node);
            }
        }
        let best = engine.most_probable(&findings, &nodes, progress).unwrap().log_joint;
        let score = trellis.scores[chain.layout.last][trellis.path[chain.layout.last]].ln().unwrap();
        let joint = engine.log_probability(&with_path, progress).unwrap();
        assert_relative_eq!([score, joint][..], [best; 2][..], epsilon = 1e-9);
    }
    assert!(answered.iter().all(|&count| count > 15) && smoothed > 150, "{answered:?} {smoothed}");
}
