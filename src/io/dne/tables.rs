//! The tables of a DNE file's nodes.

use super::node::{NeticaNode, state};
use super::{IMPOSSIBLE, UNDEFINED};
use crate::io::builder::{Builder, Sort};
use crate::io::cpt::CptEntries;
use crate::io::error::Fault;
use crate::io::lexer::Lexer;
use crate::model::{Levels, NodeId, Problem};
use crate::text::names::{self, quoted};
use crate::text::number::{self, counted};

/// The entries of a table with their offsets. `None` stands for [`IMPOSSIBLE`].
type NeticaEntries<T> = Vec<(u32, Option<T>)>;

pub fn read_tables(nodes: &[NeticaNode], builder: &mut Builder) -> Result<(), Fault> {
    // Netica 1 leaves out the last number of every row. Among whole tables that is more likely a mistake.
    let (mut completed, mut any_whole) = (Vec::new(), false);
    for (node, fields) in nodes.iter().enumerate() {
        builder.open_table_under(fields.block.at, node, &fields.parents)?;
        let (rows, columns, sort) = (builder.rows(node).count(), builder.columns(node), builder.sort(node));
        let cpt = if sort == Sort::Decision {
            // Its table is only the policy that was last found.
            continue;
        } else if sort == Sort::Utility && fields.block.get("probs").is_some() {
            Err("it is a utility, whose table must be a `functable` and not `probs`".into())
        } else if let (Sort::Utility, Some(functable)) = (sort, fields.block.get("functable")) {
            Ok(payoffs(functable, fields, builder, node).map_err(|fault| builder.in_node(node, fault))?)
        } else if let Some(probs) = fields.block.get("probs") {
            let entries = entries(probs, |lexer| lexer.expect_probability());
            let entries = entries.map_err(|fault| builder.in_node(node, fault))?;
            let short = columns > 1 && entries.len() == rows * (columns - 1);
            completed.extend(short.then_some(node));
            any_whole |= !short && columns > 1;
            cpt_from_probs(&entries, rows, columns, columns - usize::from(short))
        } else if let Some(functable) = fields.block.get("functable") {
            let entries = entries(functable, |lexer| {
                let label = lexer.name("a state")?;
                state(builder, node, fields, &label).map_err(|cause| lexer.fault(cause))
            });
            cpt_from_functable(&entries.map_err(|fault| builder.in_node(node, fault))?, rows, columns)
        } else if fields.block.get("equation").is_some() {
            Err("it has an equation but no table; use Equation to Table in Netica and save again".into())
        } else {
            continue;
        };
        let cpt = cpt.map_err(|cause| builder.fault(fields.block.at, node, cause))?;
        builder.close_table(node, cpt)?;
    }
    for node in completed.into_iter().filter(|_| any_whole) {
        let at = nodes[node].block.at;
        builder.warn(at, node, "each of its rows lacks a number, and is completed to sum to 1");
    }
    Ok(())
}

/// A discrete utility gives each payoff as a state, by its name or as `#0`, which stands for that state's level.
fn payoffs(
    functable: Lexer,
    fields: &NeticaNode,
    builder: &mut Builder,
    node: NodeId,
) -> Result<CptEntries, Fault> {
    let states = fields.block.list("states", "a state")?;
    let entries = entries(functable, |lexer| {
        let label = lexer.name("a payoff")?;
        let level = || {
            let Levels::Values(values) = &fields.levels else { return None };
            let numbered = label.strip_prefix('#').and_then(|state| state.parse().ok());
            values.get(numbered.or_else(|| names::find(&states, &label))?).copied()
        };
        let payoff = number::parse_plain(&label).or_else(level);
        payoff.ok_or_else(|| {
            lexer.fault(format!("{} is neither a finite number nor a state with a level", quoted(&label)))
        })
    })?;
    if let Some(&(at, _)) = entries.iter().find(|(_, payoff)| payoff.is_none()) {
        builder.warn(at as usize, node, "`@imposs` is read as a payoff of 0, so it does not bar an option");
    }
    let (rows, values) = entries.into_iter().map(|(at, payoff)| (at, payoff.unwrap_or(0.0))).unzip();
    Ok(CptEntries { values, rows })
}

fn entries<T>(
    mut value: Lexer,
    mut entry: impl FnMut(&mut Lexer) -> Result<T, Fault>,
) -> Result<NeticaEntries<T>, Fault> {
    let mut entries = Vec::new();
    value.flat_value(|lexer| {
        if lexer.eat_word(UNDEFINED) {
            return Err(lexer.fault("its table has an entry that is not filled in yet (`@undef`)"));
        }
        entries
            .push((lexer.here() as u32, if lexer.eat_word(IMPOSSIBLE) { None } else { Some(entry(lexer)?) }));
        Ok(())
    })?;
    Ok(entries)
}

/// Each row has `given` entries, which is all of them or all but the last.
fn cpt_from_probs(
    entries: &NeticaEntries<f64>,
    rows: usize,
    columns: usize,
    given: usize,
) -> Result<CptEntries, String> {
    if entries.len() != rows * given {
        return Err(Problem::TableLength { expected: rows * given, found: entries.len() }.to_string());
    }
    let mut cpt = CptEntries::default();
    for row in entries.chunks(given) {
        let at = row[0].0 as usize;
        if row.iter().all(|(_, entry)| entry.is_none()) {
            cpt.push_certain(columns, at, None);
            continue;
        }
        let values = row.iter().map(|(_, entry)| entry.unwrap_or(0.0));
        let last = (given < columns).then(|| (1.0 - values.clone().sum::<f64>()).max(0.0));
        for value in values.chain(last) {
            cpt.push(columns, at, value);
        }
    }
    Ok(cpt)
}

fn cpt_from_functable(
    entries: &NeticaEntries<usize>,
    rows: usize,
    columns: usize,
) -> Result<CptEntries, String> {
    if entries.len() != rows {
        return Err(format!("its `functable` needs {} but has {}", counted(rows, "state"), entries.len()));
    }
    let mut cpt = CptEntries::default();
    for &(at, state) in entries {
        cpt.push_certain(columns, at as usize, state);
    }
    Ok(cpt)
}
