//! One open connection, and how to tell a slow one from a dead one.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::root_cause;

pub struct Link {
    pub client: Client,
    moved: Arc<Notify>,
}

impl Link {
    /// Also says whether the server takes writes.
    pub async fn open(config: &Config, tls: &MakeRustlsConnect) -> Result<(Self, bool), tokio_postgres::Error> {
        let (client, mut connection) = config.connect(tls.clone()).await?;
        let link = Self { client, moved: Arc::default() };
        let moved = link.moved.clone();
        // The connection is woken only when there are bytes to move.
        tokio::spawn(poll_fn(move |context| {
            moved.notify_one();
            Pin::new(&mut connection).poll(context)
        }));
        let read_only = link.client.query_typed_one("SHOW transaction_read_only", &[]).await?;
        Ok((link, read_only.try_get::<_, &str>(0)? == "off"))
    }

    /// Gives up after `patience` in which no byte moved, however long the whole takes.
    pub async fn unless_silent<T>(&self, patience: Duration, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        loop {
            tokio::select! {
                biased;
                done = &mut work => return Some(done),
                moved = timeout(patience, self.moved.notified()) => moved.ok()?,
            }
        }
    }
}

/// The server's detail line can quote a whole row, so only its message is kept.
pub fn describe(error: &tokio_postgres::Error) -> String {
    let message = error.as_db_error().map_or_else(|| root_cause(error), |error| error.message().to_owned());
    match message.strip_prefix("unexpected error: ") {
        // How rustls passes on the words of our certificate check.
        Some(ours) => ours.to_owned(),
        None if message.starts_with("unsupported startup parameter") => {
            format!("{message}. A pooler takes no options: remove them, and set them with ALTER ROLE.")
        }
        None if message == "unsupported authentication method" => {
            "The server asks for Kerberos or SSPI. Let the inbox's role in by password or certificate.".into()
        }
        None if message.contains("HandshakeFailure") || message.contains("ProtocolVersion") => format!(
            "{message}. The inbox needs TLS 1.2 or 1.3, and a server key of RSA from 2048 bits, P-256, P-384 or Ed25519."
        ),
        None => message,
    }
}
