//! The blocks of a DNE file, each with the fields that it has or inherits.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::io::builder::Builder;
use crate::io::error::Fault;
use crate::io::lexer::{Lexer, Token};
use crate::text::names::quoted;
use crate::text::number::bytes;

/// The text that nodes may take from classes, in all, so that a small file cannot stand for a vast one.
const MAX_INHERITED_BYTES: usize = 16 << 20;

/// The fields that are read. The others are passed over, and not inherited.
const KEYS: [&str; 17] = [
    "kind",
    "discrete",
    "states",
    "statetitles",
    "numstates",
    "levels",
    "units",
    "parents",
    "delays",
    "title",
    "comment",
    "probs",
    "functable",
    "equation",
    "evidence",
    "value",
    "likelihood",
];

#[derive(Clone, Copy)]
struct NodeField<'a> {
    key: &'static str,
    value: Lexer<'a>,
    length: usize,
}

/// A `node` or `param` block, or a class.
pub struct NodeBlock<'a> {
    pub at: usize,
    pub name: Cow<'a, str>,
    /// A `param` stands for a parent that lies outside the file.
    pub is_param: bool,
    fields: Vec<NodeField<'a>>,
}

impl<'a> NodeBlock<'a> {
    /// A lexer that stands at the value of a field.
    pub fn get(&self, key: &str) -> Option<Lexer<'a>> {
        self.fields.iter().find(|field| field.key == key).map(|field| field.value)
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Fault> {
        self.get(key).map(|mut value| value.text()).transpose()
    }

    pub fn list(&self, key: &str, what: &str) -> Result<Vec<Cow<'a, str>>, Fault> {
        self.get(key).map_or(Ok(Vec::new()), |mut value| value.list(what))
    }

    fn read_fields(&mut self, lexer: &mut Lexer<'a>) -> Result<(), Fault> {
        lexer.expect(b'{')?;
        while !lexer.eat(b'}') {
            let word = lexer.name("a field or `}`")?;
            let key =
                KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(&word)).filter(|_| lexer.eat(b'='));
            let (start, value) = (lexer.here(), *lexer);
            skip_statement(lexer)?;
            // Of the user's own blocks of fields, only one that holds ours is read.
            let is_ours = word == "user" && lexer.since(start).contains("bayescope_");
            // A node may be drawn in several windows, and the first is taken.
            let is_first_visual = word == "visual" && self.get("visual").is_none();
            if let Some(key) = key.or(is_first_visual.then_some("visual")).or(is_ours.then_some("user")) {
                if self.get(key).is_some() {
                    return Err(lexer.fault_at(start, format!("its `{key}` is given twice; remove one")));
                }
                self.fields.push(NodeField { key, value, length: lexer.since(start).len() });
            }
        }
        lexer.eat(b';');
        Ok(())
    }

    /// Takes each field that it lacks from `class`, and gives their length.
    fn inherit(&mut self, class: &Self) -> usize {
        let (has_table, mut length) = (self.get("probs").or(self.get("functable")).is_some(), 0);
        for field in &class.fields {
            let is_table = matches!(field.key, "probs" | "functable");
            if self.get(field.key).is_none() && !(is_table && has_table) {
                self.fields.push(*field);
                length += field.length;
            }
        }
        length
    }
}

/// The classes that `define` has made so far.
#[derive(Default)]
struct Classes<'a> {
    by_name: FxHashMap<Cow<'a, str>, NodeBlock<'a>>,
    inherited_bytes: usize,
}

impl<'a> Classes<'a> {
    /// Reads `name (classes) { fields };`.
    fn block(&mut self, lexer: &mut Lexer<'a>, is_param: bool) -> Result<NodeBlock<'a>, Fault> {
        let mut block =
            NodeBlock { at: lexer.here(), name: lexer.name("a node's name")?, is_param, fields: Vec::new() };
        self.fill(&mut block, lexer).map_err(|fault| fault.in_node(&block.name))?;
        Ok(block)
    }

    fn fill(&mut self, block: &mut NodeBlock<'a>, lexer: &mut Lexer<'a>) -> Result<(), Fault> {
        let names =
            if lexer.eat(b'(') { lexer.names(Lexer::name, "a class or `)`", b')')? } else { Vec::new() };
        block.read_fields(lexer)?;
        for name in names {
            let undefined = || format!("it inherits from {}, which is not defined before it", quoted(&name));
            let class =
                self.by_name.get(name.as_str()).ok_or_else(|| lexer.fault_at(block.at, undefined()))?;
            self.inherited_bytes += block.inherit(class);
        }
        if self.inherited_bytes > MAX_INHERITED_BYTES {
            let limit = bytes(MAX_INHERITED_BYTES as f64);
            return Err(lexer.fault_at(block.at, format!("the nodes inherit more than the limit of {limit}")));
        }
        Ok(())
    }
}

/// The nodes of the file's one `bnet`, whose name and comment go to `builder`.
pub fn read_blocks<'a>(lexer: &mut Lexer<'a>, builder: &mut Builder) -> Result<Vec<NodeBlock<'a>>, Fault> {
    let (mut classes, mut nodes) = (Classes::default(), Vec::new());
    while lexer.eat_word("define") {
        define(lexer, &mut classes)?;
    }
    if !lexer.eat_word("bnet") {
        return Err(lexer.expected("`bnet`"));
    }
    builder.name(&lexer.name("the network's name")?);
    lexer.expect(b'{')?;
    while !lexer.eat(b'}') {
        match &*lexer.name("a field, a node or `}`")? {
            word @ ("node" | "param") => nodes.push(classes.block(lexer, word == "param")?),
            "define" => define(lexer, &mut classes)?,
            "title" if lexer.eat(b'=') => builder.name(&lexer.text()?),
            "comment" if lexer.eat(b'=') => builder.describe(&lexer.text()?),
            _ => skip_statement(lexer)?,
        }
    }
    lexer.eat(b';');
    if lexer.peek()? == Token::End { Ok(nodes) } else { Err(lexer.expected("the end of the file")) }
}

/// Passes the rest of `key = value;` or `kind name { ... };`. A stray word or a forgotten `;` is refused, since it
/// would hide the field or the node that follows.
fn skip_statement(lexer: &mut Lexer) -> Result<(), Fault> {
    lexer.eat(b'=');
    let mut words = 0;
    loop {
        let mut before = *lexer;
        match lexer.token()? {
            Token::Mark(b';') => return Ok(()),
            Token::Mark(b'(') => lexer.skip_to(b')')?,
            Token::Mark(b'{') if words <= 1 => lexer.skip_to(b'}')?,
            Token::Word(_) => words += 1,
            Token::Quoted(_) => {}
            Token::Mark(_) | Token::End => return Err(before.expected("`;` after the last statement")),
        }
    }
}

/// Reads what follows `define`. Classes of anything but nodes are only about the drawing.
fn define<'a>(lexer: &mut Lexer<'a>, classes: &mut Classes<'a>) -> Result<(), Fault> {
    if !lexer.eat_word("node") {
        return lexer.skip_to(b';');
    }
    let class = classes.block(lexer, false)?;
    classes.by_name.insert(class.name.clone(), class);
    Ok(())
}
