//! The durable receiver behind `hookseal inbox`: it verifies a webhook, commits it, answers, and then forwards it to
//! the application until that succeeds.
#![forbid(unsafe_code)]

mod actions;
mod admin;
mod admin_client;
mod alerts;
mod api;
mod check;
mod console;
mod crypto;
mod demo;
mod error;
mod event;
mod forward;
mod http;
mod listen;
mod logging;
mod metrics;
mod operate;
mod pull;
mod receive;
mod reload;
mod rights;
mod routed;
mod routing;
mod schedule;
mod scheduler;
mod scrape;
mod serve;
mod settings;
mod signals;
mod store;
mod time;
mod typed;
mod upkeep;

use std::process::ExitCode;

use error::Error;
pub use listen::Listen;
pub use settings::ReadSecret;

/// Receive webhooks durably and forward them to your application
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Verify, store and acknowledge webhooks, and forward them with retries
    #[command(after_help = settings::SECRETS_HELP)]
    Serve(Box<settings::ServeFlags>),
    /// Test the settings, the secrets, the store and the way to each application
    #[command(after_help = check::HELP)]
    Check(Box<settings::ServeFlags>),
    /// Try the inbox and its web console on sample events
    Demo(demo::Demo),
    /// List stored events, newest first, with a row for each destination
    List(operate::List),
    /// Show one event and every attempt to forward it
    Show(operate::Show),
    /// Have the running inbox make one more attempt
    Retry(operate::Retry),
    /// Send events again under new ids, delivered ones too
    Replay(operate::Replay),
    /// Stop the attempts of events that will never succeed
    Cancel(operate::Choice),
    /// Remove the content of events for good
    Erase(operate::Erase),
    /// Create the store, or bring it up to this release
    Migrate(operate::Migrate),
    /// Stop forwarding to all destinations or some, while events are still stored
    Pause(operate::Steer),
    /// Forward again after a pause, or a wait that Retry-After asked for
    Resume(operate::Steer),
    /// List the refused requests that `serve --keep-refused` kept, each with its cause
    Refused(operate::Refused),
    /// Verify the kept refused requests again, and store those that are genuine
    Recheck(Box<operate::Recheck>),
}

/// Runs the subcommand. It exits with 0 when done, 1 when that was not possible, and 2 for a wrong call.
pub fn run(args: Args, read_secret: ReadSecret) -> ExitCode {
    // An error means that the rest of the command has installed it already.
    let _ = crypto::provider().install_default();
    let result = match args.command {
        Command::Serve(flags) => serve::run(*flags, read_secret),
        Command::Check(flags) => check::run(&flags, read_secret),
        Command::Demo(demo) => demo.run(read_secret),
        Command::List(list) => list.run(),
        Command::Show(show) => show.run(),
        Command::Retry(retry) => retry.run(),
        Command::Replay(replay) => replay.run(),
        Command::Cancel(choice) => choice.cancel(),
        Command::Erase(erase) => erase.run(),
        Command::Migrate(migrate) => migrate.run(),
        Command::Pause(steer) => steer.pause(),
        Command::Resume(steer) => steer.resume(),
        Command::Refused(list) => list.run(),
        Command::Recheck(recheck) => recheck.run(read_secret),
    };
    result.map_or_else(Error::report, |()| ExitCode::SUCCESS)
}

/// Runs `hookseal listen`, which exits as the subcommands do.
pub fn listen(listen: Listen) -> ExitCode {
    let _ = crypto::provider().install_default();
    listen.run().map_or_else(Error::report, |()| ExitCode::SUCCESS)
}
