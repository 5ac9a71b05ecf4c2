//! The servers that a connection string names, and how to find the one that takes writes.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use rand::seq::SliceRandom;
use tokio::net::lookup_host;
use tokio::time::timeout;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslMode, SslNegotiation};
use tokio_postgres::error::SqlState;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::link::{Link, describe};
use super::parameters::{Parameters, home_file};
use super::{password, tls};
use crate::error::{Error, Result, usage};

const DEFAULT_PORT: u16 = 5432;
/// For each address. libpq would wait for ever, and so never reach the second host.
const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SHORTEST_CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Target {
    parameters: Parameters,
    hosts: Vec<Host>,
    /// What all hosts have in common.
    config: Config,
    wanted: Wanted,
    shuffles: bool,
    connect_timeout: Duration,
}

struct Host {
    /// A name, an address, or the folder of a socket.
    name: String,
    address: Option<IpAddr>,
    port: u16,
}

/// `target_session_attrs`. A primary that is set to read-only is of no more use to the inbox than a standby.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Any,
    Writable,
    ReadOnly,
    PreferReadOnly,
}

impl Target {
    pub fn parse(text: &str, directory: &Path) -> Result<Self> {
        let parameters = Parameters::read(text, directory)?;
        parameters.refuse(
            "gssencmode",
            &["disable", "prefer"],
            "The inbox has no Kerberos. Use sslmode=verify-full.",
        )?;
        parameters.refuse("replication", &["0", "false", "off", "no"], "Remove it.")?;
        parameters.refuse("require_auth", &[], "To insist on SCRAM, use channel_binding=require.")?;
        parameters.refuse("requirepeer", &[], "Keep the socket in a folder that only the server can write to.")?;
        parameters.refuse("min_protocol_version", &["3.0"], "The inbox speaks protocol 3.0. Remove it.")?;
        tls::configure(&parameters)?;
        let kinds = [
            ("any", Wanted::Any),
            ("read-write", Wanted::Writable),
            ("primary", Wanted::Writable),
            ("read-only", Wanted::ReadOnly),
            ("standby", Wanted::ReadOnly),
            ("prefer-standby", Wanted::PreferReadOnly),
        ];
        let connect_timeout = positive(&parameters, "connect_timeout")?.map(Duration::from_secs);
        Ok(Self {
            hosts: hosts(&parameters)?,
            config: config(&parameters)?,
            wanted: parameters.choice("target_session_attrs", &kinds)?.unwrap_or(Wanted::Any),
            shuffles: parameters.choice("load_balance_hosts", &[("disable", false), ("random", true)])? == Some(true),
            connect_timeout: connect_timeout.unwrap_or(DEFAULT_CONNECT_TIMEOUT).max(SHORTEST_CONNECT_TIMEOUT),
            parameters,
        })
    }

    /// Names are resolved and files are read anew each time, since a failover or a rotation changes them.
    pub async fn connect(&self, must_write: bool) -> Result<Link> {
        let (wants_writable, insists) = match (self.wanted, must_write) {
            (Wanted::ReadOnly, true) => return usage("The inbox writes. Set target_session_attrs to read-write."),
            (Wanted::Writable, _) | (_, true) => (true, true),
            (Wanted::Any, false) => (true, false),
            (Wanted::ReadOnly, false) => (false, true),
            (Wanted::PreferReadOnly, false) => (false, false),
        };
        let (modes, tls) = tls::configure(&self.parameters)?;
        let mut hosts: Vec<_> = self.hosts.iter().collect();
        if self.shuffles {
            hosts.shuffle(&mut rand::rng());
        }
        let (mut second_best, mut failures) = (None, Vec::new());
        for host in hosts {
            let mut fail = |why: &dyn fmt::Display| {
                let why = why.to_string();
                failures.push(if self.hosts.len() > 1 {
                    format!("{host}: {}.", why.trim_end_matches('.'))
                } else {
                    why
                });
            };
            let addresses = self.in_time(host.addresses()).await.inspect_err(|error| fail(error));
            for address in addresses.unwrap_or_default() {
                match self.in_time(self.log_in(host, address, modes, &tls)).await {
                    Ok((link, is_writable)) if is_writable == wants_writable => return Ok(link),
                    Ok((link, _)) if !insists => second_best = second_best.or(Some(link)),
                    Ok((_, true)) => fail(&"The server takes writes, and target_session_attrs asks for a standby."),
                    Ok((_, false)) => {
                        fail(&"The server is read-only. Name the primary, or every host that can become it.")
                    }
                    Err(error) => fail(&error),
                }
            }
        }
        failures.dedup();
        second_best.ok_or_else(|| Error::Failed(failures.join(" ")))
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let late = || Error::Failed(format!("No answer within {} s.", self.connect_timeout.as_secs()));
        timeout(self.connect_timeout, work).await.map_err(|_| late())?
    }

    /// Also says whether the server takes writes.
    async fn log_in(
        &self,
        host: &Host,
        address: Option<IpAddr>,
        modes: &[SslMode],
        tls: &MakeRustlsConnect,
    ) -> Result<(Link, bool)> {
        let mut config = self.config.clone();
        config.host(&host.name).port(host.port);
        let password = self.password(host);
        if let Ok(password) = &password {
            config.password(password);
        }
        if let Some(address) = address {
            config.hostaddr(address);
        }
        let mut refusals = Vec::new();
        for &mode in if address.is_some() { modes } else { &[SslMode::Disable] } {
            let error = match Link::open(config.ssl_mode(mode), tls).await {
                Ok(opened) => return Ok(opened),
                Err(error) => error,
            };
            refusals.push(match (describe(&error), &password) {
                (cause, Err(why)) if cause == "password missing" => format!("The server wants a password. {why}"),
                (cause, _) => cause,
            });
            // pg_hba.conf may admit the other kind of connection. A certificate that failed is no reason to go without.
            if error.code() != Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION) {
                break;
            }
        }
        refusals.dedup();
        Err(Error::Failed(refusals.join("; then: ")))
    }

    /// The password, or why there is none, which matters only if the server asks for one.
    fn password(&self, host: &Host) -> Result<String> {
        if let Some(password) = self.parameters.get("password") {
            return Ok(password.into());
        }
        let file = self.parameters.path("passfile").or_else(|| home_file(".pgpass", "pgpass.conf"));
        let user = self.config.get_user().unwrap_or_default();
        let name = if host.name == default_host() { "localhost" } else { &host.name };
        let wanted = [name, &host.port.to_string(), self.config.get_dbname().unwrap_or(user), user];
        let found = file.map(|file| password::look_up(&file, wanted)).transpose()?.flatten();
        found.ok_or_else(|| Error::Failed("Give it in the URL, in PGPASSWORD or in the password file.".into()))
    }
}

impl Host {
    /// A socket has one address, which is `None`.
    async fn addresses(&self) -> Result<Vec<Option<IpAddr>>> {
        if self.address.is_some() || self.name.starts_with('/') {
            return Ok(vec![self.address]);
        }
        Ok(lookup_host((&*self.name, self.port)).await?.map(|found| Some(found.ip())).collect())
    }
}

/// Where Debian and Red Hat build libpq to look, or else where PostgreSQL's own build does.
fn default_host() -> &'static str {
    let packaged = Some("/var/run/postgresql").filter(|folder| Path::new(folder).is_dir());
    if cfg!(unix) { packaged.unwrap_or("/tmp") } else { "localhost" }
}

fn hosts(parameters: &Parameters) -> Result<Vec<Host>> {
    let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|name| parameters.list(name));
    let count = names.len().max(addresses.len()).max(1);
    if [names.len(), addresses.len()].iter().any(|length| ![0, count].contains(length)) {
        return usage("host and hostaddr must list equally many.");
    }
    if ![0, 1, count].contains(&ports.len()) {
        return usage("Give one port, or one for each host.");
    }
    let host = |index: usize| {
        let [name, address, port] = [names.get(index), addresses.get(index), ports.get(index).or(ports.first())]
            .map(|item| item.copied().filter(|item| !item.is_empty()));
        if name.is_some_and(|name| name.starts_with('@')) {
            return usage("An abstract socket is not supported. Give the socket's folder, or a host.");
        }
        let Ok(port) = port.map_or(Ok(DEFAULT_PORT), str::parse) else {
            return usage("port must be a number up to 65535. In a URL, put an IPv6 address in [brackets].");
        };
        let parsed = address.map(str::parse).transpose().or_else(|_| usage("hostaddr must be an IP address."))?;
        Ok(Host { name: name.or(address).unwrap_or(default_host()).into(), address: parsed, port })
    };
    (0..count).map(host).collect()
}

fn config(parameters: &Parameters) -> Result<Config> {
    let mut config = Config::new();
    let user = parameters.get("user").map(str::to_owned).or_else(|| whoami::username().ok());
    config.user(user.map_or_else(|| usage("Name the user, in the URL or in PGUSER."), Ok)?);
    let name = parameters.get("application_name").or(parameters.get("fallback_application_name"));
    config.application_name(name.unwrap_or("hookseal inbox"));
    parameters.get("dbname").map(|name| config.dbname(name));
    parameters.get("options").map(|options| config.options(options));

    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    parameters.choice("channel_binding", &bindings)?.map(|binding| config.channel_binding(binding));
    let negotiations = [("postgres", SslNegotiation::Postgres), ("direct", SslNegotiation::Direct)];
    parameters.choice("sslnegotiation", &negotiations)?.map(|negotiation| config.ssl_negotiation(negotiation));

    config.keepalives(parameters.number::<i32>("keepalives")? != Some(0));
    positive(parameters, "keepalives_idle")?.map(|it| config.keepalives_idle(Duration::from_secs(it)));
    positive(parameters, "keepalives_interval")?.map(|it| config.keepalives_interval(Duration::from_secs(it)));
    positive(parameters, "keepalives_count")?.map(|it| config.keepalives_retries(it as u32));
    positive(parameters, "tcp_user_timeout")?.map(|it| config.tcp_user_timeout(Duration::from_millis(it)));
    Ok(config)
}

/// Zero and less ask for the default.
fn positive(parameters: &Parameters, name: &str) -> Result<Option<u64>> {
    Ok(parameters.number::<i32>(name)?.filter(|&number| number > 0).map(|number| number as u64))
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, port {}", self.name, self.port)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.hosts.iter().map(|host| &*host.name).collect();
        write!(f, "PostgreSQL on {}", names.join(", "))
    }
}
