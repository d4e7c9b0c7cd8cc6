//! Lists calls with their arguments. It uses only the schema in the capture, and no GPU.

use crate::Result;
use crate::capture::{Capture, Step};
use framelens_file::Head;
use framelens_query::{CallInfo, Replies, Reply};
use framelens_schema::wire::{Log, split_call};
use framelens_schema::{First, show_value, view};
use framelens_vulkan_api::VulkanNames;

const BATCH: usize = 512;

pub fn list(capture: &mut Capture, only: Option<u32>, replies: &mut dyn Replies) -> Result {
    let (frames, mut batch) = (capture.files.frames(), Vec::new());
    while let Some(Step { record, schema, frame, in_keyframe }) = capture.next()? {
        match only {
            Some(only) if frame < only || in_keyframe => continue,
            Some(only) if frame > only => break,
            _ => {}
        }
        let mut add = |(number, bytes), thread, owner: Option<u64>, result: Option<i64>, added| -> Result {
            let layout = schema.layout(number)?;
            let mut arguments =
                view(&schema.schema, layout, bytes, owner.map_or(First::Included, |_| First::Omitted), &VulkanNames)?;
            if let Some(owner) = owner {
                arguments.shift_insert(0, layout.definition.members[0].name.clone(), owner.to_string().into());
            }
            let result = layout
                .definition
                .returns
                .as_ref()
                .zip(result)
                .map(|(element, value)| show_value(element, value, &VulkanNames));
            let (frame, name) =
                ((frames.contains(frame) && !in_keyframe).then_some(frame), layout.definition.name.clone());
            batch.push(CallInfo { frame, thread, name, arguments, result, added });
            if batch.len() == BATCH {
                replies.send(Reply::Calls(std::mem::take(&mut batch)), &[])?;
            }
            Ok(())
        };
        match record.head {
            Head::Call { thread, result, added } => add(split_call(record.body)?, thread, None, result, added)?,
            Head::Commands { thread, owner } => {
                Log::new(record.body).try_for_each(|entry| add(entry?, thread, Some(owner), None, in_keyframe))?
            }
            _ => {}
        }
    }
    Ok(replies.send(Reply::Calls(batch), &[])?)
}
