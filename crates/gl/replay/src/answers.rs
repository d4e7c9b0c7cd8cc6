//! Compares what the driver told the program with what it says in the replay: errors, whether shaders compiled and
//! framebuffers were complete, and which objects exist.
//!
//! That is all there is to compare in a run that shows nothing and reads nothing back.

use crate::Result;
use crate::executor::Executor;
use framelens_file::checksum_after;
use framelens_gl_api::{Call, Command, Effect, Length, Type, Value, gl};
use framelens_gl_driver::pointers::LOWEST_ADDRESS;
use framelens_gl_state::Id;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Answers {
    /// The contexts in which the replay has made every call since the last `glGetError`.
    exact: FxHashSet<Id>,
    /// The checksums of the recorded answers and of the replay's.
    pub sums: Option<[u64; 2]>,
}

fn may_be_left_out(call: &Call) -> bool {
    let mut pointers = call.command.definition().parameters.iter().zip(&call.values);
    matches!(call.command.effect(), Effect::Ask | Effect::Read)
        || pointers.any(|(parameter, value)| match (parameter.length, value) {
            (None | Some(Length::Vertices), _) => false,
            (_, value) => matches!(value, Value::Word(LOWEST_ADDRESS..)),
        })
}

/// What the program was told, if a replay must be told the same.
fn recorded_answer(call: &Call) -> Option<u32> {
    let asks_if_object_exists = call.command.definition().returns == Some(Type::Boolean)
        && call.command.name().starts_with("glIs")
        && call.kind(0).is_some_and(|kind| !kind.keeps_its_name());
    match call.command.original() {
        Command::GetShaderiv | Command::GetProgramiv if matches!(call.get(1), gl::COMPILE_STATUS | gl::LINK_STATUS) => {
            call.elements(2).next()
        }
        Command::CheckFramebufferStatus | Command::CheckNamedFramebufferStatus => Some(call.result as u32),
        _ => asks_if_object_exists.then_some(call.result as u32),
    }
}

impl Answers {
    /// The call has been executed. Answers count only in the wanted frames.
    pub unsafe fn follow(&mut self, executor: &mut Executor, context: Id, call: &Call, is_wanted: bool) -> Result {
        let can_ask = executor.state.contexts.get(&context).is_some_and(|one| !one.in_primitive);
        let mut both = None;
        if call.command == Command::GetError && can_ask {
            let (replayed, is_exact) = (executor.make_current(context)?.GetError(), !self.exact.insert(context));
            // A call that was left out may have caused the program's error.
            both = (is_exact || call.result as u32 == gl::NO_ERROR).then_some([call.result as u32, replayed]);
        } else if let Some(recorded) = recorded_answer(call).filter(|_| can_ask) {
            let driver = executor.make_current(context)?;
            if let Some(words) = executor.translate(&driver, call)? {
                // A query that fails leaves the recorded value there, as it left the program's own.
                let result = driver.invoke(call.command, &words) as u32;
                both = Some([recorded, if call.bytes(2).is_empty() { result } else { *(words[2] as *const u32) }]);
            }
        } else if may_be_left_out(call) {
            self.exact.remove(&context);
        }
        if let Some(both) = both.filter(|_| is_wanted) {
            for (sum, answer) in self.sums.get_or_insert_default().iter_mut().zip(both) {
                *sum = checksum_after(*sum, &answer.to_le_bytes());
            }
        }
        Ok(())
    }
}
