//! Runs Vulkan captures and answers queries about them.
//!
//! The API crate's safety contract holds for every decoded call. A hostile capture can still make a driver
//! misbehave, which is why this code runs in a process of its own.

mod abilities;
mod calls;
mod capture;
mod driver;
mod edit;
mod engine;
mod events;
mod executor;
mod frame;
mod listener;
mod portable;
mod stage;
mod trim;
mod views;

pub use engine::Vulkan;

use framelens_engine::Tools;
use framelens_query::{Failure, FailureKind};
use framelens_schema::Malformed;
use framelens_vulkan_api::{VulkanNames, vk};

type Result<T = (), E = Error> = std::result::Result<T, E>;

/// A [`Failure`] that the errors of the crates below convert into.
#[derive(Debug)]
struct Error(Failure);

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Error(failure)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Malformed> for Error {
    fn from(cause: Malformed) -> Self {
        Error(framelens_engine::malformed(cause))
    }
}

impl From<framelens_file::Error> for Error {
    fn from(cause: framelens_file::Error) -> Self {
        Error(framelens_engine::unreadable(cause))
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        let kind =
            if result == vk::Result::ERROR_DEVICE_LOST { FailureKind::Crashed } else { FailureKind::Unsupported };
        Error(kind.because(format!("the driver returned {}", VulkanNames::of_result(result))))
    }
}

fn bad_file(message: impl ToString) -> Error {
    Error(FailureKind::BadFile.because(message))
}

fn bad_request(message: impl ToString) -> Error {
    Error(FailureKind::BadRequest.because(message))
}

fn unsupported(message: impl ToString) -> Error {
    Error(FailureKind::Unsupported.because(message))
}
