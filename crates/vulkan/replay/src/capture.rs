//! A capture's records, with its own numbering of commands turned into ours.

use crate::Result;
use crate::portable::Restyler;
pub use framelens_engine::Files;
use framelens_engine::{Placed, Records, cannot_replay, renumber};
use framelens_file::{Head, Record};
use framelens_schema::wire;
use framelens_schema::{Definition, Layout, Malformed, Schema};
use framelens_vulkan_api::schema;

/// The schema that a capture carries, as far as it has been read.
#[derive(Default)]
pub struct FileSchema {
    pub schema: Schema,
    /// For each of the file's command numbers, ours, if we read that command the same way.
    numbers: Vec<Option<u16>>,
    is_renumbered: bool,
    /// A structure that we would read differently.
    conflict: Option<String>,
}

/// A place in a capture, from which it is read in order.
pub struct Capture<'a> {
    records: Records<'a>,
    schema: FileSchema,
    restyler: Restyler,
}

/// A record, with what is needed to understand it.
pub struct Step<'a> {
    pub record: Record<'a>,
    pub schema: &'a FileSchema,
    pub frame: u32,
    pub in_keyframe: bool,
}

impl<'a> From<Records<'a>> for Capture<'a> {
    fn from(records: Records<'a>) -> Self {
        Capture { restyler: Restyler::new(&records.files.stand_ins()), records, schema: FileSchema::default() }
    }
}

impl<'a> std::ops::Deref for Capture<'a> {
    type Target = Records<'a>;

    fn deref(&self) -> &Records<'a> {
        &self.records
    }
}

impl<'a> Capture<'a> {
    pub fn at(files: &'a Files, frame: u32) -> Result<Self> {
        Ok(Records::at(files, frame)?.into())
    }

    pub fn without_contents(self) -> Self {
        Capture { records: self.records.without_contents(), ..self }
    }

    /// Without stand-ins for image formats.
    pub fn unchanged(self) -> Self {
        Capture { restyler: Restyler::default(), ..self }
    }

    pub fn next(&mut self) -> Result<Option<Step<'_>>> {
        let Some(Placed { record, frame, in_keyframe }) = self.records.read()? else { return Ok(None) };
        if record.head == Head::Definitions {
            self.schema.extend(record.body)?;
        }
        let record = self.restyler.apply(record, &self.schema)?;
        Ok(Some(Step { record, schema: &self.schema, frame, in_keyframe }))
    }
}

impl FileSchema {
    fn extend(&mut self, json: &[u8]) -> Result<(), Malformed> {
        let definitions: Vec<Definition> =
            serde_json::from_slice(json).map_err(|cause| Malformed(format!("its schema: {cause}")))?;
        for definition in definitions {
            let index = self.schema.add(definition)?.index;
            let theirs = &self.schema.layouts()[index];
            let same = |ours: &&Layout| schema().reads_same_bytes(ours, &self.schema, theirs);
            if let Some(number) = theirs.definition.command {
                let ours =
                    schema().named(&theirs.definition.name).filter(same).and_then(|ours| ours.definition.command);
                self.numbers.resize(self.numbers.len().max(usize::from(number) + 1), None);
                self.numbers[usize::from(number)] = ours;
                self.is_renumbered |= ours != Some(number);
            } else if theirs.definition.tag.is_some_and(|tag| schema().tagged(tag).filter(same).is_none()) {
                self.conflict = Some(theirs.definition.name.clone());
            }
        }
        Ok(())
    }

    pub fn layout(&self, number: u64) -> Result<&Layout, Malformed> {
        self.schema.command(number).ok_or_else(|| Malformed(format!("command {number} is not defined")))
    }

    fn our_number(&self, number: u64) -> Result<u16> {
        match (&self.conflict, self.numbers.get(number as usize)) {
            (None, Some(&Some(ours))) => Ok(ours),
            (conflict, _) => {
                let name = conflict.as_ref().unwrap_or(&self.layout(number)?.definition.name);
                Err(cannot_replay(name).into())
            }
        }
    }

    /// The body of a call record as our command number and its arguments.
    pub fn call<'a>(&self, body: &'a [u8]) -> Result<(u16, &'a [u8])> {
        let (number, arguments) = wire::split_call(body)?;
        Ok((self.our_number(number)?, arguments))
    }

    /// The body of a commands record with our command numbers.
    pub fn log<'a>(&self, body: &'a [u8]) -> Result<std::borrow::Cow<'a, [u8]>> {
        if !self.is_renumbered && self.conflict.is_none() {
            return Ok(body.into());
        }
        let mut log = Vec::with_capacity(body.len());
        renumber(body, &mut log, |number| self.our_number(number).map(u64::from))?;
        Ok(log.into())
    }
}
