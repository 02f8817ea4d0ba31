//! The outline of BIF, NET and DNE: blocks in braces, which hold fields and other blocks.

use std::borrow::Cow;
use std::ops::Range;

use super::outline::{COMMENT, HEADING, Item, OPENING};
use crate::io::error::{Fault, MAX_NESTING};
use crate::io::lexer::{Lexer, Syntax, Token};

/// Takes a field if one comes next, and not a block. It is told whether it is inside a block.
pub type TakeField = fn(&mut Lexer, bool) -> Result<bool, Fault>;

pub fn outline<'a>(text: &'a str, syntax: &'static Syntax, field: TakeField) -> Result<Item<'a>, Fault> {
    let (mut parser, mut root) =
        (Parser { text, lexer: Lexer::new(text, syntax), field, end: 0 }, Item::default());
    parser.content(&mut root, 0)?;
    Ok(root)
}

/// A field such as `key = value;`.
pub fn assignment(lexer: &mut Lexer, _: bool) -> Result<bool, Fault> {
    let mut ahead = *lexer;
    ahead.token()?;
    if ahead.eat(b'=') { lexer.skip_to(b';').map(|()| true) } else { Ok(false) }
}

/// The words and strings in the value of such a field.
pub fn values(field: Option<&Item>, syntax: &'static Syntax) -> Vec<String> {
    let value = field.and_then(|field| field.text.split_once('=')).unwrap_or_default().1;
    Lexer::new(value, syntax).list("").unwrap_or_default().into_iter().map(Cow::into_owned).collect()
}

/// The states that a field of `declaration` lists.
pub fn listed_states(declaration: &Item, syntax: &'static Syntax) -> Vec<String> {
    values(declaration.children.iter().find(|field| field.word == "states"), syntax)
}

/// A lexer that stands at the heading of `block`.
pub fn heading<'i>(block: &'i Item, syntax: &'static Syntax) -> Lexer<'i> {
    Lexer::new(block.child(HEADING).map_or("", |heading| &heading.text), syntax)
}

/// Where each token stands, apart from parentheses, which tools nest in their own ways.
pub fn tokens(text: &str, syntax: &'static Syntax) -> Vec<Range<usize>> {
    let (mut lexer, mut spans) = (Lexer::new(text, syntax), Vec::new());
    loop {
        let start = lexer.here();
        match lexer.token() {
            Ok(Token::End) | Err(_) => return spans,
            Ok(Token::Mark(b'(' | b')')) => {}
            Ok(_) => spans.push(start..start + lexer.since(start).len()),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    field: TakeField,
    /// How much of the text the items so far hold.
    end: usize,
}

impl<'a> Parser<'a> {
    /// The text from `start` to the last token taken, which an item is about to hold.
    fn taken(&mut self, start: usize) -> &'a str {
        let taken = self.lexer.since(start).trim_end();
        self.end = start + taken.len();
        taken
    }

    /// Reads the children of `block`, and its closing brace.
    fn content(&mut self, block: &mut Item<'a>, depth: usize) -> Result<(), Fault> {
        loop {
            let at = self.lexer.here();
            let space = push_gap(block, &self.text[self.end..at]);
            let word = match self.lexer.peek()? {
                Token::Word(word) => word,
                next if next == Token::End || next == Token::Mark(b'}') && depth > 0 => {
                    self.lexer.token()?;
                    if { self.lexer }.eat(b';') {
                        self.lexer.token()?;
                    }
                    block.close = format!("{space}{}", self.taken(at)).into();
                    return Ok(());
                }
                _ => "",
            };
            let mut item = Item { at, ..Item::new(word, space, "") };
            if (self.field)(&mut self.lexer, depth > 0)? {
                item.text = self.taken(at).into();
            } else if depth < MAX_NESTING {
                self.opening(&mut item)?;
                self.content(&mut item, depth + 1)?;
            } else {
                return Err(self.lexer.fault("the blocks are nested too deeply"));
            }
            block.children.push(item);
        }
    }

    /// Reads `keyword heading {`.
    fn opening(&mut self, block: &mut Item<'a>) -> Result<(), Fault> {
        self.lexer.token()?;
        if matches!(&*block.word, "discrete" | "continuous") {
            self.lexer.token()?;
        }
        block.text = self.taken(block.at).into();
        let start = { self.lexer }.here();
        let space = &self.text[self.end..start];
        while !matches!(self.lexer.peek()?, Token::Mark(b'{') | Token::End) {
            self.lexer.token()?;
        }
        if { self.lexer }.here() > start {
            block.children.push(Item::new(HEADING, space, self.taken(start)));
        }
        self.lexer.expect(b'{')?;
        block.children.push(Item::new(OPENING, "", self.taken(self.end)));
        Ok(())
    }
}

/// Gives `block` the comments that stand before its next item, and returns the white space after them.
fn push_gap<'a>(block: &mut Item<'a>, mut gap: &'a str) -> &'a str {
    let line = gap.split(['\n', '\r']).next().unwrap_or_default();
    if let Some(last) = block.children.last_mut()
        && (line.trim_start().starts_with("//") || line.trim_start().starts_with('%'))
    {
        (last.remark, gap) = gap.split_at(line.len());
    }
    block.push_comments(COMMENT, gap)
}
