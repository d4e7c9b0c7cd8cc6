//! Runs a program under `framelens capture`, which stays its keeper as it does from a shell.

use crate::api::{GraphicsApi, Launch, Mode};
use crate::folders::{self, cannot_write};
use crate::wrong;
use framelens_file::EXTENSION;
use framelens_host::Program;
use framelens_host::remote::Link;
use framelens_query::Failure;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

const KEPT_OUTPUT_BYTES: usize = 64 << 10;
const DEFAULT_LAST_FRAMES: u32 = 120;

pub struct Launched {
    /// It leads a process group, which the program is in too.
    keeper: Child,
    /// The first capture's name, in a folder of this run's own.
    pub capture: PathBuf,
    printed: Arc<Mutex<VecDeque<u8>>>,
    pub stops: u32,
    is_remote: bool,
}

fn checked_program(launch: &Launch) -> Result<Program, Failure> {
    if launch.last_frames == Some(0) {
        return Err(wrong("a flight recorder keeps at least 1 frame"));
    }
    let typed =
        |path: &str| if launch.on.is_local() { folders::text(&folders::typed(path)) } else { path.trim().into() };
    let program = Program {
        command: [typed(&launch.program)].iter().chain(&launch.arguments).map(Into::into).collect(),
        folder: launch.folder.as_deref().filter(|folder| !folder.trim().is_empty()).map(typed),
        environment: launch.environment.clone(),
    };
    if launch.on.is_local() { program.check() } else { Link::open(&launch.on)?.check(&program) }.map(|()| program)
}

fn new_run_folder(captures: &Path, program: &Path) -> io::Result<PathBuf> {
    let (name, mut count) = (program.file_name().unwrap_or_default().to_string_lossy(), 1);
    loop {
        let folder = captures.join(format!("{name}-{count}"));
        match std::fs::create_dir(&folder) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => count += 1,
            made => return made.map(|()| folder),
        }
    }
}

fn keep_tail(mut pipe: impl Read, printed: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        let mut printed = printed.lock();
        printed.extend(&buffer[..length]);
        let excess = printed.len().saturating_sub(KEPT_OUTPUT_BYTES);
        printed.drain(..excess);
    }
}

impl Launched {
    pub fn start(launch: &Launch, captures: &Path) -> Result<Self, Failure> {
        let checked = checked_program(launch)?;
        let program = PathBuf::from(&checked.command[0]);
        let run = new_run_folder(captures, &program).map_err(cannot_write(captures))?;
        let capture = run.join(run.file_name().unwrap_or_default()).with_added_extension(EXTENSION);
        let printed = Arc::<Mutex<_>>::default();
        let spawn = || {
            let mut command = Command::new(std::env::current_exe()?);
            command.arg("capture").arg("--output").arg(&capture);
            command.args(match launch.mode {
                Mode::WholeRun => None,
                Mode::OnRequest => Some("--on-request".into()),
                Mode::FlightRecorder => Some(format!("--last={}", launch.last_frames.unwrap_or(DEFAULT_LAST_FRAMES))),
            });
            command.args(launch.frames_end_at_submit.then_some("--frame-end=submit"));
            command.args(launch.api.map(|api| match api {
                GraphicsApi::Vulkan => "--api=vulkan",
                GraphicsApi::Gl => "--api=gl",
            }));
            if launch.on.is_local() {
                command.current_dir(checked.working_folder()).envs(&checked.environment);
            } else {
                command.arg(format!("--on={}", launch.on));
                command.args(checked.folder.iter().map(|folder| format!("--cwd={folder}")));
                command.args(checked.environment.iter().map(|(name, value)| format!("--env={name}={value}")));
            }
            command.arg("--").args(&checked.command);
            let ((pipe, output), printed) = (io::pipe()?, Arc::clone(&printed));
            let keeper =
                command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).process_group(0).spawn()?;
            std::thread::spawn(move || keep_tail(pipe, &printed));
            io::Result::Ok(keeper)
        };
        let keeper = spawn().map_err(|cause| {
            let _ = std::fs::remove_dir(&run);
            wrong(format!("cannot run {}: {cause}", program.display()))
        })?;
        Ok(Launched { keeper, capture, printed, stops: 0, is_remote: !launch.on.is_local() })
    }

    pub fn printed(&self) -> String {
        String::from_utf8_lossy(self.printed.lock().make_contiguous()).into()
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        let status = self.keeper.try_wait().ok()??;
        status.code().or(status.signal().map(|signal| 128 + signal))
    }

    /// First asks. Then kills the renderer alone, so that the keeper can save its capture. Then kills them all.
    pub fn stop(&mut self, renderer: Option<u32>) {
        // Until the keeper is reaped, nothing else can have its id or its group's.
        if self.exit_status().is_some() {
            return;
        }
        let keeper = Pid::from_child(&self.keeper);
        // In a sandbox, a program's id for itself may be that of a stranger here.
        let renderer = renderer.and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        let renderer = renderer.filter(|&pid| getpgid(Some(pid)) == Ok(keeper));
        self.stops += 1;
        let _ = match (self.stops, renderer) {
            // It takes the same steps on the other machine.
            (1..=3, _) if self.is_remote => kill_process(keeper, Signal::TERM),
            // The keeper passes it on, but only to what it started, which may be a script.
            (1, Some(renderer)) => kill_process(keeper, Signal::TERM).and(kill_process(renderer, Signal::TERM)),
            (1, None) => kill_process_group(keeper, Signal::TERM),
            (2, Some(renderer)) => kill_process(renderer, Signal::KILL),
            _ => kill_process_group(keeper, Signal::KILL),
        };
    }
}
