//! A table of cases, held in memory to be paged through, and the tables that are learned from it.

use itertools::Itertools;

use crate::analysis::learning::{self, parse_nodes, parse_prior};
use crate::io::FileError;
use crate::io::table::{Cases, ColumnChoices, DataSource, OpenError, observed, readings};
use crate::learn::{self, Learned, Prior, Settings, Structure};
use crate::model::{Finding, Model, Node, NodeKey, TimedFindings, Variable};
use crate::progress::Progress;
use crate::report::Report;
use crate::text::names::listed;
use crate::text::number::counted;
use crate::text::{Rich, Role};

/// The most cells held for paging: 64 MiB of them, and a number takes three. Learning reads every case, however many there are.
pub const MAX_PAGED_CELLS: usize = 1 << 24;

#[derive(Clone)]
pub struct CaseSource {
    pub table: DataSource,
    /// The columns that the user chose to do without, although they are nearly a node's name.
    pub ignored: Vec<String>,
}

impl CaseSource {
    pub fn new(table: DataSource) -> Self {
        Self { table, ignored: Vec::new() }
    }

    pub fn name(&self) -> String {
        if self.table.is_paste() { "Pasted".into() } else { self.table.label() }
    }

    /// Matches its columns to the nodes of `model`, which go by their positions.
    pub(super) fn open<'a>(&self, model: &Model, progress: &'a Progress) -> Result<Cases<'a>, OpenError> {
        let variable = |node: &Node| Variable {
            title: node.title.clone(),
            state_titles: node.state_titles.clone(),
            scale: node.scale.clone(),
            ..Variable::new(&node.name, node.states())
        };
        let variables: Vec<_> = model.nodes.iter().map(variable).collect();
        let withheld = model.nodes.iter().positions(Node::is_utility).collect();
        let choices = ColumnChoices { ignored: self.ignored.clone(), weight: None, withheld };
        let open = if model.is_dynamic() { Cases::open_series } else { Cases::open };
        open(&self.table, &Vec::from_iter(&variables), &choices, progress)
    }
}

#[derive(Default)]
pub struct CaseTable {
    /// The cases in the table, held or not.
    pub total: usize,
    /// The line of each case that is held.
    pub lines: Vec<usize>,
    /// The columns that name no node, and the nodes that have no column, each as a list in words.
    pub ignored: String,
    pub absent: String,
    /// The column that says how many times each row counts.
    pub weight: Option<String>,
    /// Whether each row is a step in time.
    is_series: bool,
    /// For each column that is read, the position of its node among `keys`.
    nodes: Vec<usize>,
    keys: Vec<NodeKey>,
    cells: Vec<u32>,
    /// Beside `cells`, if any column is of a Gaussian node.
    numbers: Vec<f64>,
}

impl CaseTable {
    pub fn read(origin: &CaseSource, model: &Model, progress: &Progress) -> Result<Self, OpenError> {
        let reader = origin.open(model, progress)?;
        let (name, nodes, weight) =
            (reader.name().to_owned(), reader.nodes(), reader.weight().map(String::from));
        let ignored = listed(origin.ignored.iter().map(String::as_str).chain(reader.unmatched()));
        let mut has_column = model.nodes.iter().map(Node::is_utility).collect_vec();
        nodes.iter().for_each(|&node| has_column[node] = true);
        let absent =
            listed(model.nodes.iter().zip(has_column).filter(|(_, has)| !has).map(|(node, _)| &node.name));
        let keys = model.nodes.keys().to_vec();
        let mut cases =
            Self { ignored, absent, weight, is_series: model.is_dynamic(), nodes, keys, ..Self::default() };
        reader.each(|line, case| -> Result<(), FileError> {
            let case = case.map_err(|fault| fault.in_file(&name))?;
            cases.total += 1;
            if cases.total * (case.states.len() + 2 * case.numbers.len()) <= MAX_PAGED_CELLS {
                cases.cells.extend(case.states);
                cases.numbers.extend(case.numbers);
                cases.lines.push(line);
            }
            Ok(())
        })?;
        Ok(cases)
    }

    /// `5 cases`, `5 steps`, or `5 rows, weighted by NumCases`.
    pub fn size(&self) -> String {
        match &self.weight {
            Some(column) => format!("{}, weighted by {column}", counted(self.total, "row")),
            None => counted(self.total, if self.is_series { "step" } else { "case" }),
        }
    }

    pub fn held(&self) -> usize {
        self.lines.len()
    }

    /// The nodes that a case shows, each with its state or its number.
    pub fn shown(&self, case: usize) -> impl Iterator<Item = (NodeKey, Finding)> {
        let (nodes, start) = (&self.nodes, case * self.nodes.len());
        let states =
            observed(nodes, &self.cells[start..]).map(|(node, state)| (node, Finding::observed(state)));
        let numbers = readings(nodes, self.numbers.get(start..).unwrap_or_default());
        let numbers = numbers.map(|(node, number)| (node, Finding::reading(number, false)));
        states.chain(numbers).map(|(node, finding)| (self.keys[node], finding))
    }

    /// A case as evidence for `query`, whose own column holds the answer.
    pub fn findings(&self, case: usize, query: Option<NodeKey>) -> TimedFindings {
        self.shown(case).filter(|&(node, _)| Some(node) != query).collect()
    }
}

const KEYWORDS: [&str; 4] = ["prior", "trust", "nodes", "weight"];

/// What is typed at the prompt for learning: the options of `fit`, without their dashes.
#[derive(Debug, Default, PartialEq)]
pub struct FitRequest {
    pub settings: Settings,
    pub weight: Option<String>,
}

impl FitRequest {
    /// Reads `1`, or `trust 10 nodes Rain, Wet grass weight Count`.
    pub fn parse(typed: &str, model: &Model) -> Result<Self, String> {
        let (mut request, mut priors) = (Self::default(), Vec::new());
        for (keyword, value) in clauses(typed) {
            match keyword {
                _ if value.is_empty() => return Err(format!("`{keyword}` needs something after it")),
                "prior" => priors.push(Prior::Even(parse_prior(&value)?)),
                "trust" => priors.push(Prior::Trust(parse_prior(&value)?)),
                "nodes" => request.settings.nodes.get_or_insert_default().extend(parse_nodes(model, &value)?),
                _ => request.weight = Some(value),
            }
        }
        match priors[..] {
            [] => {}
            [prior] => request.settings.prior = prior,
            _ => return Err("give a prior or `trust`, not both".into()),
        }
        Ok(request)
    }
}

/// Each keyword with the words after it. Words before any keyword are the prior.
fn clauses(typed: &str) -> Vec<(&str, String)> {
    let mut clauses: Vec<(&str, String)> = Vec::new();
    for word in typed.split_whitespace() {
        let keyword = KEYWORDS.into_iter().find(|&keyword| keyword == word.trim_start_matches("--"));
        match (clauses.last_mut(), keyword) {
            // Where a name is due, even a keyword is a name.
            (Some((_, value)), _) if value.is_empty() || value.ends_with(',') => value.push_str(word),
            (_, Some(keyword)) => clauses.push((keyword, String::new())),
            (Some((_, value)), None) => value.extend([" ", word]),
            (None, None) => clauses.push(("prior", word.into())),
        }
    }
    clauses
}

/// What learning found, with its summary, which is too slow to write for every frame.
pub struct FitOutcome {
    pub learned: Learned,
    pub summary: Report,
    /// What matters most in the summary, for when there is no room for all of it.
    pub gist: Rich,
    /// Each as a node and a row of its table, in order.
    pub unreached: Vec<(NodeKey, usize)>,
}

impl FitOutcome {
    pub fn learn(
        origin: &CaseSource,
        model: &Model,
        request: &FitRequest,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, String> {
        let structure = Structure::new(model).map_err(|error| error.to_string())?;
        let cases = structure.open(&origin.table, origin.ignored.clone(), request.weight.clone(), progress);
        let cases = cases.map_err(|error| error.to_string())?;
        let learned = learn::fit(&structure, cases, &request.settings, memory_limit, progress);
        let learned = learned.map_err(|error| error.to_string())?;
        let later = learned.unreached().filter(|(key, _)| !key.is_first);
        let unreached = later.map(|(key, row)| (key.node, row)).collect_vec();
        let take_care = |warning| Rich::new(format!("Take care: {warning}."), Role::Warning);
        let warnings = learned.warnings(model).into_iter().map(take_care).collect_vec();
        let kept = learned.kept().count();
        let unsettled = learned.unsettled().count();
        let gist = match (warnings.first(), unreached.len()) {
            (Some(warning), _) => warning.clone(),
            (None, 0) if unsettled > 0 => {
                Rich::new(format!("The cases did not settle {}.", counted(unsettled, "row")), Role::Warning)
            }
            (None, 0) if kept > 0 => {
                Rich::new(format!("Kept {} as written.", counted(kept, "table")), Role::Muted)
            }
            (None, 0) => Rich::new("Every row had cases.", Role::Muted),
            (None, rows) => Rich::new(format!("No case reached {}.", counted(rows, "row")), Role::Warning),
        };
        let mut summary = Report::default();
        for warning in warnings {
            summary.say(warning);
        }
        summary.append(learning::summary(model, &learned, Node::label));
        Ok(Self { learned, summary, gist, unreached })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::two_state_model;

    #[test]
    fn names_may_hold_spaces_or_be_keywords() {
        let model = two_state_model(&[("Wet grass", &[], &[]), ("weight", &[], &[]), ("Rain", &[], &[])]);
        let settings = Settings { prior: Prior::Trust(10.0), nodes: Some(model.nodes.keys()[..2].to_vec()) };
        let request = FitRequest::parse("nodes Wet grass, weight --trust 10 weight Row count", &model);
        assert_eq!(request, Ok(FitRequest { settings, weight: Some("Row count".into()) }));
        assert_eq!(FitRequest::parse("1/2", &model).unwrap().settings.prior, Prior::Even(0.5));
        for wrong in ["1 trust 2", "nodes", "nodes Fog", "-1"] {
            assert!(FitRequest::parse(wrong, &model).is_err(), "{wrong}");
        }
    }
}
