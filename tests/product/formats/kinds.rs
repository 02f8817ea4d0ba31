//! Decisions, numbers and time in other tools' files, each held to the same model in YAML.

use bayescope::Format;

use super::*;

#[track_caller]
fn assert_reads_as(text: &str, nodes: &str, warnings: &[&str]) {
    let yaml = |model: &Model| {
        let text = model.write(Format::Yaml).unwrap().text;
        let lines = text[text.find("nodes:").unwrap()..].split_inclusive('\n');
        lines.filter(|line| !line.starts_with("    position: ")).collect::<String>()
    };
    let model = read(text).unwrap();
    assert_eq!(yaml(&model), yaml(&read(&format!("nodes:{nodes}")).unwrap()));
    assert_eq!(model.warnings().len(), warnings.len(), "{:?}", model.warnings());
    assert!(
        model.warnings().iter().zip(warnings).all(|(found, word)| found.contains(word)),
        "{:?}",
        model.warnings()
    );
}

const PICNIC: &str = "
  Sky: {p: {dry: 0.75, wet: 0.25}}
  Hint: {states: [good, bad], parents: [Sky], p: [[0.8, 0.2], [0.4, 0.6]]}
  Go: {options: [out, in], parents: [Hint]}
  Fun: {parents: [Sky, Go], utility: [10, 2, -20, -1e-7]}
  Fare: {utility: -3}";

#[test]
fn one_diagram_reads_alike_from_four_formats() {
    let [xdsl, net, xmlbif, dne] = PICNICS;
    assert_reads_as(xdsl, PICNIC, &["weight"]);
    for text in [net, xmlbif, dne] {
        assert_reads_as(text, PICNIC, &[]);
    }
    let known = "<DEFINITION><FOR>Go</FOR><GIVEN>Hint</GIVEN></DEFINITION>";
    assert_reads_as(&with(xmlbif, known, &known.repeat(2)), PICNIC, &[]);
    let free = with(PICNIC, "-3", "0");
    assert_reads_as(&with(net, "data = -3;", ""), &free, &["payoffs of 0"]);
    assert_reads_as(&with(dne, "functable = #1;", ""), &free, &["payoffs of 0"]);
    assert_reads_as(&with(dne, "#1", "@imposs"), &free, &["`@imposs`"]);
}

const TANK_NODES: &str = "
  Tap: {states: [on, off], parents: [Tap@-1], p: [[0.9, 0.1], [0.2, 0.8]], first: [0.25, 0.75]}
  Level:
    parents: [Level@-1, Tap]
    normal:
      on: {mean: 2, slopes: {Level@-1: 1}, variance: 1}
      off: {mean: -1, slopes: {Level@-1: 0.5}, variance: 0}
    first: {on: {mean: 5, variance: 4}, off: {mean: 5, variance: 4}}
  Gauge: {parents: [Level], normal: {mean: 0, slopes: {Level: 1}, variance: 0.25}}";

#[test]
fn a_clones_potential_is_the_first_step() {
    assert_reads_as(TANK, TANK_NODES, &[]);
    let even = with(TANK_NODES, "[0.25, 0.75]", "[0.5, 0.5]");
    assert_reads_as(&with(TANK, "data = (0.25 0.75);", ""), &even, &["equal chances"]);
}

#[test]
fn a_clone_that_is_no_parent_still_gives_the_first_step() {
    let text =
        "net {} node A { states = (x y); } node B { states = (x y); } temporal T_A : A {} temporal T_B : B {}
        potential (T_A) { data = (1 0); } potential (A | T_A) { data = (0 1 1 0); }
        potential (T_B | T_A) { data = (0.5 0.5 0.3 0.7); } potential (B | A) { data = (0.1 0.9 0.3 0.7); }";
    let a = "\n  A: {states: [x, y], parents: [A@-1], p: [[0, 1], [1, 0]], first: [1, 0]}\n  B: {states: [x, y], ";
    let b = "parents: [A, A@-1], p: [[0.1, 0.9], [0.1, 0.9], [0.3, 0.7], [0.3, 0.7]], first: [[0.5, 0.5], [0.3, 0.7]]}";
    assert_reads_as(text, &[a, b].concat(), &["no difference is added to B"]);
    let b = "parents: [A], p: [[0.1, 0.9], [0.3, 0.7]]}";
    assert_reads_as(&with(text, "0.5 0.5", "0.1 0.9"), &[a, b].concat(), &[]);
}

#[test]
fn genie_lists_the_step_before_last_and_gives_deviations() {
    let seasons = "
  Place: {p: {coast: 0.5, desert: 0.5}, static: true}
  Rain:
    states: [yes, no]
    parents: [Place, Rain@-1]
    p: [[0.7, 0.3], [0.4, 0.6], [0.2, 0.8], [0.05, 0.95]]
    first: [[0.6, 0.4], [0.1, 0.9]]";
    assert_reads_as(SEASONS, seasons, &[]);
    let growth = "
  Sun: {normal: {mean: 5, variance: 4}}
  Size: {parents: [Sun], normal: {mean: 1, slopes: {Sun: -0.5}, variance: 25}}";
    assert_reads_as(GROWTH, growth, &[]);
}

#[test]
fn bounds_values_and_units_come_with_their_states() {
    let net = |fields: &str| format!("net {{}} node X {{ {fields} }} potential (X) {{ data = (0.5 0.5); }}");
    let dne = |fields: &str| format!("bnet N {{ node X {{ {fields} probs = (0.5, 0.5); }}; }};");
    let agrum = |fast: &str| {
        let variable = format!(
            "<NAME>X</NAME><PROPERTY>fast = X{fast}</PROPERTY><OUTCOME>1</OUTCOME><OUTCOME>2</OUTCOME>"
        );
        let table = "<DEFINITION><FOR>X</FOR><TABLE>0.5 0.5</TABLE></DEFINITION>";
        format!("<BIF><NETWORK><VARIABLE>{variable}</VARIABLE>{table}</NETWORK></BIF>")
    };
    let node = |fields: &str| format!("\n  X: {{{fields}, p: [0.5, 0.5]}}");
    for (text, fields) in [
        (
            net("subtype = interval; state_values = (0 5 infinity);"),
            "states: [0 to 5, 5 to infinity], bounds: [0, 5, inf]",
        ),
        (net("states = (a b); subtype = number; state_values = (1 10);"), "states: [a, b], values: [1, 10]"),
        (dne("discrete = FALSE; levels = (9, 5, 0); units = \"km\";"), "bounds: [9, 5, 0], unit: km"),
        (dne("states = (a, b); levels = (1, 1);"), "states: [a, b], values: [1, 1]"),
        (agrum("[0,1.5,3]"), "states: [1, 2], bounds: [0, 1.5, 3]"),
        (agrum("[1,2]"), "values: [1, 2]"),
        (agrum("[2]"), "states: [1, 2]"),
    ] {
        assert_reads_as(&text, &node(fields), &[]);
    }
    let unordered = dne("discrete = FALSE; states = (a, b); levels = (0, 9, 5);");
    assert_reads_as(&unordered, &node("states: [a, b]"), &["left out"]);
}

#[test]
fn a_format_that_cannot_hold_a_node_names_those_that_can() {
    let acting = format!("nodes:{PICNIC}\n  Tan: {{parents: [Go], p: [0.5, 0.1]}}");
    let mixed = format!("nodes:{PICNIC}\n  Heat: {{normal: {{mean: 0, sd: 1}}}}");
    for (text, format, node, able) in [
        (
            &*acting,
            Format::Bif,
            "`Go`",
            "XMLBIF (.xml) or Hugin NET (.net) or GeNIe XDSL (.xdsl) or Netica DNE (.dne)",
        ),
        (&acting, Format::Uai, "`Go`", "Netica DNE (.dne)"),
        (GROWTH, Format::Dne, "`Sun`", "Hugin NET (.net) or GeNIe XDSL (.xdsl)"),
        (&mixed, Format::Xdsl, "`Heat`", "Hugin NET (.net)"),
        (SEASONS, Format::Net, "`Rain`", "GeNIe XDSL (.xdsl)"),
        (TANK, Format::Xdsl, "`Level`", "write YAML (.yaml)"),
    ] {
        let error = read(text).unwrap().write(format).unwrap_err().to_string();
        assert!(error.contains(node) && error.ends_with(able), "{error}");
    }
}

#[test]
fn a_decision_that_acts_on_nothing_is_left_out_of_bif() {
    let written = read(PICNICS[1]).unwrap().write(Format::Bif).unwrap();
    assert!(written.notes[0].contains("1 decision, 2 utility nodes"), "{:?}", written.notes);
    assert_reads_as(&written.text, &PICNIC[..PICNIC.find("  Go").unwrap()], &[]);
}

#[test]
fn the_order_of_decisions_is_drawn_and_hugin_is_given_their_memory() {
    let nodes = "
  Code: {p: 0.5}
  Noise: {p: 0.5}
  Look: {options: [a, b], parents: [Code, Noise]}
  Guess: {options: [a, b]}
  Prize: {parents: [Code, Guess], utility: [1, 0, 0, 1]}";
    let model = read(&format!("nodes:{nodes}")).unwrap();
    for (format, parents) in [
        (Format::Xdsl, "Look"),
        (Format::Dne, "Look"),
        (Format::Net, "Look, Code"),
        (Format::XmlBif, "Look, Code"),
    ] {
        let written = model.write(format).unwrap();
        assert!(written.notes.iter().any(|note| note.contains("Look -> Guess")), "{:?}", written.notes);
        assert_reads_as(
            &written.text,
            &with(nodes, "[a, b]}", &format!("[a, b], parents: [{parents}]}}")),
            &[],
        );
    }
}

#[test]
fn a_drawing_tells_the_kinds_and_the_step_before_apart() {
    let dot = |text| read(text).unwrap().write(Format::Dot).unwrap().text;
    for piece in ["node [shape=ellipse]", "\"Go\" [shape=box]", "\"Fun\" [shape=diamond]"] {
        assert!(dot(PICNICS[1]).contains(piece), "{piece}");
    }
    assert!(
        dot(TANK).contains("\"Level\" -> \"Level\" [style=dashed")
            && dot(TANK).contains("\"Tap\" -> \"Level\";")
    );
}
