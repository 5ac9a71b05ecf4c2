//! libpq's connection parameters, from a URL or a keyword string, then a service file, then the environment.
//!
//! No message quotes a value, since a misplaced one may be the password.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fs};

use percent_encoding::percent_decode_str;

use crate::error::{Result, usage};

/// Each parameter, and the variable that stands in for it.
const KNOWN: &[(&str, &str)] = &[
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("fallback_application_name", ""),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("keepalives", ""),
    ("keepalives_count", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("min_protocol_version", "PGMINPROTOCOLVERSION"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("replication", ""),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("service", "PGSERVICE"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("tcp_user_timeout", ""),
    ("user", "PGUSER"),
];
/// These change nothing for a client that speaks UTF-8 and protocol 3.0, with no Kerberos and no encrypted key.
const WITHOUT_EFFECT: &[&str] = &[
    "client_encoding",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "max_protocol_version",
    "sslcompression",
    "sslpassword",
];
const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];

pub struct Parameters {
    values: BTreeMap<&'static str, String>,
    /// Where the configuration file is.
    directory: PathBuf,
}

pub fn is_connection_string(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.starts_with(scheme)) || starts_with_parameter(text)
}

fn starts_with_parameter(text: &str) -> bool {
    let name = text.split_once('=').map(|(name, _)| name.trim_end());
    name.is_some_and(|name| WITHOUT_EFFECT.contains(&name) || KNOWN.iter().any(|known| known.0 == name))
}

/// One of the files that libpq looks for in the user's home.
pub fn home_file(unix: &str, windows: &str) -> Option<PathBuf> {
    let in_app_data = || Some(Path::new(&env::var_os("APPDATA")?).join("postgresql").join(windows));
    let path = if cfg!(windows) { in_app_data() } else { env::home_dir().map(|home| home.join(unix)) };
    path.filter(|path| path.exists())
}

impl Parameters {
    pub fn read(text: &str, directory: &Path) -> Result<Self> {
        let mut parameters = Self { values: BTreeMap::new(), directory: directory.to_owned() };
        match SCHEMES.iter().find_map(|scheme| text.strip_prefix(scheme)) {
            Some(url) => parameters.read_url(url)?,
            None => parameters.read_keywords(text)?,
        }
        if let Some(service) = parameters.get("service").map(str::to_owned).or_else(|| variable("PGSERVICE")) {
            parameters.read_service(&service)?;
        }
        let old_spelling = variable("PGREQUIRESSL").filter(|value| value == "1").map(|_| ("sslmode", "require".into()));
        let variables = KNOWN.iter().filter_map(|&(name, from)| Some((name, variable(from)?)));
        for (name, value) in variables.chain(old_spelling) {
            parameters.values.entry(name).or_insert(value);
        }
        Ok(parameters)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).map_or_else(Vec::new, |list| list.split(',').map(str::trim).collect())
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: &str| text.trim().parse().or_else(|_| usage(format!("{name} must be a whole number.")));
        self.get(name).map(parse).transpose()
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.get(name) else { return Ok(None) };
        if let Some(&(_, chosen)) = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(value)) {
            return Ok(Some(chosen));
        }
        let words: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        usage(format!("{} must be one of: {}.", spelled(name), words.join(", ")))
    }

    /// For a safeguard that the inbox lacks: to go on without it would be worse than to stop.
    pub fn refuse(&self, name: &str, unless: &[&str], fix: &str) -> Result<()> {
        match self.get(name) {
            Some(value) if !unless.contains(&value) => usage(format!("{} is not supported. {fix}", spelled(name))),
            _ => Ok(()),
        }
    }

    /// A relative path starts beside the configuration file or, if nothing is there, where the inbox was started.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let path = self.get(name)?;
        Some(Some(self.directory.join(path)).filter(|beside| beside.exists()).unwrap_or(path.into()))
    }

    fn set(&mut self, name: &str, value: String) -> Result<()> {
        let (name, value) = match (name, &*value) {
            ("ssl", "true") | ("requiressl", "1") => ("sslmode", "require".into()),
            ("requiressl", _) => ("sslmode", "prefer".into()),
            ("keepalives_retries", _) => ("keepalives_count", value),
            _ => (name, value),
        };
        if let Some(&(name, _)) = KNOWN.iter().find(|known| known.0 == name) {
            self.values.insert(name, value);
        } else if !WITHOUT_EFFECT.contains(&name) {
            return usage(match name {
                "schema" | "currentSchema" | "search_path" => {
                    format!("{name} is no parameter of libpq. Set the role's search_path with ALTER ROLE instead.")
                }
                _ => format!("The inbox does not know the parameter {name}. Remove it."),
            });
        }
        Ok(())
    }

    fn read_url(&mut self, url: &str) -> Result<()> {
        let (credentials, rest) = split_credentials(url);
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (addresses, dbname) = rest.split_once('/').unwrap_or((rest, ""));
        if addresses.contains('@') {
            return usage("Write an @ in the user name or password as %40.");
        }
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(split_port).unzip();
        let (host, port) = (hosts.join(","), ports.join(","));
        for (name, value) in
            [("user", user), ("password", password), ("host", &host), ("port", &port), ("dbname", dbname)]
        {
            if !value.is_empty() {
                self.set(name, decode(value)?)?;
            }
        }
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let Some((name, value)) = pair.split_once('=') else {
                return usage("A parameter has no value. Write each as name=value, and an & in a value as %26.");
            };
            self.set(&decode(name)?, decode(value)?)?;
        }
        Ok(())
    }

    fn read_keywords(&mut self, mut text: &str) -> Result<()> {
        const QUOTE_IT: &str = "Write each parameter as name=value, and put a value that has spaces in single quotes.";
        let mut follows_password = false;
        while !text.is_empty() {
            let pair = text.split_once('=').map(|(name, rest)| (name.trim_end(), rest.trim_start()));
            let Some((name, rest)) = pair.filter(|pair| !pair.0.contains(char::is_whitespace)) else {
                return usage(QUOTE_IT);
            };
            let (value, rest) = keyword_value(rest)?;
            self.set(name, value).or_else(|error| if follows_password { usage(QUOTE_IT) } else { Err(error) })?;
            (text, follows_password) = (rest.trim_start(), name == "password");
        }
        Ok(())
    }

    fn read_service(&mut self, service: &str) -> Result<()> {
        let own = variable("PGSERVICEFILE").map(PathBuf::from);
        let shared = Path::new(&variable("PGSYSCONFDIR").unwrap_or("/etc/postgresql-common".into())).to_owned();
        let files =
            [own.or_else(|| home_file(".pg_service.conf", ".pg_service.conf")), Some(shared.join("pg_service.conf"))];
        let heading = format!("[{service}]");
        for text in files.iter().flatten().filter_map(|file| fs::read_to_string(file).ok()) {
            let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
            let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            if !lines.any(|line| line == heading) {
                continue;
            }
            let given = std::mem::take(&mut self.values);
            for line in lines.take_while(|line| !line.starts_with('[')) {
                let Some((name, value)) = line.split_once('=') else {
                    return usage(format!("In the service file, each line of {heading} must be name=value."));
                };
                self.set(name.trim_end(), value.trim_start().into())?;
            }
            self.values.extend(given);
            return Ok(());
        }
        usage(format!("No service file has {heading}. Set PGSERVICEFILE to the one that does."))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The parameter with its variable, since a value may have come from either.
fn spelled(name: &str) -> String {
    let from = KNOWN.iter().find(|known| known.0 == name && variable(known.1).is_some());
    from.map_or_else(|| name.to_owned(), |(_, variable)| format!("{name} (or {variable})"))
}

/// libpq ends the credentials at a `/`, but generated passwords hold one often enough to be read past it.
fn split_credentials(url: &str) -> (&str, &str) {
    let Some((before, after)) = url.split_once('@') else { return ("", url) };
    let in_query = before.split_once('?').is_some_and(|(_, query)| starts_with_parameter(query));
    let in_dbname = before.split_once('/').is_some_and(|(addresses, _)| {
        let has_ports = addresses.split(',').all(|it| split_port(it).1.bytes().all(|byte| byte.is_ascii_digit()));
        has_ports && !after.split('?').next().unwrap_or_default().contains(['/', ':'])
    });
    if in_query || in_dbname { ("", url) } else { (before, after) }
}

fn split_port(address: &str) -> (&str, &str) {
    match address.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.strip_prefix(':').unwrap_or(port)),
        None => address.split_once(':').unwrap_or((address, "")),
    }
}

fn decode(text: &str) -> Result<String> {
    percent_decode_str(text).decode_utf8().map(String::from).or_else(|_| usage("Write a % in the URL as %25."))
}

/// The value at the start of `text`, and what follows it.
fn keyword_value(text: &str) -> Result<(String, &str)> {
    let quoted = text.strip_prefix('\'');
    let (mut value, mut characters) = (String::new(), quoted.unwrap_or(text).chars());
    loop {
        match (characters.next(), quoted.is_some()) {
            (None, true) => return usage("A quoted value has no closing quote."),
            (None, false) | (Some('\''), true) => break,
            (Some(space), false) if space.is_whitespace() => break,
            (Some('\\'), _) => value.extend(characters.next()),
            (Some(character), _) => value.push(character),
        }
    }
    Ok((value, characters.as_str()))
}
