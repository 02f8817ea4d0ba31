//! One report with every kind of block, in every format.

use itertools::Itertools;

use super::phrase::{name, number, symbols};
use super::*;
use crate::text::{Rich, Role};

/// Has `text` in each place where a user's name can stand.
fn quoting(text: &str) -> Report {
    let mut headed = Table::new([(text, Align::Left), ("p", Align::Right)]);
    headed.labelled_row([name(text)], [number("-0.5")]);
    let short_row = (vec![Rich::new(text, Role::Evidence)], Link::about(3, "Its detail.".into()));
    let mut report = Report::default();
    report.title(text).heading(text).say(text).gap();
    report.passage([text.into(), "second".into()], Link { edges: vec![(0, 1)], ..Link::default() });
    report.formula(symbols("∑").subscript(name(text))).table(headed);
    report.table(Table::plain([Align::Left, Align::Right]).with_linked_rows([short_row]));
    report
}

#[test]
fn the_cursor_stops_on_passages_and_linked_rows() {
    let mut lines = Vec::new();
    let stops = quoting("Rain").lay_out(20, true, &mut lines);
    let shown = lines.iter().join("/");
    assert_eq!(shown, "Rain/Rain/Rain//Rain/second/sum_Rain/Rain     p/Rain  -0.5/Rain");
    let stops = stops.into_iter().map(|stop| (stop.lines, stop.link.node, stop.link.edges)).collect_vec();
    assert_eq!(stops, [(4..6, None, vec![(0, 1)]), (9..10, Some(3), vec![])]);
}

#[test]
fn a_name_sends_no_escape_code_to_a_panel_or_a_terminal() {
    let report = quoting("a\x1b[2J\nb");
    for lines in [report.lines(80, false), report.lines_with_whole_tables(80, false)] {
        let text = lines.iter().join("");
        assert_eq!(text.matches("a\u{fffd}[2J b").count(), 8, "{text}");
    }
}

#[test]
fn a_name_is_no_markup_in_markdown() {
    let expected = [
        r"# - \<b\>|",
        r"## - \<b\>|",
        r"\- \<b\>|",
        r"\- \<b\>|",
        "second",
        r"> ∑<sub>- \<b\>|</sub>",
        "| - \\<b\\>\\| | p |\n|---|--:|\n| - \\<b\\>\\| | -0.5 |",
        "|  |  |\n|---|--:|\n| - \\<b\\>\\| |  |\n",
    ];
    assert_eq!(markdown(&quoting("- <b>|")), expected.join("\n\n"));
    for (text, expected) in [("1. a", "1\\. a\n"), ("    a", "a\n"), ("1.5 a", "1.5 a\n")] {
        assert_eq!(markdown(Report::default().say(text)), expected);
    }
}

#[test]
fn a_name_is_no_command_in_latex() {
    let document = latex(&quoting(r"\x{&}%"));
    assert_eq!(document.matches(r"\textbackslash{}x\{\&\}\%").count(), 8, "{document}");
    assert!(document.contains("{lr}\n\\hline\n\\textbackslash{}x\\{\\&\\}\\% &  \\\\\n"), "{document}");
}

#[test]
fn a_wide_table_comes_in_parts_in_latex_and_each_has_the_labels() {
    for align in [Align::Right, Align::Left] {
        let columns = (10..22).map(|number| (format!("HEADINGS{number}"), align));
        let mut table = Table::new([("line".to_owned(), Align::Left)].into_iter().chain(columns));
        table.row((0..13).map(|number| format!("<{number}>")));
        let document = latex(Report::default().table(table));
        let headings = document.lines().filter(|line| line.starts_with("line & "));
        assert_eq!(headings.map(|line| line.matches("HEADINGS").count()).collect_vec(), [5, 5, 2]);
    }
}

#[test]
fn a_name_is_no_formula_in_csv() {
    let cell = "\"'=1,2\"";
    let expected =
        format!("{cell}\n{cell}\n{cell}\n\n{cell}\nsecond\n\"∑_=1,2\"\n{cell},p\n{cell},-0.5\n{cell},\n");
    assert_eq!(csv(&quoting("=1,2")), expected);
}

#[test]
fn names_give_way_before_numbers_do() {
    let mut table = Table::new([("node", Align::Left), ("p", Align::Right)]);
    table.row(["a rather long name", "0.00513"]);
    let lines: Vec<String> = table.lines(18, false).iter().map(Rich::to_string).collect();
    assert_eq!(lines, ["node             p", "a rather…  0.00513"]);
}

#[test]
fn the_widest_column_gives_way_first_and_none_past_its_least() {
    assert_eq!(fit_columns(&[(20, 6), (9, 6), (8, 8)], 30), [13, 9, 8]);
    assert_eq!(fit_columns(&[(20, 6), (9, 6), (8, 8)], 5), [6, 6, 8]);
}

#[test]
fn a_graph_is_cells_in_text_and_tikz_in_latex_and_nothing_in_csv() {
    use crate::model::{Finding, Model};

    let text = "nodes:\n  A&B: {p: 0.5}\n  C: {parents: [A&B], p: [0.1, 0.2]}";
    let network = Model::parse(text).unwrap().compile().unwrap();
    let mut report = Report::default();
    report.graph(&network, &[0, 1], &[(1, Finding::observed(0))].into_iter().collect());
    let drawn = "╭─────╮\n│ A&B │\n╰──┬──╯\n   │\n   ▼\n╭─────╮\n│ ● C │\n╰─────╯\n● observed\n";
    assert_eq!(markdown(&report), drawn.lines().map(|line| format!("    {line}\n")).collect::<String>());
    assert!(report.lines(80, true).iter().all(|line| line.to_string().is_ascii()));
    let document = latex(&report);
    assert!(document.contains(r"\usepackage{tikz}") && document.contains(r"{A\&B};"), "{document}");
    assert_eq!(csv(&report), "");
}
