//! The YAML network format: what it reads, what it refuses, and what it writes.

use bayescope::{Evidence, Format, Model};

use crate::support::{Sandbox, assert_number, examples, node, structure as model, table};

const SKY: &str = "nodes:\n  Sky: {p: {sun: 1/2, rain: 25%, snow: 2.5e-1}}\n";

fn yaml(model: &Model) -> String {
    model.write(Format::Yaml).unwrap().text
}

fn load(text: &str) -> Result<Model, String> {
    Model::parse(text).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(text: &str, line: usize, words: &str) {
    let error = load(text).unwrap_err();
    assert!(error.starts_with(&format!("text, line {line}: ")) && error.contains(words), "{error}");
}

#[test]
fn every_way_of_writing_a_table_gives_the_same_numbers() {
    let tables = [
        "p: {sun: 0.9, rain: 0.3, snow: 0.3}",
        "p: {SNOW: 30%, ' rain': 3/10, Sun: [0.9, 0.1]}",
        "p: [[0.9, 0.1], {false: 0.7, true: 0.3}, 0.3]",
        "p: {sun: 0.9}\n    otherwise: 0.3",
        "p: {sun: 0.9, rain: &wet [0.3, 0.7], snow: *wet}",
        "p: [\n      '0.9', '0.3', '0.3'\n    ]",
        "p: [0.9,  # sun's ☀ ]\n    0.3,\n  '0.3'\n]",
        "p: {  # [\n    sun: 0.9,\n    \"rain\": [0.3,\n    0.7],\n    snow: 0.3,\n    }",
    ];
    for written in tables {
        let text = format!("{SKY}  Mood:\n    parents: [sky]\n    {written}\n");
        for text in [format!("\u{feff}---\n{text}"), text.replace('\n', "\r\n"), text] {
            assert_eq!(table(&model(&text), 1), [0.9, 0.1, 0.3, 0.7, 0.3, 0.7], "{text}");
        }
    }
}

#[test]
fn names_keep_their_spelling_and_are_written_as_text() {
    let read = model("nodes:\n  null: {states: [yes, 01, 1.10, null, ~, 0x1F, 警报], p: {01: 1}}\n");
    assert_eq!(node(&read, 0).states(), ["yes", "01", "1.10", "null", "~", "0x1F", "警报"]);
    let written = yaml(&read);
    assert!(written.contains(r#"states: ["yes", "01", "1.10", "null", "~", "0x1F", 警报]"#), "{written}");
    assert_eq!(model(&written), read);
}

#[test]
fn a_name_longer_than_a_yaml_key_may_be_is_still_written() {
    let (name, state) = ("x".repeat(2000), "y".repeat(2000));
    let parent = format!("A: {{states: [{state}, b], p: [0.5, 0.5]}}");
    let scenario = format!("scenarios: {{S: {{evidence: {{? {name} : true}}}}}}");
    let long =
        model(&format!("nodes:\n  {parent}\n  ? {name}\n  : {{parents: [A], p: [0.9, 0.2]}}\n{scenario}"));
    assert_eq!(node(&long, 1).name(), name);
    assert_eq!(model(&yaml(&long)), long);
}

#[test]
fn a_label_may_hold_commas_unless_it_can_be_read_in_two_ways() {
    let text = |first: &str, second: &str, label: &str| {
        format!(
            "nodes:\n  A: {{states: {first}}}\n  B: {{states: {second}}}\n  C:\n    parents: [A, B]\n    p: {{'{label}': 1}}\n    otherwise: 0\n"
        )
    };
    let ranges = model(&text("['(0,5]', '(5,9]']", "[x, 'y, z']", "(5,9], y, z"));
    assert_eq!(table(&ranges, 2), [0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    assert_refused(&text("[a, 'a, b']", "['b, c', c]", "a, b, c"), 6, "two ways");
    let clashing = model(&text("[a, 'a, b']", "['b, c', c]", "a, c"));
    assert_eq!(model(&yaml(&clashing)), clashing);
}

#[test]
fn an_error_names_the_line_the_node_and_the_fix() {
    let mood = |rest: &str| format!("{SKY}  Mood:\n    parents: [Sky]\n    p:\n      sun: 0.9\n{rest}");
    assert_refused(&mood("      rain: 0.3\n"), 6, "node `Mood`: the row for `snow` is missing; add it");
    assert_refused(&mood("      sun: 0.3\n"), 7, "the row for `sun` is given twice");
    assert_refused(&mood("      rain: [0.3, 0.6]\n      snow: 0\n"), 7, "sums to 0.9");
    assert_refused(&mood("      rain: [0.3, 0.6, 0.1]\n"), 7, "needs 2 numbers but has 3");
    assert_refused(&mood("      rain: .nan\n"), 7, "`.nan` is not a number");
    assert_refused(&mood("      fog: 0.3\n"), 7, "its states are sun, rain, snow");
    assert_refused(&mood("    otherwize: 0.3\n"), 7, "did you mean `otherwise`?");
    assert_refused(&mood("\train: 0.3\n"), 7, "tab");
    assert_refused(&format!("{SKY}  B: {{parents: [Skye]}}\n"), 3, "did you mean `Sky`?");
    assert_refused(&format!("{SKY}  Sky: {{p: 0.5}}\n"), 3, "defined twice");
    assert_refused(&format!("{SKY}  B: {{states: [no, yes], p: 0.9}}\n"), 3, "lone number");
    assert_refused("nodes:\n  A:\n  B:\n  C: {parents: [A, B], p: {true, true: 1}}\n", 4, "quote the label");
    assert_refused("nodes:\n  Hen: {parents: [Egg]}\n  Egg: {parents: [Hen]}\n", 2, "Hen -> Egg -> Hen");
    assert_refused("nodes:\nA: {p: 0.5}\n", 2, "indent it under `nodes`");
    assert_refused("nodes:\n  A:\n    p:0.5\n", 3, "a space after the colon");
    assert_refused("nodes:\n  A: {p:0.5}\n", 2, "a space after the colon");
    assert_refused("nodes:\n  A: {p: 0.5\n  B: {p: 0.5}\n", 3, "bracket");
    assert_refused("format:\u{a0}1\nnodes:\n", 1, "no-break space");
    assert_refused("later: 1\nformat: 3\n", 2, "newer");
    assert_refused(&format!("{SKY}scenarios:\n  Wet:\n    evidence: {{Sky: hail}}\n"), 5, "scenario `Wet`");
    assert_refused(
        &format!("{SKY}decision:\n  options: [a, b]\n  payoffs: {{a: 1}}\n"),
        5,
        "`b` has no payoff",
    );
    assert_eq!(load("# nothing\n").unwrap_err(), "text: the network has no nodes");
}

#[test]
fn a_slip_in_a_decision_a_number_or_a_step_is_named() {
    let slips = [
        (
            "{parents: [Sky], normal: {mean: 0, sd: 1}}",
            "`Sky` has states, so it needs a row for each, such as `sun: {",
        ),
        ("{normal: {mean: 0, std: 1}}", "unknown key `std`; write `sd`"),
        ("{normal: {mu: 0, sigma: 1}}", "unknown key `mu`; write `mean`"),
        ("{normal: {mean: 0}}", "an `sd` or a `variance`"),
        ("{normal: {mean: 0, sd: 1, variance: 1}}", "both `sd` and `variance`"),
        ("{normal: {mean: 0, sd: -1}}", "cannot be negative"),
        ("{normal: {slopes: {Sky: 1}, sd: 1}}", "no Gaussian node among `parents`"),
        ("{parents: [B@t-1]}", "which is written `B@-1`"),
        ("{parents: [B(t-1)]}", "which is written `B@-1`"),
        ("{parents: [B@-2]}", "which is written `B@-1`"),
        ("{parents: [B]}", "its own past is `B@-1`"),
        ("{parents: [B@-1], p: [0.7, 0.3]}", "needs a `first` table"),
        (
            "{parents: [B@-1, Sky], otherwise: 1, first: {sun: 1}}",
            "in `first`, the row for `rain` is missing",
        ),
        ("{p: 0.5, first: 0.5}", "no parent from the step before"),
        ("{options: [a, b], p: [0.5, 0.5]}", "`p` does not go with `options`"),
        ("{parents: [Sky], utility: {sun: 1, rain: 2}}", "the row for `snow` is missing"),
        ("{parents: [Sky], utility: {sun: 1, rain: 2, snow: }}", "`snow`, the payoff is missing"),
        ("{bounds: [0, 10, 5], p: [0.5, 0.5]}", "rise or fall in order"),
        ("{states: [a, b], bounds: [0, 1], p: [0.5, 0.5]}", "need 3 bounds"),
        ("{static: often, p: 0.5}", "should be true or false"),
    ];
    for (node, cause) in slips {
        let text = format!("{SKY}  B: {node}\n");
        assert_refused(&text, 3, "node `B`: ");
        assert_refused(&text, 3, cause);
    }
}

#[test]
fn only_a_key_of_the_second_format_asks_for_it() {
    let nodes = [
        ("{options: [a, b]}", "options: [a, b]"),
        ("{utility: 5}", "utility: 5"),
        ("{normal: }", "normal: {}"),
        ("{bounds: [-inf, 0, Infinity], p: [0.5, 0.5]}", "bounds: [-.inf, 0, .inf]"),
        ("{static: yes, p: 0.5}", "static: true"),
        ("{parents: [B@-1], p: [0.7, 0.3], first: 0.5}", "parents: [B@-1]"),
    ];
    for (node, line) in nodes {
        let read = model(&format!("{SKY}  B: {node}\n"));
        let written = yaml(&read);
        assert!(written.starts_with("format: 2\n") && written.contains(line), "{written}");
        assert_eq!(model(&written), read);
    }
    assert!(yaml(&model(&format!("{SKY}  B: {{static: no}}\n"))).starts_with("format: 1\n"));
}

#[test]
fn a_name_that_yaml_cannot_take_bare_is_told_to_go_in_quotes() {
    assert_refused("nodes:\n  Age: {states: [<5, >=5], p: [0.3, 0.7]}", 2, "in quotes");
}

#[test]
fn deep_nesting_and_runaway_aliases_are_refused_by_name() {
    assert_refused(&format!("nodes:\n  A: {}", "[".repeat(100_000)), 2, "limit of 64 levels");
    let levels: String = (1..40).map(|level| format!("&a{level} [*a{0}, *a{0}], ", level - 1)).collect();
    assert_refused(&format!("nodes: [&a0 x, {levels}]"), 1, "aliases repeat more than the limit");
}

#[test]
fn a_file_may_give_the_structure_alone() {
    let structure = model("nodes:\n  A:\n  B: {states: [x, y, z], parents: [A]}\n");
    assert!(structure.nodes().all(|node| node.table().is_none()));
    assert_eq!(model(&yaml(&structure)), structure);
}

#[test]
fn ten_causes_take_eleven_numbers() {
    let causes: Vec<_> = (0..10).map(|cause| format!("C{cause}")).collect();
    let roots: String = causes.iter().map(|cause| format!("  {cause}: {{p: 0.5}}\n")).collect();
    let (parents, strengths) = (causes.join(", "), ["0.2"; 10].join(", "));
    let sandbox = Sandbox::new();
    sandbox.write(
        "or.yaml",
        format!("nodes:\n{roots}  E: {{parents: [{parents}], noisy_or: [{strengths}], leak: 0.01}}\n"),
    );
    assert_number(&sandbox.json("query or.yaml E")["marginals"]["E"]["false"], 0.99 * 0.9f64.powi(10));
}

#[test]
fn a_scenario_holds_every_kind_of_finding() {
    let findings = "    query: B\n    evidence: {A: true}\n    ruled_out: {Sky: [snow]}\n    soft: {Sky: [1, 2, 3]}\n    do: {B: false}\n";
    let read = model(&format!("{SKY}  A: {{p: 0.5}}\n  B: {{p: 0.5}}\nscenarios:\n  All:\n{findings}"));
    let sky = Evidence::new().rule_out("Sky", "snow").likelihood("Sky", [1.0, 2.0, 3.0]);
    assert_eq!(read.scenarios().next(), Some(("All", sky.observe("A", "true").intervene("B", "false"))));
    assert!(yaml(&read).contains("query: B"));
    assert_eq!(model(&yaml(&read)), read);
}

#[test]
fn each_example_tells_its_story_with_the_known_answer() {
    let sandbox = Sandbox::new();
    let answers = [
        ("burglary", "John called", "Burglary", "true", 0.005_129_858_13),
        ("sprinkler", "The grass is wet", "Rain", "true", 0.4581 / 0.6471),
        ("student", "A poor grade", "Intelligence", "high", 0.0276 / 0.3496),
        ("monty-hall", "The host opens door 3", "Car", "door 2", 2.0 / 3.0),
        ("medical-test", "One positive test", "Disease", "present", 0.00099 / 0.05094),
    ];
    for (example, scenario, node, state, p) in answers {
        assert_number(
            &sandbox.json(&format!("query {example} {node} --scenario '{scenario}'"))["marginals"][node]
                [state],
            p,
        );
    }
    assert!(examples().count() > answers.len());
    for name in examples() {
        let example = bayescope::load(&name).unwrap();
        assert!(example.description().is_some() && example.scenarios().len() > 1, "{name}");
        assert_eq!(model(&yaml(&example)), example);
    }
}

#[test]
fn the_schema_offers_the_keys_that_are_read() {
    let schema: serde_json::Value = serde_json::from_str(&Sandbox::new().text("print schema")).unwrap();
    let places = [
        (&schema, "zzz: 1"),
        (&schema["definitions"]["node"], "nodes:\n  A:\n    zzz: 1"),
        (&schema["definitions"]["normal"], "nodes:\n  A:\n    normal:\n      zzz: 1"),
        (&schema["definitions"]["scenario"], "scenarios:\n  A:\n    zzz: 1"),
        (&schema["definitions"]["decision"], "decision:\n  zzz: 1"),
    ];
    for (part, text) in places {
        let keys: Vec<_> = part["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        let error = load(text).unwrap_err();
        assert!(error.ends_with(&format!(" has {}", keys.join(", "))), "{error}");
    }
}
