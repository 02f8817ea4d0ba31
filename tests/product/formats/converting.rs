//! Finding files and converting them, through the real binary.

use std::io::Write;

use flate2::write::GzEncoder;

use super::*;
use crate::support::{Sandbox, assert_number};

#[test]
fn a_chain_of_conversions_keeps_the_answer() {
    let sandbox = Sandbox::new();
    let mut zipped = GzEncoder::new(Vec::new(), flate2::Compression::default());
    zipped.write_all(DNE.as_bytes()).unwrap();
    sandbox.write("lawn.txt", zipped.finish().unwrap());
    let files = ["lawn.txt", "a.yaml", "b.bif.gz", "c.xml", "d.net", "e.xdsl", "e.dne", "f.uai"];
    for pair in files.windows(2) {
        sandbox.text(&format!("convert {} {}", pair[0], pair[1]));
    }
    // 0.25 * 0.825 / (0.25 * 0.825 + 0.75 * 0.225)
    assert_number(&sandbox.json("query f.uai 0 -e 2=0")["marginals"]["0"]["0"], 0.55);
}

#[test]
fn a_file_keeps_its_bytes_in_its_own_format_and_another_lists_what_goes() {
    let sandbox = Sandbox::new();
    let latin = |table: &str| {
        let node = "node Rain {\r\n\tstates = (\"yes\" \"no\");\r\n\tHR_Color = \"3\";\r\n}\r\n";
        let potential = format!("potential (Rain) {{ data = ( {table} ); }}\r\n");
        [b"% d\xe9j\xe0 trait\xe9\r\n", node.as_bytes(), potential.as_bytes()].concat()
    };
    let bytes = |name| std::fs::read(sandbox.root().join(name)).unwrap();
    sandbox.write("in.net", latin("1 1"));
    sandbox.write("days.csv", "Rain\nyes\nno\nno\nno\n");
    sandbox.text("convert in.net zipped.net.gz");
    sandbox.text("convert zipped.net.gz same.net");
    assert_eq!(bytes("same.net"), latin("1 1"));
    sandbox.text("fit in.net days.csv --prior 0 -o fitted.net");
    assert_eq!(bytes("fitted.net"), latin("0.25 0.75"));
    let fitted =
        bayescope::load(sandbox.root().join("in.net")).unwrap().fit(sandbox.root().join("days.csv"), 0.0);
    assert!(fitted.unwrap().save(sandbox.root().join("saved.net")).unwrap().is_empty());
    assert_eq!(bytes("saved.net"), latin("0.25 0.75"));
    for command in ["convert in.net a.yaml", "fit in.net days.csv -o b.bif"] {
        sandbox.assert_refused(command, 0, &["is written without 1 comment, 1 colour"]);
    }
}

#[test]
fn an_existing_file_is_replaced_only_with_force() {
    let sandbox = Sandbox::new();
    sandbox.write("out.bif", "precious");
    sandbox.assert_refused("convert burglary out.bif", 1, &["out.bif", "--force"]);
    sandbox.assert_refused("convert absent.net out.bif --force", 1, &["absent.net"]);
    assert_eq!(sandbox.read("out.bif"), "precious");
    let output = sandbox.run("convert burglary out.bif --force");
    assert!(String::from_utf8_lossy(&output.stderr).contains(" scenarios, 1 scenario name, 1 query node"));
    assert_eq!(sandbox.json("check out.bif")["nodes"], 5);
    sandbox.assert_refused("convert burglary out.dsc", 2, &[".yaml .bif .xml .net .xdsl .dne .uai .dot"]);
}

#[test]
fn a_file_wins_over_an_example_and_a_slip_is_answered() {
    let sandbox = Sandbox::new();
    sandbox.write("asia", BIF);
    sandbox.write("burglary/notes.txt", "");
    assert_eq!(sandbox.json("check asia")["nodes"], 3);
    assert_eq!(sandbox.json("check burglary")["nodes"], 5);
    sandbox.assert_refused("check sprinkeler", 1, &["did you mean the example `sprinkler`"]);
    sandbox.assert_refused("check xyz", 1, &["xyz", "burglary, "]);
    sandbox.assert_refused("check .", 1, &["folder"]);
}

#[test]
fn evidence_beside_a_uai_file_becomes_scenarios() {
    let sandbox = Sandbox::new();
    sandbox.write("lawn.uai", UAI);
    sandbox.write("lawn.evid", "2\n1 2 1\n1 2 0\n");
    assert_number(&sandbox.json("query lawn.uai --scenario 'Saved evidence 2'")["marginals"]["0"]["0"], 0.55);
    sandbox.write("lawn.uai.evid", "1\n2 0\n");
    assert_number(&sandbox.json("query lawn.uai --scenario 'Saved evidence'")["marginals"]["0"]["0"], 0.55);
    sandbox.write("lawn.uai.evid", "1\n9 0\n");
    sandbox.assert_refused("check lawn.uai", 0, &["warning", "lawn.uai.evid, line 2", "no variable 9"]);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    let sparse = std::fs::File::create(sandbox.root().join("huge.bif")).unwrap();
    sparse.set_len((256 << 20) + 1).unwrap();
    sandbox.assert_refused("check huge.bif", 1, &["huge.bif", "limit of 256 MiB"]);
}
