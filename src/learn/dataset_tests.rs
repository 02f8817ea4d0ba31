//! What each kind of column becomes.

use itertools::Itertools;

use super::dataset::{Dataset, Treatment};
use crate::io::ReadOptions;
use crate::io::table::{ColumnChoices, DataSource};
use crate::learn::network::NodeColumns;
use crate::progress::Progress;

fn read(text: &str) -> Result<Dataset, String> {
    let source = DataSource::pasted(text, ReadOptions::default());
    Dataset::read(&source, &ColumnChoices::default(), &Progress::default()).map_err(|error| error.to_string())
}

/// The states of a column called `name` with 600 rows, or why it has none.
fn outcome(name: &str, cell: impl Fn(usize) -> String) -> String {
    let rows = (0..600).map(|row| format!("{}\t{}\t{}\n", ["a", "b"][row % 2], row % 3, cell(row))).join("");
    let data = read(&format!("P\tQ\t{name}\n{rows}")).unwrap();
    match (data.treatment(2), NodeColumns::of(&data)) {
        (Treatment::LeftOut(reason), _) => reason.into(),
        (_, Ok(nodes)) => format!("{} ({})", nodes.variables[2].states.join("|"), data.gaps(2).unwrap()),
        (_, Err(error)) => error.to_string(),
    }
}

#[test]
fn a_few_spellings_become_states_and_gaps() {
    for (cells, expected) in [
        (&["No", " yes", "Yes ", "Yes", "NA", "null"][..], "Yes|No (200)"),
        (&["10", "2.0", "2", "NaN", "-", ""], "2|10 (300)"),
        (&["1", "2", "3+", "none"], "1|2|3+|none (0)"),
        (&["grade 10", "grade 9", "#DIV/0!"], "grade 9|grade 10 (200)"),
        (&["red", "red", "red.", "ｒｅｄ", "blue"], "blue|red (0)"),
        (&["AA", "Aa", "aa"], "AA|Aa|aa (0)"),
        (&["9007199254740992", "9007199254740993"], "9007199254740992|9007199254740993 (0)"),
        (&["*", "**"], "*|** (0)"),
        (&["0,5", "1,5"], "-inf to 1|1 to inf (0)"),
        (&["same", "SAME", ""], "never varies"),
        (&["", "?"], "is empty"),
        (&["2024-03-01", "1 Mar 2024", "3/1/24", "09:30"], "holds dates or times"),
    ] {
        assert_eq!(outcome("X", |row| cells[row % cells.len()].into()), expected);
    }
}

#[test]
fn many_values_become_intervals_or_are_left_out_with_the_reason() {
    let halves =
        |odd: &'static str| move |row: usize| if row == 500 { odd.into() } else { format!("{row}.5") };
    assert_eq!(outcome("X", halves("n/a")), "-inf to 150|150 to 300|300 to 449|449 to inf (1)");
    assert!(outcome("X", halves("<5")).contains("line 502: in column `X`, `<5` stands among numbers"));
    assert!(outcome("X", |row| format!("1,{row:03}")).contains("ambiguous"));
    assert_eq!(outcome("X", |row| (row * 7 % 600).to_string()), "names each row");
    let every = |step: usize| {
        move |row: usize| if row.is_multiple_of(step) { format!("{row}.5") } else { String::new() }
    };
    assert_eq!(outcome("X", every(60)), "is nearly empty");
    assert!(outcome("X", every(50)).ends_with("to inf (588)"));
    assert_eq!(outcome("Date", |row| (45_000 + row / 2).to_string()), "holds dates or times");
    assert_eq!(outcome("PatientID", |row| (row / 3).to_string()), "holds ids");
    assert_eq!(outcome("X", |row| (20_240_101 + row % 28).to_string()), "holds dates or times");
    assert_eq!(outcome("X", |row| format!("{row} kg")), "holds units or signs beside its numbers");
    assert!(outcome("X", |row| format!("seen by doctor {row}")).contains("free text"));
}

#[test]
fn rows_that_are_held_out_have_no_say_in_the_bins_and_keep_their_cells() {
    let mut data = read("X,Y\n1.5,a\n2.5,b\n100.5,a\n200.5,b\n").unwrap();
    data.treat(0, Treatment::Bins(2)).unwrap();
    assert!(data.treat(1, Treatment::Gaussian).unwrap_err().contains("`Y` holds words"));
    assert_eq!(data.survey(0).unwrap().variable.states[..], ["-inf to 50", "50 to inf"]);
    assert_eq!(data.histogram(0).iter().positions(|&cases| cases > 0.0).collect_vec(), [0, 5, 11]);
    let fold = data
        .reweighted(&(0..data.weights.len()).map(|row| data.weights[row] * f64::from(row < 2)).collect_vec());
    let survey = fold.survey(0).unwrap();
    assert_eq!(survey.variable.states[..], ["-inf to 2", "2 to inf"]);
    assert_eq!((survey.cells.get(3), fold.histogram(1)), (Some(1.0), vec![1.0, 1.0]));
}

#[test]
fn rows_that_are_no_cases_are_passed_over_or_refused() {
    let data = read("A survey,\nX,Y\na,1\n,\nb,2\nX,Y\na,2\nSource: the clinic,\n").unwrap();
    assert_eq!(
        (data.weights.len(), &*data.notes[0]),
        (3, "Passed over a remark or a second header on line 6, 8")
    );
    for label in ["Total", "Summe", "TOTAL (n=2)", "合計", "ИТОГО", "Mean"] {
        let error = read(&format!("X,Y\na,1\nb,2\n{label},3\n")).unwrap_err();
        assert!(error.contains(&format!("line 4: the row `{label}`")), "{error}");
    }
    for rows in [
        "Total,3\na,1\nb,2\nc,0",
        "a,1\nb,2\nMean,1.5\nSD,0.7",
        "a,1\nb,2\nSubtotal,3\nc,4\nSubtotal,4",
        "a,1\n,2\nTotal,3",
    ] {
        assert!(read(&format!("X,Y\n{rows}\n")).unwrap_err().contains("looks like a summary"), "{rows}");
    }
    assert_eq!(read("X,Y\npartial,1\npartial,2\ntotal,7\ntotal,4\n").unwrap().weights.len(), 4);
    assert!(read("a,b\nb,a\na,a\nb,b\n").unwrap_err().contains("put a row of column names above it"));
    for text in [
        "A survey,,\n\nSpring,,\nX,Y,Z\na,b,c\nd,e,f\ng,h,i\n",
        "X, Y, Z\n1, 9 Feb 2024, a b\n2, 8 Feb 2024, c\n3, 7 Feb 2024, a b\n",
    ] {
        assert_eq!(read(text).unwrap().columns.iter().map(|column| &column.name).join(""), "XYZ");
    }
    assert!(read("X,X\na,b\n").unwrap_err().contains("two columns are called `X`"));
    assert_eq!(
        *read("// ~->[CASE-1]->~\nIDnum NumCases X Y\n1 3 a b\n2 4 b *\n").unwrap().weights,
        [3.0, 4.0]
    );
}

#[test]
fn a_title_as_wide_as_a_table_of_words_is_not_its_header() {
    let names = |top: &str| {
        let data = read(&format!("{top}\n{}", "yes,yes\nno,no\nyes,no\n".repeat(4)))?;
        Ok::<_, String>((data.columns.iter().map(|column| &column.name).join(""), data.weights.len()))
    };
    for top in
        ["Shop survey, spring\nX,Y", "A survey,March\n\nX,Y", "Survey:,March\nBy:,Ann\nX,Y", "X,Y\n", "X, Y"]
    {
        assert_eq!(names(top), Ok(("XY".into(), 12)), "{top}");
    }
    assert_eq!(names("X,Y\n\nmaybe,no"), Ok(("XY".into(), 13)));
    assert!(names("Survey,March\nX,Y").unwrap_err().contains("line 2: `X, Y` is ambiguous"));
    assert!(names("X,Y\n\nformer,other").unwrap_err().contains("line 3: `former, other` is ambiguous"));
    let named = (0..12).map(|row| format!("P{row},{}\n", ["yes,f", "no,m"][row % 2])).join("");
    assert!(read(&format!("Survey,March,draft\nname,X,Y\n{named}")).unwrap_err().contains("ambiguous"));
}

#[test]
fn a_label_like_a_total_is_data_however_far_apart_it_comes() {
    let between = "partial,1\nnone,2\n".repeat(50_000);
    let text = format!("X,Y\n{between}total,1\n{between}total,2\n{between}");
    assert_eq!(read(&text).unwrap().weights.len(), 300_002);
}

#[test]
fn a_long_table_keeps_every_row_in_step() {
    let rows = (0..60_000)
        .map(|row| if row % 1000 == 0 { ",\n".into() } else { format!("x{},y{}\n", row % 3, row / 20_000) });
    let nodes = NodeColumns::of(&read(&format!("X,Y\n{}", rows.format(""))).unwrap()).unwrap();
    for (at, row) in (0..60_000).filter(|row| row % 1000 != 0).enumerate() {
        assert!(nodes.states(at).eq([(0, row % 3), (1, row / 20_000)]));
    }
}
