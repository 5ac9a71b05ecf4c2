//! Posts the samples as their providers would, and now and then one that must be refused.

use std::net::SocketAddr;
use std::time::Duration;

use hookseal::{Draft, Options, Signer};
use reqwest::Client;
use tokio::time::sleep;

use super::samples::{BUGGY_TYPE, Sample};
use crate::error::{Error, Result, root_cause};

/// These go out at once, so that the first page has something to show.
const FIRST_EVENTS: u64 = 60;
const WRONG_SECRET: &str = "whsec_bm90IHRoZSBzZWNyZXQgb2YgdGhlIGRlbW8";

/// Returns only if it cannot go on.
pub async fn run(inbox: SocketAddr, secret: &str) -> Result<()> {
    let client = Client::builder().no_proxy().tls_certs_only([]).build();
    let client = client.map_err(|error| Error::Failed(root_cause(&error)))?;
    for count in 0_u64.. {
        let is_buggy = count == 3 || count % 80 == 50;
        let sample = if is_buggy { Sample::stripe(BUGGY_TYPE) } else { Sample::random() };
        let (name, signed) = (sample.provider.name(), sample.body.to_string());
        let (secret, sent) = match count % 200 {
            7 => (WRONG_SECRET, signed.clone()),
            // As by a proxy that parses the body and writes it again.
            11 => (secret, format!("{:#}", sample.body)),
            _ => (secret, signed.clone()),
        };
        let signer = Signer::with_options([secret], &Options::new().provider(name))?;
        let mut request = client.post(format!("http://{inbox}/{name}/{}", sample.tenant.unwrap_or_default()));
        for (name, value) in signer.sign_with(signed.as_bytes(), &Draft::new().id(sample.id.as_deref()))? {
            request = request.header(name, value);
        }
        for (name, value) in sample.type_header.into_iter().chain([("content-type", "application/json")]) {
            request = request.header(name, value);
        }
        // It fails while the inbox stops.
        let _ = request.body(sent).send().await;
        if count >= FIRST_EVENTS {
            sleep(Duration::from_millis(rand::random_range(200..2500))).await;
        }
    }
    Ok(())
}
