//! What cannot be represented is refused with its file, line, node and reason.

use super::*;

/// Asserts that replacing `old` by `new` is refused at the line of the change, with all of `words`.
#[track_caller]
fn assert_refused(text: &str, old: &str, new: &str, words: &[&str]) {
    let line = text[..text.find(old).unwrap()].split('\n').count();
    assert_refused_at(&with(text, old, new), line, words);
}

#[track_caller]
fn assert_refused_at(text: &str, line: usize, words: &[&str]) {
    let error = read(text).unwrap_err().to_string();
    assert!(error.starts_with(&format!("text, line {line}: ")), "{error}");
    assert!(words.iter().all(|word| error.contains(word)), "{error}");
}

#[test]
fn bif() {
    assert_refused(BIF, "(no, spring)", "(no, winter)", &["`Wet`", "`no, winter` is given twice"]);
    assert_refused(BIF, "(no, spring)", "(no, fall)", &["`Wet`", "`fall`", "spring, summer, winter"]);
    assert_refused(BIF, "(no, spring)", "(no)", &["`Wet`", "a state of each parent"]);
    assert_refused(BIF, "0.3, 0.7", "0.3, 0.6", &["`Wet`", "`no, spring` sums to 0.9"]);
    assert_refused(BIF, "0.3, 0.7", "0,3 0,7", &["`Wet`", "needs 2 numbers but has 4"]);
    assert_refused(BIF, "0.3, 0.7", "0.3x, 0.7", &["`Wet`", "`0.3x`"]);
    assert_refused(BIF, "| Rain", "| Rainn", &["`Wet`", "did you mean `Rain`"]);
    assert_refused(BIF, "discrete[3]", "continuous;", &["`Season`", "`continuous`"]);
    assert_refused(BIF, "discrete[3]", "discrete[4]", &["`Season`", "lists 3"]);
    assert_refused(BIF, "table 0.5,", "table", &["`Season`", "needs 3 numbers but has 2"]);
    assert_refused(BIF, "variable Wet", "utility Wet", &["this block"]);
    assert_refused(BIF, "( \"Season\" )", "( Rain )", &["`Rain`", "two tables"]);
    let gate = with(BIF, "(no, spring) 0.3, 0.7;", "property function max;");
    for gate in [with(&gate, "max;", "max; default 0.5 0.5;"), gate] {
        assert_refused_at(&gate, 5, &["`Wet`", "`no, spring` is missing", "noisy-MAX"]);
    }
    assert_refused_at(
        &with(BIF, "probability ( Rain ) { default 0.25 0.75; }", ""),
        13,
        &["`Rain`", "no table"],
    );
    let cycle = with(BIF, "( Rain )", "( Rain | Wet )");
    assert_refused_at(&cycle, 13, &["Rain -> Wet -> Rain"]);
}

#[test]
fn xmlbif() {
    assert_refused(XMLBIF, "TYPE=\"nature\"", "TYPE=\"fuzzy\"", &["`Rain`", "`fuzzy`"]);
    assert_refused(XMLBIF, "0.25 0.75", "0.25", &["`Rain`", "needs 2 numbers but has 1"]);
    assert_refused(XMLBIF, "0.3 0.7", "0.3 seven", &["`Wet`", "`seven`"]);
    assert_refused(XMLBIF, "</TABLE></DEF", "</TABLE><DEFAULT/></DEF", &["`Rain`", "`<DEFAULT>`"]);
    assert_refused(XMLBIF, "</FOR>", "</GIVEN>", &["damaged"]);
    assert_refused_at("<html></html>", 1, &["`<html>`"]);
}

#[test]
fn entities_are_never_expanded() {
    let declared = with(XMLBIF, "<!ELEMENT", "<!ENTITY word \"Rain\"> <!ELEMENT");
    assert_refused(&declared, "<NAME>Rain", "<NAME>&word;", &["`&word;`"]);
}

#[test]
fn hugin() {
    for kind in ["continuous decision", "discrete function", "instance"] {
        assert_refused(NET, "node Season", &format!("{kind} Season"), &["`Season`", "cannot be read"]);
    }
    assert_refused(NET, "data = ( 0.25 0.75 )", "model_data = (Binomial(1, 0.5))", &["`Rain`", "expression"]);
    assert_refused(NET, "Wet | Rain Season", "Wet Rain | Season", &["`Wet`", "joint"]);
    assert_refused(NET, "Wet | Rain Season", "Wet Rain Season", &["`Wet`", "joint"]);
    assert_refused(NET, "0.25 0.75", "5 -1", &["`Rain`", "negative"]);
}

#[test]
fn genie() {
    for kind in ["maux", "noisyadder"] {
        assert_refused(XDSL, "</nodes>", &format!("<{kind} id=\"X\"/></nodes>"), &["`X`", kind]);
    }
    assert_refused(GATES, "no yes no", "no yes", &["`Ill`", "3 resulting states"]);
    assert_refused(GATES, "no yes no", "no yes maybe", &["`Ill`", "`maybe`"]);
    assert_refused(GATES, "0.5 0 0.5", "0.5 0 0.2", &["`Fever`", "row 1 of its parameters sums to 0.7"]);
    assert_refused_at(&with(GATES, "2 0 1<", "2 0 0<"), 12, &["`Fever`", "strengths"]);
}

#[test]
fn xdsl_from_agrum_is_refused_where_the_order_of_parents_matters() {
    assert_refused(XDSL, "\"GeNIe\"", "\"aGrUM 3.3.1\"", &["`Wet`", "aGrUM", "BIF"]);
    assert_refused(XDSL, "<smile", "<!--This network was created by pyAgrum 3--><smile", &["`Wet`", "aGrUM"]);
    let one_parent = with(&with(XDSL, "Rain Season", "Season"), "0.9 0.1 0.8 0.2 0.7 0.3 ", "");
    assert_eq!(table(&read(&with(&one_parent, "GeNIe", "aGrUM 3.3.1")).unwrap(), 2), &WET[6..]);
}

#[test]
fn diagrams() {
    let [xdsl, net, xmlbif, dne] = PICNICS;
    assert_refused(xdsl, "<parents>Fun<", "<parents>Sky<", &["`Day`", "`Sky` is not a utility"]);
    assert_refused(xdsl, "<parents>Fun<", "<parents>All<", &["`Day`", "part of itself"]);
    assert_refused(xdsl, "0.5 0.5 1", "0.5", &["`All`", "3 weights"]);
    assert_refused(xdsl, "id=\"All\"", "id=\"Sky\"", &["`Sky`", "twice"]);
    assert_refused(net, "(10 2)", "(10)", &["`Fun`", "needs 4 numbers but has 3"]);
    assert_refused_at(&with(net, "Go | Hint", "Go | Fare"), 4, &["`Go`", "`Fare` is a utility"]);
    assert_refused_at(&with(xmlbif, "<TABLE>-3</TABLE>", ""), 6, &["`Fare`", "no payoffs"]);
    assert_refused(dne, "node Fare", "AutoCompile = TRUE node Fare", &["`;`"]);
    assert_refused(dne, "UTILITY; discrete = FALSE;", "UTILITY; discrete = FALSE", &["`Fun`", "`;`"]);
    assert_refused(dne, "#1", "#2", &["`Fare`", "`#2`"]);
    assert_refused(dne, "functable = #1", "equation = \"Fare() = 1\"", &["`Fare`", "equation"]);
}

#[test]
fn numbers_and_time() {
    assert_refused(GROWTH, "Sun*0.5", "Sun*Sun", &["`Size`", "not linear"]);
    assert_refused(GROWTH, "Size =", "2*Size =", &["`Size`", "left of `=`"]);
    assert_refused_at(&with(GROWTH, "<smile", "<smile rejectoutliers=\"true\""), 3, &["`Sun`", "bounds"]);
    assert_refused(SEASONS, "order=\"1\"", "order=\"2\"", &["`Rain`", "order"]);
    assert_refused(SEASONS, "id=\"Rain\" order", "id=\"Place\" order", &["`Place`", "plate"]);
    for place in ["anchor", "terminal"] {
        assert_refused(SEASONS, "plate", place, &["`Rain`", place]);
    }
    assert_refused(TANK, "( Level, 0.25 )", "( Tap, 0.25 )", &["`Gauge`", "`Tap`"]);
    assert_refused(TANK, "(Gauge | Level)", "(Gauge | Level Tap)", &["`Gauge`", "needs 2 normals but has 1"]);
    assert_refused(TANK, "(Gauge | Level)", "(Gauge | Level T_Level)", &["`Gauge`", "a clone of its own"]);
    assert_refused(TANK, "(T_Tap)", "(T_Tap | T_Level)", &["`T_Tap`", "parent of `Tap`"]);
    assert_refused(TANK, ": Level", ": Levell", &["`T_Level`", "did you mean `Level`"]);
}

#[test]
fn uai() {
    assert_refused(UAI, "BAYES", "MARKOV", &["Markov network"]);
    assert_refused(UAI, "3 0 1 2", "3 0 7 2", &["no variable 7"]);
    assert_refused(UAI, "12\n", "10\n", &["`2`", "needs 12 numbers"]);
    assert_refused_at("BAYES 3 2 2 2 3\n1 0   # A\n1 1   # B\n3 0 1 2   # C\n", 4, &["aGrUM"]);
}

#[test]
fn netica_and_dsc() {
    let rain =
        |old, new, words: &[&str]| assert_refused_at(&with(DNE, old, new), 6, &[&["`Rain`"], words].concat());
    rain("NATURE", "ADVERSARY", &["`ADVERSARY`"]);
    rain("NATURE", "CONSTANT", &["constant that is a parent"]);
    rain("TRUE", "FALSE", &["continuous"]);
    rain("probs = (0.25, 0.75)", "equation = \"p(Rain) = 1/4\"", &["equation"]);
    assert_refused(DNE, "inputs = (, X)", "delays = ((1), (0))", &["`Wet`", "temporal"]);
    assert_refused(DNE, "(0.25, 0.75)", "(@undef, @undef)", &["`Rain`", "not filled in"]);
    assert_refused(DNE, "node Rain", "node Rain (tf)", &["`Rain`", "`tf`", "not defined"]);
    assert_refused(DNE, "parents = ();", "states = (a, b);", &["`Rain`", "given twice"]);
    assert_refused(DNE, "node Rain", "param Rain", &["`Rain`", "fragment"]);
    rain("NATURE", "DISCONNECTED", &["fragment"]);
    assert_refused(DSC, "(1, 1) :", "(0, 0) :", &["`Wet`", "given twice"]);
    assert_refused(DSC, "(1, 1) :", "", &["`Wet`", "a label"]);
    assert_refused(DSC, "(1, 1) :", "(1, 3) :", &["`Wet`", "`Season` has no state number 3"]);
    assert_refused(DSC, "(1, 1) :", "default :", &["`Wet`", "`default`"]);
}

#[test]
fn a_file_of_another_kind_is_named_for_what_it_is() {
    for (text, kind) in [
        ("net Lawn\n{\n HEADER = { ID = Lawn; };\n node Rain { TYPE = CPT; };\n};", "GeNIe's old DSL"),
        ("ID\n2\n2 2\nC D\n", "UAI influence diagram"),
        ("// ~->[DNET-1]->~\nnode Rain { states = (yes, no); };", "fragment of a Netica"),
        ("// ~->[CASE-1]->~\nRain Wet\nyes no\n", "Netica case file"),
        ("bnet \"Lawn\" { node Rain(finite-states) { } relation Rain { } }", "Elvira"),
        ("<?xml version=\"1.0\"?><ANALYSISNOTEBOOK/>", "XBN"),
        ("<ProbModelXML formatVersion=\"0.2\"/>", "OpenMarkov"),
        ("dag { Rain -> Wet }", "dagitty"),
        ("graph G { a -- b }", "Graphviz"),
        ("class,Wet\nyes,no\n", "table of data"),
        ("% weather\n@RELATION lawn\n", "table of data"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.starts_with("text: it is ") && error.contains(kind), "{error}");
    }
}

#[test]
fn counts_and_depths_past_a_limit_are_refused_before_memory_is_spent() {
    assert_refused(UAI, "3\n2 3", "1000000000000\n2 3", &["limit of 1,000,000 nodes"]);
    assert_refused(UAI, "2 3 2", "2 3000000000000 2", &["`1`", "too short"]);
    assert_refused(
        NET,
        "states = (",
        &format!("states = ({}", "a ".repeat(1_000_001)),
        &["limit of 1,000,000"],
    );
    assert_refused(NET, "( 0.25", &"(".repeat(100_000), &["limit of 64"]);
    assert_refused(XMLBIF, "<NETWORK>", &"<NETWORK>".repeat(100_000), &["limit of 64"]);
    let heirs: String = (0..20).map(|number| format!("node N{number} (long) {{}};")).collect();
    let class = format!("define node long {{ title = \"{}\"; }};", "x".repeat(1 << 20));
    assert_refused_at(&format!("bnet N {{ {class} {heirs} }};"), 1, &["limit of 16 MiB"]);
    let names: Vec<_> = (0..40).map(|number| format!("V{number} ")).collect();
    let variables: String =
        names.iter().map(|name| format!("variable {name}{{ type discrete [2] {{ a b }}; }}")).collect();
    let hub = format!("{variables} probability ({}) {{ default 0.5 0.5; }}", names.concat());
    assert_refused_at(&hub, 1, &["`V0`", "past the limit"]);
}

#[test]
fn a_large_file_is_read_alike_and_blames_its_first_fault() {
    let large = format!("{BIF}// {}", "padding ".repeat(100_000));
    assert_eq!(nodes(&read(&large).unwrap()), nodes(&read(BIF).unwrap()));
    assert_refused(&with(&large, "default 0.25", "default x"), "(no, summer)", "(no, fall)", &["`fall`"]);
}
