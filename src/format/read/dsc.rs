//! DSC, the dialect of Microsoft's format that bnlearn and GeNIe write.

use super::builder::{Builder, Declared, Reference};
use super::clauses::{discrete_states, heading};
use super::lexer::{Lexer, Syntax, Token};
use super::numbers::Numbers;
use crate::format::{Fault, Parsed, TableFiller};
use crate::network::{NodeId, Rows};
use crate::text::names::quoted;
use crate::text::number::counted;

static SYNTAX: Syntax = Syntax::new(b"{}();|:=", b"/");

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    if !(lexer.eat_word("belief") && lexer.eat_word("network")) {
        return Err(lexer.expected("`belief network`"));
    }
    builder.name(&lexer.name("the network's name")?);
    let mut tables = Vec::new();
    while lexer.peek()? != Token::End {
        let at = lexer.here();
        if lexer.eat_word("node") {
            let name = lexer.name("a node's name")?;
            let declared = node(&mut lexer).map_err(|fault| fault.in_node(&name))?;
            builder.declare(at, name, declared)?;
        } else if lexer.eat_word("probability") {
            let mut family = Vec::new();
            heading(&mut lexer, &mut family)?;
            let body = lexer;
            lexer.skip_to(b'}').map_err(|fault| fault.in_node(&family[0].1))?;
            tables.push((family, body));
        } else if lexer.eat_word("properties") || lexer.peek()? == Token::Mark(b'{') {
            lexer.expect(b'{')?;
            lexer.skip_to(b'}')?;
        } else {
            return Err(lexer.expected("`node` or `probability`"));
        }
    }
    for (family, body) in tables {
        table(body, &mut builder, &family)?;
    }
    Ok(builder.finish())
}

fn node(lexer: &mut Lexer) -> Result<Declared, Fault> {
    let mut declared = Declared::default();
    lexer.expect(b'{')?;
    while !lexer.eat(b'}') {
        let key = lexer.name("an attribute or `}`")?;
        if !(lexer.eat(b'=') || lexer.eat_word("is")) {
            lexer.expect(b':')?;
        }
        match &*key {
            "type" => declared.states = discrete_states(lexer)?,
            "name" => declared.title = Some(lexer.text()?),
            "description" => declared.description = Some(lexer.text()?),
            _ => lexer.skip_to(b';')?,
        }
    }
    Ok(declared)
}

fn table(lexer: Lexer, builder: &mut Builder, family: &[Reference]) -> Result<(), Fault> {
    let (at, node) = (family[0].0, builder.find("node", &family[0])?);
    builder.open_table_under(at, node, &family[1..])?;
    let (numbers, unlabelled) = rows(lexer, builder, node).map_err(|fault| builder.blame(node, fault))?;
    if unlabelled && family.len() > 2 {
        builder.warn(at, node, "its rows have no true labels, so the last parent is taken to change fastest");
    }
    builder.close_table(node, numbers)
}

/// The table, and whether some of its rows had to be placed by their order alone.
fn rows(mut lexer: Lexer, builder: &Builder, node: NodeId) -> Result<(Numbers, bool), Fault> {
    let (start, rows) = (lexer.here(), builder.draft().rows(node));
    let mut places = vec![0; rows.count()];
    let filler = TableFiller::new(rows, builder.state_count(node));
    let mut filler = filler.map_err(|problem| lexer.fault(problem))?;
    let (mut numbers, mut unlabelled) = (Vec::new(), 0);
    while !lexer.eat(b'}') {
        let at = lexer.here();
        let row = match label(&mut lexer, filler.rows())? {
            Some(row) => row,
            None if unlabelled == places.len() => return Err(lexer.fault("this row is one too many")),
            None => {
                unlabelled += 1;
                unlabelled - 1
            }
        };
        lexer.numbers(&mut numbers)?;
        filler.set(row, &numbers).map_err(|problem| lexer.fault_at(at, problem))?;
        places[row] = at as u32;
    }
    let values = filler.finish().map_err(|problem| lexer.fault_at(start, problem))?;
    Ok((Numbers { values, rows: places }, unlabelled > 0))
}

/// The row that a label such as `(1, 0) :` names, if there is a label that names one.
fn label(lexer: &mut Lexer, rows: &Rows) -> Result<Option<usize>, Fault> {
    if !lexer.eat(b'(') {
        return Ok(None);
    }
    let (parents, mut states) = (rows.variables(), Vec::new());
    while !lexer.eat(b')') {
        states.push(lexer.count("a state's number or `)`")?);
    }
    lexer.expect(b':')?;
    // GeNIe labels every row with zeros, one more than there are parents.
    if states.len() == parents.len() + 1 && states.iter().all(|&state| state == 0) {
        return Ok(None);
    }
    if states.len() != parents.len() {
        return Err(lexer
            .fault(format!("this label needs {}, one for each parent", counted(parents.len(), "number"))));
    }
    match parents.iter().zip(&states).find(|(parent, state)| **state >= parent.states.len()) {
        Some((parent, state)) => {
            Err(lexer
                .fault(format!("{} has no state number {state}; they count from 0", quoted(&parent.name))))
        }
        None => Ok(Some(rows.index(states))),
    }
}
