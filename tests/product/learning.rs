//! `learn`, and workbooks wherever a table is read.

use bayescope::{Error, LearnOptions, Model};
use serde_json::json;

use crate::support::workbook::{word, workbook};
use crate::support::{Sandbox, assert_number};

/// Ill follows Dose, and Level is about twice Dose.
fn trial() -> Sandbox {
    let row = |n: usize| {
        let (dose, noise) = ((n * 37 % 200) as f64 / 2.0 + 0.25, (n * 13 % 7) as f64 - 3.0);
        let ill = if (dose > 50.0) != n.is_multiple_of(10) { "yes" } else { "no" };
        format!("P{n},{dose},{},{ill},north,2024-03-{:02}\n", 2.0 * dose + noise, n % 28 + 1)
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "trial.csv",
        format!("Patient,Dose,Level,Ill,Site,Day\n{}", (0..200).map(row).collect::<String>()),
    );
    sandbox
}

#[test]
fn a_table_becomes_a_network_that_takes_numbers() {
    let sandbox = trial();
    insta::assert_snapshot!(sandbox.text("learn trial.csv -o out.yaml --bins 4 --bootstrap 10"));
    let answer = sandbox.json("query out.yaml Ill -e Dose=500");
    assert!(answer["marginals"]["Ill"]["yes"].as_f64().unwrap() > 0.8);
    sandbox.assert_refused("learn absent.csv -o out.yaml", 1, &["out.yaml already exists"]);
}

#[test]
fn the_bic_and_the_tables_are_those_worked_out_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("tally.csv", "A,B,times\nyes,yes,30\nyes,no,10\nno,yes,10\nno,no,30\n");
    let learned = sandbox.json("learn tally.csv --weight times --require B,A -o out.yaml");
    let (given_b, alone) = (60.0 * 0.75f64.ln() + 20.0 * 0.25f64.ln(), 80.0 * 0.5f64.ln());
    assert_eq!((&learned["cases"], &learned["edges"]), (&json!(80), &json!([["B", "A"]])));
    assert_number(&learned["bic"], given_b + alone - 1.5 * 80f64.ln());
    assert_number(&learned["support"][0]["loss"], given_b - alone - 0.5 * 80f64.ln());
    assert_number(&sandbox.json("query out.yaml A -e B=yes")["marginals"]["A"]["yes"], 31.0 / 42.0);

    // The 20 more cases that show only B are shared evenly, so they add only its likelihood.
    sandbox.write("gaps.csv", sandbox.read("tally.csv") + ",yes,10\n,no,10\n");
    let learned = sandbox.json("learn gaps.csv --weight times -o gaps.yaml");
    let expected = given_b + 100.0 * 0.5f64.ln() - 1.5 * 100f64.ln();
    assert!((learned["bic"].as_f64().unwrap() - expected).abs() < 1e-4, "{learned}");
}

#[test]
fn what_cannot_be_learned_is_refused_by_name() {
    let sandbox = trial();
    for (arguments, status, words) in [
        ("--require Dose,Ill --require Ill,Dose", 2, &["circle", "`Dose`", "`Ill`"][..]),
        ("--require Dose,Dose", 2, &["circle"]),
        ("--require Dose,Ill --forbid dose,ill", 2, &["both required and forbidden"]),
        ("--forbid Dose,Levle", 2, &["unknown column `Levle`", "`Level`"]),
        ("--require Dose", 2, &["Parent,Child"]),
        ("--require Site,Ill", 2, &["`Site` never varies"]),
        ("--require Dose,Ill --gaussian", 2, &["no Gaussian parent"]),
        ("--method tan", 2, &["--target"]),
        ("--method tree --require Dose,Ill --require Level,Ill", 2, &["`Ill` one parent"]),
        ("--ignore Dose,Level", 1, &["only the column `Ill`", "`Patient` names each row"]),
        ("--ignore Dose,Level,Ill", 1, &["no column can be a node"]),
    ] {
        sandbox.assert_refused(&format!("learn trial.csv -o out.yaml {arguments}"), status, words);
    }
    assert!(!sandbox.root().join("out.yaml").exists());
}

#[test]
fn the_library_learns_a_model_and_names_what_it_left_out() {
    let sandbox = trial();
    let learn = |options: LearnOptions| Model::learn(sandbox.root().join("trial.csv"), &options);
    let model = learn(LearnOptions::new().bins(2).require("Dose", "Ill").ignore("Level")).unwrap();
    assert_eq!(model.node("Ill").unwrap().parents(), ["Dose"]);
    assert_eq!(model.node("Dose").unwrap().states(), ["-inf to 50", "50 to inf"]);
    assert_eq!(model.warnings()[0], "left out `Patient`, which names each row");
    assert!(matches!(learn(LearnOptions::new().forbid("Dose", "Age")), Err(Error::Invalid { .. })));
}

#[test]
fn a_workbook_opens_wherever_a_table_does() {
    let header =
        [word("C4", "Rain"), word("D4", "Depth,\nmm"), word("E4", "Day"), word("F4", "Town")].concat();
    let row = |n: usize, rain: u8, depth: &str| {
        format!(
            r#"<row><c r="C{n}" t="b"><v>{rain}</v></c><c r="D{n}" {depth}</c><c r="E{n}" s="1"><v>4535{n}</v></c>"#
        )
    };
    let rows = [
        format!("<row>{}</row><row>{header}</row>", word("C2", "Spring survey")),
        row(5, 1, "><v>1.125</v>") + &word("F5", "Ely") + "</row>",
        row(6, 1, "><f>1000-10</f><v>990</v>") + "</row>",
        row(8, 0, r#"t="e"><v>#N/A</v>"#) + &word("F8", "Rye") + "</row>",
        r#"<row><c r="XFD1048576" s="1"/></row>|<mergeCells><mergeCell ref="F5:F6"/></mergeCells>"#.into(),
    ];
    let unsaved = format!(r#"<row>{}</row><row><c r="A2"><f>1+1</f></c></row>"#, word("A1", "Rain"));
    let cover = format!("<row>{}</row>", word("A1", "Read me"));
    let sandbox = Sandbox::new();
    let book = workbook(&[("Cover", &cover), ("Days", &rows.concat()), ("Sums", &unsaved)]);
    sandbox.write("cut.xlsx", &book[..200]);
    sandbox.write("book.xlsx", book);

    let answers = sandbox.text("query sprinkler Rain --cases book.xlsx");
    let copied: Vec<_> = answers.lines().skip(1).map(|line| line.splitn(6, ',').last().unwrap()).collect();
    assert_eq!(
        copied,
        ["true,1.125,2024-03-04,Ely,true", "true,990,2024-03-05,Ely,true", "false,#N/A,2024-03-07,Rye,true"]
    );
    assert!(answers.contains("\n8,") && answers.contains("\"Depth, mm\""), "{answers}");
    let learned = sandbox.json("learn book.xlsx --sheet days -o out.yaml");
    assert_eq!((&learned["cases"], &learned["nodes"]), (&json!(3), &json!(["Rain", "Depth, mm", "Town"])));
    sandbox.assert_refused(
        "learn book.xlsx --sheet 3 -o no.yaml",
        1,
        &["line 2", "`Sums`", "no saved value"],
    );
    sandbox.assert_refused("gaussian --data book.xlsx --sheet Nights", 1, &["`Nights`", "Cover, Days, Sums"]);
    sandbox.assert_refused("fit sprinkler cut.xlsx -o no.yaml", 1, &["cut.xlsx", "damaged"]);

    let far = format!("<row>{}</row>", word("A999999999", "far"));
    sandbox.write("vast.xlsx", workbook(&[("Vast", &far)]));
    sandbox.assert_refused("learn vast.xlsx -o no.yaml", 1, &["vast.xlsx"]);
}

#[test]
fn yes_and_no_are_one_state_each_with_their_initials() {
    let sandbox = Sandbox::new();
    sandbox.write("mixed.csv", format!("A,B\n{}", "Y,p\nY,p\nyes,q\nno,q\nno,q\nN,q\n".repeat(5)));
    sandbox.write("clean.csv", format!("A,B\n{}", "yes,p\nyes,p\nyes,q\nno,q\nno,q\nno,q\n".repeat(5)));
    sandbox.json("learn mixed.csv -o mixed.yaml");
    sandbox.json("learn clean.csv -o clean.yaml");
    assert_eq!(sandbox.read("mixed.yaml"), sandbox.read("clean.yaml"));
    assert_eq!(sandbox.json("score mixed.yaml mixed.csv"), sandbox.json("score clean.yaml clean.csv"));
}
