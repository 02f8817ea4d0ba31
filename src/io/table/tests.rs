//! Whole tables, as people save them.

use itertools::Itertools;

use super::*;
use crate::io::{FileError, ReadOptions};
use crate::model::{NodeId, Variable};
use crate::progress::Progress;

fn pasted(text: &str) -> DataSource {
    DataSource::pasted(text, ReadOptions::default())
}

fn column(text: &str, name: Option<&str>) -> Result<(Vec<f64>, u64), String> {
    let (progress, mut numbers) = (Progress::default(), Vec::new());
    let mut read = || {
        let reader =
            RowReader::open(&pasted(text), TableContent { columns: name.as_slice(), words: &[] }, &progress)?;
        let column = reader.choose(name)?;
        reader.numbers(&[column], |row| {
            numbers.push(row[0]);
            Ok(())
        })
    };
    read().map(|count| (numbers, count.skipped)).map_err(|error| error.to_string())
}

fn pasted_cases<'a>(
    text: &str,
    variables: &[Variable],
    progress: &'a Progress,
) -> Result<Cases<'a>, FileError> {
    let variables = variables.iter().collect_vec();
    Cases::open(&pasted(text), &variables, &ColumnChoices::default(), progress)
        .map_err(|(OpenError::File(error) | OpenError::NearMiss { error, .. })| error)
}

fn cases(text: &str, variables: &[Variable]) -> Result<Vec<Vec<(NodeId, usize)>>, FileError> {
    let (progress, mut all) = (Progress::default(), Vec::new());
    let cases = pasted_cases(text, variables, &progress)?;
    let nodes = cases.nodes();
    cases.each(|_, case| {
        case.map(|case| all.push(observed(&nodes, case.states).collect())).map_err(|fault| fault.in_file(""))
    })?;
    Ok(all)
}

#[test]
fn one_column_of_numbers_is_found_in_every_layout() {
    let tables = [
        "name,height\nAnn,161.5\nBob,1.25\nCy,168",
        "name;HEIGHT\r\nAnn;161,5\r\n;\r\nBob;1,250\r\nCy;168\r\n",
        "name\theight\nAnn\t161,5\nBob\t1,25\nCy\t168\n",
        "Survey, by height\n\nname , height\n\"Lee, Ann\", \"161.5\"\nBob, 1.25\nCy, 168,\n",
        "sep=;\nThe class;\n;\nname;height\nAnn;161,5\nBob;1,25\nCy;168",
        ",height\n0,161.5\n1,1.25\n2,168",
        "Class survey\nheight\n161,5\n1,25\n168",
        "\"Survey 2024, spring\"\n\nheight\n\"161,5\"\n\"1,25\"\n168",
        "height\n323/2\n125%\n168",
        "```csv\r\nheight\r\n１６１．５\r\n1.25\r\n168\r\n```",
        "Table 1.2\nheight\n161.5\n1.25\n168",
        "Year,2024\n\nname,height\nAnn,161.5\nBob,1.25\nCy,168",
        "Date,2024-03-01\n,\nname,height\nAnn,161.5\nBob,1.25\nCy,168",
        "height\n\"161,5\"\n\"1,25\"\n168",
    ];
    for (table, name) in tables.into_iter().cartesian_product([None, Some("height")]) {
        assert_eq!(column(table, name), Ok((vec![161.5, 1.25, 168.0], 0)), "{table:?} {name:?}");
    }
    for bare in ["161.5\n1.25\n168", "161,5\n1,25\n168", "A title\n\nx10\n161.5\n1.25\n168"] {
        assert_eq!(column(bare, None), Ok((vec![161.5, 1.25, 168.0], 0)), "{bare:?}");
    }
    assert_eq!(column("a,b\nx,NA\ny,2\nz,?\nw", None), Ok((vec![2.0], 3)));
}

#[test]
fn what_is_wrong_or_ambiguous_is_named_with_its_line() {
    let refusals = [
        ("h\n\n1\ntall\n2", "line 4: in column `h`, `tall` is not a number"),
        ("h\ntall\n1\n2", "line 2: in column `h`, `tall`"),
        ("Height (cm)\nunknown\n1\n2", "line 2: in column `Height (cm)`, `unknown`"),
        ("Body height\n-\n1\n2", "line 2: in column `Body height`, `-`"),
        ("Body height\nNA\ntall\n1\n2", "line 3: in column `Body height`, `tall`"),
        ("1 2 3 4", "line 1: in column `x1`, `1 2 3 4`"),
        ("about 161.5\n170\n180", "line 1: in column `x1`, `about 161.5`"),
        ("inf\n170\n180", "line 1: in column `x1`, `inf`"),
        ("n;h\na;1,234\nb;7", "line 2: in column `h`, `1,234` is ambiguous"),
        ("n;h\na;1.200\nb;2.500", "line 2: in column `h`, `1.200` is ambiguous: it may be 1.2 or 1200"),
        ("1.200\n990", "line 1: in column `x1`, `1.200` is ambiguous"),
        ("h\n162,171,180", "line 2: `162,171,180` is ambiguous"),
        ("161.5,abc\n170,55\n180,66", "line 1: `161.5, abc` is ambiguous"),
        ("   h   w\n0 190 108\n1 170 117", "line 1: the header has 2 words but the rows have 3"),
        ("161,5\n170,2", "line 1: `161,5` is ambiguous"),
        ("n,h\na,161\nb,170\nc,170,5\nd,150", "line 4: the row has 3 cells"),
        ("n,h\na,1\n\"b,2\nc,3", "line 3: a quotation mark"),
        ("n,h\na,1\nb,2\nTotal,3", "line 4: the row `Total`"),
        ("h,w\n1,2", "Name one of: h, w"),
        (" \n", "empty"),
        ("PK\u{3}\u{4}\0\0", "save the sheet as CSV"),
    ];
    for (table, cause) in refusals {
        let error = column(table, None).unwrap_err();
        assert!(error.contains(cause), "{table:?}: {error}");
    }
    assert!(column("h,h\n1,2", Some("h")).unwrap_err().contains("two columns"));
}

#[test]
fn a_header_that_looks_like_data_is_found_or_refused() {
    let progress = Progress::default();
    let header = |text, words| {
        let reader = RowReader::open(&pasted(text), TableContent { columns: &[], words }, &progress);
        reader.map(|reader| reader.columns().join(",")).map_err(|error| error.to_string())
    };
    for (table, columns) in [
        ("heads\n1\n0\n1", "heads"),
        ("y\nyes\nno\nno", "y"),
        ("H\nTRUE\nFALSE", "H"),
        ("name,t\nAnn,yes\nBob,no", "name,t"),
        ("n,heads\n1,1\n2,0", "n,heads"),
        ("Country,2023,2024\nA,1.5,1990\nB,2,7\nC,3,8", "Country,2023,2024"),
        ("2010,2020\n1.5,2.5\n3.5,4.5", "2010,2020"),
        (",0\n0,161.5\n1,170.5", ",0"),
        ("Class survey\n\nheight\n161\n170", "height"),
        ("Class survey\nname,height\nA,161\nB,170", "name,height"),
        ("heads\n1\ntails", "x1"),
        ("y\nn\nn", "x1"),
        ("1\n2\n3", "x1"),
        ("heads", "x1"),
        ("2000\n3500\n1200", "x1"),
        ("Ann,1990\nBob,1985", "x1,x2"),
    ] {
        assert_eq!(header(table, &TOSSES), Ok(columns.into()), "{table:?}");
    }
    for table in [
        "haeds\nheads\ntails",
        "0\nTrue\nFalse",
        "y\nyes\n0",
        "Ann,2000\nBob,3500\nCy,1200",
        "2024\n1.5\n2.5",
    ] {
        let error = header(table, &TOSSES).unwrap_err();
        assert!(error.contains("line 1") && error.contains("header or data"), "{table:?}: {error}");
    }
    assert_eq!(header("none\n1\n2", &["none", "1", "2"]), Ok("x1".into()));
    assert_eq!(header("Chosen door\ndoor 1\ndoor 2", &["door 1", "door 2"]), Ok("Chosen door".into()));
}

#[test]
fn spaces_part_columns_or_thousands_and_never_by_a_guess() {
    for (table, name, numbers) in [
        ("h w\n190 108\n170 117", Some("w"), [108.0, 117.0]),
        ("A class\n\n  name     h\r\n  \"Ann Lee\"  1,5\r\n\r\n  Bob   2,5 ", Some("h"), [1.5, 2.5]),
        ("name h\nAnn 161\nBob 170", None, [161.0, 170.0]),
        ("190 108\n170 117", Some("x2"), [108.0, 117.0]),
        ("1,5 2,5\n3,5 4,5", Some("x2"), [2.5, 4.5]),
        ("pay\n1 234\n12 500,5", None, [1234.0, 12500.5]),
        ("Net pay\n1 234\n987", None, [1234.0, 987.0]),
        ("name;pay\nAnn;162 171 180\nBob;1", None, [162_171_180.0, 1.0]),
        ("name,h\nDoor 1,5\nDoor 2,7", None, [5.0, 7.0]),
        ("Door 1,5\nDoor 2,7", None, [5.0, 7.0]),
    ] {
        assert_eq!(column(table, name), Ok((numbers.into(), 0)), "{table:?}");
    }
    for (table, name, cause) in [
        ("162 171 180", None, "line 1: in column `x1`, `162 171 180`: it may be several"),
        ("h\n162 171\n98 102 110", None, "line 2: in column `h`, `162 171`: it may be several"),
        ("Net pay\n1 234\n2 500", None, "line 2: `1 234` is ambiguous"),
        ("h w\n190 108\n    117\n170 99", Some("h"), "line 3: the row has 1 cell"),
        ("Body weight\n1.5 kg\n900 g", None, "`1.5 kg`"),
    ] {
        let error = column(table, name).unwrap_err();
        assert!(error.contains(cause), "{table:?}: {error}");
    }
}

#[test]
fn a_column_is_judged_by_its_values_wherever_they_start() {
    let progress = Progress::default();
    let numeric = |text: &str| {
        RowReader::open(&pasted(text), TableContent::default(), &progress).unwrap().numeric_columns()
    };
    let late = format!("a,b,c\n{}2,3,\n", "1,,\n".repeat(50_000));
    assert_eq!(numeric(&late), [0, 1]);
    assert_eq!(column(&late, Some("b")), Ok((vec![3.0], 50_000)));
    assert_eq!(numeric("day,pressure,share\n3/11,120/80,1/2\n3/12,131/77,3/4"), [2]);
    assert!(column("id,h\n1,161 cm\n2,170 cm", None).unwrap_err().contains("Name one of: id, h"));
}

#[test]
fn a_declared_state_beats_a_sign_for_missing_and_a_row_of_blanks_is_a_case() {
    let variables = [Variable::new("Dose", ["NA", "1"]), Variable::new("Well", ["true", "false"])];
    let read = cases("Dose trial\nid,WELL,dose\n1,NA,NA\n\n,,\n3, FALSE ,1.0\n4,?", &variables).unwrap();
    assert_eq!(read, [vec![(0, 0)], vec![], vec![(1, 1), (0, 1)], vec![]]);
    let error = cases("Well\ntrue\nperhaps", &variables).unwrap_err().fault;
    assert_eq!(
        error.to_string(),
        "line 3: in column `Well`, `perhaps` is not a state; the states are true, false"
    );
    assert!(cases("Well,well\n", &variables).unwrap_err().fault.cause.contains("two columns"));
    assert!(cases("Wel,x\n", &variables).unwrap_err().fault.cause.contains("no column"));
}

#[test]
fn every_name_that_is_written_reads_back_and_none_is_a_formula() {
    let awkward = [
        "=1+1",
        "'=1+1",
        "''=1+1",
        "-1",
        "-x",
        "@a",
        " =b",
        "'",
        "a,b",
        "a;=b",
        "\"q\"",
        "x\ny",
        " pad",
        "pad",
        "NA",
        "警报器警报器警报器",
        "(0,5]",
    ];
    let name_lists = [&awkward[..], &["0", "1"], &["(0,5]"]];
    for names in name_lists {
        let variables = names.iter().map(|name| Variable::new(*name, names.iter().copied())).collect_vec();
        let writer = CaseWriter::new(&variables.iter().collect_vec(), false, field);
        let columns = vec![crate::model::Column::States((0..names.len() as u32).collect()); names.len()];
        let text = String::from_utf8([writer.header(), &writer.rows(&[], &columns)].concat()).unwrap();
        let expected = (0..names.len()).map(|state| (0..names.len()).map(|node| (node, state)).collect_vec());
        assert_eq!(cases(&text, &variables).unwrap(), expected.collect_vec());
        let cells = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
        assert!(cells.flatten().all(|row| row.iter().all(|cell| !cell.trim_start().starts_with(['=', '@']))));
    }
}

#[test]
fn a_long_table_keeps_its_cases_and_its_lines() {
    let (variable, progress) = (Variable::new("Odd", ["no", "yes"]), Progress::default());
    let row = |line: usize| {
        if line == 40_000 { "\r\n".into() } else { format!("{line};{}\r\n", variable.states[line % 2]) }
    };
    let text = format!("line;odd\r\n{}", (2..=60_000).map(row).collect::<String>());
    let mut count = 0;
    let visit = |line: usize, case: Result<case_decoder::Case, _>| {
        assert_eq!(case.map(|case| case.states), Ok(&[line as u32 % 2][..]));
        count += 1;
        Ok::<_, FileError>(())
    };
    pasted_cases(&text, std::slice::from_ref(&variable), &progress).unwrap().each(visit).unwrap();
    assert_eq!(count, 59_998);
}

#[test]
fn cases_take_the_spellings_and_the_remarks_that_learning_does() {
    let variables = [Variable::new("Town", ["New York", "Rome"]), Variable::new("Floor", ["1", "2"])];
    let clean = cases("Town;Floor\nNew York;1\nRome;2\n", &variables).unwrap();
    let untidy = "Town;Floor\nNew\u{a0}York;1,0\nTown;Floor\nrome.;2\nSource: the council\n";
    assert_eq!(cases(untidy, &variables).unwrap(), clean);
    for bad in ["New Yrok;", "Rome: closed;", "Rome;1,5"] {
        let error = cases(&format!("Town;Floor\nRome;1\n{bad}\n"), &variables).unwrap_err();
        assert!(error.to_string().contains("is not a state"), "{error}");
    }
}

#[test]
fn a_code_among_words_is_not_read_as_a_number() {
    let error = cases("V\n1.10\n", &[Variable::new("V", ["1.1", "other"])]).unwrap_err();
    assert!(error.to_string().contains("`1.10` is not a state"), "{error}");
}

#[test]
fn an_unread_first_column_hides_neither_a_footnote_nor_a_total() {
    let many = "1,a\n".repeat(100_000);
    let noted = format!("id,V\n# checked\nAnn Lee,\n{many}Source: the clinic,\n");
    assert_eq!(cases(&noted, &[Variable::new("V", ["a", "b"])]).unwrap().len(), 100_001);
    let gaussian = [Variable::new("x", [""; 0])];
    let error = cases("id,x\n1,1.5\n2,2.5\nTotal,4\n", &gaussian).unwrap_err();
    assert!(error.to_string().contains("line 4: the row `Total`"), "{error}");
    assert_eq!(cases("kind,x\ntotal,1.5\naverage,2.5\ntotal,3\n", &gaussian).unwrap().len(), 3);
}

#[test]
fn a_column_of_numbers_has_the_same_gaps_and_summaries() {
    let read = |rows: &str| column(&format!("size,x\nsmall,1\n{rows}\n"), Some("x"));
    assert_eq!(read("moyenne,2\nAverage (3),3\nmoyenne,4"), Ok((vec![1.0, 2.0, 3.0, 4.0], 0)));
    assert_eq!(read("a,NaN\nb,#DIV/0!\nc,2"), Ok((vec![1.0, 2.0], 2)));
    assert!(column(",g,x\n,a,1\n,b,2\n,Total,3\n", Some("x")).unwrap_err().contains("`Total`"));
}
