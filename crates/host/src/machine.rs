//! Where programs run and captures are replayed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// `local`, `ssh:HOST` or `adb:SERIAL`.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq, Eq)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub enum Machine {
    #[default]
    Local,
    /// Whatever the user's ssh takes for a destination.
    Ssh(String),
    /// With an empty serial, adb chooses.
    Adb(String),
}

/// A machine and one of its GPUs.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct ReplayContext {
    pub on: Machine,
    /// Part of its name. By default, the one that recorded.
    #[serde(default)]
    pub device: Option<String>,
}

impl From<Option<String>> for ReplayContext {
    fn from(device: Option<String>) -> Self {
        ReplayContext { on: Machine::Local, device }
    }
}

impl From<Machine> for ReplayContext {
    fn from(on: Machine) -> Self {
        ReplayContext { on, device: None }
    }
}

impl Machine {
    pub fn is_local(&self) -> bool {
        *self == Machine::Local
    }

    pub fn is_android(&self) -> bool {
        matches!(self, Machine::Adb(_))
    }
}

impl FromStr for Machine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (kind, name) = text.split_once(':').map_or((text, ""), |(kind, name)| (kind.trim(), name.trim()));
        let name = name.strip_prefix("//").unwrap_or(name);
        if name.starts_with('-') || name.contains(char::is_control) {
            return Err(format!("{name:?} is not a machine's name"));
        }
        match (kind.to_lowercase().as_str(), name) {
            ("local", "") => Ok(Machine::Local),
            ("adb", serial) => Ok(Machine::Adb(serial.into())),
            ("ssh", host) if !host.is_empty() => Ok(Machine::Ssh(host.into())),
            _ => Err("a machine is ssh:HOST, adb:SERIAL or local; `framelens devices` lists the serials".into()),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Machine::Local => out.write_str("local"),
            Machine::Ssh(host) => write!(out, "ssh:{host}"),
            Machine::Adb(serial) => write!(out, "adb:{serial}"),
        }
    }
}

impl TryFrom<String> for Machine {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Machine> for String {
    fn from(machine: Machine) -> String {
        machine.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn machines_as_users_type_them() {
        assert_eq!(" SSH: me@Board \r\n".parse(), Ok(Machine::Ssh("me@Board".into())));
        assert_eq!("ssh://me@board:2222".parse(), Ok(Machine::Ssh("me@board:2222".into())));
        assert_eq!("adb:127.0.0.1:5555".parse(), Ok(Machine::Adb("127.0.0.1:5555".into())));
        assert_eq!("adb".parse(), Ok(Machine::Adb(String::new())));
        for wrong in ["", "board", "ssh:", "ssh:-v", "ssh://-v", "adb:-d", "local:x", "ssh:a\nb"] {
            assert!(wrong.parse::<Machine>().is_err(), "{wrong:?}");
        }
    }
}
