//! What `info`, `calls`, `events` and `doctor` print. Scripts rely on the JSON.

use crate::harness::Shell;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn list(shell: &Shell, command: &str, options: &str) -> Vec<Value> {
    let report = shell.succeed(&format!("framelens {command} run.flens {options} --json")).json();
    report[command].as_array().unwrap().clone()
}

fn device_name(shell: &Shell) -> String {
    shell.succeed("vulkaninfo --summary | sed -n 's/.*deviceName *= //p'").stdout.trim().into()
}

#[test]
fn info_describes_the_run() {
    let shell = Shell::new();
    shell.capture("stops --frames 4");
    let info = shell.info("run.flens");
    assert_eq!(info["api"], "vulkan");
    assert_eq!(info["frames"], json!({"first": 1, "last": 4}));
    assert_eq!(info["complete"], true);
    assert_eq!(info["command"], json!(["stops", "--frames", "4"]));
    assert_eq!(info["device"]["name"], device_name(&shell));
    assert_eq!(info["sizes"]["file"], shell.read("run.flens").len());
    assert_eq!(info["unrecorded"], json!([]));
}

#[test]
fn hidden_extensions_are_absent_for_the_program_and_named_by_info() {
    let shell = Shell::new();
    let extensions = |text: String| -> BTreeSet<String> {
        let lines = text.lines().filter(|line| line.contains(": extension revision"));
        lines.map(|line| line.split_whitespace().next().unwrap().into()).collect()
    };
    // vulkaninfo lists each layer's own extensions too, and nothing hides those.
    let listing = "sh -c 'vulkaninfo | sed \"/^Layers:/,/^Device Properties/d\"'";
    let missing = &extensions(shell.succeed(listing).stdout) - &extensions(shell.capture(listing).stdout);
    assert!(!missing.is_empty());
    assert_eq!(shell.info("run.flens")["hidden_extensions"], json!(missing));
    let info = shell.succeed("framelens info run.flens");
    assert!(missing.iter().all(|name| info.stdout.contains(name)), "{info}");
}

#[test]
fn calls_have_their_arguments_and_results() {
    let shell = Shell::new();
    shell.capture("stops --draws 5");
    let calls = list(&shell, "calls", "--frame 2");
    assert!(calls.iter().all(|call| call["frame"] == 2 && call["thread"].is_u64() && call["arguments"].is_object()));
    let named = |name: &'static str| calls.iter().filter(move |call| call["name"] == name);
    let instances: Vec<_> = named("vkCmdDraw").map(|call| &call["arguments"]["firstInstance"]).collect();
    assert_eq!(instances, [1, 2, 3, 4, 5]);
    assert!(named("vkCmdDraw").all(|call| call["arguments"]["commandBuffer"].is_string()));
    assert_eq!(named("vkWaitForFences").next().unwrap()["result"], "VK_SUCCESS");
    let all = list(&shell, "calls", "");
    assert_eq!(all[0]["name"], "vkCreateInstance");
    assert_eq!(all.iter().filter(|call| call["name"] == "vkCmdDraw").count(), 6 * 5);
}

#[test]
fn events_are_numbered_in_the_order_that_they_run() {
    let shell = Shell::new();
    shell.capture("stops --style secondary --draws 5");
    let (events, all) = (list(&shell, "events", "--frame 2"), list(&shell, "events", "--frame 2 --all"));
    let kinds: Vec<_> = events.iter().map(|event| &event["kind"]).collect();
    assert_eq!(kinds, ["begin_group", "begin_pass", "draw", "draw", "draw", "draw", "draw", "copy"]);
    assert_eq!(events[0]["label"], "Eight draws");
    assert_eq!(events[2]["name"], "vkCmdDraw");
    assert!(events[2]["target"].is_string());
    assert!(events.iter().all(|event| all.contains(event)));
    for (event, number) in all.iter().zip(1..) {
        assert_eq!(event["id"], format!("2:{number}"));
    }
}

#[test]
fn control_characters_stay_text() {
    let label = "before\x1b[2J\r\n\x07\u{9b}after";
    let shell = Shell::new().with("LABEL", label);
    shell.capture("stops --label \"$LABEL\"");
    assert_eq!(list(&shell, "events", "--frame 1")[0]["label"], label);
    for command in ["info", "events --frame 1", "calls --frame 1"] {
        let text = shell.succeed(&format!("framelens {command} run.flens")).stdout;
        assert!(text.lines().any(|line| line.contains("before") && line.contains("after")), "{command}: {text:?}");
        assert!(text.chars().all(|symbol| symbol == '\n' || !symbol.is_control()), "{command}: {text:?}");
    }
}

fn check<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()
}

#[test]
fn doctor_passes_without_a_display() {
    let shell = Shell::new();
    let report = shell.succeed("framelens doctor --json").json();
    assert_eq!(report["ok"], true);
    assert_eq!(report["devices"][0]["name"], device_name(&shell));
    assert_eq!(report["devices"][0]["software"], true);
    for (name, ok) in [("vulkan", true), ("recording", true), ("display", false)] {
        assert_eq!(check(&report, name)["ok"], ok, "{name}");
        assert!(check(&report, name)["detail"].is_string());
    }
}

#[test]
fn doctor_fails_without_a_driver() {
    let shell = Shell::new().without_drivers();
    let report = shell.run("framelens doctor --json").expect_status(3).json();
    assert_eq!(report["ok"], false);
    assert_eq!(check(&report, "vulkan")["ok"], false);
}
