//! Every route of docs/server.md, and what answers it.

use crate::api::{About, AddCapture, AndroidList, CaptureList, EditList, Machine, Message, Note, TargetList};
use crate::api::{RgpCreate, RgpOpen, RgpSelect, RgpSettings, RgpSettingsChange};
use crate::edit_keys::EditKeys;
use crate::folders::{self, text};
use crate::http::{Client, Refusal, Reply, Request, frame};
use crate::lane::{Lane, reporting};
use crate::library::{Entry, Library};
use crate::measurements::Measurements;
use crate::rgp::{Links, enabled_settings};
use crate::sessions::{Session, Sessions};
use crate::targets::Targets;
use crate::{cannot, findings, machines, page, stream, trim, wrong};
use framelens_file::Outline;
use framelens_host::remote::adb;
use framelens_host::rgp::{self, profiles};
use framelens_host::{edits, notes, open_capture};
use framelens_query::{self as query, Answer, Edit, Failure, FailureKind, Query, View};
use serde::Deserialize;
use std::path::Path;
use std::sync::Arc;

const COVER_SIZE: u32 = 480;

/// The parameters of all routes.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Parameters {
    r#as: Form,
    on: Machine,
    path: String,
    name: Option<String>,
    frames: String,
    size: Option<std::num::NonZeroU32>,
    nearest: bool,
    edits: String,
    after: Option<u64>,
}

/// A view's fields, with `edits` among them. serde's `flatten` would let unknown fields pass.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Map<String, serde_json::Value>")]
struct EditedView(View, Vec<Edit>);

impl TryFrom<serde_json::Map<String, serde_json::Value>> for EditedView {
    type Error = serde_json::Error;

    fn try_from(mut fields: serde_json::Map<String, serde_json::Value>) -> Result<Self, Self::Error> {
        let edits: Option<_> = serde_json::from_value(fields.remove("edits").unwrap_or_default())?;
        Ok(EditedView(serde_json::from_value(fields.into())?, edits.unwrap_or_default()))
    }
}

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Form {
    #[default]
    Json,
    Attachment,
    Stream,
}

pub struct Routes {
    library: Arc<Library>,
    sessions: Sessions,
    targets: Targets,
    trims: Lane,
    covers: Lane,
    measurements: Measurements,
    edit_keys: EditKeys,
    links: Links,
}

fn no_route(request: &Request) -> Refusal {
    Refusal::not_found(format!("there is no route {} {}", request.head.method, request.head.uri.path()))
}

fn no_answer() -> Failure {
    FailureKind::Unsupported.because("the replay process gave no answer")
}

fn slow(
    form: Form,
    client: &Client,
    work: impl FnOnce() -> Result<(Message, Vec<u8>), Failure>,
) -> Result<Reply, Failure> {
    if form == Form::Stream {
        client.begin_stream();
        let (message, attachment) = work().unwrap_or_else(|failure| (Message::Failure(failure), Vec::new()));
        return Ok(Reply::stream(frame(&message, &attachment)));
    }
    Ok(match work()? {
        (_, attachment) if form == Form::Attachment => Reply::bytes("application/octet-stream", attachment),
        (Message::Answer(answer), _) => Reply::json(&answer),
        (Message::Capture(capture), _) => Reply::json(&capture),
        (Message::Diff(diff), _) => Reply::json(&diff),
        (Message::GpuTimes(times), _) => Reply::json(&times),
        (Message::RgpProfile(profile), _) => Reply::json(&profile),
        (other, _) => Reply::json(&other),
    })
}

impl Routes {
    pub fn new(library: Arc<Library>) -> Self {
        let measurements = Measurements::on(&library.contexts);
        Routes {
            targets: Targets::new(Arc::clone(&library)),
            trims: Lane::on(&library.contexts),
            covers: Lane::on(&library.contexts),
            sessions: Sessions::on(&library.contexts, Arc::clone(&measurements.background)),
            edit_keys: EditKeys::default(),
            links: Links::default(),
            measurements,
            library,
        }
    }

    pub fn close(&self, is_impatient: impl FnMut() -> bool) {
        self.sessions.close(|_| true);
        self.trims.close();
        self.covers.close();
        self.measurements.lane.close();
        self.links.close();
        self.targets.close(is_impatient);
    }

    pub fn answer(&self, mut request: Request, client: &Client) -> Result<Reply, Refusal> {
        let (method, path) = (request.head.method.clone(), request.head.uri.path().to_owned());
        let (steps, parameters): (Vec<_>, Parameters) = (path.split('/').skip(1).collect(), request.query()?);
        Ok(match (method.as_str(), steps.as_slice()) {
            ("GET", ["api", "about"]) => Reply::json(&About {
                version: env!("CARGO_PKG_VERSION").into(),
                home: text(&folders::home()),
                folder: text(&std::env::current_dir().unwrap_or_default()),
                captures_folder: text(&self.library.captures_folder),
                device: self.library.contexts.usual.device.clone(),
                on: self.library.contexts.usual.on.clone(),
            }),
            ("GET", ["api", "folder"]) => Reply::json(&machines::folder(&parameters.on, &parameters.path)?),
            ("GET", ["api", "gpus"]) => Reply::json(&machines::gpus(&parameters.on)?),
            ("GET", ["api", "packages"]) => Reply::json(&machines::packages(&parameters.on)?),
            ("GET", ["api", "android"]) => Reply::json(&AndroidList { devices: adb::devices()? }),
            ("GET", ["api", "captures"]) => Reply::json(&CaptureList { captures: self.library.list() }),
            ("POST", ["api", "captures"]) => {
                Reply::json(&self.library.add(&folders::typed(&request.json::<AddCapture>()?.path))?)
            }
            ("POST", ["api", "uploads"]) => {
                Reply::json(&self.library.upload(parameters.name.as_deref().unwrap_or("capture"), &mut request)?)
            }
            (method, ["api", "captures", id, rest @ ..]) => {
                self.about_capture(&self.library.find(id)?, (method, rest), &parameters, request, client)?
            }
            ("POST", ["api", "edits"]) => Reply::json(&self.edit_keys.add(request.json::<EditList>()?.edits)),
            ("GET", ["api", "rgp"]) => Reply::json(&RgpSettings::read()?),
            ("POST", ["api", "rgp"]) => {
                let RgpSettingsChange { enabled, path } = request.json()?;
                Reply::json(&RgpSettings::change(enabled, path.as_deref().map(folders::typed).as_deref())?)
            }
            ("GET", ["api", "targets"]) => Reply::json(&TargetList { targets: self.targets.list()? }),
            ("POST", ["api", "targets"]) => Reply::json(&self.targets.launch(request.json()?)?),
            ("GET", ["api", "targets", id]) => Reply::json(&self.targets.find(id)?.describe()),
            ("DELETE", ["api", "targets", id]) => self.targets.forget(id).map(|()| Reply::done())?,
            ("POST", ["api", "targets", id, "trigger"]) => {
                Reply::json(&self.targets.find(id)?.trigger(request.json()?)?)
            }
            ("POST", ["api", "targets", id, "stop"]) => Reply::json(&self.targets.find(id)?.stop()?),
            ("GET", _) => page::file(&path)?,
            _ => return Err(no_route(&request)),
        })
    }

    fn about_capture(
        &self,
        entry: &Entry,
        route: (&str, &[&str]),
        parameters: &Parameters,
        mut request: Request,
        client: &Client,
    ) -> Result<Reply, Refusal> {
        let path = entry.path.as_path();
        let session = || self.session(path);
        let stream = || Ok::<_, Refusal>(session()?.streams.under(self.edit_keys.find(&parameters.edits)?));
        Ok(match route {
            ("GET", []) => Reply::json(&self.library.describe(entry)),
            ("DELETE", []) => {
                self.sessions.close(|open| open == path);
                self.links.of(path).close();
                self.library.forget(entry).map(|()| Reply::done())?
            }
            ("POST", ["context"]) => {
                self.library.contexts.choose(path, request.json()?);
                Reply::json(&self.library.describe(entry))
            }
            ("GET", ["file"]) => {
                Reply::download(open_capture(path, Outline::read)?.0, &entry.name()).map_err(cannot("send the file"))?
            }
            ("GET", ["cover"]) => Reply::picture(self.cover(entry, client)?.into()),
            ("POST", ["view"]) => {
                let view = request.json()?;
                slow(parameters.r#as, client, || {
                    let (answer, attachment) = self.view(&*session()?, view, client)?;
                    Ok((Message::Answer(answer.into()), attachment))
                })?
            }
            ("POST", ["gpu-times"]) => {
                let asked = request.json()?;
                slow(parameters.r#as, client, || {
                    self.library.contents(path)?;
                    Ok((Message::GpuTimes(self.measurements.gpu_times(path, asked, client)?), Vec::new()))
                })?
            }
            ("POST", ["diff"]) => {
                let asked = request.json()?;
                let compare = |cancel: &_| findings::compare(&self.library, path, asked, cancel, client);
                slow(parameters.r#as, client, || self.measurements.alone(path, client, compare))?
            }
            ("POST", ["advice"]) => {
                let asked = request.json()?;
                let advise = |cancel: &_| findings::advise(&self.library, path, asked, cancel, client);
                slow(parameters.r#as, client, || self.measurements.alone(path, client, advise))?
            }
            ("GET", ["edits"]) => Reply::json(&edits::read(path)?),
            ("POST", ["edits"]) => {
                let list = request.json()?;
                self.library.contents(path)?;
                edits::save(path, &list).map(|()| Reply::json(&list))?
            }
            (method, ["rgp", rest @ ..]) => self.about_rgp(path, (method, rest), parameters, request, client)?,
            ("POST", ["trim"]) => {
                let asked = request.json()?;
                slow(parameters.r#as, client, || {
                    let (contents, spare) = (self.library.contents(path)?, &self.library.captures_folder);
                    let saved = trim::trim((path, &contents.summary), asked, spare, &self.trims, client)?;
                    Ok((Message::Capture(self.library.add(&saved)?.into()), Vec::new()))
                })?
            }
            ("POST", ["cancel"]) => {
                self.measurements.lane.cancel(path);
                self.sessions.cancel(path);
                self.trims.cancel(path);
                Reply::done()
            }
            ("GET", ["notes"]) => Reply::json(&notes::read(path)?),
            ("POST", ["notes"]) => {
                let note: Note = request.json()?;
                Reply::json(&notes::edit(path, note.at, |stored| *stored = note)?)
            }
            ("GET", ["frames"]) => Reply::json(session()?.frame_times()?),
            ("GET", ["thumbnails"]) => stream::thumbnails_reply(&*stream()?, &parameters.frames)?,
            ("GET", ["pictures", frame]) => {
                let size = parameters.size.map_or(u32::MAX, u32::from);
                stream::picture_reply(&*stream()?, frame, size, parameters.nearest, client)?
            }
            _ => return Err(no_route(&request)),
        })
    }

    fn about_rgp(
        &self,
        path: &Path,
        route: (&str, &[&str]),
        parameters: &Parameters,
        mut request: Request,
        client: &Client,
    ) -> Result<Reply, Refusal> {
        Ok(match route {
            ("GET", []) => Reply::json(&profiles::list(path)?),
            ("POST", ["create"]) => {
                let (RgpCreate { frame, at }, context) = (request.json()?, self.library.contexts.of(path));
                slow(parameters.r#as, client, || {
                    enabled_settings()?;
                    let profile = self.measurements.alone(path, client, |cancel| {
                        rgp::create(path, (frame, at), &context, cancel, &mut reporting(client, |_, _| Ok(())))
                    })?;
                    Ok((Message::RgpProfile(profile), Vec::new()))
                })?
            }
            ("POST", ["open"]) => {
                let RgpOpen { frame } = request.json()?;
                let program = enabled_settings()?.path.ok_or_else(|| wrong("RGP's path has not been set"))?;
                let (profile, view) =
                    (profiles::find(path, Some(frame))?, EditedView(rgp::events_of(frame), Vec::new()));
                let (Answer::Events(list), _) = self.view(&*self.session(path)?, view, client)? else {
                    return Err(no_answer().into());
                };
                Reply::json(&self.links.of(path).open(program.as_ref(), path, &profile, &list.events)?)
            }
            ("POST", ["select"]) => Reply::json(&self.links.of(path).select(request.json::<RgpSelect>()?.at)),
            ("GET", ["link"]) => Reply::json(&self.links.of(path).wait(parameters.after, client)),
            ("POST", ["close"]) => Reply::json(&self.links.of(path).close()),
            _ => return Err(no_route(&request)),
        })
    }

    fn session(&self, path: &Path) -> Result<Arc<Session>, Failure> {
        self.sessions.open(path, &*self.library.contents(path)?)
    }

    fn view(
        &self,
        session: &Session,
        EditedView(view, edits): EditedView,
        client: &Client,
    ) -> Result<(Answer, Vec<u8>), Failure> {
        let (is_measurement, mut result) =
            (matches!(view, View::Profile { .. } | View::Experiment { .. } | View::Advice { .. }), None);
        let ask = || {
            session.views.ask(&session.path, (Query::View(view), edits), client, |reply, attachment| {
                if let query::Reply::Answer(answer) = reply {
                    result = Some((answer, attachment.into()));
                }
                Ok(())
            })
        };
        if is_measurement { self.measurements.alone(&session.path, client, |_| ask()) } else { ask() }?;
        result.ok_or_else(no_answer)
    }

    fn cover(&self, entry: &Entry, client: &Client) -> Result<Vec<u8>, Failure> {
        self.library.cover(entry, |summary| {
            let (frame, mut png) = (stream::cover_frame(summary), Vec::new());
            self.covers.ask(
                &entry.path,
                (stream::pictures_of(frame, frame), Vec::new()),
                client,
                |reply, texels| {
                    if let query::Reply::Picture { image, .. } = reply {
                        png = stream::to_png(&image, texels, COVER_SIZE)?;
                    }
                    Ok(())
                },
            )?;
            Ok(png)
        })
    }
}
