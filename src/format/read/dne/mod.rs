//! Netica DNE.

mod table;

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::builder::{Builder, Declared, Reference, SAVED_EVIDENCE, unsupported};
use super::clauses::{intervals, owned};
use super::lexer::{Lexer, Syntax, Token};
use crate::format::{Fault, Parsed};
use crate::network::{MAX_TABLE_ENTRIES, NodeId};
use crate::text::names::{self, quoted};

static SYNTAX: Syntax = Syntax::new(b"{}();=", b"/");

/// The fields of a `node` block. A lexer stands at a value that is read once every node is known.
#[derive(Default)]
struct Fields<'a> {
    at: usize,
    name: Cow<'a, str>,
    declared: Declared,
    kind: String,
    continuous: bool,
    levels: Vec<Cow<'a, str>>,
    state_titles: Vec<String>,
    state_count: usize,
    parents: Vec<Reference<'a>>,
    probs: Option<Lexer<'a>>,
    functable: Option<Lexer<'a>>,
    has_equation: bool,
    evidence: Option<Lexer<'a>>,
}

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    let (constants, mut nodes): (Vec<_>, Vec<_>) =
        network(&mut lexer, &mut builder)?.into_iter().partition(|node| node.kind == "CONSTANT");
    // A state takes at least a byte to give a number for, which bounds what `numstates` can honestly claim.
    let mut room = text.len().min(MAX_TABLE_ENTRIES);
    for fields in &mut nodes {
        let declared = fields
            .declared(&mut room)
            .map_err(|cause| lexer.fault_at(fields.at, cause).in_node(&fields.name))?;
        builder.declare(fields.at, fields.name.clone(), declared)?;
    }
    leave_out(&constants, &nodes, &mut builder).map_err(|constant| {
        lexer.fault_at(constant.at, unsupported("a constant that is a parent")).in_node(&constant.name)
    })?;
    table::read_all(&nodes, &mut builder)?;
    for (node, fields) in nodes.iter().enumerate() {
        if let Some(mut evidence) = fields.evidence {
            let at = evidence.here();
            let label = evidence.text().map_err(|_| "it is not a single state".into());
            builder.observe(SAVED_EVIDENCE, at, node, label.and_then(|label| state(&builder, node, &label)));
        }
    }
    Ok(builder.finish())
}

fn network<'a>(lexer: &mut Lexer<'a>, builder: &mut Builder) -> Result<Vec<Fields<'a>>, Fault> {
    if !lexer.eat_word("bnet") {
        return Err(lexer.expected("`bnet`"));
    }
    builder.name(&lexer.name("the network's name")?);
    lexer.expect(b'{')?;
    let mut nodes = Vec::new();
    while !lexer.eat(b'}') {
        let at = lexer.here();
        match &*lexer.name("a field, a node or `}`")? {
            "node" => {
                let mut fields = Fields { at, name: lexer.name("a node's name")?, ..Fields::default() };
                fields.read(lexer).map_err(|fault| fault.in_node(&fields.name))?;
                nodes.push(fields);
            }
            "title" if lexer.eat(b'=') => builder.name(&lexer.text()?),
            "comment" if lexer.eat(b'=') => builder.describe(&lexer.text()?),
            "define" => return Err(lexer.fault("nodes that inherit from a definition cannot be read")),
            _ => lexer.skip_to(b';')?,
        }
    }
    lexer.eat(b';');
    if lexer.peek()? == Token::End { Ok(nodes) } else { Err(lexer.expected("the end of the file")) }
}

impl<'a> Fields<'a> {
    fn read(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Fault> {
        lexer.expect(b'{')?;
        while !lexer.eat(b'}') {
            let key = lexer.name("a field or `}`")?;
            if lexer.eat(b'=') { self.read_field(&key, lexer)? } else { lexer.skip_to(b';')? }
        }
        lexer.eat(b';');
        Ok(())
    }

    fn read_field(&mut self, key: &str, lexer: &mut Lexer<'a>) -> Result<(), Fault> {
        let mut value = *lexer;
        lexer.skip_to(b';')?;
        match key {
            "kind" => self.kind = value.text()?.to_uppercase(),
            "discrete" => self.continuous = value.eat_word("FALSE"),
            "states" => self.declared.states = owned(value.list("a state")?),
            "statetitles" => self.state_titles = owned(value.list("a title")?),
            "numstates" => self.state_count = value.count("a number of states")?,
            "levels" => self.levels = value.list("a number")?,
            "parents" => {
                let at = value.here();
                self.parents = value.list("a parent")?.into_iter().map(|parent| (at, parent)).collect();
            }
            "title" => self.declared.title = Some(value.text()?),
            "comment" => self.declared.description = Some(value.text()?),
            "probs" => self.probs = Some(value),
            "functable" => self.functable = Some(value),
            "equation" => self.has_equation = true,
            "evidence" | "likelihood" => self.evidence = Some(value),
            "delays" => return Err(value.fault(unsupported("a temporal node, with time-delay links"))),
            _ => {}
        }
        Ok(())
    }

    /// What there is to declare, with the states taken from whichever field gives them.
    fn declared(&mut self, room: &mut usize) -> Result<Declared, String> {
        match self.kind.as_str() {
            "" | "NATURE" => {}
            "DECISION" | "UTILITY" => {
                return Err(unsupported(format!("a {} node", self.kind.to_lowercase())));
            }
            kind => return Err(unsupported(format!("of kind {}", quoted(kind)))),
        }
        let mut declared = std::mem::take(&mut self.declared);
        if self.continuous && self.levels.is_empty() {
            return Err(unsupported("a continuous node with no `levels`"));
        } else if !declared.states.is_empty() {
            return Ok(declared);
        }
        declared.states = if self.continuous {
            intervals(&self.levels)
        } else if !self.levels.is_empty() {
            owned(self.levels.clone())
        } else if !self.state_titles.is_empty() {
            std::mem::take(&mut self.state_titles)
        } else {
            *room = room.checked_sub(self.state_count).ok_or("the file is too short for its `numstates`")?;
            (0..self.state_count).map(|state| state.to_string()).collect()
        };
        Ok(declared)
    }
}

/// Constants are captions or the parameters of equations. Fails with one that is a node's parent.
fn leave_out<'f>(
    constants: &'f [Fields],
    nodes: &[Fields],
    builder: &mut Builder,
) -> Result<(), &'f Fields<'f>> {
    let Some(first) = constants.first() else { return Ok(()) };
    let parents: FxHashSet<_> = nodes.iter().flat_map(|node| &node.parents).map(|(_, name)| name).collect();
    if let Some(parent) = constants.iter().find(|constant| parents.contains(&constant.name)) {
        return Err(parent);
    }
    let listed = names::listed(constants.iter().map(|constant| &constant.name));
    builder.remark(first.at, format!("constants, which no table depends on, are left out: {listed}"));
    Ok(())
}

/// The state that a name or a number such as `#0` refers to.
fn state(builder: &Builder, node: NodeId, label: &str) -> Result<usize, String> {
    match label.strip_prefix('#').and_then(|number| number.parse().ok()) {
        Some(state) if state < builder.state_count(node) => Ok(state),
        _ => builder.state(node, label),
    }
}
