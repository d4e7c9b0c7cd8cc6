//! A machine behind a real sshd.

use super::{ENDLESS, Machine};
use crate::harness::Shell;
use framelens_host::remote::transfer::Identity;
use serde_json::json;

const HOME: &str = "machine/root/home/tester";
const AGENTS_HOME: &str = "machine/root/home/tester/.local/share/framelens/remote";

#[test]
fn a_program_is_recorded_replayed_and_trimmed_there() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let shell = &machine.shell;
    assert_eq!(machine.json("doctor")["ok"], true);
    shell.succeed("framelens capture --on $ON -o run.flens -- dies --frames 3");
    shell.expect_frames_of("dies", "run.flens", 3);
    assert_eq!(shell.verify("run.flens --on $ON"), 3);
    machine.expect_views_as_here("run.flens");
    shell.succeed("framelens trim run.flens --frames 2-3 -o part.flens --on $ON");
    assert_eq!(shell.expect_part_of("dies", "part.flens"), (2, 3));
    assert_eq!(shell.succeed(&format!("ls {AGENTS_HOME}/runs")).stdout, "");

    // The small agent has none of the page, and none of the compilers' messages.
    let agent = shell.succeed(&format!("echo {AGENTS_HOME}/agents/*/framelens-agent")).stdout;
    let marks = "grep -c -F -e 'No captures yet' -e 'undeclared identifier' -e SPIRV_CROSS_";
    shell.succeed(&format!("{marks} \"$(command -v framelens)\" && ! {marks} {agent}"));
}

#[test]
fn words_arrive_unchanged_and_mistakes_are_named() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let (folder, words) = (r#"it's a "$HOME" `dir`"#, ["a  b", "$HOME", "'", "\"", "\\n", "", "*", "two\nlines", "-é"]);
    let script = format!("{HOME}/{folder}/say $1");
    machine
        .shell
        .write(&script, "#!/bin/sh\nprintf '[%s]' \"${PWD##*/}\" \"$WORD\" \"$@\"; echo oops >&2; dies; exit 7");
    let mut shell = machine.shell.with("SCRIPT", script).with("FOLDER", folder);
    for (index, word) in words.iter().enumerate() {
        shell = shell.with(format!("W{index}"), word);
    }
    let arguments: String = (0..words.len()).map(|index| format!(" \"$W{index}\"")).collect();
    let options = r#"--on $ON --cwd "~/$FOLDER" --env "WORD=$FOLDER=" -o "$FOLDER.flens""#;
    let run = shell.run(&format!(r#"chmod +x "$SCRIPT" && framelens capture {options} -- './say $1'{arguments}"#));
    let run = run.expect_status(7).expect_message("oops");
    let said: String = [folder, &format!("{folder}=")].iter().chain(&words).map(|word| format!("[{word}]")).collect();
    assert!(run.stdout.starts_with(&said), "{run}");
    assert_eq!(shell.verify(r#""$FOLDER.flens" --on $ON"#), 6);

    for (line, status, part) in [
        ("capture --on $ON -- absent", 2, "there is no program absent in PATH"),
        ("capture --on $ON --cwd absent -- dies", 2, "there is no folder absent"),
        ("capture --on $ON -- true", 3, "nothing was recorded"),
        ("capture --no-fetch -- dies", 2, "only with --on"),
        ("devices --on board", 2, "ssh:HOST"),
        ("devices --on ssh:stranger@board", 3, "Permission denied"),
        ("devices --on ssh:board:2223", 3, "Connection refused"),
        (r#"replay "$FOLDER.flens" --on $ON --device absent"#, 2, "absent"),
    ] {
        shell.run(&format!("framelens {line}")).expect_status(status).expect_message(part);
    }

    let target = format!("agents/{}-unknown-linux-gnu", std::env::consts::ARCH);
    for (greeting, part) in [
        (r"FLREPLAY\143\0\0\0", "protocol version 99"),
        (r#"FLREPLAY\1\0\0\0\23\0\0\0\0\0\0\0{"version":"0.0.7"}"#, "its agent has version 0.0.7"),
    ] {
        shell.write(&format!("{target}/framelens-agent"), format!("#!/bin/sh\nprintf '{greeting}'; cat >/dev/null"));
        shell.run("FRAMELENS_AGENTS=agents framelens devices --on $ON").expect_status(3).expect_message(part);
    }
}

#[test]
fn a_run_outlasts_its_link_and_its_host() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let shell = &machine.shell;
    let mut host =
        shell.start(&format!("framelens capture --on $ON -o run.flens --on-request -- dies --frames {ENDLESS}"));
    let target = machine.wait_for_frames(1);
    assert_eq!(target["command"], json!(["dies", "--frames", ENDLESS]));
    assert_eq!(machine.open_ports(), [2222], "sshd's is the only one");

    shell.succeed("inside sh -c 'for p in /proc/[0-9]*; do grep -qs ^sshd.*:.tester $p/cmdline && kill -KILL ${p#/proc/} && k=1; done; test $k'");
    let (frames, path) = machine.trigger("--count 2");
    shell.wait_until("the capture is here", || shell.path("run.flens").exists());
    assert!(path.ends_with("/run.flens") && frames.1 == frames.0 + 1, "{frames:?} in {path}");
    assert_eq!(shell.expect_part_of("dies", "run.flens"), frames);

    host.end_with(libc::SIGKILL);
    let (frames, _) = machine.trigger("");
    // An earlier attempt has left the start of the file, but damaged.
    let there = shell.succeed(&format!("ls {AGENTS_HOME}/runs/*/captures/run.2.flens")).stdout;
    let identity = Identity::of(&std::fs::File::open(shell.path(there.trim())).unwrap(), u64::MAX).unwrap();
    shell.write(&format!(".framelens-{:016x}.partial", identity.checksum), [7; 1000]);
    shell.succeed("framelens fetch --on $ON");
    assert_eq!(shell.expect_part_of("dies", "run.2.flens"), frames);
    shell.expect_only_captures(&["run.2.flens", "run.flens"]);
}

#[test]
fn transfers_go_on_from_where_a_link_dropped() {
    Machine::ssh(Shell::new(), &[]).expect_transfers_to_resume("lasting_contents", "lasting_contents");
}

#[test]
#[ignore = "long"]
fn an_interrupt_ends_the_program_and_fetches_its_flight_recorder() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let line = format!("framelens capture --on $ON -o run.flens --last 5 -- sh -c 'dies --frames {ENDLESS}; true'");
    let mut host = machine.shell.start(&line);
    machine.wait_for_frames(200);
    assert_eq!(host.end_with(libc::SIGTERM), Some(128 + libc::SIGTERM));
    machine.shell.expect_only_captures(&["run.flens"]);
    let (first, last) = machine.shell.frames("run.flens");
    assert!(last >= 20 && last - first >= 4, "frames {first}-{last}");
    assert_eq!(machine.json("targets"), json!({"targets": []}));
}

#[test]
#[ignore = "long"]
fn a_killed_keeper_loses_no_finished_frame() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let shell = &machine.shell;
    let capture = shell.run("framelens capture --on $ON -- sh -c 'kill -KILL $PPID; stops --frames 4'");
    capture.expect_status(3).expect_message("framelens fetch");
    let files = machine.json("fetch")["files"].take();
    let last = files.as_array().unwrap().last().unwrap()["path"].as_str().unwrap();
    shell.expect_frames_of("stops", last, 4);
}

#[test]
#[ignore = "long"]
fn a_drivers_crash_there_names_the_event() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let shell = &machine.shell;
    shell.with_fake_hardware().capture("stops");
    let event = &shell.events(1, "draw")[2];
    // The login shell of a real account would set these.
    let variables = "VK_LAYER_PATH=/programs/layers VK_INSTANCE_LAYERS=VK_LAYER_FRAMELENS_fake_hardware FAKE_HARDWARE_FAULT=crash-at-draw:3";
    shell.write(&format!("{HOME}/bin/sh"), format!("#!/bin/sh\nulimit -c 0; {variables} exec /bin/sh \"$@\""));
    let replay = shell.run(&format!("chmod +x {HOME}/bin/sh; framelens replay run.flens --on $ON"));
    replay.expect_status(3).expect_message(&format!("at event {event} (vkCmdDraw)")).expect_message("ssh:board");
}

#[test]
#[ignore = "long"]
fn a_binary_that_was_installed_alone_is_its_own_agent() {
    let machine = Machine::ssh(Shell::new(), &[]);
    let shell = &machine.shell;
    shell.succeed("mkdir alone; f=$(command -v framelens); cp \"$f\" \"${f%/*}/libframelens_layer.so\" alone");
    shell.succeed("alone/framelens capture --on $ON --frames 3 -o run.flens -- dies");
    shell.succeed(&format!("cmp alone/framelens {AGENTS_HOME}/agents/*/framelens-agent"));
    assert_eq!(shell.expect_part_of("dies", "run.flens"), (3, 3));
    shell.succeed("alone/framelens replay run.flens --verify --on $ON");
}
