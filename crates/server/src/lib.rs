//! Serves the window's page, and answers it over HTTP. docs/server.md describes every route.

pub mod api;
mod edit_keys;
mod findings;
mod folders;
mod http;
mod lane;
mod library;
mod machines;
mod measurements;
mod page;
mod rgp;
mod routes;
mod sessions;
mod stream;
mod targets;
mod trim;

use framelens_query::{Failure, FailureKind};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

/// A browser keeps the page's layout for each port.
const USUAL_PORT: u16 = 7463;

fn wrong(message: impl ToString) -> Failure {
    FailureKind::BadRequest.because(message)
}

fn cannot<E: std::fmt::Display>(what: &str) -> impl Fn(E) -> Failure {
    move |cause| FailureKind::Unsupported.because(format!("cannot {what}: {cause}"))
}

/// A server that is listening, and answers once it is run.
pub struct Server {
    listener: TcpListener,
    guard: http::Guard,
    routes: Arc<routes::Routes>,
    signals: Signals,
    address: String,
}

impl Server {
    /// Port 0 is any free one. The address opens `capture`.
    pub fn bind(capture: Option<&Path>, port: Option<u16>, context: api::ReplayContext) -> Result<Self, Failure> {
        let ports = port.map_or([USUAL_PORT, 0], |port| [port; 2]);
        let addresses = ports.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let listener = TcpListener::bind(addresses.as_slice()).map_err(|cause| {
            let port = ports[0];
            wrong(format!("cannot listen on port {port}: {cause}; leave out --port to get a free one"))
        })?;
        let port = listener.local_addr().map_err(cannot("listen"))?.port();
        let (guard, library) = (http::Guard::new()?, Arc::new(library::Library::open(context)?));
        let opened = capture.map(|path| library.add(path)).transpose()?;
        let fragment = opened.map(|capture| format!("#capture={}", capture.id)).unwrap_or_default();
        Ok(Server {
            address: format!("http://127.0.0.1:{port}/?token={}{fragment}", guard.token()),
            signals: Signals::new([SIGINT, SIGTERM, SIGHUP]).map_err(cannot("handle signals"))?,
            routes: Arc::new(routes::Routes::new(library)),
            listener,
            guard,
        })
    }

    /// It holds the token.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Answers until a signal comes, and then ends the processes that it started.
    pub fn run(self) -> Result<(), Failure> {
        let Server { listener, guard, routes, mut signals, .. } = self;
        let answering = Arc::clone(&routes);
        let serving = http::serve(listener, guard, move |request, client| answering.answer(request, client));
        let serving = serving.map_err(cannot("start the server"))?;
        signals.forever().next();
        routes.close(|| signals.pending().next().is_some());
        serving.stop();
        Ok(())
    }
}
