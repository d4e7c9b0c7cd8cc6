//! The side of a connection that a handler answers through.

use crate::api::Message;
use crate::wrong;
use framelens_query::{Failure, FailureKind};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Frame};
use parking_lot::Mutex;
use serde::Serialize;
use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll};
use tokio::sync::{mpsc, oneshot};

const QUEUED_PARTS: usize = 64;
const FILE_PART_BYTES: u64 = 256 << 10;
const STREAM_TYPE: &str = "application/x-framelens-stream";

/// The editor and the docking panels write styles into the page.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' blob: data:; font-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";
const EVERY_ANSWER: [(&str, &str); 7] = [
    ("content-security-policy", CONTENT_POLICY),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];

type Head = hyper::http::response::Builder;

pub struct Refusal(pub StatusCode, pub Failure);

impl Refusal {
    pub fn not_found(message: impl ToString) -> Self {
        Refusal(StatusCode::NOT_FOUND, wrong(message))
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let status = match failure.kind {
            FailureKind::BadRequest => StatusCode::BAD_REQUEST,
            FailureKind::BadFile => StatusCode::UNPROCESSABLE_ENTITY,
            FailureKind::Unsupported => StatusCode::NOT_IMPLEMENTED,
            FailureKind::Crashed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Refusal(status, failure)
    }
}

pub struct Reply {
    head: Head,
    bytes: Bytes,
    /// Sent after the bytes.
    file: Option<io::Take<File>>,
}

fn head(content_type: &str) -> Head {
    let head = Head::new().header("content-type", content_type);
    EVERY_ANSWER.iter().fold(head, |head, &(name, value)| head.header(name, value))
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    // Only a map with keys other than text can fail, and no answer has one.
    serde_json::to_vec(value).unwrap_or_default()
}

/// One message of a stream. An attachment has come through a pipe with the same limit on its length.
pub fn frame(message: &Message, attachment: &[u8]) -> Vec<u8> {
    let json = to_json(message);
    [&(json.len() as u32).to_le_bytes(), &(attachment.len() as u32).to_le_bytes(), json.as_slice(), attachment].concat()
}

impl Reply {
    pub fn bytes(content_type: &str, bytes: impl Into<Bytes>) -> Self {
        Reply { head: head(content_type), bytes: bytes.into(), file: None }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Reply::bytes("application/json", to_json(value))
    }

    pub fn done() -> Self {
        Reply::bytes("application/json", "{}")
    }

    /// No bytes say that there is no picture.
    pub fn picture(png: Bytes) -> Self {
        let status = if png.is_empty() { StatusCode::NO_CONTENT } else { StatusCode::OK };
        Reply { head: head("image/png").status(status), bytes: png, file: None }
    }

    /// Whole messages: a stream, or the end of one that has begun.
    pub fn stream(frames: Vec<u8>) -> Self {
        Reply::bytes(STREAM_TYPE, frames)
    }

    pub fn download(file: File, name: &str) -> io::Result<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        let escape = |byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
        let disposition = format!("attachment; filename*=UTF-8''{}", name.bytes().map(escape).collect::<String>());
        let length = file.metadata()?.len();
        let head = head("application/octet-stream").header("content-disposition", disposition);
        Ok(Reply { head, bytes: Bytes::new(), file: Some(file.take(length)) })
    }

    pub fn with_header(self, name: &str, value: impl ToString) -> Self {
        Reply { head: self.head.header(name, value.to_string()), ..self }
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal(status, failure): Refusal) -> Self {
        let reply = Reply::json(&failure);
        Reply { head: reply.head.status(status), ..reply }
    }
}

pub struct Parts(mpsc::Receiver<Bytes>);

impl Body for Parts {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0.poll_recv(context).map(|part| part.map(|bytes| Ok(Frame::data(bytes))))
    }
}

pub struct Client {
    head: Mutex<Option<oneshot::Sender<Head>>>,
    parts: mpsc::Sender<Bytes>,
}

impl Client {
    pub(super) fn new() -> (Self, impl Future<Output = hyper::http::Result<hyper::Response<Parts>>>) {
        let ((head, sent_head), (parts, sent_parts)) = (oneshot::channel(), mpsc::channel(QUEUED_PARTS));
        let lost = |_| self::head("text/plain").status(StatusCode::INTERNAL_SERVER_ERROR);
        let response = async move { sent_head.await.unwrap_or_else(lost).body(Parts(sent_parts)) };
        (Client { head: Mutex::new(Some(head)), parts }, response)
    }

    pub fn has_left(&self) -> bool {
        self.parts.is_closed()
    }

    fn send_head(&self, head: Head) {
        let _ = self.head.lock().take().map(|sender| sender.send(head));
    }

    /// The handler must then end with [`Reply::stream`].
    pub fn begin_stream(&self) {
        self.send_head(head(STREAM_TYPE));
    }

    /// Adds to a stream, if one has begun. A client that does not read misses messages, and holds nobody up.
    pub fn tell(&self, message: &Message) {
        self.teller()(message)
    }

    /// As `tell`, for what cannot borrow the client.
    pub fn teller(&self) -> impl Fn(&Message) + Send + use<> {
        let parts = self.head.lock().is_none().then(|| self.parts.downgrade());
        move |message| {
            if let Some(parts) = parts.as_ref().and_then(mpsc::WeakSender::upgrade) {
                let _ = parts.try_send(frame(message, &[]).into());
            }
        }
    }

    pub(super) fn finish(self, Reply { head, bytes, mut file }: Reply) {
        self.send_head(head.header("content-length", bytes.len() as u64 + file.as_ref().map_or(0, io::Take::limit)));
        let from_file = std::iter::from_fn(|| {
            let mut part = Vec::new();
            file.as_mut()?.take(FILE_PART_BYTES).read_to_end(&mut part).ok().filter(|&length| length > 0)?;
            Some(part.into())
        });
        let _ = std::iter::once(bytes).chain(from_file).try_for_each(|part| self.parts.blocking_send(part));
    }
}
