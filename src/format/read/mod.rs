//! Readers for the formats of other tools. Each hands what it finds to one [`builder::Builder`].

pub mod bif;
mod builder;
mod lexer;
mod property;
