//! Replays a range of frames, and reports their pictures and checksums.

use crate::answers::Answers;
use crate::capture::Capture;
use crate::executor::Compared;
use crate::frame::Work;
use crate::stage::{EditedFrames, Stage, Turn};
use crate::stopwatch::Stopwatch;
use crate::{Result, bad_file, malformed};
use framelens_engine::{CHECKSUM_LAG, Placed};
use framelens_file::Head;
use framelens_gl_api::{Call, Command, Effect, Kind, gl};
use framelens_gl_driver::PictureShape;
use framelens_gl_driver::pointers::MAX_POINTER_BYTES;
use framelens_gl_state::{Id, Key};
use framelens_query::{
    Check, Comparison, FrameRange, ImageInfo, Position, Replay, Replies, Reply, ResourceId, Subject,
};
use std::collections::BTreeMap;

pub struct Player<'a> {
    stage: Stage,
    stopwatch: Stopwatch,
    frames: FrameRange,
    options: &'a Replay,
    replies: &'a mut dyn Replies,
    /// The frame of the record in hand, unless that follows the capture's last.
    frame: Option<u32>,
    is_wanted: bool,
    checks: u64,
    answers: Answers,
    /// By serial, the pictures whose recorded checksums have not come yet, with their signatures.
    pending: BTreeMap<u64, (Check, Vec<u8>)>,
    /// In a run that is one frame: the context and framebuffer last drawn to, unless the capture has that picture.
    last_target: Option<(Id, u32)>,
    is_one_frame: bool,
}

fn describe(shape: PictureShape) -> ImageInfo {
    let texels = shape.texels();
    ImageInfo { width: shape.width, height: shape.height, format_name: texels.name.clone(), texels: Some(texels) }
}

impl<'a> Player<'a> {
    pub fn new(stage: Stage, frames: FrameRange, options: &'a Replay, replies: &'a mut dyn Replies) -> Self {
        Player {
            stage,
            stopwatch: Stopwatch::default(),
            frames,
            options,
            replies,
            frame: None,
            is_wanted: false,
            checks: 0,
            pending: BTreeMap::new(),
            answers: Answers::default(),
            last_target: None,
            is_one_frame: false,
        }
    }

    pub unsafe fn run(mut self, capture: &mut Capture, mut edited: EditedFrames) -> Result {
        let held = capture.files.frames();
        self.is_one_frame = !capture.files.last().has_frame_end();
        while let Some(Placed { record, frame, in_keyframe }) = capture.next()? {
            // What follows the capture's last frame belongs to it.
            let is_past = frame.min(held.last) > self.frames.last;
            self.frame = held.contains(frame).then_some(frame);
            self.is_wanted = !in_keyframe && self.frames.contains(frame.min(held.last));
            self.stage.executor.compares = self.is_wanted && self.options.checks;
            match record.head {
                Head::Checksum { picture, value } => {
                    if let Some((check, signature)) = self.pending.remove(&picture) {
                        let distance = framelens_texel::signature_distance(record.body, &signature);
                        let comparison = distance.map_or(check.comparison, Comparison::Distance);
                        self.replies.send(Reply::Check(Check { recorded: value, comparison, ..check }), &[])?;
                    }
                }
                _ if is_past && (self.pending.is_empty() || frame - self.frames.last > CHECKSUM_LAG) => break,
                _ if is_past => {}
                Head::Commands { owner, .. } => match edited.turn(&mut self.stage, frame, in_keyframe)? {
                    Turn::Plain => Call::all_in(record.body)
                        .try_for_each(|call| self.play(owner, &call.map_err(malformed)?, frame))?,
                    Turn::Steps => self.play_edited(frame)?,
                    Turn::Done => {}
                },
                Head::FrameEnd { number, .. } => {
                    self.report_time(number)?;
                    self.replies.send(Reply::FrameDone(number), &[])?
                }
                _ => {}
            }
            self.stage.executor.send_warnings(self.replies)?;
        }
        if let Some([recorded, replayed]) = self.answers.sums.filter(|_| self.checks == 0) {
            let check = Check {
                recorded,
                ..self.check(Subject::Answers, self.stage.executor.key(Kind::Framebuffer, 0), replayed)
            };
            self.replies.send(Reply::Check(check), &[])?;
        }
        if self.is_one_frame {
            self.report_time(held.last)?;
        }
        self.show_last_target()
    }

    unsafe fn report_time(&mut self, frame: u32) -> Result {
        if !self.options.times || !self.frames.contains(frame) {
            return Ok(());
        }
        let gpu_ns = self.stopwatch.lap(&mut self.stage.executor)?;
        self.replies.send(Reply::FrameTime { frame, gpu_ns }, &[])
    }

    unsafe fn play_edited(&mut self, number: u32) -> Result {
        let frame = std::rc::Rc::clone(&self.stage.frame);
        for step in &frame.steps {
            let mut calls = frame.calls(step.arrays).chain(frame.calls(step.calls));
            // Edits leave readbacks alone, since their checksums must still be compared.
            if step.work == Work::Plain
                || frame.calls(step.calls).next().is_some_and(|call| call.command.effect() == Effect::Read)
            {
                calls.try_for_each(|call| self.play(step.context, &call, number))?;
            } else {
                calls.last().map_or(Ok(()), |call| self.announce(step.context, &call, number))?;
                self.stage.act(step)?;
            }
        }
        Ok(())
    }

    /// The program may have ended, or closed its window, before its picture could be taken.
    unsafe fn show_last_target(&mut self) -> Result {
        let Some((context, framebuffer)) = self.last_target.take() else { return Ok(()) };
        let (driver, executor) = (self.stage.executor.make_current(context)?, &self.stage.executor);
        let target_of = |real| {
            let name = executor.names.recorded(executor.key(Kind::Texture, real)).unwrap_or(0);
            executor.state.object(context, Kind::Texture, name).map_or(0, |texture| texture.target)
        };
        let window = executor.state.contexts.get(&context).and_then(|one| executor.state.drawables.get(&one.read));
        let shape = match framebuffer {
            0 => window.map(|window| driver.window_picture(window)),
            _ => driver.picture_of(executor.real(Kind::Framebuffer, framebuffer), target_of),
        };
        shape.map_or(Ok(()), |shape| self.read_picture(context, framebuffer, shape).map(drop))
    }

    /// What comes before a call, however it is made.
    unsafe fn announce(&mut self, context: Id, call: &Call<'_>, frame: u32) -> Result {
        if self.options.times && self.is_wanted {
            self.stopwatch.before(&mut self.stage.executor, context, call)?;
        }
        if self.options.careful {
            self.replies
                .send(Reply::Position(Position { frame, call: call.command.name().into(), events: None }), &[])?;
        }
        if self.is_one_frame && self.options.pictures {
            let target = self.stage.executor.state.contexts.get(&context).map(|one| (context, one.draw_framebuffer));
            match call.command {
                Command::AddedPicture => self.last_target = None,
                Command::AddedDestroyContext | Command::AddedDestroyDrawable | Command::AddedMakeCurrent => {
                    self.show_last_target()?
                }
                command if matches!(command.effect(), Effect::Draw | Effect::Clear) => self.last_target = target,
                _ => {}
            }
        }
        Ok(())
    }

    unsafe fn play(&mut self, context: Id, call: &Call<'_>, frame: u32) -> Result {
        self.announce(context, call, frame)?;
        if let Some(Compared { resource, recorded, replayed }) = self.stage.executor.execute(context, call)? {
            let check = Check { recorded, ..self.check(Subject::Readback, resource, replayed) };
            self.replies.send(Reply::Check(check), &[])?;
        }
        if self.options.checks && self.checks == 0 {
            self.answers.follow(&mut self.stage.executor, context, call, self.is_wanted)?;
        }
        if call.command == Command::AddedPicture && self.is_wanted && (self.options.checks || self.options.pictures) {
            self.take_picture(context, call, frame)?;
        }
        if self.options.careful
            && matches!(call.command.effect(), Effect::Draw | Effect::Dispatch | Effect::Clear | Effect::Copy)
        {
            self.stage.executor.make_current(context)?.Finish();
        }
        Ok(())
    }

    fn is_elsewhere(&self) -> bool {
        self.stage.executor.other_device.is_some()
    }

    fn check(&mut self, subject: Subject, resource: Key, replayed: u64) -> Check {
        self.checks += 1;
        Check {
            ordinal: self.checks,
            frame: self.frame,
            subject,
            resource: ResourceId(resource.id()),
            recorded: 0,
            comparison: if self.is_elsewhere() { Comparison::Impossible } else { Comparison::Exact },
            replayed,
        }
    }

    unsafe fn take_picture(&mut self, context: Id, call: &Call, frame: u32) -> Result {
        let framebuffer = call.get(1);
        let shape = PictureShape { width: call.get(2), height: call.get(3), format: call.get(4), kind: call.get(5) };
        let texels = self.read_picture(context, framebuffer, shape)?;
        if self.options.checks {
            let window = self.stage.executor.state.contexts.get(&context).map_or(0, |context| context.read);
            let resource = if framebuffer == 0 {
                Key { scope: window, kind: Kind::Renderbuffer, name: 0 }
            } else {
                self.stage.executor.key(Kind::Framebuffer, framebuffer)
            };
            let check = self.check(Subject::Picture, resource, framelens_file::checksum(&texels));
            self.pending.retain(|_, (older, _)| older.frame.is_none_or(|older| frame - older <= CHECKSUM_LAG));
            let signature = self.is_elsewhere().then(|| shape.texels().signature(shape.width, shape.height, &texels));
            self.pending.insert(call.get(0), (check, signature.unwrap_or_default()));
        }
        Ok(())
    }

    /// Also sends it, if pictures are wanted.
    unsafe fn read_picture(&mut self, context: Id, framebuffer: u32, shape: PictureShape) -> Result<Vec<u8>> {
        let driver = self.stage.executor.make_current(context)?;
        let is_known = matches!(shape.format, gl::RGBA | gl::RGBA_INTEGER)
            && matches!(shape.kind, gl::UNSIGNED_BYTE | gl::FLOAT | gl::INT | gl::UNSIGNED_INT);
        if !is_known || !(1..=MAX_POINTER_BYTES).contains(&shape.bytes()) {
            return Err(bad_file("the capture is malformed: a picture has an impossible size or format"));
        }
        let mut texels = vec![0u8; shape.bytes()];
        driver.read_picture(
            self.stage.executor.real(Kind::Framebuffer, framebuffer),
            shape,
            0,
            texels.as_mut_ptr().cast(),
        );
        if let Some(frame) = self.frame.filter(|_| self.options.pictures) {
            let from_top: Vec<&[u8]> = texels.rchunks(texels.len() / shape.height as usize).collect();
            self.replies.send(
                Reply::Picture { frame, presented: framebuffer == 0, image: describe(shape) },
                &from_top.concat(),
            )?;
        }
        Ok(texels)
    }
}
