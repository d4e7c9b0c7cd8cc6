//! A capture numbers its commands as the framelens that recorded it did, which may not be as this one does.

use crate::malformed;
use framelens_query::{Failure, FailureKind};
use framelens_schema::wire::{self, Log};

/// Appends the calls of a log to `out`, each with our number for its command.
pub fn renumber<E: From<Failure>>(
    log: &[u8],
    out: &mut Vec<u8>,
    our_number: impl Fn(u64) -> Result<u64, E>,
) -> Result<(), E> {
    for call in Log::new(log) {
        let (number, arguments) = call.map_err(malformed)?;
        let number = our_number(number)?;
        wire::put_prefixed(out, |out| {
            wire::put(out, number);
            out.extend_from_slice(arguments);
        });
    }
    Ok(())
}

/// For a command or a structure that we lack, or would read differently.
pub fn cannot_replay(name: &str) -> Failure {
    FailureKind::BadFile
        .because(format!("the capture uses {name}, which this framelens cannot replay: update framelens"))
}
