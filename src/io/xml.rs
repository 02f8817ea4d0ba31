//! XML: a document as a small tree, and elements as text. No entity is ever expanded or fetched, and a DTD is
//! passed over.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use encoding_rs::Encoding;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::builder::Reference;
use super::cpt::CptEntries;
use super::error::{Fault, MAX_NESTING, MAX_XML_ELEMENTS};
use super::lexer::{Lexer, Syntax, Token};
use crate::text::names::quoted;
use crate::text::number::grouped;

pub struct Element<'a> {
    document: &'a str,
    pub at: usize,
    tag: BytesStart<'a>,
    /// The text directly inside, as comments and references break it up, with the offset of each part.
    text_nodes: Vec<(usize, Cow<'a, str>)>,
    pub children: Vec<Element<'a>>,
}

/// The encoding that a document's declaration gives, if it opens with one.
pub fn declared_encoding(document: &[u8]) -> Option<&'static Encoding> {
    let document = document.starts_with(b"<?xml").then_some(document)?;
    match Reader::from_reader(document).read_event() {
        Ok(Event::Decl(declaration)) => Encoding::for_label(declaration.encoding()?.ok()?.as_bytes()),
        _ => None,
    }
}

/// Whether the outermost element has this name.
pub fn root_is(document: &str, name: &str) -> bool {
    let mut reader = Reader::from_str(document);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return is_named(&tag, name),
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

fn is_named(tag: &BytesStart, name: &str) -> bool {
    tag.local_name().as_ref().eq_ignore_ascii_case(name)
}

/// The outermost element.
pub fn parse(document: &str) -> Result<Element<'_>, Fault> {
    let mut reader = Reader::from_str(document);
    reader.config_mut().expand_empty_elements = true;
    let element = |at, tag| Element { document, at, tag, text_nodes: Vec::new(), children: Vec::new() };
    let (mut current, mut outer, mut elements) = (element(0, BytesStart::new("")), Vec::new(), 0);
    loop {
        let at = reader.buffer_position() as usize;
        let fault = |cause: String| Fault::at_byte(document, at, cause);
        match reader.read_event().map_err(|error| fault(format!("the XML is damaged: {error}")))? {
            Event::Start(_) if outer.len() == MAX_NESTING => {
                return Err(fault(format!("elements are nested past the limit of {MAX_NESTING} levels")));
            }
            Event::Start(_) if elements == MAX_XML_ELEMENTS => {
                let limit = grouped(elements as u64);
                return Err(fault(format!("there are more elements than the limit of {limit}")));
            }
            Event::Start(tag) => {
                elements += 1;
                outer.push(std::mem::replace(&mut current, element(at, tag)));
            }
            Event::End(_) => {
                let Some(parent) = outer.pop() else { continue };
                let child = std::mem::replace(&mut current, parent);
                current.children.push(child);
            }
            Event::Text(text) if current.text_nodes.is_empty() && text.trim().is_empty() => {}
            Event::Text(text) => current.text_nodes.push((at, text.into_inner())),
            Event::CData(text) => current.text_nodes.push((at, text.into_inner())),
            Event::GeneralRef(_) => {
                let reference = &document[at..reader.buffer_position() as usize];
                const UNKNOWN: &str = "is not one of XML's own entities, and no other is expanded";
                let unknown = |_| fault(format!("{} {UNKNOWN}", quoted(reference)));
                current.text_nodes.push((at, unescape(reference).map_err(unknown)?));
            }
            Event::Eof if outer.is_empty() => return only_child(current),
            Event::Eof => {
                let cause = format!("{} is never closed; the file may have been cut short", current.label());
                return Err(current.fault(cause));
            }
            _ => {}
        }
    }
}

fn only_child(document: Element) -> Result<Element, Fault> {
    let mut roots = document.children.into_iter();
    match (roots.next(), roots.next()) {
        (_, Some(second)) => Err(second.fault("the XML has a second outermost element")),
        (root, None) => root.ok_or_else(|| Fault::whole("the XML holds no elements")),
    }
}

impl<'a> Element<'a> {
    /// Names match in any letter case and any namespace.
    pub fn is(&self, name: &str) -> bool {
        is_named(&self.tag, name)
    }

    /// Its tag, as a message shows it.
    pub fn label(&self) -> String {
        quoted(&format!("<{}>", self.tag.local_name().as_ref()))
    }

    pub fn all<'e>(&'e self, name: &'static str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.is(name))
    }

    /// The child of this name, of which there may be at most one.
    pub fn optional(&self, name: &'static str) -> Result<Option<&Self>, Fault> {
        let mut all = self.all(name);
        match (all.next(), all.next()) {
            (_, Some(second)) => Err(second.fault(format!("{} is given twice; remove one", second.label()))),
            (first, None) => Ok(first),
        }
    }

    pub fn required(&self, name: &'static str) -> Result<&Self, Fault> {
        self.optional(name)?.ok_or_else(|| self.fault(format!("{} has no `<{name}>`", self.label())))
    }

    pub fn attribute(&self, name: &str) -> Result<Option<String>, Fault> {
        let damaged = |error: &dyn Display| self.fault(format!("the XML is damaged: {error}"));
        for attribute in self.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| damaged(&error))?;
            if attribute.key.local_name().as_ref().eq_ignore_ascii_case(name) {
                let value =
                    attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| damaged(&error))?;
                return Ok(Some(value.into_owned()));
            }
        }
        Ok(None)
    }

    pub fn required_attribute(&self, name: &str) -> Result<String, Fault> {
        self.attribute(name)?.ok_or_else(|| self.fault(format!("{} has no `{name}`", self.label())))
    }

    /// Its own text, without the white space round it.
    pub fn text(&self) -> String {
        self.text_nodes.iter().map(|(_, text)| &**text).collect::<String>().trim().replace("\r\n", "\n")
    }

    /// Its text as the name of a node.
    pub fn reference(&self) -> Reference<'a> {
        (self.at, self.text().into())
    }

    /// Its text as a list of nodes' names.
    pub fn references(&self) -> Vec<Reference<'a>> {
        self.text().split_whitespace().map(|name| (self.at, name.to_owned().into())).collect()
    }

    /// Its text as a table with `columns` probabilities in each row.
    pub fn probabilities(&self, columns: usize) -> Result<CptEntries, Fault> {
        self.entries(columns, |lexer| lexer.probability())
    }

    /// Its text as numbers of any size and sign, one to a row.
    pub fn numbers(&self) -> Result<CptEntries, Fault> {
        self.entries(1, |lexer| lexer.number())
    }

    fn entries(
        &self,
        columns: usize,
        entry: impl Fn(&mut Lexer) -> Option<f64>,
    ) -> Result<CptEntries, Fault> {
        static PLAIN: Syntax = Syntax::new(b"", b"");
        let mut numbers = CptEntries::default();
        for (start, text) in &self.text_nodes {
            let mut lexer = Lexer::new(text, &PLAIN);
            while let (at, Some(number)) = (lexer.here(), entry(&mut lexer)) {
                numbers.push(columns, start + at, number);
            }
            if lexer.peek() != Ok(Token::End) {
                let at = start + lexer.here();
                return Err(Fault::at_byte(self.document, at, lexer.expected("a number").cause));
            }
        }
        Ok(numbers)
    }

    pub fn fault(&self, cause: impl Display) -> Fault {
        Fault::at_byte(self.document, self.at, cause)
    }
}

pub const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// Whether `text` comes back the same from inside an element.
pub fn is_bare_text(text: &str) -> bool {
    text.trim() == text && !text.contains('\n') && sanitized(text) == text
}

/// Whether `text` comes back the same from an attribute.
pub fn is_attribute_text(text: &str) -> bool {
    !text.contains(['\n', '\t']) && sanitized(text) == text
}

/// `text` without the characters that XML forbids even when escaped.
pub fn sanitized(text: &str) -> String {
    let forbidden = |c: char| c.is_control() && c != '\n' && c != '\t' || c == '\u{fffe}' || c == '\u{ffff}';
    text.replace(forbidden, "\u{fffd}")
}

pub fn write_element(out: &mut String, indent: usize, name: &str, text: &str) -> fmt::Result {
    writeln!(out, "{:indent$}<{name}>{}</{name}>", "", partial_escape(sanitized(text)))
}
