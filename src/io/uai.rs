//! The UAI competition format, with the evidence file that may lie beside it.

use std::fmt::{self, Write};
use std::path::Path;

use itertools::Itertools;

use super::builder::{Builder, Declaration, SAVED_EVIDENCE};
use super::cpt::CptEntries;
use super::decode::read_text;
use super::error::Fault;
use super::export::Export;
use super::lexer::{Lexer, Syntax, Token};
use super::parsed::Parsed;
use crate::model::{Finding, MAX_NODES, NetworkError, NodeId, Problem};
use crate::text::number::counted;

static SYNTAX: Syntax = Syntax::new(b"", b"#");

pub fn read(text: &str, path: Option<&Path>) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    if next(&mut lexer).eat_word("MARKOV") {
        return Err(lexer
            .fault("it is a Markov network, whose edges have no direction; only `BAYES` files can be read"));
    }
    if !lexer.eat_word("BAYES") {
        return Err(lexer.expected("`BAYES`"));
    }
    variables(&mut lexer, &mut builder, text.len())?;
    for (node, entries) in scopes(&mut lexer, &mut builder)? {
        let numbers = table(&mut lexer, builder.state_count(node), entries);
        builder.close_table(node, numbers.map_err(|fault| builder.in_node(node, fault))?)?;
    }
    if next(&mut lexer).peek()? != Token::End {
        builder.warn_at(lexer.here(), "what follows the last table is ignored");
    }
    let warning = path.and_then(|path| evidence_beside(path, &mut builder).err());
    let mut parsed = builder.finish();
    parsed.warnings.extend(warning);
    Ok(parsed)
}

pub fn count_comments(text: &str) -> usize {
    Lexer::new(text, &SYNTAX).count_comments(Some("c"))
}

/// Passes over the comment lines that start with `c`.
fn next<'l, 'a>(lexer: &'l mut Lexer<'a>) -> &'l mut Lexer<'a> {
    while lexer.eat_word("c") {
        lexer.skip_line();
    }
    lexer
}

/// `budget` is the length of the file, which bounds what a count can honestly claim.
fn variables(lexer: &mut Lexer, builder: &mut Builder, mut budget: usize) -> Result<(), Fault> {
    let variables = next(lexer).count("the number of variables")?;
    if variables > MAX_NODES {
        return Err(lexer.fault(NetworkError::TooManyNodes));
    }
    for variable in 0..variables {
        let (at, name) = (next(lexer).here(), variable.to_string());
        let states = lexer.count("a variable's number of states")?;
        budget = budget.checked_sub(states.saturating_mul(2)).ok_or_else(|| {
            lexer
                .fault(format!("the file is too short to hold a table for {}", counted(states, "state")))
                .in_node(&name)
        })?;
        let states = (0..states).map(|state| state.to_string()).collect();
        builder.declare(at, name.into(), Declaration { states, ..Declaration::default() })?;
    }
    Ok(())
}

/// The node that each table belongs to, with its number of entries.
fn scopes(lexer: &mut Lexer, builder: &mut Builder) -> Result<Vec<(NodeId, usize)>, Fault> {
    let (mut tables, mut by_agrum, mut order_matters) = (Vec::new(), true, None);
    for _ in 0..next(lexer).count("the number of tables")? {
        let at = next(lexer).here();
        let size = lexer.count("the number of variables in a scope")?;
        let mut scope: Vec<_> = (0..size).map(|_| variable(lexer, builder)).try_collect()?;
        let node = scope.pop().ok_or_else(|| lexer.fault("a scope needs at least one variable"))?;
        by_agrum &= lexer.rest().starts_with(b"   # ");
        order_matters = order_matters.or((scope.len() > 1).then_some((at, node)));
        tables.push((node, builder.open_table(at, node, scope)?));
    }
    match order_matters {
        Some((at, node)) if by_agrum => Err(builder.fault(at, node, AGRUM_ORDER)),
        _ => Ok(tables),
    }
}

const AGRUM_ORDER: &str = "the comments after the scopes suggest that aGrUM wrote this file, and it misorders \
    the rows of UAI tables; save the network from aGrUM as BIF or, if the order is right, remove the comments";

fn variable(lexer: &mut Lexer, builder: &Builder) -> Result<NodeId, Fault> {
    match next(lexer).count("a variable's number")? {
        node if node < builder.variables().len() => Ok(node),
        node => Err(lexer.fault(format!("there is no variable {node}; they count from 0"))),
    }
}

fn table(lexer: &mut Lexer, columns: usize, entries: usize) -> Result<CptEntries, Fault> {
    let found = next(lexer).count("the size of a table")?;
    if found != entries {
        return Err(lexer.fault(Problem::TableLength { expected: entries, found }));
    }
    let mut numbers = CptEntries::default();
    for _ in 0..entries {
        numbers.push(columns, next(lexer).here(), lexer.expect_probability()?);
    }
    Ok(numbers)
}

/// Makes a scenario of each sample in `x.uai.evid` or `x.evid`. An error is only a warning.
fn evidence_beside(path: &Path, builder: &mut Builder) -> Result<(), Fault> {
    let beside = [path.with_added_extension("evid"), path.with_extension("evid")];
    let Some(path) = beside.iter().find(|path| path.is_file()) else { return Ok(()) };
    let samples = read_text(path)
        .and_then(|text| samples(&text, builder).map_err(|fault| fault.in_file(path.display())));
    let samples =
        samples.map_err(|error| Fault::whole(format!("the saved evidence is left out: {error}")))?;
    for (number, sample) in (1..).zip(&samples) {
        let name =
            if samples.len() == 1 { SAVED_EVIDENCE.into() } else { format!("{SAVED_EVIDENCE} {number}") };
        for &(node, state) in sample {
            builder.observe(&name, 0, node, Ok(Finding::observed(state)));
        }
    }
    Ok(())
}

fn samples(text: &str, builder: &Builder) -> Result<Vec<Vec<(NodeId, usize)>>, Fault> {
    let mut lexer = Lexer::new(text, &SYNTAX);
    let mut ahead = lexer;
    let first = ahead.count("a number of findings")?;
    // An older form starts with a number of samples, and only the count of what follows tells it apart.
    let plain = std::iter::from_fn(|| ahead.number()).count() == first.saturating_mul(2);
    let samples = if plain { 1 } else { lexer.count("a number of samples")? };
    let samples = (0..samples).map(|_| sample(&mut lexer, builder)).try_collect()?;
    if lexer.peek()? == Token::End { Ok(samples) } else { Err(lexer.expected("the end of the file")) }
}

fn sample(lexer: &mut Lexer, builder: &Builder) -> Result<Vec<(NodeId, usize)>, Fault> {
    let findings = (0..lexer.count("a number of findings")?).map(|_| {
        let node = variable(lexer, builder)?;
        let state = builder.state(node, &lexer.name("a state's number")?);
        Ok((node, state.map_err(|cause| lexer.fault(cause))?))
    });
    findings.collect()
}

/// Writes the tables in the order of the variables, with no comments and no exponents, which some readers cannot take.
pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    let nodes = export.network.nodes();
    let sizes = nodes.iter().map(|node| node.states.len()).format(" ");
    writeln!(out, "BAYES\n{0}\n{sizes}\n{0}", nodes.len())?;
    for (node, variable) in export.nodes() {
        let scope = variable.parents.iter().chain([&node]);
        writeln!(out, "{} {}", variable.parents.len() + 1, scope.format(" "))?;
    }
    for node in export.network.ids() {
        writeln!(out, "\n{}", nodes[node].table().len())?;
        export.rows(node).try_for_each(|row| writeln!(out, " {}", row.iter().format(" ")))?;
    }
    Ok(())
}
