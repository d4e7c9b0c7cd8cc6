use super::MachineChoice;
use crate::{CANNOT_DO, layers, output};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use framelens_file::settings::{Api, Tracking, When};
use framelens_file::{EXTENSION, FrameEnds};
use framelens_host::remote::{self, Happening};
use framelens_host::{Machine, Notice, Options, Program, Recorded, Saved};
use framelens_query::FrameRange;
use indicatif::{HumanBytes, ProgressBar};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Record a program: its whole run, chosen frames, or its last frames
///
/// The program's output and exit status are passed on. Each process that renders, and each trigger, gives one file:
/// the first gets the name asked for, and the others NAME.2.flens and so on.
#[derive(clap::Args)]
pub struct Arguments {
    /// Where to save the capture [default: PROGRAM.flens]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only these frames
    #[arg(long, value_name = "A[-B]", group = "when")]
    frames: Option<FrameRange>,
    /// Only the frames that start this long after the program first uses the API
    #[arg(long, value_name = "SECONDS", value_parser = seconds, group = "when")]
    after: Option<f64>,
    /// How many frames, with --after [default: 1]
    #[arg(long, value_name = "N", requires = "after", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// Wait for `framelens trigger`, the hot key or the program
    #[arg(long, group = "when")]
    on_request: bool,
    /// Keep at least the last N frames, and save them on a trigger, on device loss and when the program ends
    #[arg(long, value_name = "N", group = "when", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Save the frames around any that is slower than this (60 of them, or as many as --last says)
    #[arg(long, value_name = "MS", value_parser = seconds, conflicts_with_all = ["frames", "after", "on_request"])]
    slower_than: Option<f64>,
    /// How much disk the flight recorder may use while it runs
    #[arg(long, value_name = "MIB", default_value = "2048", value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// The key that triggers a capture on an X display: F1 to F12, Print or none
    #[arg(long, value_name = "KEY", default_value = "F12", value_parser = key_symbol)]
    hot_key: u32,
    /// The fewest frames between the keyframes of a whole run, or 0 for none
    #[arg(long, value_name = "N", default_value_t = KEYFRAME_INTERVAL)]
    keyframe_interval: u32,
    /// Run nothing, and print the variables with which a program records however it is started
    #[arg(long, conflicts_with = "command")]
    print_env: bool,
    /// What ends a frame, besides presents and frame-boundary markers
    #[arg(long, value_enum, default_value = "present", ignore_case = true)]
    frame_end: FrameEnd,
    /// Store no checksums, so that `replay --verify` has nothing to compare
    #[arg(long)]
    no_checksums: bool,
    /// How to find the program's writes to mapped memory
    #[arg(long, value_enum, default_value = "pages", ignore_case = true)]
    track_memory: TrackMemory,
    /// The graphics API to record [default: whichever the program itself calls]
    #[arg(long, value_enum, ignore_case = true)]
    api: Option<ApiName>,
    #[command(flatten)]
    machine: MachineChoice,
    /// The program's working folder on the other machine [default: the home folder]
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<String>,
    /// A variable for the program on the other machine, such as DISPLAY=:0
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    env: Vec<(String, String)>,
    /// Leave the captures on the other machine, for `framelens fetch`
    #[arg(long)]
    no_fetch: bool,
    /// The program and its arguments; on Android, PACKAGE[/ACTIVITY] and arguments for `am start`
    #[arg(required_unless_present = "print_env", trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

#[derive(ValueEnum, Clone, Copy)]
enum ApiName {
    /// Also where a driver such as Zink or ANGLE makes the calls
    Vulkan,
    /// OpenGL and OpenGL ES
    #[value(aliases = ["opengl", "gles"])]
    Gl,
}

#[derive(ValueEnum, Clone, Copy)]
enum FrameEnd {
    /// Nothing else
    Present,
    /// Each submit that carries work, for programs that never present
    Submit,
}

#[derive(ValueEnum, Clone, Copy)]
enum TrackMemory {
    /// Ask the kernel which pages were written (Linux 6.7), or else compare
    Pages,
    /// Compare all mapped memory with a copy
    Compare,
}

pub const KEYFRAME_INTERVAL: u32 = 200;
const FRAMES_AROUND_A_SLOW_ONE: u32 = 60;

pub fn seconds(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|time| (0.0..1e9).contains(time))
        .ok_or_else(|| "a time is a number from 0, as in 2.5".into())
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("a variable is NAME=VALUE")
}

/// X's number for a key, or zero for none.
fn key_symbol(name: &str) -> Result<u32, String> {
    const F1: u32 = 0xffbe;
    const PRINT: u32 = 0xff61;
    let name = name.to_lowercase();
    match (name.as_str(), name.strip_prefix('f').and_then(|number| number.parse::<u32>().ok())) {
        ("none", _) => Ok(0),
        ("print", _) => Ok(PRINT),
        (_, Some(number @ 1..=12)) => Ok(F1 + number - 1),
        _ => Err("the keys are F1 to F12, Print and none".into()),
    }
}

impl Arguments {
    fn when(&self) -> When {
        if let Some(FrameRange { first, last }) = self.frames {
            When::Frames { first, last }
        } else if let Some(seconds) = self.after {
            When::After { seconds, count: self.count.unwrap_or(1) }
        } else if let Some(frames) = self.last.or(self.slower_than.map(|_| FRAMES_AROUND_A_SLOW_ONE)) {
            When::Last {
                frames,
                budget_bytes: u64::from(self.budget) << 20,
                slower_than_ms: self.slower_than,
                save_at_exit: self.last.is_some(),
            }
        } else if self.on_request {
            When::OnRequest
        } else {
            When::Always
        }
    }

    fn api(&self) -> Option<Api> {
        self.api.map(|name| match name {
            ApiName::Vulkan => Api::Vulkan,
            ApiName::Gl => Api::Gl,
        })
    }

    fn options(&self) -> Options {
        let program = self.command.first().map(Path::new);
        let program = if self.machine.on.is_android() {
            program.and_then(|app| app.iter().next().and_then(|package| Path::new(package).file_name()))
        } else {
            program.and_then(Path::file_name)
        };
        let program = program.unwrap_or("capture".as_ref());
        Options {
            output: self.output.clone().unwrap_or_else(|| Path::new(program).with_added_extension(EXTENSION)),
            api: self.api(),
            when: self.when(),
            keyframe_interval: self.keyframe_interval,
            hot_key: Some(self.hot_key)
                .filter(|&key| key != 0 && matches!(self.when(), When::OnRequest | When::Last { .. })),
            frame_ends: match self.frame_end {
                FrameEnd::Present => FrameEnds::Present,
                FrameEnd::Submit => FrameEnds::Submit,
            },
            checksums: !self.no_checksums,
            tracking: match self.track_memory {
                TrackMemory::Pages => Tracking::Pages,
                TrackMemory::Compare => Tracking::Compare,
            },
        }
    }
}

pub fn describe(file: &Saved) -> String {
    let frames = FrameRange { first: file.frames.first, last: file.frames.last };
    // Some programs rewrite their name to hold all their arguments.
    let (program, state) =
        (file.program.split(" -").next().unwrap_or_default(), if file.complete { "" } else { ", incomplete" });
    format!("saved {} ({program}: {frames}, {}{state})", file.path.display(), HumanBytes(file.bytes))
}

pub fn describe_left(file: &Saved, machine: &Machine) -> String {
    format!("{} on {machine}, until `framelens fetch` gets it", describe(file))
}

pub fn show_fetching(bar: &ProgressBar, done: u64, bytes: u64) {
    bar.set_message(format!("fetching: {} of {}", HumanBytes(done), HumanBytes(bytes)));
}

pub fn announce(notice: &Notice) {
    match notice {
        Notice::Message(message) => output::tell(message),
        Notice::Saved(file) => output::tell(&describe(file)),
    }
}

fn print_environment(options: Options, json: bool) -> Result<()> {
    let variables = options.environment(layers::unpack)?;
    let variables = variables.iter().map(|(name, value)| (*name, value.to_string_lossy()));
    if json {
        return output::print_json(&crate::answers::Environment {
            environment: variables.map(|(name, value)| (name.into(), value.into())).collect(),
        });
    }
    let is_plain = |value: &str| value.chars().all(|symbol| symbol.is_alphanumeric() || "/._-:+,@".contains(symbol));
    output::print_lines(variables.map(|(name, value)| {
        if is_plain(&value) { format!("{name}={value}") } else { format!("{name}='{}'", value.replace('\'', r"'\''")) }
    }))
}

/// Why the user has less than they asked for, if they do.
fn shortfall(arguments: &Arguments, recorded: &Recorded, files: &[Saved]) -> Option<String> {
    let hint = if recorded.frames == 0 { " (if it never presents, use --frame-end submit)" } else { "" };
    let ended = format!("the program ended after {}{hint}", output::counted(recorded.frames.into(), "frame"));
    let why = match arguments.when() {
        _ if !recorded.was_attached => {
            let api = arguments.api().map_or("Vulkan or OpenGL", Api::title);
            let advice = match &arguments.machine.on {
                Machine::Local => "try `framelens doctor`".into(),
                Machine::Adb(_) => "it must be a 64-bit app; `adb logcat -s framelens` may say more".into(),
                machine => format!("try `framelens doctor --on {machine}`; a window needs --env DISPLAY=:0"),
            };
            format!("the program did not use {api}, or could not load the layer ({advice})")
        }
        When::Frames { first, .. } if files.is_empty() => format!("{ended}, before frame {first}"),
        When::Frames { last, .. } if last > recorded.frames.max(1) => {
            return Some(format!("warning: {ended}, before frame {last}"));
        }
        _ if !files.is_empty() => return None,
        When::After { seconds, .. } => format!("{ended}, and none began after {seconds} seconds"),
        When::OnRequest => format!("{ended}, and no trigger gave a frame"),
        When::Last { slower_than_ms: Some(limit), .. } => format!("{ended}, and none took more than {limit} ms"),
        When::Last { .. } => "the program did not render".into(),
        When::Always | When::Frames { .. } => "the capture could not be written".into(),
    };
    Some(format!("nothing was recorded: {why}"))
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let machine = &arguments.machine.on;
    let is_plain = arguments.cwd.is_none() && arguments.env.is_empty() && !arguments.no_fetch;
    ensure!(is_plain || !machine.is_local(), "--cwd, --env and --no-fetch go only with --on");
    if arguments.print_env {
        ensure!(machine.is_local(), "--print-env is for this machine, and does not go with --on");
        return print_environment(arguments.options(), json).map(|()| 0);
    }
    let (bar, mut files) = (output::progress("recording", None), Vec::new());
    let doing = if matches!(arguments.when(), When::Always | When::Last { .. }) { "recording" } else { "watching" };
    let report = |progress: framelens_host::Progress| {
        let waiting =
            if progress.awaiting_children { "; waiting for the processes that the program started" } else { "" };
        bar.set_message(format!(
            "{doing}: {}, {}{waiting}",
            output::counted(progress.frames.into(), "frame"),
            HumanBytes(progress.bytes)
        ));
    };
    let mut tell = |happening| match happening {
        Happening::Progress(progress) => report(progress),
        Happening::Fetching { done, bytes } => show_fetching(&bar, done, bytes),
        Happening::Left(file) => {
            bar.suspend(|| output::tell(&describe_left(&file, machine)));
            files.push(file);
        }
        Happening::Notice(notice) => {
            bar.suspend(|| announce(&notice));
            files.extend(if let Notice::Saved(file) = notice { Some(file) } else { None });
        }
    };
    let (options, command) = (arguments.options(), arguments.command.clone());
    let recorded = if machine.is_local() {
        options.record(&command, layers::unpack, report, &mut |notice| tell(Happening::Notice(notice)))
    } else {
        let program =
            Program { command, folder: arguments.cwd.clone(), environment: arguments.env.iter().cloned().collect() };
        remote::record(machine, (options, program), !arguments.no_fetch, &mut tell)
    }?;
    bar.finish_and_clear();
    shortfall(&arguments, &recorded, &files).inspect(|message| output::tell(message));
    if json {
        output::print_json(&crate::answers::Captured { status: recorded.status, files: files.clone() })?;
    }
    Ok(if recorded.status == 0 && files.is_empty() { CANNOT_DO } else { recorded.status })
}
