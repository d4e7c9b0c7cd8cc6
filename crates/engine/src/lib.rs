//! What a replay process does whatever the API: it reads captures, keeps a frame open, and routes requests.

mod backend;
mod calls;
mod files;
mod numbering;
mod records;
mod requests;
mod trimmed;

pub use backend::{Backend, Compile, Job, LiveFrame, Tools, if_possible};
pub use calls::CallList;
pub use files::Files;
pub use numbering::{cannot_replay, renumber};
pub use records::{Placed, Records};
pub use requests::Engine;
pub use trimmed::{CHECKSUM_LAG, Excerpt, NewKeyframe, TrimmedFile};

use framelens_query::{Failure, FailureKind};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

pub fn malformed(cause: framelens_schema::Malformed) -> Failure {
    FailureKind::BadFile.because(format!("the capture is malformed: {cause}"))
}

pub fn unreadable(cause: framelens_file::Error) -> Failure {
    FailureKind::BadFile.because(format!("cannot read the capture: {cause}"))
}
