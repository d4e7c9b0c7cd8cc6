//! `diff`, `advise`, `check`, `mcp` and `schema`.

mod advice;
mod checking;
mod demo;
mod differences;
mod mcp;
mod schemas;
mod subjects;

use crate::harness::Shell;
use serde_json::Value;

/// Records four frames of the program `findings`, or of its twin, as NAME.flens.
fn record(shell: &Shell, name: &str, program: &str) {
    shell.succeed(&format!("framelens capture --frame-end submit -o {name}.flens -- {program} --frames 4"));
}

/// The event of frame 3 that the program has given a number.
fn draw_numbered(shell: &Shell, name: &str, number: u64) -> Value {
    let events = shell.succeed(&format!("framelens events {name}.flens --frame 3 --json")).json();
    let is_it = |event: &&Value| event["draw"]["first_instance"] == number;
    events["events"].as_array().unwrap().iter().find(is_it).unwrap()["id"].clone()
}
