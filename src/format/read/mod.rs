//! Readers for the formats of other tools. Each hands what it finds to one [`builder::Builder`].

mod bif;
mod builder;
mod clauses;
mod decimal;
mod dne;
mod dsc;
pub mod lexer;
mod net;
mod noisy_max;
mod numbers;
mod property;
mod uai;
mod xdsl;
pub mod xml;
mod xmlbif;

use super::{Fault, Format, Parsed, Source, yaml};

pub fn read(source: &Source) -> Result<Parsed, Fault> {
    let text = &source.text;
    match source.format {
        Format::Yaml => yaml::read(text),
        Format::Bif => bif::read(text),
        Format::XmlBif => xmlbif::read(text),
        Format::Net => net::read(text),
        Format::Xdsl => xdsl::read(text),
        Format::Uai => uai::read(text, source.path.as_deref()),
        Format::Dne => dne::read(text),
        Format::Dsc => dsc::read(text),
        Format::Dot => Err(Fault::whole("it is a Graphviz drawing, which holds no probabilities")),
    }
}
