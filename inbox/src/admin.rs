//! `/health` and `/metrics`, which ask for no token.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::routing::any;
use hyper::StatusCode;
use serde_json::json;
use tokio::task::block_in_place;
use tokio::time::timeout;

use crate::http::{self, Gate, Response};
use crate::metrics::StoreHealth;
use crate::scrape;
use crate::settings::LiveSources;
use crate::store::{Worker, inspect};

const COUNT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Admin {
    pub sources: LiveSources,
    pub health: Arc<StoreHealth>,
    /// The senders' listener's.
    pub gate: Arc<Gate>,
    /// Not the one that commits: counting a large backlog takes a while.
    pub store: Worker,
}

/// By any method, since HAProxy checks with OPTIONS.
pub fn router(admin: Admin) -> Router {
    Router::new().route("/health", any(health)).route("/metrics", any(metrics)).with_state(admin)
}

/// A paused destination is no failure here: a load balancer would stop sending events that can still be stored.
async fn health(State(admin): State<Admin>) -> Response {
    let sources = admin.sources.borrow().clone();
    let paused = sources.destinations().filter(|it| it.counters.is_paused()).map(|it| &it.address);
    let (mut paused, destinations): (Vec<_>, Vec<_>) = paused.map(|it| (it.source(), it.as_str())).unzip();
    paused.dedup();
    let (status, store) =
        if admin.health.is_good() { (StatusCode::OK, "ok") } else { (StatusCode::SERVICE_UNAVAILABLE, "failing") };
    let health = json!({ "store": store, "paused": paused, "paused_destinations": destinations });
    http::respond(status, "application/json", format!("{health}\n"))
}

async fn metrics(State(admin): State<Admin>) -> Response {
    let backlog = timeout(COUNT_TIMEOUT, admin.store.run(inspect::backlog)).await.ok().and_then(Result::ok);
    let sources = admin.sources.borrow().clone();
    let text = block_in_place(|| scrape::render(&sources, &admin.health, &admin.gate, backlog.as_deref()));
    http::respond(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", text)
}
