//! Reads NET: first the nodes, then the potentials.

use itertools::Itertools;

use super::clones::{self, TemporalClone};
use crate::io::builder::{Builder, Declaration, Reference, Sort, unsupported};
use crate::io::cpt::CptEntries;
use crate::io::error::Fault;
use crate::io::grammar::{heading, intervals, joint_table, level_numbers, owned, position};
use crate::io::lexer::{Lexer, Syntax, Token};
use crate::io::linear::{Dialect, LinearParser};
use crate::io::parsed::Parsed;
use crate::model::{Levels, Model, NodeId, RowFault, check_row};
use crate::text::number::{counted, significant};

pub static SYNTAX: Syntax = Syntax::new(b"{}();|=", b"%");

struct Potential<'a> {
    family: Vec<Reference<'a>>,
    /// Stands at the numbers, which are read once every node is known.
    data: Option<Lexer<'a>>,
    /// Where an expression is given.
    expression: Option<usize>,
}

pub fn read(text: &str) -> Result<Parsed, Fault> {
    let (mut lexer, mut builder) = (Lexer::new(text, &SYNTAX), Builder::new(text));
    let (class, mut y_runs_down) = (lexer.eat_word("class"), false);
    if class {
        builder.name(&lexer.name("the class's name")?);
        lexer.expect(b'{')?;
    } else if lexer.eat_word("net") {
        lexer.expect(b'{')?;
        while !lexer.eat(b'}') {
            y_runs_down |= is_from_unbbayes(network_attribute(&mut lexer, &mut builder)?);
        }
    }
    let (mut potentials, mut clones) = (Vec::new(), Vec::new());
    while !if class { lexer.eat(b'}') } else { lexer.peek()? == Token::End } {
        if attribute(&mut { lexer }).is_some() {
            y_runs_down |= is_from_unbbayes(network_attribute(&mut lexer, &mut builder)?);
        } else if lexer.eat_word("potential") {
            potentials.push(potential(&mut lexer)?);
        } else if lexer.eat_word("temporal") {
            clones.push(temporal_clone(&mut lexer)?);
        } else {
            node(&mut lexer, &mut builder)?;
        }
    }
    if lexer.peek()? != Token::End {
        return Err(lexer.expected("the end of the file, since only a single class can be read,"));
    }
    let originals = clones::declare(clones, &mut builder)?;
    for potential in potentials {
        table(&mut builder, potential)?;
    }
    let mut parsed = clones::fold(builder.finish(), &originals, text)?;
    if !y_runs_down {
        turn_upside_down(&mut parsed.model);
    }
    Ok(parsed)
}

/// Whether `key` is one that UnBBayes gives each network that it saves. Its y runs down, unlike Hugin's.
pub fn is_from_unbbayes(key: &str) -> bool {
    key.to_ascii_lowercase().starts_with("unbbayes_color")
}

/// In Hugin, y runs up. The drawing keeps its place on the page, except that SamIam's, at negative y, comes onto it.
fn turn_upside_down(model: &mut Model) {
    let heights = model.nodes.iter().filter_map(|node| Some(node.position?.y));
    let Some((least, most)) = heights.minmax().into_option() else { return };
    for position in model.nodes.iter_mut().filter_map(|node| node.position.as_mut()) {
        position.y = (least + most).max(0.0) - position.y;
    }
}

/// Takes `key =` if it comes next.
fn attribute<'a>(lexer: &mut Lexer<'a>) -> Option<&'a str> {
    let mut ahead = *lexer;
    let Ok(Token::Word(key)) = ahead.token() else { return None };
    ahead.eat(b'=').then(|| {
        *lexer = ahead;
        key
    })
}

fn key<'a>(lexer: &mut Lexer<'a>) -> Result<&'a str, Fault> {
    attribute(lexer).ok_or_else(|| lexer.expected("an attribute such as `label = ...;` or `}`"))
}

/// Gives its key.
fn network_attribute<'a>(lexer: &mut Lexer<'a>, builder: &mut Builder) -> Result<&'a str, Fault> {
    let key = key(lexer)?;
    match key {
        "name" | "label" => builder.name(&lexer.text()?),
        "HR_Desc" => builder.describe(&lexer.text()?),
        _ => lexer.skip_to(b';')?,
    }
    Ok(key)
}

/// Reads `T_X : X { ... }`.
fn temporal_clone<'a>(lexer: &mut Lexer<'a>) -> Result<TemporalClone<'a>, Fault> {
    let at = lexer.here();
    // To the lexer, a colon is part of a word.
    let heading = lexer.names(Lexer::name, "a clone such as `T_X : X` or `{`", b'{')?.join(" ");
    let Some((name, original)) = heading.split_once(':') else {
        return Err(lexer
            .fault_at(at, "a temporal clone needs its original, as in `T_X : X`")
            .in_node(&heading));
    };
    lexer.skip_to(b'}')?;
    Ok(TemporalClone { name: name.trim().into(), original: (at, original.trim().to_owned().into()) })
}

fn node<'a>(lexer: &mut Lexer<'a>, builder: &mut Builder<'a>) -> Result<(), Fault> {
    const KEYWORDS: [&str; 5] = ["node", "decision", "utility", "function", "instance"];
    let at = lexer.here();
    let is_continuous = !lexer.eat_word("discrete") && lexer.eat_word("continuous");
    let keyword = KEYWORDS.into_iter().find(|keyword| lexer.eat_word(keyword));
    let keyword = keyword.ok_or_else(|| lexer.expected("`node` or `potential`"))?;
    let name = lexer.name_with_arguments("a node's name")?;
    let refusal = |kind| Err(lexer.fault_at(at, unsupported(kind)).in_node(name.trim_end_matches(':')));
    let sort = match keyword {
        "node" if is_continuous => Sort::Gaussian,
        "node" => Sort::Discrete,
        "decision" if is_continuous => return refusal("a continuous decision"),
        "decision" => Sort::Decision,
        "utility" => Sort::Utility,
        "function" => return refusal("a function node"),
        _ => return refusal("an instance of another class"),
    };
    let declared = node_attributes(lexer).map_err(|fault| fault.in_node(&name))?;
    let description = declared.description.or_else(|| description_in_comment(lexer.since(at)));
    builder.declare(at, name, Declaration { sort, description, ..declared }).map(drop)
}

/// UnBBayes keeps a node's description in a comment of its `block`.
fn description_in_comment(block: &str) -> Option<String> {
    let (_, rest) = block.split_once("%descricao")?;
    Some(rest.split(['\n', '\r']).next()?.trim().trim_matches('"').into())
}

fn node_attributes(lexer: &mut Lexer) -> Result<Declaration, Fault> {
    let (mut declared, mut subtype, mut values) = (Declaration::default(), String::new(), Vec::new());
    lexer.expect(b'{')?;
    while !lexer.eat(b'}') {
        match key(lexer)? {
            "states" => declared.states = owned(lexer.list("a state or `)`")?),
            "label" => declared.title = Some(lexer.text()?),
            "HR_Desc" => declared.description = Some(lexer.text()?),
            "position" => declared.position = position(lexer)?,
            "subtype" => subtype = lexer.text()?,
            "state_values" => values = lexer.list("a number or `)`")?,
            key if matches!(lexer.peek()?, Token::Quoted(_)) => {
                declared.own_properties.note(key, &lexer.text()?)
            }
            _ => lexer.skip_to(b';')?,
        }
    }
    declared.scale.levels = match subtype.as_str() {
        _ if values.is_empty() => Levels::None,
        "interval" => Levels::Bounds(level_numbers(&values)),
        "number" => Levels::Values(level_numbers(&values)),
        _ => Levels::None,
    };
    let implied = match subtype.as_str() {
        "interval" => intervals(&values),
        "boolean" => vec!["false".into(), "true".into()],
        _ => owned(values),
    };
    if declared.states.is_empty() {
        declared.states = implied;
    } else if declared.states.len() == implied.len() {
        for (state, implied) in declared.states.iter_mut().zip(implied) {
            if state.is_empty() {
                *state = implied;
            }
        }
    }
    Ok(declared)
}

fn potential<'a>(lexer: &mut Lexer<'a>) -> Result<Potential<'a>, Fault> {
    let mut family = Vec::new();
    if !heading(lexer, Lexer::name_with_arguments, &mut family)? && family.len() > 1 {
        return Err(joint_table(lexer, &family));
    }
    let mut potential = Potential { family, data: None, expression: None };
    find_data(lexer, &mut potential).map_err(|fault| fault.in_node(&potential.family[0].1))?;
    Ok(potential)
}

fn find_data<'a>(
    lexer: &mut Lexer<'a>,
    Potential { data, expression, .. }: &mut Potential<'a>,
) -> Result<(), Fault> {
    while !lexer.eat(b'}') {
        match key(lexer)? {
            "data" if data.is_some() => return Err(lexer.fault("its `data` is given twice; remove one")),
            "data" => *data = Some(*lexer),
            "model_data" if !is_empty_list(*lexer) => *expression = Some(lexer.here()),
            _ => {}
        }
        lexer.skip_to(b';')?;
    }
    Ok(())
}

fn is_empty_list(mut value: Lexer) -> bool {
    value.eat(b'(') && value.eat(b')')
}

fn table(builder: &mut Builder, Potential { family, data, expression }: Potential) -> Result<(), Fault> {
    let node = builder.open_family("node", &family)?;
    let (sort, columns) = (builder.sort(node), builder.columns(node));
    let mut data = match (data, expression) {
        // A decision's table is only a policy to start from.
        _ if sort == Sort::Decision => return Ok(()),
        (Some(data), _) => data,
        (None, None) => return Ok(()),
        (None, Some(at)) => {
            let cause = "it has an expression but no `data`; generate its table in Hugin and save again";
            return Err(builder.fault(at, node, cause));
        }
    };
    let mut numbers = CptEntries::default();
    let read = match sort {
        Sort::Gaussian => normals(data, builder, node, &mut numbers),
        Sort::Utility => {
            data.flat_value(|lexer| lexer.expect_number().map(|payoff| numbers.values.push(payoff)))
        }
        _ => data.flat_value(|lexer| {
            numbers.push(columns, lexer.here(), lexer.expect_probability()?);
            Ok(())
        }),
    };
    read.map_err(|fault| builder.in_node(node, fault))?;
    if sort == Sort::Discrete {
        normalise(&mut numbers, builder, node);
    }
    builder.close_table(node, numbers)
}

/// Reads a `normal (mean, variance)` for each row of the discrete parents.
fn normals(mut data: Lexer, builder: &Builder, node: NodeId, numbers: &mut CptEntries) -> Result<(), Fault> {
    let (start, rows, mut found) = (data.here(), builder.rows(node).count(), 0);
    let mut parser = LinearParser::new(Dialect::Hugin, builder.real_parents(node));
    data.flat_value(|lexer| {
        let at = lexer.here();
        if !lexer.eat_word("normal") {
            return Err(lexer.expected("`normal`"));
        }
        lexer.expect(b'(')?;
        lexer.skip_to(b')')?;
        found += 1;
        if found <= rows {
            let normal = parser.parse(lexer.since(at)).map_err(|cause| lexer.fault_at(at, cause))?;
            numbers.values.extend(normal.numbers());
        }
        Ok(())
    })?;
    if found != rows {
        return Err(data.fault_at(start, format!("it needs {} but has {found}", counted(rows, "normal"))));
    }
    Ok(())
}

/// Hugin takes a row as weights, such as `( 10 90 )`. Rows near a sum of 1 are left to the usual rescaling.
fn normalise(numbers: &mut CptEntries, builder: &mut Builder, node: NodeId) {
    let mut likely_mistake = None;
    for (row, &at) in numbers.values.chunks_exact_mut(builder.state_count(node)).zip(&numbers.rows) {
        let sum = match check_row(row) {
            Err(RowFault::Sum(sum)) if sum > 0.0 => sum,
            _ => continue,
        };
        if row.iter().all(|&weight| weight < 1.0) {
            likely_mistake.get_or_insert((at as usize, sum));
        }
        for weight in row {
            *weight /= sum;
        }
    }
    if let Some((at, sum)) = likely_mistake {
        let sum = significant(sum, 4);
        builder.warn(at, node, format!("a row sums to {sum}, and is divided by its sum as Hugin does"));
    }
}
