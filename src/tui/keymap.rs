//! Which keys each command has, once the user's settings are applied.

use std::collections::HashMap;

use itertools::Itertools;

use super::app::{App, Launch};
use super::command::Spec;
use super::key::Key;
use crate::config::{BadSetting, Config};
use crate::text::names::UnknownName;

#[derive(Debug, Default)]
pub struct Keymap {
    keys: HashMap<&'static str, Vec<Key>>,
    /// Commands that the user has rebound, which win a key from those that have it by default.
    rebound: Vec<&'static str>,
}

impl Keymap {
    pub fn new(specs: impl Iterator<Item = &'static Spec>, config: &Config) -> Result<Self, BadSetting> {
        let default_keys =
            |spec: &Spec| spec.keys.iter().map(|key| key.parse().expect("a default key")).collect();
        let mut keymap =
            Self { keys: specs.map(|spec| (spec.name, default_keys(spec))).collect(), ..Self::default() };
        for (name, keys) in &config.keys {
            let bad = |reason: String| BadSetting::new(&["keys", name], reason);
            let Some((&name, _)) = keymap.keys.get_key_value(name.as_str()) else {
                return Err(bad(
                    UnknownName::new("command", name, keymap.keys.keys().copied().sorted()).to_string()
                ));
            };
            keymap.keys.insert(name, keys.iter().map(|key| key.parse()).try_collect().map_err(bad)?);
            keymap.rebound.push(name);
        }
        Ok(keymap)
    }

    pub fn keys(&self, command: &str) -> &[Key] {
        self.keys.get(command).map_or(&[], Vec::as_slice)
    }

    pub fn is_bound(&self, key: Key) -> bool {
        self.keys.values().any(|keys| keys.contains(&key))
    }

    pub fn is_rebound(&self, command: &str) -> bool {
        self.rebound.contains(&command)
    }

    /// What to press for a command: its first key, or else its name in the palette.
    pub fn name_for(&self, command: &str) -> String {
        debug_assert!(self.keys.contains_key(command), "there is no command {command}");
        self.keys(command).first().map_or_else(|| format!(":{command}"), Key::to_string)
    }
}

/// Checks the `keys` setting against the command table.
pub fn check_keys(config: &Config) -> Result<(), BadSetting> {
    if config.keys.is_empty() { Ok(()) } else { App::new(config, Launch::default()).map(drop) }
}
