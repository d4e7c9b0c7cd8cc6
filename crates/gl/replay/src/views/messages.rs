//! The errors and the debug output of the driver while the frame runs.

use crate::Result;
use crate::stage::Stage;
use framelens_gl_api::{enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_inspect::limits::MAX_MESSAGES;
use framelens_query::{Message, Severity};
use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// Empties the driver's log. Each message comes with its type.
unsafe fn logged(driver: &Driver) -> Vec<(u32, Severity, String)> {
    let next = || {
        let length = driver.integer(gl::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH);
        let (mut source, mut kind, mut level, mut text) = (0, 0, 0, vec![0u8; length.max(0) as usize]);
        let take = || {
            driver.GetDebugMessageLog(
                1,
                length,
                &mut source,
                &mut kind,
                null_mut(),
                &mut level,
                null_mut(),
                text.as_mut_ptr().cast(),
            )
        };
        (length > 0).then(take).filter(|&count| count > 0)?;
        Some((
            source,
            kind,
            level,
            CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().trim().into(),
        ))
    };
    let heard = std::iter::from_fn(next).take(if driver.has_debug_output { MAX_MESSAGES } else { 0 });
    let judged = heard.filter_map(|(source, kind, level, text)| match (source, kind, level) {
        (gl::DEBUG_SOURCE_APPLICATION | gl::DEBUG_SOURCE_THIRD_PARTY, ..) => None,
        (_, gl::DEBUG_TYPE_ERROR, _) => Some((kind, Severity::Error, text)),
        (_, gl::DEBUG_TYPE_PERFORMANCE, _) => Some((kind, Severity::Performance, text)),
        (.., gl::DEBUG_SEVERITY_NOTIFICATION) => None,
        _ => Some((kind, Severity::Warning, text)),
    });
    judged.collect()
}

pub unsafe fn collect(stage: &mut Stage) -> Result<Vec<Message>> {
    let (frame, mut messages, mut listening) = (Rc::clone(&stage.frame), Vec::new(), Vec::new());
    stage.seek(0)?;
    let mut position = 0;
    while let Some(step) = frame.steps.get(position).filter(|_| messages.len() < MAX_MESSAGES) {
        let exists = |stage: &Stage| stage.executor.state.contexts.contains_key(&step.context);
        if exists(stage) {
            let driver = stage.executor.make_current(step.context)?;
            if driver.has_debug_output {
                driver.Enable(gl::DEBUG_OUTPUT);
                if !listening.contains(&step.context) {
                    listening.push(step.context);
                    driver.Enable(gl::DEBUG_OUTPUT_SYNCHRONOUS);
                    driver.DebugMessageControl(gl::DONT_CARE, gl::DONT_CARE, gl::DONT_CARE, 0, null(), 1);
                    logged(&driver);
                }
            }
            driver.drain_errors();
        }
        position += step.whole.max(1) as usize;
        stage.seek(position)?;
        let Some(entry) = frame.entries.get(step.entry as usize).filter(|_| exists(stage)) else { continue };
        let driver = stage.executor.make_current(step.context)?;
        let (mut errors, heard) =
            (driver.drain_errors().into_iter().map(|error| enum_name("ErrorCode", error)), logged(&driver));
        // What a replay adds may fail where the program did nothing wrong.
        if frame.calls(step.calls).next().is_some_and(|call| call.command.effect() == framelens_gl_api::Effect::Added) {
            continue;
        }
        let call = frame.call(step.entry as usize);
        let keys = call
            .names()
            .map(|(kind, name)| frame.key_in(entry.context, kind, name))
            .filter(|key| frame.objects.contains_key(key));
        let resources: Vec<_> = keys.take(16).map(|key| frame.named(key)).collect();
        let mut add = |severity, rule, text| {
            let (event, call) = (Some(frame.id(step.entry as usize)), entry.command.name().into());
            messages.push(Message { event, call, severity, rule, text, resources: resources.clone() })
        };
        for (kind, severity, text) in heard {
            let error = if severity == Severity::Error { errors.next() } else { None };
            add(severity, error.unwrap_or_else(|| enum_name("DebugType", kind)), text);
        }
        errors.for_each(|error| add(Severity::Error, error.clone(), format!("{} gave {error}", entry.command.name())));
    }
    for context in listening {
        stage.executor.make_current(context).iter().for_each(|driver| driver.Disable(gl::DEBUG_OUTPUT));
    }
    stage.spoil();
    Ok(messages)
}
