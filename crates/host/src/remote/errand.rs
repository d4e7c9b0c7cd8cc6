//! What a host asks of an agent, on a replay process's channel. Each errand says what its answer holds.

use super::transfer::Identity;
use crate::control::Trigger;
use crate::{Notice, Options, Program, Progress, Recorded, Saved};
use framelens_file::settings::Api;
use framelens_query::{EventId, Failure, Reply, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;

/// The first word of the agent's own command lines.
pub const AGENT_COMMAND: &str = "agent";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The agent's first message. Later versions may only add to it.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub version: String,
    /// Where it keeps its files.
    #[serde(default)]
    pub home: PathBuf,
}

#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// As of a replay process.
    Ask(Request),
    /// Makes a profile of a copy. Gives its `RgpProfile`, and leaves it in `output`.
    Rgp {
        capture: PathBuf,
        frame: u32,
        at: Option<EventId>,
        device: Option<String>,
        output: PathBuf,
    },

    /// The attachment continues a copy of a capture. Gives how many bytes the agent has; all, once they are checked.
    Put {
        file: Identity,
        offset: u64,
    },
    /// Gives a file's `Identity`, if it is there.
    Identify {
        path: PathBuf,
    },
    /// The attachment is a piece of the file.
    Get {
        path: PathBuf,
        offset: u64,
    },
    /// The host has the file safely. With `copy`, it is kept to be replayed.
    Release {
        path: PathBuf,
        copy: Option<Identity>,
    },

    /// Fails if the program is not there.
    Check(Program),
    /// Starts a run that outlasts the link, unless it has been started.
    Start(Job),
    /// Gives `News`. The attachment is the program's new output, and then its new errors.
    Follow {
        run: String,
        from: Cursor,
    },
    Signal {
        run: String,
        number: i32,
    },
    /// Gives the captures that nobody is fetching, as `Saved`.
    Waiting,
    /// Removes a run, or all, that is over and has no capture left.
    Tidy {
        run: Option<String>,
    },

    /// Gives the `Target`s.
    Targets,
    /// Gives the `Target`.
    Trigger {
        pid: u32,
        trigger: Trigger,
    },
    /// Gives `Kept`, for this link's last trigger.
    AwaitTrigger,

    /// Gives a `Folder`.
    Folder {
        path: String,
    },
    /// Gives how a trial recording tracked memory.
    Trial(Api),

    /// Gives the names of the debuggable packages, or of those that have been recorded.
    Packages {
        recorded: bool,
    },
    /// Fails if the app cannot be recorded.
    CheckApp {
        app: String,
    },
    /// Starts an app with the layers. The settings are restored when the link ends, at the latest.
    StartApp {
        app: String,
        arguments: Vec<OsString>,
        api: Option<Api>,
    },
    /// Gives whether it has a process.
    AppRuns {
        package: String,
    },
    StopApp {
        package: String,
    },
    RestoreSettings,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "one exists at a time")]
pub enum Report {
    Reply(Reply),
    /// Work for the shader compilers, which only the host has. Its next message is their answer.
    Shader(Value),
    End(Result<Value, Failure>),
}

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Job {
    pub run: String,
    /// Its output is the host's path, of which the agent uses the file's name.
    pub options: Options,
    pub program: Program,
    /// The host takes each capture as it is saved.
    pub fetches: bool,
}

/// How many bytes of a run's files have been read.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default)]
pub struct Cursor {
    pub journal: u64,
    pub output: u64,
    pub errors: u64,
}

/// A line of a run's journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Notice(Notice),
    Ended(Result<Recorded, Failure>),
}

#[derive(Serialize, Deserialize)]
pub struct News {
    pub entries: Vec<Entry>,
    pub progress: Option<Progress>,
    pub next: Cursor,
}

#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub saved: Saved,
    /// Its path is the host's, which has fetched it.
    pub fetched: bool,
}
