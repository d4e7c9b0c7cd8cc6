//! Makes one action, or one draw of a multi-draw, as it is or changed.

use super::Stage;
use crate::Result;
use crate::frame::immediate::rectangle;
use crate::frame::{DrawCall, Indirect, Step, Work};
use framelens_gl_api::{Call, Command, Value, bytes_of, call, gl};
use framelens_gl_driver::pixels::type_bytes;
use framelens_gl_driver::{Driver, buffer_binding};
use framelens_query::Draw;
use std::rc::Rc;

/// What an indirect call found in its buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbers {
    Draw(Draw),
    Groups([u32; 3]),
    /// The count in its buffer leaves this draw out.
    Absent,
}

impl Step {
    pub fn part(&self) -> u32 {
        if let Work::Part(part) = self.work { part } else { 0 }
    }
}

unsafe fn words(driver: &Driver, target: u32, offset: u64, count: usize) -> Option<Vec<u32>> {
    let buffer = Some(driver.unsigned(buffer_binding(target)?)).filter(|&buffer| buffer != 0)?;
    Some(
        driver
            .read_buffer(buffer, offset, 4 * count)?
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word))
            .collect(),
    )
}

/// Nothing for a call that is not indirect, or whose records cannot be read.
pub unsafe fn indirect_numbers(driver: &Driver, call: &Call, part: u32) -> Option<Numbers> {
    let Indirect { records, stride, fields, count_at } = Indirect::of(call)?;
    let is_dispatch = call.command.original() == Command::DispatchComputeIndirect;
    if DrawCall::of(call).is_some_and(|own| own.parts() == 0)
        || count_at
            .is_some_and(|offset| words(driver, gl::PARAMETER_BUFFER, offset, 1).is_none_or(|count| count[0] <= part))
    {
        return Some(Numbers::Absent);
    }
    let (skipped, target) =
        (u64::from(part) * stride, if is_dispatch { gl::DISPATCH_INDIRECT_BUFFER } else { gl::DRAW_INDIRECT_BUFFER });
    let record = match records {
        Value::Word(offset) => words(driver, target, offset.checked_add(skipped)?, fields.len())?,
        Value::Bytes(bytes) => {
            let own = bytes.get(skipped as usize..)?.as_chunks().0.get(..fields.len())?;
            own.iter().map(|&word| u32::from_le_bytes(word)).collect()
        }
        Value::Omitted => return None,
    };
    Indirect::draw(&record).map(Numbers::Draw).or_else(|| record.try_into().ok().map(Numbers::Groups))
}

/// With the oldest command that can make it.
fn single_draw<'a>(own: &DrawCall<'a>, mode: u32, draw: Draw, part: u32) -> Call<'a> {
    let Draw { count, first, base_vertex: base, instances, first_instance, .. } = draw;
    let Some(kind) = own.index_type else {
        return match (instances, first_instance) {
            (1, 0) => call!(DrawArrays(mode, first, count)),
            (_, 0) => call!(DrawArraysInstanced(mode, first, count, instances)),
            _ => call!(DrawArraysInstancedBaseInstance(mode, first, count, instances, first_instance)),
        };
    };
    let indices = match own.own_indices(part) {
        [] => Value::Word(u64::from(first) * type_bytes(kind) as u64),
        bytes => Value::Bytes(&bytes[..bytes.len().min(count as usize * type_bytes(kind))]),
    };
    match (instances, base, first_instance) {
        (1, 0, 0) => call!(DrawElements(mode, count, kind, indices)),
        (_, 0, 0) => call!(DrawElementsInstanced(mode, count, kind, indices, instances)),
        (_, _, 0) => call!(DrawElementsInstancedBaseVertex(mode, count, kind, indices, instances, base)),
        _ => call!(DrawElementsInstancedBaseVertexBaseInstance(
            mode,
            count,
            kind,
            indices,
            instances,
            base,
            first_instance
        )),
    }
}

impl Stage {
    /// The numbers of a draw that the stage is next to.
    pub unsafe fn draw_numbers(&mut self, entry: usize) -> Result<Option<Draw>> {
        let (driver, frame) = (self.driver()?, &self.frame);
        let found = || indirect_numbers(&driver, &frame.acting_call(entry), frame.step(entry)?.part());
        Ok(frame.entries[entry].draw.or_else(|| if let Numbers::Draw(draw) = found()? { Some(draw) } else { None }))
    }

    /// Makes the action that the stage is just before, and stays there. A draw may take another mode or another
    /// number of instances. The state that a draw sets is put back, and what it writes is not.
    pub unsafe fn redraw(&mut self, entry: usize, mode: Option<u32>, instances: Option<u32>) -> Result {
        let (driver, frame) = (self.driver()?, Rc::clone(&self.frame));
        let Some(step) = frame.step(entry) else { return Ok(()) };
        let last = frame.acting_call(entry);
        if !driver.compatibility || DrawCall::of(&last).is_some() {
            return self.perform(step, mode, instances);
        }
        let is_list = matches!(last.command.original(), Command::CallList | Command::CallLists);
        let stacks = [(gl::MODELVIEW, gl::MODELVIEW_MATRIX), (gl::PROJECTION, gl::PROJECTION_MATRIX)];
        let matrices = stacks.map(|(stack, pname)| (stack, super::Values::floats::<16>(&*driver, pname)));
        driver.PushAttrib(if is_list { gl::ALL_ATTRIB_BITS } else { gl::CURRENT_BIT | gl::LIGHTING_BIT });
        let outcome = self.perform(step, mode, instances);
        for (stack, matrix) in matrices.into_iter().filter(|_| is_list) {
            driver.MatrixMode(stack);
            driver.LoadMatrixf(matrix.as_ptr());
        }
        driver.PopAttrib();
        outcome
    }

    pub(super) unsafe fn perform(&mut self, step: &Step, mode: Option<u32>, instances: Option<u32>) -> Result {
        let (frame, context) = (Rc::clone(&self.frame), step.context);
        self.play(context, step.arrays)?;
        if step.work == Work::Action && mode.is_none() && instances.is_none() {
            return self.play(context, step.calls);
        }
        for mut call in frame.calls(step.calls) {
            if let Some(own) = DrawCall::of(&call).filter(|own| own.parts() == 1 || step.work != Work::Action) {
                let driver = self.executor.make_current(context)?;
                match own.draw(step.part()).map(Numbers::Draw).or_else(|| indirect_numbers(&driver, &call, step.part()))
                {
                    Some(Numbers::Draw(draw)) => {
                        let draw = Draw { instances: instances.unwrap_or(draw.instances), ..draw };
                        return self.draw_alone(&driver, step, &own, mode.unwrap_or(own.mode), draw);
                    }
                    None if step.work == Work::Action => {}
                    _ => return Ok(()),
                }
            }
            if let Some((mode, corners)) = mode.zip(rectangle(&call)) {
                let vertices = corners.map(|[x, y, ..]| call!(Vertex2f(x, y)));
                let mut all = [call!(Begin(mode))].into_iter().chain(vertices).chain([call!(End())]);
                return all.try_for_each(|call| self.executor.execute(context, &call).map(drop));
            } else if let Some(mode) = mode.filter(|_| call.command == Command::Begin || DrawCall::of(&call).is_some())
            {
                call.values[0] = Value::Word(mode.into());
            }
            self.executor.execute(context, &call)?;
        }
        Ok(())
    }

    /// A shader that reads `gl_DrawID` gets its draw as the last of a multi-draw whose others are empty.
    unsafe fn draw_alone(&mut self, driver: &Driver, step: &Step, own: &DrawCall, mode: u32, draw: Draw) -> Result {
        let part = step.part();
        let programs = if part > 0 { self.programs()? } else { Vec::new() };
        let reads_id = programs.iter().any(|program| program.reads_draw_id());
        // Nothing is known of a program that an analysis or an edit has put in.
        let may_read_id = reads_id || part > 0 && programs.is_empty() && driver.unsigned(gl::CURRENT_PROGRAM) != 0;
        let is_in_buffers = step.arrays.is_empty() && own.own_indices(part).is_empty();
        if !may_read_id || !is_in_buffers || !driver.has(43, 0, &["ARB_multi_draw_indirect", "EXT_multi_draw_indirect"])
        {
            if reads_id {
                self.executor
                    .warn("a multi-draw from the program's memory is split, so its shader reads gl_DrawID as 0".into());
            }
            return self.executor.execute(step.context, &single_draw(own, mode, draw, part)).map(drop);
        }
        let (mut records, mut buffer, before) =
            (vec![0; 5 * part as usize], 0, driver.unsigned(gl::DRAW_INDIRECT_BUFFER_BINDING));
        let fourth = if draw.indexed { draw.base_vertex as u32 } else { draw.first_instance };
        records.extend([draw.count, draw.instances, draw.first, fourth, draw.first_instance]);
        driver.GenBuffers(1, &mut buffer);
        driver.BindBuffer(gl::DRAW_INDIRECT_BUFFER, buffer);
        driver.BufferData(
            gl::DRAW_INDIRECT_BUFFER,
            bytes_of(&records).len() as isize,
            records.as_ptr().cast(),
            gl::STREAM_DRAW,
        );
        let call = match own.index_type {
            Some(kind) => call!(MultiDrawElementsIndirect(mode, kind, 0u64, part + 1, 20)),
            None => call!(MultiDrawArraysIndirect(mode, 0u64, part + 1, 20)),
        };
        // Mesa 22 takes the number of draws from there even for a call that does not ask it to.
        let counts =
            driver.has(46, 0, &["ARB_indirect_parameters"]).then(|| driver.unsigned(gl::PARAMETER_BUFFER_BINDING));
        counts.inspect(|_| driver.BindBuffer(gl::PARAMETER_BUFFER, 0));
        let outcome = self.executor.execute(step.context, &call);
        counts.inspect(|&buffer| driver.BindBuffer(gl::PARAMETER_BUFFER, buffer));
        driver.BindBuffer(gl::DRAW_INDIRECT_BUFFER, before);
        driver.DeleteBuffers(1, &buffer);
        outcome.map(drop)
    }
}
