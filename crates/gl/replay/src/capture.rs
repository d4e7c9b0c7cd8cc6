//! A capture's records, with its own numbering of commands turned into ours.

use crate::{Result, bad_file, malformed};
use arrayvec::ArrayVec;
use framelens_engine::{CallList, Files, Placed, Records, cannot_replay, renumber};
use framelens_file::{Head, Record};
use framelens_gl_api::{Command, Definition, Effect, MAX_PARAMETERS, Value, show_arguments, show_word};
use framelens_query::CallInfo;
use framelens_schema::Malformed;
use framelens_schema::wire::Log;
use rustc_hash::FxHashMap;

const MAX_DEFINITIONS: usize = 16_384;

pub struct Capture<'a> {
    pub files: &'a Files,
    records: Records<'a>,
    commands: Commands,
    renumbered: Vec<u8>,
}

/// The commands that the file has defined so far.
#[derive(Default)]
struct Commands {
    /// By the file's number, with ours if we read that command the same way.
    defined: FxHashMap<u64, (Definition, Option<Command>)>,
    differ: bool,
}

impl Commands {
    fn extend(&mut self, json: &[u8]) -> Result {
        let definitions: Vec<(u64, Definition)> =
            serde_json::from_slice(json).map_err(|cause| malformed(Malformed(format!("its definitions: {cause}"))))?;
        for (number, theirs) in definitions {
            if self.defined.len() >= MAX_DEFINITIONS || theirs.parameters.len() > MAX_PARAMETERS {
                return Err(bad_file(
                    "the capture defines more than 16,384 commands, or one with more than 16 parameters",
                ));
            }
            let ours = Command::named(&theirs.name).filter(|ours| ours.definition().reads_same_bytes(&theirs));
            self.differ |= ours.is_none_or(|ours| ours as u64 != number);
            self.defined.insert(number, (theirs, ours));
        }
        Ok(())
    }

    fn our_number(&self, number: u64) -> Result<u64> {
        let (theirs, ours) = self.get(number)?;
        ours.map(|ours| ours as u64).ok_or_else(|| cannot_replay(&theirs.name))
    }

    fn get(&self, number: u64) -> Result<&(Definition, Option<Command>)> {
        self.defined.get(&number).ok_or_else(|| malformed(Malformed(format!("command {number} is not defined"))))
    }
}

impl<'a> From<Records<'a>> for Capture<'a> {
    fn from(records: Records<'a>) -> Self {
        Capture { files: records.files, records, commands: Commands::default(), renumbered: Vec::new() }
    }
}

impl<'a> Capture<'a> {
    /// Starts at the last keyframe from which a frame can be reached.
    pub fn at(files: &'a Files, frame: u32) -> Result<Self> {
        Ok(Records::at(files, frame)?.into())
    }

    /// The body of a `Commands` record is a log with our numbers, and its owner is a context.
    pub fn next(&mut self) -> Result<Option<Placed<'_>>> {
        let Some(mut placed) = self.records.read()? else { return Ok(None) };
        match placed.record.head {
            Head::Definitions => self.commands.extend(placed.record.body)?,
            Head::Commands { .. } if self.commands.differ => {
                self.renumbered.clear();
                renumber(placed.record.body, &mut self.renumbered, |number| self.commands.our_number(number))?;
                placed.record.body = &self.renumbered;
            }
            _ => {}
        }
        Ok(Some(placed))
    }

    /// Lists calls by the file's own definitions.
    pub fn list(mut self, list: &mut CallList) -> Result {
        while let Some(Placed { record: Record { head, body }, frame, in_keyframe }) = self.records.read()? {
            match head {
                _ if list.ends_before(frame) => break,
                Head::Definitions => self.commands.extend(body)?,
                Head::Commands { thread, .. } if list.wants(frame, in_keyframe) => {
                    for entry in Log::new(body) {
                        let (number, bytes) = entry.map_err(malformed)?;
                        let (definition, mut values) = (&self.commands.get(number)?.0, ArrayVec::new());
                        let result = Value::take_all(definition, bytes, &mut values).map_err(malformed)?;
                        list.add(CallInfo {
                            frame: list.shown_frame(frame, in_keyframe),
                            thread,
                            name: definition.name.clone(),
                            arguments: show_arguments(definition, &values),
                            result: definition.returns.as_ref().map(|of| show_word(of, result)),
                            added: in_keyframe || definition.effect == Effect::Added,
                        })?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
