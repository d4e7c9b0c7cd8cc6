//! The forms that a profile takes. Times need only be there and in order, whatever they are.

use super::scene::{ACTIONS, Scene};
use super::*;
use crate::harness::Driver;

fn rows(profile: &Value) -> impl Iterator<Item = &Value> {
    ["events", "passes", "groups"].into_iter().flat_map(|table| list(&profile[table]))
}

#[test]
fn every_time_has_its_spread_and_a_software_driver_says_so() {
    let scene = Scene::new();
    let profile = scene.succeed("profile", "--frame 2 --repeats 5 --json").json();
    assert_eq!(profile["repeats"], 5);
    assert_eq!(list(&profile["events"]).len(), ACTIONS.len());
    for row in rows(&profile).chain([&profile["frame"]]) {
        let times = ["low", "median", "high"].map(|name| row["gpu_ns"][name].as_f64().unwrap());
        assert!(times[0] >= 0.0 && times.is_sorted() && row["samples_passed"].is_u64(), "{row}");
        assert_eq!(row["doubt"] == "software", profile["clock"]["architecture"] == "software", "{row}");
    }
    assert!(number(&profile["frame"]["gpu_ns"]["median"]) > 0.0);
    if scene.shell.driver != Driver::System {
        assert_eq!(profile["clock"]["architecture"], "software");
        let table = scene.succeed("profile", "--frame 2 --repeats 1");
        assert!(table.stdout.contains("software driver"), "{table}");
    }
}

#[test]
fn the_table_sorts_by_a_count() {
    let profile = Scene::new().succeed("profile", "--frame 2 --repeats 1 --sort samples --json").json();
    let samples: Vec<_> = list(&profile["events"]).iter().map(|row| number(&row["samples_passed"])).collect();
    assert_eq!(samples[..4], [768.0, 512.0, 512.0, 256.0]);
}

#[test]
fn csv_has_a_row_for_all_that_was_measured() {
    let scene = Scene::new();
    let profile = scene.succeed("profile", "--frame 2 --repeats 1 -o frame.csv --json").json();
    let file = String::from_utf8(scene.shell.read("frame.csv")).unwrap();
    // No name in this frame needs quotes.
    let lines: Vec<Vec<_>> = file.lines().map(|line| line.split(',').collect()).collect();
    assert!(lines.iter().all(|line| line.len() == lines[0].len()), "{file}");
    assert_eq!(lines.len(), rows(&profile).count() + ["heading", "frame"].len());
    let column = |name| lines[0].iter().position(|heading| *heading == name).unwrap();
    for row in rows(&profile) {
        let line = lines.iter().find(|line| row["id"] == line[column("id")]).unwrap();
        assert_eq!(row["name"], line[column("name")]);
        assert_eq!(line[column("samples_passed")].parse(), Ok(number(&row["samples_passed"])));
        assert_eq!(line[column("gpu_ns")].parse::<f64>().map(f64::round), Ok(number(&row["gpu_ns"]["median"]).round()));
    }
}

#[test]
fn a_trace_nests_as_the_events_do() {
    let scene = Scene::new();
    scene.succeed("profile", "--frame 2 --repeats 1 -o trace.json");
    let trace: Value = serde_json::from_slice(&scene.shell.read("trace.json")).unwrap();
    let slices: Vec<_> = list(&trace["traceEvents"]).iter().filter(|event| event["ph"] == "X").collect();
    let span = |id: &Value| {
        let slice = slices.iter().find(|slice| slice["args"]["id"] == *id).unwrap_or_else(|| panic!("{id} is missing"));
        assert_eq!((&slice["pid"], &slice["tid"]), (&slices[0]["pid"], &slices[0]["tid"]));
        let [start, length] = ["ts", "dur"].map(|name| (number(&slice[name]) * 1e3).round() as u64);
        (start, start + length)
    };
    let events = scene.succeed("events", "--frame 2 --json").json()["events"].take();
    assert_eq!(slices.len(), list(&events).len() + 1);
    for (place, event) in list(&events).iter().enumerate() {
        let ((start, end), holder) = (span(&event["id"]), span(&event["parent"]));
        assert!(holder.0 <= start && end <= holder.1, "{event} is outside its holder in {trace}");
        let earlier = list(&events)[..place].iter().rfind(|other| other["parent"] == event["parent"]);
        assert!(earlier.is_none_or(|earlier| span(&earlier["id"]).1 <= start), "{event} starts too soon in {trace}");
    }
}

#[test]
fn an_export_holds_the_calls_or_the_events_of_a_frame() {
    let scene = Scene::new();
    scene.succeed("export", "--frame 2 -o calls.jsonl");
    let lines = String::from_utf8(scene.shell.read("calls.jsonl")).unwrap();
    let calls: Value = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    assert_eq!(calls, scene.succeed("calls", "--frame 2 --json").json()["calls"]);

    scene.succeed("export", "--frame 2 -o trace.JSON");
    let trace: Value = serde_json::from_slice(&scene.shell.read("trace.JSON")).unwrap();
    let events = scene.succeed("events", "--frame 2 --json").json()["events"].take();
    for event in list(&events) {
        assert!(list(&trace["traceEvents"]).iter().any(|slice| slice["args"]["id"] == event["id"]), "{event}");
    }
}

#[test]
fn each_frame_of_a_stream_has_a_time() {
    let scene = Scene::record("--record-once 1", 1);
    for (options, expected) in [("", &[1.0, 2.0, 3.0][..]), ("--frames 2-3 --flat-shader", &[2.0, 3.0])] {
        let frames = scene.succeed("profile", &format!("{options} -o stream.csv --json")).json()["frames"].take();
        assert_eq!(Vec::from_iter(list(&frames).iter().map(|frame| number(&frame["frame"]))), expected);
        assert!(list(&frames).iter().all(|frame| number(&frame["gpu_ns"]) > 0.0), "{frames}");
        let file = String::from_utf8(scene.shell.read("stream.csv")).unwrap();
        let numbers = file.lines().skip(1).map(|line| line.split_once(',').unwrap().0.parse::<f64>().unwrap());
        assert_eq!(Vec::from_iter(numbers), expected);
    }
}

#[test]
fn a_mistaken_request_is_refused_by_name() {
    let scene = Scene::new();
    for (command, options, message) in [
        ("profile", "--frame 77", "77"),
        ("profile", "--frame 2 --select 2:99999", "2:99999"),
        ("profile", "--frame 2 --repeats 0", "repeats"),
        ("profile", "--frame 2 -o profile.txt", "csv"),
        ("export", "--frame 77 -o calls.jsonl", "77"),
        ("export", "-o calls.xml", "jsonl"),
        ("experiment", "--frame 77 --flat-shader", "77"),
        ("experiment", "--frame 2 --flat-shader --rounds 4000000000", "rounds"),
    ] {
        scene.run(command, options).expect_status(2).expect_message(message);
    }
}
