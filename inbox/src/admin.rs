//! `/health`, `/metrics` and the console, on a listener of their own.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use serde_json::json;
use tokio::time::timeout;

use crate::console::Console;
use crate::http::{self, Gate, Handler, Pass, Request, Response};
use crate::metrics::StoreHealth;
use crate::scrape;
use crate::settings::LiveSources;
use crate::store::{Worker, inspect};

const COUNT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Admin {
    pub sources: LiveSources,
    pub health: Arc<StoreHealth>,
    /// The senders' listener's.
    pub gate: Arc<Gate>,
    /// Not the one that commits: counting a large backlog takes a while.
    pub store: Worker,
    pub console: Option<Console>,
}

impl Handler for Admin {
    async fn handle(&self, request: Request, peer: SocketAddr, _: &Pass) -> Response {
        match (request.uri().path(), &self.console) {
            ("/health", _) => self.health(),
            ("/metrics", _) => self.metrics().await,
            (_, Some(console)) => console.handle(request, peer).await,
            _ => http::plain(StatusCode::NOT_FOUND),
        }
    }
}

impl Admin {
    /// A paused source is no failure here: a load balancer would stop sending events that can still be stored.
    fn health(&self) -> Response {
        let sources = self.sources.borrow().clone();
        let paused = sources.iter().filter(|source| source.counters.is_paused());
        let paused: Vec<_> = paused.map(|source| &source.name).collect();
        let (status, store) =
            if self.health.is_good() { (StatusCode::OK, "ok") } else { (StatusCode::SERVICE_UNAVAILABLE, "failing") };
        http::respond(status, "application/json", format!("{}\n", json!({ "store": store, "paused": paused })))
    }

    async fn metrics(&self) -> Response {
        let backlog = timeout(COUNT_TIMEOUT, self.store.run(inspect::backlog)).await.ok().and_then(Result::ok);
        let sources = self.sources.borrow().clone();
        let text = scrape::render(&sources, &self.health, &self.gate, backlog.as_deref());
        http::respond(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", text)
    }
}
