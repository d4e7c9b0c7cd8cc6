//! Launches programs under the layers, and runs and restarts replay processes.

mod cancel;
pub mod control;
mod crash;
pub mod edits;
mod family;
pub mod folders;
mod frame_times;
pub mod import;
mod keeper;
mod layers;
mod machine;
pub mod notes;
mod program;
pub mod remote;
mod replayer;
pub mod rgp;
mod run;
mod summary;
mod verify;

pub use cancel::{Cancel, Paused};
pub use frame_times::FrameTimes;
pub use keeper::{Keeper, Notice, Saved};
pub use layers::Layers;
pub use machine::{Machine, ReplayContext};
pub use program::Program;
pub use replayer::{REPLAY_COMMAND, Replayer, serve_standard_streams, take_standard_output};
pub use run::{Options, Progress, Recorded};
pub use summary::{Summary, open_capture};
pub use verify::{Tally, Verdict, Verification, counted};

/// Gives a trimmed capture the notes and the edits of its frames.
pub fn carry_attachments(
    original: &std::path::Path,
    trimmed: &std::path::Path,
) -> Result<(), framelens_query::Failure> {
    notes::carry(original, trimmed).and_then(|()| edits::carry(original, trimmed))
}
