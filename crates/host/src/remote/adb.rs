//! The Android devices that the user's adb sees.

use super::unsupported;
use crate::Machine;
use framelens_query::{Failure, FailureKind};
use schemars::JsonSchema;
use serde::Serialize;
use std::process::{Command, Stdio};

#[derive(Serialize, JsonSchema, Clone, Debug, PartialEq)]
pub struct AndroidDevice {
    /// What `--on` takes.
    pub on: Machine,
    pub model: Option<String>,
    /// As adb says it: `device` when it is ready.
    pub state: String,
    /// What is wrong with it, and what helps.
    pub problem: Option<String>,
}

const STATES: [(&str, &str); 10] = [
    ("device", ""),
    ("unauthorized", "it is unauthorised: unlock it, and allow USB debugging from this computer"),
    ("authorizing", "it is still being authorised: unlock it, and allow USB debugging from this computer"),
    ("offline", "it is offline: plug it in again, or run `adb reconnect offline`"),
    ("connecting", "adb is still connecting to it"),
    ("no permissions", "you may not open its USB port: install udev rules for Android, and join the group plugdev"),
    ("bootloader", "it is in its boot loader: start Android"),
    ("recovery", "it is in recovery mode: start Android"),
    ("sideload", "it is in recovery mode: start Android"),
    ("rescue", "it is in rescue mode: start Android"),
];

/// A line of `adb devices -l`. A serial may hold spaces, so the state is looked for.
fn parse(line: &str) -> Option<AndroidDevice> {
    let line = line.replace('\t', " ") + " ";
    let found =
        STATES.iter().filter_map(|(state, problem)| Some((line.find(&format!(" {state} "))?, *state, *problem)));
    let (serial, state, problem) = match found.min() {
        Some((start, state, problem)) => (line[..start].trim(), state, problem),
        None => line
            .split_whitespace()
            .zip(line.split_whitespace().skip(1))
            .next()
            .map(|(serial, state)| (serial, state, "adb cannot use it in this state"))?,
    };
    Some(AndroidDevice {
        on: Machine::Adb(serial.into()),
        model: line.split(' ').find_map(|word| Some(word.strip_prefix("model:")?.replace('_', " "))),
        state: state.into(),
        problem: Some(problem.into()).filter(|_| state != "device"),
    })
}

fn parse_all(listing: &str) -> Vec<AndroidDevice> {
    listing.lines().skip_while(|line| !line.starts_with("List of devices")).skip(1).filter_map(parse).collect()
}

pub fn devices() -> Result<Vec<AndroidDevice>, Failure> {
    let output = Command::new("adb").args(["devices", "-l"]).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| unsupported(format!("cannot run adb, which must be on the PATH: {cause}")))?;
    if !output.status.success() {
        return Err(unsupported(format!("adb failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
    }
    Ok(parse_all(&String::from_utf8_lossy(&output.stdout)))
}

/// Why a machine cannot be reached, if it is a device and adb knows.
pub(super) fn problem_of(machine: &Machine) -> Option<String> {
    let Machine::Adb(serial) = machine else { return None };
    let devices = devices().ok()?;
    let meant: Vec<_> = devices.iter().filter(|device| serial.is_empty() || device.on == *machine).collect();
    match meant[..] {
        [] => Some("adb does not see it; `framelens devices` lists those that it sees".into()),
        [one] => one.problem.clone(),
        _ => None,
    }
}

/// The package of `PACKAGE` or `PACKAGE/ACTIVITY`.
pub fn package_of(app: &str) -> Result<&str, Failure> {
    let package = app.split('/').next().unwrap_or_default();
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphabetic())
            && part.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_')
    };
    package.split('.').all(is_name).then_some(package).ok_or_else(|| {
        FailureKind::BadRequest.because(format!("{app:?} is not an app: on Android, give PACKAGE or PACKAGE/ACTIVITY"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_state_has_its_advice() {
        let devices = parse_all(
            "* daemon started successfully\r\nList of devices attached\r\n\
             2A141FDH               device usb:1-2 product:p model:Some_Phone device:d transport_id:1\r\n\
             R58M                   unauthorized usb:1-3 transport_id:2\r\n\
             adb-R5 (2)._adb-tls-connect._tcp offline transport_id:3\r\n\
             0123                   no permissions (missing udev rules? user is in the plugdev group) usb:1-4\r\n\
             4567                   detached usb:1-5\r\n\r\n",
        );
        let described =
            devices.iter().map(|one| format!("{}|{}|{:.18}", one.on, one.state, one.problem.as_deref().unwrap_or("")));
        assert_eq!(
            described.collect::<Vec<_>>(),
            [
                "adb:2A141FDH|device|",
                "adb:R58M|unauthorized|it is unauthorised",
                "adb:adb-R5 (2)._adb-tls-connect._tcp|offline|it is offline: plu",
                "adb:0123|no permissions|you may not open i",
                "adb:4567|detached|adb cannot use it ",
            ]
        );
        assert_eq!(devices[0].model.as_deref(), Some("Some Phone"));
    }
}
