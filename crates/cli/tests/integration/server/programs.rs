//! Launching programs, attaching to them, and collecting their captures.

use super::is_running;
use crate::flight_recorder::expect_saved_in_flight;
use crate::harness::{Running, Served, Shell};
use serde_json::{Value, json};

/// Gives the target's route once it has ended some frames.
fn launch(served: &Served, launch: Value, frames: u64) -> String {
    let route = format!("/api/targets/{}", served.post("/api/targets", launch)["id"].as_str().unwrap());
    served.get_when(&route, |target| target["frames"].as_u64().unwrap() >= frames);
    route
}

fn endless(mode: &str) -> Value {
    json!({"program": "dies", "arguments": ["--frames", "1000000"], "mode": mode})
}

/// Waits for a target's Nth capture, checks it against the program, and gives its frames.
fn collect(served: &Served, route: &str, index: usize) -> (u64, u64) {
    let target = served.get_when(route, |target| target["captures"].get(index).is_some());
    let capture = &target["captures"][index];
    assert_eq!(&served.get(&format!("/api/captures/{}", capture["id"].as_str().unwrap())), capture);
    served.shell.expect_part_of("dies", capture["path"].as_str().unwrap())
}

#[test]
fn launch_trigger_collect_and_stop() {
    let served = Served::start(&Shell::new(), "--no-open");
    let route = launch(&served, endless("on_request"), 2);
    served.send(&format!("POST {route}/trigger"), r#"{"at_frame": 1}"#).expect_failure(400, "frame 1 has passed");
    served.post(&format!("{route}/trigger"), json!({"count": 3}));
    served
        .get_when(&route, |target| target["pending_triggers"] == 0 && target["frames_per_second"].as_f64() > Some(0.0));
    served.shell.succeed("framelens trigger --wait");
    assert_eq!(served.get("/api/targets")["targets"].as_array().unwrap().len(), 1);
    served.send(&format!("DELETE {route}"), "").expect_failure(400, "still running");
    served.post(&format!("{route}/stop"), json!({}));
    assert_eq!(served.get_when(&route, |target| target["status"] == "ended")["exit_status"], 128 + libc::SIGTERM);
    let (three, one) = (collect(&served, &route, 0), collect(&served, &route, 1));
    assert!(three.0 + 2 == three.1 && three.1 < one.0 && one.0 == one.1, "{three:?} and {one:?}");
    served.send(&format!("POST {route}/trigger"), "").expect_failure(400, "has ended");
}

#[test]
fn a_flight_recorder_saves_its_last_frames() {
    let served = Served::start(&Shell::new(), "--no-open");
    let mut recorder = endless("flight_recorder");
    recorder["last_frames"] = 5.into();
    let route = launch(&served, recorder, 30);
    // How many more it keeps depends on what its keyframes cost.
    served.shell.succeed(&format!("grep -zx -e --last=5 /proc/{}/cmdline", served.children()[0]));
    served.post(&format!("{route}/trigger"), json!({}));
    served.get_when(&route, |target| target["pending_triggers"] == 0);
    let target = served.post(&format!("{route}/stop"), json!({}));
    let (first, last) = expect_saved_in_flight(&served.shell, "dies", target["captures"][0]["path"].as_str().unwrap());
    assert!(last >= 30 && last - first >= 4, "{first}-{last}");
}

#[test]
fn a_program_gets_its_folder_environment_and_arguments_untouched() {
    let shell = Shell::new();
    shell.write("game/data", "from the folder\n");
    let served = Served::start(&shell, "--no-open");
    let script = r#"cat data; echo "$1|$GREETING" >&2; exec dies --frames 4"#;
    let arguments = ["-c", script, "sh", "a  b; $(c) *"];
    let run = json!({"program": "sh", "arguments": arguments, "folder": "game", "environment": {"GREETING": "é"}, "mode": "whole_run"});
    let route = launch(&served, run, 4);
    let target = served.get_when(&route, |target| target["status"] == "ended");
    assert!(target["output"].as_str().unwrap().starts_with("from the folder\na  b; $(c) *|é\n"), "{target}");
    assert_eq!((&target["exit_status"], collect(&served, &route, 0)), (&json!(0), (1, 4)));
    let refused = |body: Value| served.send("POST /api/targets", body.to_string());
    refused(json!({"program": "dies --frames 4", "mode": "whole_run"}))
        .expect_failure(400, "no program dies --frames 4");
    refused(json!({"program": "dies", "folder": "absent", "mode": "whole_run"}))
        .expect_failure(400, "no folder absent");
    refused(json!({"program": "dies", "mode": "always"})).expect_failure(400, "on_request");
}

#[test]
fn a_program_from_elsewhere_is_triggered_and_never_stopped() {
    let shell = Shell::new();
    let mut running = Running::start(&shell, "framelens capture -o run.flens --on-request --", "dies --frames 1000000");
    let served = Served::start(&shell, "--no-open");
    let listed = &served.get("/api/targets")["targets"][0];
    assert_eq!((&listed["pid"], &listed["launched"]), (&json!(running.pid), &json!(false)));
    let route = format!("/api/targets/{}", listed["id"].as_str().unwrap());
    served.post(&format!("{route}/trigger"), json!({"after_seconds": 0.1}));
    collect(&served, &route, 0);
    served.send(&format!("POST {route}/stop"), "").expect_failure(400, "launched here");
    assert_eq!(served.end_with(libc::SIGTERM), Some(0));
    running.wait_for_frames(running.frames() + 10);
}

#[test]
fn the_server_ends_its_programs_and_keeps_their_captures() {
    let shell = Shell::new();
    let served = Served::start(&shell, "--no-open");
    let stubborn = json!({"program": "sh", "arguments": ["-c", "trap '' TERM; exec sleep 1000"], "mode": "whole_run"});
    let stubborn = launch(&served, stubborn, 0);
    let target = served.get(&launch(&served, endless("whole_run"), 3));
    let [folder, name] = [".local/share/framelens/captures/dies-1", "dies-1.flens"];
    let note = shell.run(&format!("framelens notes {folder}/{name} --at 1 --bookmark"));
    note.expect_status(2).expect_message("still being recorded");
    (0..2).for_each(|_| drop(served.post(&format!("{stubborn}/stop"), json!({}))));
    served.get_when(&stubborn, |target| target["status"] == "ended");
    let processes = [served.children(), vec![target["pid"].as_i64().unwrap() as i32]].concat();
    assert_eq!(served.end_with(libc::SIGTERM), Some(0));
    assert!(!processes.into_iter().any(is_running));
    let capture = &Served::start(&shell, "--no-open").get("/api/captures")["captures"][0];
    assert!(capture["name"] == name && capture["summary"]["frames"]["last"].as_u64() >= Some(3), "{capture}");
}
