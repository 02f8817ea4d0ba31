//! BIF, as JavaBayes, bnlearn, aGrUM and pgmpy write it.

use super::builder::{Builder, Declared, Reference};
use super::clauses::{discrete_states, heading};
use super::lexer::{Lexer, Syntax, Token};
use super::numbers::{Numbers, from_child_slowest};
use super::property::Property;
use crate::format::{Fault, Parsed, TableFiller};
use crate::network::{NodeId, Problem};

static SYNTAX: Syntax = Syntax::new(b"{}();|", b"/");

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    let (mut family, mut numbers) = (Vec::new(), Vec::new());
    // The tables that come before the variables that they speak of.
    let mut early = Vec::new();
    loop {
        let at = lexer.here();
        if lexer.eat_word("variable") {
            let name = lexer.name("a variable's name")?;
            let declared = variable(&mut lexer).map_err(|fault| fault.in_node(&name))?;
            builder.declare(at, name, declared)?;
        } else if lexer.eat_word("probability") {
            let start = lexer;
            heading(&mut lexer, &mut family)?;
            if family.iter().all(|(_, name)| builder.get(name).is_some()) {
                table(&mut lexer, &mut builder, &family, &mut numbers)?;
            } else {
                early.push(start);
                lexer.skip_to(b'}')?;
            }
        } else if lexer.eat_word("network") {
            network(&mut lexer, &mut builder)?;
        } else {
            // Words between blocks mean nothing, but a block of another kind might.
            match lexer.token()? {
                Token::End => break,
                Token::Mark(b'{') => {
                    return Err(lexer.fault("this block is not a `network`, a `variable` or a `probability`"));
                }
                _ => {}
            }
        }
    }
    for mut lexer in early {
        heading(&mut lexer, &mut family)?;
        table(&mut lexer, &mut builder, &family, &mut numbers)?;
    }
    Ok(builder.finish())
}

fn network(lexer: &mut Lexer, builder: &mut Builder) -> Result<(), Fault> {
    builder.name(&lexer.names("the network's name or `{`", b'{')?.join(" "));
    while !lexer.eat(b'}') {
        property(lexer, "`property` or `}`")?.apply_to_network(builder);
    }
    Ok(())
}

/// A property, whose closing `;` some files forget. `wanted` lists all that may stand here.
fn property(lexer: &mut Lexer, wanted: &str) -> Result<Property, Fault> {
    let at = lexer.here();
    if !lexer.eat_word("property") {
        return Err(lexer.expected(wanted));
    }
    let property = Property::new(lexer.free_text(), at);
    while !lexer.eat(b';') {
        match lexer.peek()? {
            Token::Word("property" | "type" | "table" | "default")
            | Token::Mark(b'(' | b'}')
            | Token::End => break,
            _ => lexer.free_text(),
        };
    }
    Ok(property)
}

fn variable(lexer: &mut Lexer) -> Result<Declared, Fault> {
    let mut declared = Declared::default();
    lexer.expect(b'{')?;
    while !lexer.eat(b'}') {
        if lexer.eat_word("type") {
            declared.states = discrete_states(lexer)?;
        } else {
            property(lexer, "`type`, `property` or `}`")?.apply_to_node(&mut declared);
        }
    }
    Ok(declared)
}

fn table(
    lexer: &mut Lexer,
    builder: &mut Builder,
    family: &[Reference],
    numbers: &mut Vec<f64>,
) -> Result<(), Fault> {
    let (at, node) = (family[0].0, builder.find("variable", &family[0])?);
    builder.open_table_under(at, node, &family[1..])?;
    let mut body = Body::new(builder, node, at).map_err(|problem| builder.fault(at, node, problem))?;
    body.read(lexer, numbers).map_err(|fault| builder.blame(node, fault))?;
    let Body { filler, places, function, .. } = body;
    let gate = "it is marked as a function such as noisy-MAX, which BIF does not define";
    let table = filler.finish().map_err(|problem| match function {
        Some(_) => builder.fault(at, node, format!("{problem}; {gate}, so every row must be given")),
        None => builder.fault(at, node, problem),
    })?;
    if let Some(at) = function {
        builder.warn(at, node, format!("{gate}, so its rows are read as a plain table"));
    }
    builder.close_table(node, Numbers { values: table, rows: places })
}

/// The entries of one `probability` block.
struct Body<'b> {
    builder: &'b Builder<'b>,
    node: NodeId,
    filler: TableFiller<'b>,
    places: Vec<u32>,
    /// Each parent's state in the row last read.
    states: Vec<usize>,
    /// Where a property says that the rows are the parameters of a function.
    function: Option<usize>,
}

impl<'b> Body<'b> {
    fn new(builder: &'b Builder<'b>, node: NodeId, at: usize) -> Result<Self, Problem> {
        let rows = builder.draft().rows(node);
        let (places, states) = (vec![at as u32; rows.count()], vec![0; rows.variables().len()]);
        let filler = TableFiller::new(rows, builder.state_count(node))?;
        Ok(Self { builder, node, filler, places, states, function: None })
    }

    /// Labelled rows win over `table`, and `table` over `default`, in whatever order they come.
    fn read(&mut self, lexer: &mut Lexer, numbers: &mut Vec<f64>) -> Result<(), Fault> {
        let (mut table, mut default) = (None, None);
        while !lexer.eat(b'}') {
            let at = lexer.here();
            if lexer.eat(b'(') {
                let row = self.labelled_row(lexer)?;
                lexer.numbers(numbers)?;
                self.filler.set(row, numbers).map_err(|problem| lexer.fault_at(at, problem))?;
                self.places[row] = at as u32;
            } else if lexer.eat_word("table") {
                set_aside(lexer, &mut table)?;
            } else if lexer.eat_word("default") {
                set_aside(lexer, &mut default)?;
            } else if property(lexer, "a row such as `(yes) 0.9, 0.1;`, `table` or `}`")?.key == "function" {
                self.function = Some(at);
            }
        }
        if let Some((at, numbers)) = table {
            self.fill_from_table(at, &numbers).map_err(|problem| lexer.fault_at(at, problem))?;
        }
        if let Some((at, numbers)) = default {
            self.filler.fill_rest(&numbers).map_err(|problem| lexer.fault_at(at, problem))?;
        }
        Ok(())
    }

    fn labelled_row(&mut self, lexer: &mut Lexer) -> Result<usize, Fault> {
        let (mut row, parents) = (0, &self.builder.draft().nodes[self.node].parents);
        for ((&parent, variable), state) in
            parents.iter().zip(self.filler.rows().variables()).zip(&mut self.states)
        {
            let label = lexer.name("a state of each parent")?;
            // Tools count through the rows, so a parent stays, moves on by one or starts again.
            let likely = [*state, *state + 1, 0];
            *state = match likely
                .into_iter()
                .find(|&at| variable.states.get(at).is_some_and(|name| *name == label))
            {
                Some(state) => state,
                None => self.builder.state(parent, &label).map_err(|cause| lexer.fault(cause))?,
            };
            row = row * variable.states.len() + *state;
        }
        if lexer.eat(b')') { Ok(row) } else { Err(lexer.expected("`)` after one state of each parent")) }
    }

    fn fill_from_table(&mut self, at: usize, numbers: &[f64]) -> Result<(), Problem> {
        let states = self.builder.state_count(self.node);
        let expected = self.places.len() * states;
        if numbers.len() != expected {
            return Err(Problem::TableLength { expected, found: numbers.len() });
        }
        for (row, numbers) in from_child_slowest(numbers, states).chunks(states).enumerate() {
            if !self.filler.has(row) {
                self.filler.set(row, numbers)?;
                self.places[row] = at as u32;
            }
        }
        Ok(())
    }
}

/// Keeps the numbers of a `table` or `default` entry, with their offset, until the block ends.
fn set_aside(lexer: &mut Lexer, entry: &mut Option<(usize, Vec<f64>)>) -> Result<(), Fault> {
    if entry.is_some() {
        return Err(lexer.fault("this entry is given twice; remove one"));
    }
    let (_, numbers) = entry.insert((lexer.here(), Vec::new()));
    lexer.numbers(numbers)
}
