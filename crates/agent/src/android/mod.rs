//! Android's apps, through its own commands.
//!
//! The agent that adb starts has adb's user, which may start apps and change settings but not read an app's files. So
//! a second agent runs as the app, through `run-as`, from a copy in the app's data folder. Recordings, their control
//! sockets and their captures lie there, where only the app and, through `run-as`, adb's user can reach them.

mod settings;

pub use settings::LayerSettings;

use crate::{cannot, entries, home, private_folder, read_json, replace_json};
use framelens_file::settings::{Api, Settings};
use framelens_host::remote::adb::package_of;
use framelens_host::remote::errand::AGENT_COMMAND;
use framelens_host::remote::{AGENT_FILE, LAYER_FILE};
use framelens_query::{Failure, FailureKind};
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

/// The command of the agent that runs as an app.
pub const IN_APP: &str = "serve-in-app";
/// Android looks for a Vulkan layer in the files of the app's data folder that are named like this.
const LIBRARY: &str = "libVkLayer_framelens.so";
const VULKAN_LAYER: &str = "VK_LAYER_FRAMELENS_capture";

fn run<S: AsRef<OsStr>>(program: &str, arguments: impl IntoIterator<Item = S>) -> Result<String, Failure> {
    let output = Command::new(program).args(arguments).output().map_err(cannot(&format!("run Android's {program}")))?;
    let (printed, complained) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    // `am` reports some failures only in words.
    let error = complained.lines().chain(printed.lines()).rfind(|line| line.starts_with("Error"));
    if output.status.success() && error.is_none() {
        return Ok(printed.trim_end().into());
    }
    let why = error.or(complained.lines().chain(printed.lines()).find(|line| !line.is_empty())).unwrap_or_default();
    Err(FailureKind::Unsupported.because(format!("Android's {program} failed: {why}")))
}

fn require_debuggable(package: &str) -> Result<(), Failure> {
    run("run-as", [package, "true"]).map(drop).map_err(|failure| {
        let advice = "`framelens packages` lists the debuggable ones";
        FailureKind::BadRequest.because(format!("{package} cannot be recorded ({failure}); {advice}"))
    })
}

/// The debuggable packages that the user has installed, or that have an agent.
pub fn packages(recorded: bool) -> Result<Vec<String>, Failure> {
    let mut names: Vec<String> = if recorded {
        let marks = entries(&home().map_err(cannot("find its home"))?.join("packages"));
        marks.iter().filter_map(|mark| Some(mark.file_name()?.to_str()?.into())).collect()
    } else {
        let listing = run("pm", ["list", "packages", "-3"])?;
        listing.lines().filter_map(|line| Some(line.strip_prefix("package:")?.trim().into())).collect()
    };
    names.retain(|name| require_debuggable(name).is_ok());
    names.sort();
    Ok(names)
}

/// `PACKAGE/ACTIVITY` for an app that can be recorded.
pub fn activity_of(app: &str) -> Result<String, Failure> {
    let package = package_of(app)?;
    require_debuggable(package)?;
    if app != package {
        return Ok(app.into());
    }
    let found = run("pm", ["resolve-activity", "--brief", "-c", "android.intent.category.LAUNCHER", package])?;
    let activity = found.lines().map(str::trim).rfind(|line| line.starts_with(&format!("{package}/")));
    activity.map(Into::into).ok_or_else(|| {
        FailureKind::BadRequest.because(format!("{package} has no single launcher activity: give {package}/ACTIVITY"))
    })
}

pub fn start(app: &str, arguments: &[OsString], api: Option<Api>, settings: &mut LayerSettings) -> Result<(), Failure> {
    let activity = activity_of(app)?;
    let (vulkan, gles) =
        ((api != Some(Api::Gl)).then_some(VULKAN_LAYER), (api != Some(Api::Vulkan)).then_some(LIBRARY));
    settings.enable(package_of(app)?, vulkan, gles)?;
    let words = ["start", "-n", &activity].map(OsStr::new).into_iter().chain(arguments.iter().map(OsString::as_os_str));
    run("am", words).map(drop).map_err(|failure| FailureKind::BadRequest.because(failure.message))
}

pub fn runs(package: &str) -> bool {
    run("pidof", [package]).is_ok()
}

pub fn stop(package: &str) -> Result<(), Failure> {
    run("am", ["force-stop", package]).map(drop)
}

/// Replaces this process with an agent that runs as the app, and so returns only a failure.
pub fn become_app(package: &OsStr) -> io::Error {
    // `run-as` starts in the data folder. A socket's path must be short, so the control folder's is relative.
    let script = format!(
        r#"d="$PWD/framelens/agents/${{1##*/}}"
        for f in {LAYER_FILE} {AGENT_FILE}; do
            test -x "$d/$f" || {{ mkdir -p "$d" && cp "$1/$f" "$d/$$" && chmod 700 "$d/$$" && mv "$d/$$" "$d/$f"; }} || exit
        done
        export TMPDIR="$PWD/framelens" FRAMELENS_CONTROL_FOLDER=framelens/control
        exec "$d/{AGENT_FILE}" {AGENT_COMMAND} {IN_APP}"#
    );
    let attempt = || -> io::Result<std::convert::Infallible> {
        std::fs::write(private_folder(home()?.join("packages"))?.join(package), "")?;
        let own = std::env::current_exe()?;
        Err(Command::new("run-as").arg(package).args(["sh", "-c", &script, "sh"]).args(own.parent()).exec())
    };
    let Err(cause) = attempt();
    cause
}

/// An app has no variables of ours, so the layer reads the file that has its own name and this ending.
fn settings_file() -> io::Result<PathBuf> {
    Ok(home()?.with_file_name(LIBRARY).with_extension("settings"))
}

pub fn install_layer(settings: &Settings) -> io::Result<()> {
    let library = home()?.with_file_name(LIBRARY);
    // An earlier process of the app may have the old one mapped.
    let _ = std::fs::remove_file(&library);
    std::fs::copy(std::env::current_exe()?.with_file_name(LAYER_FILE), library)?;
    replace_json(&settings_file()?, settings)
}

/// A later run may have replaced them already.
pub fn withdraw_settings(settings: &Settings) {
    let own = settings_file().ok().filter(|path| read_json(path).is_ok_and(|found: Settings| found == *settings));
    let _ = own.map(std::fs::remove_file);
}
