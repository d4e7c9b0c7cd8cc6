//! Compares what `glGetError` told the program with what it says in the replay.
//!
//! It is all that there is to compare in a run that shows nothing and reads nothing back.

use crate::Result;
use crate::executor::Executor;
use framelens_file::checksum_after;
use framelens_gl_api::{Call, Command, Effect, Length, Value, gl};
use framelens_gl_driver::pointers::LOWEST_ADDRESS;
use framelens_gl_state::Id;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct ErrorTrail {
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

impl ErrorTrail {
    /// The call has been executed. Errors count only in the wanted frames.
    pub unsafe fn follow(&mut self, executor: &mut Executor, context: Id, call: &Call, is_wanted: bool) -> Result {
        if call.command != Command::GetError {
            may_be_left_out(call).then(|| self.exact.remove(&context));
        } else if executor.state.contexts.get(&context).is_some_and(|one| !one.in_primitive) {
            let (replayed, is_exact) = (executor.make_current(context)?.GetError(), !self.exact.insert(context));
            // A call that was left out may have caused the program's error.
            if is_wanted && (is_exact || call.result as u32 == gl::NO_ERROR) {
                let sums = self.sums.get_or_insert_default();
                for (sum, error) in sums.iter_mut().zip([call.result as u32, replayed]) {
                    *sum = checksum_after(*sum, &error.to_le_bytes());
                }
            }
        }
        Ok(())
    }
}
