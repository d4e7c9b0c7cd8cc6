//! Lists calls with their arguments. It uses only the schema in the capture, and no GPU.

use crate::Result;
use crate::capture::{Capture, Step};
use framelens_engine::CallList;
use framelens_file::Head;
use framelens_query::CallInfo;
use framelens_schema::wire::{Log, split_call};
use framelens_schema::{First, show_value, view};
use framelens_vulkan_api::VulkanNames;

pub fn list(capture: &mut Capture, list: &mut CallList) -> Result {
    while let Some(Step { record, schema, frame, in_keyframe }) = capture.next()? {
        if list.ends_before(frame) {
            break;
        } else if !list.wants(frame, in_keyframe) {
            continue;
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
            let (frame, name) = (list.shown_frame(frame, in_keyframe), layout.definition.name.clone());
            Ok(list.add(CallInfo { frame, thread, name, arguments, result, added })?)
        };
        match record.head {
            Head::Call { thread, result, added } => add(split_call(record.body)?, thread, None, result, added)?,
            Head::Commands { thread, owner } => {
                Log::new(record.body).try_for_each(|entry| add(entry?, thread, Some(owner), None, in_keyframe))?
            }
            _ => {}
        }
    }
    Ok(())
}
