//! `findings` comes close to every finding, so each plant shows that its own fires and that no other does.

use super::{draw_numbered, record};
use crate::harness::Shell;
use serde_json::{Value, json};

fn findings(shell: &Shell, file_and_options: &str) -> Vec<Value> {
    let advice = shell.succeed(&format!("framelens advise {file_and_options} --json")).json();
    assert!(!advice["notes"].to_string().contains("not looked for"), "{advice}");
    advice["findings"].as_array().unwrap().clone()
}

/// Expects one finding, whose first event is a draw.
fn only_finding(shell: &Shell, program: &str, plant: &str, kind: &str, draw: u64) -> Value {
    record(shell, "run", &format!("{program} --plant {plant}"));
    let [finding] = findings(shell, "run.flens --frame 3 --rounds 0").try_into().unwrap();
    assert_eq!(
        (&finding["kind"], &finding["events"][0]),
        (&json!(kind), &draw_numbered(shell, "run", draw)),
        "{plant}"
    );
    finding
}

fn near_misses_are_no_findings(program: &str) {
    let shell = Shell::new();
    for plant in ["nothing", "read-later"] {
        record(&shell, "run", &format!("{program} --plant {plant}"));
        assert_eq!(findings(&shell, "run.flens --frame 3 --rounds 0"), [Value::Null; 0], "{plant}");
    }
}

fn faults_are_found(program: &str) {
    let shell = Shell::new();
    // Light 22 covers a cell of 16 by 16 pixels, and light 38 covers that again.
    let figures = &only_finding(&shell, program, "nan", "nan", 22)["figures"];
    assert_eq!([&figures["pixels"], &figures["x"]], [256.0, 32.0]);
    only_finding(&shell, program, "unwritten", "unwritten_read", 102);
    only_finding(&shell, program, "unloaded", "unwritten_read", 100);
}

fn waste_is_found(program: &str) {
    let shell = Shell::new();
    // One whole layer, two cells of sixteen, and eight halves.
    assert_eq!(only_finding(&shell, program, "overdraw", "overdraw", 100)["figures"]["writes_per_pixel"], 5.125);
    assert_eq!(only_finding(&shell, program, "minified", "no_mips", 101)["figures"]["texels_per_pixel"], 1024.0);
    assert_eq!(only_finding(&shell, program, "unread", "unread_target", 105)["edit"]["edit"], "disable");
    let idle = only_finding(&shell, program, "idle", "no_pixels", 102);
    assert_eq!((&idle["edit"]["events"], &idle["gain"]), (&idle["events"], &Value::Null));

    record(&shell, "run", &format!("{program} --plant binds"));
    let [binds] = findings(&shell, "run.flens --frame 3").try_into().unwrap();
    let number = |event: &Value| event.as_str().unwrap()["3:".len()..].parse::<u64>().unwrap();
    let events: Vec<_> = binds["events"].as_array().unwrap().iter().map(number).collect();
    assert_eq!(
        (&binds["kind"], events),
        (&json!("redundant_binds"), vec![number(&draw_numbered(&shell, "run", 100)) + 1])
    );
}

macro_rules! on_each_api {
    ($($module:ident: $program:literal),*) => {$(
        mod $module {
            #[test]
            fn near_misses_are_no_findings() {
                super::near_misses_are_no_findings($program)
            }

            #[test]
            fn faults_are_found() {
                super::faults_are_found($program)
            }

            #[test]
            fn waste_is_found() {
                super::waste_is_found($program)
            }
        }
    )*};
}

on_each_api!(vulkan: "findings", gl: "gl_findings");

#[test]
fn a_gain_is_measured() {
    let shell = Shell::new();
    record(&shell, "run", "findings --plant unread");
    let [finding] = findings(&shell, "run.flens --frame 3 --rounds 8").try_into().unwrap();
    let experiment = format!("framelens experiment run.flens --frame 3 --disable {} --json", finding["events"][0]);
    let own = shell.succeed(&experiment).json();
    let fields = |time: &Value| Vec::from_iter(time.as_object().unwrap().keys().cloned());
    assert_eq!(fields(&finding["gain"]), fields(&own["time"]));
    assert!(
        ["before_ns", "after_ns"].iter().all(|side| finding["gain"][side]["high"].as_f64() > Some(0.0)),
        "{finding}"
    );
    shell.run("framelens advise run.flens --frame 9").expect_status(2).expect_message("frame 9");
    shell.with("VK_ICD_FILENAMES", "/none").run("framelens advise run.flens").expect_status(3);
}
