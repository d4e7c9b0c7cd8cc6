//! What the tools do.

use super::catalogue::VIEWS;
use super::pages::Pages;
use crate::commands::DeviceChoice;
use crate::commands::query::Nameless;
use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use framelens_client::{Capture, Progress, diff};
use framelens_host::{Cancel, Replayer};
use framelens_query::{Answer, CostSource, Query, Reply, View};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, from_value, json};
use std::path::PathBuf;
use std::sync::mpsc;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Advise {
    frame: u32,
    /// How often each gain is timed. With 0, none is.
    rounds: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Calls {
    frame: u32,
}

#[derive(Deserialize, JsonSchema)]
pub struct Compare {
    /// The path of the second capture. By default, the first again.
    other: Option<PathBuf>,
    /// The second side's GPU, by part of its name.
    other_device: Option<String>,
    #[serde(flatten)]
    options: diff::Options,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NextPage {
    cursor: String,
}

/// An answer, and a PNG that goes with it.
type Answered = (Value, Option<Vec<u8>>);

pub struct Tools {
    device: DeviceChoice,
    may_launch: bool,
    /// That of the last call, which keeps its frame open.
    replayer: Option<Replayer>,
    warnings: (mpsc::Sender<String>, mpsc::Receiver<String>),
    pages: Pages,
}

fn text(text: String) -> Value {
    json!({"type": "text", "text": text})
}

impl Tools {
    pub fn new(device: DeviceChoice, may_launch: bool) -> Self {
        Tools { device, may_launch, replayer: None, warnings: mpsc::channel(), pages: Pages::default() }
    }

    /// A failure is a result too, so that the client's model can read it.
    pub fn call(&mut self, name: &str, arguments: Value, cancel: &Cancel) -> Value {
        let content = self.content(name, arguments, cancel);
        let is_error = content.is_err();
        let mut content = content.unwrap_or_else(|error| vec![text(format!("{error:#}"))]);
        content.extend(self.warnings.1.try_iter().map(|warning| text(format!("warning: {warning}"))));
        json!({"content": content, "isError": is_error})
    }

    fn content(&mut self, name: &str, arguments: Value, cancel: &Cancel) -> Result<Vec<Value>> {
        let mut arguments = from_value::<Option<Map<_, _>>>(arguments)?.unwrap_or_default();
        let (answer, picture) = match name {
            "next_page" => {
                return Ok(self.pages.turn(&from_value::<NextPage>(arguments.into())?.cursor)?.map(text).collect());
            }
            "capture" if self.may_launch => {
                (from_value::<super::launch::Launch>(arguments.into())?.run(self.device.clone(), cancel)?, None)
            }
            _ => {
                let path = from_value(arguments.shift_remove("capture").context("missing field `capture`")?)?;
                let replayer = self.replayer.take().unwrap_or_else(|| Replayer::on(self.device.clone()));
                let mut capture = self.open(path, replayer, cancel)?;
                let answered = self.about(&mut capture, name, arguments, cancel);
                self.replayer = Some(capture.replayer);
                answered?
            }
        };
        let image = |png| json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(png)});
        Ok(self.pages.first(answer)?.map(text).chain(picture.map(image)).collect())
    }

    fn open(&self, path: PathBuf, mut replayer: Replayer, cancel: &Cancel) -> Result<Capture> {
        replayer.obey(cancel.clone());
        replayer.edits.clear();
        let (mut capture, warnings) = (Capture::open_with(path, replayer)?, self.warnings.0.clone());
        capture.listen(move |progress| {
            if let Progress::Warning(warning) = progress {
                let _ = warnings.send(warning);
            }
        });
        Ok(capture)
    }

    fn about(
        &self,
        capture: &mut Capture,
        name: &str,
        mut arguments: Map<String, Value>,
        cancel: &Cancel,
    ) -> Result<Answered> {
        if let Some(&(_, view, ..)) = VIEWS.iter().find(|(own, ..)| *own == name) {
            capture.replayer.edits =
                from_value::<Option<_>>(arguments.shift_remove("edits").unwrap_or_default())?.unwrap_or_default();
            ensure!(!arguments.contains_key("format"), "unknown field `format`");
            arguments.extend(
                [("view".into(), view.into())]
                    .into_iter()
                    .chain((view == "save").then(|| ("format".into(), "png".into()))),
            );
            let view = from_value(arguments.into())?;
            if let View::Profile { cost: CostSource::Mali { .. }, .. }
            | View::Listing { cost: CostSource::Mali { .. }, .. } = view
            {
                ensure!(
                    self.may_launch,
                    "Arm's compiler is a program, and this server was started without --allow-launch"
                );
            }
            let (answer, attachment) = capture.view(view)?;
            let is_picture = matches!(answer, Answer::Save(_) | Answer::Experiment(_)) && !attachment.is_empty();
            return Ok((json!(Nameless(&answer)), is_picture.then_some(attachment)));
        }
        Ok(match name {
            "advise" => {
                let Advise { frame, rounds } = from_value(arguments.into())?;
                (json!(capture.advice(frame, rounds)?), None)
            }
            "calls" => {
                let (Calls { frame }, mut calls) = (from_value(arguments.into())?, Vec::new());
                capture.ask(Query::Calls { frame: Some(frame) }, |reply, _| {
                    if let Reply::Calls(more) = reply {
                        calls.extend(more);
                    }
                    Ok(())
                })?;
                (json!({"calls": calls}), None)
            }
            "diff" => {
                let Compare { other, other_device, options } = from_value(arguments.into())?;
                let has_second_side = other.is_some() || other_device.is_some() || options.against.is_some();
                ensure!(
                    has_second_side,
                    "there is nothing to compare it with: give `other`, `against` or `other_device`"
                );
                let device =
                    DeviceChoice { device: other_device.or(self.device.device.clone()), ..self.device.clone() };
                let mut other = self.open(other.unwrap_or(capture.path().into()), Replayer::on(device), cancel)?;
                let found = diff::compare(capture, &mut other, options)?;
                (json!(found.diff), found.picture)
            }
            _ => (json!(capture.summary()), None),
        })
    }
}
