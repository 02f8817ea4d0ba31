//! The values that the Coins, Gaussian and Conjugate panes open on.

use serde::Deserialize;

use super::{BadSetting, Config};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Coins {}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gaussian {}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conjugate {}

pub(super) fn check(_config: &Config) -> Result<(), BadSetting> {
    Ok(())
}
