//! `draw`, and `W` on the graph and on the plots.

use quick_xml::events::Event;

use crate::support::{SMALL, Sandbox, assert_shows, examples, explorer};

const HOSTILE: &str = r#"
nodes:
  "<b>&amp; \"q\"": {states: ["]]>", "\\N $5 100%"], p: [0.25, 0.75]}
  "警报\e[2J": {parents: ["<b>&amp; \"q\""], p: [0.5, 0.1]}
"#;

/// The text of each `text` element of a well-formed SVG file.
#[track_caller]
fn texts(svg: &str) -> Vec<String> {
    assert!(!svg.contains("NaN") && !svg.contains("inf\""), "{svg}");
    let (mut reader, mut texts) = (quick_xml::Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(start) if start.name() == quick_xml::events::BytesStart::new("text").name() => {
                let from = reader.buffer_position() as usize;
                let raw = &svg[from..from + svg[from..].find('<').unwrap()];
                texts.push(quick_xml::escape::unescape(raw).unwrap().into_owned());
            }
            Event::Eof => return texts,
            _ => {}
        }
    }
}

#[track_caller]
fn assert_holds(svg: &str, expected: &[&str]) {
    let texts = texts(svg);
    for text in expected {
        assert!(texts.iter().any(|found| found == text), "{text:?} is not among {texts:?}");
    }
}

#[track_caller]
fn drawn(sandbox: &Sandbox, arguments: &str, file: &str) -> String {
    sandbox.text(&format!("{arguments} -o {file} --force"));
    sandbox.read(file)
}

#[test]
fn every_kind_of_node_and_finding_has_its_numbers() {
    let sandbox = Sandbox::new();
    for (arguments, expected) in [
        ("burglary -e JohnCalls=true -e MaryCalls=true", &["28.4%", "71.6%", "observed"][..]),
        ("burglary --do Alarm=true", &["forced", "90.0%", "cut by intervention"]),
        ("burglary --soft JohnCalls=0.8,0.2 -e Alarm!=true", &["likelihood 0.8 : 0.2", "ruled out"]),
        ("oil", &["22.5", "known by then", "best depends on what is known"]),
        ("umbrella", &["step before", "At step 0."]),
        ("umbrella -e Umbrella@0=true -e Umbrella@1=true", &["88.3%"]),
        ("burglary --plain -e Alarm=true", &["observed: true"]),
    ] {
        assert_holds(&drawn(&sandbox, &format!("draw {arguments}"), "out.svg"), expected);
    }
    sandbox.write("normal.yaml", "nodes:\n  X: {unit: cm, normal: {mean: 170, sd: 7}}");
    assert_holds(&drawn(&sandbox, "draw normal.yaml", "out.svg"), &["170 ± 7 cm", "170"]);
    for example in examples() {
        assert!(!texts(&drawn(&sandbox, &format!("draw {example}"), "out.svg")).is_empty());
    }
}

#[test]
fn names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("net.yaml", HOSTILE);
    let [svg, tex, dot] = ["a.svg", "a.tex", "a.dot"].map(|file| drawn(&sandbox, "draw net.yaml", file));
    assert_holds(&svg, &["<b>&amp; \"q\"", "]]>", "\\N $5 100%", "警报\u{fffd}[2J", "25.0%"]);
    assert!(tex.contains(r"{\textbackslash{}N \$5 100\%};") && tex.contains(r"\uni{8B66}{警}"), "{tex}");
    assert!(dot.contains(r#"<b>&lt;b&gt;&amp;amp; "q""#) && dot.contains(r">\\N $5 100%<"), "{dot}");
    assert!(![svg, tex, dot].concat().contains('\x1b'));
}

#[test]
fn a_network_with_no_tables_or_no_room_for_an_answer_is_still_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.yaml", "nodes:\n  A: {}\n  B: {parents: [A]}");
    assert_eq!(texts(&drawn(&sandbox, "draw bare.yaml -e B=true", "out.svg")), ["A", "B", "observed: true"]);
    let roots = (0..40).map(|a| format!("  R{a}: {{p: 0.5}}\n"));
    let pair = |a, b| format!("  C{a}_{b}: {{parents: [R{a}, R{b}], p: [0.1, 0.2, 0.3, 0.4]}}\n");
    let pairs = || (0..40).flat_map(|a| (0..a).map(move |b| (a, b)));
    let nodes: String = roots.chain(pairs().map(|(a, b)| pair(a, b))).collect();
    sandbox.write("hard.yaml", format!("nodes:\n{nodes}"));
    let findings: String = pairs().map(|(a, b)| format!(" -e C{a}_{b}=true")).collect();
    assert_eq!(sandbox.json(&format!("draw hard.yaml{findings} -o out.dot"))["beliefs"], false);
}

#[test]
fn nothing_is_replaced_or_drawn_wrong_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("old.svg", "mine");
    sandbox.assert_refused("draw asia -o old.svg", 1, &["--force"]);
    sandbox.assert_refused("coins -o old.svg", 1, &["--force"]);
    assert_eq!(sandbox.read("old.svg"), "mine");
    sandbox.assert_refused("draw asia -o new.png", 2, &[".svg, .tex or .dot"]);
    sandbox.write("sure.yaml", "nodes:\n  A: {p: 1}");
    sandbox.assert_refused("draw sure.yaml -e A=false -o new.svg", 1, &["impossible"]);
}

#[test]
fn commands_save_their_plots() {
    let sandbox = Sandbox::new();
    for (arguments, expected) in [
        ("coins --tosses 10,500", &["m/N", "% of trials", "bell curve"][..]),
        ("coins --stack", &["m/N"]),
        ("gaussian --mean 0,0 --cov '1,0.8;0.8,1' --given x2=1", &["x1", "x2", "density"]),
        ("conjugate beta-bernoulli --prior a=0.5,b=0.5 --values 1,1", &["prior", "posterior"]),
    ] {
        assert_holds(&drawn(&sandbox, arguments, "out.svg"), expected);
    }
}

#[test]
fn the_explorer_writes_what_shows() {
    let sandbox = Sandbox::new();
    for (at, (keys, expected)) in [
        ("4", &["0.513%", "observed"][..]),
        ("4 n", &["0.513%"]),
        ("1", &["share of heads", "measured"]),
        ("2", &["child", "parent"]),
        ("3", &["belief now (posterior)"]),
        ("3 ]", &["prior"]),
    ]
    .into_iter()
    .enumerate()
    {
        let (mut explorer, file) = (explorer("burglary", SMALL), format!("{at}.svg"));
        explorer.press(keys).press("W Ctrl-U").paste(sandbox.root().join(&file).to_str().unwrap());
        assert_shows(explorer.press("Enter"), "Wrote");
        assert_holds(&sandbox.read(&file), expected);
    }
}
