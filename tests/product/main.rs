//! The product as users meet it: keys in and screens out, commands in and answers out. It is one test
//! binary, so that it links once.

mod support;

mod asking;
mod comparing;
mod data;
mod decisions;
mod distributions;
mod documents;
mod drawing;
mod editing;
mod every_key_answers;
mod exercise;
mod fitting;
mod formats;
mod gates;
mod gaussian_working;
mod graph;
mod graph_kinds;
mod layers;
mod learning;
mod learning_screens;
mod library;
mod manual;
mod network_file;
mod numbers;
mod pairs;
mod pictures;
mod practice;
mod sampling;
mod scoring;
mod searching;
mod shell;
mod steps;
mod telling_apart;
mod terminal;
mod time;
mod time_working;
mod timeline;
mod watching;
mod why;
mod zero_rows;
