//! The manual against the product: its commands run as printed, and its links lead somewhere.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::{BINARY, HOME_VARIABLES, Sandbox};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages
        .chain([root.join("README.md")])
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// A page's `sh` blocks run in order in one folder. `bash` blocks need a terminal, a checkout or a network.
#[test]
fn every_command_in_the_manual_succeeds() {
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut blocks = 0;
    for (page, text) in pages() {
        let sandbox = Sandbox::new();
        sandbox.write("penguins.csv", include_str!("../../docs/penguins.csv"));
        for script in text.split("```sh\n").skip(1).map(|block| block.split_once("```").unwrap().0) {
            let mut shell = Command::new("sh");
            shell.args(["-ec", script]).current_dir(sandbox.root()).stdin(Stdio::null()).env("PATH", &path);
            let output =
                shell.envs(HOME_VARIABLES.map(|variable| (variable, sandbox.root()))).output().unwrap();
            assert!(
                output.status.success(),
                "{}:\n{script}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            blocks += 1;
        }
    }
    assert!(blocks > 10);
}

#[test]
fn every_link_leads_to_a_file() {
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).map(|link| link.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("http")) {
            assert!(page.with_file_name(target).exists(), "{} links to {target}", page.display());
        }
    }
}

#[test]
fn the_page_of_keys_is_the_command_table() {
    let current = Sandbox::new().text("print keys") == include_str!("../../docs/keys.md");
    assert!(current, "run: cargo run -- print keys > docs/keys.md");
}
