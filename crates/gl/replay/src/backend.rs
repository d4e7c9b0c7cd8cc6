//! OpenGL's answers to a replay process's requests.

use crate::Result;
use crate::capture::Capture;
use crate::executor::Executor;
use crate::platform::Platform;
use crate::player::Player;
use crate::stage::{EditedFrames, Stage};
use crate::views::OpenFrame;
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

    fn open_frame(&self, job: Job, number: u32, earlier: Vec<Edit>) -> Result<Box<dyn LiveFrame>> {
        Ok(Box::new(OpenFrame::new(job.files, number, earlier)?))
    }

    fn replay(&self, job: Job, frames: FrameRange, options: &Replay, edits: Vec<Edit>) -> Result {
        // SAFETY: as in `list_devices`.
        unsafe {
            let mut stage = Stage::new(Executor::new(job.files, job.device.as_deref())?);
            let edited = EditedFrames::new(&mut stage, job.files, edits, Some(frames), frames.last)?;
            Player::new(stage, frames, options, job.replies).run(&mut Capture::at(job.files, edited.start)?, edited)
        }
    }

    fn trim(&self, job: Job, frames: FrameRange, request: &Trim) -> Result {
        crate::trim::run(job, frames, request)
    }
}
