//! `inbox serve`: starts the parts, and stops them in order.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use crate::actions::Desk;
use crate::admin::{self, Admin};
use crate::alerts::Watcher;
use crate::api;
use crate::console;
use crate::error::{Error, Result};
use crate::forward::Forwarder;
use crate::http::{self, Gate, Timeouts};
use crate::logging;
use crate::metrics::StoreHealth;
use crate::pull;
use crate::receive::{Keeper, Receiver};
use crate::reload::Reloader;
use crate::rights::Tokens;
use crate::routed::Routed;
use crate::settings::{ReadSecret, ServeFlags, Settings, Target};
use crate::signals::{Hangups, Signals};
use crate::store::Workers;
use crate::upkeep::Upkeep;

const MAX_CONNECTIONS: usize = 1024;
/// Each `hookseal listen` holds two.
const ADMIN_CONNECTIONS: RangeInclusive<usize> = 16..=1024;
/// For the store, the listeners, and connections on their way out.
const SPARE_FILES: usize = 96;
const WANTED_FILES: u64 = 32 * 1024;
const FEWEST_FILES: usize = 128;
const LAST_REFUSALS_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Addresses {
    pub senders: SocketAddr,
    pub admin: Option<SocketAddr>,
}

/// A command that runs the inbox within itself. It has the terminal to itself: nothing is logged.
pub struct Host {
    pub listening: oneshot::Sender<Addresses>,
    /// The inbox drains and stops when the other end is dropped.
    pub gone: oneshot::Receiver<()>,
}

pub fn run(flags: ServeFlags, read_secret: ReadSecret) -> Result<()> {
    run_within(flags, read_secret, Tokens::from_environment()?, None)
}

pub fn run_within(flags: ServeFlags, read_secret: ReadSecret, tokens: Tokens, host: Option<Host>) -> Result<()> {
    // Every sender waits for the store's thread, so a core is left to it.
    let cores = thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(cores).enable_all().build()?;
    // Before anything slow, such as a migration, which the signal would otherwise end.
    let hangups = runtime.block_on(async { Hangups::catch() })?;
    let settings = flags.settings(read_secret)?;
    let is_hosted = host.is_some();
    let _log = (!is_hosted).then(logging::start);
    let (workers, threads) = Workers::start(&settings.location)?;
    let reloader = Reloader {
        flags: Arc::new(flags),
        read_secret,
        sources: watch::Sender::new(settings.sources.clone()),
        running: Arc::new(settings),
    };
    let result = runtime.block_on(async { tokio::spawn(serve(reloader, hangups, workers, tokens, host)).await });
    let result = result.unwrap_or_else(|error| Err(Error::Failed(error.to_string())));
    runtime.shutdown_timeout(Duration::from_secs(1));
    if result.is_ok() || is_hosted {
        // The last connection to close folds SQLite's log into the file. A host removes the files next.
        threads.into_iter().for_each(|thread| drop(thread.join()));
        log::info!(note = "Drained."; "stopped");
    }
    result
}

async fn serve(
    reloader: Reloader,
    hangups: Hangups,
    workers: Workers,
    tokens: Tokens,
    host: Option<Host>,
) -> Result<()> {
    let (settings, sources) = (reloader.running.clone(), reloader.sources.subscribe());
    let Settings { ref listen, ref admin_listen, ref location, retention, read_timeout, idle_timeout, .. } = *settings;
    let (connections, admin_connections, max_in_flight) = share_out_files()?;
    let gate = Gate::new(connections, settings.sources.room_for_bodies());
    let timeouts = Timeouts { head: read_timeout, idle: idle_timeout };
    let health = Arc::new(StoreHealth::default());
    health.worked();
    let forwarder = Forwarder::new(sources.clone(), &workers, health.clone(), max_in_flight)?;
    let mut signals = Signals::catch()?;
    let (begin_stopping, stop) = watch::channel(false);

    let upkeep = Upkeep::new(sources.clone(), &workers);
    upkeep.publish().await;
    let listener = http::bind(listen).await?;
    let mut admin_address = None;
    if let Some(address) = admin_listen {
        let listener = http::bind(address).await?;
        admin_address = Some(listener.local_addr()?);
        let mut routes = admin::router(Admin {
            sources: sources.clone(),
            health: health.clone(),
            gate: gate.clone(),
            store: workers.reader.clone(),
        });
        routes = routes.merge(pull::router(sources.clone(), &forwarder, workers.queue.clone(), stop.clone()));
        if tokens.any() {
            let desk = Desk::new(&settings, sources.clone())?;
            routes = routes.merge(api::router(desk.clone(), tokens.clone()));
            routes = routes.merge(console::router(desk, tokens, health.clone(), settings.keep_refused > 0));
        }
        let routes = Routed::new(routes, read_timeout);
        tokio::spawn(http::serve(listener, routes, Gate::new(admin_connections, 0), timeouts, stop.clone()));
    } else if tokens.any() {
        log::warn!(error = "A token for the console and the API is set. Set admin_listen too."; "console_not_served");
    }
    if admin_listen.is_none() && settings.sources.destinations().any(|it| matches!(it.target, Target::Pull(_))) {
        log::warn!(error = "A destination has pull. Set admin_listen, where listeners connect."; "pull_not_served");
    }
    let address = listener.local_addr()?;
    log::info!(address:%, admin_address:serde, store:% = location, sources:serde = settings.sources.names(); "listening");
    let host_gone = host.map(|Host { listening, gone }| {
        let _ = listening.send(Addresses { senders: address, admin: admin_address });
        gone
    });

    tokio::spawn(reloader.run(hangups, gate.clone(), upkeep.clone()));
    let alerts = Watcher::new(sources.clone(), &workers);
    let keeper = Keeper::new(settings.keep_refused);
    let keeping = tokio::spawn(keeper.clone().run(workers.queue.clone()));
    tokio::spawn(upkeep.run(retention, settings.remember));
    let receiver = Receiver::new(sources, workers.intake, health, keeper.clone(), read_timeout);
    let receive = async {
        http::serve(listener, receiver, gate, timeouts, stop.clone()).await;
        keeper.close();
        let _ = timeout(LAST_REFUSALS_TIMEOUT, keeping).await;
        Ok(())
    };
    let second_signal = async {
        tokio::select! {
            () = signals.next() => {}
            Some(_) = async { Some(host_gone?.await) } => {}
        }
        log::info!(note = "Finishing requests and attempts. A second signal stops at once."; "draining");
        begin_stopping.send_replace(true);
        signals.next().await;
    };
    tokio::select! {
        result = async { tokio::try_join!(receive, alerts.watch_during(forwarder.run(stop.clone()))) } => result.map(drop),
        () = second_signal => Err(Error::Failed("Stopped without draining. Events in flight will go out again.".into())),
    }
}

/// How many connections senders and the admin address may have, and how many attempts may be in flight, so that none
/// starves the others.
fn share_out_files() -> Result<(usize, usize, usize)> {
    let files = rlimit::increase_nofile_limit(WANTED_FILES)?.min(WANTED_FILES) as usize;
    if files < FEWEST_FILES {
        return Err(Error::Failed(format!(
            "The inbox needs {FEWEST_FILES} open files and may have {files}. Raise ulimit -n."
        )));
    }
    let admin_connections = (files / 16).clamp(*ADMIN_CONNECTIONS.start(), *ADMIN_CONNECTIONS.end());
    let available = files - SPARE_FILES - admin_connections;
    let connections = MAX_CONNECTIONS.min(available * 3 / 4);
    // Each attempt may leave an idle connection behind.
    Ok((connections, admin_connections, (available - connections) / 2))
}
