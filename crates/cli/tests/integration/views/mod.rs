//! The views of a frame, held to what arithmetic says of the test programs.

use crate::harness::{Driver, Inspection, Shell};
use serde_json::Value;

/// Makes two tests of each check, which is a function of the open frame of a program.
macro_rules! both_ways {
    ($($name:ident: $program:literal => $check:expr;)*) => {
        $(mod $name {
            use super::*;

            #[test]
            fn in_a_whole_run_with_validation() {
                crate::views::in_a_whole_run($program, $check);
            }

            #[test]
            fn from_a_keyframe_on_fake_hardware() {
                crate::views::from_a_keyframe($program, $check);
            }
        })*
    };
}

mod buffers;
mod events;
mod history;
mod isolation;
mod meshes;
mod messages;
mod mistakes;
mod opengl;
mod order;
mod overlays;
mod resources;
mod shaders;
mod state;
pub mod sweep;
mod textures;

const FRAME: u64 = 3;
const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

fn record(shell: &Shell, options: &str, program: &str) {
    shell.succeed(&format!("framelens capture -o run.flens {options} -- {program} --frames {FRAME}"));
}

fn in_a_whole_run(program: &str, check: impl FnOnce(&Inspection)) {
    let shell = Shell::new();
    record(&shell, "", program);
    let frame = shell.with_validation().inspect("run.flens", FRAME);
    check(&frame);
    frame.close().expect_valid();
}

fn from_a_keyframe(program: &str, check: impl FnOnce(&Inspection)) {
    let shell = Shell::new();
    // That layer is for software drivers.
    let shell = if shell.driver == Driver::System { shell } else { shell.with_fake_hardware() };
    record(&shell, &format!("--frames {FRAME}"), program);
    let frame = shell.inspect("run.flens", FRAME);
    check(&frame);
    frame.close();
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
pub fn numbers(value: &Value) -> Vec<f64> {
    list(value).iter().map(number).collect()
}

/// One field of each item.
#[track_caller]
fn each(items: &Value, field: &str) -> Value {
    list(items).iter().map(|item| item[field].clone()).collect()
}

/// The item whose field has this value.
#[track_caller]
fn find<'a>(items: &'a Value, field: &str, value: &str) -> &'a Value {
    list(items).iter().find(|item| item[field] == value).unwrap_or_else(|| panic!("no {field} is {value} in {items}"))
}

/// As the programs write colours: 0xRRGGBB, and opaque.
#[track_caller]
fn colour(value: &Value) -> u32 {
    let channels = numbers(value);
    assert_eq!(channels[3], 1.0, "the alpha of {value}");
    channels[..3].iter().fold(0, |colour, channel| colour << 8 | (channel * 255.0).round() as u32)
}

/// Objects may have more fields than are expected, and numbers may differ by a float's rounding.
#[track_caller]
fn expect_like(actual: &Value, expected: Value) {
    fn difference(actual: &Value, expected: &Value, path: String) -> Option<String> {
        match (actual, expected) {
            (Value::Object(_), Value::Object(fields)) => {
                fields.iter().find_map(|(name, field)| difference(&actual[name], field, format!("{path}.{name}")))
            }
            (Value::Array(items), Value::Array(wanted)) if items.len() == wanted.len() => {
                (0..items.len()).find_map(|index| difference(&items[index], &wanted[index], format!("{path}[{index}]")))
            }
            (Value::Number(_), Value::Number(_)) if (number(actual) - number(expected)).abs() < 1e-5 => None,
            _ => (actual != expected).then(|| format!("{path} is {actual} and should be {expected}")),
        }
    }
    if let Some(difference) = difference(actual, &expected, String::new()) {
        panic!("{difference}\nin {actual}");
    }
}

/// The numbers in some columns of each row of a table.
#[track_caller]
fn columns(table: &Value, names: &[&str]) -> Value {
    let place = |name: &&str| {
        let found = list(&table["columns"]).iter().position(|column| column == name);
        found.unwrap_or_else(|| panic!("{name} is not among {}", table["columns"]))
    };
    let places: Vec<_> = names.iter().map(place).collect();
    list(&table["rows"]).iter().map(|row| places.iter().map(|&place| row[place].clone()).collect::<Value>()).collect()
}
