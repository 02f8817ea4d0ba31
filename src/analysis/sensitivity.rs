//! How far the answer moves when one CPT entry changes and the rest of its row keeps its proportions.
//!
//! P(findings) is linear in each row, with coefficients that the posterior over the row's family gives.
//! So two propagations, one of them with the target supposed, serve for every entry of every CPT.
//! The entries that move it most are drawn as a tornado chart.

use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::conditioning::{Conditioned, TargetState, supposing};
use super::declaration::{
    Action, Agenda, Analysis, Answer, CommandLine, Computation, MAX_LISTED, ViewCommand,
};
use super::wording::{Object, Wording, rest_of_panel};
use crate::infer::InferError;
use crate::model::{Network, NodeId};
use crate::report::{Link, Report, Table};
use crate::text::number::{probability, told_apart};
use crate::text::{Rich, Role, cells};

/// Each entry's odds are divided and multiplied by this. Unlike a step of fixed size, that suits 0.001 as
/// well as 0.5, treats p and 1 - p alike, and leaves 0 and 1 as they are.
const ODDS_FACTOR: f64 = 2.0;
/// A swing below this share of the answer is rounding.
const ROUNDING: f64 = 1e-12;
/// How the bars for an entry's lowered and raised odds look.
const BARS: [(&str, Role); 2] = [("▒", Role::Blue), ("█", Role::Red)];
/// The fewest cells that bars can be compared in.
const NARROWEST_CHART: usize = 12;
/// Stands for a bar that rounds to no cells, which a whole cell would overstate.
const SLIVER: &str = "·";
const GAP: &str = "  ";

pub const ANALYSIS: Analysis = Analysis {
    view: "Drivers",
    question: "Which numbers matter most?",
    about_query: true,
    agenda: |selection| {
        Agenda::of(selection.target_state().map(|target| tornado(target, MAX_LISTED).into_detail()))
    },
    commands: &[ViewCommand::new(
        "why.sensitivity",
        "",
        "Show the table entries that the answer hangs on",
        Action::Expand("sensitivity"),
    )
    .words("sensitivity analysis tornado chart")],
    command_line: CommandLine::ExplainSection(tornado),
};

fn tornado(target: TargetState, most: usize) -> Computation {
    Computation::new("sensitivity", (target, most), |engine, (target, most)| {
        sensitivity(engine, target, most)
    })
}

/// A CPT entry, and what it does to the target.
pub struct CptEntry {
    pub node: NodeId,
    pub row: usize,
    pub state: usize,
    pub value: f64,
    /// The entry with its odds lowered, and with them raised.
    pub varied: [f64; 2],
    /// The target's probability at each of `varied`.
    pub answers: [f64; 2],
    /// The derivative of the target's probability with respect to the entry.
    pub slope: f64,
}

impl CptEntry {
    pub fn swing(&self) -> f64 {
        (self.answers[1] - self.answers[0]).abs()
    }
}

pub struct Sensitivity {
    pub now: f64,
    /// The widest swings first. Of a row with just two entries above 0, only the first is listed, since
    /// the second mirrors it.
    pub entries: Vec<CptEntry>,
    /// How many entries move the target, listed or not.
    pub moving: usize,
    /// Whether a table that bears on the target has an entry of 0 or 1, which has no odds to change.
    pub skips_certainties: bool,
    /// Whether a wide gate bears on the target. It has too many entries for any one to matter.
    pub skips_gates: bool,
}

/// The `most` entries that move `target` furthest.
pub fn sensitivity(
    engine: &mut Conditioned,
    target: TargetState,
    most: usize,
) -> Result<Sensitivity, InferError> {
    let Conditioned { network, findings, progress, .. } = *engine;
    let now = engine.posterior(target.node)?[target.state];
    let mut found =
        Sensitivity { now, entries: Vec::new(), moving: 0, skips_certainties: false, skips_gates: false };
    if now == 0.0 {
        return Ok(found);
    }
    let relevant = findings.relevant(network, &[target.node]);
    let is_varied =
        |&node: &NodeId| relevant[node] && network.node(node).has_table() && !findings.is_forced(node);
    let (gates, nodes): (Vec<_>, Vec<_>) =
        network.ids().filter(is_varied).partition(|&node| network.node(node).is_wide());
    found.skips_gates = !gates.is_empty();
    found.skips_certainties = nodes.iter().any(|&node| network.node(node).table().contains(&0.0));
    progress.round(0, 2);
    let overall = engine.families(&nodes)?;
    progress.round(1, 2);
    let supposed = engine.given(&supposing(findings, [(target.node, target.state)])).families(&nodes)?;
    let rows = izip!(&nodes, &overall, &supposed).flat_map(|(&node, overall, supposed)| {
        let (table, states) = (network.node(node).table(), network.node(node).states.len());
        let rows = izip!(table.chunks(states), overall.chunks(states), supposed.chunks(states));
        rows.enumerate().map(move |(row, numbers)| entries_of(node, row, numbers.into(), now))
    });
    let moving =
        rows.take_while(|_| progress.check().is_ok()).flatten().filter(|e| e.swing() > now * ROUNDING);
    let widest = moving.inspect(|_| found.moving += 1).k_smallest_by(most, |a, b| {
        b.swing().total_cmp(&a.swing()).then((a.node, a.row, a.state).cmp(&(b.node, b.row, b.state)))
    });
    found.entries = widest.collect();
    progress.check()?;
    Ok(found)
}

/// `numbers` are the row itself, its posterior given the findings, and that given the target too.
fn entries_of(node: NodeId, row: usize, numbers: [&[f64]; 3], now: f64) -> impl Iterator<Item = CptEntry> {
    let totals = numbers.map(|numbers| numbers.iter().sum::<f64>());
    let free = numbers[0].iter().filter(|&&value| value > 0.0).count();
    let entry = move |state: usize| {
        let [own, overall, supposed] = [0, 1, 2].map(|at| EntryAndRest::new(numbers[at], totals[at], state));
        let factors = [1.0 / ODDS_FACTOR, ODDS_FACTOR];
        let answer = |factor| (now * supposed.growth(own, factor) / overall.growth(own, factor)).min(1.0);
        CptEntry {
            node,
            row,
            state,
            value: own.entry,
            varied: factors.map(|factor| own.entry * factor / own.scaled_total(factor)),
            answers: factors.map(answer),
            slope: now * (supposed.log_slope(own) - overall.log_slope(own)),
        }
    };
    numbers[0].iter().positions(|&value| value > 0.0).take(if free > 2 { free } else { free - 1 }).map(entry)
}

/// A row's numbers, as those of one entry and of the rest.
#[derive(Clone, Copy)]
struct EntryAndRest {
    entry: f64,
    rest: f64,
}

impl EntryAndRest {
    fn new(row: &[f64], total: f64, state: usize) -> Self {
        let entry = row[state];
        // Subtracting would lose a small rest beside a large entry, of which a row has at most one.
        let added = || row[..state].iter().chain(&row[state + 1..]).sum();
        Self { entry, rest: if entry > total / 2.0 { added() } else { total - entry } }
    }

    fn scaled_total(self, factor: f64) -> f64 {
        self.entry * factor + self.rest
    }

    /// For a posterior: by what the probability of its condition grows, if the odds in `own` do by `factor`.
    fn growth(self, own: Self, factor: f64) -> f64 {
        1.0 - self.entry - self.rest + self.scaled_total(factor) / own.scaled_total(factor)
    }

    /// For a posterior: the derivative of the log probability of its condition by the entry in `own`.
    fn log_slope(self, own: Self) -> f64 {
        self.entry / own.entry - self.rest / own.rest
    }
}

impl Answer for Sensitivity {
    fn report(&self, wording: &Wording) -> Report {
        let note = "One at a time, with the rest of its row kept in proportion.";
        let mut report = wording.headed("Most sensitive table entries", note);
        let entries = &self.entries[..self.entries.len().min(wording.rows)];
        if let Some(range) = entries.iter().flat_map(|entry| entry.answers).minmax().into_option() {
            if wording.in_document {
                report.table(table(wording, entries));
            } else {
                chart(wording, self.now, range.into(), entries, &mut report);
            }
            wording.count_rest(&mut report, self.moving, entries.len());
        } else {
            report.aside("No entry moves it.");
        }
        if self.skips_certainties {
            report.aside("Entries of 0 and 1 are left out.");
        }
        if self.skips_gates {
            report.aside("Gates of many causes are left out.");
        }
        report
    }

    fn json(&self, network: &Network) -> Value {
        json!({"sensitivity": self.entries.iter().map(|entry| entry_json(network, entry)).collect_vec()})
    }

    fn rows_in_panel(&self, height: usize, used: usize) -> usize {
        // An entry's label seldom shares a line with its bars.
        (rest_of_panel(height, used) / 2).max(3)
    }
}

fn entry_json(network: &Network, entry: &CptEntry) -> Value {
    let (node, rows) = (network.node(entry.node), network.rows(entry.node));
    let parents =
        rows.variables().iter().map(|parent| &parent.name).zip(rows.labels(entry.row)).collect_vec();
    let varied = |end: usize| json!({"value": entry.varied[end], "p": entry.answers[end]});
    json!({
        "node": node.name,
        "state": node.states[entry.state],
        "parents": Object(parents.into_iter()),
        "value": entry.value,
        "derivative": entry.slope,
        "odds_halved": varied(0),
        "odds_doubled": varied(1),
    })
}

/// One linear scale for all the bars, with the present answer on the line between two wings.
struct TornadoScale {
    now: f64,
    per_cell: f64,
    wings: [usize; 2],
}

impl TornadoScale {
    fn new(now: f64, [low, high]: [f64; 2], cells: usize) -> Self {
        let per_cell = (high - low) / cells as f64;
        let left = (((now - low) / per_cell).round() as usize).clamp(1, cells - 1);
        Self { now, per_cell, wings: [left, cells - left] }
    }

    fn bars(&self, entry: &CptEntry) -> Rich {
        let wing = |side: usize| {
            let which = if entry.answers[1] > entry.answers[0] { side } else { 1 - side };
            let cells = ((entry.answers[which] - self.now).abs() / self.per_cell).round() as usize;
            let (glyph, role) = BARS[which];
            let (glyph, cells) = if cells == 0 { (SLIVER, 1) } else { (glyph, cells.min(self.wings[side])) };
            (glyph.repeat(cells), role, " ".repeat(self.wings[side] - cells))
        };
        let ((left, left_role, before), (right, right_role, after)) = (wing(0), wing(1));
        let left_wing = Rich::from(before).and(left, left_role);
        left_wing.and("│", Role::Frame).and(right, right_role).and(after, Role::Plain)
    }
}

/// A row for each entry: its label and its bars, with its two answers beside them where there is room.
/// If a label would leave the bars too little room, each has a line of its own.
fn chart(wording: &Wording, now: f64, range: [f64; 2], entries: &[CptEntry], report: &mut Report) {
    let [(lowered, lowered_role), (raised, raised_role)] = BARS;
    let legend = Rich::new(lowered, lowered_role).and(" odds halved  ", Role::Muted);
    let legend = legend.and(raised, raised_role).and(" odds doubled  ", Role::Muted);
    report.say(legend.and("│", Role::Frame).and(" now", Role::Muted));

    let [low, high] = wording.percent_pair(range);
    let numbers = entries.iter().flat_map(|entry| wording.percent_pair(entry.answers)).map(|text| text.len());
    let number = numbers.max().filter(|_| wording.is_roomy());
    let room =
        wording.width.saturating_sub(number.map_or(0, |number| 2 * (number + GAP.len())) + GAP.len() + 1);
    let labels = entries
        .iter()
        .map(|entry| {
            Rich::from(entry_label(wording, entry)).spelled(wording.ascii).truncated(3 * wording.width)
        })
        .collect_vec();
    let narrowest = NARROWEST_CHART.max(low.len() + high.len());
    let margin = labels.iter().map(Rich::width).max().filter(|label| label + narrowest <= room).unwrap_or(0);
    let bars = (room - margin).min(wording.width.min(120) / 3).max(narrowest);
    let scale = TornadoScale::new(now, range, bars);
    let indent = " ".repeat(margin) + GAP;
    if number.is_none() {
        report.aside(format!("{indent}{low} {}", cells::right(&high, bars - low.len())));
    }
    for (entry, label) in entries.iter().zip(&labels) {
        let mut text = Vec::new();
        let line = if label.width() <= margin {
            label.clone().and(&indent[label.width()..], Role::Plain)
        } else {
            text.push(label.clone());
            indent.as_str().into()
        };
        text.push(line.then(&flanked(wording, &scale.bars(entry), entry, number)));
        report.passage(text, Link::about(entry.node, entry_detail(wording, entry)));
    }
    if entries.iter().any(|entry| scale.bars(entry).to_string().contains(SLIVER)) {
        report.aside(format!("{SLIVER} is a change too small to draw."));
    }
}

/// The chart's numbers, for a document, where bars of characters would not line up.
fn table(wording: &Wording, entries: &[CptEntry]) -> Table {
    let mut table = Table::labelled(["entry"], ["value", "answer, odds halved", "odds doubled"]);
    for entry in entries {
        let labelled = [entry_label(wording, entry), probability(entry.value, wording.digits)];
        table.row(labelled.into_iter().chain(wording.percent_pair(entry.answers)));
    }
    table
}

/// `bars` between the lower and the higher answer, if there is a `width` for those.
fn flanked(wording: &Wording, bars: &Rich, entry: &CptEntry, width: Option<usize>) -> Rich {
    let Some(width) = width else { return bars.clone() };
    let [a, b] = entry.answers;
    let [least, most] = wording.percent_pair([a.min(b), a.max(b)]).map(|text| cells::right(&text, width));
    Rich::from(least + GAP).then(bars).and(GAP, Role::Plain).and(most, Role::Plain)
}

/// `P(Alarm=true | Burglary=true, Earthquake=false)`
fn entry_label(wording: &Wording, entry: &CptEntry) -> String {
    let parents = wording.assignments(&wording.network.node(entry.node).parents, entry.row);
    let bar = if parents.is_empty() { "" } else { " | " };
    format!("P({}{bar}{parents})", wording.assignment(entry.node, entry.state))
}

fn entry_detail(wording: &Wording, entry: &CptEntry) -> String {
    let values = [entry.value, entry.varied[0], entry.varied[1]];
    let [value, lowered, raised] = values.map(told_apart(&values, 3, probability));
    let [first, second] = wording.percent_pair(entry.answers);
    format!(
        "{} is {value}. At {lowered}, the answer would be {first}; at {raised}, {second}.",
        entry_label(wording, entry)
    )
}
