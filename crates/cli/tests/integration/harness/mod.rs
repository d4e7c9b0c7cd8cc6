//! Runs command lines as a user would type them, in a folder and an environment of the test's own.

mod display;
mod driver;
mod inspection;
mod outcome;
mod picture;
mod running;
mod served;

pub use display::Display;
pub use driver::{Driver, subjects_folder};
pub use inspection::Inspection;
pub use outcome::Outcome;
pub use picture::Picture;
pub use running::Running;
pub use served::{Response, Served};

use serde_json::Value;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// Makes two tests of each function, which is given the program `dies` of each API.
macro_rules! on_both_apis {
    ($($test:ident),* $(,)?) => {
        mod vulkan {
            $(#[test]
            fn $test() {
                super::$test("dies");
            })*
        }

        mod gl {
            $(#[test]
            fn $test() {
                super::$test("gl_dies");
            })*
        }
    };
}
pub(crate) use on_both_apis;

/// The command line of a program that is to repeat its pixels.
pub fn with_steady_clock(program: &str) -> String {
    let clock = programs_folder().join("layers/libsteady_clock.so");
    format!("sh -c 'LD_PRELOAD=\"$LD_PRELOAD {}\" exec {program}'", clock.display())
}

pub fn endless(program: &str) -> String {
    format!("{program} --frames 1000000")
}

/// Only there to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The variable lets the compiled tests run on a machine that did not build them.
fn folder_from(variable: &str, built: &Path) -> PathBuf {
    std::path::absolute(std::env::var_os(variable).map_or(built.into(), PathBuf::from)).unwrap()
}

pub fn programs_folder() -> PathBuf {
    folder_from("FRAMELENS_TEST_PROGRAMS", &repository().join("target/programs"))
}

#[derive(Clone)]
pub struct Shell {
    folder: Rc<TempDir>,
    environment: BTreeMap<OsString, OsString>,
    patience: Duration,
    pub driver: Driver,
}

impl Shell {
    /// A shell with no display, and with framelens and the test programs on its PATH.
    pub fn new() -> Self {
        Shell::on(Driver::under_test())
    }

    pub fn on(driver: Driver) -> Self {
        assert!(programs_folder().join("stops").exists(), "the test programs are missing: run ./dev test");
        let folder = Rc::new(tempfile::tempdir().unwrap());
        let binaries =
            folder_from("FRAMELENS_TEST_BINARIES", Path::new(env!("CARGO_BIN_EXE_framelens")).parent().unwrap());
        let inherited = std::env::var("PATH").unwrap();
        let path = format!("{}:{}:{inherited}:/usr/sbin:/usr/games", binaries.display(), programs_folder().display());
        let cache = folder_from("FRAMELENS_TEST_CACHE", env!("CARGO_TARGET_TMPDIR").as_ref());
        let mut environment: BTreeMap<_, _> = std::env::vars_os().filter(|_| driver == Driver::System).collect();
        environment.extend([
            ("PATH".into(), path.into()),
            ("HOME".into(), folder.path().into()),
            ("XDG_RUNTIME_DIR".into(), folder.path().into()),
            // So that a test sees and triggers only its own programs.
            ("FRAMELENS_CONTROL_FOLDER".into(), folder.path().join("control").into()),
            // Shared, so that the layer is unpacked once.
            ("XDG_CACHE_HOME".into(), cache.into()),
        ]);
        environment.extend(driver.environment().into_iter().map(|(name, value)| (name.into(), value.into())));
        Shell { folder, environment, patience: PATIENCE, driver }
    }

    /// The same folder, with one more variable.
    pub fn with(&self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        let mut shell = self.clone();
        shell.environment.insert(name.into(), value.into());
        shell
    }

    pub fn variable(&self, name: &str) -> &OsString {
        &self.environment[&OsString::from(name)]
    }

    /// The same folder, on another driver.
    pub fn moved_to(&self, driver: Driver) -> Self {
        let mut shell = Shell { driver, ..self.clone() };
        let names = self.driver.environment().into_iter().map(|(name, _)| name).chain(["VK_DRIVER_FILES"]);
        names.for_each(|name| drop(shell.environment.remove(&OsString::from(name))));
        driver.environment().into_iter().fold(shell, |shell, (name, value)| shell.with(name, value))
    }

    pub fn with_patience(&self, patience: Duration) -> Self {
        Shell { patience, ..self.clone() }
    }

    pub fn with_validation(&self) -> Self {
        self.with("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
    }

    pub fn with_fake_hardware(&self) -> Self {
        self.with("VK_LAYER_PATH", programs_folder().join("layers"))
            .with("VK_INSTANCE_LAYERS", "VK_LAYER_FRAMELENS_fake_hardware")
    }

    /// A GL driver that chooses other names and locations.
    pub fn with_other_gl_driver(&self) -> Self {
        let library = programs_folder().join("layers/libEGL_other_driver.so");
        let manifest = serde_json::json!({"file_format_version": "1.0.0", "ICD": {"library_path": library}});
        self.write("other-driver.json", manifest.to_string());
        self.with("__EGL_VENDOR_LIBRARY_FILENAMES", self.path("other-driver.json"))
    }

    pub fn without_drivers(&self) -> Self {
        self.with("VK_ICD_FILENAMES", "no-driver.json").with("__EGL_VENDOR_LIBRARY_FILENAMES", "no-driver.json")
    }

    /// tests/programs/fake_hardware/faults.c lists the faults.
    pub fn with_fault(&self, fault: &str) -> Self {
        self.with_fake_hardware().with("FAKE_HARDWARE_FAULT", fault)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.environment).current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        let seconds = self.patience.as_secs().to_string();
        let output = self.command("timeout").args(["--kill-after=10", &seconds, "sh", "-c", line]).output().unwrap();
        Outcome::new(line, output)
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> Outcome {
        self.run(line).expect_status(0)
    }

    pub fn start(&self, line: &str) -> Background {
        let mut command = self.command("sh");
        Background(command.args(["-c", &format!("exec {line} >>background.log 2>&1")]).spawn().unwrap())
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut has_happened: impl FnMut() -> bool) {
        let began = Instant::now();
        while !has_happened() {
            let log = || std::fs::read_to_string(self.path("background.log")).unwrap_or_default();
            assert!(began.elapsed() < self.patience, "gave up waiting until {what}\n{}", log());
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// The sorted names of the files in the shell's folder that hold `part`.
    pub fn files_named(&self, part: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name.contains(part));
        names.sort();
        names
    }

    /// Records `program` as run.flens.
    #[track_caller]
    pub fn capture(&self, program: &str) -> Outcome {
        self.succeed(&format!("framelens capture -o run.flens -- {program}"))
    }

    #[track_caller]
    pub fn info(&self, file: &str) -> Value {
        self.succeed(&format!("framelens info {file} --json")).json()
    }

    /// Expects the replay to match, and gives the number of pictures that were compared.
    #[track_caller]
    pub fn verify(&self, file_and_options: &str) -> u64 {
        let report = self.succeed(&format!("framelens replay {file_and_options} --verify --json")).json();
        assert_eq!(report["verification"]["verdict"], "matches");
        report["verification"]["pictures"]["compared"].as_u64().unwrap()
    }

    /// The first and the last frame of a capture.
    #[track_caller]
    pub fn frames(&self, file: &str) -> (u64, u64) {
        let frames = &self.info(file)["frames"];
        (frames["first"].as_u64().unwrap(), frames["last"].as_u64().unwrap())
    }

    /// The id and the target of each event of a frame.
    #[track_caller]
    pub fn ids_and_targets(&self, file: &str, frame: u64) -> Vec<[Value; 2]> {
        let report = self.succeed(&format!("framelens events {file} --frame {frame} --all --json")).json();
        let events = report["events"].as_array().unwrap();
        events.iter().map(|event| [event["id"].clone(), event["target"].clone()]).collect()
    }

    /// The ids of a frame's events of one kind, in run.flens.
    #[track_caller]
    pub fn events(&self, frame: u64, kind: &str) -> Vec<String> {
        let report = self.succeed(&format!("framelens events run.flens --frame {frame} --json")).json();
        let events = report["events"].as_array().unwrap().iter().filter(|event| event["kind"] == kind);
        events.map(|event| event["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Opens a frame of a capture with `framelens query`.
    #[track_caller]
    pub fn inspect(&self, file: &str, frame: u64) -> Inspection {
        Inspection::open(self, file, frame)
    }

    pub fn picture(&self, name: &str) -> Picture {
        Picture::decode(name, &self.read(name))
    }

    pub fn screenshot(&self, folder: &str, frame: u64) -> Picture {
        self.picture(&format!("{folder}/frame-{frame:06}.png"))
    }

    /// The last picture that a test program draws without framelens.
    #[track_caller]
    pub fn own_picture(&self, program: &str) -> Picture {
        self.succeed(&format!("{program} --picture own.ppm"));
        self.picture("own.ppm")
    }

    /// Expects each frame of a capture to verify, and the last to show what `program` draws then. Gives the frames.
    #[track_caller]
    pub fn expect_part_of(&self, program: &str, file: &str) -> (u64, u64) {
        let (first, last) = self.frames(file);
        assert_eq!(self.verify(file), last - first + 1, "pictures in frames {first}-{last}");
        self.succeed(&format!("framelens replay {file} --frames {last}-{last} --screenshots last"));
        self.screenshot("last", last).expect_same(&self.own_picture(&format!("{program} --frames {last}")));
        (first, last)
    }

    /// Expects these captures, and none of the files that framelens works in.
    #[track_caller]
    pub fn expect_only_captures(&self, names: &[&str]) {
        assert_eq!(self.files_named(".flens"), names);
        for working in [".partial", ".held", ".trimmed"] {
            assert_eq!(self.files_named(working), [""; 0]);
        }
    }

    /// Expects a capture of `program` to verify, to hold frames 1 to `last`, and to end with the program's picture.
    #[track_caller]
    pub fn expect_frames_of(&self, program: &str, file: &str, last: u64) {
        assert_eq!(self.expect_part_of(program, file), (1, last));
    }
}

/// A process that ends with the test.
pub struct Background(Child);

impl Background {
    pub fn signal(&mut self, signal: i32) {
        if let Ok(None) = self.0.try_wait() {
            // SAFETY: the child has not been reaped, so the id is still its own.
            unsafe { libc::kill(self.0.id().cast_signed(), signal) };
        }
    }

    /// Gives its exit status.
    pub fn end_with(&mut self, signal: i32) -> Option<i32> {
        self.signal(signal);
        self.0.wait().ok()?.code()
    }

    #[track_caller]
    pub fn expect_running(&mut self) {
        assert_eq!(self.0.try_wait().unwrap(), None, "a background process has ended");
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // SIGTERM lets it remove its sockets.
        self.end_with(libc::SIGTERM);
    }
}
