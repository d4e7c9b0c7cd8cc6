//! Reads frames from a capture.

use super::Frame;
use super::build::Builder;
use super::targets::Targets;
use super::undefined::{Loss, Undefined};
use crate::capture::Capture;
use crate::{Result, malformed};
use framelens_engine::Placed;
use framelens_file::Head;
use framelens_gl_api::{COMMAND_COUNT, Call};
use framelens_gl_state::{Id, State, is_compiled};

/// Goes through a capture once, and gives the frames that it is asked for.
pub struct Loader<'a> {
    capture: Capture<'a>,
    followed: Followed,
}

/// What the calls so far have left.
pub(super) struct Followed {
    pub state: State,
    pub targets: Targets,
    pub undefined: Undefined,
    /// Which commands the state follows, as far as they have been met.
    follows: Vec<Option<bool>>,
}

impl Followed {
    pub(super) fn follow(&mut self, context: Id, call: &Call, is_before_frame: bool) -> Result<Option<Loss>> {
        if self.state.skips(call) {
            return Ok(None);
        }
        let (own, mut loss) = (self.state.contexts.get(&context), None);
        let is_compiling = own.is_some_and(|own| own.compiling.is_some());
        if !(own.is_some_and(|own| own.only_compiles()) && is_compiled(call.command)) {
            self.targets.follow(&self.state, context, call, is_before_frame);
            loss = self.undefined.follow(&self.targets, &self.state, context, call);
        }
        if is_compiling || *self.follows[call.command as usize].get_or_insert_with(|| State::follows(call.command)) {
            self.state.apply(context, call).map_err(malformed)?;
        }
        Ok(loss)
    }
}

impl<'a> Loader<'a> {
    pub fn new(capture: Capture<'a>) -> Self {
        let followed = Followed {
            state: State::default(),
            targets: Targets::default(),
            undefined: Undefined::default(),
            follows: vec![None; COMMAND_COUNT],
        };
        Loader { capture, followed }
    }

    /// It must come after any frame that was loaded before.
    pub fn load(&mut self, number: u32) -> Result<Frame> {
        let (mut builder, mut open_groups) = (Builder::new(&mut self.followed, number), None);
        while let Some(Placed { record, frame, in_keyframe }) = self.capture.next()? {
            match record.head {
                Head::FrameEnd { .. } if frame >= number => break,
                Head::Commands { owner, .. } if frame == number && !in_keyframe => {
                    if open_groups.is_none() {
                        open_groups = Some(builder.open_groups());
                        let unwritten = builder.followed.undefined.textures.iter();
                        builder.frame.losses.extend(unwritten.map(|&key| (None, Loss::Allocated(key))));
                    }
                    builder.add_log(owner, record.body)?;
                }
                Head::Commands { owner, .. } => {
                    for call in Call::all_in(record.body) {
                        builder.followed.follow(owner, &call.map_err(malformed)?, true)?;
                    }
                    // A keyframe does not say what had been written.
                    builder.followed.undefined.textures.retain(|_| !in_keyframe);
                }
                _ => {}
            }
        }
        Ok(builder.finish(open_groups.unwrap_or_default()))
    }
}
