//! Runs OpenGL captures and answers queries about them.
//!
//! All contexts run on one thread. An `unsafe fn` here may call the driver, and must be called on that thread.
//! A hostile capture can still make a driver misbehave, which is why this code runs in a process of its own.

mod analysis;
mod answers;
mod backend;
mod capture;
mod checkpoint;
mod edit;
mod executor;
mod frame;
mod platform;
mod player;
mod portable;
mod scratch;
mod shading;
mod stage;
mod stopwatch;
mod trim;
mod views;

pub use backend::OpenGl;

use framelens_engine::{Result, malformed};
use framelens_query::{Failure, FailureKind};

fn bad_file(message: impl ToString) -> Failure {
    FailureKind::BadFile.because(message)
}

fn bad_request(message: impl ToString) -> Failure {
    FailureKind::BadRequest.because(message)
}

fn unsupported(message: impl ToString) -> Failure {
    FailureKind::Unsupported.because(message)
}
