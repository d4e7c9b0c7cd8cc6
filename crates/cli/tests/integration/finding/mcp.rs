//! The MCP server, by hand and with the official client.

use super::record;
use crate::harness::{Shell, repository, subjects_folder};
use serde_json::{Value, json};

fn call(id: u32, name: &str, arguments: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
        .to_string()
}

#[test]
fn it_answers_after_bad_messages_and_launches_nothing_unless_allowed() {
    let shell = Shell::new();
    record(&shell, "run", "findings");
    let lines = [
        "\u{feff}{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"initialize\", \"params\": {\"protocolVersion\": \"2025-06-18\"}}".into(),
        "{not json".into(),
        call(2, "capture", json!({"command": ["touch", "launched"], "output": "new.flens"})),
        call(3, "listing", json!({"capture": "run.flens", "frame": 3, "id": "1", "cost": {"source": "mali", "core": "x"}})),
        call(4, "state", json!({"capture": "run.flens", "at": "3:99999"})),
        call(5, "events", json!({"capture": "run.flens", "frame": 3})),
    ];
    shell.write("input", lines.join("\r\n"));
    let output = shell.succeed("framelens mcp < input").stdout;
    let replies: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let text = |place: usize| replies[place]["result"]["content"][0]["text"].as_str().unwrap();
    assert_eq!(replies[0]["result"]["protocolVersion"], "2025-06-18");
    assert_eq!([&replies[1]["error"]["code"], &replies[2]["error"]["code"]], [-32700, -32602]);
    assert!(
        text(3).contains("--allow-launch")
            && text(4).contains("no event 3:99999")
            && replies[4]["result"]["isError"] == true
    );
    assert_eq!(text(5).parse::<Value>().unwrap(), shell.succeed("framelens events run.flens --frame 3 --json").json());
    assert!(!shell.path("launched").exists());
}

#[test]
#[ignore = "needs the official Python client"]
fn the_official_client_uses_every_tool() {
    let (python, script) = (subjects_folder().join("venv/bin/python"), repository().join("tests/peers/ask_mcp.py"));
    Shell::new().with_validation().with("PYTHON", python).with("SCRIPT", script).succeed("\"$PYTHON\" \"$SCRIPT\"");
}
