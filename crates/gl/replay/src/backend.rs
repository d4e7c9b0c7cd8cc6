//! OpenGL's answers to a replay process's requests.

use crate::capture::Capture;
use crate::executor::Executor;
use crate::platform::Platform;
use crate::player::Player;
use crate::views::OpenFrame;
use crate::{Result, unsupported};
use framelens_engine::{Backend, CallList, Job, LiveFrame, Records};
use framelens_file::settings::Api;
use framelens_query::{Edit, FrameRange, Replay, Replies, Reply, Trim};

pub struct OpenGl;

impl Backend for OpenGl {
    fn api(&self) -> Api {
        Api::Gl
    }

    fn list_devices(&self, replies: &mut dyn Replies) -> Result {
        // SAFETY: a replay process has one thread that uses GL.
        unsafe { Platform::devices() }?.into_iter().try_for_each(|device| replies.send(Reply::Device(device), &[]))
    }

    fn list_calls(&self, records: Records, list: &mut CallList) -> Result {
        Capture::from(records).list(list)
    }

    fn open_frame(&self, job: Job, number: u32, _earlier: Vec<Edit>) -> Result<Box<dyn LiveFrame>> {
        Ok(Box::new(OpenFrame::new(job.files, number)?))
    }

    fn replay(&self, job: Job, frames: FrameRange, options: &Replay, edits: Vec<Edit>) -> Result {
        if !edits.is_empty() || options.times {
            return Err(unsupported("this framelens cannot edit or time OpenGL"));
        }
        let mut capture = Capture::at(job.files, frames.first)?;
        // SAFETY: as in `list_devices`.
        unsafe {
            let executor = Executor::new(job.files, job.device.as_deref())?;
            Player::new(executor, frames, options, job.replies).run(&mut capture)
        }
    }

    fn trim(&self, _job: Job, _frames: FrameRange, _request: &Trim) -> Result {
        Err(unsupported("this framelens cannot trim a capture of OpenGL"))
    }
}
