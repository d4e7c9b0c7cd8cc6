//! `check` over a folder of captures.

use crate::harness::Shell;
use serde_json::Value;

fn outcomes(shell: &Shell, arguments: &str, status: i32) -> Vec<String> {
    let report = shell.run(&format!("ulimit -c 0; framelens check {arguments} --json")).expect_status(status).json();
    let line = |one: &Value| format!("{} {}", one["name"].as_str().unwrap(), one["outcome"].as_str().unwrap());
    report["captures"].as_array().unwrap().iter().map(line).collect()
}

/// Only `late_draw` has the fake hardware's draw 1 in a run of four frames.
fn folder() -> Shell {
    let shell = Shell::new().with_fake_hardware();
    shell.succeed("mkdir -p ci/deeper");
    for (name, frames) in [("a<&>", 3), ("deeper/late", 4), ("z", 2)] {
        shell.succeed(&format!(
            "framelens capture --frame-end submit -o 'ci/{name}.flens' -- late_draw --frames {frames}"
        ));
    }
    shell
}

#[test]
fn a_crash_a_hang_and_a_bad_file_fail_only_themselves() {
    let shell = folder();
    let around =
        |outcome: &str| ["a<&>.flens passed".into(), format!("deeper/late.flens {outcome}"), "z.flens passed".into()];
    assert_eq!(outcomes(&shell, "ci", 0), around("passed"));
    assert_eq!(outcomes(&shell.with_fault("crash-at-draw:1"), "ci --jobs 3", 1), around("crashed"));
    shell.write("ci/deeper/late.check.json", "\u{feff}{\"timeout_seconds\": 1}\r\n");
    assert_eq!(outcomes(&shell.with_fault("hang-at-draw:1"), "ci --jobs 1", 1), around("hung"));

    shell.succeed("rm ci/deeper/late.check.json && echo junk > ci/bad.flens");
    outcomes(&shell.with_fault("drop-draw:1"), "ci --junit junit.xml --html report.html", 1);
    let read = "import xml.etree.ElementTree as tree; suite = tree.parse('junit.xml').find('testsuite'); \
        print(*map(suite.get, ['tests', 'failures', 'errors']), *(case.get('name') + ':' + case[0].tag for case in suite))";
    assert_eq!(
        shell.succeed(&format!("/usr/bin/python3 -c \"{read}\"")).stdout.trim(),
        "4 1 1 a<&>.flens:system-out bad.flens:error deeper/late.flens:failure z.flens:system-out"
    );
    let page = String::from_utf8(shell.read("report.html")).unwrap();
    assert!(page.contains("2 passed, 2 failed") && page.contains("src=\"data:image/png") && !page.contains("a<&>"));
}

#[test]
fn shards_share_the_captures_and_references_have_a_tolerance() {
    let shell = folder();
    assert_eq!(outcomes(&shell, "ci --references refs --shard 2/2", 1), ["deeper/late.flens error"]);
    assert_eq!(
        outcomes(&shell, "ci --references refs --update --shard 1/2", 0),
        ["a<&>.flens passed", "z.flens passed"]
    );
    assert_eq!(outcomes(&shell, "ci --shard 4/4", 0), [""; 0]);
    shell.run("framelens check ci --shard 0/2").expect_status(2).expect_message("I/N");
    shell.run("framelens check refs").expect_status(2).expect_message("no .flens file");

    shell.succeed("framelens replay ci/deeper/late.flens --screenshots refs/deeper/late");
    assert_eq!(outcomes(&shell, "ci --references refs --budget-ms 100000", 0).len(), 3);
    assert_eq!(outcomes(&shell, "ci/z.flens --budget-ms 0.000001", 1), ["z.flens over_budget"]);
    // The draw that is dropped is one cell of 16 by 16 pixels.
    for (limits, status) in [("--pixels 255", 1), ("--pixels 256", 0), ("--tolerance 0.01", 1), ("--tolerance 1", 0)] {
        outcomes(&shell.with_fault("drop-draw:1"), &format!("ci --shard 2/3 --references refs {limits}"), status);
    }
}

#[test]
fn a_capture_that_is_cut_short_fails_unless_that_is_allowed() {
    let shell = folder();
    shell.succeed("truncate --size $(( $(stat -c %s ci/deeper/late.flens) * 19 / 20 )) ci/deeper/late.flens");
    assert_eq!(outcomes(&shell, "ci/deeper", 1), ["late.flens error"]);
    shell.write("ci/deeper/late.check.json", r#"{"incomplete": true}"#);
    assert_eq!(outcomes(&shell, "ci/deeper", 0), ["late.flens passed"]);
}
