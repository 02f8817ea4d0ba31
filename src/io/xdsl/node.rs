//! What every element under `<nodes>` may say: its parents, and its place in time.

use crate::io::builder::{Reference, unsupported};
use crate::io::error::Fault;
use crate::io::xml::Element;
use crate::text::names::quoted;

pub fn parents<'a>(node: &Element<'a>) -> Result<Vec<Reference<'a>>, Fault> {
    Ok(node.optional("parents")?.map(Element::references).unwrap_or_default())
}

/// Whether a node is in every step of a dynamic network.
pub fn is_on_plate(node: &Element) -> Result<bool, Fault> {
    match node.attribute("dynamic")?.as_deref() {
        None => Ok(false),
        Some("plate") => Ok(true),
        Some(place) => {
            let cause = unsupported(format!("marked {} in time", quoted(place)));
            Err(node.fault(
                cause + "; put it on the temporal plate or wholly outside, or unroll the network in GeNIe",
            ))
        }
    }
}
