//! What the commands print, against their schemas, by an independent validator.

use super::record;
use crate::harness::Shell;

const VALIDATE: &str = r#"
import json, jsonschema, pathlib
for path in sorted(pathlib.Path().glob('*.answer')):
    schema, answer = json.loads(path.with_name(path.name.split('.')[0] + '.schema').read_text()), json.loads(path.read_text())
    jsonschema.Draft202012Validator(schema).validate(answer)
    assert not jsonschema.Draft202012Validator(schema).is_valid({'other': 1}), path
    print(path)
"#;

#[test]
fn every_command_has_a_schema_that_its_answers_meet() {
    let shell = Shell::new();
    record(&shell, "run", "findings --plant nan");
    record(&shell, "other", "findings --plant idle");
    let (names, help) = (shell.succeed("framelens schema").stdout, shell.succeed("framelens --help").stdout);
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = commands.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let lacking: Vec<_> = commands.filter(|command| !names.lines().any(|name| name == *command)).collect();
    assert_eq!(lacking, ["mcp", "schema", "help"]);

    let at = format!("run.flens --at {}", shell.events(3, "draw")[22]);
    let lines = [
        "advise other.flens --rounds 0",
        "calls run.flens --frame 3",
        "devices",
        "experiment run.flens --frame 3 --flat-shader --rounds 8",
        "capture --print-env",
        "check run.flens",
        "diff run.flens other.flens --frame 3",
        "edits run.flens --flat-shader",
        "events run.flens",
        "export run.flens -o calls.jsonl",
        "frames run.flens",
        "info run.flens",
        "notes run.flens --at 3 --text note",
        "profile run.flens --frames 1-2",
        "profile run.flens --frame 3 --repeats 1",
        "replay run.flens --verify",
        "resources run.flens",
        "targets",
        "trim run.flens --frames 2 -o cut.flens",
        &format!("call {at}"),
        &format!("mesh {at}"),
        &format!("pixel {at} 40 20"),
        &format!("save {at} -o draw.png"),
        &format!("shader {at}"),
        &format!("state {at}"),
        &format!("texture {at} 40 20"),
    ];
    for (number, line) in lines.iter().enumerate() {
        let command = line.split(' ').next().unwrap();
        shell.run(&format!(
            "framelens {line} --json > {command}.{number}.answer; framelens schema {command} > {command}.schema"
        ));
    }
    shell.succeed("framelens schema query > query.schema");
    shell.succeed(r#"echo '{"view": "survey", "frame": 3}' | framelens query run.flens > query.answer"#);
    shell.write("validate.py", VALIDATE);
    assert_eq!(shell.succeed("/usr/bin/python3 validate.py").stdout.lines().count(), lines.len() + 1);
}
