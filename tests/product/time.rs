//! Networks that repeat in time: nodes at steps in every command, and `track`.

use crate::support::{Sandbox, assert_number};

const TWO_UMBRELLAS: f64 = 0.883_357_041_251_778;

#[test]
fn a_network_is_unrolled_to_the_last_step_that_any_argument_names() {
    let sandbox = Sandbox::new();
    let answer = sandbox.json("query umbrella Rain@1 -e Umbrella@0=true -e Umbrella@1!=false");
    assert_number(&answer["marginals"]["Rain@1"]["true"], TWO_UMBRELLAS);
    let nodes = |arguments| sandbox.json(arguments)["marginals"].as_object().unwrap().len();
    assert_eq!(
        ["query umbrella", "query umbrella --do Rain@2=true", "query umbrella --steps 5"].map(nodes),
        [2, 6, 10]
    );
    assert_eq!(sandbox.json("independent umbrella Rain@0 Rain@1 --given Rain@7")["independent"], false);
    sandbox.text("steps umbrella Rain@0 --order Rain@3,Rain@2");
}

#[test]
fn a_wrong_step_is_answered_with_what_to_type() {
    let sandbox = Sandbox::new();
    for (arguments, words) in [
        ("query umbrella Rain", "`Rain@0`"),
        ("query umbrella -e Umbrella=true", "`Umbrella@0`"),
        ("query umbrella Rain@-1", "from `Rain@0` to `Rain@499999`"),
        ("query umbrella Rain@1000000000000", "`track`"),
        ("query umbrella Rain@5 --steps 3", "--steps 6"),
        ("query umbrella --steps 0", "from 1"),
        ("query umbrella --steps 9999999", "500,000 steps"),
        ("mpe burglary --steps 3", "`Rain@-1`"),
    ] {
        sandbox.assert_refused(arguments, 2, &[words]);
    }
}

#[test]
fn check_counts_one_step() {
    let text = Sandbox::new().text("check umbrella");
    assert!(text.contains("2 nodes, 2 edges (1 from the step before), 5 numbers"), "{text}");
}

#[test]
fn the_library_unrolls_for_each_question() {
    let model = bayescope::load("umbrella").unwrap();
    let mut inference = model.inference().unwrap();
    let (_, first_day) = model.scenarios().next().unwrap();
    assert_eq!(inference.posteriors(&first_day).unwrap().len(), 2);
    let evidence = first_day.observe("Umbrella@1", "true");
    assert!((inference.posterior("Rain@40", &evidence).unwrap()["true"] - 0.5).abs() < 1e-12);
    assert!((inference.posterior("Rain@1", &evidence).unwrap()["true"] - TWO_UMBRELLAS).abs() < 1e-12);
    assert!(inference.posterior("Rain", &evidence).unwrap_err().to_string().contains("`Rain@0`"));
}
