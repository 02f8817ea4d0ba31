//! The formats: which one a text is in, and which one a file's name asks for.

use std::fmt;
use std::path::Path;

use itertools::Itertools;

use super::error::{Fault, MAX_FILE_BYTES, MAX_YAML_SEPARATORS};
use super::lexer::{Lexer, Syntax, Token};
use super::xml;
use crate::text::number::{bytes, grouped};

/// A format of network files. Reading tells it from the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// bayescope's own.
    Yaml,
    /// The Bayesian Interchange Format.
    Bif,
    /// XMLBIF.
    XmlBif,
    /// Hugin's NET.
    Net,
    /// GeNIe's XDSL.
    Xdsl,
    /// That of the UAI inference competitions.
    Uai,
    /// Netica's DNE.
    Dne,
    /// Microsoft's DSC: read, never written.
    Dsc,
    /// A Graphviz drawing: written, never read.
    Dot,
}

/// The formats that are written, each with its usual extension first.
const EXTENSIONS: [(Format, &[&str]); 8] = [
    (Format::Yaml, &["yaml", "yml"]),
    (Format::Bif, &["bif"]),
    (Format::XmlBif, &["xml", "xmlbif", "bifxml", "xbif"]),
    (Format::Net, &["net", "hugin"]),
    (Format::Xdsl, &["xdsl"]),
    (Format::Dne, &["dne", "dnet"]),
    (Format::Uai, &["uai"]),
    (Format::Dot, &["dot", "gv"]),
];

/// A file name that asks for no format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the name must end in one of {}, which chooses the format",
    Format::written().map(|(_, extension)| format!(".{extension}")).join(" ")
)]
pub struct UnknownExtension;

impl Format {
    /// Tells by the first line that opens as one of the formats does. What is nothing else is YAML.
    pub(crate) fn of(text: &str) -> Self {
        static EVERY_COMMENT: Syntax = Syntax::new(b"{(<:", b"/%#");
        if text.trim_start().starts_with("// ~->[DNET-") {
            return Self::Dne;
        }
        let mut lexer = Lexer::new(text, &EVERY_COMMENT);
        loop {
            let word = match lexer.token() {
                Ok(Token::Mark(b'<')) if xml::root_is(text, "smile") => return Self::Xdsl,
                Ok(Token::Mark(b'<')) => return Self::XmlBif,
                Ok(Token::Word(word)) if !{ lexer }.eat(b':') => word,
                _ => return Self::Yaml,
            };
            match word.to_ascii_lowercase().as_str() {
                "network" | "variable" | "probability" => return Self::Bif,
                "net" | "class" | "node" => return Self::Net,
                "bayes" | "markov" => return Self::Uai,
                "bnet" => return Self::Dne,
                "belief" => return Self::Dsc,
                "digraph" => return Self::Dot,
                _ => lexer.skip_line(),
            }
        }
    }

    /// The formats that are written, each with its usual extension.
    pub(super) fn written() -> impl Iterator<Item = (Self, &'static str)> {
        EXTENSIONS.iter().map(|(format, extensions)| (*format, extensions[0]))
    }

    /// The format that a file's extension asks for, looking past `.gz`.
    pub(crate) fn for_writing(path: &Path) -> Result<Self, UnknownExtension> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        let (_, extension) =
            name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.').ok_or(UnknownExtension)?;
        let found = EXTENSIONS.iter().find(|(_, extensions)| extensions.contains(&extension));
        found.map(|&(format, _)| format).ok_or(UnknownExtension)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Yaml => "YAML",
            Self::Bif => "BIF",
            Self::XmlBif => "XMLBIF",
            Self::Net => "Hugin NET",
            Self::Xdsl => "GeNIe XDSL",
            Self::Uai => "UAI",
            Self::Dne => "Netica DNE",
            Self::Dsc => "DSC",
            Self::Dot => "Graphviz DOT",
        })
    }
}

/// Whether a text is small enough to read. Writers ask too, so that what is saved can be opened.
pub fn check_size(text: &str, format: Format) -> Result<(), Fault> {
    let separators = || memchr::memchr3_iter(b',', b'\n', b'\r', text.as_bytes()).nth(MAX_YAML_SEPARATORS);
    if text.len() > MAX_FILE_BYTES {
        Err(Fault::whole(format!("it is larger than the limit of {}", bytes(MAX_FILE_BYTES as f64))))
    } else if format == Format::Yaml && text.len() > MAX_YAML_SEPARATORS && separators().is_some() {
        let limit = grouped(MAX_YAML_SEPARATORS as u64);
        Err(Fault::whole(format!("it passes YAML's limit of {limit} commas and line ends; BIF holds more")))
    } else {
        Ok(())
    }
}

pub const DRAWING: &str = "it is a Graphviz drawing, which holds no probabilities";
const DATA: &str = "it is a table of data, not a network; `bayescope learn` makes a network from it";

/// What the file is and what to do with it, if it is of a known kind that is not read. This is asked only once
/// reading has failed, so it shuts nothing out.
pub fn why_unsupported(text: &str) -> Option<String> {
    let convertible = |kind| format!("it is {kind}, which cannot be read; save it as BIF, XMLBIF or NET");
    let mut tokens = opening(text);
    let cause = match [(); 3].map(|()| tokens.next().unwrap_or(Token::End)) {
        [Token::Word("net"), Token::Word(_), Token::Mark(b'{')] if text.contains("HEADER") => {
            "it is in GeNIe's old DSL format, which cannot be read; save it from GeNIe as XDSL"
        }
        [Token::Word("ID" | "LIMID"), Token::Word(count), _] if count.parse::<usize>().is_ok() => {
            "it is a UAI influence diagram, with decisions and utilities; only `BAYES` files can be read"
        }
        [Token::Word("bnet" | "idiagram"), ..]
            if text.contains("relation ") && text.contains("finite-states") =>
        {
            return Some(convertible("an Elvira network"));
        }
        [Token::Word("node" | "define" | "param"), ..] if text.contains("~->[DNET-") => {
            "it is a fragment of a Netica network, with no `bnet` round its nodes; save the whole network"
        }
        [Token::Word("dag" | "pdag"), Token::Mark(b'{'), _] => {
            "it is a dagitty diagram, which holds no probabilities"
        }
        [Token::Word("graph"), Token::Mark(b'{'), _]
        | [Token::Word("graph"), _, Token::Mark(b'{')]
        | [Token::Word("strict"), Token::Word("graph" | "digraph"), _] => DRAWING,
        [Token::Mark(b'<'), ..] => {
            return XML_KINDS
                .iter()
                .find(|(root, _)| xml::root_is(text, root))
                .map(|(_, kind)| convertible(*kind));
        }
        [Token::Word(word), ..] if word.eq_ignore_ascii_case("@relation") => DATA,
        _ if text.contains("~->[CASE-") => "it is a Netica case file, which holds data and no network",
        _ if opens_as_table(text) => DATA,
        _ => return None,
    };
    Some(cause.into())
}

/// By the name of the outermost element.
const XML_KINDS: [(&str, &str); 3] = [
    ("ANALYSISNOTEBOOK", "a network in Microsoft's XBN format"),
    ("ProbModelXML", "an OpenMarkov network"),
    ("PMML", "a PMML model"),
];

fn opening(text: &str) -> impl Iterator<Item = Token<'_>> {
    static SYNTAX: Syntax = Syntax::new(b"{<", b"/%#");
    let mut lexer = Lexer::new(text, &SYNTAX);
    std::iter::from_fn(move || lexer.token().ok())
}

/// Whether the first two lines have the same columns, and none of the marks of a network's text.
fn opens_as_table(text: &str) -> bool {
    let mut lines = text.lines();
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return false };
    let parts_both =
        |mark| first.trim().contains(mark) && first.matches(mark).count() == second.matches(mark).count();
    !first.contains([':', '{', '#', '%', '/', '=']) && [',', ';', '\t'].into_iter().any(parts_both)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_decides_past_comments_and_stray_lines() {
        for (text, format) in [
            ("# network of causes\n---\nnodes:\n  network: {p: 1}", Format::Yaml),
            ("name: net\nnodes:", Format::Yaml),
            ("network: x", Format::Yaml),
            ("/* net\n*/ Saved in 1998\nnetwork x {}", Format::Bif),
            ("% belief\rnet{}", Format::Net),
            ("c made by: hand\nBAYES 1", Format::Uai),
            ("<?xml version='1.0'?><!-- <BIF> --><smile>", Format::Xdsl),
            ("<!-- <smile> --><BIF>", Format::XmlBif),
        ] {
            assert_eq!(Format::of(text), format, "{text}");
        }
    }

    #[test]
    fn the_extension_chooses_what_is_written() {
        assert_eq!(Format::for_writing(Path::new("a.b/Asia.BIF.gz")), Ok(Format::Bif));
        assert_eq!(Format::for_writing(Path::new("asia.dsc")), Err(UnknownExtension));
        assert_eq!(Format::for_writing(Path::new("bif")), Err(UnknownExtension));
    }

    #[test]
    fn a_yaml_file_of_too_many_values_is_refused_unparsed() {
        let text = format!("nodes:\n  A:\n    p: [{}1]", "0,".repeat(MAX_YAML_SEPARATORS));
        assert!(crate::io::yaml::read(&text).unwrap_err().cause.contains("limit of 8,000,000"));
        assert_eq!(check_size(&text, Format::Bif), Ok(()));
    }
}
