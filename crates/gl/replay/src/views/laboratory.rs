//! Changing and measuring an open frame.

use super::Inspector;
use crate::{Result, unsupported};
use framelens_inspect::{Laboratory, Timing, Work};
use framelens_query::*;

fn lacking<T>() -> Result<T> {
    Err(unsupported("this framelens cannot edit or measure OpenGL"))
}

impl Laboratory for Inspector<'_> {
    fn edits(&self) -> Vec<Edit> {
        Vec::new()
    }

    fn set_edits(&mut self, edits: &[Edit]) -> Result {
        if edits.is_empty() { Ok(()) } else { lacking() }
    }

    fn clock(&mut self) -> Result<Clock> {
        lacking()
    }

    fn time(&mut self, _spans: &[EventRange]) -> Result<Timing> {
        lacking()
    }

    fn count(&mut self) -> Result<Vec<Work>> {
        lacking()
    }

    fn counters(&mut self, _words: &[String], _spans: &[EventRange]) -> Result<(Vec<Counter>, Vec<Vec<f64>>)> {
        lacking()
    }

    fn listing(&mut self, _id: ShaderId, _stage: Option<Stage>, _source: &CostSource) -> Result<Listing> {
        lacking()
    }

    fn compile(&mut self, _id: ShaderId, _source: &ShaderSource) -> Result<Compiled> {
        lacking()
    }

    fn picture(&mut self) -> Result<Option<(EventId, Shown)>> {
        lacking()
    }

    fn progress(&mut self, _share: f32) -> Result {
        Ok(())
    }
}
