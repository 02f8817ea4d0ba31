//! The networks that are bundled in the binary.

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub name: &'static str,
    /// What it teaches.
    pub topic: &'static str,
    pub text: &'static str,
}

macro_rules! example {
    ($name:literal, $topic:literal) => {
        Example {
            name: $name,
            topic: $topic,
            text: include_str!(concat!("../../../assets/examples/", $name, ".yaml")),
        }
    };
}

pub const EXAMPLES: &[Example] = &[
    example!("burglary", "from evidence to a decision"),
    example!("sprinkler", "seeing is not doing"),
    example!("asia", "diagnosis in a chest clinic"),
    example!("student", "one cause explains another away"),
    example!("monty-hall", "why switching doors wins"),
    example!("medical-test", "the base-rate fallacy"),
    example!("oil", "is a test worth its price?"),
    example!("treatment", "a choice that acts on the patient"),
    example!("bottling", "a measurement with two stories"),
    example!("umbrella", "a hidden state that changes in time"),
    example!("tracking", "a Kalman filter"),
];
