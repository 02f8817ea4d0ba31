//! The findings and the query last used with each file. They are kept in the state folder, so that asking a
//! question never changes the file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Document;
use crate::io::write_privately;
use crate::model::edit::carried_by_name;
use crate::model::{Finding, MAX_STEPS, Model, NodeAt, Scenario};
use crate::text::number::counted;

/// They are written after every change, so a series longer than this is left to the table that it came from.
const MOST_KEPT: usize = 10_000;

#[derive(Clone)]
pub struct Bookmarks {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Bookmark {
    /// The full path, since two paths may have the same checksum.
    file: String,
    scenario: NamedScenario,
}

impl Bookmarks {
    pub fn new(state_folder: &Path) -> Self {
        Self { folder: state_folder.join("bookmarks") }
    }

    /// The full name of `file`, and where its bookmark is.
    fn locate(&self, file: &Path) -> io::Result<(String, PathBuf)> {
        let file = fs::canonicalize(file)?.display().to_string();
        let mut checksum = flate2::Crc::new();
        checksum.update(file.as_bytes());
        Ok((file, self.folder.join(format!("{:08x}.yaml", checksum.sum()))))
    }

    /// A job that keeps the findings and the query of `document` for the next time that `file` is opened.
    pub fn keep(&self, file: PathBuf, document: &Document) -> impl FnOnce() -> io::Result<()> + Send + use<> {
        let (bookmarks, version) = (self.clone(), document.version().clone());
        // A copy in another format has no scenarios to open on.
        let opening = version.model.scenarios.first().filter(|_| document.path() == Some(&file));
        let is_needless =
            Scenario { name: String::new(), ..opening.cloned().unwrap_or_default() } == version.scenario;
        move || {
            let (file, place) = bookmarks.locate(&file)?;
            if is_needless {
                return if place.exists() { fs::remove_file(place) } else { Ok(()) };
            }
            let bookmark = Bookmark { file, scenario: NamedScenario::of(&version.scenario, &version.model) };
            fs::create_dir_all(&bookmarks.folder)?;
            write_privately(&place, serde_yaml::to_string(&bookmark).map_err(io::Error::other)?.as_bytes())
        }
    }

    fn read(&self, file: &Path) -> Option<NamedScenario> {
        let (file, place) = self.locate(file).ok()?;
        let bookmark: Bookmark = serde_yaml::from_str(&fs::read_to_string(place).ok()?).ok()?;
        (bookmark.file == file).then_some(bookmark.scenario)
    }

    /// Brings a document that has just been opened back to where it was left, as one step of undo.
    pub fn resume(&self, document: &mut Document) {
        let file = document.path().filter(|_| document.version().is_parsed());
        let Some(left_with) = file.and_then(|file| self.read(file)) else { return };
        if let Some(forgotten) = left_with.forgotten() {
            document.resumed = Some(forgotten);
            return;
        }
        let scenario = left_with.on(document.model());
        let (findings, lost) = (&scenario.findings, left_with.findings.len() - scenario.findings.len());
        if lost == 0 && scenario == *document.scenario() {
            return;
        }
        let mut remark = format!("Back where you left off, with {}", counted(findings.len(), "finding"));
        if lost > 0 {
            remark += &format!("; the file has no place for {lost} more");
        }
        document.enter(scenario);
        document.resumed = Some(remark + ".");
    }
}

/// Findings and a query by the names of their nodes and states, as they are kept between runs of the program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedScenario {
    query: Option<String>,
    #[serde(default)]
    query_step: usize,
    findings: Vec<StoredFinding>,
    /// How many findings there were, if none was kept.
    #[serde(default)]
    too_many: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredFinding {
    node: String,
    #[serde(default)]
    step: usize,
    /// The states that the positions in `finding` refer to.
    states: Vec<String>,
    finding: Finding,
}

impl NamedScenario {
    pub fn of(scenario: &Scenario, model: &Model) -> Self {
        let count = scenario.findings.len();
        let kept = if count > MOST_KEPT { 0 } else { count };
        let findings =
            model.in_order(&scenario.findings).take(kept).map(|(at, node, finding)| StoredFinding {
                node: node.name.clone(),
                step: at.step,
                states: node.states().to_vec(),
                finding: finding.clone(),
            });
        let query = scenario.query.map(|at| model.nodes[at.node].name.clone());
        let query_step = scenario.query.map_or(0, |at| at.step);
        Self { query, query_step, findings: findings.collect(), too_many: count - kept }
    }

    /// What to tell the user if the findings were not kept.
    pub fn forgotten(&self) -> Option<String> {
        let findings = counted(self.too_many, "finding");
        (self.too_many > 0)
            .then(|| format!("The {findings} were too many to remember; open their table again."))
    }

    /// As much of it as `model` has nodes, states and steps for.
    pub fn on(&self, model: &Model) -> Scenario {
        let index = model.nodes.names();
        let find = |name: &String, step| {
            (step < MAX_STEPS).then_some(NodeAt { node: model.nodes.at(index.get(name)?).key, step })
        };
        let findings = self.findings.iter().filter_map(|StoredFinding { node, step, states, finding }| {
            let at = find(node, *step)?;
            Some((at, carried_by_name(finding, states, &model.nodes[at.node])?))
        });
        let query = self.query.as_ref().and_then(|name| find(name, self.query_step));
        let mut scenario = Scenario { name: String::new(), query, findings: findings.collect() };
        scenario.fit_steps_of(model);
        scenario
    }
}
