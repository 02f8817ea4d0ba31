//! The one tokenizer of the text formats. Tokens borrow from the text, and a comma counts as a space.

use std::borrow::Cow;
use std::fmt::Display;

use super::decimal::{leading_number, leading_row};
use super::error::{Fault, MAX_LIST, MAX_NESTING};
use super::stand_ins::unescape_with;
use crate::text::names::quoted;
use crate::text::number::grouped;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteClass {
    Word,
    Space,
    Mark,
    Quote,
    /// Starts a comment that runs to the end of the line.
    Comment,
    /// Part of a word, unless it starts `//`, `/*` or a no-break space.
    Ambiguous,
}

/// What each byte means in one format.
pub struct Syntax {
    classes: [ByteClass; 256],
    netica: bool,
}

impl Syntax {
    /// Each of `marks` is a token by itself. Among `comments`, `/` stands for both `//` and `/* */`.
    pub const fn new(marks: &[u8], comments: &[u8]) -> Self {
        // C2 starts the no-break space of text copied from a web page, and with 1A DOS ended a file.
        let spaces = Self { classes: [ByteClass::Word; 256], netica: false }
            .with(b" \t\r\n\x0b\x0c,\xc2\x1a", ByteClass::Space);
        spaces.with(b"\"", ByteClass::Quote).with(marks, ByteClass::Mark).with(comments, ByteClass::Comment)
    }

    /// Adds Netica's `/# #/` comments, which nest, and its escapes in strings.
    pub const fn of_netica(self) -> Self {
        Self { netica: true, ..self }
    }

    /// Whether `text` could stand without quotes.
    pub fn is_word(&self, text: &str) -> bool {
        text.bytes().all(|byte| self.classes[usize::from(byte)] == ByteClass::Word)
    }

    const fn with(mut self, mut bytes: &[u8], class: ByteClass) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.classes[*byte as usize] =
                if matches!(*byte, b'/' | 0xc2) { ByteClass::Ambiguous } else { class };
            bytes = rest;
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    /// What stands between double quotes, still escaped.
    Quoted(&'a str),
    Mark(u8),
    End,
}

/// One of the ways to take a name, such as [`Lexer::name`] and [`Lexer::phrase`].
pub type TakeName<'a> = fn(&mut Lexer<'a>, &str) -> Result<Cow<'a, str>, Fault>;

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    syntax: &'static Syntax,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, syntax: &'static Syntax) -> Self {
        Self { text, syntax, at: 0 }
    }

    /// What has been taken since the offset `start`.
    #[inline(always)]
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    /// The offset of the next token.
    #[inline(always)]
    pub fn here(&mut self) -> usize {
        loop {
            self.at = self.end_of_run(ByteClass::Space, self.at);
            if !(matches!(self.class_at(self.at), Some(ByteClass::Comment | ByteClass::Ambiguous))
                && self.skip_blank())
            {
                return self.at;
            }
        }
    }

    #[inline]
    fn end_of_run(&self, class: ByteClass, mut at: usize) -> usize {
        while self.class_at(at) == Some(class) {
            at += 1;
        }
        at
    }

    #[inline]
    fn class_at(&self, at: usize) -> Option<ByteClass> {
        self.text.as_bytes().get(at).map(|&byte| self.syntax.classes[usize::from(byte)])
    }

    /// What has not been taken, with its spaces and comments.
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Passes a comment or a no-break space, unless what stands here turns out to be a word.
    #[cold]
    fn skip_blank(&mut self) -> bool {
        match self.rest() {
            _ if self.in_word(self.at) => return false,
            [0xc2, ..] => self.at += 2,
            [b'/', b'*', body @ ..] => {
                self.at += 2 + memchr::memmem::find(body, b"*/").map_or(body.len(), |end| end + 2);
            }
            [b'/', b'#', ..] => self.at += nested_comment_length(self.rest()),
            _ => self.skip_line(),
        }
        true
    }

    /// Counts the lines that hold a comment in the rest of the text. A `marker` is a word that starts one too.
    pub fn count_comments(mut self, marker: Option<&str>) -> usize {
        let mut count = 0;
        loop {
            let gap = self.at..self.here();
            let is_comment = |line: &&str| line.contains(|c: char| !c.is_whitespace() && c != ',');
            count += self.text[gap].lines().filter(is_comment).count();
            match self.token() {
                Ok(Token::End) | Err(_) => return count,
                Ok(Token::Word(word)) if Some(word) == marker => {
                    self.skip_line();
                    count += 1;
                }
                Ok(_) => {}
            }
        }
    }

    pub fn skip_line(&mut self) {
        self.at += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    #[inline]
    fn in_word(&self, at: usize) -> bool {
        match self.class_at(at) {
            Some(ByteClass::Word) => true,
            Some(ByteClass::Ambiguous) => match self.text.as_bytes()[at..] {
                [b'/', b'/' | b'*', ..] | [0xc2, 0xa0, ..] => false,
                [b'/', b'#', ..] => !self.syntax.netica,
                _ => true,
            },
            _ => false,
        }
    }

    #[inline]
    pub fn token(&mut self) -> Result<Token<'a>, Fault> {
        let start = self.here();
        match self.class_at(start) {
            None => Ok(Token::End),
            Some(ByteClass::Quote) => self.string().map(Token::Quoted),
            Some(ByteClass::Mark) => {
                self.at += 1;
                Ok(Token::Mark(self.text.as_bytes()[start]))
            }
            Some(_) => Ok(Token::Word(self.word())),
        }
    }

    /// Takes the word that starts just here, which is empty if none does.
    #[inline(always)]
    fn word(&mut self) -> &'a str {
        let start = self.at;
        while self.in_word(self.at) {
            self.at = self.end_of_run(ByteClass::Word, self.at + 1);
        }
        self.since(start)
    }

    pub fn peek(&self) -> Result<Token<'a>, Fault> {
        { *self }.token()
    }

    fn string(&mut self) -> Result<&'a str, Fault> {
        let length = string_length(self.rest()).ok_or_else(|| self.fault("this quote is never closed"))?;
        self.at += length;
        Ok(&self.text[self.at - length + 1..self.at - 1])
    }

    /// Takes `mark` if it comes next.
    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let at = self.here();
        let found = self.text.as_bytes().get(at) == Some(&mark);
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Result<(), Fault> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(mark)))) }
    }

    /// Takes `word`, in any letter case, if it comes next.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.here() + word.len();
        let starts =
            self.rest().get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word.as_bytes()));
        let found = starts && !self.in_word(end);
        if found {
            self.at = end;
        }
        found
    }

    /// Takes the first of `words` that stands just here, spelled exactly so, and gives its key.
    #[inline]
    pub fn eat_any<'w, K>(&mut self, words: impl IntoIterator<Item = (K, &'w str)>) -> Option<K> {
        let stands_here =
            |word: &str| !self.in_word(self.at + word.len()) && self.rest().starts_with(word.as_bytes());
        let (key, word) = words.into_iter().find(|(_, word)| stands_here(word))?;
        self.at += word.len();
        Some(key)
    }

    /// A word or a string. `what` says what is wanted, should something else come.
    #[inline(always)]
    pub fn name(&mut self, what: &str) -> Result<Cow<'a, str>, Fault> {
        self.here();
        match self.word() {
            "" if self.class_at(self.at) == Some(ByteClass::Quote) => {
                self.string().map(|string| unescape_with(string, self.syntax.netica))
            }
            "" => Err(self.expected(what)),
            word => Ok(word.into()),
        }
    }

    /// A string, or words with nothing but spaces between them, such as `very low`.
    pub fn phrase(&mut self, what: &str) -> Result<Cow<'a, str>, Fault> {
        let start = self.here();
        if !self.in_word(start) {
            return self.name(what);
        }
        loop {
            self.word();
            let next = self.at + self.rest().iter().take_while(|&&byte| byte == b' ').count();
            if !self.in_word(next) {
                return Ok(self.since(start).into());
            }
            self.at = next;
        }
    }

    /// A name with the arguments that may touch it, such as `Related(ann,bob)`.
    pub fn name_with_arguments(&mut self, what: &str) -> Result<Cow<'a, str>, Fault> {
        let start = self.here();
        let name = self.name(what)?;
        if !self.rest().starts_with(b"(") {
            return Ok(name);
        }
        self.expect(b'(')?;
        self.skip_to(b')')?;
        Ok(self.since(start).into())
    }

    /// Names, each taken by `name`, up to and with `close`.
    pub fn names(&mut self, name: TakeName<'a>, what: &str, close: u8) -> Result<Vec<String>, Fault> {
        let mut names = Vec::new();
        while !self.eat(close) {
            self.check_list(names.len())?;
            names.push(name(self, what)?.into_owned());
        }
        Ok(names)
    }

    /// Whether a list has room for a name after `before` others.
    fn check_list(&self, before: usize) -> Result<(), Fault> {
        if before == MAX_LIST {
            let limit = grouped(MAX_LIST as u64);
            return Err(self.fault(format!("the list is longer than the limit of {limit}")));
        }
        Ok(())
    }

    /// Takes a number if one comes next.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        self.here();
        let (number, length) = leading_number(self.rest(), |length| !self.in_word(self.at + length))?;
        self.at += length;
        Some(number)
    }

    /// Takes an entry of a table if one comes next. One that rounding left just below 0, such as `-1.19209e-7`, is 0.
    #[inline(always)]
    pub fn probability(&mut self) -> Option<f64> {
        const RESIDUE: f64 = 1e-6;
        self.number().map(|entry| if entry > -RESIDUE && entry <= 0.0 { 0.0 } else { entry })
    }

    #[inline(always)]
    pub fn expect_probability(&mut self) -> Result<f64, Fault> {
        self.probability().ok_or_else(|| self.expected("a number"))
    }

    pub fn expect_number(&mut self) -> Result<f64, Fault> {
        self.number().ok_or_else(|| self.expected("a number"))
    }

    /// Replaces `numbers` with the probabilities up to and with the next `;`.
    pub fn numbers(&mut self, numbers: &mut Vec<f64>) -> Result<(), Fault> {
        numbers.clear();
        self.here();
        self.at += leading_row(self.rest(), numbers);
        while !self.eat(b';') {
            numbers.push(self.probability().ok_or_else(|| self.expected("a number or `;`"))?);
            self.here();
            self.at += leading_row(self.rest(), numbers);
        }
        Ok(())
    }

    /// Takes a whole number.
    pub fn count(&mut self, what: &str) -> Result<usize, Fault> {
        let mut before = *self;
        self.name(what)?.parse().map_err(|_| before.expected(what))
    }

    /// Calls `item` at each entry of a value, however its lists nest, up to and with the closing `;`.
    pub fn flat_value(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        let mut depth = 0;
        loop {
            if self.eat(b'(') {
                depth = self.deeper(depth)?;
                continue;
            } else if depth > 0 && self.eat(b')') {
                depth -= 1;
            } else {
                item(self)?;
            }
            if depth == 0 {
                return self.expect(b';');
            }
        }
    }

    /// The words and strings of a value, up to and with the closing `;`.
    pub fn list(&mut self, what: &str) -> Result<Vec<Cow<'a, str>>, Fault> {
        let mut items = Vec::new();
        self.flat_value(|lexer| {
            lexer.check_list(items.len())?;
            lexer.name(what).map(|item| items.push(item))
        })?;
        Ok(items)
    }

    /// A value that is text, which may come in several strings, up to and with the closing `;`.
    pub fn text(&mut self) -> Result<String, Fault> {
        Ok(self.names(Self::name, "text or `;`", b';')?.concat())
    }

    /// Passes over tokens and bracketed groups, up to and with `close`.
    pub fn skip_to(&mut self, close: u8) -> Result<(), Fault> {
        let mut depth = 0;
        loop {
            while matches!(self.class_at(self.at), Some(ByteClass::Word | ByteClass::Space)) {
                self.at += 1;
            }
            let mut before = *self;
            match self.token()? {
                Token::Mark(mark) if mark == close && depth == 0 => return Ok(()),
                Token::Mark(b'(' | b'{') => depth = self.deeper(depth)?,
                Token::Mark(b')' | b'}') if depth > 0 => depth -= 1,
                Token::Mark(b')' | b'}') | Token::End => return before.expect(close),
                _ => {}
            }
        }
    }

    /// Passes the next `}` that is in no string or comment, without looking at the tokens on the way.
    pub fn skip_flat_block(&mut self) -> Result<(), Fault> {
        loop {
            self.at += memchr::memchr3(b'}', b'"', b'/', self.rest()).unwrap_or(self.rest().len());
            if matches!(self.token()?, Token::Mark(b'}') | Token::End) {
                return Ok(());
            }
        }
    }

    /// `depth + 1`, if that is within the limit.
    fn deeper(&self, depth: usize) -> Result<usize, Fault> {
        if depth == MAX_NESTING {
            return Err(self.fault(format!("brackets are nested past the limit of {MAX_NESTING} levels")));
        }
        Ok(depth + 1)
    }

    /// Free text, in which only strings and braces count, up to `;`, the block's end or the line's.
    pub fn free_text(&mut self) -> &'a str {
        let (start, mut depth) = (self.here(), 0);
        while let Some(&byte) = self.rest().first() {
            match byte {
                b';' | b'\n' | b'\r' => break,
                b'}' if depth == 0 => break,
                b'}' => depth -= 1,
                b'{' => depth += 1,
                b'"' => self.at += string_length(self.rest()).unwrap_or(self.rest().len()) - 1,
                _ => {}
            }
            self.at += 1;
        }
        self.since(start)
    }

    pub fn fault(&self, cause: impl Display) -> Fault {
        self.fault_at(self.at, cause)
    }

    pub fn fault_at(&self, at: usize, cause: impl Display) -> Fault {
        Fault::at_byte(self.text, at, cause)
    }

    /// The fault of meeting the next token in place of `what`.
    #[cold]
    pub fn expected(&mut self, what: impl Display) -> Fault {
        let at = self.here();
        let found = match self.peek() {
            Err(fault) => return fault,
            Ok(Token::End) => {
                let cause = format!("expected {what}, but the file ends; it may have been cut short");
                return self.fault_at(self.text.trim_end().len(), cause);
            }
            Ok(Token::Word(text) | Token::Quoted(text)) => text,
            Ok(Token::Mark(_)) => &self.text[at..=at],
        };
        self.fault(format!("expected {what} but found {}", quoted(found)))
    }
}

/// The length of the `/# #/` comment that `bytes` starts with.
fn nested_comment_length(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < bytes.len() {
        (at, depth) = match bytes[at..] {
            [b'/', b'#', ..] => (at + 2, depth + 1),
            [b'#', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

/// The length, with both quotes, of the string that `bytes` starts with.
fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
