//! Damaged files are refused or read, and never bring a reader down.

use bayescope::Format;
use rand::prelude::*;

use super::*;

#[test]
fn a_file_cut_short_is_refused_or_still_has_every_number() {
    for text in LAWNS {
        // UAI has no closing mark, so nothing shows a cut within its last number.
        for end in (0..text.trim_end().len() - 2).step_by(3) {
            if let Ok(loaded) = read(&text[..end]) {
                // NET has none either, and a node may lack its potential, so a cut between blocks only warns.
                let warns = loaded.warnings().iter().any(|warning| warning.contains("no table"));
                assert!(text == NET && warns || table(&loaded, 2) == WET, "{}", &text[..end]);
            }
        }
    }
}

fn mutate(text: &mut Vec<u8>, rng: &mut StdRng) {
    const PIECES: [&str; 16] = [
        "(",
        ")",
        "{",
        "}",
        ";",
        "\"",
        "\\",
        "/*",
        "<",
        "&",
        "é",
        "0",
        "-1",
        "nan",
        "99999999999999999999",
        "\r",
    ];
    let start = rng.random_range(0..text.len());
    let span = start..text.len().min(start + rng.random_range(0..12));
    let new = match rng.random_range(0..3) {
        0 => Vec::new(),
        1 => PIECES.choose(rng).unwrap().as_bytes().to_vec(),
        _ => text[rng.random_range(0..text.len())..].iter().copied().take(span.len() * 3).collect(),
    };
    text.splice(span, new);
}

#[test]
fn whatever_a_mutated_file_gives_can_be_written_and_read_again() {
    let (mut rng, mut sound) = (StdRng::seed_from_u64(4), 0);
    for sample in LAWNS.into_iter().chain([GATES]).cycle().take(2000) {
        let mut text = sample.as_bytes().to_vec();
        (0..rng.random_range(1..3)).for_each(|_| mutate(&mut text, &mut rng));
        let Ok(model) = read(&String::from_utf8_lossy(&text)) else { continue };
        let format =
            *[Format::Bif, Format::XmlBif, Format::Net, Format::Xdsl, Format::Dne].choose(&mut rng).unwrap();
        let again = read(&model.write(format).unwrap().text).unwrap();
        for node in model.nodes() {
            let same = again.node(node.name()).unwrap();
            assert_eq!(same.states(), node.states());
            let (old, new) = (node.table().unwrap(), same.table().unwrap());
            assert_eq!(old.len(), new.len());
            for (old, new) in old.chunks(node.states().len()).zip(new.chunks(node.states().len())) {
                // A row comes back bit for bit, unless it had to be rescaled.
                let sum: f64 = old.iter().sum();
                let rescaled =
                    sum != 1.0 && old.iter().zip(new).all(|(old, new)| (old / sum - new).abs() < 1e-15);
                assert!(old == new || rescaled, "{old:?} became {new:?}");
            }
        }
        sound += 1;
    }
    assert!(sound > 100, "only {sound} mutants were sound");
}

#[test]
fn mutated_decisions_numbers_and_time_are_refused_or_can_be_written() {
    let (mut rng, mut sound) = (StdRng::seed_from_u64(5), 0);
    for sample in PICNICS.into_iter().chain([TANK, SEASONS, GROWTH]).cycle().take(3000) {
        let mut text = sample.as_bytes().to_vec();
        mutate(&mut text, &mut rng);
        let Ok(model) = read(&String::from_utf8_lossy(&text)) else { continue };
        for format in [Format::Yaml, Format::XmlBif, Format::Net, Format::Xdsl, Format::Dne] {
            match model.write(format) {
                Ok(written) => assert_eq!(read(&written.text).unwrap().nodes().len(), model.nodes().len()),
                Err(error) => assert!(error.to_string().contains("cannot hold"), "{error}"),
            }
        }
        sound += 1;
    }
    assert!(sound > 100, "only {sound} mutants were sound");
}
