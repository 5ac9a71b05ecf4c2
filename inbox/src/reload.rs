//! Reading the settings again while the inbox runs.

use std::sync::Arc;

use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::error::Error;
use crate::forward;
use crate::http::Gate;
use crate::metrics;
use crate::settings::{ReadSecret, Secrets, ServeFlags, Settings, Sources};
use crate::signals::Hangups;
use crate::upkeep::Upkeep;

/// Enough to see what is wrong, when a whole folder is.
const MOST_PROBLEMS_LOGGED: usize = 100;

pub struct Reloader {
    pub flags: Arc<ServeFlags>,
    pub read_secret: ReadSecret,
    /// Those that the inbox started with.
    pub running: Arc<Settings>,
    pub sources: watch::Sender<Arc<Sources>>,
}

impl Reloader {
    /// Never returns. A request or an attempt that has begun ends with the source that it began with.
    pub async fn run(self, mut hangups: Hangups, gate: Arc<Gate>, upkeep: Upkeep) {
        loop {
            let sources = self.sources.borrow().clone();
            spawn_blocking(move || survey_tenants(&sources));
            hangups.next().await;
            let (flags, read_secret) = (self.flags.clone(), self.read_secret);
            let settings = spawn_blocking(move || {
                let settings = flags.settings(read_secret)?;
                forward::check_clients(&settings.sources).map(|()| settings)
            });
            let settings = settings.await;
            let settings = settings.unwrap_or_else(|error| Err(Error::Failed(error.to_string())));
            metrics::set_reload_failed(settings.is_err());
            match settings {
                Ok(settings) => self.apply(&settings, &gate, &upkeep).await,
                Err(error) => log::error!(error:%, note = "The old settings stay in force."; "reload_failed"),
            }
        }
    }

    async fn apply(&self, settings: &Settings, gate: &Gate, upkeep: &Upkeep) {
        gate.set_room_for_bodies(settings.sources.room_for_bodies());
        self.sources.send_replace(settings.sources.clone());
        upkeep.publish().await;
        let keys = self.running.changes_that_need_a_restart(settings);
        if !keys.is_empty() {
            log::warn!(keys:serde, error = "These settings keep their old values until a restart."; "restart_needed");
        }
        log::info!(sources:serde = settings.sources.names(); "reloaded");
    }
}

fn survey_tenants(sources: &Sources) {
    for source in sources.iter() {
        let Secrets::Tenants(tenants) = &source.secrets else { continue };
        let (source, survey) = (source.name.as_str(), tenants.survey());
        for (tenant, error) in survey.problems.iter().take(MOST_PROBLEMS_LOGGED) {
            log::error!(source, tenant = tenant.as_str(), error:%; "tenant_unusable");
        }
        log::info!(source, count = survey.usable, unusable = survey.problems.len(); "tenants_found");
    }
}
