//! Other machines, which tests/remote/machine makes: each has its own files, processes and network.

mod android;
mod arm64;
mod ssh;

use crate::harness::{Background, Shell, programs_folder, repository};
use serde_json::Value;
use std::path::Path;

/// It outlasts any test.
const ENDLESS: &str = "1000000";

struct Machine {
    /// Its `ssh` or `adb` reaches the machine, and ON names it.
    shell: Shell,
    _process: Background,
}

impl Machine {
    fn start(shell: Shell, kind: &str, unpacked: &Path, shared: &[&Path]) -> Self {
        assert!(unpacked.exists(), "{} is missing: run ./dev test-all", unpacked.display());
        let script = repository().join("tests/remote/machine");
        let programs = programs_folder();
        let words = [script.as_path(), kind.as_ref(), "machine".as_ref(), unpacked, &programs]
            .into_iter()
            .chain(shared.iter().copied());
        let mut process = shell.start(&words.map(|word| format!("'{}' ", word.display())).collect::<String>());
        shell.wait_until("the machine answers", || {
            process.expect_running();
            shell.path("machine/ready").exists()
        });
        let path = format!("{}:{}", shell.path("machine/bin").display(), shell.succeed("printf %s \"$PATH\"").stdout);
        let on = if kind == "ssh" { "ssh:board" } else { "adb:emulator-5554" };
        Machine { shell: shell.with("PATH", path).with("ON", on), _process: process }
    }

    fn ssh(shell: Shell, shared: &[&Path]) -> Self {
        Machine::start(shell, "ssh", &repository().join("target/sshd"), shared)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        self.shell.succeed(&format!("framelens --json {line} --on $ON")).json()
    }

    /// Waits until its one program has ended so many frames, and gives it.
    #[track_caller]
    fn wait_for_frames(&self, count: u64) -> Value {
        let mut target = Value::Null;
        self.shell.wait_until(&format!("{count} frames have ended"), || {
            target = self.json("targets")["targets"][0].clone();
            target["frames"].as_u64() >= Some(count)
        });
        target
    }

    /// Gives the frames that were saved, and where.
    #[track_caller]
    fn trigger(&self, options: &str) -> ((u64, u64), String) {
        let saved = self.json(&format!("trigger --wait {options}"))["saved"].take();
        let frame = |end: &str| saved["frames"][end].as_u64().unwrap();
        ((frame("first"), frame("last")), saved["path"].as_str().unwrap().into())
    }

    fn waiting(&self) -> usize {
        self.json("fetch --list")["files"].as_array().unwrap().len()
    }

    /// The TCP, UDP and raw sockets of the machine's network that wait for others, by their ports.
    fn open_ports(&self) -> Vec<u16> {
        let tables = self
            .shell
            .succeed("inside sh -c 'cat /proc/net/tcp* /proc/net/udp /proc/net/udp6 /proc/net/raw*; true'")
            .stdout;
        let rows = tables.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let waiting = rows.filter(|row| row[2].ends_with(":0000"));
        waiting.map(|row| u16::from_str_radix(row[1].rsplit(':').next().unwrap(), 16).unwrap()).collect()
    }

    /// Every view of a capture of `dies`, and an edited shader, must be there as they are here.
    fn expect_views_as_here(&self, file: &str) {
        let shell = &self.shell;
        let frame = shell.frames(file).1;
        let events = shell.succeed(&format!("framelens events {file} --frame {frame} --json")).json();
        let draw = events["events"].as_array().unwrap().iter().find(|event| event["kind"] == "draw").unwrap();
        let at = draw["id"].as_str().unwrap();
        let id = shell.succeed(&format!("framelens shader {file} --at {at} --json")).json()["id"].take();
        let source = |text| serde_json::json!({"language": "glsl", "text": text});
        let green = "#version 450\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(0, 1, 0, 1); }";
        let questions = serde_json::json!([
            {"view": "events", "frame": frame},
            {"view": "state", "at": at},
            {"view": "save", "at": at, "format": "png"},
            {"view": "mesh", "at": at},
            {"view": "pixel", "at": at, "x": 8, "y": 8},
            {"view": "shader", "frame": frame, "id": id, "form": "hlsl"},
            {"view": "compile", "frame": frame, "id": id, "source": source(green)},
            {"view": "compile", "frame": frame, "id": id, "source": source("#version 450\nvoid main() { nonsense; }")},
        ]);
        shell
            .write("questions", questions.as_array().unwrap().iter().map(|one| format!("{one}\n")).collect::<String>());
        let [here, there] =
            ["local", "$ON"].map(|on| shell.succeed(&format!("framelens query {file} --on {on} <questions")).stdout);
        assert!(here.lines().all(|line| line.starts_with(r#"{"answer""#)) && here.contains("nonsense"), "{here}");
        assert!(here == there, "{there}");
        shell.write("green.frag", green);
        let id = id.as_str().unwrap();
        shell.succeed(&format!("framelens save {file} --at {at} -o plain.png"));
        for (on, name) in [("local", "here"), ("$ON", "there")] {
            shell.succeed(&format!(
                "framelens save {file} --at {at} --replace-shader {id}=green.frag --on {on} -o {name}.png"
            ));
        }
        assert!(shell.read("there.png") == shell.read("here.png") && shell.read("here.png") != shell.read("plain.png"));
        let profile = self.json(&format!("profile {file} --frame {frame} --repeats 3"));
        let measured = profile["events"].as_array().unwrap().iter().find(|event| event["id"] == at).unwrap();
        assert!(measured["samples_passed"].as_u64() > Some(0) && measured["gpu_ns"]["median"].as_f64() > Some(0.0));
    }

    /// `capture` must leave a capture of more than three mebibytes on the machine.
    fn expect_transfers_to_resume(&self, capture: &str, program: &str) {
        let shell = &self.shell;
        shell.succeed(&format!("framelens capture --on $ON --no-fetch -o big.flens -- {capture}"));
        assert_eq!((self.waiting(), shell.files_named(".flens").len()), (1, 0));
        // No link carries half of it.
        shell.write("machine/cut", "1500000");
        shell.succeed("framelens fetch --on $ON");
        assert!(shell.read("big.flens").len() > 3 << 20);
        shell.expect_frames_of(program, "big.flens", 6);
        assert_eq!(self.waiting(), 0);
        shell.capture(program);
        assert_eq!(shell.verify("run.flens --on $ON"), 6);
        shell.succeed("rm machine/cut");
    }
}
