//! BIF, as JavaBayes, bnlearn, aGrUM and pgmpy write it.

use std::borrow::Cow;
use std::fmt::{self, Write};

use itertools::Itertools;
use rayon::prelude::*;

use super::builder::{Builder, Declaration, Reference};
use super::cpt::{CptBuilder, CptEntries, from_child_slowest};
use super::error::Fault;
use super::export::{Export, push_numbers};
use super::grammar::{Property, discrete_states, heading};
use super::lexer::{Lexer, Syntax, Token};
use super::parsed::Parsed;
use super::stand_ins::{Naming, is_plain, quote, stem};
use crate::model::{NodeId, Problem, Rows};

pub static SYNTAX: Syntax = Syntax::new(b"{}();|", b"/");
/// A smaller file is read before threads could start.
const PARALLEL_ABOVE_BYTES: usize = 1 << 19;

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    // A table may stand before the variables that it speaks of, so tables wait until the end.
    let (mut blocks, mut headings, mut any_spaced) = (Vec::new(), Vec::new(), false);
    loop {
        let at = lexer.here();
        if lexer.eat_word("variable") {
            let is_bare = matches!(lexer.peek()?, Token::Word(_));
            let name = lexer.phrase("a variable's name")?;
            any_spaced |= is_bare && name.contains(' ');
            let declared = variable(&mut lexer).map_err(|fault| fault.in_node(&name))?;
            builder.declare(at, name, declared)?;
        } else if lexer.eat_word("probability") {
            let mut family = Vec::new();
            headings.push(lexer);
            heading(&mut lexer, Lexer::name, &mut family)?;
            blocks.push((family, lexer));
            lexer.skip_flat_block()?;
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
    // Once a name holds a space without quotes, only commas can part the parents.
    if any_spaced {
        for ((family, _), mut lexer) in blocks.iter_mut().zip(headings) {
            heading(&mut lexer, Lexer::phrase, family)?;
        }
    }
    read_cpts(blocks, &mut builder, text.len() > PARALLEL_ABOVE_BYTES)?;
    Ok(builder.finish())
}

fn network(lexer: &mut Lexer, builder: &mut Builder) -> Result<(), Fault> {
    builder.name(&lexer.names(Lexer::name, "the network's name or `{`", b'{')?.join(" "));
    // Quantum Fog puts every other block inside this one, and the brace that then ends the file is passed over.
    while !lexer.eat(b'}') && !matches!(lexer.peek()?, Token::Word("variable" | "probability")) {
        property(lexer, "`property` or `}`")?.apply_to_network(builder);
    }
    Ok(())
}

/// A property, whose closing `;` some files forget. `wanted` lists all that may stand here.
pub fn property(lexer: &mut Lexer, wanted: &str) -> Result<Property, Fault> {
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

fn variable(lexer: &mut Lexer) -> Result<Declaration, Fault> {
    let mut declared = Declaration::default();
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

const FUNCTION: &str = "it is marked as a function such as noisy-MAX, which BIF does not define";

/// Reads the blocks, each given as its heading and a lexer that stands at its first entry.
fn read_cpts(
    blocks: Vec<(Vec<Reference>, Lexer)>,
    builder: &mut Builder,
    parallel: bool,
) -> Result<(), Fault> {
    let mut bodies = Vec::with_capacity(blocks.len());
    for (family, body) in blocks {
        bodies.push((family[0].0, builder.open_family("variable", &family)?, body));
    }
    let read = |scratch: &mut Vec<f64>, &(at, node, body): &(usize, NodeId, Lexer)| {
        read_cpt(body, builder, node, at, scratch).map_err(|fault| builder.in_node(node, fault))
    };
    // Threads meet faults in no fixed order, so a faulty file is read again to find its first.
    let tables: Vec<_> = match parallel.then(|| bodies.par_iter().map_init(Vec::new, read).collect()) {
        Some(Ok(tables)) => tables,
        _ => bodies.iter().scan(Vec::new(), |scratch, body| Some(read(scratch, body))).try_collect()?,
    };
    for ((_, node, _), (numbers, function)) in bodies.into_iter().zip(tables) {
        if let Some(at) = function {
            builder.warn(at, node, format!("{FUNCTION}, so its rows are read as a plain table"));
        }
        builder.close_table(node, numbers)?;
    }
    Ok(())
}

/// The numbers of one block, and where it is marked as a function if it is.
fn read_cpt(
    mut lexer: Lexer,
    builder: &Builder,
    node: NodeId,
    at: usize,
    scratch: &mut Vec<f64>,
) -> Result<(CptEntries, Option<usize>), Fault> {
    let cpt = CptBuilder::new(builder.rows(node), builder.state_count(node));
    let cpt = cpt.map_err(|problem| lexer.fault_at(at, problem))?;
    let parents = builder.variables()[node].parents.iter().map(|&parent| ParentLabels::new(builder, parent));
    let mut body = CptBlock { builder, node, cpt, at, parents: parents.collect(), function: None };
    body.read(&mut lexer, scratch)?;
    let entries = body.cpt.finish().map_err(|problem| match body.function {
        Some(_) => lexer.fault_at(at, format!("{problem}; {FUNCTION}, so every row must be given")),
        None => lexer.fault_at(at, problem),
    })?;
    Ok((entries, body.function))
}

/// The entries of one `probability` block.
struct CptBlock<'b> {
    builder: &'b Builder<'b>,
    node: NodeId,
    cpt: CptBuilder<'b>,
    /// The offset of its heading.
    at: usize,
    parents: Vec<ParentLabels<'b>>,
    /// Where a property says that the rows are the parameters of a function.
    function: Option<usize>,
}

impl CptBlock<'_> {
    /// Labelled rows win over `table`, and `table` over `default`, in whatever order they come.
    fn read(&mut self, lexer: &mut Lexer, numbers: &mut Vec<f64>) -> Result<(), Fault> {
        let (mut table, mut default) = (None, None);
        while !lexer.eat(b'}') {
            let at = lexer.here();
            if lexer.eat(b'(') {
                let row = self.labelled_row(lexer)?;
                lexer.numbers(numbers)?;
                self.cpt.set(row, at, numbers).map_err(|problem| lexer.fault_at(at, problem))?;
            } else if lexer.eat_word("table") {
                defer_entry(lexer, &mut table)?;
            } else if lexer.eat_word("default") {
                defer_entry(lexer, &mut default)?;
            } else if property(lexer, "a row such as `(yes) 0.9, 0.1;`, `table` or `}`")?.key == "function" {
                self.function = Some(at);
            }
        }
        if let Some((at, numbers)) = table {
            self.fill_from_table(at, &numbers).map_err(|problem| lexer.fault_at(at, problem))?;
        }
        // The rows that a function leaves out follow from the others, and are not all alike.
        if let Some((at, numbers)) = default.filter(|_| self.function.is_none()) {
            self.cpt.fill_rest(self.at, &numbers).map_err(|problem| lexer.fault_at(at, problem))?;
        }
        Ok(())
    }

    fn labelled_row(&mut self, lexer: &mut Lexer) -> Result<usize, Fault> {
        let mut row = 0;
        for parent in &mut self.parents {
            row = row * parent.states.len() + parent.read_label(lexer, self.builder)?;
        }
        if lexer.eat(b')') { Ok(row) } else { Err(lexer.expected("`)` after one state of each parent")) }
    }

    fn fill_from_table(&mut self, at: usize, numbers: &[f64]) -> Result<(), Problem> {
        let states = self.builder.state_count(self.node);
        let expected = self.cpt.rows().count() * states;
        if numbers.len() != expected {
            return Err(Problem::TableLength { expected, found: numbers.len() });
        }
        for (row, numbers) in from_child_slowest(numbers, states).chunks(states).enumerate() {
            if !self.cpt.has(row) {
                self.cpt.set(row, at, numbers)?;
            }
        }
        Ok(())
    }
}

/// A parent, as the labels of a table's rows go through its states.
struct ParentLabels<'b> {
    node: NodeId,
    states: &'b [String],
    /// Whether every state is one word, so that the text can be compared with it before it is tokenized.
    plain: bool,
    /// Whether a label may be several words.
    spaced: bool,
    last: usize,
}

impl<'b> ParentLabels<'b> {
    fn new(builder: &'b Builder, node: NodeId) -> Self {
        let states = &builder.variables()[node].states;
        let plain = states.iter().all(|state| SYNTAX.is_word(state));
        let spaced = !plain && states.iter().any(|state| state.contains(' '));
        Self { node, states, plain, spaced, last: 0 }
    }

    #[inline]
    fn read_label(&mut self, lexer: &mut Lexer, builder: &Builder) -> Result<usize, Fault> {
        lexer.here();
        // Tools count through the rows, so a parent stays as it was or moves on by one.
        let next = if self.last + 1 == self.states.len() { 0 } else { self.last + 1 };
        let likely = [self.last, next].map(|state| (state, self.states[state].as_str()));
        self.last = match self.plain.then(|| lexer.eat_any(likely)).flatten() {
            Some(state) => state,
            None => self.look_up_label(lexer, builder)?,
        };
        Ok(self.last)
    }

    fn look_up_label(&self, lexer: &mut Lexer, builder: &Builder) -> Result<usize, Fault> {
        const WANTED: &str = "a state of each parent";
        let mut word = *lexer;
        let label = if self.spaced { lexer.phrase(WANTED)? } else { lexer.name(WANTED)? };
        builder.state(self.node, &label).or_else(|cause| {
            // With no commas in the label, the words after the first belong to the next parents.
            let state = builder.state(self.node, &word.name(WANTED)?).map_err(|_| lexer.fault(cause))?;
            *lexer = word;
            Ok(state)
        })
    }
}

/// Keeps the numbers of a `table` or `default` entry, with their offset, until the block ends.
fn defer_entry(lexer: &mut Lexer, entry: &mut Option<(usize, Vec<f64>)>) -> Result<(), Fault> {
    if entry.is_some() {
        return Err(lexer.fault("this entry is given twice; remove one"));
    }
    let (_, numbers) = entry.insert((lexer.here(), Vec::new()));
    lexer.numbers(numbers)
}

pub const NAMING: Naming = Naming {
    // bnlearn drops a node whose name holds anything else, `-` and `.` included.
    node: |name| is_word(name) && name.chars().all(is_plain),
    state: |name| is_word(name) || name.parse::<i32>().is_ok() && !name.starts_with('+'),
};

/// pgmpy and bnlearn find blocks and comments by searching for these, even inside strings and the network's name.
const STRUCTURE: [&str; 7] = [";", "{", "}", "//", "/*", "variable", "probability"];

/// Whether every reader takes `name` as one word, and as neither a number nor a keyword.
fn is_word(name: &str) -> bool {
    const KEYWORDS: [&str; 8] =
        ["network", "variable", "probability", "property", "type", "discrete", "table", "default"];
    let after_digits = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_exponent = after_digits != name && after_digits.starts_with(['e', 'E']);
    after_digits.starts_with(is_plain)
        && !has_exponent
        && name.chars().all(|c| is_plain(c) || c == '-' || c == '.')
        && !KEYWORDS.contains(&name)
}

/// Writes bnlearn's layout, with every row labelled.
pub fn write(export: &Export, out: &mut String) -> fmt::Result {
    write_names(export, false, out)
}

/// `name`, in quotes if the file has them. JavaBayes quotes every name.
pub fn spelled(name: &str, is_quoted: bool) -> Cow<'_, str> {
    if is_quoted { quote(name, &[]).into() } else { name.into() }
}

/// As [`write`] or, for the edits to a file of JavaBayes, with quotes round the names and one `table` in each block.
pub fn write_names(export: &Export, is_quoted: bool, out: &mut String) -> fmt::Result {
    let name = export.network.name().unwrap_or("unknown");
    let word = if is_word(name) { name.into() } else { stem(name, is_word, "N") };
    let word = if STRUCTURE.iter().any(|mark| word.contains(mark)) { "unknown" } else { &word };
    writeln!(out, "network {} {{", spelled(word, is_quoted))?;
    write_property(out, "label", (word != name).then_some(name))?;
    write_property(out, "description", export.network.description())?;
    writeln!(out, "}}")?;
    // Few tools draw a BIF, so it gets no made-up layout.
    let is_drawn = export.variables.iter().any(|variable| variable.position.is_some());
    for (node, variable) in export.nodes() {
        let states = variable.states.iter().map(|state| spelled(state, is_quoted)).format(", ");
        writeln!(out, "variable {} {{", spelled(&variable.name, is_quoted))?;
        writeln!(out, "  type discrete [ {} ] {{ {states} }};", variable.states.len())?;
        if is_drawn {
            let (x, y) = export.positions[node];
            writeln!(out, "  property position = ({x}, {y});")?;
        }
        write_property(out, "observed", export.observed(node).map(|state| &*variable.states[state]))?;
        write_property(out, "label", variable.title.as_deref())?;
        write_property(out, "description", variable.description.as_deref())?;
        export
            .own_properties(node)
            .iter()
            .try_for_each(|(key, value)| write_property(out, key, Some(value)))?;
        writeln!(out, "}}")?;
    }
    export.network.ids().try_for_each(|node| write_cpt(export, node, is_quoted, out))
}

fn write_property(out: &mut String, key: &str, value: Option<&str>) -> fmt::Result {
    value.map_or(Ok(()), |value| writeln!(out, "  property {key} = {};", quote(value, &STRUCTURE)))
}

fn write_cpt(export: &Export, node: NodeId, is_quoted: bool, out: &mut String) -> fmt::Result {
    let (variable, rows) = (&export.variables[node], Rows::new(export.parents(node)));
    let parents = export.parents(node).map(|parent| spelled(&parent.name, is_quoted)).format(", ");
    let bar = if variable.parents.is_empty() { "" } else { " | " };
    writeln!(out, "probability ( {}{bar}{parents} ) {{", spelled(&variable.name, is_quoted))?;
    if is_quoted || variable.parents.is_empty() {
        out.push_str("  table ");
        push_numbers(out, &export.child_slowest(node), if is_quoted { " " } else { ", " });
        return writeln!(out, ";\n}}");
    }
    for (row, numbers) in export.rows(node).enumerate() {
        write!(out, "  ({}) ", rows.labels(row).format(", "))?;
        push_numbers(out, numbers, ", ");
        out.push_str(";\n");
    }
    writeln!(out, "}}")
}
