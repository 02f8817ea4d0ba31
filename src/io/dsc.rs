//! DSC, the dialect of Microsoft's format that bnlearn and GeNIe write.

use super::builder::{Builder, Declaration};
use super::cpt::{CptBuilder, CptEntries};
use super::error::Fault;
use super::grammar::{discrete_states, heading, position};
use super::lexer::{Lexer, Syntax, Token};
use super::parsed::Parsed;
use crate::model::{NodeId, Rows};
use crate::text::names::quoted;
use crate::text::number::counted;

static SYNTAX: Syntax = Syntax::new(b"{}();|:=", b"/");

pub fn read(text: &str) -> Result<Parsed, Fault> {
    read_noting(text, &mut Vec::new())
}

pub fn count_comments(text: &str) -> usize {
    Lexer::new(text, &SYNTAX).count_comments(None)
}

/// The key of each field that the model does not hold.
pub fn unread_keys(text: &str) -> Vec<String> {
    let mut keys = Vec::new();
    read_noting(text, &mut keys).map_or(Vec::new(), |_| keys)
}

fn read_noting(text: &str, unread: &mut Vec<String>) -> Result<Parsed, Fault> {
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
            let declared = node(&mut lexer, unread).map_err(|fault| fault.in_node(&name))?;
            builder.declare(at, name, declared)?;
        } else if lexer.eat_word("probability") {
            let mut family = Vec::new();
            heading(&mut lexer, Lexer::name, &mut family)?;
            let body = lexer;
            lexer.skip_to(b'}').map_err(|fault| fault.in_node(&family[0].1))?;
            tables.push((family, body));
        } else if lexer.eat_word("properties") || lexer.peek()? == Token::Mark(b'{') {
            lexer.expect(b'{')?;
            unread.extend((lexer.peek()? != Token::Mark(b'}')).then(|| "properties".into()));
            lexer.skip_to(b'}')?;
        } else {
            return Err(lexer.expected("`node` or `probability`"));
        }
    }
    for (family, body) in tables {
        let node = builder.open_family("node", &family)?;
        let entries = rows(body, &builder, node).map_err(|fault| builder.in_node(node, fault))?;
        builder.close_table(node, entries)?;
    }
    Ok(builder.finish())
}

fn node(lexer: &mut Lexer, unread: &mut Vec<String>) -> Result<Declaration, Fault> {
    let mut declared = Declaration::default();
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
            "position" => declared.position = position(lexer)?,
            _ => {
                unread.push(key.to_string());
                lexer.skip_to(b';')?;
            }
        }
    }
    Ok(declared)
}

fn rows(mut lexer: Lexer, builder: &Builder, node: NodeId) -> Result<CptEntries, Fault> {
    let (start, rows) = (lexer.here(), builder.rows(node));
    let row_count = rows.count();
    let cpt = CptBuilder::new(rows, builder.state_count(node));
    let mut cpt = cpt.map_err(|problem| lexer.fault(problem))?;
    let (in_order, mut numbers, mut count) = (labels_are_zeros(lexer), Vec::new(), 0);
    while !lexer.eat(b'}') {
        let at = lexer.here();
        let row = match label(&mut lexer)? {
            Some(states) if !in_order => labelled_row(&states, cpt.rows()),
            None if cpt.rows().variables().len() > 1 => {
                Err(lexer.expected("a label such as `(0, 1) :`").cause)
            }
            _ if count >= row_count => Err("this row is one too many".into()),
            _ => Ok(count),
        };
        let row = row.map_err(|cause| lexer.fault_at(at, cause))?;
        lexer.numbers(&mut numbers)?;
        cpt.set(row, at, &numbers).map_err(|problem| lexer.fault_at(at, problem))?;
        count += 1;
    }
    cpt.finish().map_err(|problem| lexer.fault_at(start, problem))
}

/// GeNIe labels every row with zeros, however many, and lists the rows with the last parent changing fastest.
fn labels_are_zeros(mut lexer: Lexer) -> bool {
    while !lexer.eat(b'}') {
        let zeros = matches!(label(&mut lexer), Ok(Some(states)) if states.iter().all(|&state| state == 0));
        if !zeros || lexer.skip_to(b';').is_err() {
            return false;
        }
    }
    true
}

/// The numbers of a label such as `(1, 0) :`, if one comes next.
fn label(lexer: &mut Lexer) -> Result<Option<Vec<usize>>, Fault> {
    if !lexer.eat(b'(') {
        return Ok(None);
    }
    let mut states = Vec::new();
    while !lexer.eat(b')') {
        states.push(lexer.count("a state's number or `)`")?);
    }
    lexer.expect(b':').map(|()| Some(states))
}

fn labelled_row(states: &[usize], rows: &Rows) -> Result<usize, String> {
    let parents = rows.variables();
    if states.len() != parents.len() {
        return Err(format!("this label needs {}, one for each parent", counted(parents.len(), "number")));
    }
    match parents.iter().zip(states).find(|(parent, state)| **state >= parent.states.len()) {
        Some((parent, state)) => {
            Err(format!("{} has no state number {state}; they count from 0", quoted(&parent.name)))
        }
        None => Ok(rows.index(states.iter().copied())),
    }
}
