//! Answers requests with the capture's own API, and keeps the frame that was last looked into open.

use crate::{Backend, CallList, Files, Job, LiveFrame, Records, Result, Tools};
use framelens_inspect::{Views, named_frames};
use framelens_query::{Edit, FailureKind, FrameRange, Query, Replay, Replies, Reply, Request, Trim, View};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;

pub struct Engine {
    tools: Tools,
    backends: Vec<Rc<dyn Backend>>,
    open: Option<Open>,
}

struct Open {
    path: OsString,
    device: Option<String>,
    /// The file's inode and time of change.
    stamp: Option<(u64, i64, i64)>,
    files: Files,
    backend: Rc<dyn Backend>,
    tools: Tools,
    frame: Option<Looking>,
}

struct Looking {
    number: u32,
    frame: Box<dyn LiveFrame>,
    /// The edits that name events of earlier frames, which its start depends on.
    earlier: Vec<Edit>,
    /// What has been read under some edits.
    views: (Vec<Edit>, Views),
}

fn require(files: &Files, frames: impl IntoIterator<Item = u32>) -> Result {
    frames.into_iter().try_for_each(|frame| files.require(FrameRange { first: frame, last: frame }))
}

impl Engine {
    pub fn new(tools: Tools, backends: Vec<Box<dyn Backend>>) -> Self {
        Engine { tools, backends: backends.into_iter().map(Rc::from).collect(), open: None }
    }

    pub fn answer(&mut self, request: Request, replies: &mut dyn Replies) -> Result {
        let Request::About { capture, device, edits, query } = request else { return self.list_devices(replies) };
        match query {
            Query::View(view) => {
                self.open(capture, device)?.settled(|open| open.view(view.clone(), edits.clone(), replies))
            }
            // What follows the last frame is no frame to look into, but it may still crash a driver.
            Query::RunTo { at } => self.open(capture, device)?.settled(|open| {
                let (looking, job) = open.look_into(at.frame, &edits, replies)?;
                looking.frame.run_to(job, &edits, at)
            }),
            Query::Calls { frame } => {
                let Open { files, backend, .. } = self.open(capture, device)?;
                require(files, frame)?;
                // A keyframe may have been taken after its frame's first calls.
                let records = Records::at(files, frame.unwrap_or(1) - 1)?.without_contents();
                let mut list = CallList::new(files, frame, replies);
                backend.list_calls(records, &mut list).and_then(|()| list.flush())
            }
            Query::Replay(options) => {
                self.open(capture, device)?.settled(|open| open.replay(options.clone(), edits.clone(), replies))
            }
            Query::Trim(request) => {
                self.open.take().map_or(Ok(()), |mut open| open.close_frame())?;
                let files = &Files::open([&capture].into_iter().chain(&request.continuation))?;
                let (backend, frames) = (self.backend_of(files)?, request.frames.unwrap_or(files.frames()));
                files.require(frames)?;
                let request = Trim { whole_tail: request.whole_tail && frames.last == files.frames().last, ..request };
                let mut trim =
                    || backend.trim(Job { files, device: &device, tools: self.tools, replies }, frames, &request);
                trim().or_else(|failure| if files.stand_ins().is_empty() { Err(failure) } else { trim() })
            }
        }
    }

    /// An API that this machine lacks gives a warning that starts with its title.
    fn list_devices(&self, replies: &mut dyn Replies) -> Result {
        self.backends.iter().try_for_each(|backend| {
            let listed = backend.list_devices(replies);
            listed.or_else(|why| replies.send(Reply::Warning(format!("{}: {why}", backend.api().title())), &[]))
        })
    }

    fn backend_of(&self, files: &Files) -> Result<Rc<dyn Backend>> {
        let api = files.api();
        self.backends.iter().find(|backend| backend.api().name() == api).cloned().ok_or_else(|| {
            FailureKind::BadFile.because(format!("the capture is of the API {api:?}, which this framelens lacks"))
        })
    }

    fn open(&mut self, path: OsString, device: Option<String>) -> Result<&mut Open> {
        let stamp = std::fs::metadata(&path).ok().map(|file| (file.ino(), file.mtime(), file.mtime_nsec()));
        let mut earlier = self.open.take();
        let is_same = |open: &mut Open| (&open.path, &open.device) == (&path, &device);
        if let Some(open) = earlier.take_if(|open| is_same(open) && open.stamp == stamp) {
            return Ok(self.open.insert(open));
        }
        let files = Files::open([&path]);
        let kept =
            earlier.take_if(|open| is_same(open) && files.as_ref().is_ok_and(|files| open.files.has_records_of(files)));
        earlier.map_or(Ok(()), |mut open| open.close_frame())?;
        let (files, frame) = (files?, kept.and_then(|open| open.frame));
        let backend = self.backend_of(&files)?;
        Ok(self.open.insert(Open { path, device, stamp, files, backend, tools: self.tools, frame }))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.open.iter_mut().for_each(|open| drop(open.close_frame()));
    }
}

impl Open {
    fn close_frame(&mut self) -> Result {
        self.frame.take().map_or(Ok(()), |mut looking| looking.frame.close())
    }

    /// Does some work, and again whenever it finds that the device needs more stand-ins for image formats.
    fn settled(&mut self, mut work: impl FnMut(&mut Self) -> Result) -> Result {
        loop {
            let (stand_ins, outcome) = (self.files.stand_ins(), work(self));
            if self.files.stand_ins() == stand_ins {
                return outcome;
            }
            self.close_frame()?;
        }
    }

    fn look_into<'a>(
        &'a mut self,
        number: u32,
        edits: &[Edit],
        replies: &'a mut dyn Replies,
    ) -> Result<(&'a mut Looking, Job<'a>)> {
        require(&self.files, named_frames(edits))?;
        let names_earlier =
            |edit: &&Edit| named_frames(std::slice::from_ref(edit)).first().is_some_and(|&first| first < number);
        let earlier: Vec<Edit> = edits.iter().filter(names_earlier).cloned().collect();
        if self.frame.as_ref().is_some_and(|looking| looking.number != number || looking.earlier != earlier) {
            self.close_frame()?;
        }
        let (files, device, tools) = (&self.files, &self.device, self.tools);
        let looking = match self.frame.take() {
            Some(looking) => looking,
            None => {
                let frame = self.backend.open_frame(Job { files, device, tools, replies }, number, earlier.clone())?;
                Looking { number, frame, earlier, views: Default::default() }
            }
        };
        Ok((self.frame.insert(looking), Job { files, device, tools, replies }))
    }

    fn view(&mut self, view: View, edits: Vec<Edit>, replies: &mut dyn Replies) -> Result {
        require(&self.files, [view.frame()])?;
        let show = self.tools.show;
        let (Looking { frame, views, .. }, job) = self.look_into(view.frame(), &edits, replies)?;
        let mut laboratory = frame.inspect(job);
        laboratory.set_edits(&edits)?;
        if views.0 != edits {
            *views = (edits, Views::default());
        }
        let (answer, attachment) = if framelens_inspect::is_measurement(&view) {
            framelens_inspect::measure(&mut *laboratory, view)?
        } else {
            views.1.answer(&mut *laboratory, view, show)?
        };
        drop(laboratory);
        replies.send(Reply::Answer(answer), &attachment)
    }

    fn replay(&mut self, mut options: Replay, edits: Vec<Edit>, replies: &mut dyn Replies) -> Result {
        self.close_frame()?;
        let (files, frames) = (&self.files, options.frames.unwrap_or(self.files.frames()));
        require(files, named_frames(&edits)).and_then(|()| files.require(frames))?;
        options.checks &= files.last().process().is_some_and(|process| process.checksums);
        self.backend.replay(Job { files, device: &self.device, tools: self.tools, replies }, frames, &options, edits)
    }
}
